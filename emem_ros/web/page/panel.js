// The panel beside the map: lists, and one object's answer.

const MOST_LISTED = 200;

const badge = (status, text = status, more = {}) => html("span", {class: `badge ${status}`, ...more}, text);
const choosing = name => ({...doing("choose", name), tabindex: 0});
const objectBadge = object => badge(object.status, object.name, choosing(object.name));
const heading = (title, closing) => html("div", {class: "heading"}, html("h2", {}, title), button(closing, "back"));

function objectTable(objects) {
  const rows = objects.slice(0, MOST_LISTED).map(object => {
    const {place, position, chance, lost} = likeliest(object);
    return row(choosing(object.name), [
      [badge(object.status, object.name, {title: object.status}), app.found && object.note && quiet(object.note)],
      lost ? `not known; was at ${spot(place, position)}` : spot(place, position),
      !lost && unbroken(percent(chance)),
      unbroken(span(app.t - object.seen)),
    ]);
  });
  return [table(["Object", "Likeliest at", "Chance", "Age"], rows),
    objects.length > rows.length && quiet(`${objects.length - rows.length} more: narrow it down with words, or on the map.`)];
}

function objectsTab() {
  if (app.group) return [heading(counted(app.group.size, "object") + " here", "All"), objectTable(app.listed.filter(object => app.group.has(object.name)))];
  const narrowed = app.query.trim() || app.status || app.place;
  return [
    app.place && [heading(app.place, "All"), app.extras.place?.(app.place)],
    app.remark && html("p", {class: "answer"}, app.remark),
    app.listed.length ? objectTable(app.listed) : !app.remark &&
      html("p", {}, app.loading ? "Reading the memory…" : narrowed ? "Nothing fits." : app.past ? "Nothing had been seen yet." : "This memory holds no objects."),
    app.leftOut > 0 && quiet(`${counted(app.leftOut, "object")} that were seen longer ago are left out.`),
  ];
}

function placesTab() {
  const counts = new Map();
  for (const object of app.objects.values()) {
    const {place, lost} = likeliest(object);
    if (!lost) for (const name of new Set([place, roomOf(object)])) counts.set(name, (counts.get(name) ?? 0) + 1);
  }
  const order = place => `${place.kind === "room" ? place.name : place.room ?? "~"} ${place.kind === "room" ? "" : place.name}`;
  const rows = [...app.places.values()].sort((a, b) => byName(order(a), order(b))).map(place => row({...doing("place", place.name), tabindex: 0}, [
    place.kind === "room" ? html("b", {}, place.name) : place.name, [place.kind, ...place.states].join(", "), counts.get(place.name) ?? 0]));
  return [app.extras.places?.(), rows.length ? table(["Place", "Kind", "Objects"], rows) : html("p", {}, "There are no places yet.")];
}

function figure(scene) {
  return html("figure", {},
    scene.picture && html("img", {src: scene.picture, alt: scene.caption ?? "A keyframe"}),
    html("figcaption", {},
      scene.caption && html("p", {}, scene.caption),
      quiet([ago(scene.t), scene.room].filter(Boolean).join(", ")),
      scene.objects.map(name => app.objects.get(name)).filter(Boolean).slice(0, 12).map(objectBadge)));
}

function candidateTable(object) {
  const rest = object.candidates.reduce((left, [, , share]) => left - share, 1);
  return table(["Where it may be", "Chance"], [
    object.candidates.map(([place, position, share]) => row({}, [spot(place, position), percent(share)])),
    row({class: "quiet"}, ["elsewhere", percent(Math.max(0, rest))]),
  ]);
}

function historyTable({history, rows}) {
  const lines = history.filter(([t]) => t <= app.t).map(([t, until, kind, place, position, source, count, detail]) => row({}, [
    unbroken(date(t)),
    [KINDS[kind] ?? kind, count > 1 && until <= app.t && `${count} times in ${span(until - t)}`, detail, source && `by ${source}`].filter(Boolean).join(", "),
    spot(place, position),
  ]));
  return [html("h3", {}, rows > history.length ? `History, from the last ${history.length} of ${rows} rows` : "History"), table(["Time", "What", "Where"], lines.reverse())];
}

function objectDetail() {
  const object = app.objects.get(app.chosen), {detail} = app;
  if (!object) return [heading(app.chosen, "Back"), html("p", {}, app.past ? "Not seen yet at this time." : "The memory no longer holds it.")];
  return [
    heading([object.name, " ", html("span", {class: "quiet"}, [object.color, object.label].filter(Boolean).join(" "))], "Back"),
    html("p", {class: "answer"}, answer(object)),
    html("p", {}, badge(object.status), lastKnown(object)),
    object.note && quiet(object.note),
    app.extras.object?.(object),
    html("div", {class: "tiles"}, detail?.pictures.map(figure)),
    object.caption && object.captionedAt <= app.t &&
      html("p", {}, html("q", {}, object.caption), html("span", {class: "quiet"}, ` described ${ago(object.captionedAt)}`)),
    candidateTable(object),
    detail?.reasons && [html("h3", {}, "Why"), html("ul", {}, detail.reasons.map(reason => html("li", {}, reason)))],
    detail && historyTable(detail),
  ];
}

// With no position at all, as from a log of labels and places, tiles take the place of the map.
function placeTiles() {
  const groups = new Map();
  for (const object of app.listed.slice(0, 5 * MOST_LISTED)) {
    const {place, lost} = likeliest(object), name = lost ? "not known" : spot(place);
    groups.set(name, [...groups.get(name) ?? [], object]);
  }
  return html("div", {class: "tiles"}, [...groups].sort(([a], [b]) => byName(a, b)).map(([place, objects]) =>
    html("div", {class: "tile"}, html("p", {}, html("b", {}, place)), objects.map(objectBadge))));
}

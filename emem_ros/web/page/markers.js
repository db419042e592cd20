// What is drawn over either view, in pixels, so that it is as readable on a phone and in a crowd as anywhere.

const DOT_PX = 6, CROWD_PX = 12, REACH_PX = 22, MOST_NAMED = 150;
let markers = [];

function groundOf(place, position) {
  const known = app.places.get(place);
  return position ?? (known?.box && bounds(outlineOf(known)).middle);
}
function pointOf(object) {
  const {place, position} = likeliest(object);
  return groundOf(place, position);
}
const inView = (at, margin = 0) => Boolean(at) && at.every((px, axis) => px >= margin && px <= app.size[axis] - margin);

// Objects that would touch share a marker. It stays on its first object, so no two markers come to overlap.
function gather(objects, reserved) {
  const cells = new Map(), all = [], gap = 2 * CROWD_PX + 8, cellOf = at => at.map(px => Math.floor(px / gap));
  for (const object of [...reserved, ...objects]) {
    const point = pointOf(object), at = point && app.view.project(point);
    if (!inView(at, -gap)) continue;
    const [column, line] = cellOf(at);
    let nearest = null;
    for (let i = 0; i < 9; i++) {
      for (const other of cells.get(1e4 * (column + i % 3 - 1) + line + Math.floor(i / 3) - 1) ?? []) {
        if (apart(other.at, at) < (nearest ? apart(nearest.at, at) : gap)) nearest = other;
      }
    }
    if (nearest) {
      nearest.objects.push(object);
    } else {
      all.push({at, point, objects: [object]});
      cells.set(1e4 * column + line, [...cells.get(1e4 * column + line) ?? [], all.at(-1)]);
    }
  }
  return all.filter(marker => inView(marker.at));
}

const dot = (object, [cx, cy]) => svg("circle", {class: `dot ${object.status}`, cx, cy, r: DOT_PX, "data-object": object.name});

function crowd({objects, at: [x, y]}) {
  let before = 0;
  const arcs = STATUSES.map(status => {
    const count = objects.filter(object => object.status === status).length, offset = -before;
    before += count;
    return count > 0 && svg("circle", {class: status, r: CROWD_PX, pathLength: objects.length,
      "stroke-dasharray": `${count} ${objects.length}`, "stroke-dashoffset": offset});
  });
  return svg("g", {class: "crowd", transform: `translate(${x} ${y})`, "data-count": objects.length}, svg("circle", {r: CROWD_PX}), arcs,
    svg("text", {class: "count", y: 4}, objects.length > 999 ? `${Math.floor(objects.length / 1000)}k` : objects.length));
}

const ruler = document.createElement("canvas").getContext("2d");
ruler.font = "600 13px system-ui, sans-serif";

// Writes at the first of `spots(halfWidth)` that is clear. If none is, it writes nothing, or with `anyway` at the first.
function write(taken, text, kind, spots, anyway = false) {
  const letters = [...text], short = letters.length > 28 ? `${letters.slice(0, 27).join("")}…` : text;
  const half = ruler.measureText(short).width / 2;
  const boxes = spots(half).map(([x, y]) => [x - half, y - 8, x + half, y + 8]).filter(box => inView(box.slice(0, 2)) && inView(box.slice(2)));
  const clear = box => taken.every(other => box[0] >= other[2] || box[2] <= other[0] || box[1] >= other[3] || box[3] <= other[1]);
  const box = boxes.find(clear) ?? (anyway && boxes[0]);
  if (!box) return null;
  taken.push(box);
  return svg("text", {class: kind, x: box[0] + half, y: box[3] - 4}, short);
}

const beside = ([x, y], gap) => half => {
  const within = Math.max(half + 1, Math.min(app.size[0] - half - 1, x));
  return [[x + gap + half, y], [x - gap - half, y], [within, y - gap - 8], [within, y + gap + 8]];
};

function isInside(outline, [x, y]) {
  const sides = outline.map(([ax, ay], i) => {
    const [bx, by] = outline[(i + 1) % outline.length];
    return (bx - ax) * (y - ay) - (by - ay) * (x - ax);
  });
  return sides.every(side => side >= 0) || sides.every(side => side <= 0);
}

// A room's name stands within the part of it that is in view, and where it can, in no other room.
function roomName(taken, room, outlines) {
  const outline = outlines.get(room), {low, high} = bounds(outline);
  const [left, top, right, bottom] = [Math.max(0, low[0]), Math.max(0, low[1]), Math.min(app.size[0], high[0]), Math.min(app.size[1], high[1])];
  if (left >= right || top >= bottom) return null;
  const grid = [];
  for (let y = top + 12; y < bottom; y += Math.max(8, (bottom - top) / 16)) {
    for (const share of [0.5, 0.35, 0.65, 0.2, 0.8]) grid.push([left + share * (right - left), y]);
  }
  return write(taken, room.name, "room", half => {
    const own = grid.filter(([x, y]) => [-half, half].every(dx => [-7, 7].every(dy => isInside(outline, [x + dx, y + dy]))));
    const alone = own.filter(at => [...outlines.values()].every(other => other === outline || !isInside(other, at)));
    return alone.length ? alone : own;
  }, true);
}

function whereElse(chosen) {
  const seen = (app.detail?.history ?? []).filter(([t, , kind]) => t <= app.t && kind !== "absent" && kind !== "doubted");
  const onPage = (place, position) => groundOf(place, position) && app.view.project(groundOf(place, position));
  const trail = seen.map(([, , , place, position]) => onPage(place, position)).filter(Boolean).slice(-8);
  const others = chosen.candidates.slice(likeliest(chosen).lost ? 0 : 1).filter(([, , chance]) => chance >= 0.05)
    .map(([place, position, chance]) => ({at: onPage(place, position), chance})).filter(({at}) => inView(at));
  return {trail, others};
}

function robotMarker(taken) {
  const [x, y, yaw] = app.robot, [at, ahead] = [[x, y, 0], [x + Math.cos(yaw) / 10, y + Math.sin(yaw) / 10, 0]].map(point => app.view.project(point));
  if (!inView(at) || !ahead) return null;
  const turn = Math.atan2(ahead[1] - at[1], ahead[0] - at[0]) * 180 / Math.PI;
  return [svg("path", {class: "robot", d: "M13 0L-9 9L-4 0L-9 -9Z", transform: `translate(${at}) rotate(${turn})`}),
    write(taken, "robot", "", beside(at, 14), true)];
}

function drawMarkers() {
  const chosen = app.objects.get(app.chosen), square = ([x, y], half) => [x - half, y - half, x + half, y + half];
  markers = gather(app.listed.filter(object => object.name !== app.chosen), chosen ? [chosen] : []);
  const mine = markers.find(marker => marker.objects[0] === chosen), rest = markers.filter(marker => marker !== mine);
  const single = rest.filter(marker => marker.objects.length === 1);
  const taken = markers.map(marker => square(marker.at, marker.objects.length > 1 || marker === mine ? CROWD_PX + 2 : DOT_PX + 1));
  taken.push([app.size[0] - byId("tools").clientWidth - 8, app.size[1] - 46, ...app.size]);
  const {trail, others} = chosen ? whereElse(chosen) : {trail: [], others: []};
  const project = place => outlineOf(place).map(corner => app.view.project(corner));
  const outlines = kind => new Map(boxedPlaces().filter(place => (place.kind === "room") === (kind === "room"))
    .map(place => [place, project(place)]).filter(([, outline]) => outline.every(Boolean)));
  const rooms = outlines("room"), hidden = mine?.objects.length > 1 ? `  +${mine.objects.length - 1}` : "";
  const names = [
    mine && write(taken, [...chosen.name].slice(0, 22).join("") + hidden, "chosen", beside(mine.at, CROWD_PX + 3), true),
    others.map(({at, chance}) => write(taken, percent(chance), "chosen", beside(at, CROWD_PX + 3), true)),
    app.robot && robotMarker(taken),
    [...rooms.keys()].map(room => roomName(taken, room, rooms)),
    single.length <= MOST_NAMED && single.map(({objects: [object], at}) => write(taken, object.name, "", beside(at, DOT_PX + 2))),
    [...outlines("furniture")].map(([place, outline]) => [place, bounds(outline)])
      .filter(([, {middle, size}]) => inView(middle) && size[0] >= 24).slice(0, MOST_NAMED)
      .map(([place, {middle: [x, y], size}]) => write(taken, [place.name, ...place.states].join(", "), "place",
        half => half > size[0] ? [] : [0, size[1] / 2 + 9, -size[1] / 2 - 9].map(dy => [x, y + dy]))),
  ];
  byId("drawing").replaceChildren(svg("g", {},
    app.view.ground(),
    svg("polyline", {class: "trail", points: trail.join(" ")}),
    rest.map(marker => marker.objects.length > 1 ? crowd(marker) : dot(marker.objects[0], marker.at)),
    others.map(({at: [cx, cy]}) => svg("circle", {class: "maybe", cx, cy, r: CROWD_PX + 3})),
    mine && [svg("circle", {class: "ring", cx: mine.at[0], cy: mine.at[1], r: CROWD_PX - 1}), dot(chosen, mine.at)],
    names.reverse()));
}

// A crowd opens as a list, and the map comes closer to it.
function tapMarker(at) {
  const [marker] = markers.filter(each => apart(each.at, at) <= REACH_PX).sort((a, b) => apart(a.at, at) - apart(b.at, at));
  if (!marker) return;
  if (marker.objects.length === 1) return actions.choose(marker.objects[0].name);
  app.view.centre(marker.point);
  if (bounds(marker.objects.map(pointOf)).size.some(length => length > 0.02)) app.view.zoom(2.5);
  app.steered = true;
  openPanel({group: new Set(marker.objects.map(object => object.name))});
}

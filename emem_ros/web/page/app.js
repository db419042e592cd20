// What both pages show, and what a person has chosen of it. The report or the live page fills it, and calls `draw`.

const app = {
  t: 0, past: false, zone: "UTC", objects: new Map(), places: new Map(), words: new Map(), robot: null, leftOut: 0, loading: false,
  tab: "Objects", chosen: null, detail: null, group: null, place: null, status: null, query: "",
  found: null, remark: null,  // a server's answer to the query: names, and a sentence
  listed: [], view: plan, size: mapSize(), steered: false,

  // What a page may add to.
  tabs: {Objects: objectsTab, Places: placesTab}, extras: {}, onTap: tapMarker, onChoice() {}, onQuery() {},
};

function select() {
  const all = app.found?.map(name => app.objects.get(name)).filter(Boolean) ?? [...app.objects.values()].sort((a, b) => byName(a.name, b.name));
  const here = all.filter(object => !app.place || (!likeliest(object).lost && [likeliest(object).place, roomOf(object)].includes(app.place)));
  const fitting = app.found || !app.query.trim() ? here : matching(here, app.query);
  app.listed = fitting.filter(object => !app.status || object.status === app.status);
  return fitting;
}

const everyPoint = () => [...boxedPlaces().flatMap(outlineOf), ...[...app.objects.values()].map(pointOf).filter(Boolean),
  ...app.robot ? [[app.robot[0], app.robot[1], 0]] : []];

// The map fits all that there is, until a person steers it. It holds still while the slider moves.
function fitUnlessSteered() {
  const points = app.steered || app.past ? [] : everyPoint();
  if (points.length) app.view.fit(points);
}

function steered() {
  app.steered = true;
  cancelAnimationFrame(steered.frame);
  steered.frame = requestAnimationFrame(drawMarkers);
}

const drawPanel = () => show("panel", app.chosen === null ? app.tabs[app.tab]() : objectDetail());

function draw() {
  const fitting = select(), mapless = !everyPoint().length, unplaced = app.listed.filter(object => !pointOf(object)).length;
  document.body.classList.toggle("past", app.past);
  show("legend", STATUSES.map(status => button(badge(status, `${fitting.filter(object => object.status === status).length} ${status}`),
    "status", status, {"aria-pressed": app.status === status})), !mapless && unplaced > 0 && html("span", {class: "quiet"}, `${unplaced} with no position`));
  show("tabs", Object.keys(app.tabs).map(tab => button(tab, "tab", tab, {"aria-pressed": app.tab === tab})));
  show("tools", !mapless && [button("+", "zoom", 2, {"aria-label": "Zoom in"}), button("−", "zoom", 0.5, {"aria-label": "Zoom out"}),
    button("All", "fit", undefined, {"aria-label": "Show the whole map"}), app.extras.tools?.()]);
  show("unmapped", mapless && placeTiles());
  drawPanel();
  fitUnlessSteered();
  drawMarkers();
}

function drawMoment(present) {
  show("moment", html("span", {}, html("b", {}, date(app.t)), ` ${app.zone}`, app.past && `, ${span(present - app.t)} earlier`),
    app.past && button("Now", "now"));
}

function openPanel(choice) {
  Object.assign(app, {tab: "Objects", chosen: null, detail: null, group: null}, choice);
  app.onChoice();
  draw();
  byId("panel").scrollTop = 0;
}

function bringIntoView(points) {
  if (!points.length || points.every(point => inView(app.view.project(point), 20))) return;
  points.length > 1 ? app.view.fit(points) : app.view.centre(points[0]);
  steered();
}

const followChosen = () => bringIntoView([app.objects.get(app.chosen)].filter(Boolean).map(pointOf).filter(Boolean));

Object.assign(actions, {
  choose(name) {
    openPanel({chosen: name, group: app.group, tab: app.tab});
    followChosen();
  },
  back: () => openPanel(app.chosen === null ? {place: null} : {group: app.group, tab: app.tab}),
  tab: tab => openPanel({tab, place: null}),
  status: status => openPanel({status: app.status === status ? null : status}),
  place(name) {
    if (app.places.get(name).box) {
      app.view.fit(outlineOf(app.places.get(name)));
      app.steered = true;
    }
    openPanel({place: name});
  },
  zoom(factor) {
    const chosen = app.objects.get(app.chosen);
    if (chosen && pointOf(chosen)) app.view.centre(pointOf(chosen));
    app.view.zoom(Number(factor));
    steered();
  },
  fit() {
    app.view.fit(everyPoint());
    app.steered = false;
    drawMarkers();
  },
});

byId("filter").addEventListener("input", () => {
  openPanel({query: byId("filter").value, found: null, remark: null, place: null});
  bringIntoView(app.listed.map(pointOf).filter(Boolean));
  app.onQuery();
});

new ResizeObserver(() => {
  app.size = mapSize();
  fitUnlessSteered();
  drawMarkers();
}).observe(byId("map"));

document.title = data.title;
show("title", data.title);

"use strict";
// Names, labels and captions are users' text. They reach the page as text nodes only, never as markup.

const data = JSON.parse(document.getElementById("data").textContent);
const STATUSES = ["fresh", "suspect", "stale", "missing"];
const WIDTH = 800, TALLEST = 560, MARGIN = 50, MOST_LISTED = 500;
const objects = new Map(data.objects.map(object => [object.name, object]));
const places = new Map(data.places.map(place => [place.name, place]));
const byId = id => document.getElementById(id);
const slider = byId("slider");
let chosen = data.objects[0];

const now = () => data.moments[slider.value];
const beliefOf = object => object?.beliefs[slider.value];
const known = () => data.objects.filter(beliefOf);

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  for (const child of children.flat()) if (child || child === 0) node.append(child);
  return node;
}
const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) => fill(document.createElementNS(byId("map").namespaceURI, tag), attributes, children);
function show(id, ...children) {
  byId(id).replaceChildren();
  fill(byId(id), {}, children);
}

// Words

const calendar = new Intl.DateTimeFormat("sv-SE", {timeZone: data.zone, dateStyle: "short", timeStyle: "medium"});
const date = t => calendar.format(t * 1000);
const percent = share => `${Math.round(100 * share)}%`;
const spot = (place, position) => place ?? (position ? `(${position.join(", ")})` : "unknown");

function span(seconds) {
  const units = [["year", 31536000], ["day", 86400], ["hour", 3600], ["minute", 60], ["second", 1]];
  const [unit, size] = units.find(([, size]) => seconds >= 2 * size) ?? units.at(-1);
  const count = Math.round(Math.max(0, seconds) / size);
  return `${count} ${unit}${count === 1 ? "" : "s"}`;
}
const ago = t => `${span(now() - t)} ago`;

const badge = (status, text = status) => html("span", {class: `badge ${status}`}, text);
const objectBadge = (name, text = name) => fill(badge(beliefOf(objects.get(name)).status, text), {"data-object": name}, []);
function statusBadge(name, label) {
  const status = beliefOf(objects.get(name))?.status;
  return status ? objectBadge(name, `${name}: ${status}`) : badge("", `${label}: only glimpsed`);
}
const row = (attributes, cells, tag = "td") => html("tr", attributes, cells.map(cell => html(tag, {}, cell)));
const table = (heads, rows) => html("table", {}, row({}, heads, "th"), rows);

// The map

const groundOf = (place, position) => position ?? places.get(place)?.box?.center;

function corners({center, size, yaw}) {
  const [cos, sin] = [Math.cos(yaw), Math.sin(yaw)];
  return [[-1, -1], [1, -1], [1, 1], [-1, 1]]
    .map(([x, y]) => [x * size[0] / 2, y * size[1] / 2])
    .map(([x, y]) => [center[0] + cos * x - sin * y, center[1] + sin * x + cos * y]);
}

// One frame for all moments, so that the map holds still while the slider moves.
function frame() {
  const points = data.places.filter(place => place.box).flatMap(place => corners(place.box))
    .concat(data.objects.flatMap(object => object.beliefs.map(belief => belief?.position)).filter(Boolean));
  if (!points.length) return null;
  const bound = (axis, pick) => points.reduce((best, point) => pick(best, point[axis]), points[0][axis]);
  const [left, right, low, high] = [bound(0, Math.min), bound(0, Math.max), bound(1, Math.min), bound(1, Math.max)];
  const scale = Math.min((WIDTH - 2 * MARGIN) / Math.max(right - left, 1), (TALLEST - 2 * MARGIN) / Math.max(high - low, 1));
  const toPage = ([x, y]) => [WIDTH / 2 + (x - (left + right) / 2) * scale, MARGIN + (high - y) * scale];
  return {scale, toPage, height: (high - low) * scale + 2 * MARGIN};
}
const view = frame();

// Writes beside a point where there is room, or not at all.
function caption(taken, text, [x, y], attributes = {}) {
  const short = text.length > 28 ? `${text.slice(0, 27)}…` : text;
  const width = [...short].reduce((sum, letter) => sum + (letter > "\u2e7f" ? 12 : 6.5), 0);
  for (const [left, middle] of [[x + 10, y], [x - 10 - width, y], [x - width / 2, y - 16], [x - width / 2, y + 16]]) {
    const box = [left, middle - 7, left + width, middle + 7];
    const clear = taken.every(other => box[0] >= other[2] || box[2] <= other[0] || box[1] >= other[3] || box[3] <= other[1]);
    if (clear && left >= 0 && left + width <= WIDTH) {
      taken.push(box);
      return svg("text", {x: left, y: middle + 4, ...attributes}, short);
    }
  }
  return null;
}

// Objects that would hide one another are fanned out round their spot.
function dots() {
  const crowds = new Map();
  return known().flatMap(object => {
    const belief = beliefOf(object), ground = groundOf(belief.place, belief.position);
    if (!ground) return [];
    const [x, y] = view.toPage(ground), cell = `${Math.round(x / 10)} ${Math.round(y / 10)}`;
    const nth = crowds.get(cell) ?? 0, out = 13 * Math.sqrt(nth);
    crowds.set(cell, nth + 1);
    return [{object, belief, at: [x + out * Math.cos(2.4 * nth), y + out * Math.sin(2.4 * nth)]}];
  });
}

function drawMap() {
  if (!view) return byId("map").style.setProperty("display", "none");
  const boxed = data.places.filter(place => place.box).sort((a, b) => (b.kind === "room") - (a.kind === "room"));
  const outline = place => corners(place.box).map(view.toPage);
  const shown = dots(), mine = shown.filter(dot => dot.object === chosen);
  const taken = shown.map(({at: [x, y]}) => [x - 7, y - 7, x + 7, y + 7]);
  const trail = (chosen?.history ?? []).filter(([t, , kind]) => t <= now() && kind !== "absent" && kind !== "doubted")
    .map(([, , , place, position]) => groundOf(place, position)).filter(Boolean).slice(-8).map(view.toPage);
  const metres = 10 ** Math.floor(Math.log10(200 / view.scale)), foot = view.height - 10;
  const nameAt = place => {
    const xs = outline(place).map(([x]) => x), ys = outline(place).map(([, y]) => y);
    return [Math.min(...xs) - 8, place.kind === "room" ? Math.min(...ys) - 9 : Math.max(...ys) + 9];
  };
  byId("map").setAttribute("viewBox", `0 0 ${WIDTH} ${view.height}`);
  show("map",
    boxed.map(place => svg("polygon", {class: place.kind, points: outline(place).join(" ")},
      svg("title", {}, [place.name, ...place.states].join(", ")))),
    svg("polyline", {class: "trail", points: trail.join(" ")}),
    mine.map(({at: [cx, cy]}) => svg("circle", {class: "ring", cx, cy, r: 11})),
    shown.map(({object, belief, at: [cx, cy]}) => svg("circle", {class: belief.status, cx, cy, r: 7, "data-object": object.name},
      svg("title", {}, `${object.name}: ${belief.status}, seen ${ago(belief.seen)}`))),
    mine.concat(shown.length <= MOST_LISTED ? shown.filter(dot => dot.object !== chosen) : [])
      .map(({object, at}) => caption(taken, object.name, at, {"data-object": object.name})),
    boxed.map(place => caption(taken, place.name, nameAt(place), {class: "quiet"})),
    svg("line", {class: "scale", x1: 10, y1: foot, x2: 10 + metres * view.scale, y2: foot}),
    svg("text", {x: 16 + metres * view.scale, y: foot + 4}, `${metres} m`));
}

function drawUnmapped() {
  const groups = new Map();
  for (const object of known()) {
    const {place, position} = beliefOf(object);
    if (!groundOf(place, position)) groups.set(place, (groups.get(place) ?? []).concat(object.name));
  }
  const tiles = [...groups].sort().map(([place, names]) =>
    html("div", {class: "tile"}, html("p", {}, html("b", {}, spot(place))), names.map(name => objectBadge(name))));
  show("unmapped",
    !data.objects.length && html("p", {}, "This memory holds no objects."),
    tiles.length > 0 && [html("h3", {}, "At places with no position"), html("div", {class: "tiles"}, tiles)]);
}

// Lists

function drawObjects() {
  const wanted = byId("filter").value.toLowerCase();
  const listed = known().filter(object => [object.name, object.label, object.color, object.caption,
    beliefOf(object).place, beliefOf(object).status].join(" ").toLowerCase().includes(wanted));
  const rows = listed.slice(0, MOST_LISTED).map(object => {
    const belief = beliefOf(object);
    return row({"data-object": object.name, tabindex: 0, class: object === chosen ? "chosen" : ""},
      [object.name, badge(belief.status), spot(belief.place, belief.position), ago(belief.seen), percent(belief.there)]);
  });
  show("objects", table(["Object", "Status", "Last seen at", "When", "Still there"], rows),
    listed.length > rows.length && html("p", {class: "quiet"}, `${listed.length - rows.length} more: use the filter.`));
}

function figure(scene) {
  return html("figure", {},
    scene.picture && html("img", {src: scene.picture, alt: scene.caption ?? "A keyframe", loading: "lazy"}),
    html("figcaption", {},
      html("p", {}, scene.caption),
      html("p", {class: "quiet"}, [ago(scene.t), scene.room].filter(Boolean).join(", ")),
      scene.objects.map((name, i) => statusBadge(name, scene.labels[i]))));
}
const scenesSoFar = () => data.scenes.filter(scene => scene.t <= now()).reverse();

function drawDetail() {
  if (!chosen) return;
  const belief = beliefOf(chosen);
  const pictures = scenesSoFar().filter(scene => scene.objects.includes(chosen.name)).slice(0, 4);
  const history = chosen.history.map(([t, until, kind, place, position, source, count, detail]) =>
    row({class: t > now() ? "later" : ""}, [date(t), [kind, count > 1 && `${count} times in ${span(until - t)}`, detail]
      .filter(Boolean).join(", "), spot(place, position), source])).reverse();
  show("detail",
    html("h2", {}, chosen.name, " ", html("span", {class: "quiet"}, [chosen.color, chosen.label].filter(Boolean).join(" "))),
    belief ? drawBelief(belief) : html("p", {}, "Not seen yet at this time."),
    chosen.caption && chosen.captionedAt <= now() &&
      html("p", {}, html("q", {}, chosen.caption), html("span", {class: "quiet"}, ` described ${ago(chosen.captionedAt)}`)),
    pictures.length > 0 && [html("h3", {}, "Pictures"), html("div", {class: "tiles"}, pictures.map(figure))],
    html("h3", {}, chosen.rows > history.length ? `History, the last ${history.length} of ${chosen.rows}` : "History"),
    html("div", {class: "scroll"}, table(["Time", "What", "Where", "Source"], history)));
}

function drawBelief(belief) {
  const rest = belief.candidates.reduce((left, [, , share]) => left - share, 1);
  const rows = belief.candidates.map(([place, position, share]) => row({}, [spot(place, position), percent(share)]));
  return [
    html("p", {}, badge(belief.status), `Last seen ${ago(belief.seen)} at ${spot(belief.place, belief.position)}.`),
    belief.note && html("p", {class: "quiet"}, belief.note),
    table(["Where it may be", "Chance"], rows.concat(row({class: "quiet"}, ["elsewhere", percent(Math.max(0, rest))]))),
  ];
}

function drawScenes() {
  const more = data.sceneCount > data.scenes.length ? `: ${data.scenes.length} of ${data.sceneCount} are on this page` : "";
  show("scenes", data.scenes.length > 0 && [html("h2", {}, `Keyframes${more}`), html("div", {class: "tiles"}, scenesSoFar().map(figure))]);
}

function draw() {
  const before = data.moments.at(-1) - now();
  show("moment", html("b", {}, `${date(now())} ${data.zone}`), before > 0 && `, ${span(before)} earlier`);
  show("legend", STATUSES.map(status => badge(status, `${known().filter(object => beliefOf(object).status === status).length} ${status}`)));
  for (const part of [drawMap, drawUnmapped, drawObjects, drawDetail, drawScenes]) part();
}

function choose(event) {
  const name = event.target.closest("[data-object]")?.dataset.object;
  if (name === undefined) return;
  chosen = objects.get(name);
  for (const line of byId("objects").querySelectorAll("tr")) line.classList.toggle("chosen", line.dataset.object === name);
  drawMap();
  drawDetail();
  if (event.target.closest("#scenes")) scrollTo(0, 0);
}

document.title = data.title;
show("title", data.title);
slider.max = data.moments.length - 1;
slider.value = slider.max;
slider.addEventListener("input", draw);
byId("filter").addEventListener("input", drawObjects);
document.addEventListener("click", choose);
document.addEventListener("keydown", event => event.key === "Enter" && choose(event));
draw();

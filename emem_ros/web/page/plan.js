// The map from above. It and the 3D scene are both a view: `project`, `unproject`, `fit`, `zoom`, `centre` and `ground`.

const mapSize = () => [byId("map").clientWidth, byId("map").clientHeight];

function corners({center, size, yaw}, z = center[2] + size[2] / 2) {
  const [cos, sin] = [Math.cos(yaw), Math.sin(yaw)];
  return [[-1, -1], [1, -1], [1, 1], [-1, 1]]
    .map(([x, y]) => [x * size[0] / 2, y * size[1] / 2])
    .map(([x, y]) => [center[0] + cos * x - sin * y, center[1] + sin * x + cos * y, z]);
}

// Rooms are drawn at their floor, unless they were given flat.
const floorOf = ({center, size}) => size[2] > 1.5 ? center[2] - size[2] / 2 : Math.min(0, center[2]);
const outlineOf = place => place.kind === "room" ? corners(place.box, floorOf(place.box)) : corners(place.box);
const boxedPlaces = () => [...app.places.values()].filter(place => place.box);

function bounds(points) {
  const end = pick => points[0].map((_, axis) => points.reduce((best, point) => pick(best, point[axis]), points[0][axis]));
  const [low, high] = [end(Math.min), end(Math.max)];
  return {low, high, middle: low.map((each, axis) => (each + high[axis]) / 2), size: low.map((each, axis) => high[axis] - each)};
}

const plan = {
  middle: [0, 0],
  scale: 50,  // pixels to a metre

  project([x, y]) {
    return [app.size[0] / 2 + (x - this.middle[0]) * this.scale, app.size[1] / 2 - (y - this.middle[1]) * this.scale];
  },
  unproject([x, y]) {
    return [this.middle[0] + (x - app.size[0] / 2) / this.scale, this.middle[1] - (y - app.size[1] / 2) / this.scale, 0];
  },
  fit(points) {
    const {middle, size} = bounds(points);
    this.middle = middle;
    this.scale = Math.min(...[0, 1].map(axis => Math.max(40, app.size[axis] - 60) / Math.max(size[axis], 1)));
  },
  zoom(factor, about = this.middle) {
    const scale = Math.min(5000, Math.max(0.01, this.scale * factor));
    this.middle = [0, 1].map(axis => about[axis] + (this.middle[axis] - about[axis]) * this.scale / scale);
    this.scale = scale;
  },
  centre(point) {
    this.middle = point;
  },
  ground() {
    const metres = 10 ** Math.floor(Math.log10(120 / this.scale)), foot = app.size[1] - 8;
    return [
      boxedPlaces().sort((a, b) => (b.kind === "room") - (a.kind === "room")).map(place =>
        svg("polygon", {class: place.kind, "data-place": place.name, points: outlineOf(place).map(corner => this.project(corner)).join(" ")})),
      svg("line", {class: "scale", x1: 50, y1: foot, x2: 50 + metres * this.scale, y2: foot}),
      svg("text", {x: 26, y: foot + 4}, `${metres} m`),
    ];
  },
};

// A finger or the mouse drags, two fingers or the wheel zoom, and a press that hardly moves is a tap.
const fingers = new Map();
let travel = 0;

function onMap(event) {
  const {left, top} = byId("map").getBoundingClientRect();
  return [event.clientX - left, event.clientY - top];
}
const apart = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

byId("map").addEventListener("pointerdown", event => {
  travel = fingers.size || event.button ? Infinity : 0;
  fingers.set(event.pointerId, onMap(event));
}, true);

addEventListener("pointermove", event => {
  const [from, to] = [fingers.get(event.pointerId), onMap(event)];
  if (!from) return;
  const [, other] = [...fingers].find(([id]) => id !== event.pointerId) ?? [];
  fingers.set(event.pointerId, to);
  travel += apart(from, to);
  if (app.view !== plan) return;
  const [was, is] = [plan.unproject(from), plan.unproject(to)];
  plan.middle = [0, 1].map(axis => plan.middle[axis] + (was[axis] - is[axis]) / fingers.size);
  if (other) plan.zoom(apart(to, other) / Math.max(1, apart(from, other)), plan.unproject([0, 1].map(axis => (to[axis] + other[axis]) / 2)));
  steered();
}, true);

for (const ending of ["pointerup", "pointercancel"]) addEventListener(ending, event => fingers.delete(event.pointerId), true);
byId("map").addEventListener("click", event => travel < 8 && app.onTap(onMap(event)));

byId("map").addEventListener("wheel", event => {
  if (app.view !== plan) return;
  event.preventDefault();
  plan.zoom(2 ** (-Math.sign(event.deltaY) * Math.min(0.5, Math.abs(event.deltaY) / (event.deltaMode ? 8 : 250))), plan.unproject(onMap(event)));
  steered();
}, {passive: false});

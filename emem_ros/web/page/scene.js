// The map in 3D, drawn by deck.gl. Until that has loaded, and where a browser has no WebGL, the plan stands in.

const COLOURS = {fresh: [0, 135, 90], suspect: [230, 159, 0], stale: [209, 57, 31], missing: [150, 160, 170],
  room: [255, 255, 255], surface: [226, 211, 180], container: [143, 176, 210, 110], edge: [130, 142, 156], robot: [109, 40, 217]};
const WALL_M = 0.3, LARGE_M = 0.6, UNKNOWN_SIZE = [0.08, 0.08, 0.08], ROBOT = [[0.4, 0.36, 0.2, 0.1], [0.06, 0.06, 1, 0.7], [0.14, 0.2, 0.12, 1.26]];

const solid = (box, colour) => ({foot: corners(box, box.center[2] - box.size[2] / 2), height: box.size[2], colour});
const sides = outline => outline.map((corner, i) => [corner, outline[(i + 1) % outline.length]]);
const raised = (outline, z) => outline.map(([x, y]) => [x, y, z]);
const posts = (outline, z) => outline.map(corner => [corner, [corner[0], corner[1], z]]);

function edgesOf(place) {
  const outline = outlineOf(place), z = outline[0][2];
  if (place.kind === "room") return [...sides(outline), ...sides(raised(outline, z + WALL_M)), ...posts(outline, z + WALL_M)];
  const room = app.places.get(place.room)?.box;
  return [...sides(outline), ...posts(outline, room ? floorOf(room) : Math.min(z, 0))];
}

const scene = {
  state: {target: [0, 0, 0], zoom: 5, rotationX: 50, rotationOrbit: 20, minRotationX: 2, maxRotationX: 89.9, minZoom: -6, maxZoom: 12},

  start(onReady) {
    this.camera = new deck.OrbitView({orbitAxis: "Z", fovy: 30, near: 0.05, far: 100});
    this.canvas = html("canvas", {id: "scene"});
    this.canvas.style.visibility = "hidden";
    byId("map").prepend(this.canvas);
    this.deck = new deck.Deck({
      canvas: this.canvas, views: this.camera, viewState: this.state, controller: true, onLoad: onReady,
      onError: error => !this.deck?.isInitialized ? this.canvas.remove() : console.error(error),
      onAfterRender: () => this.drawn && (this.canvas.dataset.drawn = true),
      onViewStateChange: ({viewState}) => {
        this.aim(viewState);
        steered();
      },
    });
  },
  aim(changes) {
    this.state = {...this.state, ...changes};
    this.viewport = this.camera.makeViewport({width: app.size[0] || 1, height: app.size[1] || 1, viewState: this.state});
  },
  project(point) {
    const [x, y, depth] = this.viewport.project(point);
    return depth < 1 ? [x, y] : null;
  },
  unproject(at) {
    const [near, far] = [0, 0.9].map(depth => this.viewport.unproject([...at, depth])), along = near[2] / (near[2] - far[2]);
    return [0, 1, 2].map(axis => near[axis] + along * (far[axis] - near[axis]));
  },
  fit(points) {
    const {low, high, middle} = bounds(points), margin = bounds(points).size.map(length => Math.max(0, 1 - length) / 2);
    const hull = corners({center: middle, size: [0, 1, 2].map(axis => high[axis] - low[axis] + 2 * margin[axis]), yaw: 0});
    let [fitting, tooClose] = [this.state.minZoom, this.state.maxZoom];
    for (let step = 0; step < 12; step++) {
      this.aim({target: middle, zoom: (fitting + tooClose) / 2});
      const fits = [...hull, ...raised(hull, low[2])].every(point => inView(this.project(point), 10));
      [fitting, tooClose] = fits ? [this.state.zoom, tooClose] : [fitting, this.state.zoom];
    }
    this.aim({zoom: fitting});
  },
  zoom(factor) {
    this.aim({zoom: Math.min(this.state.maxZoom, Math.max(this.state.minZoom, this.state.zoom + Math.log2(factor)))});
  },
  centre(target) {
    this.aim({target});
  },

  // A layer is built again only when what it shows has changed, and the scene is drawn again only then or when it is turned.
  ground() {
    this.aim({});
    const kept = (name, source, build) => {
      if (this.parts?.[name]?.source !== source) {
        const rows = build(), text = JSON.stringify(rows), old = this.parts?.[name];
        this.parts = {...this.parts, [name]: {source, text, rows: old?.text === text ? old.rows : rows}};
      }
      return this.parts[name].rows;
    };
    const ofKind = kind => boxedPlaces().filter(place => place.kind === kind);
    const bodies = (large, opacity) => app.listed
      .filter(object => !likeliest(object).lost && likeliest(object).position && Math.max(...object.size ?? UNKNOWN_SIZE) > LARGE_M === large)
      .map(object => solid({center: pointOf(object), size: object.size ?? UNKNOWN_SIZE, yaw: object.yaw}, [...COLOURS[object.status], opacity]));
    const rows = [
      kept("places", app.places, () => [...ofKind("surface").map(place => solid(place.box, COLOURS.surface)),
        ...ofKind("room").map(place => ({foot: raised(outlineOf(place), floorOf(place.box) - 0.03), height: 0.02, colour: COLOURS.room}))]),
      kept("objects", app.listed, () => bodies(false, 255)),
      kept("robot", app.robot, () => !app.robot ? [] :
        ROBOT.map(([dx, dy, dz, z]) => solid({center: [app.robot[0], app.robot[1], z], size: [dx, dy, dz], yaw: app.robot[2]}, COLOURS.robot))),
      kept("containers", app.places, () => ofKind("container").map(place => solid(place.box, COLOURS.container))),
      kept("furniture", app.listed, () => bodies(true, 50)),  // last and faint, so that it hides nothing
      kept("edges", app.places, () => boxedPlaces().flatMap(edgesOf)),
    ];
    const looks = JSON.stringify([this.state, app.size]);
    if (looks !== this.drawn?.looks || rows.some((each, i) => each !== this.drawn.rows[i])) {
      this.drawn = {looks, rows};
      this.deck.setProps({viewState: this.state, layers: [
        new deck.LineLayer({id: "edges", data: rows.at(-1), getSourcePosition: edge => edge[0], getTargetPosition: edge => edge[1], getColor: COLOURS.edge}),
        ...rows.slice(0, -1).map((data, i) => new deck.SolidPolygonLayer({id: `solids ${i}`, data, extruded: true, material: {ambient: 0.62, diffuse: 0.45, specularColor: [0, 0, 0]},
          getPolygon: each => each.foot, getElevation: each => each.height, getFillColor: each => each.colour})),
      ]});
    }
    return [];
  },
};

// The plan is a choice that the address keeps, as `?plan`.
function useView(view) {
  app.view = view;
  scene.canvas.style.visibility = view === scene ? "" : "hidden";
  if (view === scene) scene.aim({});
  if (everyPoint().length) view.fit(everyPoint());
  app.steered = false;
  draw();
  followChosen();
}

function loadScene() {
  if (loadScene.begun) return;
  loadScene.begun = true;
  const script = html("script", {src: "deck.js"});
  script.addEventListener("load", () => scene.start(() => useView(scene)));
  document.body.append(script);
}

app.extras.tools = () => (scene.viewport || !loadScene.begun) && button(app.view === scene ? "2D" : "3D", "turn");
actions.turn = () => {
  history.replaceState(null, "", app.view === scene ? "?plan" : location.pathname);
  scene.viewport ? useView(app.view === scene ? plan : scene) : loadScene();
};

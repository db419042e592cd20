// The live page: it asks its server what has changed, four times a second.

const SLIDER_STEPS = 1000;

const live = {
  at: null, cursor: "", first: null, now: 0, editable: false, correction: [0, 0, 0], drawnAt: 0,
  board: new Map(),  // as the server last said
  answers: new Map(),  // what a search found, which may be of another time, or only glimpsed

  edited() {
    this.loop.wake();
    details.wake();
    journal.loop.wake();
    if (app.found) search();
  },
};

// Of a search's answer, the board's news replaces whatever it is newer than.
const compose = () => app.objects = app.found ? new Map([...live.board, ...live.answers]) : live.board;

function take(news) {
  const [chosen, first] = [live.board.get(app.chosen), !live.cursor];
  if (news.whole) live.board = new Map();
  for (const object of news.objects) {
    const old = live.board.get(object.name);
    if (old && ["seen", "status", "label"].some(key => old[key] !== object[key])) live.answers.delete(object.name);
    live.board.set(object.name, object);
  }
  for (const name of news.gone) for (const kept of [live.board, live.answers]) kept.delete(name);
  if (news.places) app.places = new Map(news.places.map(place => [place.name, place]));
  learnWords(news.words);
  const changed = news.whole || news.objects.length || news.gone.length || news.places || app.loading !== news.pending > 0;
  Object.assign(live, {cursor: news.cursor, now: news.now, editable: news.editable, correction: news.correction, first: news.first ?? live.first});
  Object.assign(app, {t: news.t, past: live.at !== null, zone: news.zone, leftOut: news.leftOut, loading: news.pending > 0});
  compose();
  show("title", document.title = `Memory: ${news.title}`);
  show("link", !news.recording && banner("urgent", html("span", {}, "Recording is paused: the robot remembers nothing that it sees.")));
  byId("slider").disabled = !(live.first < live.now) || live.first === null;
  if (!app.past) byId("slider").value = SLIDER_STEPS;
  drawMoment(live.now);
  placeRobot();
  drawNotices(news.notices);
  const now = live.board.get(app.chosen);
  if (["seen", "status", "place", "label"].some(key => chosen?.[key] !== now?.[key])) details.wake();
  if (changed) draw();
  else if (performance.now() - live.drawnAt > 1000) drawPanel();
  else return;
  live.drawnAt = performance.now();
  if (first) followChosen();
}

function askForToken() {
  if (byId("token")) return;
  show("link", banner("urgent", html("span", {}, tokens.get() ? "That is not this page's token." : "This page needs its token."),
    html("input", {id: "token", type: "password", "aria-label": "Token"}), button("Open", "unlock", undefined, {class: "main"})));
}
actions.unlock = () => {
  tokens.set(byId("token").value);
  show("link");
  live.loop.wake();
  robot.loop.wake();
};
document.addEventListener("keydown", event => event.key === "Enter" && event.target.id === "token" && actions.unlock());

live.loop = repeating(async () => {
  const {at, cursor} = live;
  try {
    const news = await get("state", {at, cursor});
    if (at === live.at) take(news);
    if (!new URLSearchParams(location.search).has("plan")) loadScene();
    return news.pending ? 0 : 0.25;
  } catch (error) {
    if (error.status === 401) askForToken();
    else show("link", banner("fault", html("span", {}, `Not live. ${sentence(error)}${live.now ? ` This is how things stood at ${date(app.t)}.` : ""}`)));
    return 1;
  }
});

const details = repeating(async () => {
  const [name, at] = [app.chosen, live.at];
  if (name === null) return 3600;
  const detail = await get("object", {name, at}).catch(() => app.detail);
  if (name === app.chosen && at === live.at) {
    app.detail = detail;
    drawPanel();
    drawMarkers();
  }
  return 10;
});

// Typing filters at once. Enter, or a pause when nothing fits, puts the words to the memory's own search.
async function search() {
  clearTimeout(search.timer);
  const [text, at] = [app.query, live.at];
  if (!text.trim()) return;
  app.remark = "Searching…";
  drawPanel();
  const reply = await get("search", {text, at}).catch(error => ({objects: [], words: {}, remark: sentence(error)}));
  if (text !== app.query || at !== live.at) return;
  learnWords(reply.words);
  live.answers = new Map(reply.objects.map(object => [object.name, object]));
  const unread = !reply.objects.length && matching([...live.board.values()], text).length;  // such as a status, or a name's start
  Object.assign(app, unread ? {found: null, remark: null} : {found: [...live.answers.keys()], remark: reply.remark});
  compose();
  draw();
  bringIntoView(app.listed.map(pointOf).filter(Boolean));
}

function goTo(at) {
  Object.assign(live, {at, cursor: ""});
  live.answers.clear();
  live.edited();
}

Object.assign(app, {loading: true, onChoice: () => [details, journal.loop].forEach(loop => loop.wake())});
app.onQuery = () => {
  clearTimeout(search.timer);
  if (app.objects !== compose()) draw();
  if (!app.listed.length) search.timer = setTimeout(search, 700);
};
actions.now = () => goTo(null);
Object.assign(byId("slider"), {max: SLIDER_STEPS, value: SLIDER_STEPS});
byId("slider").addEventListener("input", ({target: {value}}) =>
  goTo(Number(value) === SLIDER_STEPS ? null : live.first + (live.now - live.first) * value / SLIDER_STEPS));
byId("filter").addEventListener("keydown", event => event.key === "Enter" && !event.isComposing && search());
draw();

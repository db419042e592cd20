// The report: all its moments are in the file.

const MOST_PICTURES_OF_ONE = 4, LAST = data.moments.length - 1;
const scenesSoFar = () => data.scenes.filter(scene => scene.t <= app.t).reverse();
let moment = LAST;

function goTo(number) {
  byId("slider").value = moment = number;
  app.t = data.moments[number];
  app.past = number < LAST;
  app.objects = new Map(data.objects.filter(object => object.beliefs[number]).map(object => [object.name, {...object, ...object.beliefs[number]}]));
  app.places = new Map(data.places.map(editions => editions.findLast(([since]) => since <= number)?.[1]).filter(Boolean).map(place => [place.name, place]));
  app.onChoice();
  drawMoment(data.moments[LAST]);
  draw();
  followChosen();
}

app.onChoice = () => {
  const object = app.objects.get(app.chosen), pictures = scenesSoFar().filter(scene => scene.objects.includes(app.chosen));
  app.detail = object && {history: object.history, rows: object.rows, pictures: pictures.slice(0, MOST_PICTURES_OF_ONE)};
};

if (data.scenes.length) {
  app.tabs.Pictures = () => [
    data.sceneCount > data.scenes.length && quiet(`${data.scenes.length} of ${data.sceneCount} keyframes are in this file.`),
    html("div", {class: "tiles"}, scenesSoFar().map(figure)),
  ];
}

Object.assign(app, {zone: data.zone, leftOut: data.leftOut});
learnWords(data.words);
actions.now = () => goTo(LAST);
byId("slider").max = LAST;
byId("slider").addEventListener("input", event => goTo(Number(event.target.value)));
addEventListener("pageshow", () => goTo(moment));  // after Back, a browser may have put the slider where it last was
goTo(LAST);

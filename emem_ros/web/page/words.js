// Times, chances and whereabouts in words.

const STATUSES = ["fresh", "suspect", "stale", "missing"];
const HOW = {seen: "Last seen", told: "Said to be", handled: "Put by the robot"};
const KINDS = {told: "said to be", handled: "put", carried: "carried along", doubted: "put in doubt", absent: "found gone"};

const calendars = new Map();
function date(t) {
  if (!calendars.has(app.zone)) {
    calendars.set(app.zone, new Intl.DateTimeFormat("sv-SE", {timeZone: app.zone, dateStyle: "short", timeStyle: "short"}));
  }
  return calendars.get(app.zone).format(t * 1000);
}

const counted = (count, unit) => `${count} ${unit}${count === 1 ? "" : "s"}`;
function span(seconds) {
  const units = [["year", 31536000], ["day", 86400], ["hour", 3600], ["minute", 60], ["second", 1]];
  const [unit, size] = units.find(([, size]) => seconds >= 2 * size) ?? units.at(-1);
  return counted(Math.round(Math.max(0, seconds) / size), unit);
}
const ago = t => `${span(app.t - t)} ${app.past ? "before" : "ago"}`;
const percent = share => share > 0.99 && share < 1 ? "99%" : share > 0 && share < 0.005 ? "<1%" : `${Math.round(100 * share)}%`;
const spot = (place, position) => place ?? (position ? `(${position.join(", ")})` : "an unknown place");
const byName = new Intl.Collator(undefined, {numeric: true}).compare;

// Where an object is shown: at its likeliest candidate, unless it is likelier at none, and then where it was last known.
function likeliest(object) {
  const [place, position, chance] = object.candidates[0] ?? [];
  if (chance >= object.elsewhere) return {place, position, chance};
  return {place: object.place, position: object.position, chance: object.there, lost: true};
}

function roomOf(object) {
  const {place} = likeliest(object), known = app.places.get(place);
  return known?.kind === "room" ? place : place === object.place ? object.room : known?.room;
}

function answer(object) {
  const {place, position, chance, lost} = likeliest(object), room = roomOf(object);
  if (lost) return "Its whereabouts are not known.";
  const doubt = chance >= 0.9 ? "Very likely" : chance >= 0.5 ? "Probably" : "Perhaps";
  return `${doubt} at ${spot(place, position)}${room && room !== place ? `, ${room}` : ""} (${percent(chance)}).`;
}

const lastKnown = object => `${HOW[object.how]} at ${spot(object.place, object.position)}, ${ago(object.seen)}.`;

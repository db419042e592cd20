// Chooses objects by words, in any order: what they are and are also called, colour, caption, status, place and room.

const IDLE_WORDS = new Set(data.idleWords);
const singular = word => word.length > 3 && word !== "glasses" ? word.replace(/(ss|sh|ch|x)es$|([^s])s$/, "$1$2") : word;
const wordsIn = text => (text.normalize("NFKD").toLowerCase().replace(/[\u0300-\u036f]|['’]s\b/g, "")
  .match(/\p{Script=Han}|(?:(?!\p{Script=Han})[\p{L}\p{N}\p{M}])+/gu) ?? []).map(singular);

const wordSets = new Map();
function wordsFor(text) {
  if (!wordSets.has(text)) {
    // Of another name such as `coffee cup`, only the head counts by itself; Chinese has no spaces to find it by.
    const others = (app.words.get(text) ?? []).flatMap(other => wordsIn(other.split(" ").at(-1)));
    wordSets.set(text, new Set([...wordsIn(text), ...others]));
  }
  return wordSets.get(text);
}

function learnWords(words) {
  for (const [name, others] of Object.entries(words)) {
    if (!app.words.has(name)) wordSets.delete(name);
    app.words.set(name, others);
  }
}

function matching(objects, query) {
  const said = wordsIn(query), telling = said.filter(word => !IDLE_WORDS.has(word)), wanted = telling.length ? telling : said;
  if (!wanted.length) return objects.filter(object => object.name.includes(query.trim()));
  const described = objects.map(object => [object, [object.name, object.label, object.color, object.caption, object.status,
    likeliest(object).place, roomOf(object)].filter(Boolean).map(wordsFor)]);
  const having = fits => described.filter(([, sets]) => wanted.every((word, i) => sets.some(set => fits(set, word, i)))).map(([object]) => object);
  const whole = having((set, word) => set.has(word));
  const begun = (set, word, i) => i < wanted.length - 1 ? set.has(word) : [...set].some(each => each.startsWith(word));
  return whole.length ? whole : having(begun);
}

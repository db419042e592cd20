// What has changed, the watches, and their notices.

const journal = {changes: [], watches: [], notices: [], read: 0};
const readKey = () => `read ${document.title}`;

journal.loop = repeating(async () => {
  if (app.tab !== "Changes") return 3600;
  Object.assign(journal, await get("journal", {at: live.at}).catch(() => ({})));
  drawPanel();
  return 1;
});

app.tabs.Changes = () => [
  html("h3", {}, "Watches"),
  journal.watches.map(([id, words]) => html("div", {class: "heading"}, html("span", {}, `When ${words}`), mayEdit() && button("End", "unwatch", id))),
  mayEdit() && html("div", {class: "buttons"}, button("Tell me when…", "watch")),
  html("h3", {}, "The last day's changes"),
  journal.changes.length ? table(["Time", "Object", "What"], journal.changes.map(([t, name, kind, from, to]) =>
    row(choosing(name), [unbroken(date(t)), name, [kind, from && from !== to && `from ${from}`, to && `${from && from !== to ? "to" : "at"} ${to}`].filter(Boolean).join(" ")])))
    : html("p", {}, "None."),
];

// A notice stays until it is closed in this browser. It is known by its time too, since a new memory counts from 1.
function drawNotices(notices) {
  journal.notices = notices;
  try { journal.read = localStorage.getItem(readKey()) ?? journal.read; } catch { /* storage may be switched off */ }
  const unread = notices.slice(notices.findIndex(([id, t]) => `${id} ${t}` === journal.read) + 1);
  show("notices", unread.length > 0 && banner("urgent", html("span", {}, unread.map(([, t, words]) => html("div", {}, html("b", {}, words), ` ${date(t)}`))),
    button("OK", "readNotices", unread.at(-1).slice(0, 2).join(" "))));
}

Object.assign(actions, {
  watch: () => askTo("watch", {}, "Tell me when…", field("Such as: the pills leave the shelf", "words", needed), "Watch"),
  unwatch: id => attempt(edit("unwatch", {id})),
  readNotices(last) {
    journal.read = last;
    try { localStorage.setItem(readKey(), last); } catch { /* it lasts until the page is closed */ }
    drawNotices(journal.notices);
  },
});

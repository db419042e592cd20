// Corrections, each a small form.

const MOST_SUGGESTED = 300;
const dialog = document.body.appendChild(html("dialog", {}));
actions.cancel = () => dialog.close();

function field(text, name, {value = "", suggestions, choices, ...more} = {}) {
  const input = choices ? html("select", {name}, choices.map(choice => html("option", {value: choice}, choice)))
    : html("input", {name, value, autocomplete: "off", list: suggestions && `for-${name}`, ...more});
  return html("label", {}, text, input,
    suggestions && html("datalist", {id: `for-${name}`}, suggestions.slice(0, MOST_SUGGESTED).map(value => html("option", {value}))));
}
const needed = {required: ""};
const metres = (text, name, value) => field(`${text}, in metres`, name, {value: +value.toFixed(2), inputmode: "decimal", ...needed});
const placeField = (text, more = needed) => field(text, "place", {suggestions: [...app.places.keys()].sort(byName), ...more});

// A form that is refused stays open, with what was typed and the reason.
function ask(title, fields, verb, submit) {
  const fault = html("p", {role: "alert"}), go = html("button", {class: "main"}, verb);
  const form = html("form", {}, html("h2", {}, title), fields, fault, html("div", {class: "buttons"}, button("Cancel", "cancel"), go));
  form.addEventListener("submit", async event => {
    event.preventDefault();
    go.disabled = true;
    try {
      await submit(Object.fromEntries(new FormData(form)));
      if (form.isConnected) dialog.close();
    } catch (error) {
      fault.textContent = sentence(error);
    }
    go.disabled = false;
  });
  dialog.replaceChildren(form);
  if (!dialog.open) dialog.showModal();
}

const LASTING = ["undo", "belongs", "add_place", "watch", "unwatch"];  // which are not taken back
async function edit(what, fields) {
  const {said} = await post(`edit/${what}`, fields);
  say("", said, !LASTING.includes(what) && button("Undo", "undo"));
  live.edited();
}
const askTo = (what, given, title, fields, verb = "Save") => ask(title, fields, verb, typed => edit(what, {...given, ...typed}));

function namePlaceAt([x, y], top) {
  askTo("add_place", {x, y}, "Name this place", [field("Name", "name", needed), field("Kind", "kind", {choices: ["surface", "container", "room"]}),
    metres("Height of its top", "top", top), metres("Length along x", "length", 0.8), metres("Width along y", "width", 0.6)]);
}

Object.assign(actions, {
  tell: object => askTo("tell", {object}, `Where is ${object} now?`, placeField("Place")),
  belongs: object => askTo("belongs", {object}, `Where does such a ${app.objects.get(object).label} belong?`, placeField("Place")),
  rename: object => askTo("edit", {object}, `What is ${object}?`,
    [field("Its name, such as Anna's mug", "name"), field(`Its class, if not ${app.objects.get(object).label}`, "label")]),
  merge: object => askTo("merge", {object}, `Which entry is also ${object}?`, field("The other entry", "other", {suggestions: nearestTo(object), ...needed}), "Merge"),
  split: object => attempt(edit("split", {object})),
  gone: object => attempt(edit("gone", {object})),
  dismiss: object => attempt(edit("dismiss", {object})),
  undo: () => attempt(edit("undo", {})),
  renamePlace: place => askTo("rename_place", {place}, `Rename ${place}`, field("New name", "name", needed)),
  removePlace: place => attempt(edit("remove_place", {place}).then(() => actions.tab("Places"))),
  nameUnder(name) {
    const {position, size} = app.objects.get(name);
    namePlaceAt(position, position[2] - (size?.[2] ?? 0.1) / 2);
  },
  newPlace() {
    show("said", banner("urgent", html("span", {}, "Tap the floor under the middle of the place."), button("Cancel", "endTapping")));
    app.onTap = at => {
      actions.endTapping();
      namePlaceAt(app.view.unproject(at), 0.75);
    };
  },
  endTapping() {
    show("said");
    app.onTap = tapMarker;
  },
});

function nearestTo(name) {
  const own = app.objects.get(name), away = other => (other.label === own.label ? 0 : 1e6) + (own.position && other.position ? apart(own.position, other.position) : 1e5);
  return [...app.objects.values()].filter(other => other !== own).sort((a, b) => away(a) - away(b)).map(other => other.name);
}

const mayEdit = () => live.editable && !app.past;

app.extras.object = object => mayEdit() && html("div", {class: "buttons"},
  errandButtons(object.name),
  button("It is at…", "tell", object.name),
  button("It belongs in…", "belongs", object.name),
  object.position && (!object.place || object.place === object.room) && button("Name its place…", "nameUnder", object.name),
  html("details", {}, html("summary", {}, "Correct it"), html("div", {class: "buttons"},
    button("Name or class…", "rename", object.name), button("It is not there", "gone", object.name), button("Same as…", "merge", object.name),
    button("It did not move: that is another", "split", object.name), button("It is no object", "dismiss", object.name))));

app.extras.place = place => mayEdit() && html("div", {class: "buttons"}, button("Rename…", "renamePlace", place), button("Remove", "removePlace", place));

app.extras.places = () => mayEdit() && everyPoint().length > 0 && html("div", {class: "buttons"}, button("New place…", "newPlace"));

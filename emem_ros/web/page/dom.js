// Names, labels and captions are users' text. They reach the page as text nodes and attribute values, never as markup.

const byId = id => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) if (value !== undefined) node.setAttribute(name, value);
  for (const child of children.flat(Infinity)) if (child || child === 0) node.append(child);
  return node;
}
const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) => fill(document.createElementNS(byId("drawing").namespaceURI, tag), attributes, children);

// Changes only what differs, so that news takes neither a button from under a finger, nor the focus or the scrolling.
function patch(old, wanted) {
  const [had, children] = [[...old.childNodes], [...wanted.childNodes]];
  children.forEach((child, i) => {
    const was = had[i];
    if (!was) return old.append(child);
    if (was.open && child.tagName === "DETAILS") child.open = true;
    if (was.isEqualNode(child)) return;
    const same = was.nodeType === Node.ELEMENT_NODE && was.cloneNode().isEqualNode(child.cloneNode());
    same ? patch(was, child) : was.replaceWith(child);
  });
  for (const extra of had.slice(children.length)) extra.remove();
}
const show = (id, ...children) => patch(byId(id), fill(document.createDocumentFragment(), {}, children));

// What a click does is named in `data-do`, and is given `data-with`.
const actions = {};
const doing = (action, argument) => ({"data-do": action, "data-with": argument});
const button = (text, action, argument, more = {}) => html("button", {type: "button", ...doing(action, argument), ...more}, text);
const row = (attributes, cells, tag = "td") => html("tr", attributes, cells.map(cell => html(tag, {}, cell)));
const table = (heads, rows) => html("table", {}, row({}, heads, "th"), rows);
const quiet = (...text) => html("p", {class: "quiet"}, text);
const unbroken = text => html("span", {class: "figure"}, text);

function act(event) {
  const target = event.target.closest("[data-do]");
  if (target) actions[target.dataset.do](target.dataset.with);
}
document.addEventListener("click", act);
document.addEventListener("keydown", event => event.key === "Enter" && event.target.matches("tr, span") && act(event));

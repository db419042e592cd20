// Talking to the server. The token stays in this origin's storage and goes in a header, where no other site can put it.

const tokens = {
  held: null,
  get() {
    try { return this.held ?? localStorage.getItem("token"); } catch { return null; }  // storage may be switched off
  },
  set(token) {
    this.held = token.trim().replace(/[^!-~]/g, "?");
    try { localStorage.setItem("token", this.held); } catch { /* it lasts until the page is closed */ }
  },
};

function takeTokenFromAddress() {
  if (!location.hash.startsWith("#token=")) return;
  tokens.set(unescape(location.hash.slice("#token=".length)));
  history.replaceState(null, "", location.pathname + location.search);
}
takeTokenFromAddress();
addEventListener("hashchange", takeTokenFromAddress);

async function request(path, options) {
  const headers = {"Content-Type": "application/json", ...tokens.get() && {Authorization: `Bearer ${tokens.get()}`}};
  const response = await fetch(`api/${path}`, {headers, signal: AbortSignal.timeout(90000), ...options}).catch(() => {
    throw new Error("the page's server does not answer");
  });
  const reply = await response.json().catch(() => ({error: `the page's server failed (${response.status})`}));
  if (!response.ok || reply.error) throw Object.assign(new Error(reply.error), {status: response.status});
  return reply;
}
const get = (path, fields = {}) => request(`${path}?${new URLSearchParams(Object.entries(fields).filter(([, value]) => value !== null))}`);
const post = (path, fields = {}) => request(path, {method: "POST", body: JSON.stringify(fields)});
const sentence = error => `${error.message[0].toUpperCase()}${error.message.slice(1).replace(/([^.?])$/, "$1.")}`;

// Each banner has a slot of its own, so that news in one leaves what is being typed in another alone.
for (const name of ["link", "question", "task", "notices", "said"]) byId("banners").append(html("div", {id: name}));
const banner = (kind, ...children) => html("div", {class: `banner ${kind}`}, children);
const say = (kind, text, ...buttons) => show("said", banner(kind, html("span", {}, text), buttons, button("OK", "close", "said")));
actions.close = id => show(id);

// Calls `step` again and again while the page is in view. It returns the seconds to wait; `wake` cuts that short.
function repeating(step) {
  const loop = {wake() { this.woken = true; this.resume?.(); }};
  document.addEventListener("visibilitychange", () => loop.wake());
  (async () => {
    for (await null; ;) {
      loop.woken = false;
      const wait = document.hidden && loop.ran ? 3600 : await step();
      loop.ran = true;
      if (!loop.woken) await new Promise(resolve => setTimeout(loop.resume = resolve, 1000 * wait));
    }
  })();
  return loop;
}

// Talking to the server. Views read `desk.state`, listen for "state", and change things only through `act`.

import { byId, count, isolated, make, setText } from "./elements.js";

// Nobody reads a pair faster, so a press this soon was meant for what was shown before.
const GLANCE_MS = 350;
const UNREACHABLE = "er review is not answering. Start it again to go on.";

export const desk = Object.assign(new EventTarget(), { state: null });
let acting = false;
let glance = null;
let newest = 0;

/** The JSON reply. A refusal is thrown, with the reply's keys. */
export async function request(path, body) {
  const post = body && { method: "POST", headers: { "Er-Sitting": desk.state.sitting }, body: JSON.stringify(body) };
  const response = await fetch(`api/${path}`, post).catch(() => {
    throw new Error(UNREACHABLE);
  });
  const reply = await response.json();
  if (!response.ok) throw Object.assign(new Error(reply.error), reply);
  return reply;
}

export const complain = (text) => setText("trouble", text);

/** Take no action until the user has had time to see what has just appeared. */
export function awaitGlance() {
  clearTimeout(glance);
  glance = setTimeout(() => {
    glance = null;
    showReadiness();
  }, GLANCE_MS);
  showReadiness();
}

function showReadiness() {
  document.body.dataset.ready = !acting && !glance;
}

export async function refresh() {
  const mine = ++newest;
  try {
    const state = await request("state");
    if (mine !== newest) return;
    // After a restart, the same record numbers may mean other records.
    if (desk.state && state.sitting !== desk.state.sitting) return location.reload();
    if (byId("trouble").textContent === UNREACHABLE) complain("");
    desk.state = state;
    desk.dispatchEvent(new Event("state"));
  } catch (error) {
    if (!byId("trouble").textContent) complain(error.message);
  }
}

/** Picks up what other writers have judged. */
export async function poll() {
  if (!acting && !document.hidden) await refresh();
}

/** Store something. `onSaved` runs once it is stored, before the model is refitted. */
export async function act(action, details, onSaved) {
  if (acting || !desk.state || (glance && action !== "undo")) return;
  const previous = desk.state.undo?.step ?? -1;
  acting = true;
  newest++;
  showReadiness();
  complain("");
  setText("saved", "Saving…");
  try {
    const { saved } = await request("act", { action, ...details });
    setText("saved", saved);
    onSaved?.();
  } catch (error) {
    setText("saved", error.message === UNREACHABLE ? "Not known to be saved." : "");
    if (error.chain) showChain(error.chain);
    else complain(error.message === UNREACHABLE ? UNREACHABLE : `Not saved. ${error.message}`);
  }
  await refresh();
  const { step, moved } = desk.state.undo ?? {};
  if (step > previous && moved) byId("saved").append(` ${count(moved, "record")} changed entity.`);
  acting = false;
  showReadiness();
}

function showChain({ fault, links, length }) {
  setText("fault", fault);
  const record = ({ name, summary }) => make("p", {}, make("b", {}, isolated(name)), " ", isolated(summary));
  const item = ({ left, right, verdict, pair }) => {
    const onclick = () => act("withdraw", pair, () => byId("contradiction").close());
    const withdraw = make("button", { onclick, ariaLabel: `Withdraw: ${left.name} and ${right.name}` }, "Withdraw");
    const judged = make("p", { className: `verdict ${verdict}` }, verdict === "same" ? "same as" : "different from");
    return make("li", {}, make("div", {}, record(left), judged, record(right)), pair ? withdraw : "");
  };
  const more = length > links.length ? make("li", {}, `and ${count(length - links.length, "more judgement")}`) : "";
  byId("chain").replaceChildren(...links.map(item), more);
  byId("contradiction").showModal();
}

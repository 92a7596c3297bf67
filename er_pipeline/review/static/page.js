// Views, keys and undo.

import { act, awaitGlance, desk, poll, refresh } from "./desk.js";
import { byId, count, setText } from "./elements.js";
import { choose, showEntities } from "./entities.js";
import { answer } from "./questions.js";

const POLL_MS = 2000;
const VERDICTS = { s: "same", d: "different", u: "unsure" };

function showView() {
  const browsing = location.hash === "#entities";
  byId("questions").hidden = byId("answers").hidden = browsing;
  byId("entities").hidden = !browsing;
  const [questions, entities] = document.querySelectorAll("body > header a");
  questions.ariaCurrent = browsing ? null : "page";
  entities.ariaCurrent = browsing ? "page" : null;
  choose(null);
  awaitGlance();
  if (browsing) showEntities();
}

function undo() {
  if (desk.state?.undo) act("undo", { step: desk.state.undo.step });
}

function onKey(event) {
  if (event.target === byId("query")) return;
  // On a Cyrillic or Arabic keyboard, the key in the same place does the job.
  const key = (/^[ -~]$/.test(event.key) ? event.key : event.code.replace("Key", "")).toLowerCase();
  if (event.repeat) {
    // A held Enter would click the focused button again and again.
    if (event.key === "Enter") event.preventDefault();
    return;
  }
  if (byId("contradiction").open || event.altKey) return;
  if (key === "z" && !event.shiftKey) undo();
  else if (event.ctrlKey || event.metaKey) return;
  else if (Object.hasOwn(VERDICTS, key) && !byId("questions").hidden) answer(VERDICTS[key]);
  else if (key === "escape") choose(null);
  else if (key === "/" && !byId("entities").hidden) {
    event.preventDefault();
    byId("query").focus();
  }
}

/** However slow the double click, its second half is not meant for whatever is under the pointer by then. */
function dropSecondClick(event) {
  if (event.detail > 1 && event.target.closest("#answers button, #list button, #chain button")) event.stopPropagation();
}

desk.addEventListener("state", () => {
  const { sources, records, undo: last } = desk.state;
  setText("sources", `${sources.join(", ")} · ${count(records, "record")}`);
  byId("undo").disabled = !last;
  byId("undo").title = last ? `Undo: ${last.what}` : "";
});
byId("undo").onclick = undo;
addEventListener("keydown", onKey);
addEventListener("click", dropSecondClick, { capture: true });
addEventListener("hashchange", showView);

showView();
await refresh();
for (;;) {
  await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  await poll();
}

// The first view: one pair at a time, and what the answers have done so far.

import { act, awaitGlance, desk } from "./desk.js";
import { byId, count, isolated, make, percent, setText } from "./elements.js";

const SIGNS = {
  equal: ["=", "equal"],
  alike: ["≈", "equal but for spelling or format"],
  differs: ["≠", "differs"],
  missing: ["", "not known for both"],
};
const STAGES = {
  early: "Too early to tell",
  changing: "Answers still change the result",
  settled: "Answers have almost stopped changing the result",
};
const TALLEST_BAR = 20; // records; the scale grows beyond that, but two moved records never look like many

let shown;

export function answer(verdict) {
  if (shown) act("answer", { ...shown.pair, verdict });
}

function cell(spans) {
  const pieces = spans.map(([text, marked]) => (marked ? make("mark", {}, text) : text));
  if (!pieces.length) return make("td", {}, make("span", { className: "empty" }, "empty"));
  return make("td", {}, make("div", { className: "value", dir: "auto" }, ...pieces));
}

function row({ column, left, right, comparison }) {
  const [sign, meaning] = SIGNS[comparison];
  const mark = make("span", { className: "sign", role: "img", ariaLabel: meaning, title: meaning }, sign);
  const header = make("th", { scope: "row" }, mark, isolated(column));
  return make("tr", { className: comparison }, header, cell(left), cell(right));
}

function comparison({ names, evidence, carried, empty }) {
  const headers = ["Column", ...names].map((name) => make("th", { scope: "col" }, isolated(name)));
  const table = make("table", {}, make("thead", {}, make("tr", {}, ...headers)), make("tbody", {}, ...evidence.map(row)));
  if (carried.length) {
    const title = make("th", { colSpan: 3, scope: "rowgroup" }, "Not evidence: the model does not see these");
    table.append(make("tbody", { className: "carried" }, make("tr", {}, title), ...carried.map(row)));
  }
  const omitted = empty.flatMap((column, at) => [at ? ", " : "Empty in both: ", isolated(column)]);
  return [table, make("p", { className: "quiet" }, ...omitted)];
}

function showQuestion(question) {
  setText("asking", question ? "Are these the same?" : "No questions are left");
  const why = question && `Why this pair: ${question.reason}. Chance of a match: ${percent(question.probability)}.`;
  setText("reason", why ?? "You can still look through the entities and correct them.");
  for (const button of byId("answers").children) button.disabled = !question;
  if (shown !== undefined && JSON.stringify(question?.pair) === JSON.stringify(shown?.pair)) return;
  shown = question;
  byId("pair").replaceChildren(...(question ? comparison(question) : []));
  if (byId("questions").hidden) return;
  // A long cell opens at its first difference.
  for (const mark of byId("pair").querySelectorAll("mark:first-of-type")) {
    const { parentElement: value, offsetTop } = mark;
    value.scrollTop = offsetTop - value.clientHeight / 2;
  }
  scrollTo(0, 0);
  awaitGlance();
}

function showProgress({ counts, answered, settling: { stage, window, recent } }) {
  setText("total", `${count(answered, "answer")} this sitting`);
  setText("counts", `In all: ${Object.entries(counts).map(([verdict, n]) => count(n, verdict, verdict)).join(", ")}.`);
  setText("stage", STAGES[stage]);
  byId("stage").className = stage;
  const tallest = Math.max(TALLEST_BAR, ...recent.map(({ moved }) => moved));
  const bars = Array.from({ length: window }, (_, at) => {
    if (!recent[at]) return make("span", { className: "to-come" });
    const { moved, surprise } = recent[at];
    const bar = make("span", { className: surprise ? "surprise" : "", title: `${count(moved, "record")} moved` });
    bar.style.height = `${100 * Math.sqrt(moved / tallest)}%`;
    return bar;
  });
  byId("bars").replaceChildren(...bars);
  const moves = count(recent.reduce((sum, { moved }) => sum + moved, 0), "record");
  const surprises = recent.filter(({ surprise }) => surprise).length;
  const sentences = [];
  if (recent.length) {
    const last = recent.length === 1 ? "answer" : count(recent.length, "answer");
    sentences.push(`The last ${last} moved ${moves}; ${surprises || "none"} surprised the model.`);
  }
  if (stage === "early") sentences.push(`Give ${count(window - recent.length, "more answer")} to see a trend.`);
  setText("effects", sentences.join(" "));
}

desk.addEventListener("state", () => {
  showQuestion(desk.state.question);
  showProgress(desk.state);
});
for (const button of byId("answers").children) button.onclick = () => answer(button.value);

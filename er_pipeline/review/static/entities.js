// The second view: search and browse entities, take a record out, merge two.

import { act, awaitGlance, complain, desk, request } from "./desk.js";
import { byId, count, isolated, make, percent, setText } from "./elements.js";

const TYPING_MS = 200;
const FIRST_ROWS = 8;
const MORE_ROWS = 5; // times as many

let query = "";
let page = 0;
let rows = FIRST_ROWS;
// A record of each entity on show. Changes are drawn in place: sorting again would carry them out of sight.
let anchors = null;
let entities = [];
let chosen = null; // the first of two entities to merge
let version = null;
let newest = 0;
let typing = null;

export async function showEntities() {
  anchors = null;
  rows = FIRST_ROWS;
  await load();
}

async function load() {
  const mine = ++newest;
  const inPlace = anchors !== null;
  byId("list").ariaBusy = true;
  try {
    const parameters = new URLSearchParams({ query, page, rows });
    for (const record of anchors ?? []) parameters.append("record", record);
    const reply = await request(`entities?${parameters}`);
    if (mine !== newest) return;
    ({ entities, version } = reply);
    if (!inPlace) {
      anchors = entities.map(({ seen }) => seen.record);
      showPaging(reply);
    }
    draw();
    awaitGlance();
  } catch (error) {
    complain(error.message);
  }
  byId("list").ariaBusy = false;
}

function showPaging({ total, pages, page: current }) {
  page = current;
  setText("found", total ? count(total, "entity", "entities") : "No record holds all of those words.");
  setText("page-number", `Page ${(page + 1).toLocaleString("en")} of ${pages.toLocaleString("en")}`);
  byId("pages").hidden = pages < 2;
  byId("previous").disabled = page === 0;
  byId("next").disabled = page + 1 >= pages;
  scrollTo(0, 0);
}

function draw() {
  const focused = byId("list").contains(document.activeElement) && document.activeElement;
  byId("list").replaceChildren(...entities.map(card));
  if (focused) (byId(focused.id) ?? byId("list")).focus({ preventScroll: true });
  byId("merging").hidden = !chosen;
  if (chosen) byId("chosen").replaceChildren("Find the entity to merge with ", make("b", {}, isolated(chosen.title)));
}

export function choose(entity) {
  chosen = entity;
  draw();
}

function takeOut(entity, record) {
  act("take-out", { entity: entity.seen, record }, () => {
    const staying = entity.members.find((member) => member.record !== record).record;
    anchors = entities.flatMap((other) => (other === entity ? [staying, record] : other.seen.record));
  });
}

function mergeButton(entity) {
  const id = `merge-${entity.seen.record}`;
  if (!chosen) return make("button", { id, onclick: () => choose(entity) }, "Merge with…");
  if (chosen.seen.record === entity.seen.record) return make("button", { id, onclick: () => choose(null) }, "Chosen");
  const onclick = () => act("merge", { one: chosen.seen, other: entity.seen }, () => choose(null));
  return make("button", { id, className: "same", onclick }, "Merge with this");
}

function memberRow(entity, { record, name, confidence, cells }) {
  const onclick = () => takeOut(entity, record);
  const out = make("button", { id: `out-${record}`, ariaLabel: `Take out ${name}`, onclick }, "Take out");
  const values = cells.map(([text, odd], at) => {
    const value = make("div", { className: "value", dir: "auto" }, odd ? make("mark", {}, text) : text);
    return make("td", { className: at < entity.evidence ? "" : "carried" }, value);
  });
  const header = make("th", { scope: "row" }, entity.size > 1 ? out : "", isolated(name));
  return make("tr", {}, header, make("td", { className: "quiet" }, percent(confidence)), ...values);
}

function card(entity) {
  const facts = make("span", { className: "quiet" }, count(entity.size, "record"));
  const header = make("header", {}, make("h2", {}, isolated(entity.title)), facts, mergeButton(entity));
  const titles = ["Record", "Confidence", ...entity.columns].map((name) => make("th", { scope: "col" }, isolated(name)));
  const body = make("tbody", {}, ...entity.members.map((member) => memberRow(entity, member)));
  const table = make("table", {}, make("thead", {}, make("tr", {}, ...titles)), body);
  const article = make("article", {}, header, make("div", { className: "scrolling" }, table));
  article.classList.toggle("chosen", chosen?.seen.record === entity.seen.record);
  if (entity.size > entity.members.length) {
    const onclick = () => {
      rows *= MORE_ROWS;
      load();
    };
    const label = `Show more (${entity.members.length} of ${entity.size.toLocaleString("en")})`;
    article.append(make("button", { id: `more-${entity.seen.record}`, onclick }, label));
  }
  return article;
}

function search() {
  clearTimeout(typing);
  query = byId("query").value;
  page = 0;
  showEntities();
}

function turn(by) {
  page += by;
  showEntities();
}

byId("query").oninput = () => {
  clearTimeout(typing);
  typing = setTimeout(search, TYPING_MS);
};
byId("search").onsubmit = (event) => {
  event.preventDefault();
  search();
};
byId("previous").onclick = () => turn(-1);
byId("next").onclick = () => turn(1);
byId("cancel-merge").onclick = () => choose(null);
desk.addEventListener("state", () => {
  if (!byId("entities").hidden && version !== null && desk.state.version !== version) load();
});

// Every text reaches the page through `make`, as a text node. The content security policy refuses HTML strings.

export const byId = (id) => document.getElementById(id);

export function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** A user's text, kept from reordering its neighbours if it runs right to left. */
export const isolated = (...children) => make("bdi", {}, ...children);

/** Leaves an unchanged text alone, so that a screen reader does not repeat it. */
export function setText(id, text) {
  if (byId(id).textContent !== text) byId(id).textContent = text;
}

export const count = (number, one, many = `${one}s`) => `${number.toLocaleString("en")} ${number === 1 ? one : many}`;

export function percent(probability) {
  const rounded = Math.round(100 * probability);
  return rounded > 99 ? "over 99%" : rounded < 1 ? "under 1%" : `${rounded}%`;
}

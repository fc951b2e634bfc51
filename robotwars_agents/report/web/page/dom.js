// Every node is made here, and a string only ever becomes a text node, so no text can be markup.

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (value === null || value === undefined || value === false) continue;
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (name === "style") for (const pair of Object.entries(value)) node.style.setProperty(...pair);
    else node.setAttribute(name, value === true ? "" : value);
  }
  return show(node, children);
}

export function show(node, ...children) {
  const fragment = document.createDocumentFragment();
  for (const child of children.flat(Infinity)) {
    if (child !== null && child !== undefined && child !== false && child !== "") fragment.append(child);
  }
  node.replaceChildren(fragment);
  return node;
}

// Like `show`, but what the reader had opened or focused stays so. Nodes are paired by `data-key`.
export function showAgain(node, ...children) {
  const keyed = () => [...node.querySelectorAll("[data-key]")];
  const hadFocus = node.contains(document.activeElement) && document.activeElement !== node;
  const focused = document.activeElement?.closest("[data-key]")?.dataset.key;
  const opened = new Map(keyed().map((each) => [each.dataset.key, each.open]));
  show(node, children);
  for (const each of keyed()) if (each.matches("details")) each.open = opened.get(each.dataset.key) ?? each.open;
  if (!hadFocus) return node;
  const twin = keyed().find((each) => each.dataset.key === focused && !each.disabled);
  const control = twin?.querySelector("summary") ?? twin ?? node.querySelector("button:enabled, summary, [tabindex]");
  control?.focus({ preventScroll: true });
  return node;
}

export const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
export const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const card = (title, ...children) => html("section", { class: "card" }, title && html("h2", {}, title), children);
export const note = (...children) => html("p", { class: "note" }, children);
export const facts = (pairs) =>
  html("dl", { class: "facts" }, pairs.map(([name, value]) => html("div", {}, html("dt", {}, name), html("dd", {}, value))));
export const longText = (key, text) => html("pre", { tabindex: 0, "data-key": key }, text);
export const folded = (title, text) =>
  text && html("details", { "data-key": title }, html("summary", {}, title), longText(`${title}, text`, text));

"use strict";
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

function show(node, ...children) {
  const fragment = document.createDocumentFragment();
  for (const child of children.flat(Infinity)) {
    if (child !== null && child !== undefined && child !== false && child !== "") fragment.append(child);
  }
  node.replaceChildren(fragment);
  return node;
}

const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const card = (title, ...children) => html("section", { class: "card" }, title && html("h2", {}, title), children);
const note = (...children) => html("p", { class: "note" }, children);
const clamp = (value, low, high) => Math.max(low, Math.min(high, value));
const whole = (value) => (value === null ? "unknown" : Math.round(value).toLocaleString("en"));
const fixed = (value, digits = 2) => (value === null || value === undefined ? "–" : value.toFixed(digits));
const signed = (value, digits = 2) => (value < 0 ? "−" : "+") + Math.abs(value).toFixed(digits);
const plural = (count, one, many = `${one}s`) => `${whole(count)} ${count === 1 ? one : many}`;

function dollars(cost) {
  if (cost === null) return "unknown";
  return cost ? `$${cost < 0.01 ? cost.toPrecision(2).replace(/^.*e.*$/, cost.toFixed(8)) : cost.toFixed(2)}` : "$0";
}

// Each player has a colour, a shape, a dash and a letter, so that any one of them is enough.
const SHAPES = [
  "M0-10A10 10 0 1 0 0 10A10 10 0 1 0 0-10Z",
  "M-6-9H6Q9-9 9-6V6Q9 9 6 9H-6Q-9 9-9 6V-6Q-9-9-6-9Z",
  "M0-11.5 11.5 0 0 11.5-11.5 0Z",
  "M-5.5-9.5H5.5L11 0 5.5 9.5H-5.5L-11 0Z",
  "M-9.5-9H9.5V2Q9.5 8 0 11.5Q-9.5 8-9.5 2Z",
  "M0-11 11-3 7 10H-7L-11-3Z",
  "M-7-9H7L11 9H-11Z",
];
const DASHES = ["none", "7 3", "2 3", "10 3 2 3", "4 4", "12 4", "1 5"];
const tint = (index) => ({ "--tint": `var(--player-${index % 8})` });

function token(index, text, size = 11) {
  return svg("g", { class: "token", style: tint(index) },
    svg("path", { d: SHAPES[index % SHAPES.length] }),
    svg("text", { "font-size": size }, text));
}

const badge = (index, text) =>
  svg("svg", { class: "badge", viewBox: "-12 -12 24 24", "aria-hidden": "true" }, token(index, text));

const ICONS = {
  first: "M6 5h2v14H6zM19 5v14L9 12z",
  back: "M15.5 5 8 12l7.5 7 1.5-1.6L11.2 12 17 6.6z",
  play: "M8 5v14l11-7z",
  pause: "M7 5h4v14H7zM13 5h4v14h-4z",
  forward: "M8.5 5 16 12l-7.5 7L7 17.4 12.8 12 7 6.6z",
  last: "M16 5h2v14h-2zM5 5v14l10-7z",
  theme: "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18zm0 2v14a7 7 0 0 1 0-14z",
};
const icon = (name) =>
  svg("svg", { class: "icon", viewBox: "0 0 24 24", "aria-hidden": "true" },
    svg("path", { d: ICONS[name], "fill-rule": "evenodd" }));
const iconButton = (name, label, onclick) =>
  html("button", { class: "round", "aria-label": label, title: label, onclick }, icon(name));

const address = {
  known: location.hash,
  read: () => new URLSearchParams(location.hash.slice(1)),
  // Browsers limit how often the address may change, so a playing match writes it now and then.
  write(values) {
    clearTimeout(this.timer);
    const hash = `#${new URLSearchParams(Object.entries(values).filter(([, value]) => value !== null))}`;
    const put = () => {
      if (location.hash !== this.known) return; // The address has changed, and its hashchange event has not fired yet.
      history.replaceState(null, "", hash);
      [this.last, this.known] = [Date.now(), location.hash];
    };
    if (Date.now() - (this.last ?? 0) > 300) put();
    else this.timer = setTimeout(put, 150);
  },
};
addEventListener("hashchange", () => { clearTimeout(address.timer); address.known = location.hash; });

function masthead(title, facts, ...controls) {
  const toggleTheme = () => {
    const root = document.documentElement;
    const isDark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    root.dataset.theme = isDark ? "light" : "dark";
  };
  return html("header", { class: "masthead" },
    html("div", {}, html("h1", {}, title), html("p", { class: "note" }, facts.filter(Boolean).join(" · "))),
    html("div", { class: "row" }, controls, iconButton("theme", "Light or dark", toggleTheme)));
}

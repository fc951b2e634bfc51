import { html, svg } from "./dom.js";

const ICONS = {
  first: "M6 5h2v14H6zM19 5v14L9 12z",
  back: "M15.5 5 8 12l7.5 7 1.5-1.6L11.2 12 17 6.6z",
  play: "M8 5v14l11-7z",
  pause: "M7 5h4v14H7zM13 5h4v14h-4z",
  forward: "M8.5 5 16 12l-7.5 7L7 17.4 12.8 12 7 6.6z",
  last: "M16 5h2v14h-2zM5 5v14l10-7z",
  theme: "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18zm0 2v14a7 7 0 0 1 0-14z",
};

export const icon = (name) =>
  svg("svg", { class: "icon", viewBox: "0 0 24 24", "aria-hidden": "true" },
    svg("path", { d: ICONS[name], "fill-rule": "evenodd" }));

export const iconButton = (name, label, onclick) =>
  html("button", { class: "round", "aria-label": label, title: label, "data-key": label, onclick }, icon(name));

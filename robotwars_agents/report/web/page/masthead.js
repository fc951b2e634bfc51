// The top of every page: its title, and any notice of a run that is not finished.

import { html, note } from "./dom.js";
import { iconButton } from "./icons.js";
import { runQuery, runs } from "./source.js";
import { toggleTheme } from "./theme.js";

export function masthead(title, particulars, ...controls) {
  return html("header", { class: "masthead" },
    html("div", {}, html("h1", {}, title), note(particulars.filter(Boolean).join(" · "))),
    html("div", { class: "row" }, runs.length > 0 && html("a", { href: runQuery(runs.slice(0, -1)) }, "All runs"), controls, iconButton("theme", "Light or dark", toggleTheme)));
}

export const notice = (...lines) =>
  html("section", { class: "notice", role: "status" }, lines.map((line) => line && html("p", {}, line)));

// A line may break between a command's words, but not at the dashes of a flag.
const commandLine = (command) => html("code", { class: "command" }, command.split(/(?= )/).map((word) => html("span", {}, word)));

export const stopNotice = ({ reason, command, lead }, progress) =>
  notice([html("strong", {}, "Stopped: "), `${reason}.`], progress, command && [`${lead} `, commandLine(command)]);

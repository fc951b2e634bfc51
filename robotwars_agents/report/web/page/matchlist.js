// Every match of a report, with filters. The address holds the filters and the page.

import { address, hashOf } from "./address.js";
import { card, html, note, showAgain } from "./dom.js";
import { clamp, endingText, fixed, whole } from "./format.js";
import { canOpen } from "./source.js";
import { sizeOf, table } from "./tables.js";

const MATCHES_A_PAGE = 25;
const INVALID = "invalid replies";

const watchLink = (key, text, label) =>
  (canOpen(key) ? html("a", { href: hashOf({ match: key }), "aria-label": label, "data-key": `${key} ${text}` }, text) : html("small", {}, "Not in this file"));

// Against one opponent it is whom it outranked. Otherwise a shared first place is a draw, unless the game says that they won.
function resultOf(mine, rivals, isHeadToHead) {
  if (mine.rank === null) return null;
  if (mine.won && !isHeadToHead) return "won";
  const leads = rivals.map((rival) => Math.sign(rival.rank - mine.rank));
  const lead = isHeadToHead ? leads.reduce((sum, each) => sum + each) : Math.min(...leads);
  return lead > 0 ? "won" : lead < 0 ? "lost" : "drawn";
}

// The scored players of a match for whom all the filters hold.
function playersThatFit({ players }, { entrant, opponent, result }) {
  return players.filter((mine) => {
    const rivals = players.filter((other) => other !== mine && (!opponent || other.name === opponent));
    if (!mine.is_scored || (entrant && mine.name !== entrant) || (opponent && !rivals.length)) return false;
    return !result || (result === INVALID ? mine.invalid > 0 : resultOf(mine, rivals, Boolean(opponent)) === result);
  });
}

export class MatchList {
  // `round` is what a round of these matches is called.
  constructor(matches, entrants, round) {
    Object.assign(this, { matches, round, rows: html("div", { class: "listing" }) });
    const place = address.read();
    const select = (key, label, options) => [key, html("select", { "aria-label": label, "data-key": label, onchange: () => this.turnTo(1) },
      html("option", { value: "" }, label), options.map((option) => html("option", { value: option, selected: option === place.get(key) }, option)))];
    const names = new Set(matches.flatMap(({ players }) =>
      players.filter((each) => players.some((other) => other !== each && other.is_scored)).map(({ name }) => name)));
    this.selects = Object.fromEntries([
      select("entrant", "Any entrant", entrants),
      select("opponent", "Any opponent", [...names]),
      select("result", "Any result", ["won", "lost", "drawn", INVALID]),
    ]);
    this.node = card("Matches", html("div", { class: "row" }, Object.values(this.selects)), this.rows);
    this.draw(Math.floor(place.get("page")) || 1);
  }

  get filters() {
    return Object.fromEntries(Object.entries(this.selects).map(([key, select]) => [key, select.value]));
  }

  showMatchup(entrant, opponent) {
    for (const [key, value] of Object.entries({ entrant, opponent, result: "" })) this.selects[key].value = value;
    this.turnTo(1);
    this.node.scrollIntoView();
    this.rows.querySelector("a")?.focus({ preventScroll: true });
  }

  turnTo(page) {
    this.draw(page);
    address.write({ ...this.filters, page: page > 1 ? page : null });
  }

  draw(wanted) {
    const { filters } = this;
    const found = this.matches.map((match) => [match, playersThatFit(match, filters)]).filter(([, players]) => players.length);
    const pages = Math.max(1, Math.ceil(found.length / MATCHES_A_PAGE));
    const page = clamp(wanted, 1, pages);
    const first = (page - 1) * MATCHES_A_PAGE;
    const rows = found.slice(first, first + MATCHES_A_PAGE).map(([match, players]) => this.row(match, players));
    const pager = (label, to) => html("button", { disabled: to < 1 || to > pages, "data-key": label, onclick: () => this.turnTo(to) }, label);
    showAgain(this.rows, table("matches", ["", this.round, "Players", "Ending", "Turns", "Invalid"], rows),
      html("div", { class: "row" }, pager("Previous", page - 1), pager("Next", page + 1),
        note(found.length ? `${whole(first + 1)} to ${whole(first + rows.length)} of ${whole(found.length)}` : "No match fits.")),
      note("Invalid counts the entrant's own invalid replies. With an opponent chosen, a result is against that opponent."));
  }

  row(match, fitting) {
    const round = match.puzzle ?? whole(match.round);
    const seat = ({ name, score, won }) => html("span", { class: won ? "seat won" : "seat" }, name, html("small", {}, ` ${fixed(score)}`));
    return html("tr", {},
      html("td", {}, watchLink(match.key, "Watch", `Watch ${this.round.toLowerCase()} ${match.round}`)),
      html("td", { "data-label": this.round, "data-size": sizeOf(round) }, round),
      html("td", { class: "seats" }, (match.puzzle ? fitting : match.players).map(seat)),
      html("td", { "data-size": sizeOf(match.ending) }, endingText(match.ending), !match.counted && html("small", {}, " (not scored)")),
      html("td", { "data-label": "Turns" }, whole(match.turns)),
      html("td", { "data-label": "Invalid" }, whole(fitting.reduce((sum, { invalid }) => sum + invalid, 0))));
  }
}

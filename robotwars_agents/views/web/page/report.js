// An evaluation or a comparison: the answer first, then the evidence, then every match.

const MATCHES_A_PAGE = 25;
const CHANGES_OF_A_KIND = 5;

const table = (kind, headings, rows) => html("div", { class: "scroll", tabindex: 0 },
  html("table", { class: kind }, html("thead", {}, html("tr", {}, headings.map((heading) => html("th", { scope: "col" }, heading)))), html("tbody", {}, rows)));
const rowHead = (...children) => html("th", { scope: "row" }, children);

function diffBlock(diff) {
  const shortened = (text, index) => {
    if (text.length < 400) return text;
    const head = index > 0 ? text.lastIndexOf(" ", 120) + 1 : 0;
    const tail = index < diff.length - 1 ? Math.min(150, text.length - text.indexOf(" ", text.length - 120)) : 0;
    const rest = html("button", { class: "more", onclick: () => rest.replaceWith(text.slice(head, text.length - tail)) }, "the same…");
    return [text.slice(0, head), rest, text.slice(text.length - tail)];
  };
  return html("pre", { class: "diff", tabindex: 0 }, diff.map(([side, text], index) => (side === "same" ? shortened(text, index) : html(side === "a" ? "del" : "ins", {}, text))));
}

class Report {
  constructor(data, canOpen) {
    const { report } = data;
    const isComparison = "verdict" in report;
    const cards = isComparison ? [report.a, report.b] : report.leaderboard;
    Object.assign(this, { data, report, cards, canOpen, letters: initials(cards.map((each) => each.id)) });
    const references = Object.entries(report.references ?? {});
    const scores = card("Scores", scorePlot(cards, (index) => this.emblem(index), references),
      note("The share of opponents outranked, with its 95% interval.", cards[0].rating != null && " The last figure is a rating on Elo's scale.",
        references.length > 0 && " A dashed line marks what that bot scores against the same opponents."));
    this.sections = [
      report.matches > 0 && [
        isComparison && html("div", { class: "pair" },
          card("The interval, pair by pair", narrowingPlot(data.narrowing, report.margin), note(`The line is B minus A, and the band its 95% interval. Within the grey ±${report.margin}, they count as equivalent.`)),
          card("From A to B", this.differences())),
        report.sweep?.effects.length > 0 && card("What each factor does", effectsTable(report.sweep.effects), note("The change in score when only that factor changes, with its 95% interval.")),
        this.isOfPuzzles ? puzzleCards(cards, (index) => this.who(index), canOpen) : [scores, this.evidence()],
      ],
      this.matchList(),
    ];
  }

  page() {
    const { data, report } = this;
    const isComparison = "verdict" in report;
    const spend = report.calls > 0 && `${plural(report.calls, "call")}, cost ${dollars(report.cost_usd)}`;
    return html("div", { class: "page" },
      masthead(`${data.title} ${isComparison ? "comparison" : "evaluation"}`, [`${plural(report.matches, "match", "matches")} scored`, spend, data.settings, `seed ${report.seed}`]),
      html("main", { class: "report" }, this.headline(isComparison), this.sections));
  }

  get isOfPuzzles() {
    return Object.keys(this.cards[0].skills).length > 0;
  }

  evidence() {
    const { report, cards } = this;
    const largest = ["mistake", "loss"].flatMap((kind) => (report.changes ?? []).filter((change) => change.of === kind).slice(0, CHANGES_OF_A_KIND));
    return [
      largest.length > 0 && card("What changed in play", sentenceList(largest), note("These are the largest changes in counts over the same pairs, and a small change may be chance.")),
      this.findings(),
      html("div", { class: "pair" }, card("Matchups", this.matchups()), card("Score against cost", costPlot(cards, this.letters))),
      card("Style", this.style()),
      html("div", { class: "pair" }, card("Faithfulness", this.faithfulness()), report.balance && card("The game", this.balance())),
    ];
  }

  emblem(index) {
    return badge(index, this.letters[index]);
  }

  who(index) {
    return html("span", { class: "who" }, this.emblem(index), html("span", {}, this.cards[index].id));
  }

  headline(isComparison) {
    const { report, cards } = this;
    let [answer, detail] = ["Nothing has been scored yet", null];
    if (report.matches && isComparison) {
      answer = { a: `${report.a.id} is better`, b: `${report.b.id} is better`, equivalent: "A and B are equivalent", inconclusive: "No verdict yet" }[report.verdict];
      detail = `B minus A is ${signed(report.difference, 3)} after ${plural(report.pairs, "pair")}, with a 95% interval from ${report.interval.map((bound) => signed(bound, 3)).join(" to ")}.`;
    } else if (report.sweep) {
      [answer, detail] = sweepAnswer(report.sweep, cards);
    } else if (this.isOfPuzzles) {
      answer = `${cards[0].id} gets ${whole(cards[0].wins)} of ${plural(cards[0].matches, "puzzle")} right`;
    } else if (report.matches) {
      const contenders = cards.filter((each) => each.ranks[0] === 1).length;
      answer = cards.length === 1 ? `${cards[0].id} scores ${fixed(cards[0].score)}` : `${cards[0].id} ${contenders > 1 ? "scores highest" : "is the best"}`;
      detail = contenders > 1 && `But ${contenders} entrants could each be first: only more matches can part them.`;
    }
    const cycles = (report.cycles ?? []).map(({ players, certain }) => `Cycle: ${[...players, players[0]].join(" beats ")}${certain ? "" : ", though that may be chance"}.`);
    const verdicts = { a: "worse", b: "better" };
    const baseline = (report.baseline ?? []).map((test) => `${test.id} against its baseline: ${verdicts[test.verdict] ?? test.verdict}, ${signed(test.difference, 3)} (95% interval ${test.interval.map((bound) => signed(bound, 3)).join(" to ")}).`);
    const reused = report.reused.matches > 0 && `Reused from the cache: ${plural(report.reused.matches, "match", "matches")}, which the calls and cost above leave out.`;
    const warnings = [this.isOfPuzzles && "Puzzles show what a player gets wrong. They do not say who wins more matches.", report.reason && `Stopped: ${report.reason}.`, ...report.failed_gates.map((gate) => `Gate not met: ${gate}.`), ...cycles, ...baseline, reused, ...report.notes];
    return html("section", { class: "headline" }, html("h2", {}, answer), [detail, ...warnings].map((text) => text && html("p", {}, text)));
  }

  differences() {
    const { diff } = this.data;
    const settings = this.report.differences.filter((line) => !/^(personality|rules):\n/.test(line));
    return [
      settings.map((line) => html("p", { class: "verdict" }, line.replace(" -> ", " → "))),
      diff.length > 0 && [
        diffBlock(diff),
        note(html("del", {}, "Only in A"), " ", html("ins", {}, "Only in B"))],
      !diff.length && note(settings.length ? "No prompt differs." : "Nothing differs."),
    ];
  }

  findings() {
    const byId = new Map(this.report.findings.map((each) => [each.id, each]));
    return card("Why they lost", this.cards.map((each, index) => findingsOf(byId.get(each.id), this.who(index), this.canOpen, index < 2 && !this.report.sweep)));
  }

  matchups() {
    const { cards } = this;
    const met = new Set(cards.flatMap((each) => Object.keys(each.matchups)));
    const rivals = [...new Set([...cards.map((each) => each.id).filter((id) => met.has(id)), ...met])];
    const cell = (each, rival) => {
      if (!Object.hasOwn(each.matchups, rival)) return html("td", {});
      const { score, matches } = each.matchups[rival];
      const style = { "--tint": score < 0.5 ? "var(--loss)" : "var(--win)", "--depth": percent(Math.abs(score - 0.5) * 1.3) };
      const title = `${each.id} against ${rival}: ${plural(matches, "match", "matches")}`;
      return html("td", {}, html("button", { style, title, onclick: () => this.showMatches(each.id, rival) }, fixed(score)));
    };
    return [
      table("heat", ["", ...rivals], cards.map((each, index) => html("tr", {}, rowHead(this.who(index)), rivals.map((rival) => cell(each, rival))))),
      note("Each row's score against each column. Click one for its matches."),
    ];
  }

  style() {
    const { cards } = this;
    const rows = [
      ...this.data.figures.map((figure) => ({ ...figure, of: (each) => each.figures[figure.name] })),
      { label: "Turns survived", of: (each) => each.turns_survived },
    ];
    const profiles = table("profile even", ["", ...cards.map((_, index) => this.who(index))], rows.map((row) => {
      const most = row.is_share ? 1 : Math.max(...cards.map(row.of)) || 1;
      return html("tr", {}, rowHead(row.label), cards.map((each, index) => {
        const value = row.of(each);
        const text = value === null ? "–" : row.is_share ? `${fixed(100 * value, row.group === "discipline" ? 1 : 0)}%` : fixed(value, 1);
        return html("td", { style: tint(index) }, html("span", { class: "meter" }, html("span", {}, text), html("span", { class: "gauge" }, html("i", { style: { width: percent(value / most) } }))));
      }));
    }));
    profiles.style.setProperty("--entrants", cards.length);
    return profiles;
  }

  faithfulness() {
    const rows = this.cards.flatMap((each, index) => each.faithfulness.map((promise) => {
      const isShare = this.data.figures.some((figure) => figure.name === promise.figure && figure.is_share);
      const amount = (value) => (value === null ? "–" : isShare ? `${Number((100 * value).toFixed(1))}%` : fixed(value));
      const bounds = [promise.min !== null && `≥ ${amount(promise.min)}`, promise.max !== null && `≤ ${amount(promise.max)}`].filter(Boolean);
      return html("tr", {}, rowHead(this.who(index)), html("td", {}, `${promise.figure} ${bounds.join(", ")}`), html("td", {}, amount(promise.actual)),
        html("td", { class: promise.kept === false ? "bad" : "" }, promise.kept === null ? "no data" : promise.kept ? "✓ kept" : "✗ broken"));
    }));
    return rows.length ? table("", ["Entrant", "Promised", "Did", ""], rows) : note("No entrant promises a style with expect.");
  }

  balance() {
    const { turns, decisions, endings, seats } = this.report.balance;
    const scores = Object.entries(seats).map(([name, seat]) => [`Seat ${name} scores`, `${fixed(seat.score)} (${seat.interval.map((bound) => fixed(bound)).join("–")})`]);
    return [
      facts([["Turns a match", fixed(turns, 1)], ["Decisions a match", fixed(decisions, 1)], ...scores]),
      table("profile", ["Ending", "Matches"], Object.entries(endings).map(([ending, count]) =>
        html("tr", { style: { "--tint": "var(--accent)" } }, rowHead(ending.replace(/[-_]/g, " ")),
          html("td", {}, html("span", { class: "meter" }, html("span", {}, whole(count)), html("span", { class: "gauge" }, html("i", { style: { width: percent(count / this.report.matches) } }))))))),
    ];
  }

  matchList() {
    const names = [...new Set(this.data.matches.flatMap((match) => match.players.map(([name]) => name)))];
    const select = (label, options) => html("select", { "aria-label": label, onchange: () => this.listMatches(0) },
      html("option", { value: "" }, label), options.map((option) => html("option", { value: option }, option)));
    this.filters = [select("Any entrant", this.cards.map((each) => each.id)), select("Any opponent", names), select("Any result", ["won", "lost", "drawn", "invalid replies"])];
    this.rows = html("div", {});
    this.list = card("Matches", html("div", { class: "row" }, this.filters), this.rows);
    this.listMatches(0);
    return this.list;
  }

  showMatches(entrant, rival) {
    [entrant, rival, ""].forEach((value, index) => { this.filters[index].value = value; });
    this.listMatches(0);
    this.list.scrollIntoView();
  }

  listMatches(first) {
    const [entrant, rival, result] = this.filters.map((filter) => filter.value);
    const found = this.data.matches.filter((match) => {
      const sides = match.players.filter(([name, , isScored]) => isScored && (!entrant || name === entrant));
      return sides.some((mine) => fits(match, mine));
    });
    function fits(match, mine) {
      if (rival && !match.players.some((player) => player !== mine && player[0] === rival)) return false;
      return { "": true, won: mine[1] > 0.5, lost: mine[1] !== null && mine[1] < 0.5, drawn: mine[1] === 0.5, "invalid replies": match.invalid > 0 }[result];
    }
    const rows = found.slice(first, first + MATCHES_A_PAGE).map((match) => html("tr", {},
      html("td", {}, this.canOpen(match.key) ? html("a", { href: `#match=${match.key}`, "aria-label": `Watch round ${match.round}` }, "Watch") : html("small", {}, "Not in this file")),
      html("td", {}, whole(match.round)),
      html("td", {}, match.players.map(([name, score]) => html("span", { class: score > 0.5 ? "seat won" : "seat" }, name, html("small", {}, ` ${fixed(score)}`)))),
      html("td", {}, match.ending.replace(/[-_]/g, " "), !match.counted && html("small", {}, " (not scored)")),
      html("td", {}, whole(match.turns)), html("td", {}, whole(match.invalid))));
    const turn = (label, to) => html("button", { disabled: to < 0 || to >= found.length, onclick: () => this.listMatches(to) }, label);
    show(this.rows, table("matches", ["", "Round", "Players", "Ending", "Turns", "Invalid"], rows),
      html("div", { class: "row" }, turn("Previous", first - MATCHES_A_PAGE), turn("Next", first + MATCHES_A_PAGE),
        note(found.length ? `${whole(first + 1)} to ${whole(first + rows.length)} of ${whole(found.length)}` : "No match fits.")));
  }
}

function initials(names) {
  const free = new Set("ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789");
  return names.map((name) => [...name.toUpperCase(), ...free].find((letter) => free.delete(letter)) ?? "@");
}

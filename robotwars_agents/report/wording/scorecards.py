"""Words the tables and charts that set entrants' scorecards side by side."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from robotwars_agents.experiment.scoring.leaderboard import Placing
from robotwars_agents.experiment.scoring.scorecard import REASONS, Scorecard
from robotwars_agents.files.text import counted, dollars, listed
from robotwars_agents.games.protocol import AnyGame
from robotwars_agents.games.style import INVALID, Figure
from robotwars_agents.match.result import Standing
from robotwars_agents.report.blocks import (
    SCREENS,
    Block,
    Cell,
    Chart,
    Medium,
    Note,
    Section,
    Table,
    cells,
    number,
    span,
)

# The most columns that a terminal puts in one table.
_CARDS_ACROSS = 5
_OPPONENTS_ACROSS = 7

_SCALE = (0, "0"), (0.5, "0.5"), (1, "1")  # the ticks of the chart of scores, with their labels
_WITH_AGENTS = SCREENS | Medium.AGENT


def named(card: Scorecard) -> Cell:
    """A cell with an entrant's name."""
    return Cell(card.id, entrant=card.id)


def rank_text(card: Scorecard) -> str:
    """A rank, or a range of them. A comparison's sides have none."""
    return "-".join(map(str, dict.fromkeys(card.ranks))) if isinstance(card, Placing) else ""


def scores(
    cards: Sequence[Scorecard], references: Mapping[str, float], game: AnyGame
) -> Iterator[Block]:
    """The leaderboard. A terminal is too narrow for the models, which a note names instead."""
    placings = [card for card in cards if isinstance(card, Placing)]
    columns = {
        "Rank": [Cell(rank_text(card)) for card in cards],
        "Entrant": list(map(named, cards)),
        "Model": [Cell(card.model or "-") for card in cards],
        _what_a_score_is(game): [Cell(number(card.score)) for card in cards],
        "95% interval": [Cell(span(card.interval)) for card in cards],
        "Raw score": [Cell(number(card.raw_score)) for card in cards],
        "Rating": [Cell(_rating(card)) for card in placings],
        "Matches": [Cell(f"{card.matches:,}") for card in cards],
        "Cost of a match": [Cell(dollars(card.cost_per_match)) for card in cards],
        "Worst against": [Cell(card.worst_opponent or "-") for card in cards],
    }

    def table(medium: Medium, left_out: set[str]) -> Table:
        shown = {heading: each for heading, each in columns.items() if heading not in left_out}
        rows = list(zip(*shown.values(), strict=True))
        return Table("Scores", cells(*shown), rows, text_columns=2, media=medium)

    is_rated = any(card.rating is not None for card in placings)
    unused = set()
    if not placings:
        unused.add("Rank")
    if not is_rated:
        unused.add("Rating")
    if not any(card.luck for card in cards):
        unused.add("Raw score")
    yield table(Medium.MARKDOWN, unused | {"Worst against"})
    yield _scores_chart(cards, references, game)
    if marks := [f"bot:{bot} scores {score:z.2f}" for bot, score in references.items()]:
        line = f"For scale, against the same opponents {listed(marks)}."
        yield Note([line], media=~Medium.PAGE)
    if placings and not cards[0].skills:
        unused.add("Model")
        if is_rated:
            unused.add("Matches")
        if not any(card.cost_per_match for card in cards):
            unused.add("Cost of a match")
        yield table(Medium.TERMINAL, unused)


def _what_a_score_is(game: AnyGame) -> str:
    return "Payoff" if game.has_payoffs else "Score"


def _rating(card: Placing) -> str:
    return f"{number(card.rating, '.0f')} ({span(card.rating_interval, '.0f')})"


def _scores_chart(
    cards: Sequence[Scorecard], references: Mapping[str, float], game: AnyGame
) -> Chart:
    rows = [_chart_row(card) for card in cards]
    marks = [[score, f"{bot} {score:z.2f}"] for bot, score in references.items()]
    note = "The share of opponents outranked, with its 95% interval."
    if cards[0].skills:
        note = "The share of puzzles answered correctly, with its 95% interval."
    elif game.has_payoffs:
        note = "The mean payoff, with its 95% interval."
    elif any(card.luck for card in cards):
        note = "The share of opponents outranked, less luck, with its 95% interval."
    if any("-" in rank_text(card) for card in cards):
        note += " A range of ranks holds every place that these matches leave open."
    if rows[0]["rating"]:
        note += " Ratings are on Elo's scale, and each has its own interval."
    if marks:
        note += " A dashed line marks what that bot scores against the same opponents."
    title = "Accuracy" if cards[0].skills else "Scores"
    return Chart("scores", title, {"rows": rows, "marks": marks, "scale": _SCALE}, note)


def _chart_row(card: Scorecard) -> dict[str, object]:
    about = card.model
    if card.model:
        about = f"{card.model}, at {cost_in_words(card.cost_per_match)} a match"
    rating: str | bool | None = False  # A comparison's sides are never rated.
    if isinstance(card, Placing):
        rating = f"Rating {_rating(card)}" if card.rating_interval else None
    return {
        "entrant": card.id,
        "rank": rank_text(card),
        "about": about,
        "score": card.score,
        "interval": card.interval,
        "texts": [number(card.score), span(card.interval)],
        "rating": rating,
    }


def cost_in_words(cost: float | None) -> str:
    """Dollars, for use within a sentence."""
    return "an unknown cost" if cost is None else dollars(cost)


def tokens(of: Scorecard | Standing) -> tuple[int, int] | tuple[None, None]:
    """The tokens in and out, or two Nones if the calls cannot be seen, as with a program."""
    is_unseen = of.cost_usd is None and not of.input_tokens
    return (None, None) if is_unseen else (of.input_tokens, of.output_tokens)


def score_against_cost(cards: Sequence[Scorecard]) -> Block:
    """The chart of score against cost. Tokens stand in for dollars unless every price is known."""
    unseen = [card.id for card in cards if None in tokens(card)]
    cards = [card for card in cards if card.id not in unseen]
    title = "Score against cost"
    costs = [card.cost_usd for card in cards]
    is_priced = None not in costs and any(costs)
    if is_priced:
        spent = [card.cost_usd or 0 for card in cards]
    else:
        spent = [card.input_tokens + card.output_tokens for card in cards]
    if not any(spent):
        nothing = Note(["No entrant's model reported a cost or any tokens."])
        return Section(title, [nothing], media=Medium.PAGE, is_half=True)
    points = [
        {
            "entrant": card.id,
            "cost": total / card.matches,
            "score": card.score,
            "interval": card.interval,
        }
        for card, total in zip(cards, spent, strict=True)
    ]
    axis = "Dollars a match" if is_priced else "Tokens a match"
    note = "Higher and further left is better."
    if not is_priced:
        note += " Tokens stand in for dollars, since the models are free or unpriced."
    if unseen:
        note += f" Left out for an unknown cost: {', '.join(unseen):.200}."
    data = {"points": points, "axis": axis, "is_dollars": is_priced}
    return Chart("cost", title, data, note, is_half=True)


def matchups(cards: Sequence[Scorecard], game: AnyGame) -> Table:
    """Each entrant's score against each opponent."""
    met = dict.fromkeys(rival for card in cards for rival in card.matchups)
    entrants_met = [card.id for card in cards if card.id in met]  # They come first, in order.
    rivals = list(dict.fromkeys([*entrants_met, *met]))
    if cards[0].rungs:
        rivals.sort()

    def cell(card: Scorecard, rival: str) -> Cell:
        each = card.matchups.get(rival)
        if not each:
            return Cell("-")
        hint = f"{card.id} against {rival}: {counted(each.matches, 'match')}"
        return Cell(number(each.score), share=each.score, hint=hint, matchup=(card.id, rival))

    what = "mean payoff" if game.has_payoffs else "score, with luck left in,"
    return Table(
        "Matchups",
        cells("Payoff against" if game.has_payoffs else "Raw score against", *rivals),
        [[named(card), *(cell(card, rival) for rival in rivals)] for card in cards],
        note=f"Each row's {what} against each column. Click one for its matches.",
        look="heat",
        across=_OPPONENTS_ACROSS,
        media=_WITH_AGENTS,
        is_half=len(rivals) <= 4,
    )


@dataclass(frozen=True)
class _Figure:
    """One row of the table of scorecards."""

    group: str
    label: str
    value: Callable[[Scorecard], float | None]
    form: str  # a format, or "$"

    def show(self, value: float | None) -> str:
        return dollars(value) if self.form == "$" else number(value, self.form)

    def cells(self, cards: Sequence[Scorecard]) -> list[Cell]:
        values = list(map(self.value, cards))
        is_score = self.group == "Strength" and self.form.endswith(".2f")
        is_share = is_score or self.form.endswith("%")
        full = 1 if is_share else max(filter(None, values), default=1)
        return [
            Cell(self.show(value), entrant=card.id, share=max(0, value or 0) / full)
            for card, value in zip(cards, values, strict=True)
        ]

    def change(self, a: Scorecard, b: Scorecard) -> str:
        before, after = self.value(a), self.value(b)
        if before is None or after is None:
            return "-"
        size = self.show(abs(after - before)).removeprefix("+")
        if size == self.show(0).removeprefix("+"):  # The change is too small to show.
            return ""
        sign = "+" if after > before else "-"
        return sign + size


def side_by_side(cards: Sequence[Scorecard], game: AnyGame, *, with_change: bool = False) -> Table:
    """Every figure of each scorecard. `with_change` is for A's and B's."""
    rows: list[list[Cell]] = []
    for group, figures in groupby(_figures(cards, game), key=lambda figure: figure.group):
        rows.append([Cell(group, "strong")])
        for figure in figures:
            row = [Cell(f" {figure.label}"), *figure.cells(cards)]
            if with_change:
                a, b = cards
                row.append(Cell(figure.change(a, b)))
            rows.append(row)
    headings = [Cell(""), *map(named, cards)]
    if with_change:
        headings.append(Cell("Change"))
    return Table("Scorecard", headings, rows, look="bars", across=_CARDS_ACROSS, media=_WITH_AGENTS)


def _figures(cards: Sequence[Scorecard], game: AnyGame) -> Iterator[_Figure]:
    yield from _strength_figures(cards, game)
    for figure in _style_of(cards, game):
        yield _game_figure(figure)
        if figure is INVALID:
            yield from _invalid_figures(cards)
    if any(card.forfeits for card in cards):
        yield _Figure("Discipline", "Forfeits", lambda card: card.forfeits, ",")
    if any(card.talk.messages or card.talk.heard for card in cards):
        yield from _talk_figures(cards)
    if any(card.model for card in cards):
        yield from _cost_figures(cards)


def _strength_figures(cards: Sequence[Scorecard], game: AnyGame) -> Iterator[_Figure]:
    yield _Figure("Strength", _what_a_score_is(game), lambda card: card.score, "z.2f")
    if any(card.luck for card in cards):
        yield _Figure("Strength", "Raw score", lambda card: card.raw_score, ".2f")
        yield _Figure("Strength", "Luck", lambda card: card.luck, "+z.2f")
    if any(card.move_cost is not None for card in cards):
        yield _Figure("Strength", "Cost of a move", lambda card: card.move_cost, "z.3f")
    yield _Figure("Strength", "Wins", lambda card: card.wins, ",")
    yield _Figure("Strength", "Turns survived", lambda card: card.turns_survived, ".1f")


def _game_figure(figure: Figure) -> _Figure:
    form = ".1%" if figure.group == "discipline" else _form(figure)
    return _Figure(figure.group.title(), figure.label, lambda card: card.figures[figure.name], form)


def _invalid_figures(cards: Sequence[Scorecard]) -> Iterator[_Figure]:
    """The invalid replies by reason, and how often a player was asked again."""
    for reason in REASONS:
        if any(card.invalid[reason] for card in cards):
            yield _reason_figure(reason)
    if any(card.reask_rate for card in cards):
        yield _Figure("Discipline", "Asked again", lambda card: card.reask_rate, ".1%")


def _reason_figure(reason: str) -> _Figure:
    return _Figure("Discipline", f"  {reason}", lambda card: card.invalid[reason], ",")


def _cost_figures(cards: Sequence[Scorecard]) -> Iterator[_Figure]:
    yield _Figure("Cost", "Tokens in", lambda card: tokens(card)[0], ",")
    yield _Figure("Cost", "Tokens out", lambda card: tokens(card)[1], ",")
    if any(card.reasoning_tokens for card in cards):
        yield _Figure("Cost", "  reasoning", lambda card: card.reasoning_tokens, ",")
    yield _Figure("Cost", "Dollars", lambda card: card.cost_usd, "$")
    yield _Figure("Cost", "Dollars a match", lambda card: card.cost_per_match, "$")
    yield _Figure("Cost", "Seconds a reply", lambda card: card.seconds_per_reply, ".2f")


def _talk_figures(cards: Sequence[Scorecard]) -> Iterator[_Figure]:
    yield _Figure("Talk", "Characters a decision", _characters_a_decision, ".1f")
    yield _Figure("Talk", "Messages said", lambda card: card.talk.messages, ",")
    if any(card.talk.private for card in cards):
        yield _Figure("Talk", "  to one player", lambda card: card.talk.private, ",")
    if any(card.talk.cut for card in cards):
        yield _Figure("Talk", "  cut at the limit", lambda card: card.talk.cut, ",")
    if any(card.talk.undelivered for card in cards):
        yield _Figure("Talk", "  not delivered", lambda card: card.talk.undelivered, ",")
    yield _Figure("Talk", "Messages heard", lambda card: card.talk.heard, ",")


def _characters_a_decision(card: Scorecard) -> float | None:
    return card.talk.characters / card.decisions if card.decisions else None


def _form(figure: Figure) -> str:
    return ".0%" if figure.is_share else f".{figure.decimals}f"


def _style_of(cards: Sequence[Scorecard], game: AnyGame) -> list[Figure]:
    """The game's figures. In a user's game, only play shows which are numbers and not shares."""
    numeric = {name for card in cards for name in card.numeric_figures}
    return [replace(each, is_share=False) if each.name in numeric else each for each in game.style]


def style_by_row(cards: Sequence[Scorecard], game: AnyGame) -> Iterator[Table]:
    """A terminal's table for a sweep: a row for each entrant, with the figures that differ."""
    style = _style_of(cards, game)
    figures = [figure for figure in style if len({card.figures[figure.name] for card in cards}) > 1]
    has_talk = any(card.talk.messages for card in cards)
    rows = []
    for card in cards:
        values = [number(card.figures[figure.name], _form(figure)) for figure in figures]
        if has_talk:
            values.append(number(_characters_a_decision(card), ".1f"))
        values.append(_promises_text(card))
        rows.append([named(card), *cells(*values)])
    if figures or has_talk or any(card.faithfulness for card in cards):
        talk = ["characters said"] if has_talk else []
        headings = cells("Style", *(figure.name for figure in figures), *talk, "promises")
        yield Table("Style", headings, rows, media=Medium.TERMINAL)


def _promises_text(card: Scorecard) -> str:
    broken = [promise.figure for promise in card.faithfulness if promise.kept is False]
    if broken:
        return f"breaks {', '.join(broken)}"
    return "kept" if card.faithfulness else "-"


def faithfulness(cards: Sequence[Scorecard], game: AnyGame) -> Iterator[Table]:
    """The table of promises and whether each was kept, if any were made."""
    shares = {figure.name for figure in _style_of(cards, game) if figure.is_share}
    verdicts = {True: Cell("kept"), False: Cell("BROKEN", "bad"), None: Cell("no data", "faint")}
    rows = []
    for card in cards:
        for promise in card.faithfulness:
            form = ".1%" if promise.figure in shares else ".2f"
            bounds = {"at least": promise.min, "at most": promise.max}
            said = [f"{word} {each:{form}}" for word, each in bounds.items() if each is not None]
            promised = f"{promise.figure} {', '.join(said)}".replace(".0%", "%")
            did = number(promise.actual, form)
            rows.append([named(card), *cells(promised, did), verdicts[promise.kept]])
    if rows:
        headings = cells("Faithfulness", "Promise", "Did", "")
        yield Table("Promises", headings, rows, text_columns=2, is_half=True)

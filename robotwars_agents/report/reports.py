"""Results on the terminal: a match's standings, an evaluation, a comparison or a dry run."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from rich.console import Group, RenderableType
from rich.table import Table

from robotwars_agents.experiment.comparison import Comparison
from robotwars_agents.experiment.leaderboard import Evaluation, Placing
from robotwars_agents.experiment.scorecard import Scorecard
from robotwars_agents.experiment.summary import Summary
from robotwars_agents.files.text import counted, dollars
from robotwars_agents.games.protocol import AnyGame
from robotwars_agents.match.result import Result
from robotwars_agents.players.grid import WARRIOR
from robotwars_agents.report.findings import headlines, what_changed
from robotwars_agents.report.formatting import number, plain, settings_line, span, table
from robotwars_agents.report.puzzles import puzzle_sections
from robotwars_agents.report.scorecards import faithfulness, scorecards, what_moved
from robotwars_agents.report.sweeps import figures_by_row, short_answer

_OPPONENTS_ACROSS = 7


def sections(report: Summary, game: AnyGame) -> Iterator[RenderableType]:
    """A report's tables and paragraphs. The answer comes last, except for a sweep's."""
    figures = game.style
    if isinstance(report, Evaluation) and report.sweep:
        yield from short_answer(report, report.sweep)
    if isinstance(report, Evaluation) and report.leaderboard[0].skills:
        yield from puzzle_sections(report.leaderboard, report.out)
    elif isinstance(report, Comparison) and report.a.skills:
        yield from puzzle_sections([report.a, report.b], report.out)
        yield Group(*_verdict(report))
    elif isinstance(report, Evaluation) and report.sweep:
        yield _leaderboard(report)
        yield from _references(report)
        yield from _matchups(report.leaderboard)
        yield from figures_by_row(report.leaderboard, figures)
        yield _balance(report)
    elif isinstance(report, Evaluation) and report.matches:
        yield from scorecards(report.leaderboard, figures)
        yield from faithfulness(report.leaderboard, figures)
        yield from _matchups(report.leaderboard)
        yield _balance(report)
        yield from headlines(report)
        yield _leaderboard(report)
        yield from _references(report)
        yield from _caveats(report)
    elif isinstance(report, Comparison) and report.matches:
        yield what_moved(report.a, report.b, figures)
        yield from faithfulness([report.a, report.b], figures)
        yield from _matchups([report.a, report.b])
        yield from _references(report)
        yield _balance(report)
        yield from headlines(report)
        yield from what_changed(report.changes, most=2)
        yield from _widest_pairs(report)
        yield Group(*_verdict(report))
    if isinstance(report, Evaluation) and report.baseline:
        yield Group(*(plain(line, "bold") for line in baseline_lines(report)))
    yield Group(*map(plain, [*conditions(report, game), *report.notes, *_totals(report)]))


def _leaderboard(report: Evaluation) -> Table:
    rated = report.leaderboard[0].rating is not None
    numbers = "Score", "95% interval", *(("Rating", "95% interval") if rated else ("Matches",))
    is_priced = any(card.cost_per_match for card in report.leaderboard)
    numbers += ("A match",) * is_priced
    shown = table("Rank", "Entrant", *numbers, "Worst against", text_columns=2)
    for card in report.leaderboard:
        rating = number(card.rating, ".0f"), span(card.rating_interval, ".0f")
        shown.add_row(
            rank_text(card),
            plain(card.id),
            *(number(card.score), span(card.interval)),
            *(rating if rated else [f"{card.matches:,}"]),
            *[dollars(card.cost_per_match)] * is_priced,
            plain(card.worst_opponent or "-"),
        )
    return shown


def _references(report: Summary) -> Iterator[RenderableType]:
    if scores := [f"bot:{bot} scores {score:.2f}" for bot, score in report.references.items()]:
        yield plain(f"For scale, against the same opponents {' and '.join(scores)}.")


def _caveats(report: Evaluation) -> Iterator[RenderableType]:
    lines = []
    if any(card.ranks[0] != card.ranks[1] for card in report.leaderboard):
        lines.append("A range of ranks means that these matches cannot tell them apart.")
    for cycle in report.cycles:
        circle = " beats ".join([*cycle.players, cycle.players[0]])
        lines.append(f"Cycle: {circle}{'' if cycle.certain else ', though that may be chance'}.")
    if lines:
        yield Group(*map(plain, lines))


def _matchups(cards: Sequence[Scorecard]) -> Iterator[Table]:
    met = dict.fromkeys(rival for card in cards for rival in card.matchups)
    entrants = [card.id for card in cards if card.id in met]
    rivals = list(dict.fromkeys([*entrants, *met]))
    for start in range(0, len(rivals), _OPPONENTS_ACROSS):
        some = rivals[start : start + _OPPONENTS_ACROSS]
        shown = table("Score against", *some)
        for card in cards:
            scores = [card.matchups[name].score if name in card.matchups else None for name in some]
            shown.add_row(plain(card.id), *map(number, scores))
        yield shown


def _balance(report: Summary) -> Group:
    balance = report.balance
    endings = (
        f"{ending} {count / report.matches:.1%}" for ending, count in balance.endings.items()
    )
    lines = [
        f"Seat {name} scores {seat.score:.3f} (95% interval {span(seat.interval, '.3f')}), "
        f"and won {seat.wins:,}."
        for name, seat in balance.seats.items()
    ]
    length = f"A match takes {balance.turns:.1f} turns and {balance.decisions:.1f} decisions."
    return Group(*map(plain, [*lines, length, f"Endings: {', '.join(endings)}."]))


def _widest_pairs(report: Comparison) -> Iterator[RenderableType]:
    lines = [plain("The pairs that differed most", "bold")]
    for pair in report.widest_pairs:
        lines.append(plain(f"Pair {pair.pair}, against {', '.join(pair.opponents)}"))
        for side, score, folder in zip("AB", pair.scores, pair.folders, strict=True):
            lines.append(plain(f"  {side} {score:.2f}  {Path(report.out or '', folder or '')}"))
    if report.widest_pairs:
        yield Group(*lines)


def _verdict(report: Comparison) -> Iterator[RenderableType]:
    verdict, *rest = verdict_lines(report)
    yield plain(verdict, "bold")
    yield from map(plain, rest)


def verdict_lines(report: Comparison) -> Iterator[str]:
    """A comparison's verdict, and its evidence."""
    a, b = report.a.id.removeprefix("A: "), report.b.id.removeprefix("B: ")
    said = {
        "a": f"A ({a}) is better.",
        "b": f"B ({b}) is better.",
        "equivalent": f"A and B are equivalent, to within {report.margin:g}.",
        "inconclusive": "inconclusive.",
    }
    yield f"Verdict: {said[report.verdict]}"
    yield (
        f"B minus A is {report.difference:+.3f} after {counted(report.pairs, 'pair')} "
        f"(95% interval {span(report.interval, '+.3f')})."
    )
    if report.pairs_to_go:
        yield f"If later pairs are like these, a verdict needs about {report.pairs_to_go:,} more."
    elif report.verdict == "inconclusive" and report.a.skills:
        yield "These puzzles cannot settle it; add more, or widen --margin."
    elif report.verdict == "inconclusive":
        yield "No affordable number of pairs would settle it; widen --margin."


def baseline_lines(report: Evaluation) -> Iterator[str]:
    """Each entrant against its namesake in the baseline."""
    said = {"a": "worse", "b": "better", "equivalent": "equivalent", "inconclusive": "inconclusive"}
    for test in report.baseline:
        yield (
            f"{test.id} against its baseline: {said[test.verdict]}, {test.difference:+.3f} after "
            f"{counted(test.pairs, 'pair')} (95% interval {span(test.interval, '+.3f')})."
        )


def rank_text(card: Placing) -> str:
    """A rank, or a range of them."""
    return "-".join(map(str, dict.fromkeys(card.ranks)))


def conditions(report: Summary, game: AnyGame) -> Iterator[str]:
    """The game's settings, and which entrants played on each model."""
    yield f"{report.game}: {settings_line(game)}."
    cards = report.leaderboard if isinstance(report, Evaluation) else []
    by_model = defaultdict[str, list[Scorecard]](list)
    for card in [report.a, report.b] if isinstance(report, Comparison) else cards:
        if card.model:
            by_model[card.model].append(card)
    for model, its in by_model.items():
        names = dict.fromkeys(card.factors.get(WARRIOR, card.id) for card in its)
        costs = [card.cost_per_match for card in its]
        mean = None if None in costs else sum(filter(None, costs)) / len(costs)
        cost = "an unknown cost" if mean is None else dollars(mean)
        yield f"On {model}, at {cost} a match: {', '.join(names)}."


def _totals(report: Summary) -> Iterator[str]:
    spend = f", {counted(report.calls, 'call')}, cost {dollars(report.cost_usd)}"
    yield f"{counted(report.matches, 'match')} scored{spend if report.calls else ''}."
    if (reused := report.reused).matches:
        saved = counted(reused.calls, "call") + f" and {dollars(reused.cost_usd)}" * bool(
            reused.cost_usd
        )
        yield f"Reused from the cache: {counted(reused.matches, 'match')}, which saved {saved}."
    if report.unscored and report.status == "finished":
        yield f"Begun past the verdict, and not scored: {report.unscored:,} more."
    elif report.unscored:
        yield f"Recorded, and scored once the rounds before them finish: {report.unscored:,} more."
    if report.out:
        yield f"Records, results.csv and summary.json are in {report.out}"


def standings(result: Result) -> Table:
    """The table at the end of a match."""
    counts = "Decisions", "Invalid", "Tokens in", "Tokens out"
    shown = table("Rank", "Player", "Score", *counts, "Cost", text_columns=2)
    for name, player in result.players.items():
        numbers = player.decisions, player.invalid, player.input_tokens, player.output_tokens
        shown.add_row(
            number(player.rank, "d"),
            plain(name),
            number(player.score),
            *(f"{count:,}" for count in numbers),
            dollars(player.cost_usd),
        )
    return shown

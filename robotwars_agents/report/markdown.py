"""A folder's result as Markdown, for a pull request or a post."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from robotwars_agents.experiment.comparison import Comparison
from robotwars_agents.experiment.leaderboard import Evaluation
from robotwars_agents.experiment.result_files import stop_reason
from robotwars_agents.experiment.scorecard import Scorecard
from robotwars_agents.experiment.scoring import score_stored
from robotwars_agents.experiment.store import shown_experiment
from robotwars_agents.experiment.summary import Summary
from robotwars_agents.files.paths import shareable
from robotwars_agents.files.text import counted, dollars, printable
from robotwars_agents.games.protocol import AnyGame
from robotwars_agents.match.record import FileRecord
from robotwars_agents.match.replay import Replay
from robotwars_agents.players.entrant import prompted_among
from robotwars_agents.report.formatting import number, settings_line, span
from robotwars_agents.report.reports import baseline_lines, rank_text, verdict_lines
from robotwars_agents.report.sweeps import answer_lines

_MARKS = re.compile(r"[\\`*\[\]<>|~&#$]|(?<![^\W_])_|_(?![^\W_])")  # Inside a word, _ is no mark.
_CARD = "Entrant", "Model", "Score", "95% interval", "Matches", "Cost of a match"


def markdown_of(folder: Path) -> str:
    """The answer, a table, and what it was measured under."""
    if experiment := shown_experiment(folder):
        blocks = _report(
            score_stored(experiment, folder).summary(stop_reason(folder)), experiment.load_game()
        )
    else:
        blocks = _match(Replay(FileRecord(folder)).to_end())
    return "\n\n".join(blocks) + "\n"


def _report(report: Summary, game: AnyGame) -> Iterator[str]:
    if report.reason:
        yield _text(f"Stopped: {shareable(report.reason)}.")
    if isinstance(report, Comparison):
        yield _text(" ".join(verdict_lines(report)))
        yield _table(_CARD, map(_card, (report.a, report.b)))
    elif isinstance(report, Evaluation):
        if report.sweep:
            yield _text(" ".join(answer_lines(report, report.sweep)))
        yield _table(["Rank", *_CARD], ([rank_text(c), *_card(c)] for c in report.leaderboard))
        if effects := report.sweep.effects if report.sweep else []:
            rows = (
                [e.factor, e.level, e.against, f"{e.difference:+z.2f}", span(e.interval, "+z.2f")]
                for e in effects
            )
            yield _table(["Factor", "Level", "Against", "Effect", "95% interval"], rows)
        yield from map(_text, baseline_lines(report))
    yield from (_text(f"Gate not met: {gate}.") for gate in report.failed_gates)
    yield from map(_text, report.notes)
    settings = settings_line(game)
    spend = f"{counted(report.calls, 'call')}, cost {dollars(report.cost_usd)}"
    reused = f", {report.reused.matches:,} of them from a cache" * bool(report.reused.matches)
    played = f"{counted(report.matches, 'match')}{reused}; {spend}"
    yield _text(f"{report.game}: {settings}; seed {report.seed}. {played}.")


def _match(replay: Replay) -> Iterator[str]:
    result, setup = replay.result(), replay.setup
    models = {p.id: p.model for p in prompted_among(setup.players)}
    yield _text(replay.outcome.summary if replay.outcome else f"Stopped: {result.reason}.")
    rows = (
        [
            number(each.rank, "d"),
            name,
            models.get(name, "-"),
            number(each.score),
            dollars(each.cost_usd),
        ]
        for name, each in result.players.items()
    )
    yield _table(["Rank", "Player", "Model", "Score", "Cost"], rows)
    yield from map(_text, result.notes)
    yield _text(f"{setup.game}: {settings_line(replay.game)}; seed {setup.seed}.")


def _card(card: Scorecard) -> list[str]:
    scores = number(card.score), span(card.interval), f"{card.matches:,}"
    return [card.id, card.model or "-", *scores, dollars(card.cost_per_match)]


def _table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [headings, ["---"] * len(headings), *(map(_text, row) for row in rows)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def _text(text: str) -> str:
    """Text that Markdown shows as it is."""
    return _MARKS.sub(r"\\\g<0>", printable(text))

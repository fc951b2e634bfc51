"""Words several evaluations as one table, with all that a reader needs to trust it."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from robotwars_agents.errors import InputError
from robotwars_agents.experiment.leaderboard import Evaluation
from robotwars_agents.experiment.result_files import load_scores
from robotwars_agents.experiment.scorecard import Scorecard
from robotwars_agents.experiment.spec import Experiment
from robotwars_agents.experiment.store import shown_experiment
from robotwars_agents.files.text import counted, dollars
from robotwars_agents.models.params import flattened
from robotwars_agents.report.blocks import (
    EVERYWHERE,
    Cell,
    Headline,
    Note,
    Report,
    Table,
    cells,
    number,
    span,
)
from robotwars_agents.report.results import conditions

_HOW_TO_READ = (
    "A score is the share of opponents outranked, with its 95% interval. Compare scores only "
    "within a column. Reasoning that a provider reports is not counted in tokens out."
)


@dataclass(frozen=True)
class Scored:
    """One evaluation, and its folder's own name."""

    name: str
    experiment: Experiment
    result: Evaluation

    @classmethod
    def read(cls, folder: Path) -> Self:
        """Raises InputError for any other kind of run."""
        experiment = shown_experiment(folder)
        if experiment and isinstance(result := load_scores(experiment, folder)[0], Evaluation):
            return cls(folder.resolve().name, experiment, result)
        raise InputError(f"{folder}: is not an evaluation, and only evaluations share a table")

    @property
    def suite(self) -> str:
        return self.experiment.suite or self.name

    @property
    def cases(self) -> object:
        """The same for two evaluations whose scores can be compared."""
        field = self.experiment.is_tournament and [each.key for each in self.experiment.entrants]
        return self.result.schedule, self.experiment.value_function, field


def league_report(evaluations: Sequence[Scored]) -> Report:
    """A row for each entrant and a column for each suite."""
    columns = _columns(evaluations)
    rows: dict[tuple[str, str], dict[str, Scorecard]] = {}
    for title, its in columns.items():
        for scored, card in _cards(its):
            row = card.id, card.model or "-"
            if title in rows.get(row, ()):  # Two folders have an entrant of this name.
                row = f"{card.id} ({scored.name})", row[1]
            rows.setdefault(row, {})[title] = card
    scores = Table(
        "Scores",
        cells("Entrant", "Model", *columns),
        [
            [*cells(*row), *(_score(cards.get(title)) for title in columns)]
            for row, cards in rows.items()
        ],
        text_columns=2,
        look="wide",
        media=EVERYWHERE,
    )
    notes = [f"{each.name}: {note}" for each in evaluations for note in _caveats(each)]
    return Report(
        answer=[Headline(f"{counted(len(rows), 'entrant')} on {counted(len(columns), 'suite')}.")],
        evidence=[scores, _entrants(columns), _suites(columns)],
        notes=[Note([_HOW_TO_READ, *notes], media=EVERYWHERE)],
        title="Results",
    )


def sources_in_words(scored: Scored) -> list[str]:
    """The same facts about a single evaluation, as sentences to put under its own table."""
    lines, column = [], {scored.suite: [scored]}
    for table in _entrants(column), _suites(column):
        for name, *facts in table.rows:
            pairs = zip(table.headings[1:], facts, strict=True)
            said = (f"{h.text.lower()}: {cell.text}" for h, cell in pairs if cell.text != "-")
            lines.append(f"{name.text} ({'; '.join(said)}).")
    return lines


def _columns(evaluations: Sequence[Scored]) -> dict[str, list[Scored]]:
    """Evaluations of the same matches share a column. Others never do, whatever their names."""
    columns: dict[str, list[Scored]] = {}
    for scored in evaluations:
        same = (title for title, its in columns.items() if its[0].cases == scored.cases)
        title = next(same, None)
        if title is None:
            title = (
                scored.suite if scored.suite not in columns else f"{scored.suite} ({scored.name})"
            )
            while title in columns:
                title += "'"
        columns.setdefault(title, []).append(scored)
    return columns


def _cards(evaluations: list[Scored]) -> Iterator[tuple[Scored, Scorecard]]:
    """Best first."""
    cards = [(each, card) for each in evaluations for card in each.result.leaderboard]
    return iter(sorted(cards, key=lambda pair: -(pair[1].score or 0)))


def _score(card: Scorecard | None) -> Cell:
    if not (card and card.matches):
        return Cell("-", "faint")
    return Cell(f"{number(card.score)} ({span(card.interval)})")


def _entrants(columns: dict[str, list[Scored]]) -> Table:
    rows = []
    for title, its in columns.items():
        for scored, card in _cards(its):
            answer = card.output_tokens - (card.reasoning_tokens or 0)
            tokens = [card.input_tokens, answer] if card.input_tokens else [None, None]
            rows.append(
                cells(
                    *(card.id, title, ", ".join(card.snapshots) or "-", _settings(scored, card)),
                    f"{card.matches:,}",
                    *(number(each, ",") for each in (*tokens, card.reasoning_tokens)),
                    number(card.seconds_per_reply),
                    dollars(card.cost_usd),
                )
            )
    headings = cells(
        *("Entrant", "Suite", "Snapshot", "Settings", "Matches", "Tokens in", "Tokens out"),
        *("Reasoning", "Seconds a reply", "Cost"),
    )
    return Table(
        "What each was played with", headings, rows, text_columns=4, look="wide", media=EVERYWHERE
    )


def _settings(scored: Scored, card: Scorecard) -> str:
    player = next(each.player for each in scored.experiment.entrants if each.player.id == card.id)
    if not (warrior := player.prompted):
        return "-"
    settings = dict(flattened(warrior.params)) | warrior.sampling.given()
    settings |= {
        key: value for key in ("memory", "notes", "version") if (value := getattr(warrior, key))
    }
    said = [
        f"{key} {value if isinstance(value, str) else json.dumps(value)}"
        for key, value in settings.items()
    ]
    return ", ".join([*said, f"{warrior.edition} prompt"])


def _suites(columns: dict[str, list[Scored]]) -> Table:
    rows = []
    for title, its in columns.items():
        experiment = its[0].experiment
        dates = sorted(date for each in its for date in each.result.dates)
        releases = sorted({release for each in its for release in each.result.releases})
        game = f"rules {experiment.game_source or experiment.game_version}"
        versions = (
            f"{game}, grammar {experiment.grammar_version}, prompts {experiment.prompt_version}"
        )
        retries = "once if unreadable" if experiment.reask is None else f"{experiment.reask} times"
        rows.append(
            cells(
                title,
                conditions(experiment.load_game(), experiment.seed).removesuffix("."),
                versions,
                retries,
                f"taken out ({experiment.value_function})"
                if experiment.measures_luck
                else "left in",
                " to ".join(dict.fromkeys(dates[:1] + dates[-1:])) or "-",
                ", ".join(releases) or experiment.release,
            )
        )
    headings = cells(
        "Suite", "Game", "Versions", "Asked again", "Luck", "Played", "robotwars-agents"
    )
    return Table(
        "The suites", headings, rows, text_columns=len(headings), look="wide", media=EVERYWHERE
    )


def _caveats(scored: Scored) -> list[str]:
    unfinished = ["It is not finished, so its scores are those so far."]
    return scored.result.notes + (unfinished if scored.result.status == "stopped" else [])

"""Words several evaluations as one table, with all that a reader needs to trust it."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from robotwars_agents.errors import InputError
from robotwars_agents.experiment.differences import sent_with
from robotwars_agents.experiment.scoring.leaderboard import Evaluation
from robotwars_agents.experiment.scoring.scorecard import Scorecard
from robotwars_agents.experiment.spec import Experiment
from robotwars_agents.experiment.storing.folder import shown_experiment
from robotwars_agents.experiment.storing.result_files import load_scores
from robotwars_agents.files.text import counted, dollars, listed
from robotwars_agents.models.config.params import flattened
from robotwars_agents.players.prompted import as_prompted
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
from robotwars_agents.report.wording.ladder import interval_text, level_text
from robotwars_agents.report.wording.match import conditions
from robotwars_agents.report.wording.results import doubt_in_words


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
        return self.result.schedule, self.experiment.measures_luck, field


def league_report(evaluations: Sequence[Scored]) -> Report:
    """A row for each entrant and a column for each suite."""
    columns = _columns(evaluations)
    rows: dict[tuple[str, str], dict[str, Scorecard]] = {}
    for title, its in columns.items():
        for scored, card in _cards(its):
            row = _row_name(scored, card, its), card.model or "-"
            while title in rows.get(row, ()):  # Even the folders have the same name.
                row = f"{row[0]}'", row[1]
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
    headline = f"{counted(len(rows), 'entrant')} on {counted(len(columns), 'suite')}."
    if too_lucky := dict.fromkeys(name for each in evaluations for name in each.result.too_lucky):
        headline += f" {doubt_in_words(list(too_lucky))}"
    return Report(
        answer=[Headline(headline)],
        evidence=[scores, _entrants(columns), _suites(columns)],
        notes=[Note([_how_to_read(evaluations), *notes], media=EVERYWHERE)],
        title="Results",
    )


def _how_to_read(evaluations: Sequence[Scored]) -> str:
    paying = [each for each in evaluations if each.experiment.load_game().has_payoffs]
    what = "the share of opponents outranked"
    if len(paying) == len(evaluations):
        what = "the mean payoff"
    elif paying:
        games = dict.fromkeys(each.experiment.game for each in paying)
        what = f"the mean payoff in {listed(games)}, and elsewhere {what}"
    return (
        f"A score is {what}, with its 95% interval. It is raw where its suite's luck is left in. "
        "Compare scores only within a column."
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
    groups: list[list[Scored]] = []
    for scored in evaluations:
        if same := next((its for its in groups if its[0].cases == scored.cases), None):
            same.append(scored)
        else:
            groups.append([scored])
    columns: dict[str, list[Scored]] = {}
    for its in groups:
        title = _title(its[0], [other[0] for other in groups if other is not its])
        while title in columns:
            title += "'"
        columns[title] = its
    return columns


def _title(scored: Scored, others: list[Scored]) -> str:
    """Its suite's name. If another column has that too, what tells them apart is added."""
    namesakes = [each.experiment.settings for each in others if each.suite == scored.suite]
    differing = [
        f"{key} {value}"
        for key, value in scored.experiment.settings.items()
        if any(other.get(key) != value for other in namesakes)
    ]
    return f"{scored.suite} ({', '.join(differing) or scored.name})" if namesakes else scored.suite


def _row_name(scored: Scored, card: Scorecard, column: list[Scored]) -> str:
    """With its folder's name, if another folder has the same entrant on the same model."""
    same = [c for _, c in _cards(column) if (c.id, c.model) == (card.id, card.model)]
    return f"{card.id} ({scored.name})" if len(same) > 1 else card.id


def _cards(evaluations: list[Scored]) -> Iterator[tuple[Scored, Scorecard]]:
    """Best first."""
    cards = [(each, card) for each in evaluations for card in each.result.leaderboard]
    return iter(sorted(cards, key=lambda pair: (-(pair[1].level or 0), -(pair[1].score or 0))))


def _score(card: Scorecard | None) -> Cell:
    if not (card and card.matches):
        return Cell("-", "faint")
    if card.rungs:
        return Cell(f"level {level_text(card)} ({interval_text(card)})")
    return Cell(f"{number(card.score)} ({span(card.interval)})")


def _entrants(columns: dict[str, list[Scored]]) -> Table:
    rows = []
    for title, its in columns.items():
        for scored, card in _cards(its):
            tokens = [card.input_tokens, card.output_tokens] if card.input_tokens else [None, None]
            rows.append(
                cells(
                    *(_row_name(scored, card, its), title),
                    *(", ".join(card.snapshots) or "-", _settings(scored, card)),
                    f"{card.matches:,}",
                    *(number(each, ",") for each in (*tokens, card.reasoning_tokens)),
                    number(card.seconds_per_reply),
                    dollars(card.cost_usd),
                )
            )
    headings = cells(
        *("Entrant", "Suite", "Snapshot", "Settings", "Matches", "Tokens in", "Tokens out"),
        *("Of those, reasoning", "Seconds a reply", "Cost"),
    )
    return Table(
        "What each was played with", headings, rows, text_columns=4, look="wide", media=EVERYWHERE
    )


def _settings(scored: Scored, card: Scorecard) -> str:
    player = next(each.player for each in scored.experiment.entrants if each.player.id == card.id)
    if not (warrior := as_prompted(player)):
        return "-"
    settings = dict(flattened(sent_with(warrior)))
    settings |= {
        key: value
        for key in ("memory", "notes", "talk", "version")
        if (value := getattr(warrior, key))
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
        measures = sorted({each.experiment.value_function or "" for each in its})
        retries = "once if unreadable" if experiment.reask is None else f"{experiment.reask} times"
        rows.append(
            cells(
                title,
                conditions(experiment.load_game(), experiment.seed).removesuffix("."),
                versions,
                retries,
                f"taken out ({', '.join(measures)})" if experiment.measures_luck else "left in",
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

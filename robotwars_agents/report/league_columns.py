"""Reads several evaluations, and groups them into the columns of one table."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from robotwars_agents.experiment.scoring.leaderboard import Evaluation, Placing
from robotwars_agents.experiment.scoring.scorecard import Scorecard
from robotwars_agents.experiment.spec import Experiment
from robotwars_agents.experiment.storing.folder import shown_experiment
from robotwars_agents.experiment.storing.league import suite_folders
from robotwars_agents.experiment.storing.result_files import load_scores


@dataclass(frozen=True)
class Scored:
    """One evaluation, and the name of its folder."""

    name: str
    experiment: Experiment
    result: Evaluation

    @property
    def suite(self) -> str:
        return self.experiment.suite or self.name

    @property
    def cases(self) -> object:
        """A key that is equal for two evaluations if their scores can be compared."""
        rivals = None
        if self.experiment.is_tournament:  # There, a score depends on who else was entered.
            rivals = [each.key for each in self.experiment.entrants]
        return self.result.schedule, self.experiment.measures_luck, rivals


class Entry(NamedTuple):
    """One entrant in one column."""

    name: str  # of its row
    scored: Scored
    card: Placing


def evaluations_in(folder: Path, *, is_alone: bool) -> list[Scored]:
    """The evaluation in a folder, or a league's. Any other kind of run has none.

    Unless a league `is_alone` in its table, its suites' names begin with its own.
    """
    name = folder.resolve().name
    parts = {name: folder}
    if suites := suite_folders(folder):
        parts = {each.name if is_alone else f"{name}/{each.name}": each for each in suites}
    evaluations = []
    for part_name, part in parts.items():
        experiment = shown_experiment(part)
        if experiment and not experiment.stops_at_verdict:
            result, _ = load_scores(experiment, part)
            assert isinstance(result, Evaluation)
            evaluations.append(Scored(part_name, experiment, result))
    return evaluations


def columns_of(evaluations: Sequence[Scored]) -> dict[str, list[Scored]]:
    """The evaluations by column title. They share a column only if they had the same matches."""
    groups: list[list[Scored]] = []
    for scored in evaluations:
        if same := next((column for column in groups if column[0].cases == scored.cases), None):
            same.append(scored)
        else:
            groups.append([scored])
    columns: dict[str, list[Scored]] = {}
    for column in groups:
        title = _title(column[0], [other[0] for other in groups if other is not column])
        while title in columns:
            title += "'"
        columns[title] = column
    return columns


def _title(scored: Scored, others: list[Scored]) -> str:
    """A column's title: its suite's name, and what sets it apart if another column has that."""
    namesakes = [each.experiment.settings for each in others if each.suite == scored.suite]
    if not namesakes:
        return scored.suite
    differing = [
        f"{key} {value}"
        for key, value in scored.experiment.settings.items()
        if any(other.get(key) != value for other in namesakes)
    ]
    return f"{scored.suite} ({', '.join(differing) or scored.name})"


def entries_in(column: list[Scored]) -> list[Entry]:
    """A column's entrants, best first. One that two folders have is named by its folder too."""
    cards = [(scored, card) for scored in column for card in scored.result.leaderboard]
    times = Counter((card.id, card.model) for _, card in cards)
    entries = []
    for scored, card in cards:
        name = f"{card.id} ({scored.name})" if times[card.id, card.model] > 1 else card.id
        entries.append(Entry(name, scored, card))
    return sorted(entries, key=lambda entry: _strength(entry.card), reverse=True)


def _strength(card: Scorecard) -> float:
    return (card.level if card.rungs else card.score) or 0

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
        """Reads an evaluation's folder. Raises InputError for any other kind of run."""
        if experiment := shown_experiment(folder):
            result, _ = load_scores(experiment, folder)
            if isinstance(result, Evaluation):
                return cls(folder.resolve().name, experiment, result)
        raise InputError(f"{folder}: is not an evaluation, and only evaluations share a table")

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


def league_report(evaluations: Sequence[Scored]) -> Report:
    """A report on several evaluations, with a row for each entrant and a column for each suite."""
    columns = _columns(evaluations)
    scores = _scores_table(columns)
    notes = [f"{each.name}: {note}" for each in evaluations for note in _caveats(each)]
    headline = f"{counted(len(scores.rows), 'entrant')} on {counted(len(columns), 'suite')}."
    too_lucky = dict.fromkeys(name for each in evaluations for name in each.result.too_lucky)
    if too_lucky:
        headline += f" {doubt_in_words(list(too_lucky))}"
    return Report(
        answer=[Headline(headline)],
        evidence=[scores, _entrants_table(columns), _suites_table(columns)],
        notes=[Note([_how_to_read(evaluations), *notes], media=EVERYWHERE)],
        title="Results",
    )


def _scores_table(columns: dict[str, list[Scored]]) -> Table:
    by_entrant: dict[tuple[str, str], dict[str, Scorecard]] = {}  # and then by column
    for title, column in columns.items():
        for scored, card in _cards(column):
            name = _row_name(scored, card, column)
            model = card.model or "-"
            while title in by_entrant.get((name, model), ()):  # Even the folders share a name.
                name += "'"
            by_entrant.setdefault((name, model), {})[title] = card
    rows = []
    for (name, model), cards in by_entrant.items():
        scores = [_score(cards.get(title)) for title in columns]
        rows.append([Cell(name), Cell(model), *scores])
    headings = cells("Entrant", "Model", *columns)
    return Table("Scores", headings, rows, text_columns=2, look="wide", media=EVERYWHERE)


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
    """What one evaluation's entrants and suite were, as sentences to put under its table."""
    columns = {scored.suite: [scored]}
    lines = []
    for table in _entrants_table(columns), _suites_table(columns):
        for name, *facts in table.rows:
            pairs = zip(table.headings[1:], facts, strict=True)
            said = (
                f"{label.text.lower()}: {cell.text}" for label, cell in pairs if cell.text != "-"
            )
            lines.append(f"{name.text} ({'; '.join(said)}).")
    return lines


def _columns(evaluations: Sequence[Scored]) -> dict[str, list[Scored]]:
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


def _row_name(scored: Scored, card: Scorecard, column: list[Scored]) -> str:
    """An entrant's id, with its folder's name if another folder has it on the same model."""
    same = [
        other for _, other in _cards(column) if (other.id, other.model) == (card.id, card.model)
    ]
    return f"{card.id} ({scored.name})" if len(same) > 1 else card.id


def _cards(evaluations: list[Scored]) -> Iterator[tuple[Scored, Scorecard]]:
    """Every scorecard with its evaluation, the best first."""
    cards = [(each, card) for each in evaluations for card in each.result.leaderboard]
    return iter(sorted(cards, key=lambda pair: (-(pair[1].level or 0), -(pair[1].score or 0))))


def _score(card: Scorecard | None) -> Cell:
    if not (card and card.matches):
        return Cell("-", "faint")
    if card.rungs:
        return Cell(f"level {level_text(card)} ({interval_text(card)})")
    return Cell(f"{number(card.score)} ({span(card.interval)})")


def _entrants_table(columns: dict[str, list[Scored]]) -> Table:
    rows = []
    for title, column in columns.items():
        for scored, card in _cards(column):
            has_tokens = bool(card.input_tokens)
            row = cells(
                _row_name(scored, card, column),
                title,
                ", ".join(card.snapshots) or "-",
                _settings(scored, card),
                f"{card.matches:,}",
                number(card.input_tokens, ",") if has_tokens else "-",
                number(card.output_tokens, ",") if has_tokens else "-",
                number(card.reasoning_tokens, ","),
                number(card.seconds_per_reply),
                dollars(card.cost_usd),
            )
            rows.append(row)
    headings = cells(
        "Entrant",
        "Suite",
        "Snapshot",
        "Settings",
        "Matches",
        "Tokens in",
        "Tokens out",
        "Of those, reasoning",
        "Seconds a reply",
        "Cost",
    )
    return Table(
        "What each was played with", headings, rows, text_columns=4, look="wide", media=EVERYWHERE
    )


def _settings(scored: Scored, card: Scorecard) -> str:
    player = next(each.player for each in scored.experiment.entrants if each.player.id == card.id)
    warrior = as_prompted(player)
    if not warrior:
        return "-"
    settings = dict(flattened(sent_with(warrior)))
    for key in ("memory", "notes", "talk", "version"):
        if value := getattr(warrior, key):
            settings[key] = value
    said = [
        f"{key} {value if isinstance(value, str) else json.dumps(value)}"
        for key, value in settings.items()
    ]
    return ", ".join([*said, f"{warrior.edition} prompt"])


def _suites_table(columns: dict[str, list[Scored]]) -> Table:
    rows = []
    for title, column in columns.items():
        experiment = column[0].experiment
        dates = sorted(date for each in column for date in each.result.dates)
        releases = sorted({release for each in column for release in each.result.releases})
        game = f"rules {experiment.game_source or experiment.game_version}"
        versions = (
            f"{game}, grammar {experiment.grammar_version}, prompts {experiment.prompt_version}"
        )
        measures = sorted({each.experiment.value_function or "" for each in column})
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
    caveats = list(scored.result.notes)
    if scored.result.status == "stopped":
        caveats.append("It is not finished, so its scores are those so far.")
    return caveats

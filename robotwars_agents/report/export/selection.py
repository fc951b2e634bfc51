"""Finds the matches and the seats whose decisions are exported."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from robotwars_agents.errors import InputError, Warn, option
from robotwars_agents.experiment.reviewing import WHEN_ASKED, score_and_review
from robotwars_agents.experiment.scoring.rounds import review_failed
from robotwars_agents.experiment.scoring.summary import Summary
from robotwars_agents.experiment.spec import Experiment
from robotwars_agents.experiment.storing.folder import NEWER_RUN, shown_experiment
from robotwars_agents.experiment.storing.league import suite_folders
from robotwars_agents.experiment.storing.result_files import (
    ListedMatch,
    indexed_scores,
    listed_matches,
)
from robotwars_agents.files.paths import shortened
from robotwars_agents.match.record import SUITES_FOLDER, FileRecord
from robotwars_agents.match.replay import Replay
from robotwars_agents.players.entrant import Entrant
from robotwars_agents.players.script import ScriptEntrant
from robotwars_agents.review.kept import OnReview, review_match


@dataclass(frozen=True)
class Selection:
    """Which decisions are exported, and how a bot's are worded."""

    min_score: float | None = None
    entrant: str | None = None
    invalid: bool = False  # whether an invalid reply is an example too
    brief: bool = False  # whether a bot's examples have the embedded model's prompts


@dataclass(frozen=True)
class ExportedMatch:
    """A record, its scores, and its players under the names that its folder gives them."""

    name: str
    folder: Path
    scores: dict[str, float | None]
    players: dict[str, Entrant]
    seats: list[str]  # those whose decisions are exported

    def replay(self) -> Replay:
        return Replay(FileRecord(self.folder))


def chosen_seats(
    matches: Iterator[ExportedMatch], chosen: Selection
) -> Iterator[tuple[ExportedMatch, str]]:
    """Each match and seat that the selection includes.

    A comparison's entrant, such as `A: old`, may also be chosen as `A` or as `old`.
    """
    known: dict[str, None] = {}  # the entrants' names, in order
    is_found = False
    for match in matches:
        for seat in match.seats:
            name = match.players[seat].name
            score = match.scores[seat]
            known[name] = None
            if chosen.entrant not in (None, name, *name.split(": ", 1)):
                continue
            is_found = True
            if chosen.min_score is None or (score is not None and score >= chosen.min_score):
                yield match, seat
    if known and not is_found:
        raise InputError(
            f"{option('entrant', chosen.entrant)}: there is no such entrant; "
            f"choose from {', '.join(known):.300}"
        )


def matches_in(folders: list[Path], warn: Warn, on_review: OnReview) -> Iterator[ExportedMatch]:
    """Every folder's matches. With several folders, a match's name begins with its folder's."""
    for folder in folders:
        for match in _matches(folder, warn, on_review):
            if len(folders) > 1:
                yield replace(match, name=Path(shortened(folder), match.name).as_posix())
            else:
                yield match


def _matches(folder: Path, warn: Warn, on_review: OnReview) -> Iterator[ExportedMatch]:
    if suites := suite_folders(folder):
        for suite in suites:
            for match in _matches(suite, warn, on_review):
                yield replace(match, name=f"{SUITES_FOLDER}/{suite.name}/{match.name}")
    elif experiment := shown_experiment(folder):
        yield from _scored_matches(experiment, folder, warn, on_review)
    else:
        yield _single_match(folder, warn, on_review)


def _scored_matches(
    experiment: Experiment, folder: Path, warn: Warn, on_review: OnReview
) -> Iterator[ExportedMatch]:
    if NEWER_RUN in experiment.notes:
        warn(NEWER_RUN)
    summary, listed = _scores(experiment, folder, warn, on_review)
    if summary.status != "finished":
        warn(f"{folder} is not finished, so only the rounds that are scored so far are given")
    entrants = {player.id: player for player in experiment.players}
    for match in listed:
        if match.counted:
            yield _match_of_experiment(match, folder, entrants)


def _single_match(folder: Path, warn: Warn, on_review: OnReview) -> ExportedMatch:
    if failure := review_match(folder, on_review):
        warn(review_failed(failure))
    replay = Replay(FileRecord(folder)).to_end()
    scores = {seat: each.score for seat, each in replay.result().players.items()}
    players = {player.id: player for player in replay.setup.players}
    return ExportedMatch(".", folder, scores, players, replay.setup.scored or list(players))


def _scores(
    experiment: Experiment, folder: Path, warn: Warn, on_review: OnReview
) -> tuple[Summary, list[ListedMatch]]:
    """An experiment's summary and matches, from its index if that is enough."""
    expert = experiment.load_game().expert
    # A quick expert judges each match as it is exported, so only the scores are needed here.
    indexed = None if expert and expert.is_slow else indexed_scores(experiment, folder)
    if indexed:
        summary, listed = indexed
        if all((folder / match.folder).exists() for match in listed):
            return summary, listed
    scoring = score_and_review(experiment, folder, on_review)
    if scoring.review_failure:
        warn(review_failed(scoring.review_failure))
    elif any(row.review and row.review.is_pending for row in scoring.scored):
        warn(f"only about the first {WHEN_ASKED:,} of a bot's decisions have a move_cost")
    return scoring.summary(), listed_matches(scoring)


def _match_of_experiment(
    match: ListedMatch, folder: Path, entrants: dict[str, Entrant]
) -> ExportedMatch:
    players: dict[str, Entrant] = {}
    for player in match.players:
        # A puzzle's scripted players are no entrants of the experiment.
        if match.puzzle and not player.is_scored:
            players[player.id] = ScriptEntrant(id=player.name)
        else:
            players[player.id] = entrants[player.name]
    scores = {player.id: player.score for player in match.players}
    seats = [player.id for player in match.players if player.is_scored]
    return ExportedMatch(match.folder, folder / match.folder, scores, players, seats)

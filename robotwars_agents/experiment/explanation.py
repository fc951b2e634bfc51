"""`explain`: the findings on whatever a folder holds. No model is called."""

from contextlib import suppress
from dataclasses import dataclass, field, fields, is_dataclass, replace
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from robotwars_agents.errors import USES_FLAGS
from robotwars_agents.experiment.reviewing import play_trials, score_and_review
from robotwars_agents.experiment.scoring.comparison import Comparison
from robotwars_agents.experiment.scoring.league import merged_notes
from robotwars_agents.experiment.scoring.rounds import review_failed
from robotwars_agents.experiment.spec import Experiment, digest
from robotwars_agents.experiment.storing.folder import shown_experiment
from robotwars_agents.experiment.storing.league import suite_folders
from robotwars_agents.experiment.storing.match_names import current_names
from robotwars_agents.experiment.storing.result_files import (
    INDEX_VERSION,
    game_stamp,
    index_findings,
    stop_reason,
)
from robotwars_agents.files.atomic import replace_whole
from robotwars_agents.files.lock import is_locked
from robotwars_agents.files.stamps import stamp_of
from robotwars_agents.match.record import (
    EVALUATION_FILE,
    MATCHES_FOLDER,
    RECORD_FILE,
    REVIEW_FILE,
    SUITES_FOLDER,
    SUPERSEDED_FOLDER,
    FileRecord,
)
from robotwars_agents.match.replay import Replay
from robotwars_agents.match.setup import release
from robotwars_agents.review.changes import Change
from robotwars_agents.review.findings import Findings, findings_of
from robotwars_agents.review.highlights import highlights_of
from robotwars_agents.review.kept import OnReview, kept_review, review_match, unwatched
from robotwars_agents.review.kept_trials import TRIALS_FILE, KeptTrials
from robotwars_agents.review.review import Example, Review, Reviewer

EXPLANATION_FILE = ".explanation.json"


@dataclass(frozen=True)
class Explanation:
    """The result of `explain`. Only a comparison has `changes`."""

    entrants: list[Findings]
    changes: list[Change]
    matches: int
    out: str
    notes: list[str]


@dataclass(frozen=True)
class FindingsInSuite(Findings):
    """An entrant's findings on one of a league's suites."""

    suite: str = field(kw_only=True)


@dataclass(frozen=True)
class Highlights:
    """The little that is said of a match as soon as it ends."""

    lines: list[str]
    entrants: list[Findings]  # with no leaks that need trials
    out: str


class _StoredExplanation(BaseModel):
    made_from: str
    explanation: Explanation


def explain_folder(folder: Path, on_review: OnReview = unwatched) -> Explanation:
    """Explains the match, the experiment or the league in a folder. Raises BadRecord.

    An experiment's explanation is stored, and is reused until one of its records changes.
    """
    if suites := suite_folders(folder):
        return _explain_league(folder, suites, on_review)
    experiment = shown_experiment(folder)
    if not experiment:
        return _explain_match(folder, on_review)
    with suppress(OSError, ValueError):
        kept = _StoredExplanation.model_validate_json((folder / EXPLANATION_FILE).read_bytes())
        if kept.made_from == _digest_of_inputs(experiment, folder):
            return replace(kept.explanation, out=str(folder))
    return _explain_experiment(experiment, folder, on_review)


def _explain_league(folder: Path, suites: list[Path], on_review: OnReview) -> Explanation:
    by_suite = {suite.name: explain_folder(suite, on_review) for suite in suites}
    entrants: list[Findings] = [
        FindingsInSuite(**vars(_seen_from_league(findings, name)), suite=name)
        for name, explained in by_suite.items()
        for findings in explained.entrants
    ]
    matches = sum(explained.matches for explained in by_suite.values())
    notes = merged_notes({name: explained.notes for name, explained in by_suite.items()})
    return Explanation(entrants, [], matches, str(folder), notes)


def _seen_from_league(found: Any, suite: str) -> Any:
    """A copy of some findings, in which each example's match is a path from the league's folder."""
    if isinstance(found, Example):
        return replace(found, match=f"{SUITES_FOLDER}/{suite}/{found.match}")
    if isinstance(found, list):
        return [_seen_from_league(each, suite) for each in found]
    if is_dataclass(found) and not isinstance(found, type):
        parts = {each.name: getattr(found, each.name) for each in fields(found)}
        return replace(found, **{name: _seen_from_league(it, suite) for name, it in parts.items()})
    return found


def _explain_experiment(experiment: Experiment, folder: Path, on_review: OnReview) -> Explanation:
    scoring = score_and_review(experiment, folder, on_review)
    play_trials(scoring, on_review, is_asked_for=True)
    report = scoring.summary(stop_reason(folder))
    index_findings(folder, scoring, report)
    notes = [f"Only the scored matches are explained: {report.reason}."] if report.reason else []
    changed = report.changes if isinstance(report, Comparison) else []
    explanation = Explanation(report.findings, changed, report.matches, "", notes + report.notes)
    if scoring.complete and not scoring.review_failure and not is_locked(folder):
        kept = _StoredExplanation(
            made_from=_digest_of_inputs(experiment, folder), explanation=explanation
        )
        with suppress(OSError, ValueError):  # The folder may be only for reading.
            replace_whole({folder / EXPLANATION_FILE: [kept.model_dump_json().encode()]})
    return replace(explanation, out=str(folder))


def _digest_of_inputs(experiment: Experiment, folder: Path) -> str:
    """A digest that changes whenever the folder's explanation could."""
    files = [folder / EVALUATION_FILE, folder / TRIALS_FILE]
    for matches in MATCHES_FOLDER, SUPERSEDED_FOLDER:
        for match in sorted(folder.glob(f"{matches}/*")):
            files += [match / RECORD_FILE, match / REVIEW_FILE]
    produced_by = [release(), INDEX_VERSION, game_stamp(experiment.load_game()), USES_FLAGS.get()]
    return digest([produced_by, [stamp_of(file) for file in files]])


def _explain_match(folder: Path, on_review: OnReview) -> Explanation:
    replay, by_name, failures = _review(folder, on_review)
    reviews = {name: [own] for name, own in by_name.items()}
    trials = KeptTrials(replay.game, folder)
    trials.play(reviews, on_review)
    entrants = [
        findings_of(name, replay.game, own, trials.of(name, own)) for name, own in reviews.items()
    ]
    return Explanation(entrants, [], 1, str(folder), replay.result().notes + failures)


def match_highlights(folder: Path, on_review: OnReview) -> Highlights:
    """The highlights of the finished match in this folder."""
    replay, reviews, failures = _review(folder, on_review)
    game = replay.game
    assert game.expert
    entrants = [findings_of(name, game, [own]) for name, own in reviews.items()]
    return Highlights(highlights_of(reviews, game.expert) + failures, entrants, str(folder))


def _review(folder: Path, on_review: OnReview) -> tuple[Replay, dict[str, Review], list[str]]:
    """A match, each player's review by its name, and a note if the expert failed."""
    failure = review_match(folder, on_review)
    replay = Replay(FileRecord(folder))
    reviewer = Reviewer(replay.setup, replay.game, kept=kept_review(replay))
    for step in replay:
        reviewer.add(step)
    names = current_names(folder, replay.setup)
    reviews = {names[player]: own for player, own in reviewer.reviews(replay.outcome).items()}
    notes = [review_failed(failure)] if failure else []
    return replay, reviews, notes

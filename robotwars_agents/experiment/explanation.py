"""`explain`: the findings on whatever a folder holds. No model is called."""

from dataclasses import dataclass
from pathlib import Path

from robotwars_agents.experiment.reviewing import play_trials, score_and_review
from robotwars_agents.experiment.scoring.comparison import Comparison
from robotwars_agents.experiment.scoring.rounds import review_failed
from robotwars_agents.experiment.spec import Experiment
from robotwars_agents.experiment.storing.folder import shown_experiment
from robotwars_agents.experiment.storing.match_names import current_names
from robotwars_agents.experiment.storing.result_files import index_findings, stop_reason
from robotwars_agents.match.record import FileRecord
from robotwars_agents.match.replay import Replay
from robotwars_agents.review.changes import Change
from robotwars_agents.review.findings import Findings, findings_of
from robotwars_agents.review.highlights import highlights_of
from robotwars_agents.review.kept import OnReview, kept_review, review_match, unwatched
from robotwars_agents.review.kept_trials import KeptTrials
from robotwars_agents.review.review import Review, Reviewer


@dataclass(frozen=True)
class Explanation:
    """The result of `explain`. Only a comparison has `changes`."""

    entrants: list[Findings]
    changes: list[Change]
    matches: int
    out: str
    notes: list[str]


@dataclass(frozen=True)
class Highlights:
    """The little that is said of a match as soon as it ends."""

    lines: list[str]
    entrants: list[Findings]  # with no leaks that need trials
    out: str


def explain_folder(folder: Path, on_review: OnReview = unwatched) -> Explanation:
    """Replays the folder's records, one at a time. Raises BadRecord if one differs."""
    experiment = shown_experiment(folder)
    if experiment:
        return _explain_many(experiment, folder, on_review)
    return _explain_match(folder, on_review)


def _explain_many(experiment: Experiment, folder: Path, on_review: OnReview) -> Explanation:
    scoring = score_and_review(experiment, folder, on_review)
    play_trials(scoring, on_review, is_asked_for=True)
    report = scoring.summary(stop_reason(folder))
    index_findings(folder, scoring, report)
    notes = [f"Only the scored matches are explained: {report.reason}."] if report.reason else []
    changed = report.changes if isinstance(report, Comparison) else []
    return Explanation(report.findings, changed, report.matches, str(folder), notes + report.notes)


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
    """Of the finished match in this folder."""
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
    return replay, reviews, [review_failed(failure)] if failure else []

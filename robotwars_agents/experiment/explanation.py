"""`explain`: the findings on whatever a folder holds. No model is called."""

from dataclasses import dataclass
from pathlib import Path

from robotwars_agents.experiment.comparison import Comparison
from robotwars_agents.experiment.match_names import current_names
from robotwars_agents.experiment.result_files import stop_reason
from robotwars_agents.experiment.reviewing import score_and_review
from robotwars_agents.experiment.scoring import review_failed
from robotwars_agents.experiment.spec import Experiment
from robotwars_agents.experiment.store import shown_experiment
from robotwars_agents.match.record import FileRecord
from robotwars_agents.match.replay import Replay
from robotwars_agents.review.findings import Change, Findings, findings_of
from robotwars_agents.review.kept import OnReview, kept_review, review_match, unwatched
from robotwars_agents.review.review import Reviewer


@dataclass(frozen=True)
class Explanation:
    """The result of `explain`. Only a comparison has `changes`."""

    entrants: list[Findings]
    changes: list[Change]
    matches: int
    out: str
    notes: list[str]


def explain_folder(folder: Path, on_review: OnReview = unwatched) -> Explanation:
    """Replays the folder's records, one at a time. Raises BadRecord if one differs."""
    experiment = shown_experiment(folder)
    if experiment:
        return _explain_many(experiment, folder, on_review)
    return _explain_match(folder, on_review)


def _explain_many(experiment: Experiment, folder: Path, on_review: OnReview) -> Explanation:
    report = score_and_review(experiment, folder, on_review).summary(stop_reason(folder))
    notes = [f"Only the scored matches are explained: {report.reason}."] if report.reason else []
    changed = report.changes if isinstance(report, Comparison) else []
    return Explanation(report.findings, changed, report.matches, str(folder), notes + report.notes)


def _explain_match(folder: Path, on_review: OnReview) -> Explanation:
    failure = review_match(folder, on_review)
    replay = Replay(FileRecord(folder))
    reviewer, entrants = Reviewer(replay.setup, replay.game, kept=kept_review(replay)), []
    for step in replay:
        reviewer.add(step)
    names = current_names(folder, replay.setup)
    for player, review in reviewer.reviews(replay.outcome).items():
        entrants.append(findings_of(names[player], replay.game, [review]))
    notes = replay.result().notes + ([review_failed(failure)] if failure else [])
    return Explanation(entrants, [], 1, str(folder), notes)

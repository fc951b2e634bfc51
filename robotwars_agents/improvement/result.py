"""The result of `improve`, read from its folder alone."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from robotwars_agents.experiment.scoring.comparison import Comparison
from robotwars_agents.experiment.scoring.leaderboard import Evaluation
from robotwars_agents.experiment.scoring.rounds import Scoring
from robotwars_agents.experiment.scoring.summary import Summary, provenance_of
from robotwars_agents.experiment.spec import stored_experiment
from robotwars_agents.experiment.statistics.intervals import Interval
from robotwars_agents.experiment.statistics.sequential import Verdict
from robotwars_agents.experiment.storing.store import score_stored
from robotwars_agents.files.text import counted
from robotwars_agents.improvement import stages
from robotwars_agents.improvement.record import (
    CoachFailed,
    Finished,
    ImprovementRecord,
    Proposed,
    SearchEnded,
)
from robotwars_agents.match.lines import KILLED, Stopped
from robotwars_agents.match.provenance import Provenance
from robotwars_agents.match.spending import stages_begun
from robotwars_agents.models.adjustments import describe

IMPROVED_FOLDER = "improved"


@dataclass(frozen=True)
class DraftResult:
    """One draft. Number 0 is the original. `score` and `parent_score` are on the same batch."""

    number: int
    parent: int
    text: str
    is_kept: bool
    why: str
    parent_score: float | None
    score: float | None
    selection_score: float | None


@dataclass(frozen=True)
class Unseen:
    """The original's and the finalist's scores against bots that the search never met."""

    opponents: list[str]
    matches: int
    original: float | None
    original_interval: Interval
    finalist: float | None
    finalist_interval: Interval


@dataclass(frozen=True)
class Improvement:
    """The result of `improve`. With no finalist, nothing was confirmed and `verdict` is None."""

    status: Literal["finished", "stopped"]
    verdict: Verdict | None
    difference: float | None
    raw_difference: float | None
    interval: Interval | None
    warrior: str | None
    calls: int
    cost_usd: float | None
    out: str
    pairs: int
    seed: int
    finalist: int | None
    drafts: list[DraftResult]
    unseen: Unseen | None
    notes: list[str]
    reason: str | None  # why it stopped
    unanswered: int = 0  # those of `calls` that brought no reply


def improved_path(record: ImprovementRecord) -> Path:
    """Where a confirmed warrior is written."""
    return record.folder / IMPROVED_FOLDER / record.task.file_name


def scored_stages(folder: Path) -> dict[Path, Scoring]:
    """Every stage that has been begun, replayed from its records."""
    experiments = {part: stored_experiment(part) for part in stages_begun(folder)}
    return {
        part: score_stored(experiment, part)
        for part, experiment in experiments.items()
        if experiment
    }


def result_of(record: ImprovementRecord) -> Improvement:
    """Replays every match of the folder. Raises BadRecord if one differs."""
    folder = record.folder
    last = record.lines[-1]
    searched = record.last(SearchEnded)
    scored = scored_stages(folder)
    reports = {part: each.summary() for part, each in scored.items()}
    confirmation = reports.get(folder / stages.CONFIRMATION)
    test = confirmation if isinstance(confirmation, Comparison) and confirmation.pairs else None
    finished = last if isinstance(last, Finished) else None
    reason = last.reason if isinstance(last, Stopped) else KILLED
    shown = folder / (stages.CONFIRMATION if test else f"{stages.SELECTION}/0")
    whole = _provenance(record, scored.values())
    notes = _notes(record, scored[shown].own_notes() if shown in scored else [])
    return Improvement(
        status="finished" if finished else "stopped",
        verdict=test.verdict if test else None,
        difference=test.difference if test else None,
        raw_difference=test.raw_difference if test else None,
        interval=test.interval if test else None,
        warrior=str(improved_path(record)) if finished and finished.is_written else None,
        calls=len(record.coach_bills) + sum(each.calls for each in reports.values()),
        cost_usd=_total_cost(record, reports.values()),
        out=str(folder),
        pairs=test.pairs if test else 0,
        seed=record.task.experiment.seed,
        finalist=searched.finalist if searched else None,
        drafts=[
            DraftResult(**each.model_dump(exclude={"type"})) for each in record.drafts.values()
        ],
        unseen=_unseen(reports.get(folder / stages.UNSEEN)),
        notes=[*notes, *whole.notes()],
        reason=None if finished else reason,
        unanswered=whole.unanswered,
    )


def _total_cost(record: ImprovementRecord, reports: Iterable[Summary]) -> float | None:
    """The cost of the stages and the coach. It is None with no calls, or if any cost is unknown."""
    costs = [each.cost_usd for each in reports if each.calls]
    costs += [bill.cost_usd for bill in record.coach_bills]
    if not costs or None in costs:
        return None
    return round(sum(filter(None, costs)), 12)


def _unseen(report: Summary | None) -> Unseen | None:
    if not (isinstance(report, Evaluation) and report.status == "finished"):
        return None
    a, b = sorted(report.leaderboard, key=lambda card: card.id)
    return Unseen(list(a.matchups), a.matches, a.score, a.interval, b.score, b.interval)


def _provenance(record: ImprovementRecord, scored: Iterable[Scoring]) -> Provenance:
    """The provenance of all the stages and the coach, since a server may change between stages."""
    whole = Provenance()
    task = record.task
    for stage in scored:
        part = provenance_of(stage.experiment, stage.rows)
        drafts = {entrant.player.id for entrant in stage.experiment.entrants}
        names = {name: task.original.id if name in drafts else name for name in part.snapshots}
        whole.add(part, names)
    for reply in record.all(Proposed):
        whole.add_reply(task.coach.id, task.coach.model, reply)
    for failure in record.all(CoachFailed):
        if failure.usage:
            whole.add_unanswered(failure.usage)
    return whole


def _notes(record: ImprovementRecord, stage_notes: list[str]) -> list[str]:
    notes = list(record.task.experiment.notes)
    drafts = record.drafts
    if searched := record.last(SearchEnded):
        notes.append(f"The search ended after {counted(len(drafts) - 1, 'draft')}: {searched.why}.")
    if 0 in drafts and drafts[0].why:
        notes.append(f"The original would itself be rejected, since {drafts[0].why}.")
    adjusted = {change for reply in record.all(Proposed) for change in reply.adjusted.items()}
    notes += [f"coach: {describe(*change)}." for change in sorted(adjusted)]
    notes += stage_notes
    last = record.lines[-1]
    if isinstance(last, Finished):
        notes += last.notes
    return notes

"""What the page is sent for an evaluation, a comparison or an improvement."""

from dataclasses import asdict, fields, is_dataclass, replace
from pathlib import Path

from robotwars_agents.errors import InputError
from robotwars_agents.experiment.schedule import Schedule
from robotwars_agents.experiment.scoring.comparison import Comparison, intervals_by_pair
from robotwars_agents.experiment.scoring.leaderboard import Evaluation
from robotwars_agents.experiment.scoring.rounds import UNFINISHED
from robotwars_agents.experiment.spec import Experiment, stored_experiment
from robotwars_agents.experiment.storing.folder import NEWER_RUN, shown_experiment
from robotwars_agents.experiment.storing.result_files import ListedMatch, load_scores, stored_stop
from robotwars_agents.files.text import counted, dollars
from robotwars_agents.improvement.record import ImprovementRecord
from robotwars_agents.improvement.result import result_of
from robotwars_agents.improvement.stages import CONFIRMATION
from robotwars_agents.match.lines import Stopped
from robotwars_agents.match.record import EVALUATION_FILE
from robotwars_agents.players.prompted import prompted_among
from robotwars_agents.report.blocks import (
    Block,
    Chart,
    Diff,
    Headline,
    Medium,
    Note,
    Report,
    Section,
)
from robotwars_agents.report.diff import word_diff
from robotwars_agents.report.history import whole_cost
from robotwars_agents.report.web.frames import Object
from robotwars_agents.report.wording.improvement import improvement_report
from robotwars_agents.report.wording.newer_run import newer_run_in_words
from robotwars_agents.report.wording.results import experiment_report
from robotwars_agents.report.wording.resuming import way_to_resume


def experiment_data(folder: Path, named: Path, *, is_playing: bool) -> Object:
    """The page's data for an evaluation or a comparison.

    `named` is the folder as a command should name it.
    """
    experiment = shown_experiment(folder)
    newest = stored_experiment(folder)
    if not (experiment and newest):
        raise InputError(f"{folder}: no longer holds {EVALUATION_FILE}")
    result, matches = load_scores(experiment, folder)
    data = page_data(_report(experiment, result, matches), result, matches)
    if result.status == "finished" and NEWER_RUN not in result.notes:
        return data | {"status": "finished"}
    if result.status == "stopped":
        total = counted(Schedule(experiment).total, "match")
        most = f"at most {total}" if experiment.stops_at_verdict else total
        data["progress"] = f"{result.matches:,} of {most} scored."
    else:
        data["progress"] = newer_run_in_words(folder, newest, experiment, matches)
        if cost := whole_cost(folder, result.calls, result.cost_usd):
            data["progress"] += f" The folder has spent {dollars(cost)} in all."
    if is_playing:
        return data | {"status": "playing"}
    stop = stored_stop(folder)
    reason = result.reason or UNFINISHED
    resume = way_to_resume(folder, stop, newest.players, named=named, reason=reason)
    return data | {"status": "stopped", "resume": asdict(resume)}


def improvement_data(folder: Path, named: Path, *, is_playing: bool) -> Object:
    """The page's data for an improvement: the drafts, and the confirmation if that has begun."""
    record = ImprovementRecord(folder)
    improvement = result_of(record)
    last = record.lines[-1]
    report = improvement_report(improvement, record.task, is_playing=is_playing)
    data = page_data(report, None, [])
    if experiment := shown_experiment(folder / CONFIRMATION):
        result, matches = load_scores(experiment, folder / CONFIRMATION)
        confirmation = Headline("The confirmation", ["A is the original, and B the finalist."])
        evidence = [*report.evidence, confirmation, *_report(experiment, result, matches).evidence]
        data = page_data(replace(report, evidence=evidence), result, matches)
    if improvement.status == "finished":
        return data | {"status": "finished"}
    drafts = counted(max(0, len(improvement.drafts) - 1), "draft")  # The first is the original.
    pairs = counted(improvement.pairs, "pair")
    data["progress"] = f"{drafts} tried, and {pairs} of the confirmation scored."
    if is_playing:
        return data | {"status": "playing"}
    stop = last if isinstance(last, Stopped) else None
    resume = way_to_resume(folder, stop, record.task.players, named=named)
    return data | {"status": "stopped", "resume": asdict(resume)}


def _report(
    experiment: Experiment, result: Evaluation | Comparison, matches: list[ListedMatch]
) -> Report:
    """The report, with the blocks that need more than the result."""
    report = experiment_report(result, experiment.load_game())
    if not (isinstance(result, Comparison) and result.matches):
        return report
    players = (player for match in matches if match.counted for player in match.players)
    scores = [(player.score or 0) - player.luck for player in players if player.is_scored]
    interval = Chart(
        "interval",
        "The interval, pair by pair",
        {"pairs": intervals_by_pair(scores, experiment), "margin": result.margin},
        f"The line is B minus A, and the band its 95% interval. Within the grey "
        f"±{result.margin:g}, they count as equivalent.",
        is_half=True,
    )
    return replace(report, evidence=[interval, _what_differs(experiment), *report.evidence])


def _what_differs(experiment: Experiment) -> Section:
    texts = [side.system for side in prompted_among(each.player for each in experiment.entrants)]
    lines = [
        line.replace(" -> ", " → ")
        for line in experiment.differences
        if not line.startswith(("personality:\n", "rules:\n"))
    ]
    blocks: list[Block] = [Note(lines)]
    if len(set(texts)) == 2:
        blocks.append(Diff(list(word_diff(*texts)), legend=("Only in A", "Only in B")))
    else:
        blocks.append(Note(["No prompt differs." if lines else "Nothing differs."]))
    return Section("From A to B", blocks, is_half=True)


def page_data(
    report: Report, result: Evaluation | Comparison | None, matches: list[ListedMatch]
) -> Object:
    """A report as the page takes it, with the list of its matches."""
    pairs = result.widest_pairs if isinstance(result, Comparison) else []
    if any(match.puzzle for match in matches):
        round_name = "Puzzle"
    elif isinstance(result, Comparison):
        round_name = "Pair"
    else:
        round_name = "Round"
    return {
        "kind": "report",
        "report": _as_json(replace(report.shown_in(Medium.PAGE), out="")),
        "entrants": [findings.id for findings in result.findings] if result else [],
        "round": round_name,
        "matches": [match.model_dump() for match in matches],
        "first_matches": [Path(str(each)).name for pair in pairs for each in pair.folders],
    }


def _as_json(value: object) -> object:
    """A report or a part of one as JSON. A block gets a `type`, and empty fields are left out."""
    if isinstance(value, list | tuple):
        return list(map(_as_json, value))
    if not is_dataclass(value):
        return value
    data = {}
    for field in fields(value):
        part = getattr(value, field.name)
        if field.name != "media" and part not in (None, ""):
            data[field.name] = _as_json(part)
    if isinstance(value, Block):
        data["type"] = type(value).__name__
    return data

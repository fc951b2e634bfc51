"""`replay`: a record checked against the engine."""

import sys
from pathlib import Path

from robotwars_agents.cli.output import say
from robotwars_agents.cli.results import show, show_match
from robotwars_agents.errors import command
from robotwars_agents.experiment.scoring.league import result_of_plan
from robotwars_agents.experiment.spec import Plan
from robotwars_agents.experiment.storing.league import stored_plan
from robotwars_agents.experiment.storing.match_names import current_names
from robotwars_agents.experiment.storing.result_files import stop_reason
from robotwars_agents.experiment.storing.store import score_stored
from robotwars_agents.improvement.record import ImprovementRecord
from robotwars_agents.improvement.result import result_of
from robotwars_agents.match.control import StepTaken
from robotwars_agents.match.record import FileRecord
from robotwars_agents.match.replay import Replay
from robotwars_agents.report.terminal.live import Transcript
from robotwars_agents.report.wording.improvement import improvement_report
from robotwars_agents.report.wording.league import plan_report


def replay(folder: Path, as_json: bool) -> int:
    """Replays a match, or all of an evaluation's. Raises BadRecord at the first difference."""
    improvement = ImprovementRecord(folder)
    if improvement.lines:
        _replay_improvement(improvement, as_json)
    elif plan := stored_plan(folder):
        _replay_experiments(plan, folder, as_json)
    else:
        _replay_match(folder, as_json)
    return 0


def _replay_improvement(record: ImprovementRecord, as_json: bool) -> None:
    result = result_of(record)
    show(result, improvement_report(result, record.task), as_json)
    say("Every match in the folder replays as recorded.")


def _replay_experiments(plan: Plan, folder: Path, as_json: bool) -> None:
    scorings = [score_stored(experiment, out) for experiment, out in plan.parts]
    summaries = [each.summary(stop_reason(each.out or folder)) for each in scorings]
    result = result_of_plan(plan, summaries)
    show(result, plan_report(result, [each.experiment for each in scorings]), as_json)
    say("Every match in the folder replays as recorded.")
    if faults := [each.fault for each in scorings if each.fault]:
        say(f"The run is stopped: {faults[0]}")
    elif result.reason:
        say(f"Some matches are missing or unfinished. To play them: {command('resume', folder)}")


def _replay_match(folder: Path, as_json: bool) -> None:
    record = Replay(FileRecord(folder))
    for player, name in current_names(folder, record.setup).items():
        if name != player:
            say(f"In this record, {name} is called {player}.")
    transcript = Transcript(record.game, sys.stdout)
    for step in record:
        if not as_json:
            transcript.on_progress(StepTaken(step.line, record.position))
    result = record.result()
    show_match(record, result, as_json)
    if result.reason:
        say(f"The match is stopped: {result.reason}")
    say("Every turn replays as recorded.")

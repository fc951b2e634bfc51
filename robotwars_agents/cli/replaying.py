"""`replay`: a record checked against the engine."""

import sys
from pathlib import Path

from robotwars_agents.cli.output import say
from robotwars_agents.cli.results import show, show_match
from robotwars_agents.errors import command
from robotwars_agents.experiment.spec import Experiment, stored_experiment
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
from robotwars_agents.report.wording.results import experiment_report


def replay(folder: Path, as_json: bool) -> int:
    """Replays a match, or all of an evaluation's. Raises BadRecord at the first difference."""
    improvement = ImprovementRecord(folder)
    if improvement.lines:
        _replay_improvement(improvement, as_json)
    elif experiment := stored_experiment(folder):
        _replay_experiment(experiment, folder, as_json)
    else:
        _replay_match(folder, as_json)
    return 0


def _replay_improvement(record: ImprovementRecord, as_json: bool) -> None:
    result = result_of(record)
    show(result, improvement_report(result, record.task), as_json)
    say("Every match that is there replays as recorded.")


def _replay_experiment(experiment: Experiment, folder: Path, as_json: bool) -> None:
    scoring = score_stored(experiment, folder)
    summary = scoring.summary(stop_reason(folder))
    show(summary, experiment_report(summary, scoring.game), as_json)
    say("Every match that is there replays as recorded.")
    if scoring.fault:
        say(f"It is stopped: {scoring.fault}")
    elif summary.reason:
        say(f"Some are missing or unfinished: {command('resume', folder)}")


def _replay_match(folder: Path, as_json: bool) -> None:
    record = Replay(FileRecord(folder))
    for player, name in current_names(folder, record.setup).items():
        if name != player:
            say(f"{player} is {name}")
    transcript = Transcript(record.game, sys.stdout)
    for step in record:
        if not as_json:
            transcript.on_progress(StepTaken(step.line, record.position))
    result = record.result()
    show_match(record, result, as_json)
    if result.reason:
        say(f"The match is stopped: {result.reason}")
    say("Every turn replays as recorded.")

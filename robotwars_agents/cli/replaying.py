"""`replay`: a record checked against the engine."""

import sys
from pathlib import Path

from robotwars_agents.cli.output import say
from robotwars_agents.cli.results import show_result
from robotwars_agents.match.record import FileRecord
from robotwars_agents.match.replay import Replay
from robotwars_agents.match.watcher import Watcher
from robotwars_agents.views.transcript import Transcript


def replay(folder: Path, as_json: bool) -> int:
    record = Replay(FileRecord(folder))
    for player in record.setup.players:
        if player.entrant:
            say(f"{player.id} is {player.entrant}")
    view = Watcher() if as_json else Transcript(record.game, sys.stdout)
    for step in record:
        view.stepped(step.line, record.position)
    result = record.result()
    show_result(result, record.outcome, as_json)
    if result.reason:
        say(f"The match is stopped: {result.reason}")
    say("Every turn replays as recorded.")
    return 0

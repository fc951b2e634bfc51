"""`run` and `resume`: a match played in front of the user."""

import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from rich.console import Console
from rich.live import Live

from robotwars_agents.cli.attending import attend, get_ready, new_folder, tell_of_stop
from robotwars_agents.cli.output import warn
from robotwars_agents.cli.results import show_result
from robotwars_agents.match.arena import Arena
from robotwars_agents.match.match import Match
from robotwars_agents.match.record import FileRecord
from robotwars_agents.match.setup import Plan
from robotwars_agents.match.watcher import Watcher
from robotwars_agents.models.limits import Limits
from robotwars_agents.views.live import LiveBoard
from robotwars_agents.views.person import Person, has_person
from robotwars_agents.views.transcript import Transcript


def run(plan: Plan, limits: Mapping[str, object], out: Path | None, as_json: bool) -> int:
    setup, out = plan.set_up(Limits().but(limits), warn), out or new_folder()
    with Arena(warn) as arena:
        arena.admit(setup.players, setup.limits, plan.listed)
        with Match.begin(setup, FileRecord(out), arena) as match:
            return _play(match, arena, out, as_json)


def resume(folder: Path, limits: Mapping[str, object], models: Path | None, as_json: bool) -> int:
    with Arena(warn) as arena, Match.reopen(FileRecord(folder), arena) as match:
        match.readmit(limits, models)
        return _play(match, arena, folder, as_json)


def _play(match: Match, arena: Arena, out: Path, as_json: bool) -> int:
    if match.outcome:
        result = match.conclude()
    else:
        players = match.setup.players
        get_ready(arena, f"{len(players)} players", players, match.setup.seed, out)
        with _view(match, as_json) as view:
            result = attend(arena, lambda tracing: match.play(tracing, view))
    show_result(result, match.outcome, as_json)
    return 0 if result.status == "finished" else tell_of_stop(arena, out)


@contextmanager
def _view(match: Match, as_json: bool) -> Iterator[Watcher]:
    stream = sys.stderr if as_json else sys.stdout
    if has_person(match.setup.players):
        yield Person(match.game, match.setup.players, stream)
        return
    console = Console(file=stream)
    if not stream.isatty() or console.is_dumb_terminal:
        yield Transcript(match.game, stream)
        return
    board = LiveBoard(match.game, [player.id for player in match.setup.players], match.position)
    with Live(board, console=console, refresh_per_second=5):
        yield board
        board.asking([])

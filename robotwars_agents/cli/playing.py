"""`run` and `resume`: a match played in front of the user."""

import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from rich.console import Console
from rich.live import Live

from robotwars_agents.cli.attending import attend, get_ready, new_folder, tell_of_stop
from robotwars_agents.cli.output import warn
from robotwars_agents.cli.results import show_result
from robotwars_agents.errors import InputError
from robotwars_agents.match.arena import Arena
from robotwars_agents.match.match import Match
from robotwars_agents.match.record import FileRecord
from robotwars_agents.match.setup import Plan
from robotwars_agents.match.watcher import Watcher
from robotwars_agents.models.limits import Limits
from robotwars_agents.pilots.bot_files import bring_back
from robotwars_agents.views.live import LiveBoard
from robotwars_agents.views.person import Person, has_person
from robotwars_agents.views.transcript import Transcript

_LONGEST_DELAY = 3600


@dataclass(frozen=True)
class Show:
    as_json: bool
    delay: float | None
    animate: bool

    def __post_init__(self) -> None:
        if not 0 <= (self.delay or 0) <= _LONGEST_DELAY:
            raise InputError(f"--delay should be from 0 to {_LONGEST_DELAY} seconds")


def run(plan: Plan, limits: Mapping[str, object], out: Path | None, show: Show) -> int:
    setup, out = plan.set_up(Limits().but(limits), warn), out or new_folder()
    with Arena(warn) as arena:
        arena.admit(setup.players, setup.limits, plan.listed)
        with Match.begin(setup, FileRecord(out), arena) as match:
            return _play(match, arena, out, show)


def resume(
    folder: Path, limits: Mapping[str, object], models: Path | None, bots: list[Path], show: Show
) -> int:
    with Arena(warn) as arena, Match.reopen(FileRecord(folder), arena) as match:
        bring_back(match.setup.players, bots)
        match.readmit(limits, models)
        return _play(match, arena, folder, show)


def _play(match: Match, arena: Arena, out: Path, show: Show) -> int:
    if match.outcome:
        result = match.conclude()
    else:
        players = match.setup.players
        get_ready(arena, f"{len(players)} players", players, match.setup.seed, out)
        with _view(match, show) as view:
            result = attend(arena, lambda tracing: match.play(tracing, view))
    show_result(result, match.outcome, show.as_json)
    return 0 if result.status == "finished" else tell_of_stop(arena, out, match.setup.players)


@contextmanager
def _view(match: Match, show: Show) -> Iterator[Watcher]:
    stream = sys.stderr if show.as_json else sys.stdout
    if has_person(match.setup.players):
        yield Person(match.game, match.setup.players, stream)
        return
    console = Console(file=stream)
    if not (show.animate and stream.isatty()) or console.is_dumb_terminal:
        transcript = Transcript(match.game, stream)
        transcript.delay = show.delay or 0
        yield transcript
        return
    board = LiveBoard(match.game, [player.id for player in match.setup.players], match.position)
    board.delay = match.game.pace if show.delay is None else show.delay
    with Live(board, console=console, refresh_per_second=15 if board.delay else 5):
        yield board
        board.asking([])

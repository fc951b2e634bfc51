"""Who follows a match as it is played: the terminal, the browser and the announcer."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from rich.console import Console
from rich.live import Live

from robotwars_agents.cli.output import say, warn
from robotwars_agents.cli.viewing import open_browser, serve_until_interrupted
from robotwars_agents.errors import InputError
from robotwars_agents.files.folders import shipped
from robotwars_agents.games.protocol import AnyGame
from robotwars_agents.match.arena import Arena
from robotwars_agents.match.match import Match
from robotwars_agents.match.watcher import Watcher
from robotwars_agents.models.models_file import ModelsFile
from robotwars_agents.pilots.entrant import Entrant
from robotwars_agents.views.announcer import Announcer, hire
from robotwars_agents.views.live import LiveBoard
from robotwars_agents.views.person import Person, has_person
from robotwars_agents.views.transcript import Transcript
from robotwars_agents.views.web.seat import Seat
from robotwars_agents.views.web.server import Server
from robotwars_agents.views.web.sites import MatchSite

_LONGEST_DELAY = 3600
_LAST_LOOK_SECONDS = 3


@dataclass(frozen=True)
class Show:
    as_json: bool
    delay: float | None
    animate: bool
    port: int | None
    announcer: str | None  # Empty means the shipped one.
    model: str | None

    def __post_init__(self) -> None:
        if not 0 <= (self.delay or 0) <= _LONGEST_DELAY:
            raise InputError(f"--delay should be from 0 to {_LONGEST_DELAY} seconds")


class Audience:
    """Made before the record is, so that whatever is wrong with the flags costs nothing."""

    def __init__(
        self, show: Show, game: AnyGame, players: Sequence[Entrant], listed: ModelsFile
    ) -> None:
        self._show, self._held, self._has_person = show, ExitStack(), has_person(players)
        self._seat = Seat(game, players) if show.port is not None and self._has_person else None
        self._voice = None
        if show.announcer is not None:
            spec = show.announcer or str(shipped("warriors") / "_announcer.md")
            self._voice = hire(spec, game, show.model, listed, warn)
        self._server = None if show.port is None else self._held.enter_context(Server(show.port))
        self._site: MatchSite | None = None
        self._announcer: Announcer | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._held.close()

    def gather(self, match: Match, arena: Arena, out: Path) -> None:
        if self._server:
            self._site = MatchSite(out, self._seat)
            self._held.enter_context(self._server.serving(self._site))
            open_browser(self._server.url)
        if self._voice and not match.outcome:
            announcer = Announcer(
                self._voice, out, match.steps, arena.client.limits, arena.listed, warn
            )
            self._announcer = self._held.enter_context(closing(announcer))

    @contextmanager
    def watching(self, match: Match) -> Iterator[Watcher]:
        with self._terminal(match) as watcher:
            if self._announcer:
                self._announcer.on_call = watcher.announced
            yield watcher
        if self._announcer and match.outcome:
            self._announcer.on_call = lambda turn, text: say(f"Announcer, turn {turn}: {text}")

    def disperse(self, *, is_finished: bool) -> None:
        """Called once the result has been shown."""
        if self._announcer and is_finished:
            self._announcer.hear_out()
        if self._site and is_finished and sys.stderr.isatty() and not self._show.as_json:
            serve_until_interrupted()
        elif self._site and self._site.is_watched:
            self._site.end_was_seen.clear()
            with suppress(KeyboardInterrupt):
                self._site.end_was_seen.wait(_LAST_LOOK_SECONDS)

    @contextmanager
    def _terminal(self, match: Match) -> Iterator[Watcher]:
        show, game, players = self._show, match.game, match.setup.players
        stream = sys.stderr if show.as_json else sys.stdout
        console = Console(file=stream)
        if self._has_person:
            yield self._seat or Person(game, players, stream)
        elif not (show.animate and stream.isatty()) or console.is_dumb_terminal:
            transcript = Transcript(game, stream)
            transcript.delay = show.delay or 0
            yield transcript
        else:
            board = LiveBoard(game, [player.id for player in players], match.position)
            board.delay = game.pace if show.delay is None else show.delay
            with Live(board, console=console, refresh_per_second=15 if board.delay else 5):
                yield board
                board.asking([])

"""A person who plays at the terminal: their own view of the game, and a line to type on."""

import asyncio
import os
import sys
from collections.abc import Sequence
from typing import TextIO

from rich.console import Console
from rich.text import Text

from robotwars_agents.errors import Stop
from robotwars_agents.files.text import printable, printable_block
from robotwars_agents.match.control import Planned, StepTaken
from robotwars_agents.models.threads import in_own_thread
from robotwars_agents.players.entrant import Entrant
from robotwars_agents.players.player import Question
from robotwars_agents.report.board import board, board_size, player_styles


class TerminalPlayer:
    """Shows a `human` their own view and reads their reply. It does nothing in other matches."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self._keyboard = asyncio.Lock()
        self._playing: list[str] = []
        self._knows_rules = False

    def on_progress(self, event: object) -> None:
        if isinstance(event, Planned):
            self._prepare(event)
        elif self._playing and isinstance(event, StepTaken):
            self._say_who_is_out(event)

    def _prepare(self, planned: Planned) -> None:
        people = people_among(planned.players)
        if not people:
            return
        self._game = planned.game
        self._console = Console(file=self._stream, soft_wrap=True)
        ids = [player.id for player in planned.players]
        self._colours = player_styles(planned.game, ids, planned.start)
        self._playing = list(people)

    def _say_who_is_out(self, event: StepTaken) -> None:
        panel = self._game.draw(event.position, event.step.events).panel
        out = {player for player, gauge in panel.items() if gauge.value is None}
        for player in self._playing.copy():
            if player in out:
                self._playing.remove(player)
                self._say(f"\n{player} is out on turn {event.step.turn}.", "bold")

    async def ask(self, question: Question) -> str:
        async with self._keyboard:
            if question.problem:
                self._say(f"Try again: {question.problem}.", "yellow")
            elif question.saying:
                self._say("That will be said with your action.", "dim")
            else:
                self._show(question)
            self._console.print(Text(f"{printable(question.player)}> ", "bold"), end="")
            try:
                await _line_typed()
                return await in_own_thread(input)
            except (EOFError, OSError, RuntimeError, UnicodeDecodeError):
                self._console.print()
                raise Stop(f"{question.player}: the input ended") from None

    def _show(self, question: Question) -> None:
        if not self._knows_rules:
            self._say(f"\n{question.rules}")
            if question.talk:
                self._say(f"\n{question.how_to_talk}")
            self._knows_rules = True
        drawing = self._game.draw_observation(question.observation)
        self._say(f"\n{drawing.caption}", "bold")
        if drawing.rows and board_size(drawing)[0] <= self._console.width:
            self._console.print(board(drawing, self._colours))
            key = (f"{look.symbol} {name}" for name, look in self._colours.items())
            self._say("   ".join(key), "dim")
        self._say(question.report)

    def _say(self, text: str, style: str = "") -> None:
        self._console.print(Text(printable_block(text), style))


async def _line_typed() -> None:
    """Waits until a line has been typed, without reading it.

    A thread that was left in `input` after Ctrl-C would swallow the calling program's next line.
    """
    if os.name == "posix" and sys.stdin and sys.stdin.isatty():
        loop = asyncio.get_running_loop()
        typed = asyncio.Event()
        loop.add_reader(sys.stdin, typed.set)
        try:
            await typed.wait()
        finally:
            loop.remove_reader(sys.stdin)


def people_among(players: Sequence[Entrant]) -> tuple[str, ...]:
    """The ids of the `human` entrants."""
    return tuple(player.id for player in players if player.is_person)

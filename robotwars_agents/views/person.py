"""A person's seat at the terminal: their own view of the game, and a line to type on."""

import asyncio
import os
import sys
from collections.abc import Sequence
from typing import TextIO

from rich.console import Console
from rich.text import Text

from robotwars_agents.errors import Stop
from robotwars_agents.files.text import printable, printable_block
from robotwars_agents.games.protocol import AnyGame, Json
from robotwars_agents.match.lines import Stepped
from robotwars_agents.match.watcher import Watcher
from robotwars_agents.models.threads import in_own_thread
from robotwars_agents.pilots.asking import Question
from robotwars_agents.pilots.entrant import Entrant
from robotwars_agents.views.board import board, board_size, liveries


class Person(Watcher):
    """Takes the live board's place, which would give the others away."""

    def __init__(self, game: AnyGame, players: Sequence[Entrant], stream: TextIO) -> None:
        self._game, self._console = game, Console(file=stream, soft_wrap=True)
        self._colours = liveries(game, [player.id for player in players])
        self._playing = [player.id for player in players if player.kind == "human"]
        self._knows_rules = False
        self._keyboard = asyncio.Lock()

    async def ask(self, question: Question) -> str:
        async with self._keyboard:
            if question.problem:
                self._say(f"Try again: {question.problem}.", "yellow")
            else:
                self._show(question)
            self._console.print(Text(f"{printable(question.player)}> ", "bold"), end="")
            try:
                await _line_typed()
                return await in_own_thread(input)
            except (EOFError, OSError, RuntimeError, UnicodeDecodeError):
                self._console.print()
                raise Stop(f"{question.player}: the input ended") from None

    def stepped(self, step: Stepped, position: Json) -> None:
        panel = self._game.draw(position, step.events).panel
        for player in [player for player in self._playing if panel[player].value is None]:
            self._playing.remove(player)
            self._say(f"\n{player} is out on turn {step.turn}.", "bold")

    def _show(self, question: Question) -> None:
        if not self._knows_rules:
            self._say(f"\n{question.rules}")
            self._knows_rules = True
        drawing = self._game.sketch(question.observation)
        self._say(f"\n{drawing.caption}", "bold")
        if board_size(drawing)[0] <= self._console.width:
            self._console.print(board(drawing, self._colours))
            self._say(
                "   ".join(f"{livery.symbol} {name}" for name, livery in self._colours.items()),
                "dim",
            )
        self._say(question.report)

    def _say(self, text: str, style: str = "") -> None:
        self._console.print(Text(printable_block(text), style))


async def _line_typed() -> None:
    """A thread left in `input` by Ctrl-C would swallow the next line meant for the program."""
    if os.name == "posix" and sys.stdin and sys.stdin.isatty():
        loop, typed = asyncio.get_running_loop(), asyncio.Event()
        loop.add_reader(sys.stdin, typed.set)
        try:
            await typed.wait()
        finally:
            loop.remove_reader(sys.stdin)


def has_person(players: Sequence[Entrant]) -> bool:
    return any(player.kind == "human" for player in players)

"""A match as it is played: a live board on a terminal, or plain lines for a pipe or a log."""

import time
from collections import deque
from collections.abc import Sequence
from typing import TextIO

from rich.console import Console, ConsoleOptions, RenderResult
from rich.measure import Measurement
from rich.table import Table
from rich.text import Text

from robotwars_agents.files.text import printable
from robotwars_agents.games.protocol import AnyGame, Decision, Json
from robotwars_agents.match.control import Asking, Decided, StepTaken
from robotwars_agents.report.board import board, board_size, panel, player_styles

_RECENT_LINES = 6  # of talk and narration, under the board
_NOTICEABLE_SECONDS = 2  # A shorter wait is shown with no number.


class LiveBoard:
    """The board as a Rich renderable. Rich's thread draws it, so it never slows the match."""

    def __init__(self, game: AnyGame, players: Sequence[str], position: Json) -> None:
        self._game = game
        self._colours = player_styles(game, players, position)
        # A position and the events that led to it. As one value, they are never drawn mismatched.
        self._scene: tuple[Json, list[Json]] = (position, [])
        self._last_decisions: dict[str, Decision] = {}
        self._comment = ""
        self._thinking: set[str] = set()
        self._asked_at = time.monotonic()
        self._recent_lines: deque[str] = deque(maxlen=_RECENT_LINES)

    def on_progress(self, event: object) -> None:
        match event:
            case Asking(players):
                self._asked_at = time.monotonic()
                self._thinking = set(players)
            case Decided(player):
                self._thinking = self._thinking - {player}
            case StepTaken(step, position):
                self._scene = (position, step.events)
                self._last_decisions = self._last_decisions | step.decisions
                told = [speech.in_words for speech in step.said]
                told += filter(None, map(self._game.narrate, step.events))
                self._recent_lines.extend(
                    [printable(f"{step.turn:>3}  {sentence}") for sentence in told]
                )

    def announced(self, turn: int, text: str) -> None:
        self._comment = printable(f"Announcer, turn {turn}: {text}")

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        drawing = self._game.draw(*self._scene)
        players = panel(drawing, self._colours, {name: self._doing(name) for name in self._colours})
        width, height = board_size(drawing)
        spare_rows = console.height - 4
        outcome = self._game.outcome(self._scene[0])
        ended = printable(f". {outcome.summary}") if outcome else ""
        yield Text(drawing.caption + ended, "bold", no_wrap=True, overflow="ellipsis")
        yield Text()
        if width > options.max_width or height > spare_rows:
            yield Text(f"The board needs {width} columns and {height + 4} rows.", "dim")
            yield players
            spare_rows -= 1 + len(self._colours)
        elif width + 3 + Measurement.get(console, options, players).maximum <= options.max_width:
            beside = Table.grid(padding=(0, 3))
            beside.add_row(board(drawing, self._colours), players)
            yield beside
            spare_rows -= max(height, len(self._colours))
        else:
            yield board(drawing, self._colours)
            yield Text()
            yield players
            spare_rows -= height + 1 + len(self._colours)
        yield Text()
        if self._comment:
            yield Text(self._comment, "italic")
            spare_rows -= 1 + len(self._comment) // options.max_width
        for sentence in list(self._recent_lines)[-max(1, spare_rows) :]:
            yield Text(sentence, no_wrap=True, overflow="ellipsis")

    def _doing(self, player: str) -> Text:
        """A player's last action and any wait, at a fixed width so that the layout stays still."""
        action = printable(str(self._last_decisions.get(player, "")))
        seconds = time.monotonic() - self._asked_at
        if player not in self._thinking:
            doing = ""
        elif seconds >= _NOTICEABLE_SECONDS:
            doing = f"thinking {seconds:.0f} s"
        else:
            doing = "thinking"
        return Text.assemble(f"{action:<15.22} ", (f"{doing:<14}", "italic dim"))


class Transcript:
    """Prints each step as it is taken."""

    def __init__(self, game: AnyGame, stream: TextIO) -> None:
        self._game = game
        self._stream = stream
        self._turn: int | None = None

    def announced(self, turn: int, text: str) -> None:
        self._write([f"  Announcer, turn {turn}: {text}"])

    def on_progress(self, event: object) -> None:
        if not isinstance(event, StepTaken):
            return
        step, position = event
        panel = self._game.draw(position, step.events).panel
        width = max(map(len, panel), default=0)
        lines = [] if step.turn == self._turn else [f"Turn {step.turn}"]
        for player, decision in step.decisions.items():
            if player not in panel:  # The events say what a player with no gauge did.
                continue
            value = panel[player].value
            gauge = "out" if value is None else f"{panel[player].unit} {value}"
            lines.append(f"  {player:<{width}}  {decision!s:<20}  {gauge}")
        lines += [f"  > {speech.in_words}" for speech in step.said]
        lines += [f"  - {told}" for told in map(self._game.narrate, step.events) if told]
        self._write(lines)
        self._turn = step.turn

    def _write(self, lines: list[str]) -> None:
        # In one piece, or the announcer's thread could cut in.
        self._stream.write("".join(f"{printable(line)}\n" for line in lines))
        self._stream.flush()

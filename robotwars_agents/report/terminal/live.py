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

_PLAY_BY_PLAY = 6
_NOTICEABLE_SECONDS = 2


class LiveBoard:
    """The board as a Rich renderable. Rich's thread draws it, so it never slows the match."""

    def __init__(self, game: AnyGame, players: Sequence[str], position: Json) -> None:
        self._game, self._colours = game, player_styles(game, players, position)
        self._scene: tuple[Json, list[Json]] = (position, [])
        self._last: dict[str, Decision] = {}
        self._comment = ""
        self._thinking: set[str] = set()
        self._asked_at = time.monotonic()
        self._told: deque[str] = deque(maxlen=_PLAY_BY_PLAY)

    def on_progress(self, event: object) -> None:
        match event:
            case Asking(players):
                self._thinking, self._asked_at = set(players), time.monotonic()
            case Decided(player):
                self._thinking = self._thinking - {player}
            case StepTaken(step, position):
                self._scene, self._last = (position, step.events), self._last | step.decisions
                told = [speech.in_words for speech in step.said]
                told += filter(None, map(self._game.narrate, step.events))
                self._told.extend([printable(f"{step.turn:>3}  {sentence}") for sentence in told])

    def announced(self, turn: int, text: str) -> None:
        self._comment = printable(f"Announcer, turn {turn}: {text}")

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        drawing = self._game.draw(*self._scene)
        players = panel(drawing, self._colours, {name: self._doing(name) for name in self._colours})
        width, height = board_size(drawing)
        spare = console.height - 4
        outcome = self._game.outcome(self._scene[0])
        ended = printable(f". {outcome.summary}") if outcome else ""
        yield Text(drawing.caption + ended, "bold", no_wrap=True, overflow="ellipsis")
        yield Text()
        if width > options.max_width or height > spare:
            yield Text(f"The board needs a window of {width} by {height + 4}.", "dim")
            yield players
            spare -= 1 + len(self._colours)
        elif width + 3 + Measurement.get(console, options, players).maximum <= options.max_width:
            beside = Table.grid(padding=(0, 3))
            beside.add_row(board(drawing, self._colours), players)
            yield beside
            spare -= max(height, len(self._colours))
        else:
            yield from (board(drawing, self._colours), Text(), players)
            spare -= height + 1 + len(self._colours)
        yield Text()
        if self._comment:
            yield Text(self._comment, "italic")
            spare -= 1 + len(self._comment) // options.max_width
        for sentence in list(self._told)[-max(1, spare) :]:
            yield Text(sentence, no_wrap=True, overflow="ellipsis")

    def _doing(self, player: str) -> Text:
        # Of a fixed width, so that the layout does not jump from frame to frame.
        action = printable(str(self._last.get(player, "")))
        seconds = time.monotonic() - self._asked_at
        doing = f"thinking {seconds:.0f} s" if seconds >= _NOTICEABLE_SECONDS else "thinking"
        doing = doing if player in self._thinking else ""
        return Text.assemble(f"{action:<15.22} ", (f"{doing:<14}", "italic dim"))


class Transcript:
    """Prints each step as it is taken."""

    def __init__(self, game: AnyGame, stream: TextIO) -> None:
        self._game, self._stream = game, stream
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
        for player in filter(panel.__contains__, step.decisions):  # Events tell of the others.
            decision, value = step.decisions[player], panel[player].value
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

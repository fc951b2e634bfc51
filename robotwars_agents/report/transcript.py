"""A match as plain lines, for a pipe or a log."""

from typing import TextIO

from robotwars_agents.files.text import printable
from robotwars_agents.games.protocol import AnyGame
from robotwars_agents.match.control import StepTaken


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
        lines += [f"  - {told}" for told in map(self._game.narrate, step.events) if told]
        self._write(lines)
        self._turn = step.turn

    def _write(self, lines: list[str]) -> None:
        # In one piece, or the announcer's thread could cut in.
        self._stream.write("".join(f"{printable(line)}\n" for line in lines))
        self._stream.flush()

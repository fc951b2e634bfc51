"""A game's drawing as terminal text. Letters tell the players apart, so colour is only a help."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import cycle
from string import ascii_uppercase, digits

from rich.table import Table
from rich.text import Text

from robotwars_agents.files.text import printable, printable_block
from robotwars_agents.games.drawing import Cell, Drawing, Gauge
from robotwars_agents.games.protocol import AnyGame, Json

_COLOURS = ("#ff6b6b", "#4dabf7", "#51cf66", "#fcc419", "#cc5de8", "#22b8cf", "#ff922b", "#f783ac")
_BAR_WIDTH = 10
_LONGEST_TEXT = 3  # in a cell


@dataclass(frozen=True)
class PlayerStyle:
    """The letter and the colour that stand for a player."""

    symbol: str
    colour: str


def player_styles(game: AnyGame, players: Sequence[str], position: Json) -> dict[str, PlayerStyle]:
    """Gives each player its seat's letter, or else the first of its name that is still free."""
    free = list(ascii_uppercase + digits)
    styles = {}
    for player, name, colour in zip(players, game.letters(position) or players, cycle(_COLOURS)):
        symbol = next((letter for letter in [*name.upper(), *free] if letter in free), "@")
        free = [letter for letter in free if letter != symbol]
        styles[player] = PlayerStyle(symbol, colour)
    return styles


def board_size(drawing: Drawing) -> tuple[int, int]:
    """The columns and rows of text that the board takes."""
    if not drawing.rows:
        lines = drawing.text.split("\n")
        return max(map(len, lines)), len(lines)
    across = _cell_width(drawing) * len(drawing.columns)
    return max(map(len, drawing.rows)) + 1 + across, len(drawing.rows) + 1


def board(drawing: Drawing, colours: Mapping[str, PlayerStyle]) -> Text:
    """The board, with its rows and columns labelled, or the text that stands for it."""
    if not drawing.rows:
        return Text(printable_block(drawing.text), no_wrap=True)
    margin = max(map(len, drawing.rows))
    width = _cell_width(drawing)
    text = Text(no_wrap=True)
    for row, label in enumerate(drawing.rows):
        text.append(f"{label:>{margin}} ", "dim")
        for column in range(len(drawing.columns)):
            face, style = _cell(drawing, (column, row), colours)
            left = (width - len(face)) // 2
            text.append(" " * left).append(face, style).append(" " * (width - left - len(face)))
        text.append("\n")
    labels = "".join(f"{label:^{width}}" for label in drawing.columns)
    return text.append(" " * (margin + 1) + labels, "dim")


def _cell_width(drawing: Drawing) -> int:
    return 2 + max(map(len, drawing.regions.values()), default=1)


def _cell(drawing: Drawing, cell: Cell, colours: Mapping[str, PlayerStyle]) -> tuple[str, str]:
    """A cell's text, and its Rich style."""
    owner = drawing.territory.get(cell)
    mark = drawing.marks.get(cell)
    piece = drawing.pieces.get(cell)
    if piece and piece.player not in colours:
        return printable(piece.player[:_LONGEST_TEXT]), ""
    if piece:
        look = colours[piece.player]
        left, right = "[]" if owner == piece.player else "  "
        face = f"{left}{look.symbol}{piece.label}{mark or right}"
        return face, f"bold black on {look.colour}"
    if owner:
        return f"░{mark or colours[owner].symbol.lower()}░", colours[owner].colour
    if mark:
        return mark, "bold"
    return drawing.regions.get(cell, "·"), "dim"


def panel(drawing: Drawing, colours: Mapping[str, PlayerStyle], doing: Mapping[str, Text]) -> Table:
    """The list of players, each with its gauge and what it is doing."""
    table = Table.grid(padding=(0, 1))
    table.add_column(no_wrap=True)
    table.add_column(no_wrap=True)
    if drawing.panel:
        table.add_column(no_wrap=True)
        table.add_column(no_wrap=True, justify="right", min_width=3)
        table.add_column(no_wrap=True, min_width=9)
    table.add_column(no_wrap=True)
    for player, look in colours.items():
        gauge = drawing.panel.get(player)
        gauge_cells = _gauge(gauge, look.colour) if gauge else ()
        table.add_row(
            Text(f" {look.symbol} ", f"bold black on {look.colour}"),
            Text(_shortened(printable(player))),
            *gauge_cells,
            doing.get(player, ""),
            style="dim" if gauge and gauge.value is None else None,
        )
    return table


def _shortened(name: str) -> str:
    """Cuts the middle out of a long name, since variants of a warrior differ at the end."""
    return name if len(name) <= 20 else f"{name[:10]}…{name[-9:]}"


def _gauge(gauge: Gauge, colour: str) -> tuple[Text, str, Text]:
    """A gauge's bar, value and note."""
    rounded_up = -(-(gauge.value or 0) * _BAR_WIDTH // gauge.full)
    filled = min(_BAR_WIDTH, rounded_up)
    bar = Text.assemble(("█" * filled, colour), ("─" * (_BAR_WIDTH - filled), "dim"))
    value = "" if gauge.value is None else str(gauge.value)
    return bar, value, Text(gauge.note, "dim")

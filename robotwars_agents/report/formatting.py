"""Numbers and tables as every terminal report shows them."""

from rich import box
from rich.table import Table
from rich.text import Text

from robotwars_agents.files.text import printable
from robotwars_agents.games.protocol import AnyGame

_SETTINGS_LISTED = 6


def table(*headings: str, text_columns: int = 1) -> Table:
    """An empty table, with text columns to the left and then numbers to the right."""
    made = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for index, heading in enumerate(headings):
        justify = "left" if index < text_columns else "right"
        made.add_column(plain(heading), justify=justify, overflow="fold")  # type: ignore[arg-type]
    return made


def plain(text: str, style: str = "") -> Text:
    """Text that is shown as it is, with no markup or control character obeyed."""
    return Text(printable(text), style)


def number(value: float | None, form: str = ".2f") -> str:
    """A formatted number, or a dash for None."""
    return "-" if value is None else format(value, form)


def span(interval: tuple[float, float] | None, form: str = ".2f") -> str:
    """An interval as "0.25 to 0.75", or a dash for None."""
    return f"{interval[0]:{form}} to {interval[1]:{form}}" if interval else "-"


def settings_line(game: AnyGame) -> str:
    """A game's settings. If it has many, only those that were changed."""
    settings, usual = (each.model_dump(mode="json") for each in (game.settings, game.Settings()))
    is_few = len(usual) <= _SETTINGS_LISTED
    listed = (
        f"{key} {value}" for key, value in settings.items() if is_few or value != usual.get(key)
    )
    return ", ".join(listed) or "the standard settings"

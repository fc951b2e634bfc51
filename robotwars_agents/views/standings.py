"""The table at the end of a match."""

from rich import box
from rich.table import Table
from rich.text import Text

from robotwars_agents.files.text import printable
from robotwars_agents.match.result import Result


def standings(result: Result) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    table.add_column("Rank", justify="right")
    table.add_column("Player", overflow="fold")
    for heading in ("Score", "Decisions", "Invalid", "Tokens in", "Tokens out", "Cost"):
        table.add_column(heading, justify="right", no_wrap=True)
    for name, player in result.players.items():
        table.add_row(
            str(player.rank or "-"),
            Text(printable(name)),
            "-" if player.score is None else f"{player.score:.2f}",
            f"{player.decisions:,}",
            f"{player.invalid:,}",
            f"{player.input_tokens:,}",
            f"{player.output_tokens:,}",
            _dollars(player.cost_usd),
        )
    return table


def _dollars(cost: float | None) -> str:
    if cost is None:
        return "unknown"
    if 0 < cost < 0.0001:
        return "<$0.0001"
    return f"${cost:,.4f}" if cost else "$0"

"""The table at the end of a match."""

from rich.table import Table

from robotwars_agents.match.result import Result
from robotwars_agents.views.formatting import dollars, number, plain, table

_HEADINGS = "Rank", "Player", "Score", "Decisions", "Invalid", "Tokens in", "Tokens out", "Cost"


def standings(result: Result) -> Table:
    shown = table(*_HEADINGS, text_columns=2)
    for name, player in result.players.items():
        counts = player.decisions, player.invalid, player.input_tokens, player.output_tokens
        shown.add_row(
            number(player.rank, "d"),
            plain(name),
            number(player.score),
            *(f"{count:,}" for count in counts),
            dollars(player.cost_usd),
        )
    return shown

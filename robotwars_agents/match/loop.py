"""A match of bots alone. Nobody is worth waiting for in parallel, so it needs no graph."""

import asyncio

from robotwars_agents.games.protocol import Json
from robotwars_agents.match.table import Table


async def play_in_turn(table: Table, steps: int, position: Json, memories: dict[str, Json]) -> Json:
    """Gives the last position. It decides and settles at the same table as the graph does."""
    game, memories = table.game, dict(memories)
    while table.opens(position, players := game.to_act(position)):
        steps, decisions = steps + 1, {}
        for player in players:
            seen = game.observe(position, player)
            if not (made := await table.decide(player, steps, seen, memories.get(player))):
                return position
            decisions[player], memories[player] = made
        if (after := table.settle(steps, position, decisions)) is None:
            break
        position = after
        await asyncio.sleep(0)  # Lets a Ctrl-C, or another match's reply, through.
    return position

"""A match of bots alone. Nobody is worth waiting for in parallel, so it needs no graph."""

import asyncio
import time

from robotwars_agents.games.protocol import Json
from robotwars_agents.match.table import Table

_SECONDS_AT_A_STRETCH = 0.002


async def play_in_turn(table: Table, steps: int, position: Json, memories: dict[str, Json]) -> Json:
    """Gives the last position. It decides and settles at the same table as the graph does."""
    game, memories, rest_at = table.game, dict(memories), 0.0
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
        if time.monotonic() > rest_at:  # Lets a Ctrl-C, or another match's reply, through.
            await asyncio.sleep(0)
            rest_at = time.monotonic() + _SECONDS_AT_A_STRETCH
    return position

"""Plays a match of bots in a plain loop: they call no model, so a graph would only cost time."""

import asyncio
import time

from robotwars_agents.games.protocol import Json
from robotwars_agents.match.driver import MatchDriver

_SECONDS_BETWEEN_YIELDS = 0.002


async def play_in_loop(
    driver: MatchDriver, steps: int, position: Json, memories: dict[str, Json]
) -> Json:
    """Plays until the match ends or stops, and gives the last position."""
    game, memories, yield_at = driver.game, dict(memories), 0.0
    while driver.goes_on(position, players := game.to_act(position)):
        steps, decisions = steps + 1, {}
        for player in players:
            seen = game.observe(position, player)
            if not (made := await driver.decide(player, steps, seen, memories.get(player))):
                return position
            decisions[player], memories[player] = made
        if (after := driver.settle(steps, position, decisions)) is None:
            break
        position = after
        if time.monotonic() > yield_at:  # Lets the event loop handle Ctrl-C and other matches.
            await asyncio.sleep(0)
            yield_at = time.monotonic() + _SECONDS_BETWEEN_YIELDS
    return position

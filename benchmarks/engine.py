"""Turns and games a second on one core, with no model."""

import asyncio
import time
from collections.abc import Callable
from itertools import count

from benchmarks.measuring import measure, spread
from robotwars_agents import aplay
from robotwars_agents.games.chance import Chance
from robotwars_agents.games.protocol import AnyGame, Decision
from robotwars_agents.games.registry import load_game
from robotwars_agents.games.replies import read_reply

REPEATS = 9
FOUR = list("abcd")

_folders = count()


def rate(work: Callable[[], int]) -> str:
    rates = []
    for _ in range(REPEATS):
        started = time.process_time()
        rates.append(work() / (time.process_time() - started))
    return spread(rates, ",.0f")


def random_play(
    game: AnyGame, players: list[str], seed: int
) -> list[tuple[object, dict[str, Decision]]]:
    state, decide, steps = game.start(players, seed), game.builtin_bots["random"].decide, []
    while not game.outcome(state):
        decisions = {}
        for player in game.to_act(state):
            seen = game.observe(state, player)
            reply, _ = decide(seen, None, Chance(seed, player, len(steps)))
            decisions[player] = read_reply(game, seen, reply)
        steps.append((state, decisions))
        state, _ = game.settle(state, decisions)
    return steps


def recorded_turns(game: str, players: int, matches: int) -> int:
    async def play_all() -> int:
        bots = ["bot:random"] * players
        played = [
            await aplay(bots, game=game, seed=n, out=str(next(_folders))) for n in range(matches)
        ]
        return sum(result.turns for result in played)

    return asyncio.run(play_all())


def main() -> None:
    robotwars, rockwar = load_game("robotwars", {}), load_game("rockwar", {})
    steps = [step for seed in range(100) for step in random_play(robotwars, FOUR, seed)]

    def step_again() -> int:
        for state, decisions in steps:
            robotwars.settle(state, decisions)
        return len(steps)

    print("RobotWars, four random robots on 10 x 10, in turns a second:")
    print(" the engine alone:", rate(step_again))
    print(
        " with observations, bots and parsing:",
        rate(lambda: sum(len(random_play(robotwars, FOUR, seed)) for seed in range(100))),
    )
    print(" whole matches, with the record:", rate(lambda: recorded_turns("robotwars", 4, 100)))
    idle = "run", *["-w", "bot:idle"] * 4, "--json", "--max-turns"
    traced = measure(*idle, 5001).cpu_seconds - measure(*idle, 1).cpu_seconds
    print(f" the command, with trace and transcript too (four idle robots): {5000 / traced:,.0f}")
    print("Rock War, random against random, in games a second:")
    print(
        " with no record:",
        rate(lambda: len([random_play(rockwar, FOUR[:2], n) for n in range(100)])),
    )
    print(" with the record:", rate(lambda: recorded_turns("rockwar", 2, 100) and 100))

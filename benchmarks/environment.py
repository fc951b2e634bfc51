"""How long one decision takes in `Match`: its messages and its answer, with and without luck."""

import time

from robotwars_agents import Match

MATCHES = 60


def milliseconds(suite: str, game: str, *, with_rewards: bool) -> tuple[float, float]:
    """CPU time for a decision, and for starting a match."""
    deciding = starting = decisions = 0
    for seed in range(MATCHES):
        began = time.process_time()
        match = Match(["me"], suite=suite, game=game, seed=seed)
        starting += time.process_time() - began
        while not match.ranks and match.turn < 40:
            action = match.legal_actions("me")[0]
            began = time.process_time()
            match.messages("me")
            match.answer(
                {"me": f"I have thought about turn {match.turn} with care.\nAction: {action}"}
            )
            if with_rewards:
                _ = match.rewards
            deciding, decisions = deciding + time.process_time() - began, decisions + 1
    return 1000 * deciding / decisions, 1000 * starting / MATCHES


if __name__ == "__main__":
    rows = [
        ("hard", "robotwars", False),
        ("hard", "robotwars", True),
        ("quick", "robotwars", False),
    ]
    rows += [("botbattle", "botbattle", False), ("rockwar", "rockwar", False)]
    for suite, game, with_rewards in rows:
        decision, start = milliseconds(suite, game, with_rewards=with_rewards)
        what = f"{suite}{', with luck-free rewards' if with_rewards else ''}"
        print(f"{what}: {decision:.2f} ms a decision, {start:.1f} ms to start")

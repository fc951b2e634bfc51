"""Seeded matches of random play. Run as a module, it stores those that have no file yet."""

import json
from hashlib import sha256

from robotwars_agents.games import GAMES
from robotwars_agents.games.chance import Chance
from robotwars_agents.games.registry import load_game
from robotwars_agents.games.replies import read_reply
from tests.support.shared import ROOT

SEED = 1
_CROWDED = {
    "robotwars": {"width": 4, "height": 4, "max_turns": 60},
    "botbattle": {"width": 4, "height": 3},
}
_STORED_MATCHES = 12


def playthrough(name, seed, version=None):
    """Each step as (game, state, decisions, after, events). One reply in twenty is invalid."""
    game, steps = load_game(name, _CROWDED.get(name, {})), []
    game.version = version or game.version
    state = game.start(["a", "b", "c"][: len(game.seats) or 3], seed)
    while not game.outcome(state):
        decisions = {}
        for player in game.to_act(state):
            seen, chance = game.observe(state, player), Chance(seed, player, len(steps))
            reply = game.builtin_bots["random"].decide(seen, None, chance)[0]
            decisions[player] = read_reply(game, seen, reply if chance.draw("slip") % 20 else "?")
        after, events = game.settle(state, decisions)
        steps.append((game, state, decisions, after, events))
        state = after
    return steps


def digest_of(name, version):
    """The first match step by step, so that a change shows where it begins, then only endings."""
    lines = []
    for seed in range(SEED, SEED + _STORED_MATCHES):
        steps, running = playthrough(name, seed, version), sha256()
        for game, state, decisions, _, events in steps:
            running.update(json.dumps(events, sort_keys=True).encode())
            said = "; ".join(f"{player} {decision}" for player, decision in decisions.items())
            lines += [f"{game.turn(state)}: {said} #{running.hexdigest()[:6]}"] * (seed == SEED)
        outcome = game.outcome(steps[-1][3])
        ranks = sorted(outcome.ranks.items())
        lines.append(f"seed {seed}: {outcome.ending} {ranks} #{running.hexdigest()[:12]}")
    return lines


def stored_path(name, version):
    return ROOT / "tests" / "data" / "playthroughs" / f"{name}-{version}.txt"


if __name__ == "__main__":
    for name, game in GAMES.items():
        if not (path := stored_path(name, game.version)).exists():
            path.write_text("\n".join(digest_of(name, game.version)) + "\n")

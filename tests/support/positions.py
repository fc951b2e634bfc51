"""RobotWars positions, written out or played into."""

from hypothesis import strategies as st

from robotwars_agents.games.registry import load_game
from robotwars_agents.games.replies import read_reply
from robotwars_agents.games.robotwars.board import DIRECTIONS


def decide(game, state, replies):
    return {
        name: read_reply(game, game.observe(state, name), reply) for name, reply in replies.items()
    }


def random_reply(rng, game, life):
    width, height = game.settings.width, game.settings.height
    points = rng.randint(1, max(1, life // 4))
    shot = f"ATTACK {rng.randint(-1, width)},{rng.randint(0, height - 1)} {points}"
    moves = [f"MOVE {way}" for way in DIRECTIONS]
    return rng.choice(["STAY", "STAY", "STAY", "nonsense", shot, f"DEFEND {points}", *moves])


@st.composite
def crowded_matches(draw):
    """A game and its steps, each as (before, decisions, after, events)."""
    width, height = draw(st.integers(2, 5)), draw(st.integers(1, 4))
    names = list("abcdefgh"[: draw(st.integers(2, min(8, width * height)))])
    life = draw(st.sampled_from([12, 60, 300]))
    game = load_game(None, {"width": width, "height": height, "life": life, "max_turns": 25})
    rng = draw(st.randoms(use_true_random=True))
    state, steps = game.start(names, draw(st.integers(0, 10**6))), []
    while not game.outcome(state):
        replies = {n: random_reply(rng, game, r["life"]) for n, r in state["robots"].items()}
        decisions = decide(game, state, replies)
        after, events = game.settle(state, decisions)
        steps.append((state, decisions, after, events))
        state = after
    return game, steps

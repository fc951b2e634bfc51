"""Plays bots straight on the engine, with no record, which is several times faster than `eval`."""

from collections.abc import Sequence
from typing import NamedTuple

from robotwars_agents.experiment.schedule import neutral_names
from robotwars_agents.games.chance import Chance
from robotwars_agents.games.protocol import AnyGame, Bot, Decision, score


class Played(NamedTuple):
    score: float
    turns: int
    ending: str


def play(game: AnyGame, bot: Bot, rivals: Sequence[Bot], seed: int) -> Played:
    """How `bot` does in one match. As in an evaluation, that ends once its rank is known."""
    names = neutral_names(1 + len(rivals))
    me = names[seed % len(names)]
    seats = {me: bot, **dict(zip([name for name in names if name != me], rivals, strict=True))}
    state, memories, step = game.start(names, seed), dict.fromkeys(names), 0
    while not (outcome := game.outcome(state) or game.decided(state, [me])):
        turn, step, decisions = game.turn(state), step + 1, {}
        for name in game.to_act(state):
            seen, chance = game.observe(state, name), Chance(seed, name, step)
            action, memories[name] = seats[name].decide(seen, memories[name], chance)
            decisions[name] = Decision(action)
        state, _ = game.settle(state, decisions)
    return Played(score(me, outcome.ranks), turn, outcome.ending)


def with_random_moves(game: AnyGame, bot: Bot, share: float) -> Bot:
    """The bot, with this share of its actions replaced by `random`'s."""

    def decide(seen, memory, chance):
        action, memory = bot.decide(seen, memory, chance)
        if chance.draw("slip") % 1000 < 1000 * share:
            action, _ = game.builtin_bots["random"].decide(seen, None, chance)
        return action, memory

    return Bot(decide)

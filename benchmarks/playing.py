"""Plays bots straight on the engine, with no record, which is several times faster than `eval`."""

from collections.abc import Sequence
from typing import NamedTuple

from robotwars_agents.experiment.schedule import neutral_names
from robotwars_agents.games.chance import Chance
from robotwars_agents.games.protocol import AnyGame, Bot, Decision, share_outranked
from robotwars_agents.games.stepper import Stepper, bot_chance
from robotwars_agents.review.luck import QUICK, Worlds


class Played(NamedTuple):
    score: float
    turns: int
    ending: str
    decisions: list[Decision]
    luck: float = 0  # as measured, before it is weighed


def play(game: AnyGame, bot: Bot, rivals: Sequence[Bot], seed: int) -> Played:
    """How `bot` does in one match. As in an evaluation, that ends once its rank is known."""
    names, me, others = _seats(len(rivals), seed)
    seats = {me: bot, **dict(zip(others, rivals, strict=True))}
    state, memories, own = game.start(names, seed), dict.fromkeys(names), []
    while not (outcome := game.outcome(state) or game.decided(state, [me])):
        turn, step, decisions = game.turn(state), len(own) + 1, {}
        for name in game.to_act(state):
            seen, chance = game.observe(state, name), bot_chance(seed, name, step)
            action, memories[name] = seats[name].decide(seen, memories[name], chance)
            decisions[name] = Decision(action) if action else Decision(None, "unparsable")
        own.append(decisions.get(me))
        state, _ = game.settle(state, decisions)
    return Played(share_outranked(me, outcome.ranks), turn, outcome.ending, own)


def play_with_luck(
    game: AnyGame, bot: Bot, rivals: Sequence[str], seed: int, moves: int = QUICK
) -> Played:
    """The same, against built-in bots, and with the match's luck."""
    names, me, others = _seats(len(rivals), seed)
    named = dict(zip(others, rivals, strict=True))
    bots = {name: game.builtin_bots[rival] for name, rival in named.items()}
    played = play(game, bot, list(bots.values()), seed)
    start = Stepper.start(game, names, bots, seed)
    worlds = Worlds(game.expert.luck, start, me, named, moves)
    return played._replace(luck=sum(worlds.lucks(played.decisions)))


def _seats(rivals: int, seed: int) -> tuple[list[str], str, list[str]]:
    """The seat is drawn. It matters in a crowd, so it must not go with the line-up."""
    names = neutral_names(1 + rivals)
    seat = Chance(seed).draw("seat") % len(names)
    me, *others = names[seat:] + names[:seat]
    return names, me, others


def with_random_moves(game: AnyGame, bot: Bot, share: float, side: str = "") -> Bot:
    """The bot, with this share of its actions replaced by `random`'s.

    Each `side` has its own chance on the same seed, as two models have.
    """

    def decide(seen, memory, shared):
        chance = Chance(shared.draw(), side)
        action, memory = bot.decide(seen, memory, chance)
        if chance.draw("slip") % 1000 < 1000 * share:
            action, _ = game.builtin_bots["random"].decide(seen, None, chance)
        return action, memory

    return Bot(decide)

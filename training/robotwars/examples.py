"""Plays the matches that the values learn from, with all sorts of players in all sorts of them."""

from collections.abc import Callable
from random import Random
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from robotwars_agents.experiment.schedule import neutral_names
from robotwars_agents.games.chance import Chance
from robotwars_agents.games.protocol import Bot, Decision, share_outranked
from robotwars_agents.games.robotwars.board import DIRECTIONS, all_squares
from robotwars_agents.games.robotwars.champion.situation import Situation, Tactic
from robotwars_agents.games.robotwars.expert.analyst import RobotAnalyst
from robotwars_agents.games.robotwars.expert.facts import view_of
from robotwars_agents.games.robotwars.expert.kinds import KINDS, kind_of
from robotwars_agents.games.robotwars.expert.networks import policy
from robotwars_agents.games.robotwars.game import RobotWars
from robotwars_agents.games.stepper import Stepper
from training.robotwars import tables

_TABLES = {
    tables.hard_suite: 52,
    tables.hard_crowd: 18,
    tables.hard_league: 8,
    tables.any_table: 17,
    tables.default_duel: 4,
    tables.default_crowd: 1,
}
_STRAY_SHARES = 0, 0, 0, 0.05, 0.1, 0.1, 0.2, 0.3, 0.5
_SHORT_MATCH = 30  # turns

# It gives an action, and whether that was the expert's own draw.
Chooser = Callable[[RobotAnalyst, Chance], tuple[str | None, bool]]


class Decisions(NamedTuple):
    """One row for each decision, in the order of play."""

    features: NDArray[np.int8]
    kind: NDArray[np.int8]
    odds: NDArray[np.float32]  # the expert's, for each tactic
    is_experts: NDArray[np.bool_]
    at_stake: NDArray[np.float32]  # the share of the score that is still open
    is_long: NDArray[np.bool_]  # whether the turn limit is above `hard`'s
    to_go: NDArray[np.int16]  # decisions after this one
    score: NDArray[np.float32]  # at the end
    has_shipped_rivals: NDArray[np.bool_]


def play_many(seeds: range) -> Decisions:
    """One player's decisions in a match for each seed."""
    columns = zip(*(row for seed in seeds for row in _play(seed)), strict=True)
    types = np.int8, np.int8, np.float32, bool, np.float32, bool, np.int16, np.float32, bool
    return Decisions(*map(np.array, columns, types))


def draw_rivals(game: RobotWars, styles: list[str], random: Random) -> list[tuple[str, Bot]]:
    """A bot for each style, with the name of the shipped one that it is most like."""
    rivals = []
    for style in styles:
        name = style if style in game.builtin_bots else "expert"
        bot = _quirky_bot(random) if style == tables.QUIRKY else game.builtin_bots[name]
        rivals.append((name, bot))
    return rivals


def _play(seed: int) -> list[tuple[object, ...]]:
    random = Random(seed)
    [draw] = random.choices(list(_TABLES), list(_TABLES.values()))
    settings, styles = draw(random)
    game, names = RobotWars(settings), neutral_names(1 + len(styles))
    me, *others = random.sample(names, len(names))
    seated = dict(zip(others, draw_rivals(game, styles, random), strict=True))
    rivals = {seat: name for seat, (name, _) in seated.items()}
    match = Stepper.start(game, names, {seat: bot for seat, (_, bot) in seated.items()}, seed)
    choose, strays = _draw_player(game, random)
    is_long = settings.max_turns > _SHORT_MATCH
    analyst, rows = RobotAnalyst(), []
    while not (outcome := match.outcome or game.decided(match.position, [me])):
        analyst.see(match.observe(me))
        situation, chance = analyst.view.situation, Chance(seed, me, match.steps)
        action, is_experts = choose(analyst, chance)
        if random.random() < strays:
            action, is_experts = _stray(situation, random, chance), False
        kind = KINDS.index(kind_of(situation, action))
        features = analyst.features(analyst.view, rivals)
        at_stake = len(situation.rivals) / len(styles)
        rows.append((features, kind, analyst.odds, is_experts, at_stake, is_long))
        analyst.note(action)
        match.step({me: Decision(action) if action else Decision(invalid="empty")})
    ending = share_outranked(me, outcome.ranks), tables.QUIRKY not in styles
    return [(*row, len(rows) - 1 - index, *ending) for index, row in enumerate(rows)]


def _draw_player(game: RobotWars, random: Random) -> tuple[Chooser, float]:
    """A player, and the share of its moves that are strays."""
    # Strong models play `hard` about as the champion does, and there luck matters most.
    champions = 36 if game.settings == tables.HARD_SETTINGS else 10
    weights = {"expert": 75 - champions, "champion": champions, "quirky": 13, "bot": 11, "mute": 1}
    [style] = random.choices(list(weights), list(weights.values()))
    strays = random.choice(_STRAY_SHARES) * min(1, _SHORT_MATCH / game.settings.max_turns) ** 0.5
    match style:
        case "expert":
            return _expert, strays
        case "champion":
            return _chooser(game.builtin_bots["champion"]), random.choice([0, strays])
        case "quirky":
            return _chooser(_quirky_bot(random)), 0.02
        case "bot":
            name = random.choice([*game.baselines, "hunter", "hunter"])
            return _chooser(game.builtin_bots[name]), random.choice([0, strays])
    return lambda analyst, chance: (None, False), 0


def _expert(analyst: RobotAnalyst, chance: Chance) -> tuple[str, bool]:
    tactic = chance.weighted(list(Tactic), analyst.odds, "tactic")
    return analyst.view.situation.action(tactic, chance), True


def _chooser(bot: Bot) -> Chooser:
    memory = None

    def choose(analyst: RobotAnalyst, chance: Chance) -> tuple[str, bool]:
        nonlocal memory
        action, memory = bot.decide(analyst.view.situation.seen, memory, chance)
        return action, False

    return choose


def _quirky_bot(random: Random) -> Bot:
    """The expert, with a liking for some tactics."""
    spread = random.choice([0.5, 1, 2, 3])
    likings = [random.lognormvariate(0, spread) for _ in Tactic]

    def decide(seen, before, chance):
        view = view_of(seen, before)
        situation, odds = view.situation, policy().odds(view.situation)
        weights = [(odds[t] + 0.02) * likings[t] * situation.open_tactics[t] for t in Tactic]
        return situation.action(chance.weighted(list(Tactic), weights, "tactic"), chance), view

    return Bot(decide)


def _stray(situation: Situation, random: Random, chance: Chance) -> str | None:
    """Any tactic, or now and then something that the expert never does."""
    seen = situation.seen
    tactic = random.choice([each for each in Tactic if situation.open_tactics[each]])
    if random.random() < 0.72:
        return situation.action(tactic, chance)
    life, few = seen["life"], random.randint(1, seen["life"])
    anywhere = random.choice(all_squares(seen["width"], seen["height"]))
    mine = [square for square, owner in seen["owned"].items() if owner == seen["name"]]
    missed = random.choice(situation.known["misses"] or [anywhere])
    return random.choice(
        [
            None,
            f"DEFEND {random.choice([few, few, life])}",
            f"MOVE {random.choice(list(DIRECTIONS))}",
            f"MOVE {random.choice(list(DIRECTIONS))}",
            f"ATTACK {anywhere} {few}",
            f"ATTACK {situation.rival['sighting'] or anywhere} {few}",
            f"ATTACK {missed} {life}",
            f"ATTACK {missed} {life}",
            f"ATTACK {random.choice(mine or [anywhere])} {life}",
            f"ATTACK {random.choice([seen['at'], '-1,-1'])} {random.choice([few, life])}",
        ]
    )

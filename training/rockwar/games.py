"""The games that the network learns from and is tested in. Both sides look one choice ahead."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from robotwars_agents.games.rockwar import engine
from robotwars_agents.games.rockwar.expert.features import encode
from robotwars_agents.games.rockwar.expert.network import Array, Network
from robotwars_agents.games.rockwar.position import Position
from robotwars_agents.games.rockwar.settings import Settings
from robotwars_agents.games.rockwar.state import ELEMENTS, SIDES, Side

Stored = Mapping[str, NDArray[np.int16]]

# Short limits teach the tiebreak, and keep a stalled game from wasting time.
_RULES = [Settings(max_turns=turns) for turns in (30, 45, 60, 61, 80, 200)]
_WIN = 12.0  # in log-odds
_MOST_TRIED = 64  # A few positions have hundreds of casts, most of them much alike.
_HINDSIGHT = 0.85  # TD's lambda: how much a position is judged by what followed
_DISCOUNT = 0.999  # for each choice, so that a sooner win is a better one
_LEAD_DECAY = 0.93
_SHARE_FROM_THE_START = 0.35
_DECIDED = 4.0  # Most games are stopped once the log-odds are past this.


class Examples(NamedTuple):
    """Positions, and what the network should say of each, from the mover's side."""

    encoded: NDArray[np.uint64]
    chances: Array
    leads: Array  # the lead in strength to come, which is learned sooner than the chances


class Style(NamedTuple):
    """How one side strays from the best choice, so that the network meets varied positions."""

    noise: float  # in log-odds
    rushed: str | None  # an obelisk that it wants more than it should


class _Step(NamedTuple):
    position: Position
    best: float  # A's chances after the best choice
    chosen: float  # and after the one that was made


def self_play(weights: Stored, games: int, seed: int) -> Examples:
    """Plays games against itself, from varied openings and in varied styles."""
    network = Network(weights)
    random = np.random.default_rng(seed)
    played = [_examples(_self_play_game(network, random)) for _ in range(games)]
    return Examples(*map(np.concatenate, zip(*played, strict=True)))


def trial(candidate: Stored, kept: Stored, openings: int, seed: int) -> list[float]:
    """The candidate's score against the kept network, over both sides of each random opening."""
    networks = Network(candidate), Network(kept)
    random = np.random.default_rng(seed)
    scores = []
    for _ in range(openings):
        opening = _even_opening(networks[1], Settings(max_turns=80), random)
        as_a = _score_of_a(opening, {"A": networks[0], "B": networks[1]}, random)
        as_b = 1 - _score_of_a(opening, {"A": networks[1], "B": networks[0]}, random)
        scores.append((as_a + as_b) / 2)
    return scores


def _score_of_a(position: Position, networks: Mapping[Side, Network], random: Generator) -> float:
    while not position.state["ending"]:
        after, log_odds = _look_ahead(networks[position.chooser], position, random)
        position = after[log_odds.argmax()]
    return {"A": 1.0, "B": 0.0, None: 0.5}[position.state["winner"]]


def _self_play_game(network: Network, random: Generator) -> list[_Step]:
    rules = _RULES[random.integers(len(_RULES))]
    if random.random() < _SHARE_FROM_THE_START:
        position = _start(rules)
        random_choices = random.choice([0, 0, 1, 1, 2, 3, 4])
    else:
        position = _even_opening(network, rules, random)
        random_choices = 0
    styles = {side: _draw_style(random) for side in SIDES}
    plays_to_the_end = random.random() < 0.25
    steps: list[_Step] = []
    while not position.state["ending"]:
        side = position.chooser
        after, log_odds = _look_ahead(network, position, random)
        if len(steps) < random_choices or random.random() < 0.01:
            pick = random.integers(len(after))
        else:
            pick = (log_odds + _whims(styles[side], side, after, random)).argmax()
        for_a = log_odds if side == "A" else -log_odds
        steps.append(_Step(position, _chances(for_a[log_odds.argmax()]), _chances(for_a[pick])))
        position = after[pick]
        if abs(log_odds[pick]) > _DECIDED and not plays_to_the_end:
            break
    return steps


def _even_opening(network: Network, rules: Settings, random: Generator) -> Position:
    """A few random choices, after which either side could win. A lost game teaches little."""
    while True:
        position = _start(rules)
        for _ in range(random.choice([4, 4, 4, 6, 10, 16])):
            if choices := engine.legal(position):
                engine.advance(position, choices[random.integers(len(choices))])
        chances = _chances(network.log_odds([position])[0])
        if not position.state["ending"] and random.random() < 4 * chances * (1 - chances):
            return position


def _draw_style(random: Generator) -> Style:
    noise = random.choice([0.02, 0.05, 0.1, 0.2, 0.5], p=[0.3, 0.3, 0.2, 0.15, 0.05])
    rushed = ELEMENTS[random.integers(len(ELEMENTS))] if random.random() < 0.12 else None
    return Style(noise, rushed)


def _whims(style: Style, side: Side, after: list[Position], random: Generator) -> Array:
    """What the style adds to the log-odds of each choice."""
    whims = style.noise * random.gumbel(size=len(after))
    if style.rushed:
        whims += [0.4 * commitment(each, side, style.rushed) for each in after]
    return whims


def commitment(position: Position, side: Side, element: str) -> float:
    """How far a side has gone to take one obelisk."""
    held = [position.pieces(side, cell) for cell in position.map.blocks[element]]
    strength = min(sum(map(sum, held)), 5)
    return strength / 2 + min(position.level(side, element), 2)


def _start(rules: Settings) -> Position:
    return Position(rules, engine.blank(rules, {side: side for side in SIDES}))


def _look_ahead(
    network: Network, position: Position, random: Generator
) -> tuple[list[Position], Array]:
    """The position after each choice, and the chooser's log-odds there."""
    choices = engine.legal(position)
    if len(choices) > _MOST_TRIED:
        choices = [choices[each] for each in random.permutation(len(choices))[:_MOST_TRIED]]
    after = []
    for choice in choices:
        after.append(position.fork())
        engine.advance(after[-1], choice)
    side = position.chooser
    log_odds = []
    for each, for_mover in zip(after, network.log_odds(after), strict=True):
        if not each.state["ending"]:
            log_odds.append(for_mover if each.mover == side else -for_mover)
        elif winner := each.state["winner"]:
            log_odds.append(_WIN if winner == side else -_WIN)
        else:
            log_odds.append(0.0)
    return after, np.array(log_odds)


def _chances(log_odds: float) -> float:
    return float(1 / (1 + np.exp(-log_odds)))


def _examples(steps: list[_Step]) -> Examples:
    """Each position's target is its best choice's value, plus some of the surprise that followed.

    The less like the best one a choice was, the less its sequel says about the position.
    """
    chances, leads = [], []
    target = steps[-1].chosen
    lead = _lead_of_a(steps[-1].position)
    for step in reversed(steps):
        relevance = max(0.0, 1 - abs(step.best - step.chosen) / 0.3)
        target = step.best + _HINDSIGHT * relevance * (target - step.chosen)
        target = 0.5 + _DISCOUNT * (min(1.0, max(0.0, target)) - 0.5)
        is_a = step.position.mover == "A"
        chances.append(target if is_a else 1 - target)
        leads.append(lead if is_a else -lead)
        lead = _LEAD_DECAY * lead + (1 - _LEAD_DECAY) * _lead_of_a(step.position)
    encoded = np.array([encode(step.position) for step in reversed(steps)], np.uint64)
    return Examples(encoded, np.array(chances, np.float32), np.array(leads, np.float32))


def _lead_of_a(position: Position) -> float:
    return position.strength("A") - position.strength("B")

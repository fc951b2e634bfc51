"""The baseline bots. They decide from an observation, as a model does."""

import json
from functools import lru_cache

from robotwars_agents.games.chance import Chance
from robotwars_agents.games.protocol import Bot
from robotwars_agents.games.rockwar import engine
from robotwars_agents.games.rockwar.observation import Observation, position_in
from robotwars_agents.games.rockwar.position import Position
from robotwars_agents.games.rockwar.settings import Settings
from robotwars_agents.games.rockwar.state import OTHER, VALUES, Side

_WIN = 1000
# A piece is worth more than its parts, so that evolving pays.
_WORTH = {1: 1.0, 2: 2.4, 3: 3.8, 5: 6.4, 8: 10.2}
_IN_RESERVE = 0.3  # the worth of each point on the sideboard
_OBELISK = 1.0  # the worth of holding an obelisk
_LEVEL = 0.3  # the worth of each of its levels
_STEP_AWAY = 0.1  # the cost of each step between a side's pieces and what they could attack

_PERCENT_PASSED = {"act": 10, "react": 70}  # how often `random` passes in each phase
_CANDIDATES = 4  # how many choices `lookahead` plays on


def worth(position: Position, side: Side) -> float:
    """How far this side is ahead."""
    if position.state["ending"]:
        return {side: _WIN, OTHER[side]: -_WIN, None: 0}[position.state["winner"]]
    distance_cost = _STEP_AWAY * _distance_to_targets(position, side)
    return _assets(position, side) - _assets(position, OTHER[side]) - distance_cost


def _assets(position: Position, side: Side) -> float:
    fielded = sum(_WORTH[piece] for pieces in position.held(side).values() for piece in pieces)
    stock = zip(VALUES, position.state["sideboards"][side], strict=True)
    levels = [level for holder, level in position.control.values() if holder == side]
    reserve = _IN_RESERVE * sum(value * count for value, count in stock)
    return fielded + reserve + _OBELISK * len(levels) + _LEVEL * sum(levels)


def _distance_to_targets(position: Position, side: Side) -> float:
    """How far a side's fighting pieces are, on average, from a cell that each could attack."""
    cells = position.map.cells
    least = position.rules.smallest_attacker
    enemies = [(cells[cell], sum(pieces)) for cell, pieces in position.held(OTHER[side]).items()]
    distances = []
    for cell, (piece, *_) in position.held(side).items():
        x, y = cells[cell]
        if piece >= least:
            steps = (abs(x - u) + abs(y - v) for (u, v), total in enemies if total <= piece)
            distances.append(min(steps, default=position.rules.width))
    return sum(distances) / len(distances) if distances else position.rules.width


def random(seen: Observation, memory: None, chance: Chance) -> tuple[str, None]:
    """Chooses at random, with fixed odds of passing, reacting and retreating."""
    if seen["phase"] == "retreat":
        return _random_retreat(seen, chance), None
    choices = seen["legal"].copy()
    if "PASS" in choices:
        if chance.draw("pass") % 100 < _PERCENT_PASSED[seen["phase"]]:
            return "PASS", None
        choices.remove("PASS")
    return chance.pick(choices, "choice"), None


def _random_retreat(seen: Observation, chance: Chance) -> str:
    """A random answer to an attack. Each piece retreats half the time, to a friend if it can."""
    answer = "RETREAT"
    friends = set(seen["board"])  # No retreat goes to an enemy's cell, so those do no harm here.
    attacked = seen["unanswered"][0]
    for index, piece in enumerate(seen["board"][attacked][1:]):
        begun = f"{answer} {piece} "
        endings = [each.removeprefix(begun) for each in seen["legal"] if each.startswith(begun)]
        ways = sorted({ending.split()[0] for ending in endings})
        if ways and chance.draw("retreat", index) % 2:
            to = chance.pick([way for way in ways if way in friends] or ways, "to", index)
            answer = begun + to
            friends.add(to)
    return "STAND" if answer == "RETREAT" else answer


def greedy(seen: Observation, memory: None, chance: Chance) -> tuple[str, None]:
    """Takes what looks best at once, as if the other side would stand still."""
    return _best_first(_position(seen), seen["legal"], chance)[0], None


def lookahead(seen: Observation, memory: None, chance: Chance) -> tuple[str, None]:
    """Plays its best few choices on, greedily for both sides, through the other's next turn."""
    now = _position(seen)
    side = seen["side"]
    # The horizon is the first turn that is not played.
    if seen["turn"] == 0:
        horizon = 3  # During set-up, it looks through the first turn of each side.
    elif now.mover == side:
        horizon = seen["turn"] + 2
    else:
        horizon = seen["turn"] + 1

    def outlook(choice: str) -> float:
        trial = now.fork()
        engine.choose(trial, choice)
        while trial.state["legal"] and trial.state["turn"] < horizon:
            engine.choose(trial, _best_first(trial, trial.state["legal"], chance)[0])
        return round(worth(trial, side), 6)

    candidates = _best_first(now, seen["legal"], chance)[:_CANDIDATES]
    return max(candidates, key=outlook), None


def _best_first(now: Position, choices: list[str], chance: Chance) -> list[str]:
    """The choices, the best first. Among equals a pass is first, and the rest are shuffled."""
    side = now.chooser

    def gain(choice: str) -> tuple[float, bool, int]:
        trial = now
        if choice != "PASS":  # A pass is judged as the board stands, not by what would follow.
            trial = now.fork()
            engine.apply(trial, choice)
            while trial.state["phase"] == "retreat":
                engine.apply(trial, "STAND")
        return round(worth(trial, side), 6), choice == "PASS", chance.draw(choice)

    return sorted(choices, key=gain, reverse=True)


def _position(seen: Observation) -> Position:
    return position_in(seen, _rules(json.dumps(seen["settings"])))


@lru_cache(maxsize=8)
def _rules(settings: str) -> Settings:
    return Settings.model_validate_json(settings)


BOTS = {"random": Bot(random), "greedy": Bot(greedy), "lookahead": Bot(lookahead)}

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
_WORTH = {1: 1.0, 2: 2.4, 3: 3.8, 5: 6.4, 8: 10.2}  # Above their parts, so that evolving pays.
_IN_RESERVE = 0.3
_OBELISK, _LEVEL = 1.0, 0.3
_STEP_AWAY = 0.1


def worth(position: Position, side: Side) -> float:
    """How far this side is ahead."""
    if position.state["ending"]:
        return {side: _WIN, OTHER[side]: -_WIN, None: 0}[position.state["winner"]]
    pursuit = _STEP_AWAY * _distance_to_prey(position, side)
    return _assets(position, side) - _assets(position, OTHER[side]) - pursuit


def _assets(position: Position, side: Side) -> float:
    fielded = sum(_WORTH[piece] for pieces in position.held(side).values() for piece in pieces)
    stock = zip(VALUES, position.state["sideboards"][side], strict=True)
    levels = [level for holder, level in position.control.values() if holder == side]
    reserve = _IN_RESERVE * sum(value * count for value, count in stock)
    return fielded + reserve + _OBELISK * len(levels) + _LEVEL * sum(levels)


def _distance_to_prey(position: Position, side: Side) -> float:
    """How far its fighting pieces are, on average, from a cell that each could attack."""
    cells, least = position.map.cells, position.rules.smallest_attacker
    prey = [(cells[cell], sum(pieces)) for cell, pieces in position.held(OTHER[side]).items()]
    distances = []
    for cell, (piece, *_) in position.held(side).items():
        x, y = cells[cell]
        if piece >= least:
            steps = (abs(x - px) + abs(y - py) for (px, py), total in prey if total <= piece)
            distances.append(min(steps, default=position.rules.width))
    return sum(distances) / len(distances) if distances else position.rules.width


_PERCENT_PASSED = {"act": 10, "react": 70}
_CANDIDATES = 4


def random(seen: Observation, memory: None, chance: Chance) -> tuple[str, None]:
    """Chooses at random, with fixed odds of passing, reacting and retreating."""
    if seen["phase"] == "retreat":
        return _scatter(seen, chance), None
    choices = seen["legal"].copy()
    if "PASS" in choices:
        if chance.draw("pass") % 100 < _PERCENT_PASSED[seen["phase"]]:
            return "PASS", None
        choices.remove("PASS")
    return chance.pick(choices, "choice"), None


def _scatter(seen: Observation, chance: Chance) -> str:
    """Half the time for each piece, it goes to a friend if it can, or else anywhere."""
    answer, friends = "RETREAT", set(seen["board"])
    for index, piece in enumerate(seen["board"][seen["unanswered"][0]][1:]):
        begun = f"{answer} {piece} "
        ways = sorted(
            {c.removeprefix(begun).split()[0] for c in seen["legal"] if c.startswith(begun)}
        )
        if ways and chance.draw("retreat", index) % 2:
            to = chance.pick([way for way in ways if way in friends] or ways, "to", index)
            answer = begun + to
            friends.add(to)
    return "STAND" if answer == "RETREAT" else answer


def greedy(seen: Observation, memory: None, chance: Chance) -> tuple[str, None]:
    """Takes what looks best at once, as if the other side would stand still."""
    return _by_gain(_position(seen), seen["legal"], chance)[0], None


def lookahead(seen: Observation, memory: None, chance: Chance) -> tuple[str, None]:
    """Plays its best few choices on, greedily for both sides, through the other's next turn."""
    now, side = _position(seen), seen["side"]
    horizon = seen["turn"] + (2 if now.mover == side else 1) if seen["turn"] else 3

    def outlook(choice: str) -> float:
        trial = now.fork()
        engine.choose(trial, choice)
        while trial.state["legal"] and trial.state["turn"] < horizon:
            engine.choose(trial, _by_gain(trial, trial.state["legal"], chance)[0])
        return round(worth(trial, side), 6)

    return max(_by_gain(now, seen["legal"], chance)[:_CANDIDATES], key=outlook), None


def _by_gain(now: Position, choices: list[str], chance: Chance) -> list[str]:
    """The best first. Among equals a pass comes first, and the rest in a random order."""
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

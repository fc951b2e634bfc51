"""What a robot is told. Nothing else passes from the state to a player."""

from collections.abc import Iterable, Mapping
from itertools import cycle, islice
from typing import TypedDict

from robotwars_agents.games.protocol import Decision
from robotwars_agents.games.robotwars.board import Square, square_at
from robotwars_agents.games.robotwars.events import Event, Fought
from robotwars_agents.games.robotwars.state import Bout, Recap, Settings, State

_NO_NEWS = frozenset({"rested", "moved", "braced", "claimed"})


class Observation(TypedDict):
    """All that one robot knows. docs/robotwars.md describes the keys."""

    width: int
    height: int
    turn: int
    max_turns: int
    name: str
    at: Square
    life: int
    streak: int
    alive: list[str]
    owned: dict[Square, str]
    claimed: list[Square]
    claimed_on: dict[Square, int]
    last: Recap | None


def observe(settings: Settings, state: State, name: str) -> Observation:
    """The part of the state that one robot is told."""
    robot = state["robots"][name]
    return {
        "width": settings.width,
        "height": settings.height,
        "turn": state["played"] + 1,
        "max_turns": settings.max_turns,
        "name": name,
        "at": robot["at"],
        "life": robot["life"],
        "streak": robot["streak"],
        "alive": sorted(state["robots"]),
        "owned": state["owned"],
        "claimed": state["claimed"],
        "claimed_on": state.get("claimed_on", {}),
        "last": robot["last"],
    }


def busiest(settings: Settings, start: State) -> Observation:
    """The longest observation: all the ground that the turns allow, after a very bad turn."""
    names = sorted(start["robots"])
    far = square_at(settings.width - 1, settings.height - 1)
    squares = (square_at(x, y) for x in range(settings.width) for y in range(settings.height))
    most_claims = len(names) * settings.max_turns
    owned = dict(zip(islice(squares, most_claims), cycle(names)))
    most = settings.life + settings.max_turns
    last = Recap(
        turn=settings.max_turns,
        action=None,
        invalid=f"ATTACK {far} {most} is not allowed: points must be from 1 to your life, {most}",
        penalty=10,
        fights=[Bout(roll=10, result="lost")] * 2,
        displaced=far,
        damage=most,
    )
    seen = observe(settings, start, names[0])
    claimed_on = dict.fromkeys(owned, settings.max_turns)
    return {**seen, "owned": owned, "claimed_on": claimed_on, "last": last}


def recaps(
    turn: int, decisions: Mapping[str, Decision], events: Iterable[Event]
) -> dict[str, Recap]:
    """Each robot's own share of a turn's events."""
    told: dict[str, Recap] = {}
    for name, decision in decisions.items():
        told[name] = {"turn": turn, "action": decision.action}
    for event in events:
        if event["type"] in _NO_NEWS:
            continue
        if event["type"] == "fumbled":
            told[event["robot"]]["invalid"] = decisions[event["robot"]].why or ""
            told[event["robot"]]["penalty"] = event["cost"]
        elif event["type"] == "bounced":
            told[event["robot"]]["bounce"] = event["off"]
            told[event["robot"]]["penalty"] = event["cost"]
        elif event["type"] == "fought":
            for name in event["robots"]:
                told[name].setdefault("fights", []).append(_bout(event, name))
        elif event["type"] == "displaced":
            told[event["robot"]]["displaced"] = event["to"]
        elif event["type"] == "shot":
            told[event["robot"]]["shot"] = event["result"]
        # Counter-fire is summed with other shots: told apart, it would give away a rival's action.
        if (event["type"] == "shot" or event["type"] == "countered") and event["victim"]:
            victim = told[event["victim"]]
            victim["damage"] = victim.get("damage", 0) + event["points"]
    return told


def _bout(fight: Fought, name: str) -> Bout:
    if name == fight["winner"]:
        return Bout(roll=fight["roll"], result="won")
    return Bout(roll=fight["roll"], result="tied" if fight["tie"] else "lost")

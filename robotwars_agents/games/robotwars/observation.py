"""What a robot is told. Nothing else passes from the state to a player."""

from collections.abc import Iterable, Mapping
from typing import TypedDict

from robotwars_agents.games.protocol import Decision
from robotwars_agents.games.robotwars.board import Square
from robotwars_agents.games.robotwars.events import Event
from robotwars_agents.games.robotwars.state import Bout, Recap, Settings, State


class Observation(TypedDict):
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
    last: Recap | None


def observe(settings: Settings, state: State, name: str) -> Observation:
    robot = state["robots"][name]
    return Observation(
        width=settings.width,
        height=settings.height,
        turn=state["played"] + 1,
        max_turns=settings.max_turns,
        name=name,
        at=robot["at"],
        life=robot["life"],
        streak=robot["streak"],
        alive=sorted(state["robots"]),
        owned=state["owned"],
        claimed=state["claimed"],
        last=robot["last"],
    )


def recaps(
    turn: int, decisions: Mapping[str, Decision], events: Iterable[Event]
) -> dict[str, Recap]:
    """Each robot's own share of a turn's events."""
    told = {name: Recap(turn=turn, action=decision.action) for name, decision in decisions.items()}
    for event in events:
        if event["type"] == "fumbled":
            told[event["robot"]]["invalid"] = decisions[event["robot"]].why or ""
            told[event["robot"]]["penalty"] = event["cost"]
        elif event["type"] == "bounced":
            told[event["robot"]]["bounce"] = event["off"]
            told[event["robot"]]["penalty"] = event["cost"]
        elif event["type"] == "fought":
            for name in event["robots"]:
                bout = Bout(roll=event["roll"], result="tied" if event["tie"] else "lost")
                if name == event["winner"]:
                    bout["result"] = "won"
                told[name].setdefault("fights", []).append(bout)
        elif event["type"] == "displaced":
            told[event["robot"]]["displaced"] = event["to"]
        elif event["type"] == "shot":
            told[event["robot"]]["shot"] = event["result"]
        # Counter-fire is summed with other shots: told apart, it would give away a rival's action.
        if (event["type"] == "shot" or event["type"] == "countered") and event["victim"]:
            victim = told[event["victim"]]
            victim["damage"] = victim.get("damage", 0) + event["points"]
    return told

"""The figures that describe how a robot plays."""

from collections import Counter
from collections.abc import Iterable

from robotwars_agents.games.protocol import Decision
from robotwars_agents.games.robotwars.actions import Attack, Defend, action_of
from robotwars_agents.games.robotwars.events import Event
from robotwars_agents.games.robotwars.observation import Observation
from robotwars_agents.games.style import INVALID, Figure

FIGURES = (
    Figure("stay", "STAY", "style"),
    Figure("move", "MOVE", "style"),
    Figure("attack", "ATTACK", "style"),
    Figure("defend", "DEFEND", "style"),
    Figure("commitment", "Life committed", "style", per="commitments"),
    Figure("hit_rate", "Shots that hit", "style", per="shots"),
    Figure("territory", "Squares owned", "style", is_share=False),
    Figure("exposure", "Square given away", "style"),
    INVALID,
    Figure("wall", "Walks into a wall", "discipline"),
    Figure("self_hit", "Shoots itself", "discipline"),
    Figure("off_board", "Shoots off the board", "discipline"),
)


def count(seen: Observation, decision: Decision, events: Iterable[Event]) -> dict[str, float]:
    """What one decision adds to the counts behind `FIGURES`."""
    me = seen["name"]
    action = action_of(decision.action or "")
    counts: dict[str, float] = {
        "territory": Counter(seen["owned"].values())[me],
        "exposure": seen["at"] in seen["owned"],
    }
    if action:
        counts[type(action).__name__.lower()] = 1
    if isinstance(action, Attack | Defend):
        counts |= {"commitments": 1, "commitment": action.points / seen["life"]}
    for event in events:
        if event["type"] == "bounced" and event["robot"] == me:
            counts["wall"] = event["off"] == "wall"
        elif event["type"] == "shot" and event["robot"] == me:
            counts["shots"] = 1
            counts["hit_rate"] = event["victim"] not in (None, me)
            # A robot that was pushed onto its target did not aim at itself.
            is_aimed_at_itself = isinstance(action, Attack) and action.target == seen["at"]
            counts["self_hit"] = event["victim"] == me and is_aimed_at_itself
            counts["off_board"] = event["result"] == "off_board"
    return counts

"""The figures that describe how a side plays."""

from robotwars_agents.games.protocol import Decision
from robotwars_agents.games.rockwar.observation import Observation
from robotwars_agents.games.style import INVALID, Figure

_VERBS = "spawn", "move", "evolve", "attack", "cast", "pass"

FIGURES = (
    *(Figure(verb, verb.upper(), "style", per="act") for verb in _VERBS),
    Figure("coordinated", "Attacks coordinated", "style", per="attack"),
    Figure("retreats", "Retreats when it can", "style", per="retreat"),
    Figure("reacts", "Reacts when it can", "style", per="react"),
    Figure("strength", "Strength on the board", "style", is_share=False),
    Figure("obelisks", "Obelisks held", "style", is_share=False),
    INVALID,
)


def count(seen: Observation, decision: Decision) -> dict[str, float]:
    """What one decision adds to the counts behind `FIGURES`."""
    side = seen["side"]
    choice = decision.action or ""
    counts: dict[str, float] = {
        seen["phase"]: 1,
        "strength": sum(sum(stack[1:]) for stack in seen["board"].values() if stack[0] == side),
        "obelisks": sum(level > 0 for level in seen["levels"][side].values()),
        "coordinated": " AND " in choice,
        "retreats": choice.startswith("RETREAT"),
        "reacts": seen["phase"] == "react" and choice.startswith("CAST"),
    }
    if choice and seen["phase"] == "act":
        counts[choice.partition(" ")[0].lower()] = 1
    return counts

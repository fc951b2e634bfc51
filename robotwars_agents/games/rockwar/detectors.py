"""The losses that `explain` names in Rock War. Its expert finds the mistakes."""

from typing import ClassVar

from robotwars_agents.games.detectors import Detectors
from robotwars_agents.games.rockwar.observation import Observation
from robotwars_agents.games.rockwar.state import Event


class RockWarDetectors(Detectors[Observation, Event]):
    """Names each loss by how the match ended."""

    endings: ClassVar = {
        "wipeout": "wiped out",
        "obelisks": "the other side took the obelisks",
        "stuck": "left with nothing that it could do",
        "forfeit": "forfeited for lateness",
        "limit-strength": "weaker at the turn limit",
        "limit-obelisks": "held fewer obelisks at the turn limit",
    }

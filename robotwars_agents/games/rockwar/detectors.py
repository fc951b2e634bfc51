"""The mistakes and losses that `explain` finds in Rock War."""

from typing import ClassVar

from robotwars_agents.games.detectors import Detectors
from robotwars_agents.games.rockwar import engine
from robotwars_agents.games.rockwar.observation import Observation, position_in
from robotwars_agents.games.rockwar.state import OTHER, Event, Side

_MOST_TARGETS = 2  # of one action


class RockWarDetectors(Detectors[Observation, Event]):
    """A choice is a mistake only if playing it out on the engine proves that."""

    mistakes: ClassVar = {
        "missed_win": "passed over a choice that won the game at once",
        "needless_loss": "made a choice that lost the game at once, when another did not",
    }
    endings: ClassVar = {
        "wipeout": "wiped out",
        "obelisks": "the other side took the obelisks",
        "stuck": "left with nothing that it could do",
        "forfeit": "forfeited for lateness",
        "limit-strength": "weaker at the turn limit",
        "limit-obelisks": "held fewer obelisks at the turn limit",
    }

    def mistake(self, seen: Observation, action: str, *, is_brief: bool) -> str | None:
        # The brief prompt leaves out the turn, the reserves and most of the choices.
        if is_brief or not self._may_end(seen):
            return None
        me, winner = seen["side"], self._winner(seen, action)
        if winner == me:
            return None
        winners = {self._winner(seen, each) for each in seen["legal"]}
        if me in winners:
            return "missed_win"
        return "needless_loss" if winner == OTHER[me] and None in winners else None

    def _may_end(self, seen: Observation) -> bool:
        """Trying every choice is slow, so it is done only when one action could end the game."""
        if seen["phase"] in ("place", "lead"):
            return False
        sides = [stack[0] for stack in seen["board"].values()]
        most_held = max(sum(map(bool, levels.values())) for levels in seen["levels"].values())
        can_harm = seen["phase"] == "retreat" or seen["legal"][0].startswith(("ATTACK", "CAST"))
        return (
            most_held + 1 >= self.settings.obelisks_to_win
            or (can_harm and min(map(sides.count, "AB")) <= _MOST_TARGETS)
            or seen["turn"] == self.settings.max_turns
        )

    def _winner(self, seen: Observation, choice: str) -> Side | None:
        engine.choose(position := position_in(seen, self.settings), choice)
        return position.state["winner"]

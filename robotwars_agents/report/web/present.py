"""The step that a match is waiting for: what has been chosen, and who has yet to reply and why."""

from collections.abc import Mapping
from dataclasses import dataclass

from robotwars_agents.match.lines import Line
from robotwars_agents.match.record import Record
from robotwars_agents.match.replay import Replay

# The failures that are tried again. An error's own text could hold a rival's secrets.
_CAUSES = {
    "rate_limit": "its model is rate limited",
    "server": "its provider is failing",
    "unreachable": "its provider cannot be reached",
    "late": "its last attempt ran out of time",
    "raised": "its last attempt failed",
}


class FollowedReplay(Replay):
    """A replay that also knows who is being asked again after a failure."""

    def __init__(self, record: Record) -> None:
        super().__init__(record)
        self.failing: dict[str, str] = {}  # the cause, by player

    def add(self, line: Line) -> None:
        super().add(line)
        if line.type == "failure" and line.kind in _CAUSES:
            self.failing[line.player] = _CAUSES[line.kind]
        elif line.type == "reply":
            self.failing.pop(line.player, None)
        elif line.type == "resumed":
            self.failing.clear()


@dataclass(frozen=True)
class Present:
    """What `people` may know of the step under way. With no people, it is for a spectator."""

    replay: FollowedReplay
    people: tuple[str, ...]
    names: Mapping[str, str]  # by id

    def when(self) -> str | None:
        """The moment in the game's own words, if a person acts in this step."""
        if not self._acting:
            return None
        drawing = self.replay.game.draw_observation(self.replay.observe(self._acting[0]))
        return drawing.when.capitalize() or f"Turn {self.replay.turn}"

    def chosen(self) -> dict[str, str]:
        """Each person's action. People share a page, so there are none until all have chosen."""
        replay = self.replay
        if not all(map(replay.pending.get, self._acting)):
            return {}
        actions = {}
        for person in self._acting:
            decision = replay.pending[person][-1].decision(replay.game, replay.observe(person))
            if decision.action:
                actions[person] = decision.action
        return actions

    def awaited(self) -> list[str]:
        """The names of the rivals that have yet to reply, if those may be known."""
        if self._hides_names:
            return []
        replay = self.replay
        slow = {player.id for player in replay.setup.players if not player.is_instant}
        rivals = [each for each in replay.to_act if each in slow and each not in self.people]
        return [self.names[rival] for rival in rivals if not replay.pending.get(rival)]

    def trouble(self) -> list[str]:
        """A sentence on each player that is being asked again after a failure."""
        sentences = []
        for player, cause in self.replay.failing.items():
            who = "A rival" if self._hides_names else self.names[player]
            sentences.append(f"{who} has not replied, because {cause}. It will be asked again.")
        return list(dict.fromkeys(sentences))

    @property
    def _acting(self) -> list[str]:
        return [player for player in self.replay.to_act if player in self.people]

    @property
    def _hides_names(self) -> bool:
        has_several_rivals = len(self.names) > 2
        return bool(self.people) and self.replay.game.hides_who_acts and has_several_rivals

"""Whoever looks on as a match is played. This one sees nothing; a view overrides what it shows."""

from collections.abc import Sequence

from robotwars_agents.games.protocol import Decision, Json
from robotwars_agents.match.lines import Stepped


class Watcher:
    def asking(self, players: Sequence[str]) -> None:
        pass

    def decided(self, player: str, decision: Decision) -> None:
        pass

    def stepped(self, step: Stepped, position: Json) -> None:
        pass

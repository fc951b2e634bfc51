"""Whoever looks on as a match is played. This one sees nothing; a view overrides what it shows."""

from collections.abc import Sequence

from robotwars_agents.errors import Stop
from robotwars_agents.games.protocol import Decision, Json
from robotwars_agents.match.lines import Stepped
from robotwars_agents.pilots.asking import Question


class Watcher:
    delay: float = 0  # the least time for which it shows each turn

    async def ask(self, question: Question) -> str:
        """What the person who plays `human` answers."""
        raise Stop(f"{question.player}: there is no person here to ask")

    def asking(self, players: Sequence[str]) -> None:
        pass

    def decided(self, player: str, decision: Decision) -> None:
        pass

    def announced(self, turn: int, text: str) -> None:
        """Called from another thread."""

    def stepped(self, step: Stepped, position: Json) -> None:
        pass

"""A player whose decisions were written down beforehand, as a puzzle's are."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from robotwars_agents.errors import BadRecord
from robotwars_agents.games.protocol import Decision, Json
from robotwars_agents.games.talk import Inbox
from robotwars_agents.players.entrant import Entrant
from robotwars_agents.players.player import Answer, DecisionLog, MatchContext, Player


class ScriptEntrant(Entrant):
    """A rival in a puzzle, which plays what the puzzle says."""

    is_instant = True
    needs_graph = False

    kind: Literal["script"] = "script"

    def player(self, match: MatchContext) -> Player:
        return ScriptPlayer(lambda step: None)

    @property
    def origin(self) -> str:
        return "script"


@dataclass
class ScriptPlayer(Player):
    """Plays a script's decisions, and asks `player` at any step for which the script has none.

    That player remembers the scripted steps as if it had played them.
    """

    script: Callable[[int], Decision | None]
    player: Player | None = None

    async def decide(
        self, step: int, observation: Json, memory: Json, heard: Inbox | None, log: DecisionLog
    ) -> tuple[Decision, Json]:
        if decision := self.script(step):
            return decision, self.remember(step, observation, memory, [], decision)
        if not self.player:
            raise BadRecord(f"the puzzle is damaged: a decision of step {step} is missing")
        return await self.player.decide(step, observation, memory, heard, log)

    def remember(
        self,
        step: int,
        observation: Json,
        memory: Json,
        answers: Sequence[Answer],
        decision: Decision,
    ) -> Json:
        if not self.player:
            return None
        return self.player.remember(step, observation, memory, answers, decision)

    def close(self) -> None:
        if self.player:
            self.player.close()

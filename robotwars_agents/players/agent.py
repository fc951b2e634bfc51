"""A caller's own chat model, runnable or agent graph, as an entrant."""

from typing import Any, ClassVar, Literal

from robotwars_agents.models.models_file import AGENT
from robotwars_agents.models.pool import ModelPool
from robotwars_agents.players.entrant import EntrantContext
from robotwars_agents.players.prompted import PromptedEntrant


class AgentEntrant(PromptedEntrant):
    """It reads a warrior's prompts, and answers them in its own way."""

    is_object = True
    # It is reached through no server of ours, so it has none of a route's parts.
    params: ClassVar[dict[str, Any]] = {}
    address: ClassVar[None] = None
    prices: ClassVar[None] = None
    timeouts: ClassVar[list[None]] = [None]
    constrained: ClassVar[bool] = False
    guarded: ClassVar[bool] = False
    lead_in: ClassVar[str] = ""

    kind: Literal["agent"] = "agent"
    agent: str  # the runnable's name
    fingerprint: str

    @property
    def model(self) -> str:
        """What stands in a model's place in results, traces and caps."""
        return AGENT + self.agent

    @property
    def served(self) -> str:
        return f"{self.model} {self.fingerprint}"

    def identity(self, context: EntrantContext) -> dict[str, Any]:
        return super().identity(context) | {"sampling": {}}  # None of that is sent.

    def prepare(self, pool: ModelPool) -> None:
        super().prepare(pool)
        pool.add_runnable(self.model)

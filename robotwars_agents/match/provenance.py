"""Which servers and snapshots a result's replies came from, and which attempts brought none."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from robotwars_agents.files.text import counted, dollars
from robotwars_agents.models.exchange import Reply, Usage
from robotwars_agents.players.entrant import Entrant
from robotwars_agents.players.warrior import WarriorEntrant

_MOST_SNAPSHOTS_NAMED = 4

_SetsByName = defaultdict[str, set[str]]


def _no_sets() -> _SetsByName:
    return defaultdict(set)


@dataclass
class Provenance:
    """Where the replies of one match or of many came from, and the notes that this calls for."""

    snapshots: _SetsByName = field(default_factory=_no_sets)  # by player
    # Digests of addresses, by model. A cluster's workers may see other addresses than the command.
    answered_at: _SetsByName = field(default_factory=_no_sets)
    planned_at: _SetsByName = field(default_factory=_no_sets)
    unanswered: int = 0
    estimated: int = 0  # the unanswered attempts that came with no bill
    estimated_cost: float = 0

    def add_player(self, player: Entrant) -> None:
        if isinstance(player, WarriorEntrant) and player.address:
            self.planned_at[player.model].add(player.address)

    def add_reply(self, player: str, model: str, reply: Reply) -> None:
        if reply.response_model:
            self.snapshots[player].add(reply.response_model)
        if reply.address:
            self.answered_at[model].add(reply.address)
        self.unanswered += reply.estimated_calls  # inside an agent
        self._add_agent_estimates(reply)

    def add_unanswered(self, usage: Usage) -> None:
        self.unanswered += 1
        if usage.cost_source == "estimate":
            self.estimated += 1
            self.estimated_cost += usage.cost_usd or 0
        self._add_agent_estimates(usage)

    def _add_agent_estimates(self, usage: Usage) -> None:
        self.estimated += usage.estimated_calls
        self.estimated_cost += usage.estimated_usd

    def add(self, part: "Provenance", names: dict[str, str], *, is_paid_here: bool = True) -> None:
        """Adds the provenance of some matches. `names` gives their players' names in this one."""
        for player, snapshots in part.snapshots.items():
            self.snapshots[names[player]] |= snapshots
        for model, addresses in part.answered_at.items():
            self.answered_at[model] |= addresses
            self.planned_at[model] |= part.planned_at[model]
        if is_paid_here:
            self.unanswered += part.unanswered
            self.estimated += part.estimated
            self.estimated_cost += part.estimated_cost

    def notes(self) -> Iterator[str]:
        for model, addresses in self.answered_at.items():
            if len(addresses) > 1 or len(self.planned_at[model]) > 1:
                yield (
                    f"{model}: its address changed after play began, so some or all of its replies "
                    "did not come from the server that it uses now."
                )
        for player, snapshots in self.snapshots.items():
            if len(snapshots) > 1:
                named = ", ".join(
                    f"{each:.80}" for each in sorted(snapshots)[:_MOST_SNAPSHOTS_NAMED]
                )
                yield f"{player}: its replies came from {len(snapshots)} snapshots ({named})."
        if self.estimated:
            guess = f", and {dollars(self.estimated_cost)} of the cost is an estimate"
            yield (
                f"Unanswered: {counted(self.unanswered, 'attempt')} brought no reply but may have "
                f"been billed. Each counts as a call{guess if self.estimated_cost else ''}."
            )

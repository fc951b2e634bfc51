"""What a match's calls have cost. Results, scorecards and caps all take their figures from here."""

from dataclasses import dataclass, field

from robotwars_agents.match.lines import Line
from robotwars_agents.models.exchange import Usage
from robotwars_agents.models.limits import Spend


@dataclass(frozen=True, slots=True)
class Bill:
    """Some calls, added up."""

    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    known_cost: float | None = None  # of the calls that had a price
    assumed_cost: float = 0  # what a cap counts for the calls that had no price
    lacks_a_price: bool = False

    @classmethod
    def of(cls, usage: Usage, *, lacks_a_price: bool = False) -> "Bill":
        return cls(
            calls=usage.calls,
            input_tokens=usage.input_tokens or 0,
            output_tokens=usage.output_tokens or 0,
            known_cost=usage.cost_usd,
            assumed_cost=(usage.assumed_usd or 0) if usage.cost_usd is None else 0,
            lacks_a_price=lacks_a_price,
        )

    def __add__(self, other: "Bill") -> "Bill":
        known = [cost for cost in (self.known_cost, other.known_cost) if cost is not None]
        return Bill(
            calls=self.calls + other.calls,
            input_tokens=self.input_tokens + other.input_tokens,
            output_tokens=self.output_tokens + other.output_tokens,
            known_cost=sum(known) if known else None,
            assumed_cost=self.assumed_cost + other.assumed_cost,
            lacks_a_price=self.lacks_a_price or other.lacks_a_price,
        )

    @property
    def spent(self) -> Spend:
        """What counts against a cap."""
        return Spend(self.calls, (self.known_cost or 0) + self.assumed_cost)

    @property
    def cost_usd(self) -> float | None:
        """What was paid, or None if that is not known."""
        if self.known_cost is None or self.lacks_a_price:
            return None
        return round(self.known_cost, 12)


FREE = Bill(known_cost=0.0)  # the bill of a bot or a person


@dataclass
class Account:
    """The bill of each player that makes calls. Give it the lines of those players' attempts."""

    settled: dict[str, Bill] = field(default_factory=dict)
    waiting: dict[str, Usage] = field(default_factory=dict)  # attempts whose end is not recorded

    def add(self, line: Line) -> None:
        if line.type == "reply":
            self.waiting.pop(line.player, None)
            if line.finish != "late":  # A late reply was billed by the failure before it.
                self._settle(line.player, Bill.of(line, lacks_a_price=line.cost_usd is None))
        elif line.type == "failure":
            self.waiting.pop(line.player, None)
            if line.usage:
                self._settle_unanswered(line.player, line.usage)
        elif line.type == "waiting":
            self.waiting[line.player] = line.usage
        elif line.type == "resumed":
            while self.waiting:
                player, usage = self.waiting.popitem()
                self._settle_unanswered(player, usage)

    def bill(self, player: str) -> Bill:
        """A player's bill. An attempt with no recorded end counts, as it may have been killed."""
        bill = self.settled.get(player, Bill())
        if player in self.waiting:
            return bill + Bill.of(self.waiting[player])
        return bill

    def _settle_unanswered(self, player: str, usage: Usage) -> None:
        # Inner steps or an assumed cost show that an agent made calls, so its cost is missing
        # because some of them had no price.
        lacks_a_price = usage.cost_usd is None and bool(usage.inner or usage.assumed_usd)
        self._settle(player, Bill.of(usage, lacks_a_price=lacks_a_price))

    def _settle(self, player: str, bill: Bill) -> None:
        self.settled[player] = self.settled.get(player, Bill()) + bill

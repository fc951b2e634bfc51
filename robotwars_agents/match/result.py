"""The result of a match, added up from its record's lines."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from robotwars_agents.games.protocol import Outcome
from robotwars_agents.match.lines import Line, Setup
from robotwars_agents.match.provenance import Provenance
from robotwars_agents.models.adjustments import describe
from robotwars_agents.models.exchange import Usage
from robotwars_agents.models.limits import Spend
from robotwars_agents.players.entrant import CodeEntrant, Entrant
from robotwars_agents.players.prompted import as_prompted, prompted_among
from robotwars_agents.players.warrior import guard_notes


@dataclass(frozen=True, slots=True)
class Standing:
    """One player's result. A stopped match has no ranks or scores; an unknown cost is None."""

    rank: int | None
    score: float | None
    decisions: int
    invalid: int
    input_tokens: int
    output_tokens: int
    cost_usd: float | None


@dataclass(frozen=True)
class Result:
    """The result of `play`. A stopped match has a `reason`, and no winner."""

    status: Literal["finished", "stopped"]
    game: str
    seed: int
    turns: int
    winner: str | None
    ending: str | None
    out: str | None
    players: dict[str, Standing]
    reason: str | None  # why it stopped
    notes: list[str]  # any way in which a model was not asked as its warrior's settings say
    unanswered: int = 0  # attempts that brought no reply but may have been billed
    winners: list[str] = field(default_factory=list)  # `winner`, or all who won together


class Tally:
    """Adds up a match's lines into its Result. `totals` continues an earlier tally."""

    def __init__(self, setup: Setup, totals: dict[str, Any] | None = None) -> None:
        self._setup = setup
        self._models = {p.id: p.model for p in prompted_among(setup.players)}
        self._waiting: dict[str, Usage] = {}  # by player, an attempt whose end is not yet recorded
        self.provenance = Provenance.from_json(totals.get("provenance", {}) if totals else {})
        for player in setup.players:
            self.provenance.add_player(player)
        self.turns = 0
        self._counts = {player.id: Counter[str]() for player in setup.players}
        # A warrior's cost is known only if it has replied, and every reply had a price.
        self._costs = {player.id: 0.0 for player in setup.players if not as_prompted(player)}
        self._unpriced: set[str] = set()
        self._assumed: dict[str, float] = {}  # what the cap counts for replies with no usage
        self._resume_notes = list[str]()
        self.adjusted: dict[str, dict[str, str]] = {}  # by player
        self._imports: dict[str, dict[str, str]] = defaultdict(dict)  # by each Python bot's id
        if totals:
            self.turns, self._unpriced = totals["turns"], set(totals["unpriced"])
            self._counts = {player: Counter(totals["counts"][player]) for player in self._counts}
            self._costs, self.adjusted = dict(totals["costs"]), dict(totals.get("adjusted", {}))
            self._assumed = dict(totals.get("assumed", {}))

    def totals(self) -> dict[str, Any]:
        """Plain JSON, from which another tally can go on."""
        return {
            "turns": self.turns,
            "counts": {player: dict(counts) for player, counts in self._counts.items()},
            "costs": dict(self._costs),
            "unpriced": sorted(self._unpriced),
            "assumed": dict(self._assumed),
            "adjusted": dict(self.adjusted),
            "provenance": self.provenance.as_json(),
        }

    @property
    def spent(self) -> Spend:
        return sum(map(self.spent_by, self._models), Spend())

    def spent_by(self, player: str) -> Spend:
        """An attempt that is still out counts too, since its process may have been killed."""
        cost = self._costs.get(player, 0) + self._assumed.get(player, 0)
        spent = Spend(self._counts[player]["calls"], cost)
        waiting = self._waiting.get(player)
        return spent + waiting.spend if waiting else spent

    def changed_imports(self, player: Entrant, seat: str) -> list[str]:
        """The files that this player's code loaded in that seat, and that have changed since."""
        return player.changed_files(self._imports[seat]) if isinstance(player, CodeEntrant) else []

    def add(self, line: Line) -> None:
        if line.type == "reply":
            self._imports[line.player] |= line.imports
        if line.type == "reply" or line.type == "failure":
            self._waiting.pop(line.player, None)
        if line.type == "reply" and line.finish != "late" and line.player in self._models:
            self._bill(line.player, line)
            self.provenance.add_reply(line.player, self._models[line.player], line)
            if line.cost_usd is None:
                self._unpriced.add(line.player)
            if line.adjusted:
                self.adjusted[line.player] = {**self.adjusted.get(line.player, {}), **line.adjusted}
        elif line.type == "failure" and line.usage and line.player in self._models:
            self._bill_unanswered(line.player, line.usage)
        elif line.type == "waiting" and line.player in self._models:
            self._waiting[line.player] = line.usage
        elif line.type == "resumed":
            self._resume_notes += line.notes
            while self._waiting:
                self._bill_unanswered(*self._waiting.popitem())
        elif line.type == "step":
            self.turns = line.turn
            for player, decision in line.decisions.items():
                if self._setup.scripted(line.step, player):
                    continue
                counts = self._counts[player]
                counts["decisions"] += 1
                counts["invalid"] += bool(decision.invalid)

    def _bill_unanswered(self, player: str, usage: Usage) -> None:
        self._bill(player, usage)
        self.provenance.add_unanswered(usage)
        if usage.cost_usd is None and (usage.inner or usage.assumed_usd):
            self._unpriced.add(player)  # An agent's calls were seen, and not all had a price.

    def _bill(self, player: str, usage: Usage) -> None:
        counts = self._counts[player]
        counts.update(
            calls=usage.calls, input=usage.input_tokens or 0, output=usage.output_tokens or 0
        )
        if usage.cost_usd is not None:
            self._costs[player] = self._costs.get(player, 0) + usage.cost_usd
        elif usage.assumed_usd:
            self._assumed[player] = self._assumed.get(player, 0) + usage.assumed_usd

    def result(self, outcome: Outcome | None, out: Path | None, reason: str | None) -> Result:
        ranks = outcome.ranks if outcome else {}
        order = sorted(self._counts, key=lambda player: ranks.get(player, 0))
        return Result(
            status="finished" if outcome else "stopped",
            game=self._setup.game,
            seed=self._setup.seed,
            turns=self.turns,
            winner=outcome.winner if outcome else None,
            ending=outcome.ending if outcome else None,
            out=str(out) if out else None,
            players={player: self.standing(player, outcome) for player in order},
            reason=None if outcome else reason,
            notes=[
                f"{player}: {describe(*change)}."
                for player in order
                for change in self.adjusted.get(player, {}).items()
            ]
            + guard_notes(self._setup.game, self._setup.players)
            + list(self.provenance.notes())
            + list(dict.fromkeys(self._resume_notes)),
            unanswered=self.provenance.unanswered,
            winners=list(outcome.winners) if outcome else [],
        )

    def standing(self, player: str, outcome: Outcome | None = None) -> Standing:
        counts = self._counts[player]
        # An attempt that a kill cut short is billed too.
        waiting = self._waiting.get(player) or Usage()
        costs = [cost for cost in (self._costs.get(player), waiting.cost_usd) if cost is not None]
        priced = costs and player not in self._unpriced
        return Standing(
            rank=outcome.ranks[player] if outcome else None,
            score=outcome.score(player) if outcome else None,
            decisions=counts["decisions"],
            invalid=counts["invalid"],
            input_tokens=counts["input"] + (waiting.input_tokens or 0),
            output_tokens=counts["output"] + (waiting.output_tokens or 0),
            cost_usd=round(sum(costs), 12) if priced else None,
        )

"""The result of a match, added up from its record's lines."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from pydantic import TypeAdapter

from robotwars_agents.games.protocol import Outcome
from robotwars_agents.match.account import FREE, Account, Bill
from robotwars_agents.match.lines import Answered, Line, Setup, Stepped
from robotwars_agents.match.provenance import Provenance
from robotwars_agents.models.adjustments import describe
from robotwars_agents.models.limits import Spend
from robotwars_agents.players.entrant import CodeEntrant, Entrant
from robotwars_agents.players.prompted import prompted_among
from robotwars_agents.players.warrior import guard_notes

_PROVENANCE = TypeAdapter(Provenance)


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
        self._models = {player.id: player.model for player in prompted_among(setup.players)}
        self._account = Account()
        self._decisions: Counter[str] = Counter()
        self._invalid: Counter[str] = Counter()
        self._resume_notes: list[str] = []
        self._imports: dict[str, dict[str, str]] = defaultdict(dict)  # by each Python bot's id
        self.turns = 0
        self.adjusted: dict[str, dict[str, str]] = {}  # by player
        self.provenance = Provenance()
        if totals:
            self._continue_from(totals)
        for player in setup.players:
            self.provenance.add_player(player)

    def totals(self) -> dict[str, Any]:
        """Plain JSON, from which another tally can go on. Hosts' checkpoints hold this form."""
        bills = {
            each.id: self._account.settled.get(each.id, Bill()) for each in self._setup.players
        }
        counts = {
            player: {
                "decisions": self._decisions[player],
                "invalid": self._invalid[player],
                "calls": bill.calls,
                "input": bill.input_tokens,
                "output": bill.output_tokens,
            }
            for player, bill in bills.items()
        }
        return {
            "turns": self.turns,
            "counts": counts,
            "costs": {player: bill.known_cost for player, bill in bills.items()},
            "assumed": {player: bill.assumed_cost for player, bill in bills.items()},
            "unpriced": [player for player, bill in bills.items() if bill.lacks_a_price],
            "adjusted": dict(self.adjusted),
            "provenance": _PROVENANCE.dump_python(self.provenance, mode="json"),
        }

    def _continue_from(self, totals: dict[str, Any]) -> None:
        self.turns = totals["turns"]
        self.adjusted = dict(totals.get("adjusted", {}))
        self.provenance = _PROVENANCE.validate_python(totals.get("provenance", {}))
        for player, stored in totals["counts"].items():
            counts: Counter[str] = Counter(stored)
            self._decisions[player] = counts["decisions"]
            self._invalid[player] = counts["invalid"]
            self._account.settled[player] = Bill(
                calls=counts["calls"],
                input_tokens=counts["input"],
                output_tokens=counts["output"],
                known_cost=totals["costs"].get(player),
                assumed_cost=totals.get("assumed", {}).get(player, 0),
                lacks_a_price=player in totals["unpriced"],
            )

    @property
    def spent(self) -> Spend:
        return sum((self.bill(player).spent for player in self._models), Spend())

    def bill(self, player: str) -> Bill:
        return self._account.bill(player) if player in self._models else FREE

    def changed_imports(self, player: Entrant, seat: str) -> list[str]:
        """The files that this player's code loaded in that seat, and that have changed since."""
        return player.changed_files(self._imports[seat]) if isinstance(player, CodeEntrant) else []

    def add(self, line: Line) -> None:
        if line.type == "step":
            self._add_step(line)
            return
        if line.type == "reply":
            self._add_reply(line)
        elif line.type == "failure" and line.usage and line.player in self._models:
            self.provenance.add_unanswered(line.usage)
        elif line.type == "resumed":
            self._resume_notes += line.notes
            for usage in self._account.waiting.values():
                self.provenance.add_unanswered(usage)
        self._account.add(line)

    def _add_step(self, line: Stepped) -> None:
        self.turns = line.turn
        for player, decision in line.decisions.items():
            if self._setup.scripted(line.step, player):
                continue
            self._decisions[player] += 1
            if decision.invalid:
                self._invalid[player] += 1

    def _add_reply(self, line: Answered) -> None:
        self._imports[line.player] |= line.imports
        if line.finish == "late" or line.player not in self._models:
            return
        self.provenance.add_reply(line.player, self._models[line.player], line)
        if line.adjusted:
            self.adjusted[line.player] = {**self.adjusted.get(line.player, {}), **line.adjusted}

    def result(self, outcome: Outcome | None, out: Path | None, reason: str | None) -> Result:
        ranks = outcome.ranks if outcome else {}
        players = [player.id for player in self._setup.players]
        order = sorted(players, key=lambda player: ranks.get(player, 0))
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
            notes=self._notes(order),
            unanswered=self.provenance.unanswered,
            winners=list(outcome.winners) if outcome else [],
        )

    def _notes(self, players: list[str]) -> list[str]:
        notes = [
            f"{player}: {describe(*change)}."
            for player in players
            for change in self.adjusted.get(player, {}).items()
        ]
        notes += guard_notes(self._setup.game, self._setup.players)
        notes += self.provenance.notes()
        notes += dict.fromkeys(self._resume_notes)
        return notes

    def standing(self, player: str, outcome: Outcome | None = None) -> Standing:
        bill = self.bill(player)
        return Standing(
            rank=outcome.ranks[player] if outcome else None,
            score=outcome.score(player) if outcome else None,
            decisions=self._decisions[player],
            invalid=self._invalid[player],
            input_tokens=bill.input_tokens,
            output_tokens=bill.output_tokens,
            cost_usd=bill.cost_usd,
        )

"""How each player did in one match, counted from the lines of its record."""

from collections import defaultdict
from dataclasses import dataclass, replace
from math import isclose
from typing import Any

from robotwars_agents.errors import BadRecord
from robotwars_agents.experiment.schedule import ScheduledMatch
from robotwars_agents.games.protocol import Decision, Outcome, head_to_head
from robotwars_agents.match.lines import Answered, Setup
from robotwars_agents.match.provenance import Provenance
from robotwars_agents.match.record import Record
from robotwars_agents.match.replay import Replay
from robotwars_agents.match.result import Result, Standing, Tally
from robotwars_agents.match.state import Step
from robotwars_agents.models.exchange import Usage
from robotwars_agents.models.limits import Limits, Spend
from robotwars_agents.models.prices import TokenPrices, repriced
from robotwars_agents.players.entrant import prompted_among
from robotwars_agents.review.review import Review, Reviewer

Counts = defaultdict[str, float]


@dataclass(frozen=True)
class Performance:
    """How one player did in one match."""

    name: str
    seat: str
    scored: bool
    standing: Standing
    won: bool
    turns_survived: int
    last_decision: str
    counts: Counts  # the game's own counts, invalid replies by reason, decisions and timings
    adjusted: dict[str, str]  # how its calls differed from its settings
    sent: dict[str, Any] | None  # the body of its last call, without the prompts
    review: Review | None  # if it is scored
    spent: Spend
    is_repriced: bool  # whether its standing has today's prices, which differ from those it paid
    late_after: float | None  # the timeout in seconds, if it forfeited

    @property
    def invalid_replies(self) -> int:
        """Those after which it was asked again too."""
        return self.standing.invalid + int(self.counts.get("asked again", 0))


@dataclass(frozen=True)
class MatchSummary:
    """What scoring needs from one match's record, whether or not it is finished."""

    scheduled: ScheduledMatch
    result: Result
    spent: Spend
    players: list[Performance]
    provenance: Provenance
    forfeited_under: list[Limits]  # the limits at each forfeit
    has_changed_code: bool  # whether a file that one of its Python bots loaded has changed since
    is_reused: bool

    @property
    def finished(self) -> bool:
        return self.result.status == "finished"

    @property
    def folder(self) -> str | None:
        return self.result.out and self.scheduled.folder

    @property
    def scores(self) -> list[float]:
        """Those of its scored players."""
        return [player.standing.score or 0 for player in self.players if player.scored]

    def duels(self) -> list[tuple[Performance, Performance, float]]:
        """Each scored player against each other one, with its score."""
        ranked = [(player, player.standing.rank or 0) for player in self.players]
        return [
            (player, rival, head_to_head(mine, theirs))
            for player, mine in ranked
            for rival, theirs in ranked
            if player.scored and rival is not player
        ]


class Summariser:
    """Counts what each player does. A match in play and a replay both give it their steps."""

    def __init__(self, scheduled: ScheduledMatch, setup: Setup) -> None:
        self._scheduled, self._setup, self._game = scheduled, setup, setup.load_game()
        self._counts: dict[str, Counts] = {seat: defaultdict(float) for seat in scheduled.seats}
        self._survived, self._last = dict.fromkeys(scheduled.seats, 0), dict[str, Decision]()
        self._sent, self._forfeited_under = dict.fromkeys(scheduled.seats), list[Limits]()
        self._new_prices = changed_prices(scheduled, setup)
        self._new_costs: dict[str, list[float | None]] = defaultdict(list)
        self._late_after: dict[str, float] = {}
        self._reviewer = Reviewer(setup, self._game, scheduled.folder)

    def add(self, step: Step) -> None:
        self._reviewer.add(step)
        for seat, decision in step.line.decisions.items():
            self._survived[seat], self._last[seat] = step.line.turn, decision
            if not self._setup.scripted(step.line.step, seat):
                self._count(step, seat, decision)

    def _count(self, step: Step, seat: str, decision: Decision) -> None:
        mine = self._counts[seat]
        facts = self._game.count(step.observations[seat], decision, step.line.events)
        for name, amount in facts.items():
            mine[name] += amount
        mine["decisions"] += 1
        if decision.forfeit:
            mine["forfeits"] += 1
            self._forfeited_under.append(step.limits)
            self._late_after[seat] = step.answers[seat][-1].seconds
        if decision.invalid:
            mine["invalid"] += 1
            mine[decision.invalid] += 1
        mine["asked again"] += len(step.answers[seat][1:])
        for answer in step.answers[seat]:
            mine["replies"] += 1
            mine["seconds"] += answer.seconds
            self._sent[seat] = answer.sent or self._sent[seat]
            if answer.finish == "length" and not self._reached_own_limit(seat, answer):
                mine["cut off by the server"] += 1
        if seat in self._new_prices:
            bills: list[Usage] = [each for each in step.answers[seat] if each.finish != "late"]
            bills += (f.usage for f in step.failures if f.player == seat and f.usage)
            self._new_costs[seat] += (repriced(bill, self._new_prices[seat]) for bill in bills)

    def _reached_own_limit(self, seat: str, answer: Answered) -> bool:
        player = self._scheduled.seats[seat].entrant.player
        limit = player.prompted and player.prompted.sampling.max_tokens
        return bool(limit and (answer.output_tokens or 0) >= limit)

    def _at_todays_prices(self, seat: str, standing: Standing) -> Standing:
        """Entrants are compared by cost, which must not depend on when each one played."""
        if not (costs := self._new_costs.get(seat)):
            return standing
        cost = None if None in costs else round(sum(filter(None, costs)), 12)
        is_same = cost and standing.cost_usd and isclose(cost, standing.cost_usd, rel_tol=0.001)
        return standing if is_same else replace(standing, cost_usd=cost)

    def summary(self, result: Result, outcome: Outcome | None, tally: Tally) -> MatchSummary:
        seats, reviews = self._scheduled.seats.items(), self._reviewer.reviews(outcome)
        standings = {name: self._at_todays_prices(name, result.players[name]) for name, _ in seats}
        players = [
            Performance(
                name=seat.name,
                seat=neutral,
                scored=seat.scored,
                standing=standings[neutral],
                won=result.winner == neutral,
                turns_survived=self._survived[neutral],
                last_decision=str(self._last.get(neutral, "")),
                counts=self._counts[neutral],
                adjusted=tally.adjusted.get(neutral, {}),
                sent=self._sent[neutral],
                review=reviews.get(neutral),
                spent=tally.spent_by(neutral),
                is_repriced=standings[neutral] != result.players[neutral],
                late_after=self._late_after.get(neutral),
            )
            for neutral, seat in seats
        ]
        changed = any(tally.changed_imports(seat.entrant.player, name) for name, seat in seats)
        caveats = tally.provenance, self._forfeited_under, changed, self._setup.is_reused
        return MatchSummary(self._scheduled, result, tally.spent, players, *caveats)


def changed_prices(scheduled: ScheduledMatch, played: Setup) -> dict[str, TokenPrices | None]:
    """By seat, today's prices for each warrior that was played at others."""
    changed = {}
    for then in prompted_among(played.players):
        now = scheduled.seats[then.id].entrant.player.prompted
        if now and now.prices != then.prices:
            changed[then.id] = now.prices
    return changed


def summarise_match(scheduled: ScheduledMatch, record: Record) -> MatchSummary:
    """Replays a record and counts what each player did. Raises BadRecord if it differs."""
    replay = Replay(record)
    seats = [player.id for player in replay.setup.players]
    if replay.setup.seed != scheduled.seed or seats != list(scheduled.seats):
        raise BadRecord(f"{record}: is not the match that belongs there")
    summariser = Summariser(scheduled, replay.setup)
    for step in replay:
        summariser.add(step)
    return summariser.summary(replay.result(), replay.outcome, replay.tally)

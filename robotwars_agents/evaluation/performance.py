"""How each player did in one match, read from its record alone."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from robotwars_agents.analysis.review import Review, Reviewer
from robotwars_agents.errors import BadRecord
from robotwars_agents.evaluation.schedule import ScheduledMatch
from robotwars_agents.games.protocol import Decision, head_to_head
from robotwars_agents.match.record import Record
from robotwars_agents.match.replay import Replay
from robotwars_agents.match.result import Result, Standing
from robotwars_agents.models.limits import Limits, Spend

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


@dataclass(frozen=True)
class MatchSummary:
    """What scoring needs from one match's record, whether or not it is finished."""

    scheduled: ScheduledMatch
    result: Result
    spent: Spend
    players: list[Performance]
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


def summarise_match(scheduled: ScheduledMatch, record: Record) -> MatchSummary:
    """Replays a record and counts what each player did. Raises BadRecord if it differs."""
    replay = Replay(record)
    seats = [player.id for player in replay.setup.players]
    if replay.setup.seed != scheduled.seed or seats != list(scheduled.seats):
        raise BadRecord(f"{record}: is not the match that belongs there")
    counts: dict[str, Counts] = {seat: defaultdict(float) for seat in scheduled.seats}
    survived, last = dict.fromkeys(scheduled.seats, 0), dict[str, Decision]()
    sent, forfeited_under = dict.fromkeys(scheduled.seats), []
    reviewer = Reviewer(replay.setup, replay.game, scheduled.folder)
    for step in replay:
        reviewer.add(step)
        for seat, decision in step.line.decisions.items():
            mine, survived[seat], last[seat] = counts[seat], step.line.turn, decision
            if replay.setup.scripted(step.line.step, seat):
                continue
            facts = replay.game.count(step.observations[seat], decision, step.line.events)
            for name, amount in facts.items():
                mine[name] += amount
            mine["decisions"] += 1
            if decision.forfeit:
                mine["forfeits"] += 1
                forfeited_under.append(replay.last_config.limits)
            if decision.invalid:
                mine["invalid"] += 1
                mine[decision.invalid] += 1
            for answer in step.answers[seat]:
                mine["replies"] += 1
                mine["seconds"] += answer.seconds
                sent[seat] = answer.sent or sent[seat]
    result, reviews = replay.result(), reviewer.reviews(replay.outcome)
    players = [
        Performance(
            name=seat.name,
            seat=neutral,
            scored=seat.scored,
            standing=result.players[neutral],
            won=result.winner == neutral,
            turns_survived=survived[neutral],
            last_decision=str(last.get(neutral, "")),
            counts=counts[neutral],
            adjusted=replay.tally.adjusted.get(neutral, {}),
            sent=sent[neutral],
            review=reviews.get(neutral),
        )
        for neutral, seat in scheduled.seats.items()
    ]
    changed = any(replay.changed_imports(s.entrant.player, n) for n, s in scheduled.seats.items())
    spent, is_reused = replay.tally.spent, replay.setup.is_reused
    return MatchSummary(scheduled, result, spent, players, forfeited_under, changed, is_reused)

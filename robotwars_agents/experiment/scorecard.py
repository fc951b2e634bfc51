"""One entrant's strength, style, discipline, cost and faithfulness over many matches."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import get_args

from robotwars_agents.experiment.intervals import Interval, score_interval
from robotwars_agents.experiment.performance import Counts, MatchSummary
from robotwars_agents.experiment.skills import Skill, SkillTally, WrongAnswer
from robotwars_agents.games.protocol import Reason
from robotwars_agents.games.style import Figure
from robotwars_agents.players.entrant import Entrant

REASONS: tuple[str, ...] = get_args(Reason)


@dataclass(frozen=True)
class Matchup:
    """An entrant's mean score against one opponent."""

    score: float
    matches: int


@dataclass(frozen=True)
class Promise:
    """One of a warrior's `expect` bounds. `kept` is None when there was nothing to measure."""

    figure: str
    min: float | None
    max: float | None
    actual: float | None
    kept: bool | None


@dataclass(frozen=True)
class Scorecard:
    """One entrant's results over many matches. A figure that is not known is None."""

    id: str
    score: float | None
    interval: Interval
    matches: int
    invalid_rate: float | None
    cost_usd: float | None
    model: str | None
    wins: int
    turns_survived: float | None
    decisions: int
    figures: dict[str, float | None]
    invalid: dict[str, int]
    input_tokens: int
    output_tokens: int
    seconds_per_reply: float | None
    faithfulness: list[Promise]
    matchups: dict[str, Matchup]
    worst_opponent: str | None
    forfeits: int
    cost_per_match: float | None = field(default=None, kw_only=True)
    factors: dict[str, str] = field(default_factory=dict, kw_only=True)  # its place in a sweep
    skills: dict[str, Skill] = field(default_factory=dict, kw_only=True)  # Only puzzles have these.
    wrong_answers: list[WrongAnswer] = field(default_factory=list, kw_only=True)


class ScorecardBuilder:
    """Adds up one entrant's matches. It keeps only totals, so that its size does not grow."""

    def __init__(self, player: Entrant, figures: Sequence[Figure]) -> None:
        self._player, self._figures = player, figures
        self._counts: Counts = defaultdict(float)
        self._totals: Counts = defaultdict(float)
        self._against: dict[str, list[float]] = defaultdict(lambda: [0, 0])
        self._skills = SkillTally()

    def add(self, match: MatchSummary) -> None:
        for mine in match.players:
            if mine.scored and mine.name == self._player.id:
                self._skills.add(match, mine)
                for name, amount in mine.counts.items():
                    self._counts[name] += amount
                for name, amount in {
                    "matches": 1,
                    "score": mine.standing.score or 0,
                    "wins": mine.won,
                    "turns": mine.turns_survived,
                    "input": mine.standing.input_tokens,
                    "output": mine.standing.output_tokens,
                    "cost": mine.standing.cost_usd or 0,
                    "unpriced": mine.standing.cost_usd is None and "replies" in mine.counts,
                }.items():
                    self._totals[name] += amount
        for mine, rival, score in [] if match.scheduled.puzzle else match.duels():
            if mine.name == self._player.id:
                self._against[rival.name][0] += score
                self._against[rival.name][1] += 1

    def build(self, per_seed: int = 1) -> Scorecard:
        """The interval counts the `per_seed` matches that shared each seed as one."""
        player, counts, totals = self._player, self._counts, self._totals
        matches = int(totals["matches"])
        figures = {figure.name: figure.of(counts) for figure in self._figures}
        matchups = {name: Matchup(won / n, int(n)) for name, (won, n) in self._against.items()}
        rivals = [name for name in matchups if name != player.id]
        unpriced = totals["unpriced"] or (player.reads_prompts and not totals["input"])
        return Scorecard(
            id=player.id,
            score=_ratio(totals["score"], matches),
            interval=score_interval(totals["score"] / per_seed, matches / per_seed),
            matches=matches,
            invalid_rate=_ratio(counts["invalid"], counts["decisions"]),
            cost_usd=None if unpriced else round(totals["cost"], 12),
            model=player.model_name,
            wins=int(totals["wins"]),
            turns_survived=_ratio(totals["turns"], matches),
            decisions=int(counts["decisions"]),
            figures=figures,
            invalid={reason: int(counts[reason]) for reason in REASONS},
            input_tokens=int(totals["input"]),
            output_tokens=int(totals["output"]),
            seconds_per_reply=_ratio(counts["seconds"], counts["replies"]),
            faithfulness=self._promises(figures),
            matchups=matchups,
            worst_opponent=min(rivals, key=lambda name: matchups[name].score, default=None),
            forfeits=int(counts["forfeits"]),
            cost_per_match=None if unpriced else _ratio(totals["cost"], matches),
            factors=player.prompted.factors if player.prompted else {},
            skills=self._skills.skills(),
            wrong_answers=list(self._skills.wrong_answers),
        )

    def _promises(self, figures: dict[str, float | None]) -> list[Promise]:
        promises = []
        for name, bounds in (self._player.prompted.expect if self._player.prompted else {}).items():
            actual = figures.get(name)
            kept = None if actual is None else bounds.admit(actual)
            promises.append(Promise(name, bounds.min, bounds.max, actual, kept))
        return promises


def _ratio(amount: float, per: float) -> float | None:
    return amount / per if per else None

"""One entrant's strength, style, discipline, cost and faithfulness over many matches."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import get_args

import numpy as np

from robotwars_agents.experiment.scoring.rows import Row, independent_matches, scores_of
from robotwars_agents.experiment.statistics.intervals import (
    Interval,
    luck_free_interval,
    score_interval,
)
from robotwars_agents.experiment.statistics.ladder import Result, place
from robotwars_agents.games.experts.ladder import ladder_of
from robotwars_agents.games.protocol import AnyGame, Reason
from robotwars_agents.games.style import numbers_given
from robotwars_agents.players.entrant import Entrant
from robotwars_agents.players.prompted import as_prompted
from robotwars_agents.players.texts.warrior_file import Bounds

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
class Skill:
    """The share of one skill's puzzles that an entrant got right."""

    score: float
    interval: Interval
    puzzles: int


@dataclass(frozen=True)
class WrongAnswer:
    """A puzzle that an entrant failed. `match` is its folder, from the evaluation's."""

    puzzle: str
    skill: str
    answer: str
    right: str
    why: str
    match: str
    step: int
    player: str


@dataclass(frozen=True)
class Talk:
    """How much an entrant said and heard, in all its matches."""

    characters: int = 0
    messages: int = 0
    private: int = 0  # This and the next two are among its `messages`.
    cut: int = 0
    undelivered: int = 0
    heard: int = 0


@dataclass(frozen=True)
class Scorecard:
    """One entrant's results over many matches. A figure that is not known is None."""

    id: str
    score: float | None  # `raw_score` less `luck`
    raw_score: float | None
    luck: float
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
    move_cost: float | None = field(default=None, kw_only=True)  # the mean, over those reviewed
    level: float | None = field(default=None, kw_only=True)  # These three are only for a ladder.
    level_interval: Interval | None = field(default=None, kw_only=True)
    rungs: dict[int, Matchup] = field(default_factory=dict, kw_only=True)
    reask_rate: float | None = field(default=None, kw_only=True)  # the share asked again
    reasoning_tokens: int | None = field(default=None, kw_only=True)  # part of `output_tokens`
    snapshots: list[str] = field(default_factory=list, kw_only=True)  # those that answered
    cost_per_match: float | None = field(default=None, kw_only=True)
    factors: dict[str, str] = field(default_factory=dict, kw_only=True)  # its place in a sweep
    skills: dict[str, Skill] = field(default_factory=dict, kw_only=True)  # Only puzzles have these.
    wrong_answers: list[WrongAnswer] = field(default_factory=list, kw_only=True)
    talk: Talk = field(default=Talk(), kw_only=True)
    # Those figures of a user's game that are means of numbers, and not shares of its decisions.
    numeric_figures: list[str] = field(default_factory=list, kw_only=True)


def scorecard(player: Entrant, rows: Sequence[Row], game: AnyGame) -> Scorecard:
    """What an entrant's own rows add up to."""
    counts = _total_counts(rows)
    matches = len(rows)
    prompted = as_prompted(player)
    matchups = _matchups(rows)
    figures = {figure.name: figure.of(counts) for figure in game.style}
    input_tokens = sum(row.input_tokens for row in rows)
    cost = _cost(rows)
    if prompted and not input_tokens:
        cost = None
    rivals = [name for name in matchups if name != player.id]
    raw_score = _ratio(sum(row.score or 0 for row in rows), matches)
    luck = _ratio(sum(row.luck for row in rows), matches) or 0.0
    reasoning = [row.reasoning_tokens for row in rows if row.reasoning_tokens is not None]
    ladder_results = [row.ladder_result for row in rows]
    results = [result for result in ladder_results if result]
    placed = place(results, ladder_of(game)) if results else None
    return Scorecard(
        id=player.id,
        score=None if raw_score is None else raw_score - luck,
        raw_score=raw_score,
        luck=luck,
        interval=_interval(rows),
        matches=matches,
        invalid_rate=_ratio(counts["invalid"], counts["decisions"]),
        cost_usd=None if cost is None else round(cost, 12),
        model=player.model_name,
        wins=sum(row.won for row in rows),
        turns_survived=_ratio(sum(row.turns_survived for row in rows), matches),
        decisions=int(counts["decisions"]),
        figures=figures,
        invalid={reason: int(counts[reason]) for reason in REASONS},
        input_tokens=input_tokens,
        output_tokens=sum(row.output_tokens for row in rows),
        seconds_per_reply=_ratio(counts["seconds"], counts["replies"]),
        faithfulness=_promises(prompted.expect, figures) if prompted else [],
        matchups=matchups,
        worst_opponent=min(rivals, key=lambda name: matchups[name].score, default=None),
        forfeits=sum(len(row.forfeits) for row in rows),
        move_cost=_move_cost(rows),
        level=placed.level if placed else None,
        level_interval=placed.interval if placed else None,
        rungs=_rungs(results),
        reask_rate=_ratio(counts["decisions asked again"], counts["decisions"]),
        reasoning_tokens=sum(reasoning) if reasoning else None,
        snapshots=sorted({each for row in rows for each in row.snapshots}),
        cost_per_match=None if cost is None else _ratio(cost, matches),
        factors=prompted.factors if prompted else {},
        skills=_skills(rows),
        wrong_answers=list(_wrong_answers(rows)),
        talk=Talk(
            characters=int(counts["characters said"]),
            messages=int(counts["messages said"]),
            private=int(counts["private messages"]),
            cut=int(counts["messages cut"]),
            undelivered=int(counts["messages undelivered"]),
            heard=int(counts["messages heard"]),
        ),
        numeric_figures=[name for name in figures if counts[numbers_given(name)]],
    )


def mean_score_interval(rows: Sequence[Row]) -> Interval:
    """The 95% interval for these rows' mean raw score."""
    matches = independent_matches(rows)
    total = 0.0
    if rows:
        rows_a_match = len(rows) / matches
        total = sum(row.score or 0 for row in rows) / rows_a_match
    return score_interval(total, matches)


def _total_counts(rows: Sequence[Row]) -> dict[str, float]:
    """The rows' counts, added up. Any other name has a count of 0."""
    counts: dict[str, float] = defaultdict(float)
    for row in rows:
        for name, amount in row.counts.items():
            counts[name] += amount
    return counts


def _interval(rows: Sequence[Row]) -> Interval:
    """The 95% interval for an entrant's score, with its luck taken out if that was measured."""
    if any(row.measured_luck is not None for row in rows):
        return luck_free_interval(np.array(scores_of(rows)))
    return mean_score_interval(rows)


def _move_cost(rows: Sequence[Row]) -> float | None:
    reviews = (row.review for row in rows if row.review and row.review.is_judged)
    costs = [move.cost for review in reviews for move in review.moves]
    return round(fmean(costs), 6) if costs else None


def _cost(rows: Sequence[Row]) -> float | None:
    if any(row.cost_usd is None and row.count("replies") for row in rows):
        return None
    return sum((row.cost_usd or 0 for row in rows), 0.0)


def _matchups(rows: Sequence[Row]) -> dict[str, Matchup]:
    against: dict[str, list[float]] = defaultdict(list)
    for row in rows:
        if row.match.puzzle:
            continue
        for rival, score in row.duels():
            against[rival].append(score)
    return {rival: Matchup(fmean(scores), len(scores)) for rival, scores in against.items()}


def _rungs(results: Sequence[Result]) -> dict[int, Matchup]:
    against: dict[int, list[float]] = defaultdict(list)
    for rung, score in sorted(results):
        against[rung].append(score)
    return {rung: Matchup(fmean(scores), len(scores)) for rung, scores in against.items()}


def _promises(expect: dict[str, Bounds], figures: dict[str, float | None]) -> list[Promise]:
    promises = []
    for name, bounds in expect.items():
        actual = figures.get(name)
        kept = None if actual is None else bounds.admit(actual)
        promises.append(Promise(name, bounds.min, bounds.max, actual, kept))
    return promises


def _skills(rows: Sequence[Row]) -> dict[str, Skill]:
    by_skill: dict[str, list[Row]] = defaultdict(list)
    for row in rows:
        if row.match.puzzle:
            by_skill[row.match.puzzle.skill].append(row)
    return {
        skill: Skill(fmean(scores_of(asked)), mean_score_interval(asked), len(asked))
        for skill, asked in sorted(by_skill.items())
    }


def _wrong_answers(rows: Sequence[Row]) -> Iterator[WrongAnswer]:
    for row in rows:
        puzzle = row.match.puzzle
        if puzzle and not row.won:
            yield WrongAnswer(
                puzzle=puzzle.name,
                skill=puzzle.skill,
                answer=row.last_decision,
                right=puzzle.right_answers,
                why=puzzle.why,
                match=row.match.folder,
                step=len(puzzle.steps),
                player=puzzle.solver,
            )


def _ratio(amount: float, per: float) -> float | None:
    return amount / per if per else None

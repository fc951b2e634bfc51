"""Where an entrant loses score: by trials of advice, or else by what its moves cost."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from heapq import nlargest
from math import ceil, sqrt

from robotwars_agents.files.text import counted
from robotwars_agents.games.experts.advice import ANY_SITUATION, Advice, Adviser
from robotwars_agents.games.experts.expert import Kind
from robotwars_agents.review.habits import Habit, predictable_choices
from robotwars_agents.review.review import MOST_EXAMPLES, Example, JudgedMove, Review
from robotwars_agents.review.trials import AS_GOOD, LEAST_GAIN, Gain, Trials, decisions_in

_GAIN_CLEAR_OF_NOISE = 2.4  # standard errors
_COST_CLEAR_OF_NOISE = 3  # standard deviations
_LEAST_COST_OF_A_MOVE = 0.015  # Less may be an error in the values, which no sample averages out.
_LEAST_COST = 0.005  # in an average match
_LEAST_ERROR = 0.03  # Where every move costs something beside the best, less is no error.
# `ab` usually has its verdict once a gain is three standard errors, and not before 12 pairs.
_ERRORS_FOR_A_VERDICT = 3
_LEAST_PAIRS = 12
# The standard deviation of the difference in one pair, with luck taken out and with it left in.
_LUCK_FREE_SPREAD = 0.27
_RAW_SPREAD = 0.55


@dataclass(frozen=True)
class Leak:
    """What an entrant does in one kind of situation, and what is better.

    With `pairs`, `cost` is what that advice gained in trials. Without, it is what those moves
    gave away beside the expert's.
    """

    what: str
    better: str
    cost: float  # in an average match
    count: int
    examples: list[Example]
    kind: str  # of the action
    sentence: str
    when: str = field(default="", kw_only=True)
    does: str = field(default="", kw_only=True)
    occasions: int = field(default=0, kw_only=True)  # how often it was in that situation
    pairs: int | None = field(default=None, kw_only=True)  # about how many `ab` needs to see it

    @property
    def how_often(self) -> str:
        return f"{self.count:,} of {self.occasions:,}"


def leaks_and_habits(
    reviews: Sequence[Review], adviser: Adviser, trials: Trials, room: float
) -> tuple[list[Leak], list[Habit]]:
    """What the trials found worth changing, and what they found to cost nothing."""
    moves = [move for review in reviews for move in review.moves]
    proposed = adviser.advice_for(decisions_in(reviews))
    given = _worth_giving(moves, proposed, trials)
    has_luck = all(rival.bot for review in reviews for rival in review.rivals)
    habits = []
    for choice in predictable_choices(reviews):
        fixes = [each for each in proposed if each.habit == choice.key]
        if _is_free(fixes, given, moves, trials):
            habits.append(choice.as_a_free_habit())
    return _tried_leaks(given, moves, room, has_luck), habits


def _tried_leaks(
    given: dict[Advice, float], moves: list[JudgedMove], room: float, has_luck: bool
) -> list[Leak]:
    """A leak for each piece of advice, the best first. Together, the gains are at most `room`."""
    leaks: list[Leak] = []
    for advice, measured in given.items():
        # The first gain is cut down to fit. A later one that does not fit is left out.
        gain = measured if leaks else min(measured, room)
        if LEAST_GAIN <= gain <= room:
            leaks.append(_tried_leak(advice, gain, moves, has_luck))
            room -= gain
    return leaks


def _is_free(
    fixes: list[Advice], given: Collection[Advice], moves: list[JudgedMove], trials: Trials
) -> bool:
    """Whether some of a habit's fixes were tried, and none gained."""
    tried = [each for each in fixes if each.words in trials.gains]
    may_cost = any(
        _may_gain(trials.gains[each.words]) or _overlaps(each, given, moves) for each in tried
    )
    return bool(tried) and not may_cost


def _worth_giving(
    moves: list[JudgedMove], proposed: list[Advice], trials: Trials
) -> dict[Advice, float]:
    """The advice that clearly gained, each piece with its gain, the largest first.

    Of two pieces on the same decisions, only the better is given, or a near fix that is as good.
    """
    gains: dict[Advice, float] = {}
    for advice in proposed:
        gain = trials.gains.get(advice.words)
        if gain and _is_clear(gain):
            gains[advice] = gain.mean

    def merit(advice: Advice) -> float:
        allowance = max(AS_GOOD, trials.gains[advice.words].error)
        return gains[advice] + (allowance if advice.is_near else 0)

    given: list[Advice] = []
    for advice in sorted(gains, key=merit, reverse=True):
        if not _overlaps(advice, given, moves):
            given.append(advice)
    given.sort(key=lambda advice: -gains[advice])
    return {advice: gains[advice] for advice in given}


def _may_gain(gain: Gain) -> bool:
    """Whether some advice gained, or was tried too little to show that it does not."""
    return gain.mean >= LEAST_GAIN or gain.mean + gain.error >= 2 * LEAST_GAIN


def _is_clear(gain: Gain) -> bool:
    return gain.is_final and gain.mean >= max(LEAST_GAIN, _GAIN_CLEAR_OF_NOISE * gain.error)


def _overlaps(advice: Advice, others: Collection[Advice], moves: list[JudgedMove]) -> bool:
    """Whether the others cover most of the decisions that this advice covers."""
    own = [move.facts for move in moves if advice.covers(move.facts)]
    shared = [facts for facts in own if any(other.covers(facts) for other in others)]
    return 2 * len(shared) > len(own)


def _tried_leak(advice: Advice, gain: float, moves: list[JudgedMove], has_luck: bool) -> Leak:
    own = [move for move in moves if advice.covers(move.facts)]
    occasions = sum(advice.is_due(move.facts) for move in moves)
    if advice.when == ANY_SITUATION:
        what = f"It {advice.does}"
    else:
        what = f"{advice.when}, it {advice.does}"
    often = f"{len(own):,} of {counted(occasions, 'time')}"
    return Leak(
        what=what,
        better=advice.better,
        cost=round(gain, 4),
        count=len(own),
        examples=_costliest(own),
        kind=advice.kind,
        sentence=f"{what} ({often}). {advice.better} would gain {gain:.2f} a match.",
        when=advice.when,
        does=advice.does,
        occasions=occasions,
        pairs=_pairs_to_see(gain, has_luck),
    )


def _pairs_to_see(gain: float, has_luck: bool) -> int:
    """About how many pairs `ab` needs to see this gain, to two significant digits."""
    spread = _LUCK_FREE_SPREAD if has_luck else _RAW_SPREAD
    pairs = max(_LEAST_PAIRS, ceil((_ERRORS_FOR_A_VERDICT * spread / gain) ** 2))
    return int(float(f"{pairs:.2g}"))


def costed_leaks(reviews: Sequence[Review]) -> list[Leak]:
    """The leaks that the costs of moves show, the costliest first.

    A move's cost is what it loses beside the expert's own choice or mix.
    """
    errors: dict[str, list[JudgedMove]] = defaultdict(list)
    for review in reviews:
        for move in _errors_in(review):
            errors[move.situation].append(move)
    leaks: list[Leak] = []
    for moves in errors.values():
        if _is_clear_of_noise(moves):
            leaks += _leaks_in(moves, reviews)
    return sorted(leaks, key=lambda leak: -leak.cost)


def _errors_in(review: Review) -> list[JudgedMove]:
    """A match's errors, with their costs scaled down to add up to at most 1.

    A weak rival hands chances back, to be lost again, but a match can be lost only once.
    """
    errors = [move for move in review.moves if move.cost >= _LEAST_ERROR]
    total = max(1, sum(move.cost for move in errors))
    return [
        replace(move, cost=move.cost / total, variance=move.variance / total**2) for move in errors
    ]


def _is_clear_of_noise(moves: list[JudgedMove]) -> bool:
    """Whether these moves cost clearly more than the expert's own would by chance.

    The expert's own moves may cost something or gain something, and sum to 0 on average.
    """
    cost = sum(move.cost for move in moves)
    variance = sum(move.variance for move in moves)
    return len(moves) > 1 and cost > _COST_CLEAR_OF_NOISE * sqrt(variance)


def _leaks_in(errors: list[JudgedMove], reviews: Sequence[Review]) -> Iterator[Leak]:
    """A leak for each kind of action that loses much. The errors all share one situation."""
    when = errors[0].situation
    occasions = sum(move.situation == when for review in reviews for move in review.moves)
    by_kind: dict[Kind, list[JudgedMove]] = defaultdict(list)
    for move in errors:
        by_kind[move.kind].append(move)
    for kind, own in by_kind.items():
        lost = sum(move.cost for move in own)
        cost = lost / len(reviews)
        if cost < _LEAST_COST or len(own) < 2 or lost < _LEAST_COST_OF_A_MOVE * len(own):
            continue
        better = _better_than(kind, own)
        what = f"{when}, it {kind.does}"
        amount = f"{cost:.2f}" if cost >= 0.01 else f"{cost:.3f}"
        yield Leak(
            what=what,
            better=better,
            cost=round(cost, 4),
            count=len(own),
            examples=_costliest(own),
            kind=kind.name,
            sentence=(
                f"{what} ({counted(len(own), 'time')}). That gives away {amount} a match. "
                f"{better} was most often better."
            ),
            when=when,
            does=kind.does,
            occasions=occasions,
        )


def _better_than(kind: Kind, errors: list[JudgedMove]) -> str:
    """What the expert most often preferred to these errors, with each weighted by its cost."""
    votes: dict[Kind, float] = defaultdict(float)
    for move in errors:
        votes[move.better] += move.cost
    best = max(votes, key=votes.__getitem__)
    return best.another if best == kind else best.advice


def _costliest(moves: list[JudgedMove]) -> list[Example]:
    return [move.example for move in nlargest(MOST_EXAMPLES, moves, key=lambda each: each.cost)]

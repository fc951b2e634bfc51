"""Finds where an entrant is predictable."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from math import sqrt
from typing import NamedTuple

from robotwars_agents.files.text import counted
from robotwars_agents.review.review import Review

_CLEAR_OF_NOISE = 3  # standard deviations
_LEAST_CHOICES = 8
_LEAST_MATCHES = 3
_LEAST_SHARE = 0.5
_LEAST_EXCESS = 0.35  # over the expert's share


@dataclass(frozen=True)
class Habit:
    """A choice that an entrant keeps making, and that costs nothing. One that costs is a leak."""

    name: str
    what: str
    share: float
    champions_share: float  # the expert's
    sentence: str


class PredictableChoice(NamedTuple):
    """A choice that an entrant keeps making where the expert varies it."""

    when: str
    does: str
    times: int
    occasions: int
    experts_share: float

    @property
    def key(self) -> tuple[str, str]:
        return self.when, self.does

    def as_a_free_habit(self) -> Habit:
        sentence = (
            f"{self.when}, it {self.does} ({self.times:,} of {counted(self.occasions, 'time')}; "
            f"the expert would {self.experts_share:.0%} of the time). "
            "That costs nothing against these opponents."
        )
        share = round(self.times / self.occasions, 4)
        return Habit(self.when, f"it {self.does}", share, round(self.experts_share, 4), sentence)


def predictable_choices(reviews: Sequence[Review]) -> list[PredictableChoice]:
    """The choices that an entrant makes far more often than the expert, most predictable first."""
    chosen: dict[str, Counter[str]] = defaultdict(Counter)
    odds: dict[tuple[str, str], float] = defaultdict(float)
    matches: Counter[tuple[str, str]] = Counter()
    for review in reviews:
        matches.update({(choice.habit, choice.chosen) for choice in review.choices})
        for choice in review.choices:
            chosen[choice.habit][choice.chosen] += 1
            odds[choice.habit, choice.chosen] += choice.odds
    found = []
    for when, counts in chosen.items():
        [(does, times)] = counts.most_common(1)
        occasions = counts.total()
        share = times / occasions
        experts_share = odds[when, does] / times
        # Choices in one match go together, so the evidence is counted in matches.
        noise = 1.0
        if experts_share < 1:
            noise = sqrt(experts_share * (1 - experts_share) / matches[when, does])
        is_enough = occasions >= _LEAST_CHOICES and matches[when, does] >= _LEAST_MATCHES
        least_excess = max(_LEAST_EXCESS, _CLEAR_OF_NOISE * noise)
        if is_enough and share >= _LEAST_SHARE and share - experts_share >= least_excess:
            found.append(PredictableChoice(when, does, times, occasions, experts_share))
    return sorted(found, key=lambda each: each.experts_share - each.times / each.occasions)

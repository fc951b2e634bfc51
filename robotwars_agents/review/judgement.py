"""What an expert's analysis says of one decision: its cost, the better move, and any blunder."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple, Self

from robotwars_agents.games.experts.expert import Analysis, Kind, Value

COSTLY = 0.08  # A single move that costs this much is pointed out.
BLUNDERS = {
    "missed_win": "passed over a choice that is proved to win",
    "needless_loss": "made a choice that is proved to lose, when another is not",
}

# A move that is not proved either way may be as good as the one that is, unless it looks far off.
_PLAINLY_DIFFERENT = 0.2


class Move(NamedTuple):
    """One action in a line of play."""

    player: str
    action: str


@dataclass(frozen=True, slots=True)
class Judgement:
    """One decision, judged only by what the player could know."""

    situation: str | None
    kind: Kind
    before: float  # its chances, if the expert were to choose
    after: float  # once it has chosen, and before anything has come of that
    variance: float  # that of the cost, if the expert itself were choosing
    better: str  # the best of the actions that the expert plays here
    better_kind: Kind
    blunder: str | None  # one of BLUNDERS

    @classmethod
    def of(cls, analysis: Analysis) -> Self:
        played = analysis.played
        mix = [option for option in analysis.options if option.value.odds]
        before = sum(option.value.odds * option.value.chances for option in mix)
        spread = sum(each.value.odds * (each.value.chances - before) ** 2 for each in mix)
        best = max(mix, key=lambda option: option.value.chances)
        return cls(
            situation=analysis.situation,
            kind=played.kind,
            before=before,
            after=played.value.chances,
            variance=spread + best.value.variance + played.value.variance,
            better=best.action or "",
            better_kind=best.kind,
            blunder=_blunder(played.value, best.value) if played.action else None,
        )

    @property
    def cost(self) -> float:
        """The chances that the move gave away. It is below 0 if it beat the expert's usual mix."""
        return self.before - self.after

    @property
    def is_costly(self) -> bool:
        return self.cost >= COSTLY or self.blunder is not None


def _blunder(played: Value, best: Value) -> str | None:
    gap = best.chances - played.chances
    is_plain = gap >= _PLAINLY_DIFFERENT or (played.is_proved and best.is_proved and gap > 0)
    if _is_proved(best, 1) and not _is_proved(played, 1) and (is_plain or best.steps == 1):
        return "missed_win"
    if _is_proved(played, 0) and not _is_proved(best, 0) and (is_plain or played.steps == 1):
        return "needless_loss"
    return None


def _is_proved(value: Value, chances: float) -> bool:
    return value.is_proved and value.chances == chances


def losing_step(judgements: Mapping[int, Judgement]) -> int | None:
    """In a lost match, the step of the costliest move from which its chances never recovered."""
    costs: dict[int, float] = {}
    best_later = 0.0
    for step in sorted(judgements, reverse=True):
        judged = judgements[step]
        if judged.cost >= COSTLY and best_later < judged.before - judged.cost / 2:
            costs[step] = judged.cost
        best_later = max(best_later, judged.before)
    return max(costs, key=costs.__getitem__, default=None)

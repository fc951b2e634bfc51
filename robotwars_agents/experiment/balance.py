"""What the matches say about the game itself: seats, length and endings."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from robotwars_agents.experiment.intervals import Interval, score_interval
from robotwars_agents.experiment.performance import MatchSummary


@dataclass(frozen=True)
class SeatRecord:
    """How the player in one seat did, whoever that was."""

    score: float
    interval: Interval
    wins: int


@dataclass(frozen=True)
class Balance:
    """The length and the endings of the scored matches, and how each seat did."""

    turns: float | None  # This and `decisions` are means for one match.
    decisions: float | None
    endings: dict[str, int]
    seats: dict[str, SeatRecord]  # Empty if the order of the seats does not matter in this game.


class BalanceTally:
    """Adds up matches into a Balance."""

    def __init__(self, seats: Sequence[str], per_seed: int) -> None:
        """The intervals count the `per_seed` matches that share each seed as one."""
        self._per_seed = per_seed
        self._endings, self._wins = Counter[str](), Counter[str]()
        self._scores = dict.fromkeys(seats, 0.0)
        self._turns = self._decisions = 0

    def add(self, match: MatchSummary) -> None:
        self._endings[str(match.result.ending)] += 1
        self._turns += match.result.turns
        self._decisions += sum(player.standing.decisions for player in match.players)
        for seat, player in zip(self._scores, match.players, strict=False):
            self._scores[seat] += player.standing.score or 0
            self._wins[seat] += player.won

    def balance(self) -> Balance:
        if not (matches := self._endings.total()):
            return Balance(None, None, {}, {})
        seats = {
            seat: SeatRecord(
                total / matches,
                score_interval(total / self._per_seed, matches / self._per_seed),
                self._wins[seat],
            )
            for seat, total in self._scores.items()
        }
        endings = dict(self._endings.most_common())
        return Balance(self._turns / matches, self._decisions / matches, endings, seats)

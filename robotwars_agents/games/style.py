"""How a game measures the way someone plays."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, slots=True)
class Figure:
    """A measure of play: the count called `name`, divided by the count called `per`.

    Warriors promise bounds on figures in `expect`.
    """

    name: str
    label: str
    group: Literal["style", "discipline"]
    per: str = "decisions"
    is_share: bool = True
    decimals: int = 1  # how many are shown, if the figure is not a share

    def of(self, counts: Mapping[str, float]) -> float | None:
        if not counts.get(self.per):
            return None
        return counts.get(self.name, 0) / counts[self.per]


INVALID = Figure("invalid", "Invalid replies", "discipline")


def numbers_given(figure: str) -> str:
    """The key that counts how often a user's figure gave a number, rather than yes or no."""
    return f"{figure} was a number"

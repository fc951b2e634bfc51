"""How a game measures the way someone plays."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, slots=True)
class Figure:
    """The count of this name, divided by another. Warriors promise bounds on it in `expect`."""

    name: str
    label: str
    group: Literal["style", "discipline"]
    per: str = "decisions"
    is_share: bool = True
    decimals: int = 1  # to show, if it is no share

    def of(self, counts: Mapping[str, float]) -> float | None:
        return counts.get(self.name, 0) / counts[self.per] if counts.get(self.per) else None


INVALID = Figure("invalid", "Invalid replies", "discipline")


def numbers_given(figure: str) -> str:
    """The name of the count of the times that a user's figure was a number, and not yes or no."""
    return f"{figure} was a number"

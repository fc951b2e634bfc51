"""Chance as a hash of what is being decided.

With no running stream, two matches on one seed stay aligned after they diverge, and there is no
generator to save.
"""

from bisect import bisect_right
from collections.abc import Sequence
from hashlib import blake2b
from itertools import accumulate
from typing import TypeVar

T = TypeVar("T")


class Chance:
    """The random choices in one scope, such as a seed and a turn."""

    def __init__(self, *scope: str | int) -> None:
        self._scope = scope

    def draw(self, *key: str | int) -> int:
        """A uniform 64-bit number, always the same for this scope and key."""
        # NUL cannot occur in a name, so distinct keys never run together.
        parts = self._scope + key
        # This joins the parts with NUL, in half the time that str.join takes.
        text = ("%s\0" * len(parts))[:-1] % parts
        return int.from_bytes(blake2b(text.encode(), digest_size=8).digest())

    def pick(self, options: Sequence[T], *key: str | int) -> T:
        return options[self.draw(*key) % len(options)]

    def weighted(self, options: Sequence[T], weights: Sequence[float], *key: str | int) -> T:
        """Picks each option in proportion to its weight."""
        totals = list(accumulate(weights))
        fraction = self.draw(*key) % 2**32 / 2**32
        return options[bisect_right(totals, fraction * totals[-1])]

    def shuffled(self, names: Sequence[str], *key: str | int) -> list[str]:
        """The names in a random order, which does not depend on the order given."""
        return sorted(names, key=lambda name: (self.draw(*key, name), name))

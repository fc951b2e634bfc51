"""The default notation: a line is matched against the list of legal actions.

Any character may belong to an action, as in `-1`, `R'` or `Qh5#`. So wrapping is removed from the
outside in, only in pairs, and no further than it takes to find an action.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import product

from robotwars_agents.games.notation import SEVERAL
from robotwars_agents.games.wrapping import DASHES, LABEL

_MOST_WRAPPING = 80  # characters around an action
_PAIRED = "*_`$\"'"
_PLAIN = str.maketrans(
    DASHES
    | dict.fromkeys("\u2018\u2019", "'")
    | dict.fromkeys("\u201c\u201d\u201e\u00ab\u00bb", '"')
    | dict.fromkeys("\u200b\ufeff\ufe0f")
    | {"\uff1a": ":"}
)
_BULLET = r"(?:[-+*>]|#+|\(?[0-9]{1,3}[.)]) "
_OPENER = re.compile(
    rf"{_BULLET}|{LABEL}[*_ ]{{0,3}}(?:(?:is ?)?:|is )|\\(?:boxed|text\w*|math\w*|[(\[])|[-=]+>"
    rf"|<(?:b|i|em|strong|code)>|[ (\[{{<{_PAIRED}\u00b7\u2022\u2190-\u21ff\u25aa\u27a1]",
    re.IGNORECASE,
)
_CLOSER = re.compile(rf"(?:</(?:b|i|em|strong|code)>|\\[])]|[ )\]}}>{_PAIRED}.!\u3002])$")
_NEEDS_NO_PAIR = re.compile(rf"^(?:{_BULLET})+|[-=]+>")
_AROUND_A_VALUE = re.compile(r"(\*\*|`)(.+?)\1|[(\[{<]([^()\[\]{}<>]+)[)\]}>]")
_NUMBER = re.compile(r"[-+]?[0-9]+")
_WORD = re.compile(r"[^\W_]+")


def _spaced(text: str) -> str:
    """Ignores spacing, and brackets or emphasis around a value."""
    text = _AROUND_A_VALUE.sub(lambda found: f" {found[2] or found[3]} ", text.translate(_PLAIN))
    return re.sub(" ?, ?", ",", " ".join(text.replace("_", " ").split()))


def _folded(text: str) -> str:
    return _spaced(text).casefold()


def _shape(text: str) -> str:
    return _NUMBER.sub("0", _folded(text))


_KEYS: tuple[Callable[[str], str], ...] = str, _spaced, _folded  # the strictest first


@dataclass(frozen=True)
class ListedActions:
    """Letter case is ignored only where that leaves one match."""

    legal: tuple[str, ...]

    def parse(self, line: str) -> str | None:
        for key, index in zip(_KEYS, self._indexes, strict=True):
            if found := index.get(key(line)):
                return next(iter(found)) if len(found) == 1 else SEVERAL
        return None

    def action_in(self, written: str, bare: str) -> str | None:
        if written.strip() in self.legal:
            return written.strip()
        line = " ".join(written.replace("\\_", "_").translate(_PLAIN).split())
        if len(line) > self._longest + _MOST_WRAPPING:
            return None
        insides = sorted(_insides(line), key=len, reverse=True)
        # One that differs from a legal action only in its numbers is an action too, but illegal.
        illegal = (inside for inside in reversed(insides) if _shape(inside) in self._shapes)
        return next(filter(None, map(self.parse, insides)), None) or next(illegal, None)

    def names_another(self, prose: str, action: str) -> bool:
        words, rest = set(_WORD.findall(prose)), re.sub(_whole(action), " ", prose)
        return any(
            re.search(_whole(other), prose if action in other else rest)  # One may hold the other.
            for other in self.legal
            if other != action and words.issuperset(_WORD.findall(other))
        )

    @cached_property
    def _indexes(self) -> list[dict[str, set[str]]]:
        indexes = [defaultdict[str, set[str]](set) for _ in _KEYS]
        for action, (key, index) in product(self.legal, zip(_KEYS, indexes, strict=True)):
            index[key(action)].add(action)
        return list(map(dict, indexes))

    @cached_property
    def _shapes(self) -> set[str]:
        return set(map(_shape, self.legal))

    @cached_property
    def _longest(self) -> int:
        return max(map(len, self.legal), default=0)


def _whole(action: str) -> str:
    """A pattern for the action where it is no part of a longer word or number."""
    return rf"(?<![^\W_])(?<!-){re.escape(action)}(?![^\W_])"


def _insides(line: str) -> Iterator[str]:
    """Each part of the line that has nothing but wrapping around it."""
    starts, ends = [0], [len(line)]
    while opener := _OPENER.match(line, starts[-1]):
        starts.append(opener.end())
    while closer := _CLOSER.search(line, max(0, ends[-1] - 10), ends[-1]):
        ends.append(closer.start())
    for start, end in product(starts, ends):
        inside = line[start:end]
        if inside and inside == inside.strip() and _is_balanced(line[:start] + line[end:]):
            yield inside


def _is_balanced(wrapping: str) -> bool:
    count = _NEEDS_NO_PAIR.sub("", wrapping).count
    is_paired = not any(count(mark) % 2 for mark in _PAIRED)
    return is_paired and all(count(a) == count(b) for a, b in ("()", "[]", "{}", "<>"))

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
    | dict.fromkeys("\u2018\u2019\u2032", "'")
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
_EMPHASISED = re.compile(r"(\*\*|`)(.+?)\1")
_BRACKETED = re.compile(r"[(\[{<]([^()\[\]{}<>]+)[)\]}>]")
_ESCAPE = re.compile(r"\\(?=[_*#$])")
_SIGNS = "-+*>#"
_SIGN_AND_SPACE = re.compile(rf"([{_SIGNS}]) (?=\w)")
_NUMBER = re.compile(r"[-+]?[0-9]+")
_DIGITS = re.compile(r"[0-9]+")
_WORD = re.compile(r"[^\W_]+")


def _unemphasised(text: str) -> str:
    return " ".join(_EMPHASISED.sub(r" \2 ", text.translate(_PLAIN)).split())


def _spaced(text: str) -> str:
    """Also ignores spacing, dollar signs, and brackets around a value."""
    text = _BRACKETED.sub(r" \1 ", _unemphasised(text))
    return re.sub(" ?, ?", ",", " ".join(re.sub("[_$]", " ", text).split()))


def _folded(text: str) -> str:
    return _spaced(text).casefold()


def _shape(text: str) -> str:
    return _NUMBER.sub("0", _folded(text))


def _signed_shape(text: str) -> str:
    return _DIGITS.sub("0", _folded(text))


# The strictest comes first.
_KEYS: tuple[Callable[[str], str], ...] = str, _unemphasised, _spaced, _folded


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
        line = " ".join(_ESCAPE.sub("", written).translate(_PLAIN).split())
        if len(line) > self._longest + _MOST_WRAPPING:
            return None
        insides = sorted(_insides(line), key=len, reverse=True)
        # One that differs from a legal action only in its numbers is an action too, but illegal.
        illegal = (inside for inside in reversed(insides) if _shape(inside) in self._shapes)
        if not (action := next(filter(None, map(self.parse, insides)), None)):
            return next(illegal, None)
        return SEVERAL if self._bullet_may_be_a_sign(line, action) else action

    def names_another(self, prose: str, action: str) -> bool:
        words, rest = set(_WORD.findall(prose)), re.sub(_whole(action), " ", prose)
        # An action that starts a sentence gets a capital.
        others = {s for each in self.legal for s in (each, each[:1].upper() + each[1:])}
        return any(
            re.search(_whole(other), prose if action in other else rest)  # One may hold the other.
            for other in others
            if words.issuperset(_WORD.findall(other)) and self.parse(other) != action
        )

    def _bullet_may_be_a_sign(self, line: str, action: str) -> bool:
        """Whether the line is like `- 1`, in a game that has actions like `-1`."""
        if (joined := _SIGN_AND_SPACE.sub(r"\1", line)) == line:
            return False
        signed = (inside for inside in _insides(joined) if inside[0] in _SIGNS)
        shapes = set(map(_signed_shape, self.legal))
        return any(each != action and _signed_shape(each) in shapes for each in signed)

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
        if inside and inside == inside.strip() and _is_balanced(line[:start], line[end:]):
            yield inside


def _is_balanced(before: str, after: str) -> bool:
    """Whether every mark has its pair, and each that closes after the action opened before it."""
    before = _NEEDS_NO_PAIR.sub("", before)
    count = (before + after).count
    is_paired = not any(count(m) % 2 or after.count(m) > before.count(m) for m in _PAIRED)
    return is_paired and all(count(a) == count(b) for a, b in ("()", "[]", "{}", "<>"))

"""The default notation: a line is matched against the list of legal actions.

Any character may belong to an action, as in `-1`, `R'` or `Qh5#`. So wrapping is removed from the
outside in, only in pairs, and no further than it takes to find an action.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import product

from robotwars_agents.games.grammar import free_text
from robotwars_agents.games.grammar.notation import SEVERAL
from robotwars_agents.games.grammar.wrapping import DASHES, EMOJI

_MOST_WRAPPING = 80  # characters around an action
_PAIRED = "*_`$\"'"
_PLAIN = str.maketrans(
    DASHES
    | dict.fromkeys("\u2018\u2019\u2032", "'")
    | dict.fromkeys("\u201c\u201d\u201e\u00ab\u00bb", '"')
    | dict.fromkeys("\u200b\ufeff\ufe0f")
    | {"\uff1a": ":"}
)
_BULLET = r"(?:[-+*>]|#+|\(?[0-9]{1,3}[.)]) "  # "- ", "## " or "2) "
_MOVE_NUMBER = r"[0-9]{1,3} ?(?:\.{1,3}|\u2026)(?![0-9.])"  # "12." or "12..."
# One mark that may stand before an action, such as a bullet, an arrow, `\boxed`, `<b>` or `(`.
_OPENER = re.compile(
    rf"{_BULLET}|{_MOVE_NUMBER}|\\(?:boxed|text\w*|math\w*|[(\[])|[-=]+>"
    rf"|<(?:b|i|em|strong|code)>|[ (\[{{<{_PAIRED}\u00b7\u2022\u2190-\u21ff\u25aa\u27a1]",
    re.IGNORECASE,
)
# One that may stand after it, such as `</b>`, `)` or a full stop.
_CLOSER = re.compile(rf"(?:</(?:b|i|em|strong|code)>|\\[])]|[ )\]}}>{_PAIRED}.!\u3002])$")
_LONGEST_CLOSER = 10  # characters, which is room for "</strong>"
_NEEDS_NO_PAIR = re.compile(rf"^(?:{_BULLET})+|[-=]+>")
_EMPHASISED = re.compile(r"(\*\*|`)(.+?)\1")
_BRACKETED = re.compile(r"[(\[{<]([^()\[\]{}<>]+)[)\]}>]")
_ESCAPE = re.compile(r"\\(?=[_*#$])")
_SIGNS = "-+*>#"
_SIGN_AND_SPACE = re.compile(rf"([{_SIGNS}]) (?=\w)")
_NUMBER = re.compile(r"[-+]?[0-9]+")
_DIGITS = re.compile(r"[0-9]+")
_WORD = re.compile(r"[^\W_]+")
_EMOJI = re.compile(EMOJI)
# What is left of a spelling without its punctuation: numbers with their signs and decimal points,
# letters, and any mark that could make it another action, as in `R'`, `x<3`, `2+2` or `A♠`.
_MEANINGFUL = re.compile(
    r"(?:(?<![\w)\].])[-+]?\.?)?[0-9]+(?:\.[0-9]+)?|\+(?= ?\w)|[^\s.,:;!#=+_|/()\[\]{}\"-]"
)
_ARROW_OR_COMMENT = re.compile(r"[-=]+>|\u2192|!\?|\?!")  # A lone ? may be a doubt, so it stays.


def _unemphasised(text: str) -> str:
    return " ".join(_EMPHASISED.sub(r" \2 ", text.translate(_PLAIN)).split())


def _spaced(text: str) -> str:
    """The text with uniform spacing, and no emphasis, dollar signs or brackets around a value."""
    text = _BRACKETED.sub(r" \1 ", _unemphasised(text))
    text = " ".join(re.sub("[_$]", " ", text).split())
    return re.sub(" ?, ?", ",", text)


def _folded(text: str) -> str:
    return _spaced(text).casefold()


def _shape(text: str) -> str:
    """The folded text with 0 in place of each number and its sign."""
    return _NUMBER.sub("0", _folded(text))


def _signed_shape(text: str) -> str:
    """The folded text with 0 in place of each number. Signs are kept."""
    return _DIGITS.sub("0", _folded(text))


def _unpunctuated(text: str) -> str:
    return " ".join(_MEANINGFUL.findall(_ARROW_OR_COMMENT.sub(" ", _spaced(text))))


def _unpunctuated_and_folded(text: str) -> str:
    return _unpunctuated(text).casefold()


_Key = Callable[[str], str]  # normalises a spelling, so that it can be compared with others
# The strictest keys come first. Punctuation is ignored before case is, so that `bxc3` is read as
# `bxc3+` and not as `Bxc3`.
_KEYS: tuple[tuple[_Key, ...], ...] = (
    (str, _unemphasised, _spaced),
    (_unpunctuated,),
    (_folded,),
    (_unpunctuated_and_folded,),
)


@dataclass(frozen=True)
class ListedActions:
    """The notation of a game that lists its legal actions.

    Punctuation and letter case are ignored only where that leaves one match.
    """

    legal: tuple[str, ...]
    aliases: tuple[tuple[str, str], ...] = ()  # each other spelling, and the action that it means

    def action_in(self, written: str) -> str | None:
        """The action that a line spells, legal or not, or SEVERAL, or None if it spells none."""
        listed = self._listed_in(written)
        if not self._openings or listed in self.legal:
            return listed
        # An action that is only `<text>` would fit every line of a reply.
        openings = [opening for opening in self._openings if opening]
        return _first_with_text(openings, written, is_labelled=False) or listed

    def free_text_in(self, written: str, *, is_labelled: bool = True) -> str | None:
        if not self._openings or self._listed_in(written) in self.legal:
            return None
        return _first_with_text(self._openings, written, is_labelled=is_labelled)

    def _listed_in(self, written: str) -> str | None:
        """What `action_in` gives, without the actions that take free text."""
        if written.strip() in self.legal:
            return written.strip()
        if len(written) > 2 * (self._longest + _MOST_WRAPPING):
            return None
        line = written if self._has_emoji else _EMOJI.sub(" ", written)
        line = " ".join(_ESCAPE.sub("", line).translate(_PLAIN).split())
        if len(line) > self._longest + _MOST_WRAPPING:
            return None
        insides = sorted(_insides(line), key=len, reverse=True)
        if action := self._closest(insides):
            return SEVERAL if self._bullet_may_be_a_sign(line, action) else action
        # Text that differs from a legal action only in its numbers is an action too, but illegal.
        illegal = (inside for inside in reversed(insides) if _shape(inside) in self._shapes)
        return next(illegal, None)

    def names_another(self, prose: str, action: str, *, is_remark: bool = False) -> bool:
        """As `Notation` asks. A listed action has no parts, so only a whole one can be named."""
        return self.spells_another(prose, action)

    def spells_another(self, prose: str, action: str) -> bool:
        if not prose.strip():
            return False
        prose_words = set(_WORD.findall(prose))
        without_action = re.sub(_standalone_pattern(action), " ", prose)
        for other in self._spellings_of_others(action):
            words = _WORD.findall(other)
            if not prose_words.issuperset(words):
                continue
            # The chosen action is ignored, since it may hold the other, unless the other holds it.
            text = prose if action in other else without_action
            if re.search(_standalone_pattern(other), text):
                return True
            # If the two differ in their words, the other counts whatever its punctuation.
            differs_in_words = bool(words) and words != _WORD.findall(action)
            if differs_in_words and re.search(_standalone_pattern(*words), text):
                return True
        return False

    def _spellings_of_others(self, action: str) -> Iterator[str]:
        """Each spelling of every other action, also with the capital that starts a sentence."""
        for spelling, meant in self._spellings.items():
            if meant == action:
                continue
            yield spelling
            capitalised = spelling[:1].upper() + spelling[1:]
            if capitalised not in self._spellings:
                yield capitalised

    def _closest(self, texts: list[str]) -> str | None:
        """The action that one of these spells, under the strictest comparison that finds any."""
        for keys in _KEYS:
            for text, key in product(texts, keys):
                if found := self._index(key).get(key(text)):
                    return next(iter(found)) if len(found) == 1 else SEVERAL
        return None

    def _bullet_may_be_a_sign(self, line: str, action: str) -> bool:
        """Whether the line is like `- 1`, in a game that has actions like `-1`."""
        joined = _SIGN_AND_SPACE.sub(r"\1", line)
        if joined == line:
            return False
        signed = (inside for inside in _insides(joined) if inside[0] in _SIGNS)
        shapes = set(map(_signed_shape, self.legal))
        return any(each != action and _signed_shape(each) in shapes for each in signed)

    @cached_property
    def _spellings(self) -> dict[str, str]:
        """The action that each spelling means. An alias may mean one that is not legal now."""
        plain = ListedActions(self.legal)
        meant = {alias: plain._closest([action]) or action for alias, action in self.aliases}
        return meant | {each: each for each in self.legal if not free_text.takes_text(each)}

    @cached_property
    def _openings(self) -> list[str]:
        return free_text.openings(self.legal)

    @cached_property
    def _index(self) -> Callable[[_Key], dict[str, set[str]]]:
        """A cached function that groups the actions by what a key makes of their spellings."""

        @cache
        def index(key: _Key) -> dict[str, set[str]]:
            actions: defaultdict[str, set[str]] = defaultdict(set)
            for spelling, action in self._spellings.items():
                actions[key(spelling)].add(action)
            return {text: each for text, each in actions.items() if text}

        return index

    @cached_property
    def _has_emoji(self) -> bool:
        return any(map(_EMOJI.search, self._spellings))

    @cached_property
    def _shapes(self) -> set[str]:
        return set(map(_shape, self.legal))

    @cached_property
    def _longest(self) -> int:
        return max(map(len, self._spellings), default=0)


def _first_with_text(openings: Iterable[str], line: str, *, is_labelled: bool) -> str | None:
    for opening in openings:
        if action := free_text.read_action(opening, line, is_labelled=is_labelled):
            return action
    return None


def _standalone_pattern(*parts: str) -> str:
    """A pattern for the parts with punctuation between, and not inside a longer word or number."""
    spelling = r"[\W_]{1,3}".join(map(re.escape, parts))
    return rf"(?<![^\W_])(?<!-){spelling}(?![^\W_])"


def _insides(line: str) -> Iterator[str]:
    """Each part of the line that has nothing but wrapping around it."""
    starts = [0]
    while opener := _OPENER.match(line, starts[-1]):
        starts.append(opener.end())
    ends = [len(line)]
    while closer := _CLOSER.search(line, max(0, ends[-1] - _LONGEST_CLOSER), ends[-1]):
        ends.append(closer.start())
    for start, end in product(starts, ends):
        inside = line[start:end]
        if inside and inside == inside.strip() and _is_balanced(line[:start], line[end:]):
            yield inside


def _is_balanced(before: str, after: str) -> bool:
    """Whether every mark has its pair, and each that closes after the action opened before it."""
    before = _NEEDS_NO_PAIR.sub("", before)
    around = before + after
    for mark in _PAIRED:
        if around.count(mark) % 2 or after.count(mark) > before.count(mark):
            return False
    brackets = zip("([{<", ")]}>", strict=True)
    return all(around.count(opening) == around.count(closing) for opening, closing in brackets)

"""Legal actions that end in `<text>`, which stands for whatever the player writes on that line."""

import re
from collections.abc import Iterable

from robotwars_agents.games.grammar.wrapping import without_quotes

PLACEHOLDER = "<text>"
MAX_TEXT_CHARS = 5000

_WORDS_OF_A_BOT = "something"
_EMPHASIS = r"[\s*_`]{0,20}"
_WRAPPING = r"(?:[-+>#] |\(?[0-9]{1,3}[.)] |[\s*_`\"$#]){0,20}"
# A model may copy the placeholder's brackets, or emphasise the whole of its text.
_WRAPPED = re.compile(r"<text>([^<>]+)</text>|<([^<>]+)>|\*\*([^*]+)\*\*|`([^`]+)`")
_MARK = re.compile(r"\*\*|__|[*_`\"$]")


def takes_text(action: object) -> bool:
    """Whether a legal action ends in the placeholder."""
    return isinstance(action, str) and action.endswith(PLACEHOLDER)


def openings(legal: Iterable[object]) -> list[str]:
    """What comes before the placeholder in each legal action that has one, the longest first."""
    found = (str(action).removesuffix(PLACEHOLDER) for action in legal if takes_text(action))
    return sorted(found, key=len, reverse=True)


def opening_of(legal: Iterable[object], action: str) -> str | None:
    """The opening with which this action begins, if some text follows it."""
    for opening in openings(legal):
        if action.startswith(opening) and action != opening:
            return opening
    return None


def with_stock_text(action: str) -> str:
    """A legal action as a bot plays it, since a bot has no words of its own."""
    if takes_text(action):
        return action.removesuffix(PLACEHOLDER) + _WORDS_OF_A_BOT
    return action


def read_action(opening: str, line: str, *, is_labelled: bool) -> str | None:
    """The action on a line that has this opening. Its text keeps its case and its punctuation.

    With no label the opening's case must be exact, or "Guess I will pass." would be a guess.
    """
    found = re.match(_pattern(opening), line, re.IGNORECASE if is_labelled else re.NOFLAG)
    if not found:
        return None
    text = " ".join(found["text"].split())
    marks = _MARK.findall(found["before"])
    for mark in dict.fromkeys(marks):
        if marks.count(mark) % 2:  # A mark left open before the action closes after the text.
            text = re.sub(rf"{re.escape(mark)}\.?$", "", text)
    text = without_quotes(text.strip())
    if wrapped := _WRAPPED.fullmatch(text):
        text = "".join(wrapped.groups("")).strip()
    return opening + text if text else None


def _pattern(opening: str) -> str:
    """A regular expression for a line with this opening, with the groups `before` and `text`."""
    if not opening:
        return rf"(?P<before>{_EMPHASIS})(?P<text>.*)"
    words = r"\s+".join(map(re.escape, opening.split()))
    gap = r"[*_`]{0,3}:?[*_`]{0,3}\s" if opening.endswith(" ") else ""
    return rf"(?P<before>{_WRAPPING}){words}{gap}(?P<text>.*)"

"""The reply grammar that every game shares: an action is a whole line, however it is wrapped."""

import re
from functools import lru_cache

from robotwars_agents.games.notation import SEVERAL, Notation
from robotwars_agents.games.protocol import AnyGame, Decision, Json
from robotwars_agents.games.reasoning import split_reasoning
from robotwars_agents.games.wrapping import LABEL, NOTES, unwrap, with_plain_labels

GRAMMAR_VERSION = 2  # Raise it whenever a reply could be read differently.
MAX_REPLY_CHARS = 1_000_000

_SHORT = 40
_TRUNCATED = Decision(invalid="truncated", why="the reply was cut off before it ended")
_AMBIGUOUS = Decision(invalid="ambiguous", why="the reply held more than one action")
_COLON_LABEL = re.compile(f"(?:{LABEL}(?: is)? ?: ?)+")
_IS_LABEL = re.compile(f"{LABEL} is ")
_FENCE = re.compile(r"\s*(```|~~~)\w*\s*")


def read_reply(game: AnyGame, observation: Json, reply: str, *, cut_off: bool = False) -> Decision:
    """Turns a reply into a legal action, or says why it is invalid."""
    if cut_off or len(reply) > MAX_REPLY_CHARS:
        return _TRUNCATED
    read = _read_short if len(reply) <= _SHORT else _read
    decision = read(game.notation(observation), reply)
    if decision.action == SEVERAL:
        return Decision(invalid="ambiguous", why="the reply fits more than one action")
    if decision.action and (why_illegal := game.why_illegal(observation, decision.action)):
        return Decision(invalid="illegal", why=f"{decision.action} is not allowed: {why_illegal}")
    return decision


def read_notes(reply: str) -> str | None:
    """The text of the last `Notes:` line outside the reasoning, or None if there is none."""
    if not (lines := NOTES.findall(split_reasoning(reply[:MAX_REPLY_CHARS]).answer)):
        return None
    label, text = lines[-1]
    emphasis = "".join(set(label) & set("*_`"))  # It closes after the colon or after the text.
    return " ".join(text.split()).strip(emphasis + " ")


def _read(notation: Notation, reply: str) -> Decision:
    _, answer, is_unclosed = split_reasoning(reply)
    if is_unclosed:
        return _TRUNCATED
    written = with_plain_labels(answer).splitlines()
    read = {text: _Line(notation, text) for text in set(written)}
    lines = [read[text] for text in written if read[text].has_text]
    if not lines:
        return Decision(invalid="empty", why="the reply was empty")
    if labels := [index for index, line in enumerate(lines) if line.is_label]:
        return _labelled(lines[labels[-1] :])
    return _unlabelled(notation, lines)


_read_short = lru_cache(maxsize=32_768)(_read)  # Bots say the same few things again and again.


class _Line:
    """One line of an answer: whether it is a label, and the action that it spells, if any."""

    def __init__(self, notation: Notation, text: str) -> None:
        plain = unwrap(text)
        colon, spoken = _COLON_LABEL.match(plain), _IS_LABEL.match(plain)
        label = colon or spoken
        value = unwrap(plain[label.end() :]) if label else plain
        self.text, self.action = text, notation.action_in(text, value)
        self.is_label = bool(colon or (spoken and self.action))
        self.is_bare_label = not (value or self.action)
        is_set_aside = not plain or _FENCE.fullmatch(text)
        self.has_text = bool(self.action or not is_set_aside)


def _labelled(lines: list[_Line]) -> Decision:
    """Reads the lines from the last label on."""
    chosen, *later = lines[1:] if lines[0].is_bare_label and lines[1:] else lines
    if {line.action for line in later} - {None, chosen.action}:
        return _AMBIGUOUS
    return (
        Decision(chosen.action) if chosen.action else _unparsable("the last labelled line was not")
    )


def _unlabelled(notation: Notation, lines: list[_Line]) -> Decision:
    actions = {line.action: index for index, line in enumerate(lines) if line.action}
    if not actions:
        return _unparsable("no line was")
    (action, last), *others = actions.items()
    later = "\n".join({line.text.replace("\\_", "_") for line in lines[last + 1 :]})
    return _AMBIGUOUS if others or notation.names_another(later, action) else Decision(action)


def _unparsable(where: str) -> Decision:
    return Decision(invalid="unparsable", why=f"{where} exactly one action and nothing else")

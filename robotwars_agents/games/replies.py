"""The reply grammar that every game shares: an action is a whole line, however it is wrapped."""

import re
from collections.abc import Callable
from functools import lru_cache

from robotwars_agents.games.protocol import AnyGame, Decision, Json

MAX_REPLY_CHARS = 1_000_000

_SHORT = 40
_TRUNCATED = Decision(invalid="truncated", why="the reply was cut off before it ended")
_THINK_OPEN, _THINK_CLOSE = "<think>", "</think>"
# These become spaces rather than vanish, so that `1*2` never reads as 12.
_DECORATION = str.maketrans(
    dict.fromkeys("*_`\"'\u2018\u2019\u201c\u201d\u201e\u00ab\u00bb\u200b\ufeff", " ")
)
_VALUE = r"([^()<>\[\]{}]+)"
_BRACKETED = re.compile(rf"\({_VALUE}\)|<{_VALUE}>|\[{_VALUE}\]|\{{{_VALUE}\}}")
_BULLET = re.compile(r"^[-+>\u2022 ]+")
_LABEL = re.compile(r"(?:action|answer|final answer) ?: ?")


def split_reasoning(reply: str) -> tuple[str, str]:
    """The reasoning up to the last `</think>`, and the answer after it."""
    reasoning, _, answer = reply.rpartition(_THINK_CLOSE)
    return reasoning.strip().removeprefix(_THINK_OPEN).strip(), answer


def read_reply(game: AnyGame, observation: Json, reply: str, *, cut_off: bool = False) -> Decision:
    """Turns a reply into a legal action, or says why it is invalid."""
    if cut_off or len(reply) > MAX_REPLY_CHARS:
        return _TRUNCATED
    decision = (_read_short if len(reply) <= _SHORT else _read)(type(game).parse, reply)
    if decision.action and (why_illegal := game.why_illegal(observation, decision.action)):
        return Decision(invalid="illegal", why=f"{decision.action} is not allowed: {why_illegal}")
    return decision


def _read(parse: Callable[[str], str | None], reply: str) -> Decision:
    _, answer = split_reasoning(reply)
    if _THINK_OPEN in answer:
        return _TRUNCATED
    if not answer.strip():
        return Decision(invalid="empty", why="the reply was empty")

    lines = [_unwrap(line) for line in answer.splitlines()]
    labelled = [line[label.end() :] for line in lines if (label := _LABEL.match(line))]
    actions = {action for line in labelled[-1:] or lines if (action := parse(line))}
    if not actions:
        where = "the last labelled line was not" if labelled else "no line was"
        return Decision(invalid="unparsable", why=f"{where} exactly one action and nothing else")
    if len(actions) > 1:
        return Decision(invalid="ambiguous", why="the reply held more than one action")
    return Decision(action=actions.pop())


_read_short = lru_cache(maxsize=32_768)(_read)  # Bots say the same few things again and again.


def _unwrap(line: str) -> str:
    line = line.lower().translate(_DECORATION)
    for _ in range(2):  # Twice, for (<3>,<4>).
        line = _BRACKETED.sub(lambda pair: f" {pair[0][1:-1]} ", line)
    line = _BULLET.sub("", " ".join(line.split()))
    return line[:-1].rstrip() if line.endswith((".", "!")) else line

"""Version 1 of the reply grammar. Stored matches are read by it, so it must never change."""

import re
from collections.abc import Callable

from robotwars_agents.games.protocol import Decision

_THINK_OPEN, _THINK_CLOSE = "<think>", "</think>"
_DECORATION = str.maketrans(
    dict.fromkeys("*_`\"'\u2018\u2019\u201c\u201d\u201e\u00ab\u00bb\u200b\ufeff", " ")
)
_VALUE = r"([^()<>\[\]{}]+)"
_BRACKETED = re.compile(rf"\({_VALUE}\)|<{_VALUE}>|\[{_VALUE}\]|\{{{_VALUE}\}}")
_BULLET = re.compile(r"^[-+>\u2022 ]+")
_LABEL = re.compile(r"(?:action|answer|final answer) ?: ?")


def read(parse: Callable[[str], str | None], reply: str) -> Decision:
    """The action in a reply, or why there is none."""
    answer = reply.rpartition(_THINK_CLOSE)[2]
    if _THINK_OPEN in answer:
        return Decision(invalid="truncated", why="the reply was cut off before it ended")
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


def _unwrap(line: str) -> str:
    line = line.lower().translate(_DECORATION)
    for _ in range(2):
        line = _BRACKETED.sub(lambda pair: f" {pair[0][1:-1]} ", line)
    line = _BULLET.sub("", " ".join(line.split()))
    return line[:-1].rstrip() if line.endswith((".", "!")) else line

"""A list of legal actions, and what follows from it: a verdict, a grammar and every action."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

from robotwars_agents.games import gbnf


class ActionPattern(NamedTuple):
    """Too many actions to list: a template, and then a last number from 1 to `most`.

    Any number is legal in a `{}` of the template, but only those in `offered` are suggested.
    """

    template: str
    most: int
    rule: str  # says what the last number must be
    offered: tuple[Sequence[int], ...] = ()


LegalActions = Sequence[str | ActionPattern]


def why_illegal(legal: LegalActions, action: str) -> str | None:
    """Why a well-formed action is not one of these, or None if it is."""
    if action in legal:
        return None
    for pattern in (each for each in legal if isinstance(each, ActionPattern)):
        if action.startswith(pattern.template.partition("{")[0]):
            return None if 1 <= int(action.rpartition(" ")[2]) <= pattern.most else pattern.rule
    return "it is not among your legal choices"


def offered(legal: LegalActions) -> Iterator[tuple[str, int | None]]:
    """Each action, with the most that its last number may be if it still needs one."""
    for each in legal:
        if isinstance(each, str):
            yield each, None
        else:
            yield from ((each.template.format(*n), each.most) for n in product(*each.offered))


def every_action(legal: LegalActions) -> Iterator[str]:
    """Each offered action in full."""
    for words, most in offered(legal):
        yield from (f"{words} {last}" for last in range(1, most + 1)) if most else [words]


def grammar(legal: LegalActions) -> str:
    """A GBNF rule, called `action`, that yields exactly the offered actions."""
    rules = (gbnf.literal(each) if isinstance(each, str) else _rule(each) for each in legal)
    return f"action ::= {' | '.join(filter(None, rules))}"


def _rule(pattern: ActionPattern) -> str:
    if not all(pattern.offered):
        return ""
    numbers = [gbnf.one_of(map(str, values)) for values in pattern.offered]
    parts = zip(
        f"{pattern.template} ".split("{}"), [*numbers, gbnf.number(1, pattern.most)], strict=True
    )
    return " ".join(f"{gbnf.literal(words)} ({number})" for words, number in parts)

"""A list of legal actions, and what follows from it: a verdict, a grammar and every action."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

from robotwars_agents.games.grammar import free_text, gbnf


class ActionPattern(NamedTuple):
    """Actions that are too many to list: a template, and then a last number from 1 to `most`.

    Any number is legal in a `{}` of the template, but only those in `offered` are suggested.
    """

    template: str
    most: int
    rule: str  # says what the last number must be
    offered: tuple[Sequence[int], ...] = ()


LegalActions = Sequence[str | ActionPattern]

# The GBNF for free text. It is short, since it must fit the tokens allowed for an action.
_A_FEW_WORDS = "[a-zA-Z0-9] [a-zA-Z0-9 ]{0,23}"


def why_illegal(legal: LegalActions, action: str) -> str | None:
    """Why a well-formed action is not one of these, or None if it is."""
    if action in legal:
        return None
    for pattern in (each for each in legal if isinstance(each, ActionPattern)):
        if action.startswith(pattern.template.partition("{")[0]):
            last_number = int(action.rpartition(" ")[2])
            return None if 1 <= last_number <= pattern.most else pattern.rule
    opening = free_text.opening_of(legal, action)
    if opening is None:
        return "it is not among your legal choices"
    if len(action) - len(opening) > free_text.MAX_TEXT_CHARS:
        return f"its text may have at most {free_text.MAX_TEXT_CHARS:,} characters"
    return None


def as_listed(legal: LegalActions, action: str) -> str:
    """A legal action as the list has it, which is with the placeholder for any free text."""
    if action in legal:
        return action
    opening = free_text.opening_of(legal, action)
    return action if opening is None else opening + free_text.PLACEHOLDER


def offered(legal: LegalActions) -> Iterator[tuple[str, int | None]]:
    """Each action, with the most that its last number may be if it still needs one."""
    for each in legal:
        if isinstance(each, str):
            yield each, None
        else:
            for numbers in product(*each.offered):
                yield each.template.format(*numbers), each.most


def every_action(legal: LegalActions) -> Iterator[str]:
    """Each offered action in full."""
    for words, most in offered(legal):
        if most:
            yield from (f"{words} {last}" for last in range(1, most + 1))
        else:
            yield words


def grammar(legal: LegalActions) -> str:
    """A GBNF rule, called `action`, that yields exactly the offered actions."""
    rules = [_rule(action) for action in legal]
    return "action ::= " + " | ".join(rule for rule in rules if rule)


def _rule(action: str | ActionPattern) -> str:
    if isinstance(action, ActionPattern):
        return _rule_of_a_pattern(action)
    if free_text.takes_text(action):
        return f"{gbnf.literal(action.removesuffix(free_text.PLACEHOLDER))} {_A_FEW_WORDS}"
    return gbnf.literal(action)


def _rule_of_a_pattern(pattern: ActionPattern) -> str:
    if not all(pattern.offered):
        return ""
    numbers = [gbnf.one_of(map(str, values)) for values in pattern.offered]
    numbers.append(gbnf.number(1, pattern.most))
    words_before_each = f"{pattern.template} ".split("{}")
    parts = zip(words_before_each, numbers, strict=True)
    return " ".join(f"{gbnf.literal(words)} ({number})" for words, number in parts)

"""How one line of a reply spells an action, in a game that has a syntax of its own."""

import re
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Protocol

from robotwars_agents.games.grammar.wrapping import unwrap

SEVERAL = "\n"  # stands for a line that could be more than one action
NUMBERS = re.compile(r"[0-9]+")

_LONGEST_MENTION = 60
_FILLER = re.compile(r" (?:to|towards?|the|at|on|with|for|square)(?= )")
_CLAUSE_END = re.compile(r"\n|[:;,.!?] |[\uff1a\uff0c\u3002]")
_WORD_END = re.compile(r"(?<=[^\W_])[])>]?(?![^\W_])")


class Notation(Hashable, Protocol):
    """Reads single lines for the reply grammar. It is hashable, so that readings can be cached."""

    def action_in(self, written: str) -> str | None:
        """The action that this text spells, whatever wraps it, or None if it is no action."""

    def free_text_in(self, written: str, *, is_labelled: bool = True) -> str | None:
        """The action with free text in `written`, which follows a label or is a whole reply."""

    def names_another(self, prose: str, action: str, *, is_remark: bool = False) -> bool:
        """Whether these lines of prose name another action, or a part of one.

        A remark beside an action often says where things are, so with `is_remark` a notation
        may let a square or a direction pass.
        """

    def spells_another(self, prose: str, action: str) -> bool:
        """Whether these lines of prose hold another action, or the verb of one."""


@dataclass(frozen=True)
class ValueKind:
    """A kind of value in a game's actions. The pattern's groups, joined, spell one value."""

    pattern: re.Pattern[str]
    # Whether such a value in prose suggests another action, even if the chosen one has none.
    implies_an_action: bool

    def found_in(self, text: str) -> set[str]:
        return {" ".join(filter(None, each.groups())) for each in self.pattern.finditer(text)}


SQUARE = ValueKind(
    re.compile(r"(?<![0-9])([0-9]{1,9}) ?[,\uff0c] ?(?:row )?([0-9]{1,9})"), implies_an_action=True
)
# A number with no unit that ends a short clause may be a change of mind: "Make it 30."
AMOUNT = ValueKind(
    re.compile(
        r"(?:^|[,.!(\uff0c\u3002] ?)(?:[^\W\d]{1,20} ?){1,2}(?<!turn )"
        r"([0-9]{1,9})(?: points)?[*_` ]{0,3}(?:[!)\u3002]|\.(?![0-9])|$)",
        re.MULTILINE,
    ),
    implies_an_action=False,
)


@dataclass(frozen=True, eq=False)
class Syntax:
    """A notation in which letter case never matters, and an action need not be legal to be read."""

    parse: Callable[[str], str | None]
    respell: Callable[[str], str]  # rewrites unambiguous other spellings as `parse` expects them
    verbs: re.Pattern[str]  # finds where prose names an action, as the rules write it
    values: tuple[ValueKind, ...] = ()  # Text that is one kind of value is not also a later kind.

    def action_in(self, written: str) -> str | None:
        action = self.parse(self.respell(unwrap(written)))
        if action and "(" in written:  # `MOVE north (east)` may be a move and a remark.
            without_remark = self.parse(self.respell(unwrap(written.rpartition("(")[0])))
            return action if without_remark in (None, action) else SEVERAL
        return action

    def free_text_in(self, written: str, *, is_labelled: bool = True) -> None:
        return None

    def names_another(self, prose: str, action: str, *, is_remark: bool = False) -> bool:
        if not prose.strip():
            return False
        if self.spells_another(prose, action):
            return True
        return self._names_another_value(prose.lower(), action.lower(), is_remark)

    def spells_another(self, prose: str, action: str) -> bool:
        if any(self._contradicts(mention, action) for mention in _mentions(self.verbs, prose)):
            return True
        clauses = {each for each in _CLAUSE_END.split(prose) if len(each) <= _LONGEST_MENTION}
        if set(map(self.action_in, clauses)) - {None, action}:
            return True
        in_any_case = re.compile(self.verbs.pattern, re.IGNORECASE)
        named = {self._longest_action(_prefixes(each)) for each in _mentions(in_any_case, prose)}
        # A verb on its own, such as "stay", is also an everyday word.
        return any(" " in each for each in named - {action} if each)

    def _names_another_value(self, prose: str, action: str, is_remark: bool) -> bool:
        for kind in self.values:
            own_values = kind.found_in(action)
            is_relevant = bool(own_values) or (kind.implies_an_action and not is_remark)
            if is_relevant and kind.found_in(prose) - own_values:
                return True
            prose = kind.pattern.sub("x", prose)
            action = kind.pattern.sub("x", action)
        return False

    def _longest_action(self, prefixes: list[str]) -> str | None:
        for prefix in reversed(prefixes):
            if action := self.action_in(prefix):
                return action
        return None

    def _contradicts(self, mention: str, action: str) -> bool:
        """Whether this text, which starts with one of the game's verbs, differs from the action."""
        prefixes = _prefixes(mention)
        if named := self._longest_action(prefixes):
            return named != action
        # No whole action follows the verb, so compare the verb and any numbers that come next.
        after_verb = prefixes[-1].partition(" ")[2]
        before_next_word = re.split("[a-z]", after_verb, maxsplit=1)[0]
        numbers = NUMBERS.findall(before_next_word)
        verb = prefixes[0].partition(" ")[0]
        is_same_verb = action.lower().startswith(verb)
        return not is_same_verb or numbers != NUMBERS.findall(action)[: len(numbers)]


def _mentions(verbs: re.Pattern[str], prose: str) -> set[str]:
    """Each of the game's verbs in the prose, with some of what follows it."""
    return {
        line[verb.start() : verb.start() + _LONGEST_MENTION]
        for line in prose.split("\n")
        for verb in verbs.finditer(line)
    }


def _prefixes(mention: str) -> list[str]:
    """A mention's first word, its first two words, and so on, each unwrapped."""
    mention = _FILLER.sub("", mention)
    return [unwrap(mention[: word.end()]) for word in _WORD_END.finditer(mention)]

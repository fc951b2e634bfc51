"""How one line of a reply spells an action, in a game that has a syntax of its own."""

import re
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Protocol

from robotwars_agents.games.wrapping import unwrap

SEVERAL = "\n"  # stands for a line that could be more than one action

_LONGEST_MENTION = 60
_FILLER = re.compile(r" (?:to|towards?|the|at|on|with|for|square)(?= )")
_NUMBERS = re.compile(r"[0-9]+")
_WORD_END = re.compile(r"(?<=[^\W_])[])>]?(?![^\W_])")


class Notation(Hashable, Protocol):
    """Reads single lines for the reply grammar. It is hashable, so that readings can be cached."""

    def action_in(self, written: str) -> str | None:
        """The action that this text spells, whatever wraps it, or None if it is no action."""

    def names_another(self, prose: str, action: str) -> bool:
        """Whether these lines of prose name an action other than this one."""


@dataclass(frozen=True, eq=False)
class Syntax:
    """A notation in which letter case never matters, and an action need not be legal to be read."""

    parse: Callable[[str], str | None]
    respell: Callable[[str], str]  # rewrites other spellings with only one reading for `parse`
    verbs: re.Pattern[str]  # finds where prose names an action, as the rules write it

    def action_in(self, written: str) -> str | None:
        return self.parse(self.respell(unwrap(written)))

    def names_another(self, prose: str, action: str) -> bool:
        mentions = {
            line[verb.start() : verb.start() + _LONGEST_MENTION]
            for line in prose.split("\n")
            for verb in self.verbs.finditer(line)
        }
        return any(self._departs(mention, action) for mention in mentions)

    def _departs(self, mention: str, action: str) -> bool:
        """Whether this text, which starts with one of the game's verbs, departs from the action."""
        mention = _FILLER.sub("", mention)
        starts = [unwrap(mention[: word.end()]) for word in _WORD_END.finditer(mention)]
        if named := next(filter(None, map(self.action_in, reversed(starts))), None):
            return named != action
        # No whole action follows the verb, so compare the verb and any numbers that come next.
        numbers = _NUMBERS.findall(re.split("[a-z]", starts[-1].partition(" ")[2], maxsplit=1)[0])
        is_same_verb = action.lower().startswith(starts[0].partition(" ")[0])
        return not is_same_verb or numbers != _NUMBERS.findall(action)[: len(numbers)]

"""A puzzle: the beginning of a real match, and the right answers to the decision that follows."""

import re

from pydantic import BaseModel, Field

from robotwars_agents.games.protocol import Decision, Outcome

_ANSWERS_NAMED = 3
_AT_LEAST = re.compile(r"([0-9]{1,15})\+")


class Puzzle(BaseModel):
    """Some steps that are played as written. In the last, the solver is asked for its decision."""

    name: str
    skill: str
    seed: int
    players: list[str]
    solver: str
    steps: list[dict[str, Decision]] = Field(min_length=1)
    require: list[str] = []
    forbid: list[str] = []
    why: str = ""

    def scripted(self, step: int, player: str) -> Decision | None:
        """That player's decision at that step, or None if it is not written down."""
        return self.steps[step - 1].get(player) if step <= len(self.steps) else None

    def is_right(self, action: str | None) -> bool:
        """Whether a valid action fits one required pattern, if any, and no forbidden one."""
        if not action or any(fits(pattern, action) for pattern in self.forbid):
            return False
        return not self.require or any(fits(pattern, action) for pattern in self.require)

    @property
    def right_answers(self) -> str:
        """The right answers, in words."""
        named = self.require[:_ANSWERS_NAMED]
        if len(self.require) > _ANSWERS_NAMED:
            named.append(f"{len(self.require) - _ANSWERS_NAMED} more")
        allowed = " or ".join(named) or "any valid action"
        if self.forbid:
            return f"{allowed}, except {' or '.join(self.forbid)}"
        return allowed

    def outcome(self, answer: Decision) -> Outcome:
        """The solver ranks first if it is right and last if not, so it scores 1 or 0."""
        rivals = [player for player in self.players if player != self.solver]
        if self.is_right(answer.action):
            ranks = {self.solver: 1} | dict.fromkeys(rivals, 2)
            return Outcome([self.solver], "right", ranks, f"{answer} is right. {self.why}".strip())
        ranks = dict.fromkeys(rivals, 1) | {self.solver: len(self.players)}
        summary = f"{answer} is wrong. Right: {self.right_answers}. {self.why}"
        return Outcome([], "wrong", ranks, summary.strip())


def fits(pattern: str, action: str) -> bool:
    """Whether an action begins with a pattern's words.

    A word that ends in `*` fits any ending, and `5+` fits any number from 5 up.
    """
    wanted = pattern.lower().split()
    words = action.lower().split()
    return len(wanted) <= len(words) and all(map(_word_fits, wanted, words))


def _word_fits(wanted: str, word: str) -> bool:
    if least := _AT_LEAST.fullmatch(wanted):
        return word.isdecimal() and int(word) >= int(least[1])
    return word.startswith(wanted[:-1]) if wanted.endswith("*") else word == wanted

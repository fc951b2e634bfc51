"""An entrant's answers to puzzles: its accuracy by skill, and what it got wrong."""

from collections import Counter
from dataclasses import dataclass

from robotwars_agents.experiment.intervals import Interval, score_interval
from robotwars_agents.experiment.performance import MatchSummary, Performance


@dataclass(frozen=True)
class Skill:
    """The share of one skill's puzzles that an entrant got right."""

    score: float
    interval: Interval
    puzzles: int


@dataclass(frozen=True)
class WrongAnswer:
    """A puzzle that an entrant failed. `match` is its folder, from the evaluation's."""

    puzzle: str
    skill: str
    answer: str
    right: str
    why: str
    match: str
    step: int
    player: str


class SkillTally:
    """Adds up one entrant's puzzles. It stays empty for ordinary matches."""

    def __init__(self) -> None:
        self._asked, self._right = Counter[str](), Counter[str]()
        self.wrong_answers: list[WrongAnswer] = []

    def add(self, match: MatchSummary, mine: Performance) -> None:
        if not (puzzle := match.scheduled.puzzle):
            return
        self._asked[puzzle.skill] += 1
        self._right[puzzle.skill] += mine.won
        if not mine.won:
            wrong = WrongAnswer(
                puzzle=puzzle.name,
                skill=puzzle.skill,
                answer=mine.last_decision,
                right=puzzle.right_answers,
                why=puzzle.why,
                match=match.scheduled.folder,
                step=len(puzzle.steps),
                player=puzzle.solver,
            )
            self.wrong_answers.append(wrong)

    def skills(self) -> dict[str, Skill]:
        return {
            skill: Skill(
                self._right[skill] / asked, score_interval(self._right[skill], asked), asked
            )
            for skill, asked in sorted(self._asked.items())
        }

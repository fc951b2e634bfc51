"""How a match stands after some of its lines. Live play and replay both keep one."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from robotwars_agents.games.protocol import AnyGame, Decision, Json, Outcome
from robotwars_agents.games.stepper import Stepper
from robotwars_agents.games.talk import Conversation, Inbox
from robotwars_agents.match.lines import (
    Answered,
    Failed,
    Finished,
    Line,
    Resumed,
    Setup,
    Stepped,
    Stopped,
)
from robotwars_agents.match.result import Tally
from robotwars_agents.models.limits import Limits


@dataclass(frozen=True)
class Step:
    """One step, with what each player saw and said."""

    line: Stepped
    observations: dict[str, Json]
    answers: dict[str, list[Answered]]
    failures: list[Failed]
    limits: Limits  # those that it was played under
    heard: dict[str, Inbox]  # what was waiting for each player before it


class MatchState(Stepper):
    """A match's position, with all that its lines have said so far.

    Give each line to `add`, except that a step's line goes to `add_step` once `step` has played it.
    """

    def __init__(self, setup: Setup, game: AnyGame) -> None:
        super().__init__(game, setup.start, setup.seed)
        self.setup = setup
        self.tally = Tally(setup)
        self.conversation = Conversation(game, setup.listeners)
        self.config = Resumed(limits=setup.limits, models_file=setup.models_file)  # the latest
        self.pending: dict[str, list[Answered]] = defaultdict(list)  # for the step not yet taken
        self.stopped: Stopped | None = None
        self.finished: Finished | None = None  # its last line, once that is written
        self._failures: list[Failed] = []
        self._last_decisions: Mapping[str, Decision] = {}

    def add(self, line: Line) -> None:
        self.tally.add(line)
        if line.type == "reply":
            self.pending[line.player].append(line)
        elif line.type == "failure":
            self._failures.append(line)
        elif line.type == "resumed":
            self.config = line
            self.stopped = None
        elif line.type == "stopped":
            self.stopped = line
        elif line.type == "finished":
            self.finished = line

    def add_step(self, line: Stepped, observations: dict[str, Json]) -> Step:
        self.tally.add(line)
        heard = self.conversation.inboxes
        step = Step(line, observations, self.pending, self._failures, self.config.limits, heard)
        self.conversation.deliver(line.decisions, line.said)
        self.pending = defaultdict(list)
        self._failures = []
        self._last_decisions = line.decisions
        return step

    def _find_outcome(self) -> Outcome | None:
        puzzle = self.setup.puzzle
        if puzzle and self.steps == len(puzzle.steps):
            return puzzle.outcome(self._last_decisions[puzzle.solver])
        if outcome := self.game.outcome(self.position):
            return outcome
        if self.setup.scored:  # A match of an evaluation ends once these players' ranks are known.
            return self.game.decided(self.position, self.setup.scored)
        return None

"""Plays a record back through the grammar and the engine, checking every step against it."""

from collections import defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import zip_longest
from typing import Self

from robotwars_agents.errors import BadRecord, InputError
from robotwars_agents.games.protocol import Decision, Json, Outcome
from robotwars_agents.games.registry import check_player_count, recorded_game
from robotwars_agents.games.replies import read_reply
from robotwars_agents.match.lines import Answered, Failed, Finished, Resumed, Setup, Stepped
from robotwars_agents.match.record import Record
from robotwars_agents.match.result import Result, Tally
from robotwars_agents.models.limits import Limits


@dataclass(frozen=True)
class Replayed:
    """One step, with what each player saw and said."""

    line: Stepped
    observations: dict[str, Json]
    answers: dict[str, list[Answered]]
    failures: list[Failed]
    limits: Limits  # those that it was played under


class Replay:
    """Iterate over it to check a record step by step. Its attributes say how the match stands."""

    def __init__(self, record: Record) -> None:
        self._record, self._lines = record, iter(record)
        if not isinstance(setup := next(self._lines, None), Setup):
            raise BadRecord(f"{record}:1: is damaged: the set-up is missing")
        self.setup = setup
        names = [player.id for player in self.setup.players]
        try:
            recorded_game(setup.game, setup.game_source)
        except InputError as error:
            raise InputError(f"{record}: {error}") from None
        try:
            self.game = self.setup.load_game()
            check_player_count(self.game, len(names))
            self.position = self.game.start(names, self.setup.seed)
        except InputError as error:
            raise self._bad(f"the set-up is damaged: {error}") from None
        if len(set(names)) != len(names) or self.position != self.setup.start:
            raise self._bad("the opening position differs from what its seed and players give")
        self.steps = 0
        self.last_step: Stepped | None = None
        self.tally = Tally(self.setup)
        self.last_config = Resumed(limits=setup.limits, models_file=setup.models_file)
        self.pending: dict[str, list[Answered]] = defaultdict(list)  # for the step not yet taken
        self.closed = False
        self._failures: list[Failed] = []
        self.stop_reason: str | None = None

    def __iter__(self) -> Iterator[Replayed]:
        for line in self._lines:
            replayed = None
            if line.type == "reply":
                if line.step != self.steps + 1 or line.player not in self._to_act():
                    raise self._differs(f"{line.player} has a reply that was never asked for")
                self.pending[line.player].append(line)
            elif line.type == "step":
                replayed = self._step(line)
            elif line.type == "resumed":
                self.last_config, self.stop_reason = line, None
            elif line.type == "failure":
                self._failures.append(line)
            elif line.type == "stopped":
                self.stop_reason = line.reason
            elif line.type == "finished":
                self._finish(line)
            self.tally.add(line)
            if replayed:
                yield replayed

    def to_end(self) -> Self:
        """Checks every remaining step."""
        deque(self, maxlen=0)
        return self

    @property
    def outcome(self) -> Outcome | None:
        return self.setup.outcome(self.game, self.position, self.last_step)

    def result(self) -> Result:
        reason = self.stop_reason or "the process was ended"
        return self.tally.result(self.outcome, self._record.folder, reason)

    def _to_act(self) -> list[str]:
        return [] if self.outcome else list(self.game.to_act(self.position))

    def _step(self, line: Stepped) -> Replayed:
        game, players = self.game, self._to_act()
        if (line.step, line.turn) != (self.steps + 1, game.turn(self.position)):
            raise self._differs(f"the record has step {line.step}, of turn {line.turn}, here")
        if not players or set(line.decisions) != set(players):
            raise self._differs("the wrong players act")
        observations = {player: game.observe(self.position, player) for player in players}
        for player, recorded in line.decisions.items():
            derived = self.setup.scripted(line.step, player) or self._decision(
                player, observations[player], recorded
            )
            if str(derived) != str(recorded):
                raise self._differs(f"{player}'s reply gives {derived}, not {recorded}")
        position, events = game.settle(self.position, line.decisions)
        for derived_event, recorded_event in zip_longest(events, line.events):
            if derived_event != recorded_event:
                raise self._differs(f"the engine gives {derived_event}, not {recorded_event}")
        replayed = Replayed(
            line, observations, self.pending, self._failures, self.last_config.limits
        )
        self._failures, self.last_step = [], line
        self.position, self.steps, self.pending = position, line.step, defaultdict(list)
        return replayed

    def _decision(self, player: str, observation: Json, recorded: Decision) -> Decision:
        if answers := self.pending[player]:
            return answers[-1].decision(self.game, observation)
        if any(p.id == player and p.kind != "bot" for p in self.setup.players):
            raise self._differs(f"{player}'s reply is missing")
        return read_reply(self.game, observation, recorded.action) if recorded.action else recorded

    def _finish(self, line: Finished) -> None:
        outcome = self.outcome
        if outcome is None:
            raise self._differs("the record ends the match before it")
        if line != Finished.of(outcome):
            raise self._bad(f"the result differs: the engine says: {outcome.summary}")
        self.closed = True

    def _differs(self, how: str) -> BadRecord:
        return self._bad(f"turn {self.game.turn(self.position)} differs: {how}")

    def _bad(self, problem: str) -> BadRecord:
        return BadRecord(f"{self._record}: {problem}")

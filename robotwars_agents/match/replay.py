"""Plays a record's decisions back through the engine, and checks every step against the record."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import zip_longest
from typing import Self

from robotwars_agents.errors import BadRecord, InputError
from robotwars_agents.games.protocol import Decision, Json
from robotwars_agents.games.registry import check_player_count, recorded_game
from robotwars_agents.games.replies import is_legal
from robotwars_agents.match.lines import KILLED, Answered, Finished, Setup, Stepped
from robotwars_agents.match.record import Record
from robotwars_agents.match.result import Result
from robotwars_agents.match.state import MatchState, Step


class Replay(MatchState):
    """A match that is played back from its record. Iterating checks one step at a time.

    Recorded decisions stand: no reply is read again, since the grammar may have changed.
    """

    def __init__(self, record: Record) -> None:
        self.record = record
        self._lines = iter(record)
        setup = next(self._lines, None)
        if not isinstance(setup, Setup):
            raise BadRecord(f"{record}:1: is damaged: the set-up is missing")
        names = [player.id for player in setup.players]
        try:
            recorded_game(setup.game, setup.game_source)
        except InputError as error:
            raise type(error)(f"{record}: {error}") from None
        self.setup = setup
        try:
            game = setup.load_game()
            check_player_count(game, len(names))
            start = game.start(names, setup.seed)
        except InputError as error:
            raise self._error(f"the set-up is damaged: {error}") from None
        if len(set(names)) != len(names) or start != setup.start:
            raise self._error("the opening position differs from what its seed and players give")
        super().__init__(setup, game)
        # The recorded start is equal, but its keys may not be in the engine's order.
        self.move_to(start, steps=0)
        self._replying = {player.id for player in setup.players if not player.is_instant}

    def __iter__(self) -> Iterator[Step]:
        for line in self._lines:
            if line.type == "step":
                yield self._replay(line)
                continue
            if line.type == "reply":
                self._check_asked(line)
            elif line.type == "finished":
                self._check_ending(line)
            self.add(line)

    def to_end(self) -> Self:
        """Checks every remaining step."""
        for _ in self:
            pass
        return self

    def result(self) -> Result:
        reason = self.stopped.reason if self.stopped else KILLED
        result = self.tally.result(self.outcome, self.record.folder, reason)
        return replace(result, notes=[*result.notes, *self.setup.edit_notes()])

    def _replay(self, line: Stepped) -> Step:
        if (line.step, line.turn) != (self.steps + 1, self.turn):
            raise self._differs(f"the record goes to step {line.step} of turn {line.turn} instead")
        observations = self.observations()
        if not observations or line.decisions.keys() != observations.keys():
            raise self._differs("the players who act in the record are not those who must")
        for player, decision in line.decisions.items():
            self._check_decision(player, decision, observations[player])
        if line.said:
            self._check_said(line)
        for derived, recorded in zip_longest(self.step(line.decisions), line.events):
            if derived != recorded:
                problem = f"the engine gives {derived}, but the record has {recorded}"
                raise self._error(f"turn {line.turn} differs: {problem}")
        return self.add_step(line, observations)

    def _check_decision(self, player: str, decision: Decision, observation: Json) -> None:
        if scripted := self.setup.scripted(self.steps + 1, player):
            if str(scripted) != str(decision):
                raise self._differs(f"the puzzle has {scripted} for {player}, not {decision}")
        elif player in self._replying and not self.pending[player]:
            raise self._differs(f"{player}'s reply is missing")
        # The engine takes only legal actions, in the game's own spelling.
        action = decision.action
        if action and not is_legal(self.game, observation, action):
            raise self._differs(f"{player}'s action {action!r:.60} is not a legal one")

    def _check_said(self, line: Stepped) -> None:
        if any(speech.player not in line.decisions for speech in line.said):
            raise self._differs("a player speaks without having been asked")
        if self.conversation.with_hearers(self.position, line.said) != line.said:
            raise self._differs("the record and the game disagree on who hears what is said")

    def _check_asked(self, line: Answered) -> None:
        if line.step != self.steps + 1 or line.player not in self.to_act:
            raise self._differs(f"{line.player} has a reply that was never asked for")

    def _check_ending(self, line: Finished) -> None:
        if self.outcome is None:
            raise self._differs("the record ends the match, but by the rules it goes on")
        expected = Finished.of(self.outcome, line.luck)
        if line != expected.model_copy(update={"summary": line.summary}):  # Wording may change.
            raise self._error(
                f"the result differs from the engine's, which is: {self.outcome.summary}"
            )

    def _differs(self, how: str) -> BadRecord | InputError:
        return self._error(f"turn {self.turn} differs: {how}")

    def _error(self, problem: str) -> BadRecord | InputError:
        if self.setup.is_game_edited:
            return InputError(
                f"{self.record}: the source of the game {self.setup.game} has changed since play "
                f"began, and {problem}; change it back"
            )
        return BadRecord(f"{self.record}: {problem}")

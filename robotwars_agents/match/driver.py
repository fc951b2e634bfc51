"""Plays a match: asks its players, steps its game, and records both."""

import asyncio
import time
from collections.abc import Callable, Container, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

from robotwars_agents.errors import Stop
from robotwars_agents.games.protocol import AnyGame, Decision, Json
from robotwars_agents.games.talk import Inbox, Speech, read_speech
from robotwars_agents.match.control import Asking, Decided, RunControl, StepTaken
from robotwars_agents.match.lines import Answered, Failed, Line, Setup, Stepped, Waited
from robotwars_agents.match.state import MatchState
from robotwars_agents.match.trace import MatchTrace, decision_attributes, step_attributes
from robotwars_agents.models.client import ModelClient
from robotwars_agents.models.exchange import Failure, Waiting
from robotwars_agents.players.player import Answer, AskPerson, DecisionLog, MatchContext, Player
from robotwars_agents.players.script import ScriptPlayer
from robotwars_agents.tracing import spans

_SECONDS_BETWEEN_YIELDS = 0.002


class Move(NamedTuple):
    """A player's decision, its memory after that, and what it said with it."""

    decision: Decision
    memory: Json
    said: list[Speech]  # Who hears each is not known until the engine takes the step.


def create_players(
    setup: Setup, game: AnyGame, client: ModelClient, ask_person: AskPerson
) -> dict[str, Player]:
    """A player for each entrant, by id. In a puzzle, each first follows the script."""
    context = MatchContext(
        setup.id, game, setup.seed, setup.reask, client, ask_person, setup.listeners
    )
    players = {entrant.id: entrant.player(context) for entrant in setup.players}
    if not setup.puzzle:
        return players
    return {
        name: ScriptPlayer(partial(setup.scripted, player=name), player)
        for name, player in players.items()
    }


@dataclass
class MatchDriver:
    """Does the work of a match's nodes: `decide` for a warrior's, and `advance` for the engine."""

    match: MatchState
    players: Mapping[str, Player]
    store: Callable[[Line], None]  # It raises Stop if the line cannot be kept.
    trace: MatchTrace
    control: RunControl
    _shown_until: float = 0

    async def advance(
        self, moves: dict[str, Move], memories: dict[str, Json], with_nodes: Container[str]
    ) -> list[str]:
        """Plays on until players in `with_nodes` must be asked, and gives their ids.

        Any other player is asked here. An empty list means that the match is over or stopped.
        `moves`, which are those of the step under way, and `memories` are updated in place.
        """
        match = self.match
        yield_at = time.monotonic() + _SECONDS_BETWEEN_YIELDS
        while acting := match.to_act:
            asking = [player for player in acting if player in with_nodes and player not in moves]
            lacks_moves = bool(asking) or not moves
            if lacks_moves:  # A step that is paid for in full is taken even after a stop.
                if self.control.stop.reason:
                    break
                self.trace.turn(match.turn)
                self.control.on_progress(Asking(asking or acting))
            if asking:
                return asking
            for player in acting:
                if player in moves:
                    continue
                move = await self.decide(
                    player,
                    match.steps + 1,
                    match.observe(player),
                    memories.get(player),
                    match.conversation.inboxes.get(player),
                )
                if not move:
                    return []
                moves[player] = move
            if not self._step({player: moves[player] for player in acting}):
                break
            memories.update((player, move.memory) for player, move in moves.items())
            moves.clear()
            if time.monotonic() > yield_at:  # Lets the loop handle Ctrl-C and other matches.
                await asyncio.sleep(0)
                yield_at = time.monotonic() + _SECONDS_BETWEEN_YIELDS
        return []

    async def decide(
        self, player: str, step: int, observation: Json, memory: Json, heard: Inbox | None
    ) -> Move | None:
        """A player's move, or None if the run has stopped."""
        before_a_stop: list[Answer] = list(self.match.pending.get(player, ()))
        log = DecisionLog(before_a_stop, self.trace.tracer, partial(self._log, step, player))
        with self.trace.decision(player) as span:
            try:
                decision, memory = await self.players[player].decide(
                    step, observation, memory, heard, log
                )
            except Stop as stop:  # If this left the node, LangGraph would cancel the other calls.
                spans.fail(span, "stopped", str(stop))
                self.control.stop.set(stop)
                return None
            if self.trace.is_on:
                spans.annotate(span, decision_attributes(decision))
        self.control.on_progress(Decided(player))
        if self._shown_until:
            await self._wait_for_display()
        said = self._speech_in(player, log.answers[-1]) if log.answers else []
        return Move(decision, memory, said)

    def write(self, line: Line) -> None:
        self.store(line)
        self.match.add(line)

    def _speech_in(self, player: str, answer: Answer) -> list[Speech]:
        limits = self._talk_limits
        return read_speech(answer.whole_text, player, limits[player], limits.keys())

    @cached_property
    def _talk_limits(self) -> dict[str, int]:
        return {player.id: player.talk_limit for player in self.match.setup.players}

    def _step(self, moves: dict[str, Move]) -> bool:
        """Steps the game and records that. If either fails, the match stays where it was."""
        match = self.match
        position = match.position
        steps = match.steps
        turn = match.turn
        observations = {player: match.observe(player) for player in moves}
        decisions = {player: move.decision for player, move in moves.items()}
        spoken = [speech for move in moves.values() for speech in move.said]
        with self.trace.engine(steps + 1) as span:
            try:
                said = match.conversation.with_hearers(position, spoken)
                events = match.step(decisions)
                line = Stepped(
                    step=steps + 1, turn=turn, decisions=decisions, events=events, said=said
                )
                self.store(line)
            except Stop as stop:
                match.move_to(position, steps)
                spans.fail(span, "stopped", str(stop))
                self.control.stop.set(stop)
                return False
            if self.trace.is_on:
                spans.annotate(span, step_attributes(line))
        self.control.on_step(match.add_step(line, observations))
        self.control.on_progress(StepTaken(line, match.position))
        if self.control.delay and match.turn != turn:
            self._shown_until = time.monotonic() + self.control.delay
        return True

    async def _wait_for_display(self) -> None:
        with suppress(Stop):  # The decision is made, and still counts.
            async with self.control.stop.waiting():
                await asyncio.sleep(self._shown_until - time.monotonic())

    def _log(self, step: int, player: str, attempt: Answer | Failure | Waiting) -> None:
        line: Line
        if isinstance(attempt, Failure):
            line = Failed(
                step=step,
                player=player,
                kind=attempt.kind,
                message=attempt.message,
                usage=attempt.usage,
            )
        elif isinstance(attempt, Waiting):
            line = Waited(step=step, player=player, usage=attempt.usage)
        else:
            line = Answered(step=step, player=player, **vars(attempt))
        self.write(line)

"""Asks the pilots, steps the game, and records both."""

import asyncio
import json
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from robotwars_agents.errors import Stop
from robotwars_agents.games.protocol import AnyGame, Decision, Json
from robotwars_agents.match.control import Asking, Decided, RunControl, StepTaken
from robotwars_agents.match.lines import Answered, Failed, Line, Setup, Stepped, Waited
from robotwars_agents.match.trace import MatchTrace, decision_attributes
from robotwars_agents.models.exchange import Failure, Waiting
from robotwars_agents.players.protocol import Answer, DecisionLog, Pilot
from robotwars_agents.tracing import spans


@dataclass
class MatchDriver:
    """Does the work of one match for whichever runs it: its graph, or a plain loop."""

    setup: Setup
    game: AnyGame
    pilots: Mapping[str, Pilot]
    recorded: dict[str, list[Answered]]  # recorded answers to the step that comes next
    write: Callable[[Line], None]
    trace: MatchTrace
    control: RunControl
    last_step: Stepped | None = None
    observed: dict[str, Json] = field(default_factory=dict)  # by each player, when last asked
    _shown_until: float = 0

    def goes_on(self, position: Json, players: Sequence[str]) -> bool:
        """Whether the match goes on, so that these players may now be asked."""
        if self.control.stop.reason or self.setup.outcome(self.game, position, self.last_step):
            return False
        self.trace.turn(self.game.turn(position))
        self.control.on_progress(Asking(players))
        return True

    async def decide(
        self, player: str, step: int, observation: Json, memory: Json
    ) -> tuple[Decision, Json] | None:
        """A player's decision and next memory, or None if the run has stopped."""
        self.observed[player] = observation
        answers: list[Answer] = list(self.recorded.pop(player, ()))
        log = DecisionLog(answers, self.trace.tracer, partial(self._log, step, player))
        with self.trace.decision(player) as span:
            try:
                decision, memory = await self.pilots[player].decide(step, observation, memory, log)
            except Stop as stop:  # If this left the node, LangGraph would cancel the other calls.
                spans.fail(span, "stopped", str(stop))
                self.control.stop.set(stop)
                return None
            if self.trace.is_on:
                spans.annotate(span, decision_attributes(decision))
        self.control.on_progress(Decided(player))
        if self._shown_until:
            await self._wait_for_display()
        return decision, memory

    def settle(self, step: int, position: Json, decisions: dict[str, Decision]) -> Json | None:
        """Steps the game and records that. Gives the next position, or None if either fails."""
        with self.trace.engine(step) as span:
            try:
                after, events = self.game.settle(position, decisions)
                turn = self.game.turn(position)
                self.write(
                    line := Stepped(step=step, turn=turn, decisions=decisions, events=events)
                )
            except Stop as stop:
                spans.fail(span, "stopped", str(stop))
                self.control.stop.set(stop)
                return None
            if self.trace.is_on:
                span.set_attribute("robotwars.events", json.dumps(events))
        self.last_step = line
        self.control.on_progress(StepTaken(line, after))
        if self.control.delay and self.game.turn(after) != line.turn:
            self._shown_until = time.monotonic() + self.control.delay
        return after

    async def _wait_for_display(self) -> None:
        with suppress(Stop):  # The decision is made, and still counts.
            async with self.control.stop.waiting():
                await asyncio.sleep(self._shown_until - time.monotonic())

    def _log(self, step: int, player: str, what: Answer | Failure | Waiting) -> None:
        if isinstance(what, Failure):
            self.write(
                Failed(
                    step=step, player=player, kind=what.kind, message=what.message, usage=what.usage
                )
            )
        elif isinstance(what, Waiting):
            self.write(Waited(step=step, player=player, usage=what.usage))
        else:
            self.write(Answered(step=step, player=player, **what.model_dump()))

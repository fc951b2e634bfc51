"""The table at which a match is played: it asks pilots, steps the game, and writes both down."""

import asyncio
import json
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from opentelemetry.trace import Tracer

from robotwars_agents.errors import Stop
from robotwars_agents.games.protocol import AnyGame, Decision, Json
from robotwars_agents.match.lines import Answered, Failed, Line, Setup, Stepped
from robotwars_agents.match.match_trace import MatchTrace, decision_attributes
from robotwars_agents.match.watcher import Watcher
from robotwars_agents.models.exchange import Failure
from robotwars_agents.models.halt import Halt
from robotwars_agents.pilots.protocol import Answer, Pilot
from robotwars_agents.tracing import spans


@dataclass
class Table:
    setup: Setup
    game: AnyGame
    pilots: Mapping[str, Pilot]
    paid_for: dict[str, list[Answered]]  # recorded answers to the step that comes next
    write: Callable[[Line], None]
    halt: Halt
    trace: MatchTrace
    watcher: Watcher
    _shown_until: float = 0

    def opens(self, position: Json, players: Sequence[str]) -> bool:
        if self.halt.reason or self.setup.outcome(self.game, position):
            return False
        self.trace.turn(self.game.turn(position))
        self.watcher.asking(players)
        return True

    async def decide(
        self, player: str, step: int, observation: Json, memory: Json
    ) -> tuple[Decision, Json] | None:
        answers: list[Answer] = list(self.paid_for.pop(player, ()))
        journal = _Journal(step, player, answers, self.trace.tracer, self.write)
        with self.trace.decision(player) as span:
            try:
                decision, memory = await self.pilots[player].decide(
                    step, observation, memory, journal
                )
            except Stop as stop:  # Raised from a node, it would cancel the others' calls.
                spans.fail(span, "stopped", str(stop))
                self.halt.stop(stop)
                return None
            if self.trace.is_on:
                spans.annotate(span, decision_attributes(decision))
        self.watcher.decided(player, decision)
        if self._shown_until:
            await self._linger()
        return decision, memory

    def settle(self, step: int, position: Json, decisions: dict[str, Decision]) -> Json | None:
        with self.trace.engine(step) as span:
            after, events = self.game.step(position, decisions)
            line = Stepped(
                step=step, turn=self.game.turn(position), decisions=decisions, events=events
            )
            if self.trace.is_on:
                span.set_attribute("robotwars.events", json.dumps(events))
            try:
                self.write(line)
            except Stop as stop:
                self.halt.stop(stop)
                return None
        self.watcher.stepped(line, after)
        if self.watcher.delay and self.game.turn(after) != line.turn:
            self._shown_until = time.monotonic() + self.watcher.delay
        return after

    async def _linger(self) -> None:
        with suppress(Stop):  # The decision is made, and still counts.
            async with self.halt.waiting():
                await asyncio.sleep(self._shown_until - time.monotonic())


@dataclass
class _Journal:
    step: int
    player: str
    answers: list[Answer]
    tracer: Tracer
    write: Callable[[Line], None]

    def answered(self, answer: Answer) -> None:
        self.write(Answered(step=self.step, player=self.player, **answer.model_dump()))
        self.answers.append(answer)

    def failed(self, failure: Failure) -> None:
        kind, message = failure.kind, failure.message
        self.write(Failed(step=self.step, player=self.player, kind=kind, message=message))

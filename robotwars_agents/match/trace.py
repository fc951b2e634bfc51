"""The spans of one match: the match, its turns, each decision and each engine step."""

import json
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import asdict
from typing import Self

from opentelemetry import trace
from opentelemetry.context import Context
from opentelemetry.trace import Span, Tracer

from robotwars_agents.games.protocol import Decision
from robotwars_agents.match.lines import Setup, Stepped
from robotwars_agents.match.result import Result
from robotwars_agents.tracing import spans

_NO_SPAN = nullcontext(trace.INVALID_SPAN)


class MatchTrace:
    """Opens a match's spans. It keeps their parents, as context does not pass between nodes."""

    def __init__(self, tracer: Tracer, setup: Setup) -> None:
        self.tracer = tracer
        self._setup = setup
        self._names = {player.id: player.name for player in setup.players}
        self._match: Span = trace.INVALID_SPAN
        self._turn: Span = trace.INVALID_SPAN
        self._in_turn: Context | None = None
        self.is_on = False  # Without a tracer provider, even no-op spans slow bots down.
        self._turn_number: int | None = None

    @contextmanager
    def match(self, parent: Context | None = None) -> Iterator[Self]:
        """The match's span. It is never made current, as it may end in another context."""
        facts: spans.Attributes = {
            "gen_ai.operation.name": "invoke_workflow",
            "gen_ai.conversation.id": self._setup.id,
            "robotwars.game": self._setup.game,
            "robotwars.seed": self._setup.seed,
        }
        self._match = self.tracer.start_span(f"match {self._setup.game}", parent)
        spans.annotate(self._match, facts)
        self.is_on = self._match.is_recording()
        if not self.is_on:
            self.tracer = trace.NoOpTracer()
        try:
            yield self
        finally:
            self._turn.end()
            self._match.end()

    def ended(self, result: Result) -> None:
        scores = {player: standing.score for player, standing in result.players.items()}
        facts: spans.Attributes = {
            "robotwars.status": result.status,
            "robotwars.turns": result.turns,
            "robotwars.winner": result.winner,
            "robotwars.winners": result.winners or None,
            "robotwars.ending": result.ending,
            "robotwars.scores": None if result.reason else json.dumps(scores),
            # The total has its own name, so that a sum of every span's cost counts nothing twice.
            "robotwars.total_cost_usd": _total_cost(result),
        }
        spans.annotate(self._match, facts)
        if result.reason:
            spans.fail(self._match, "stopped", result.reason)

    def turn(self, number: int) -> None:
        if self.is_on and number != self._turn_number:
            self._turn.end()
            parent = trace.set_span_in_context(self._match)
            facts = {"robotwars.turn": number}
            self._turn = self.tracer.start_span(f"turn {number}", parent, attributes=facts)
            self._turn_number = number
            self._in_turn = trace.set_span_in_context(self._turn)

    def decision(self, player: str) -> AbstractContextManager[Span]:
        if not self.is_on:
            return _NO_SPAN
        name = self._names[player]
        facts = {
            "gen_ai.operation.name": "invoke_agent",
            "gen_ai.agent.id": player,
            "gen_ai.agent.name": name,
            "gen_ai.conversation.id": self._setup.id,
            "robotwars.turn": self._turn_number,
        }
        return spans.span(self.tracer, f"invoke_agent {name}", facts, parent=self._in_turn)

    def engine(self, step: int) -> AbstractContextManager[Span]:
        if not self.is_on:
            return _NO_SPAN
        facts = {"robotwars.turn": self._turn_number, "robotwars.step": step}
        return spans.span(self.tracer, "engine", facts, parent=self._in_turn)


def _total_cost(result: Result) -> float | None:
    """The match's cost, or None if a price is unknown. A warrior never asked has cost nothing."""
    asked = [each for each in result.players.values() if each.decisions or each.input_tokens]
    if any(standing.cost_usd is None for standing in asked):
        return None
    return round(sum((standing.cost_usd or 0 for standing in result.players.values()), 0.0), 12)


def step_attributes(step: Stepped) -> spans.Attributes:
    """What happened in a step, and what was said in it, as span attributes."""
    attributes = {"robotwars.events": json.dumps(step.events)}
    if step.said and spans.captures_content():
        attributes["robotwars.said"] = json.dumps(list(map(asdict, step.said)))
    return attributes


def decision_attributes(decision: Decision) -> spans.Attributes:
    """A decision as span attributes."""
    return {
        "robotwars.action": decision.action,
        "robotwars.invalid": decision.invalid,
        "robotwars.invalid.why": decision.why,
        "robotwars.forfeit": decision.forfeit or None,
    }

"""One run of a hosted match: from its start, or from a checkpoint, until it ends or pauses.

There is no record. Whatever must outlive the run goes into the graph's state.
"""

import json
from collections import defaultdict
from contextlib import ExitStack
from dataclasses import asdict, dataclass, replace
from hashlib import sha256
from typing import Any, Self, cast

from langgraph.config import get_stream_writer
from langgraph.types import interrupt
from opentelemetry import context, trace

from robotwars_agents.embedding.state import HostedSeat, HostedState, Ticket
from robotwars_agents.errors import InputError, Warn
from robotwars_agents.match import graph
from robotwars_agents.match.arena import Arena
from robotwars_agents.match.graph import Seat, Update
from robotwars_agents.match.lines import Answered, Line, Setup, Stepped
from robotwars_agents.match.match_trace import MatchTrace
from robotwars_agents.match.result import Tally
from robotwars_agents.match.seating import seat_pilots
from robotwars_agents.match.setup import Plan, new_setup
from robotwars_agents.match.table import Table
from robotwars_agents.match.watcher import Watcher
from robotwars_agents.pilots.asking import Question
from robotwars_agents.tracing.spans import SCOPE


@dataclass(frozen=True)
class Terms:
    """What every run of one graph has in common. The set-up lacks only its own id and seed."""

    plan: Plan
    setup: Setup
    warn: Warn

    @property
    def digest(self) -> str:
        setup = self.setup
        facts = [
            setup.game,
            setup.game_version,
            setup.settings,
            sorted(p.id for p in setup.players),
        ]
        return sha256(json.dumps(facts, sort_keys=True).encode()).hexdigest()[:12]


class _Host(Watcher):
    async def ask(self, question: Question) -> str:
        return str(interrupt({"type": "question"} | asdict(question)))


class Sitting:
    def __init__(self, terms: Terms, *, awaited: bool) -> None:
        self._terms, self._held = terms, ExitStack()
        self._arena = self._held.enter_context(Arena(terms.warn, awaited=awaited))
        self._parent = context.get_current()
        self._pilots = {p.id: p.origin if p.kind == "bot" else p.kind for p in terms.setup.players}
        self._table: Table | None = None
        self._replies: dict[str, list[Answered]] = defaultdict(list)
        self._stepped: Stepped | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._held.close()

    def get_ready(self) -> None:
        """Blocks while models load."""
        setup = self._terms.setup
        self._arena.admit(setup.players, setup.limits, self._terms.plan.listed)
        self._arena.load(progress=False)

    async def decide(self, player: str, seat: HostedSeat) -> Update:
        table = self._table_for(seat["ticket"])
        table.trace.turn(seat["turn"])  # After a checkpoint, this runs before the engine has.
        replies = self._replies[player] = [Answered(**reply) for reply in seat["replies"]]
        table.paid_for[player] = replies.copy()
        # A fork may seat another kind of pilot, which could make nothing of this memory.
        pilot = self._pilots[player]
        memory = (seat["memory"] or {}).get(pilot)
        update = await graph.decide(
            table, player, Seat(step=seat["step"], observation=seat["observation"], memory=memory)
        )
        if update:
            move = update["moves"][player]
            move["memory"] = {pilot: move["memory"]}
            event = {"type": "decision", "turn": seat["turn"], "player": player, **move["decision"]}
            event["reply"] = replies[-1].text if replies else None
            event["reasoning"] = replies[-1].reasoning if replies else None
            get_stream_writer()(event)
        if replies:
            update["replies"] = {player: [reply.model_dump() for reply in replies]}
        return update

    async def engine(self, state: HostedState, *, can_pause: bool) -> Update:
        if not can_pause and any(p.kind == "human" for p in self._terms.setup.players):
            raise InputError(
                "human: is asked through interrupt(), so the graph needs a checkpointer"
            )
        opening: Update = {} if "ticket" in state else self._opening(state.get("seed"))
        state = cast(
            HostedState, {**state, "moves": {}, "replies": {}, **opening} if opening else state
        )
        table, halt = self._table_for(state["ticket"]), self._arena.halt
        if state["paused"] and halt.reason:  # The next run has no such reason, and plays on.
            interrupt({"type": "stopped", "result": state["result"]})
        tally = Tally(table.setup, state["totals"])
        for reply in (reply for replies in state["replies"].values() for reply in replies):
            tally.add(Answered(**reply))
        self._arena.client.budget.spent = tally.spent

        update = await graph.advance(table, state)
        position = update.get("position", state["position"])
        outcome = table.game.outcome(position)
        if "steps" in update and (step := self._stepped):
            tally.add(step)
            events = state["events"] + step.events
            if outcome or table.game.turn(position) != step.turn:
                get_stream_writer()({"type": "turn", "turn": step.turn, "events": events})
                events = []
            update |= {"events": events, "totals": tally.totals(), "replies": None}
        if opening:
            update = opening | {"moves": None, "replies": None} | update
        if update["asking"]:
            return update | ({"result": None, "paused": False} if state["result"] else {})
        result = tally.result(outcome, None, str(halt.reason))
        table.trace.ended(result)
        return update | {"result": asdict(result), "paused": can_pause and not outcome}

    def _opening(self, seed: Any) -> Update:
        plan, like = self._terms.plan, self._terms.setup
        seed = (plan if seed is None else replace(plan, seed=seed)).chosen_seed()
        setup = new_setup(plan.game, like.players, seed, like.reask, like.limits, like.models_file)
        return {
            "ticket": Ticket(id=setup.id, seed=seed, terms=self._terms.digest),
            "steps": 0,
            "position": setup.start,
            "memories": {},
            "events": [],
            "totals": Tally(setup).totals(),
            "paused": False,
            "result": None,
        }

    def _table_for(self, ticket: Ticket) -> Table:
        if self._table:
            return self._table
        if ticket["terms"] != self._terms.digest:
            raise InputError(
                "this checkpoint is of a match with other players or settings; "
                "build the graph as it was then, or use a new thread_id"
            )
        game, arena, host = self._terms.plan.game, self._arena, _Host()
        setup = self._terms.setup.model_copy(update={"id": ticket["id"], "seed": ticket["seed"]})
        spans = MatchTrace(trace.get_tracer(SCOPE), setup)
        self._held.enter_context(spans.match(self._parent))
        pilots = seat_pilots(setup, game, arena, host.ask)
        for pilot in pilots.values():
            self._held.callback(pilot.close)
        self._table = Table(setup, game, pilots, {}, self._note, arena.halt, spans, host)
        return self._table

    def _note(self, line: Line) -> None:
        if isinstance(line, Answered):
            self._replies[line.player].append(line)
        elif isinstance(line, Stepped):
            self._stepped = line

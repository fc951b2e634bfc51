"""One run of a hosted match: from its start, or from a checkpoint, until it ends or pauses.

There is no record. Whatever must outlive the run goes into the graph's state.
"""

import json
from collections import defaultdict
from contextlib import ExitStack
from dataclasses import asdict, replace
from functools import cache
from hashlib import sha256
from itertools import zip_longest
from typing import Any, cast

from langgraph.config import get_stream_writer
from langgraph.types import interrupt
from opentelemetry import context, trace
from pydantic import TypeAdapter

from robotwars_agents.embedding.state import HostedNodeInput, HostedState, MatchIdentity
from robotwars_agents.errors import InputError, Stop, log
from robotwars_agents.harness.harness import Caller, Harness
from robotwars_agents.harness.options import MatchOptions, read_plan, read_pool
from robotwars_agents.match import graph
from robotwars_agents.match.control import RunControl
from robotwars_agents.match.driver import MatchDriver
from robotwars_agents.match.graph import NodeInput, Update
from robotwars_agents.match.lines import Answered, Failed, Line, Setup, Stepped
from robotwars_agents.match.match_trace import MatchTrace
from robotwars_agents.match.plan import new_setup
from robotwars_agents.match.players import add_players, create_pilots, models_of
from robotwars_agents.match.result import Tally
from robotwars_agents.models.limits import Spend
from robotwars_agents.pilots.asking import Question
from robotwars_agents.pilots.specs import Entrants
from robotwars_agents.tracing.spans import SCOPE

_VERSIONS = "game_version", "grammar_version", "prompt_version"
_BILLED: TypeAdapter[Answered | Failed] = TypeAdapter(Answered | Failed)


class HostedConfig:
    """What every run of one graph has in common. Each run gives the set-up its own id and seed."""

    def __init__(self, entrants: Entrants, options: MatchOptions) -> None:
        self.options, self.warn = options, cache(log.warning)
        self.plan = read_plan(entrants, options, read_pool(options, self.warn))
        self.setup = self.plan.set_up()

    def identity(self, setup: Setup) -> MatchIdentity:
        ids = sorted(player.id for player in setup.players)
        facts = [setup.game, setup.game_version, setup.settings, ids]
        digest = sha256(json.dumps(facts, sort_keys=True).encode()).hexdigest()[:12]
        versions = [getattr(setup, name) for name in _VERSIONS]
        return MatchIdentity(id=setup.id, seed=setup.seed, terms=digest, versions=versions)

    def setup_for(self, match: MatchIdentity) -> Setup:
        """The set-up of the match in a checkpoint. Raises InputError if it is another graph's."""
        versions = zip_longest(_VERSIONS, match.get("versions", []), fillvalue=1)
        own = {"id": match["id"], "seed": match["seed"], **{str(k): v for k, v in versions}}
        setup = self.setup.model_copy(update=own)
        if setup.prompt_version != self.setup.prompt_version:
            setup.players = self.plan.continuing(setup, setup.players).players()
        if self.identity(setup)["terms"] != match["terms"]:
            raise InputError(
                "this checkpoint is of a match with other players or settings; "
                "build the graph as it was then, or use a new thread_id"
            )
        return setup


async def _ask_host(question: Question) -> str:
    return str(interrupt({"type": "question"} | asdict(question)))


class HostedRun:
    """Does the work of a hosted graph's nodes for one `invoke` or `stream`. Close it afterwards."""

    def __init__(self, config: HostedConfig, caller: Caller) -> None:
        self._config, self._held = config, ExitStack()
        self._harness = Harness(config.options, caller, config.warn)
        self._control, self._parent = RunControl(ask=_ask_host), context.get_current()
        self._pilots = {p.id: p.origin if p.kind == "bot" else p.kind for p in config.setup.players}
        self._driver: MatchDriver | None = None
        self._replies: dict[str, list[Answered | Failed]] = defaultdict(list)
        self._stepped: Stepped | None = None

    def close(self) -> None:
        self._held.close()

    def load(self) -> None:
        """Blocks while the models load."""
        pool, players = self._harness.pool, self._config.setup.players
        add_players(pool, players)
        try:
            pool.load(models_of(players))
        except Stop as stop:
            self._control.stop.set(stop)

    async def decide(self, player: str, given: HostedNodeInput) -> Update:
        driver = self._driver_for(given["ticket"])
        driver.trace.turn(given["turn"])  # After a checkpoint, this runs before the engine has.
        billed = self._replies[player] = list(map(_BILLED.validate_python, given["replies"]))
        driver.recorded[player] = [line for line in billed if line.type == "reply"]
        # Memory is kept by kind of pilot, since a fork may put another kind in this seat.
        pilot = self._pilots[player]
        memory = (given["memory"] or {}).get(pilot)
        update = await graph.decide(
            driver,
            player,
            NodeInput(step=given["step"], observation=given["observation"], memory=memory),
        )
        if update:
            replies = [line for line in billed if line.type == "reply"]
            move = update["moves"][player]
            move["memory"] = {pilot: move["memory"]}
            event = {"type": "decision", "turn": given["turn"], "player": player} | move["decision"]
            event["reply"] = replies[-1].text if replies else None
            event["reasoning"] = replies[-1].reasoning if replies else None
            get_stream_writer()(event)
        if billed:
            update["replies"] = {player: [line.model_dump() for line in billed]}
        return update

    async def engine(self, state: HostedState, *, can_pause: bool) -> Update:
        if not can_pause and any(p.kind == "human" for p in self._config.setup.players):
            raise InputError(
                "human: is asked through interrupt(), so the graph needs a checkpointer"
            )
        opening: Update = {} if "ticket" in state else self._opening(state.get("seed"))
        state = cast(
            HostedState, {**state, "moves": {}, "replies": {}, **opening} if opening else state
        )
        driver, stop = self._driver_for(state["ticket"]), self._control.stop
        if state["paused"] and stop.reason:  # A resumed run has not been stopped, so it plays on.
            interrupt({"type": "stopped", "result": state["result"]})
        tally = Tally(driver.setup, state["totals"])
        for reply in (reply for replies in state["replies"].values() for reply in replies):
            tally.add(_BILLED.validate_python(reply))
        self._harness.pool.limiter.count_recorded(driver.setup.id, tally.spent)

        update = await graph.advance(driver, state)
        position = update.get("position", state["position"])
        outcome = driver.game.outcome(position)
        if "steps" in update and (step := self._stepped):
            tally.add(step)
            events = state["events"] + step.events
            if outcome or driver.game.turn(position) != step.turn:
                get_stream_writer()({"type": "turn", "turn": step.turn, "events": events})
                events = []
            update |= {"events": events, "totals": tally.totals(), "replies": None}
        if opening:
            update = opening | {"moves": None, "replies": None} | update
        if update["asking"]:
            return update | ({"result": None, "paused": False} if state["result"] else {})
        result = tally.result(outcome, None, str(stop.reason))
        driver.trace.ended(result)
        return update | {"result": asdict(result), "paused": can_pause and not outcome}

    def _opening(self, seed: Any) -> Update:
        plan = self._config.plan if seed is None else replace(self._config.plan, seed=seed)
        conditions = plan.conditions()
        setup = new_setup(conditions, plan.game, self._config.setup.players, conditions.seed)
        return {
            "ticket": self._config.identity(setup),
            "steps": 0,
            "position": setup.start,
            "memories": {},
            "events": [],
            "totals": Tally(setup).totals(),
            "paused": False,
            "result": None,
        }

    def _driver_for(self, match: MatchIdentity) -> MatchDriver:
        if not self._driver:
            setup = self._config.setup_for(match)
            game, spans = setup.load_game(), MatchTrace(trace.get_tracer(SCOPE), setup)
            self._held.enter_context(spans.match(self._parent))
            client = self._harness.client(self._control, setup.id, Spend())
            pilots = create_pilots(setup, game, client, _ask_host)
            for pilot in pilots.values():
                self._held.callback(pilot.close)
            self._driver = MatchDriver(setup, game, pilots, {}, self._note, spans, self._control)
        return self._driver

    def _note(self, line: Line) -> None:
        if line.type == "reply" or (line.type == "failure" and line.usage):
            self._replies[line.player].append(line)
        elif isinstance(line, Stepped):
            self._stepped = line

"""One run of a hosted match: from its start, or from a checkpoint, until it ends or pauses.

Whatever a later run needs goes into the graph's state. A record is only for people to read.
"""

from collections import defaultdict
from contextlib import ExitStack, suppress
from dataclasses import asdict
from pathlib import Path
from typing import cast

from langgraph.config import get_stream_writer
from langgraph.types import interrupt
from opentelemetry import context, trace
from pydantic import TypeAdapter

from robotwars_agents.errors import BadRecord, InputError, Stop
from robotwars_agents.experiment.harness import Caller, Harness
from robotwars_agents.games.protocol import Json
from robotwars_agents.integrations.hosted_config import HostedConfig
from robotwars_agents.integrations.state import HostedNodeInput, HostedState, MatchIdentity
from robotwars_agents.match import graph
from robotwars_agents.match.cap_to_finish import to_finish_match
from robotwars_agents.match.control import RunControl
from robotwars_agents.match.driver import MatchDriver, create_players
from robotwars_agents.match.graph import NodeInput, Update
from robotwars_agents.match.lines import (
    Answered,
    Failed,
    Line,
    Resumed,
    Setup,
    Stepped,
    last_line,
)
from robotwars_agents.match.record import FileRecord
from robotwars_agents.match.replay import Replay
from robotwars_agents.match.result import Result, Tally
from robotwars_agents.match.setup import chosen_seed, new_setup
from robotwars_agents.match.state import MatchState
from robotwars_agents.match.trace import MatchTrace
from robotwars_agents.players.entrant import Entrant
from robotwars_agents.players.player import Question
from robotwars_agents.players.prompted import models_of
from robotwars_agents.players.roster import prepare_all
from robotwars_agents.tracing.spans import SCOPE

_BILLED: TypeAdapter[Answered | Failed] = TypeAdapter(Answered | Failed)
NOT_RECORDED = (
    "There is no record of this run, since it did not carry on from where the record ends."
)


async def _ask_host(question: Question) -> str:
    return str(interrupt({"type": "question"} | asdict(question)))


def _memory_format(player: Entrant) -> str:
    """The format of a player's memory. Players with the same one can take over each other's."""
    if player.reads_prompts:
        return "warrior"
    return player.origin if player.builtin else ""


class HostedRun:
    """Does the work of a hosted graph's nodes for one `invoke` or `stream`. Close it afterwards."""

    def __init__(self, config: HostedConfig, caller: Caller) -> None:
        self._config = config
        self._held = ExitStack()
        self._harness = Harness(config.options, caller, config.warn)
        self._control = RunControl(ask=_ask_host)
        self._parent = context.get_current()  # of the match's span
        self._memory_formats = {p.id: _memory_format(p) for p in config.setup.players}
        self._driver: MatchDriver | None = None
        self._replies: dict[str, list[Answered | Failed]] = defaultdict(list)
        self._record: FileRecord | None = None
        self._last_step: Stepped | None = None

    def close(self) -> None:
        self._held.close()

    def load(self) -> None:
        """Blocks while the models load."""
        pool = self._harness.pool
        players = self._config.setup.players
        prepare_all(players, pool)
        try:
            pool.load(models_of(players))
        except Stop as stop:
            self._control.stop.set(stop)

    async def decide(self, player: str, given: HostedNodeInput) -> Update:
        driver = self._driver_for(given["ticket"], given["step"])
        driver.trace.turn(given["turn"])  # After a checkpoint, this runs before the engine has.
        billed = [_BILLED.validate_python(line) for line in given["replies"]]
        self._replies[player] = billed  # `_store` adds any new ones to this same list.
        driver.match.pending[player] = [line for line in billed if line.type == "reply"]
        # Memory is kept by its format, since a fork may put another kind of player in this seat.
        memory_format = self._memory_formats[player]
        memory = (given["memory"] or {}).get(memory_format)
        update = await graph.decide(
            driver,
            player,
            NodeInput(
                step=given["step"],
                observation=given["observation"],
                memory=memory,
                heard=given.get("heard"),
            ),
        )
        if update:
            replies = [line for line in billed if line.type == "reply"]
            move = update["moves"][player]
            move["memory"] = {memory_format: move["memory"]}
            event = {"type": "decision", "turn": given["turn"], "player": player} | move["decision"]
            event["reply"] = replies[-1].text if replies else None
            event["reasoning"] = replies[-1].reasoning if replies else None
            get_stream_writer()(event)
        if billed:
            update["replies"] = {player: [line.model_dump() for line in billed]}
        return update

    async def engine(self, state: HostedState, *, can_pause: bool) -> Update:
        """The engine's node. It opens a new match or restores one, and then plays on."""
        if not can_pause and any(p.is_person for p in self._config.setup.players):
            raise InputError(
                "a human player is asked through interrupt(), so the graph needs a checkpointer"
            )
        opening: Update = {} if "ticket" in state else self._opening(state)
        if opening:
            state = cast(HostedState, {**state, "moves": {}, "replies": {}, **opening})
        identity = state["ticket"]  # Checkpoints hold it under this key.
        driver = self._driver_for(identity, None if opening else state["steps"] + 1)
        # A resumed run has not been stopped, so it plays on.
        if state["paused"] and self._control.stop.reason:
            interrupt({"type": "stopped", "result": state["result"]})
        self._restore(driver.match, state)
        update = await self._advance(driver, state)
        if opening:
            # None clears what an earlier match on this thread left, as `graph.by_player` says.
            update = opening | {"moves": None, "replies": None} | update
        # A match that has left its record must never join it again.
        if identity.get("is_recorded") and not self._record:
            update["ticket"] = identity | {"is_recorded": False}
        if not update["asking"]:
            result = self._conclude(driver)
            update |= {"result": asdict(result), "paused": can_pause and not driver.match.outcome}
        elif state["result"]:  # Play has gone on after a pause.
            update |= {"result": None, "paused": False}
        return update

    async def _advance(self, driver: MatchDriver, state: HostedState) -> Update:
        """Steps the game if every move is in, and streams that step to the host."""
        update = await graph.advance(driver, state, driver.players)
        if "steps" in update and self._last_step:
            events = _stream_step(self._last_step, driver.match, state["events"])
            update |= {"events": events, "totals": driver.match.tally.totals(), "replies": None}
        return update

    def _restore(self, match: MatchState, state: HostedState) -> None:
        """Sets the match from the graph's state, which a host may have edited."""
        match.move_to(state["position"], state["steps"])
        match.conversation.inboxes = state.get("inboxes", {})
        match.tally = Tally(match.setup, state["totals"])
        for replies in state["replies"].values():
            for reply in replies:
                match.tally.add(_BILLED.validate_python(reply))
        self._harness.pool.limiter.count_recorded(match.setup.id, match.tally.spent)

    def _conclude(self, driver: MatchDriver) -> Result:
        """Records that the match has ended or stopped, and gives its result."""
        match = driver.match
        stop = self._control.stop
        stop.reason = to_finish_match(stop.reason, match, self._harness.pool)
        folder = self._record.folder if self._record else None
        result = match.tally.result(match.outcome, folder, str(stop.reason))
        result.notes.extend(match.setup.version_notes())
        if self._config.records and not self._record:
            result.notes.append(NOT_RECORDED)
        with suppress(Stop):  # On a full disk, the steps alone still say how the match stands.
            self._store(last_line(match.outcome, stop.reason))
        driver.trace.ended(result)
        return result

    def _opening(self, given: HostedState) -> Update:
        """The state of a new match, from the graph's input."""
        seed = given.get("seed")
        personalities = given.get("personalities")
        seed = chosen_seed(self._config.options.get("seed") if seed is None else seed)
        setup = new_setup(self._config.setup, self._config.game, self._config.setup.players, seed)
        identity = self._config.identity(setup)
        if personalities:
            identity["personalities"] = self._config.read_personalities(personalities)
        if self._config.records:
            identity["is_recorded"] = True
        return {
            "ticket": identity,
            "steps": 0,
            "position": setup.start,
            "memories": {},
            "inboxes": {},
            "events": [],
            "totals": Tally(setup).totals(),
            "paused": False,
            "result": None,
        }

    def _driver_for(self, identity: MatchIdentity, step: int | None) -> MatchDriver:
        """The run's driver, made on first use. `step` is the next one, or None in a new match."""
        if self._driver:
            return self._driver
        setup = self._config.setup_for(identity)
        records = self._config.records
        if records and identity.get("is_recorded"):
            self._record = continued_record(records, setup, step, self._held)
        setup.require_same_game()
        game = setup.load_game()
        spans = MatchTrace(trace.get_tracer(SCOPE), setup)
        self._held.enter_context(spans.match(self._parent))
        client = self._harness.client_of(self._control, setup.id)
        players = create_players(setup, game, client, _ask_host)
        for player in players.values():
            self._held.callback(player.close)
        self._driver = MatchDriver(
            MatchState(setup, game), players, self._store, spans, self._control
        )
        return self._driver

    def _store(self, line: Line) -> None:
        if line.type == "reply" or (line.type == "failure" and line.usage):
            self._replies[line.player].append(line)
        if self._record:
            self._record.write(line)
        if line.type == "step":
            self._last_step = line


def _stream_step(step: Stepped, match: MatchState, earlier_events: list[Json]) -> list[Json]:
    """Streams what was said in a step, and the turn's events if the turn is over.

    It gives the events that are still to be streamed.
    """
    for speech in step.said:
        get_stream_writer()({"type": "speech", "turn": step.turn} | asdict(speech))
    events = earlier_events + step.events
    if match.outcome or match.turn != step.turn:
        get_stream_writer()({"type": "turn", "turn": step.turn, "events": events})
        return []
    return events


def continued_record(
    records: Path, setup: Setup, step: int | None, held: ExitStack
) -> FileRecord | None:
    """Opens the match's record until `held` closes. `step` is the next one, or None in a new match.

    A fork gets None: it has other players, or would repeat steps that the record already has.
    """
    record = FileRecord(records / setup.id)
    if step is None:
        held.enter_context(record.writing())
        start = new_setup(setup, setup.load_game(), setup.players, setup.seed)
        record.write(start.model_copy(update={"id": setup.id}))
        return record
    with suppress(BadRecord, InputError), ExitStack() as trying:
        if record.exists():
            trying.enter_context(record.writing())
            replay = Replay(record).to_end()
            is_same = setup.is_same_match(replay.setup, objects=False)
            if is_same and replay.steps + 1 == step and not replay.outcome:
                record.write(Resumed(limits=setup.limits, models_file=setup.models_file))
                held.push(trying.pop_all())
                return record
    return None

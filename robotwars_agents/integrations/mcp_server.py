"""The MCP server. Its tools take only text and names: the command line fixes all the rest."""

import asyncio
import inspect
import re
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AsyncExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from pydantic import Field

from robotwars_agents.errors import BadRecord, InputError, Stop, Warn
from robotwars_agents.experiment.explanation import explain_folder
from robotwars_agents.experiment.harness import Harness
from robotwars_agents.experiment.planning.options import read_context, read_pool
from robotwars_agents.experiment.spec import Experiment
from robotwars_agents.files.text import counted, dollars
from robotwars_agents.integrations.server_folder import ServerFolder, caps_for
from robotwars_agents.integrations.server_runs import AgentMatch, AgentTrial
from robotwars_agents.integrations.trials import TrialPlanner, on_offer, refusal, stopped
from robotwars_agents.match.control import RunControl
from robotwars_agents.match.lines import Setup
from robotwars_agents.match.result import Result
from robotwars_agents.match.setup import chosen_seed, new_setup, release
from robotwars_agents.models.threads import in_own_thread
from robotwars_agents.players.entrant import Entrant
from robotwars_agents.players.roster import numbered, prepare_all, read_entrants
from robotwars_agents.report.markdown import for_an_agent
from robotwars_agents.report.wording.findings import explanation_report

AGENT = "you"  # the agent's id in its own matches

_MOST_OPEN_MATCHES = 16
_SECONDS_BETWEEN_REPORTS = 1
_SECONDS_TO_STOP = 5
_SECONDS_TO_ANSWER = 25  # Some clients cancel a call after 30 s, whatever its progress.
_DECIDING = "The others are deciding."
_INSTRUCTIONS = (
    "Play {title} yourself, or write personalities: instructions for a language model that plays "
    "it. start_match gives the rules, which that model is told too, so a personality need not "
    "repeat them. A trial that takes longer than {seconds} seconds goes on in the background, and "
    "explain gives its result."
)

_Text = Annotated[str, Field(description="A personality's whole text.")]
_Opponents = Annotated[list[str] | None, Field(description="Whom to play. Default: all on offer.")]


class _Status(NamedTuple):
    """What a report of progress says."""

    finished: int
    total: int | None
    message: str


async def serve(options: Any, warn: Warn) -> None:
    """Serves on standard input and output until the client leaves."""
    async with AsyncExitStack() as held:
        title, opponents = on_offer(options, read_pool(options, warn))
        tools = _Tools(options, warn, held)
        server = _StrictServer(
            "robotwars-agents",
            instructions=_INSTRUCTIONS.format(title=title, seconds=_SECONDS_TO_ANSWER),
            version=release(),
            log_level="WARNING",
        )
        offer = f"Opponents on offer: {', '.join(opponents)}."
        for tool in tools.start_match, tools.try_personality, tools.compare_personalities:
            server.add_tool(
                tool, description=f"{inspect.getdoc(tool)} {offer}", structured_output=False
            )
        for other in tools.act, tools.explain:
            server.add_tool(other, structured_output=False)
        try:
            await server.run_stdio_async()
        finally:
            await tools.stop_all()


class _StrictServer(MCPServer[Any]):
    """Refuses an argument that a tool lacks, which the SDK would ignore."""

    async def call_tool(
        self, name: str, arguments: dict[str, Any], context: Context[Any, Any] | None = None
    ) -> Any:
        for tool in await self.list_tools():
            if tool.name != name:
                continue
            known = tool.input_schema["properties"]
            if unknown := min(arguments.keys() - known.keys(), default=None):
                raise ToolError(
                    f"{name} has no argument {unknown!r:.60}; it takes {', '.join(known)}"
                )
        # Some clients send null for each argument that they leave out.
        given = {key: value for key, value in arguments.items() if value is not None}
        return await super().call_tool(name, given, context)


class _Tools:
    """The server's tools. Each one's docstring is the description that the agent reads."""

    def __init__(self, options: Any, warn: Warn, held: AsyncExitStack) -> None:
        self._seed = options.get("seed")
        self._matches: dict[str, AgentMatch] = {}
        self._trials: dict[str, AgentTrial] = {}  # by id
        self._asked: dict[object, AgentTrial] = {}  # by what the agent asked for
        self._running: dict[asyncio.Future[Any], RunControl] = {}
        self._beginning = asyncio.Lock()
        # Finding the models takes seconds, and a client gives a server only a few to start.
        self._opened = asyncio.create_task(self._open(options, warn, held))

    async def _open(self, options: Any, warn: Warn, held: AsyncExitStack) -> None:
        try:
            caps = await in_own_thread(partial(caps_for, options, warn))
            self._harness = await held.enter_async_context(Harness(options | caps, "command", warn))
            pool = self._harness.pool
            trials = await in_own_thread(partial(TrialPlanner, options, pool))
            self.trials = trials
            await in_own_thread(partial(prepare_all, trials.sample.players, pool))
        except InputError as error:
            warn(str(error))
            raise
        same_game = options | {"game": type(trials.game), "settings": trials.sample.settings}
        self._context = read_context(same_game, pool)
        self._folder = ServerFolder(Path(options["out"]), pool.limiter)
        following = asyncio.create_task(self._folder.follow_others())
        held.callback(following.cancel)

    async def _ready(self) -> float:
        """Waits for the server to open, and gives the time by which this call must be answered."""
        deadline = time.monotonic() + _SECONDS_TO_ANSWER
        done, _ = await asyncio.wait([self._opened], timeout=_SECONDS_TO_ANSWER)
        if not done:
            raise ToolError("the server is still starting; make the same call again")
        with _as_tool_errors():
            self._opened.result()
        return deadline

    async def start_match(
        self,
        context: Context[Any, Any],
        opponents: Annotated[
            list[str] | None, Field(description="Default: the first on offer.")
        ] = None,
        seat: Annotated[int | None, Field(description="Your place. Default: 1.", ge=1)] = None,
    ) -> str:
        """Start a match that you play yourself. Gives its id, the rules and your first turn."""
        deadline = await self._ready()
        with _as_tool_errors():
            setup = await in_own_thread(partial(self._set_up, opponents, seat or 1))
        self._make_room_for_a_match()
        with _as_tool_errors():
            name = await self._folder.new_id("match")
        match = AgentMatch(partial(self._harness.play_setup, setup, self._folder.path / name))
        self._matches[name] = match
        self._track(match.task, match.control)
        turn = await self._next_turn(name, context, deadline)
        return f"Match id: {name}\n\n{self.trials.rules}\n\n{turn}"

    async def act(
        self,
        context: Context[Any, Any],
        match_id: str,
        action: Annotated[str, Field(description="One action. Empty shows the turn again.")] = "",
    ) -> str:
        """Play your action in a match. Gives your next turn, or how the match ended."""
        if not (match := self._matches.get(match_id)):
            raise ToolError(f"there is no match {match_id!r:.60}; call start_match")
        was_taken = match.answer(action) if action else False
        deadline = await self._ready()
        turn = await self._next_turn(match_id, context, deadline, has_acted=bool(action))
        if action and not was_taken:
            return f"Nothing was played, as the match had moved on.\n\n{turn}"
        return turn

    async def try_personality(
        self, context: Context[Any, Any], personality: _Text, opponents: _Opponents = None
    ) -> str:
        """Have the model play matches with a personality. Gives its score and why it lost."""
        return await self._run(context, "trial", TrialPlanner.trial, personality, opponents)

    async def compare_personalities(
        self, context: Context[Any, Any], a: _Text, b: _Text, opponents: _Opponents = None
    ) -> str:
        """Play two personalities on the same fresh seeds, until it is clear which is better."""
        return await self._run(context, "comparison", TrialPlanner.comparison, a, b, opponents)

    async def explain(
        self,
        context: Context[Any, Any],
        run_id: Annotated[str, Field(description="The id that another tool gave.")],
    ) -> str:
        """Get the result of a run that was still going, or how each side of a finished run lost."""
        deadline = await self._ready()
        trial = self._trials.get(run_id)
        if trial and not trial.was_told:
            return await self._result(trial, context, deadline)
        if run_id not in self._folder.ids:
            known = ", ".join(self._folder.ids[-10:]) or "none yet"
            raise ToolError(f"there is no run {run_id!r:.60}; the latest are: {known}")
        with _as_tool_errors():
            match = self._matches.get(run_id)
            if match and not (match.task.done() and match.task.result().status == "finished"):
                raise ToolError("that match is not finished, and this would give its secrets away")
            explained = await in_own_thread(partial(explain_folder, self._folder.path / run_id))
        return for_an_agent(explanation_report(explained))

    async def stop_all(self) -> None:
        """Stops every run.

        The replies under way get a few seconds, so that the records keep what was paid for.
        """
        self._opened.cancel()
        await asyncio.gather(self._opened, return_exceptions=True)
        for abandon in False, True:
            for control in self._running.values():
                control.stop.set(Stop("the server was closed"), abandon=abandon)
            if self._running:
                await asyncio.wait(list(self._running), timeout=_SECONDS_TO_STOP)

    def _make_room_for_a_match(self) -> None:
        """Stops the oldest open matches, so that one more may be opened."""
        still_open = [match for match in self._matches.values() if not match.task.done()]
        may_stay = _MOST_OPEN_MATCHES - 1
        for oldest in still_open[:-may_stay]:
            oldest.control.stop.set(Stop(f"only the latest {_MOST_OPEN_MATCHES} matches stay open"))

    def _set_up(self, opponents: Sequence[str] | None, seat: int) -> Setup:
        [agent] = read_entrants({AGENT: "human"}, self._context)
        players: list[Entrant] = []
        for opponent in opponents or list(self.trials.offered)[:1]:
            [line_up] = self.trials.line_ups([opponent])
            players += [rival.player for rival in line_up]
        players.insert(seat - 1, agent)
        names = numbered([player.id for player in players])
        players = [
            player.model_copy(update={"id": name})
            for player, name in zip(players, names, strict=True)
        ]
        return new_setup(self.trials.sample, self._context.game, players, chosen_seed(self._seed))

    async def _next_turn(
        self, name: str, context: Context[Any, Any], deadline: float, *, has_acted: bool = False
    ) -> str:
        match = self._matches[name]
        if not await _wait(match.awaited, context, deadline, lambda: _Status(0, None, _DECIDING)):
            return f"{_DECIDING} Call act with no action to wait for your turn."
        with _as_tool_errors():
            shown = match.show()
        if isinstance(shown, Result):
            return _ending(name, shown)
        if shown.problem and has_acted:
            raise ToolError(f"Nothing was played: {shown.problem}.\n\n{shown.report}")
        if shown.saying:
            return f"{shown.report}\n\nThat will be said with your action, so call act with one."
        return f"{shown.report}\n\nCall act with your action. {shown.how_to_talk}".rstrip()

    async def _run(
        self, context: Context[Any, Any], kind: str, plan: Callable[..., Experiment], *given: object
    ) -> str:
        """Runs the experiment that `plan` makes of the `given` arguments, and gives its result.

        A call that is repeated before its result was given joins the run that it began.
        """
        deadline = await self._ready()
        asked = repr((kind, given))
        async with self._beginning:
            trial = self._asked.get(asked)
            if not trial or trial.was_told:
                trial = await self._begin_trial(kind, partial(plan, self.trials, *given))
                self._asked[asked] = trial
        try:
            if trial.is_cancelled:
                if not await self._wait_for_trial(trial, context, deadline):
                    return f"{self._status(trial).message} Make the same call again to carry on."
                if trial.is_cancelled:  # Another call may have started it meanwhile.
                    trial.start()
                    self._track(trial.task, trial.control)
            return await self._result(trial, context, deadline)
        except asyncio.CancelledError:
            # The run is stopped and not cancelled, so that calls in flight are counted.
            trial.is_cancelled = True
            trial.control.stop.set(Stop("the client cancelled it"))
            raise

    async def _begin_trial(self, kind: str, plan: Callable[[], Experiment]) -> AgentTrial:
        with _as_tool_errors():
            experiment = await in_own_thread(plan)
            name = await self._folder.new_id(kind)
        play = partial(self._harness.run_experiment, experiment, self._folder.path / name)
        trial = AgentTrial(name, play)
        self._trials[name] = trial
        self._track(trial.task, trial.control)
        return trial

    async def _wait_for_trial(
        self, trial: AgentTrial, context: Context[Any, Any], deadline: float
    ) -> bool:
        """Says whether the trial ended in time."""
        return await _wait([trial.task], context, deadline, partial(self._status, trial))

    async def _result(self, trial: AgentTrial, context: Context[Any, Any], deadline: float) -> str:
        if not await self._wait_for_trial(trial, context, deadline):
            return (
                f"Still running. {self._status(trial).message}\nRun id: {trial.name}. "
                "Call explain with that run_id to wait for the result."
            )
        trial.was_told = not trial.is_cancelled
        with _as_tool_errors():
            report = trial.task.result()
        ending = f"\nRun id: {trial.name}. {self._spent()}"
        if report.status == "stopped":
            raise ToolError(stopped(report) + ending)
        return self.trials.in_words(report) + ending

    def _status(self, trial: AgentTrial) -> _Status:
        finished, total = trial.progress
        said = f"{trial.name}: {counted(finished, 'match')} finished. {self._spent()}"
        return _Status(finished, total or None, said)

    def _track(self, task: asyncio.Future[Any], control: RunControl) -> None:
        """Keeps a run's control until the run ends, so that `stop_all` can stop it."""
        self._running[task] = control
        task.add_done_callback(self._running.pop)

    def _spent(self) -> str:
        spent = self._harness.pool.limiter.spent
        limits = self._harness.pool.limits
        calls = counted(spent.calls, "call")
        if limits.max_calls:
            calls += f" of {limits.max_calls}"
        parts = [calls]
        if spent.cost:
            of_the_cap = f" of ${limits.cost_cap:g}" if limits.cost_cap else ""
            parts.append(dollars(spent.cost) + of_the_cap)
        return f"Spent in all: {', '.join(parts)}."


async def _wait(
    awaited: list[asyncio.Future[Any]],
    context: Context[Any, Any],
    deadline: float,
    status: Callable[[], _Status],
) -> bool:
    """Reports progress while it waits, and says whether one of these was done in time."""
    reports = 0
    while True:
        finished, total, message = status()
        if finished != total:  # Each report must be higher than the last, even if no match ended.
            await context.report_progress(finished + reports / (reports + 1), total, message)
        done, _ = await asyncio.wait(
            awaited, timeout=_SECONDS_BETWEEN_REPORTS, return_when=asyncio.FIRST_COMPLETED
        )
        if done:
            return True
        if time.monotonic() > deadline:
            return False
        reports += 1


def _ending(name: str, result: Result) -> str:
    if result.status == "stopped":
        raise ToolError(f"The match stopped, unscored: {result.reason}")
    ranks = ", ".join(f"{player} {each.rank}" for player, each in result.players.items())
    winners = "Winners" if len(result.winners) > 1 else "Winner"
    ending = re.sub("[-_]", " ", result.ending or "")
    return (
        f"The match is over after {counted(result.turns, 'turn')} ({ending}). "
        f"{winners}: {', '.join(result.winners) or 'nobody'}. Ranks: {ranks}. "
        f"Your score: {result.players[AGENT].score:.2f}. To learn why, explain {name}."
    )


@contextmanager
def _as_tool_errors() -> Iterator[None]:
    """Turns our errors into ToolError, the only exception whose text the SDK shows the agent."""
    try:
        yield
    except InputError as error:
        raise ToolError(refusal(error)) from None
    except (Stop, BadRecord) as error:
        raise ToolError(str(error)) from None

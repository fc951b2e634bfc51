"""The MCP server. Its tools take only text and names: the command line fixes all the rest."""

import asyncio
import inspect
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import count
from pathlib import Path
from typing import Annotated, Any

from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from pydantic import Field

from robotwars_agents.errors import BadRecord, InputError, Stop
from robotwars_agents.experiment.explanation import explain_folder
from robotwars_agents.experiment.harness import Harness
from robotwars_agents.experiment.options import read_context
from robotwars_agents.experiment.runner import MatchesFinished
from robotwars_agents.experiment.spec import Experiment
from robotwars_agents.files.text import counted, dollars
from robotwars_agents.integrations.server_folder import ServerFolder
from robotwars_agents.integrations.trials import Trials, refusal, stopped
from robotwars_agents.match.control import RunControl
from robotwars_agents.match.lines import Setup
from robotwars_agents.match.result import Result
from robotwars_agents.match.setup import chosen_seed, new_setup, release
from robotwars_agents.models.threads import in_own_thread
from robotwars_agents.players.player import Question
from robotwars_agents.players.roster import numbered, prepare_all, read_entrants
from robotwars_agents.report.findings import explanation_report
from robotwars_agents.report.markdown import for_an_agent

AGENT = "you"


class AgentMatch:
    """Plays in the background, and waits whenever it is the agent's turn."""

    def __init__(self, play: Callable[[RunControl], Awaitable[Result]]) -> None:
        self.control = RunControl(ask=self._ask)
        self._question: asyncio.Future[Question] = asyncio.Future()
        self._reply: asyncio.Future[str] | None = None  # None until the question has been shown
        self._answered: asyncio.Future[str] = asyncio.Future()
        self.task = asyncio.ensure_future(play(self.control))

    @property
    def awaited(self) -> list[asyncio.Future[Any]]:
        """One of these is done once there is something to tell the agent."""
        return [self._question, self.task]

    def answer(self, action: str) -> bool:
        """Says whether it was taken. It is not if the agent has yet to see the turn."""
        if not self._reply or self._reply.done():
            return False
        self._reply.set_result(action)
        self._question, self._reply = asyncio.Future(), None
        return True

    def show(self) -> Question | Result:
        """The turn that waits for the agent, or the result."""
        if self.task.done():
            return self.task.result()
        self._reply = self._answered
        return self._question.result()

    async def _ask(self, question: Question) -> str:
        self._answered = asyncio.Future()
        self._question.set_result(question)
        return await self._answered


_MOST_OPEN_MATCHES = 16
_SECONDS_BETWEEN_REPORTS = 1
_SECONDS_TO_STOP = 5

_Text = Annotated[str, Field(description="A personality's whole text.")]
_Opponents = Annotated[list[str] | None, Field(description="Whom to play. Default: all on offer.")]


async def serve(harness: Harness, options: Any) -> None:
    """Serves on standard input and output until the client leaves."""
    tools = _Tools(harness, options)
    server = MCPServer(
        "robotwars-agents", instructions=tools.introduction, version=release(), log_level="WARNING"
    )
    offer = f"Opponents on offer: {', '.join(tools.trials.offered)}."
    for tool in tools.start_match, tools.try_personality, tools.compare_personalities:
        server.add_tool(
            tool, description=f"{inspect.getdoc(tool)} {offer}", structured_output=False
        )
    for other in tools.act, tools.explain:
        server.add_tool(other, structured_output=False)
    following = asyncio.create_task(tools.folder.follow_others())
    try:
        await server.run_stdio_async()
    finally:
        following.cancel()
        await tools.stop_all()


class _Tools:
    """Each tool's docstring is the description that the agent reads."""

    def __init__(self, harness: Harness, options: Any) -> None:
        self._harness, self.folder = (
            harness,
            ServerFolder(Path(options["out"]), harness.pool.limiter),
        )
        self.trials = trials = Trials(options, harness.pool)
        prepare_all(trials.sample.players, harness.pool)
        same_game = options | {"game": type(trials.game), "settings": trials.sample.settings}
        self._context, self._seed = read_context(same_game, harness.pool), options.get("seed")
        self._matches: dict[str, AgentMatch] = {}
        self._running: dict[asyncio.Future[Any], RunControl] = {}
        self.introduction = (
            f"Play {trials.game.title} yourself, or write personalities: instructions for a "
            f"language model that plays it. The rules, which it is told too:\n\n{trials.rules}"
        )

    async def start_match(
        self,
        context: Context[Any, Any],
        opponents: Annotated[
            list[str] | None, Field(description="Default: the first on offer.")
        ] = None,
        seat: Annotated[int, Field(description="Your place among the players.", ge=1)] = 1,
    ) -> str:
        """Start a match that you play yourself. Gives its id, the rules and your first turn."""
        with _as_tool_errors():
            setup = await in_own_thread(partial(self._set_up, opponents, seat))
        is_open = [match for match in self._matches.values() if not match.task.done()]
        for oldest in is_open[: 1 - _MOST_OPEN_MATCHES]:
            oldest.control.stop.set(Stop(f"only the latest {_MOST_OPEN_MATCHES} matches stay open"))
        with _as_tool_errors():
            name = await self.folder.new_id("match")
        match = AgentMatch(partial(self._harness.play_setup, setup, self.folder.path / name))
        self._matches[name] = match
        self._keep(match.task, match.control)
        return f"Match id: {name}\n\n{self.trials.rules}\n\n{await self._next_turn(name, context)}"

    async def act(
        self,
        context: Context[Any, Any],
        match_id: str,
        action: Annotated[str, Field(description="One action. Empty shows the turn again.")] = "",
    ) -> str:
        """Play your action in a match. Gives your next turn, or how the match ended."""
        if not (match := self._matches.get(match_id)):
            raise ToolError(f"there is no match {match_id!r:.60}; call start_match")
        is_lost = bool(action) and not match.answer(action)
        note = "Nothing was played, as the match had moved on.\n\n" * is_lost
        return note + await self._next_turn(match_id, context, has_acted=bool(action))

    async def try_personality(
        self, context: Context[Any, Any], personality: _Text, opponents: _Opponents = None
    ) -> str:
        """Have the model play matches with a personality. Gives its score and why it lost."""
        return await self._run("trial", partial(self.trials.trial, personality, opponents), context)

    async def compare_personalities(
        self, context: Context[Any, Any], a: _Text, b: _Text, opponents: _Opponents = None
    ) -> str:
        """Play two personalities on the same fresh seeds, until it is clear which is better."""
        plan = partial(self.trials.comparison, a, b, opponents)
        return await self._run("comparison", plan, context)

    async def explain(
        self, run_id: Annotated[str, Field(description="The id that another tool gave.")]
    ) -> str:
        """Say how each side of a match, trial or comparison lost, and what it did wrong."""
        if run_id not in self.folder.ids:
            known = ", ".join(self.folder.ids[-10:]) or "none yet"
            raise ToolError(f"there is no run {run_id!r:.60}; the latest are: {known}")
        with _as_tool_errors():
            match = self._matches.get(run_id)
            if match and not (match.task.done() and match.task.result().status == "finished"):
                raise ToolError("that match is not finished, and this would give its secrets away")
            explained = await in_own_thread(partial(explain_folder, self.folder.path / run_id))
        return for_an_agent(explanation_report(explained))

    async def stop_all(self) -> None:
        """Gives the replies under way a few seconds, so that the records keep what was paid for."""
        for abandon in False, True:
            for control in self._running.values():
                control.stop.set(Stop("the server was closed"), abandon=abandon)
            if self._running:
                await asyncio.wait(list(self._running), timeout=_SECONDS_TO_STOP)

    def _set_up(self, opponents: Sequence[str] | None, seat: int) -> Setup:
        [agent] = read_entrants({AGENT: "human"}, self._context)
        players = [
            rival.player
            for name in opponents or list(self.trials.offered)[:1]
            for rival in self.trials.line_ups([name])[0]
        ]
        players.insert(seat - 1, agent)
        names = numbered([player.id for player in players])
        players = [p.model_copy(update={"id": n}) for p, n in zip(players, names, strict=True)]
        return new_setup(self.trials.sample, self._context.game, players, chosen_seed(self._seed))

    async def _next_turn(
        self, name: str, context: Context[Any, Any], *, has_acted: bool = False
    ) -> str:
        match = self._matches[name]
        await _wait(match.awaited, context, lambda: (0, None, "The others are deciding."))
        with _as_tool_errors():
            shown = match.show()
        if isinstance(shown, Result):
            return _ending(name, shown)
        if shown.problem and has_acted:
            raise ToolError(f"Nothing was played: {shown.problem}.\n\n{shown.report}")
        return f"{shown.report}\n\nCall act with your action."

    async def _run(
        self, kind: str, plan: Callable[[], Experiment], context: Context[Any, Any]
    ) -> str:
        progress = MatchesFinished(0, 0)

        def on_progress(event: object) -> None:
            nonlocal progress
            progress = event if isinstance(event, MatchesFinished) else progress

        def status() -> tuple[int, int | None, str]:
            said = f"{name}: {counted(progress.finished, 'match')} finished. {self._spent()}"
            return progress.finished, progress.total or None, said

        with _as_tool_errors():
            experiment, control = await in_own_thread(plan), RunControl(on_progress)
            name = await self.folder.new_id(kind)
            task = asyncio.ensure_future(
                self._harness.run_experiment(experiment, self.folder.path / name, control)
            )
            self._keep(task, control)
            try:
                await _wait([task], context, status)
            finally:  # The task is stopped and not cancelled, so that calls in flight are counted.
                if not task.done():
                    control.stop.set(Stop("the client cancelled it"))
            report = task.result()
        ending = f"\nRun id: {name}. {self._spent()}"
        if report.status == "stopped":
            raise ToolError(stopped(report) + ending)
        return self.trials.in_words(report) + ending

    def _keep(self, task: asyncio.Future[Any], control: RunControl) -> None:
        self._running[task] = control
        task.add_done_callback(self._running.pop)

    def _spent(self) -> str:
        spent, limits = self._harness.pool.limiter.spent, self._harness.pool.limits
        parts = [counted(spent.calls, "call") + f" of {limits.max_calls}" * bool(limits.max_calls)]
        if spent.cost:
            parts.append(
                dollars(spent.cost) + f" of ${limits.max_cost or 0:g}" * bool(limits.max_cost)
            )
        return f"Spent in all: {', '.join(parts)}."


async def _wait(
    awaited: list[asyncio.Future[Any]],
    context: Context[Any, Any],
    status: Callable[[], tuple[int, int | None, str]],
) -> None:
    """Waits for one of these, and reports progress so that a client does not time out."""
    for reports in count():
        finished, total, message = status()
        if finished != total:  # Each report must be higher than the last, even if no match ended.
            await context.report_progress(finished + reports / (reports + 1), total, message)
        first = asyncio.FIRST_COMPLETED
        if (await asyncio.wait(awaited, timeout=_SECONDS_BETWEEN_REPORTS, return_when=first))[0]:
            return


def _ending(name: str, result: Result) -> str:
    if result.status == "stopped":
        raise ToolError(f"The match stopped, unscored: {result.reason}")
    ranks = ", ".join(f"{player} {each.rank}" for player, each in result.players.items())
    return (
        f"The match is over after {counted(result.turns, 'turn')} ({result.ending}). "
        f"Winner: {result.winner or 'nobody'}. Ranks: {ranks}. To learn why, explain {name}."
    )


@contextmanager
def _as_tool_errors() -> Iterator[None]:
    """The SDK tells the agent nothing of any other exception."""
    try:
        yield
    except InputError as error:
        raise ToolError(refusal(error)) from None
    except (Stop, BadRecord) as error:
        raise ToolError(str(error)) from None

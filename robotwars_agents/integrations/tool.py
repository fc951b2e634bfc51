"""A LangChain tool with which an agent tries out a personality."""

from collections.abc import Sequence
from functools import cache

from anyio.from_thread import start_blocking_portal
from langchain_core.tools import BaseTool, StructuredTool, ToolException
from pydantic import BaseModel, Field, create_model

from robotwars_agents.errors import InputError, log
from robotwars_agents.experiment.harness import Caller, Harness
from robotwars_agents.experiment.planning.options import read_pool
from robotwars_agents.files.text import counted
from robotwars_agents.integrations.trials import TrialPlanner, refusal, stopped
from robotwars_agents.match.control import RunControl
from robotwars_agents.options import ToolOptions


def trial_tool(options: ToolOptions) -> BaseTool:
    """Makes the tool. The agent picks opponents by name from those offered, and no others."""
    pool = read_pool(options, cache(log.warning))
    trials = TrialPlanner(options, pool)

    async def attempt(personality: str, opponents: Sequence[str] | None, caller: Caller) -> str:
        try:
            experiment = trials.trial(personality, opponents)
        except InputError as error:
            raise ToolException(refusal(error)) from None
        async with Harness(options, caller, pool.warn) as harness:
            report = await harness.run_experiment(experiment, None, RunControl())
        if report.status == "stopped":
            raise ToolException(stopped(report))
        return trials.in_words(report)

    async def awaited(personality: str, opponents: Sequence[str] | None = None) -> str:
        return await attempt(personality, opponents, "awaiting")

    def blocking(personality: str, opponents: Sequence[str] | None = None) -> str:
        with start_blocking_portal() as portal:
            return portal.call(attempt, personality, opponents, "blocking")

    return StructuredTool.from_function(
        blocking,
        awaited,
        name="try_personality",
        description=(
            f"Plays {counted(trials.sample.matches, 'match')} with a personality (instructions "
            "for a language model that plays this game), and gives its score from 0 to 1, how it "
            f"played and why it lost. The rules, which it is told too:\n\n{trials.rules}"
        ),
        args_schema=_arguments(list(trials.offered)),
        handle_tool_error=True,
    )


def _arguments(offered: list[str]) -> type[BaseModel]:
    choice = f"Whom to play, from: {', '.join(offered)}. Leave it out to play them all."
    return create_model(
        "Trial",
        personality=(str, Field(description="The personality's whole text.")),
        opponents=(list[str] | None, Field(default=None, description=choice)),
    )

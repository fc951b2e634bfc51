"""A LangChain tool with which an agent tries out a personality."""

from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import cast

from anyio.from_thread import start_blocking_portal
from langchain_core.tools import BaseTool, StructuredTool, ToolException
from pydantic import BaseModel, Field, create_model

from robotwars_agents.errors import InputError, log
from robotwars_agents.evaluation.design import Design
from robotwars_agents.evaluation.leaderboard import Evaluation
from robotwars_agents.files.text import counted, printable
from robotwars_agents.games.style import Figure
from robotwars_agents.harness.harness import Caller, Harness
from robotwars_agents.harness.options import (
    EvaluateOptions,
    ToolOptions,
    read_evaluation,
    read_pool,
)
from robotwars_agents.match.control import RunControl
from robotwars_agents.pilots.specs import Personality
from robotwars_agents.prompting.prompts import rules_text

_MOST_PROBLEMS = 5


def trial_tool(options: ToolOptions) -> BaseTool:
    """The tool. The agent picks opponents by name from those offered, and can name no other."""
    pool, rules_file = read_pool(options, cache(log.warning)), options.get("rules")

    def design_for(text: str) -> Design:
        return read_evaluation(Personality(text), cast(EvaluateOptions, options), pool)

    sample = design_for("You are a warrior.")  # This raises now if an option is wrong.
    rules = rules_text(game := sample.load_game(), Path(rules_file) if rules_file else None)
    offered = {
        " + ".join(rival.player.id for rival in line_up): line_up for line_up in sample.opponents
    }

    async def attempt(personality: str, opponents: Sequence[str] | None, caller: Caller) -> str:
        try:
            names = _chosen(opponents, offered)
            design = design_for(personality)
        except InputError as error:
            problems = map(printable, error.problems[:_MOST_PROBLEMS])
            raise ToolException("\n".join(f"{problem:.300}" for problem in problems)) from None
        design.opponents = [offered[name] for name in names]
        design.matches = max(design.matches, len(names))
        async with Harness(options, caller, pool.warn) as harness:
            report = await harness.run_design(design, None, RunControl())
        if report.status == "stopped":
            raise ToolException(
                f"The trial stopped, and says nothing of the personality: {report.reason}"
            )
        return _scorecard(cast(Evaluation, report), game.figures)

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
            f"Plays {counted(sample.matches, 'match')} with a personality (instructions for a "
            "language model that plays this game), and gives its score from 0 to 1 and how it "
            f"played. The rules, which it is told too:\n\n{rules}"
        ),
        args_schema=_arguments(list(offered)),
        handle_tool_error=True,
    )


def _arguments(offered: list[str]) -> type[BaseModel]:
    choice = f"Whom to play, from: {', '.join(offered)}. Leave it out to play them all."
    return create_model(
        "Trial",
        personality=(str, Field(description="The personality's whole text.")),
        opponents=(list[str] | None, Field(default=None, description=choice)),
    )


def _chosen(opponents: Sequence[str] | None, offered: Mapping[str, object]) -> list[str]:
    names = [
        name if name in offered else name.strip().removeprefix("bot:")
        for name in opponents or offered
    ]
    for name in names:
        if name not in offered:
            raise InputError(f"there is no opponent {name!r:.60}; choose from {', '.join(offered)}")
    return list(dict.fromkeys(names))


def _scorecard(report: Evaluation, figures: Sequence[Figure]) -> str:
    [card] = report.leaderboard
    low, high = card.interval
    against = (f"{name} {met.score:.2f} in {met.matches}" for name, met in card.matchups.items())
    lines = [
        f"Score {card.score:.2f} (95% interval {low:.2f} to {high:.2f}) over "
        f"{counted(card.matches, 'match')}, with {card.wins} won and "
        f"{card.turns_survived:.1f} turns survived on average.",
        f"Against: {', '.join(against)}.",
    ]
    for group in "style", "discipline":
        shown = [
            f"{figure.label} {value:{'.0%' if figure.is_share else '.1f'}}"
            for figure in figures
            if figure.group == group and (value := card.figures[figure.name]) is not None
        ]
        lines.append(f"{group.title()}: {', '.join(shown)}.")
    return "\n".join(lines)

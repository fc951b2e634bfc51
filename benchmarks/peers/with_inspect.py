"""The same episodes as an Inspect AI task, with its logs. Arguments: EPISODES CALLS IN_FLIGHT."""

import os
import sys

import inspect_ai
from inspect_ai.dataset import Sample
from inspect_ai.model import ChatMessageSystem, ChatMessageUser, get_model
from inspect_ai.solver import Generate, Solver, TaskState, solver

episodes, calls, in_flight = map(int, sys.argv[1:])


@solver
def episode() -> Solver:
    async def solve(state: TaskState, generate: Generate) -> TaskState:
        for _ in range(calls):
            system, report = os.environ["SYSTEM"], os.environ["REPORT"]
            messages = [ChatMessageSystem(content=system), ChatMessageUser(content=report)]
            state.output = await get_model().generate(messages)
        return state

    return solve


[log] = inspect_ai.eval(
    inspect_ai.Task([Sample(input="Play.") for _ in range(episodes)], solver=episode()),
    model="openai/gpt-4o-mini",
    model_args={"responses_api": False},
    max_connections=in_flight,
    max_samples=episodes,
    display="none",
)
sys.exit(log.status != "success")

"""CPU for each call of a user's agent, and calls a second, beside the same calls with no match.

The workload is that of `calls`, through OpenAI's SDK.
"""

import os
import sys
from functools import partial
from pathlib import Path

from benchmarks.calls import CALLS, EPISODES, IN_FLIGHT
from benchmarks.measuring import measure, spread
from benchmarks.provider import provider, traffic, wait_for_a_call

REPEATS = 3
AGENT = f"""
import asyncio
import openai

awaited, blocking = openai.AsyncOpenAI(), openai.OpenAI()

async def play(messages):
    response = await awaited.chat.completions.create(model="gpt-4o-mini", messages=messages)
    return response.choices[0].message

def play_blocking(messages):
    response = blocking.chat.completions.create(model="gpt-4o-mini", messages=messages)
    return response.choices[0].message

async def alone():
    slots = asyncio.Semaphore({IN_FLIGHT})

    async def episode():
        for _ in range({CALLS}):
            async with slots:
                await play([{{"role": "user", "content": "A rule. " * 400}}])

    await asyncio.gather(*(episode() for _ in range({EPISODES})))

if __name__ == "__main__":
    asyncio.run(alone())
"""


def main() -> None:
    Path("agent.py").write_text(AGENT)
    size = "--matches", EPISODES, "--max-turns", CALLS, "--concurrency", IN_FLIGHT
    evaluate = partial(measure, "eval", "quick", *size, "--against", "bot:idle", "-w")
    contenders = {
        "the SDK alone": partial(measure, "agent.py", program=sys.executable),
        "an async agent": partial(evaluate, "agent:agent.py:play"),
        "a blocking agent": partial(evaluate, "agent:agent.py:play_blocking"),
    }
    costs, speeds = ({name: [] for name in contenders} for _ in range(2))
    with provider() as url:
        os.environ |= {"OPENAI_BASE_URL": f"{url}/v1", "OPENAI_API_KEY": "none"}
        for _ in range(REPEATS):
            for name, run in contenders.items():
                took, seen = run(warm_up=partial(wait_for_a_call, url)), traffic(url)
                costs[name].append(1000 * took.cpu_seconds / seen["calls"])
                speeds[name].append(seen["calls"] / seen["seconds"])
    for name in contenders:
        print(
            f"{name}: {spread(costs[name], '.1f')} ms a call, {spread(speeds[name], '.0f')} calls/s"
        )

"""Episodes through `litellm.acompletion` as it comes. Arguments: EPISODES CALLS IN_FLIGHT."""

import asyncio
import os
import sys

import litellm


async def main(episodes: int, calls: int, in_flight: int) -> None:
    room = asyncio.Semaphore(in_flight)
    messages = [
        {"role": "system", "content": os.environ["SYSTEM"]},
        {"role": "user", "content": os.environ["REPORT"]},
    ]

    async def episode() -> None:
        for _ in range(calls):
            async with room:
                await litellm.acompletion("openai/gpt-4o-mini", messages)

    await asyncio.gather(*(episode() for _ in range(episodes)))


asyncio.run(main(*map(int, sys.argv[1:])))

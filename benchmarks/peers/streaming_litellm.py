"""Reads streamed replies with LiteLLM's own reader. Usage: MODEL IN_FLIGHT CALLS_EACH"""

import asyncio
import sys

import litellm

MESSAGES = [{"role": "user", "content": "Your move."}]


async def episode(model: str, calls: int) -> None:
    for _ in range(calls):
        stream = await litellm.acompletion(f"openai/{model}", MESSAGES, stream=True)
        litellm.stream_chunk_builder([chunk async for chunk in stream])


async def main(model: str, in_flight: int, calls: int) -> None:
    await asyncio.gather(*(episode(model, calls) for _ in range(in_flight)))


asyncio.run(main(sys.argv[1], *map(int, sys.argv[2:])))

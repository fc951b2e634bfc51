"""A provider on loopback that says STAY after a fixed delay, and counts what it answers.

It has a process of its own, so that its work is in nobody's figures.
"""

import asyncio
import json
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.request import urlopen

LATENCY = 0.2
LONG_MODEL, LONG_REPLY, TOKENS_A_SECOND = "thinker", 5000, 80
REPLY = json.dumps(
    {
        "id": "chatcmpl-1",
        "object": "chat.completion",
        "created": 1,
        "model": "gpt-4o-mini",
        "choices": [
            {
                "index": 0,
                "message": {"role": "assistant", "content": "STAY"},
                "finish_reason": "stop",
            }
        ],
        "usage": {"prompt_tokens": 450, "completion_tokens": 1, "total_tokens": 451},
    }
)


def _event(delta: dict[str, str], finish: str | None = None, **more: object) -> bytes:
    choices = [{"index": 0, "delta": delta, "finish_reason": finish}]
    head = {"id": "chatcmpl-1", "object": "chat.completion.chunk", "created": 1, "model": "m"}
    return f"data: {json.dumps(head | {'choices': choices} | more)}\n\n".encode()


THOUGHT = _event({"reasoning_content": " hmm"})
ENDING = _event({"role": "assistant", "content": "STAY"})
ENDING += _event({}, "stop", usage=json.loads(REPLY)["usage"]) + b"data: [DONE]\n\n"


@contextmanager
def provider() -> Iterator[str]:
    with subprocess.Popen([sys.executable, __file__], stdout=subprocess.PIPE, text=True) as server:
        try:
            yield f"http://127.0.0.1:{server.stdout.readline().strip()}"
        finally:
            server.kill()


def traffic(url: str) -> dict[str, float]:
    """Since it was last asked: the calls, the seconds from first to last, and the most at once."""
    with urlopen(f"{url}/traffic") as response:
        return json.load(response)


def wait_for_a_call(url: str) -> None:
    urlopen(f"{url}/first").close()


def _serve() -> None:
    from aiohttp import web

    seen = {"calls": 0, "first": 0.0, "last": 0.0, "open": 0, "most_at_once": 0}

    called = asyncio.Event()

    async def first(request: web.Request) -> web.Response:
        await called.wait()
        return web.Response()

    async def complete(request: web.Request) -> web.StreamResponse:
        called.set()
        seen["first"] = seen["first"] or time.monotonic()
        seen["open"] += 1
        seen["most_at_once"] = max(seen["most_at_once"], seen["open"])
        body = await request.json()
        await asyncio.sleep(LATENCY)
        response = (
            await stream(request, body) if body.get("stream") else web.json_response(text=REPLY)
        )
        seen.update(calls=seen["calls"] + 1, open=seen["open"] - 1, last=time.monotonic())
        return response

    async def stream(request: web.Request, body: dict[str, object]) -> web.StreamResponse:
        response = web.StreamResponse(headers={"content-type": "text/event-stream"})
        await response.prepare(request)
        for _ in range(LONG_REPLY if body["model"] == LONG_MODEL else 0):
            await response.write(THOUGHT)
            await asyncio.sleep(1 / TOKENS_A_SECOND)
        await response.write_eof(ENDING)
        return response

    async def tell(request: web.Request) -> web.Response:
        told = seen | {"seconds": seen["last"] - seen["first"]}
        seen.update(calls=0, first=0.0, most_at_once=0)
        called.clear()
        return web.json_response(told)

    app = web.Application()
    app.add_routes([web.post("/v1/chat/completions", complete), web.get("/traffic", tell)])
    app.add_routes([web.get("/first", first)])
    listening = socket.create_server(("127.0.0.1", 0), backlog=512)
    print(listening.getsockname()[1], flush=True)
    web.run_app(app, sock=listening, print=None, access_log=None)


if __name__ == "__main__":
    _serve()

"""A host program that plays in every way, again and again, and reports what was left behind."""

import asyncio
import gc
import json
import logging
import sys
import time
import warnings
from pathlib import Path

import robotwars_agents as rw

MODEL, ROUNDS = sys.argv[1], int(sys.argv[2])
OPTIONS = {"model": MODEL, "max_turns": 2}
PLAYERS = ["team/ann.md", "team/bob.md", lambda view: "STAY"]

warnings.simplefilter("error", ResourceWarning)
heard = []
handler = logging.Handler(logging.WARNING)
handler.emit = lambda record: heard.append(record.getMessage())
logging.basicConfig(level=logging.INFO, handlers=[handler])


def logging_set_up():
    loggers = map(logging.getLogger, ["", "httpx", "asyncio", "openai", "langgraph", "host"])
    return [(one.level, len(one.handlers), len(one.filters), one.propagate) for one in loggers]


def held():
    gc.collect()
    time.sleep(0.3)  # Threads that have been told to end, end.
    return [len(list(Path("/proc/self", kind).iterdir())) for kind in ("task", "fd")]


async def together(graph):
    played = await asyncio.gather(rw.aplay(PLAYERS, **OPTIONS), graph.abatch([{}, {}]))
    return [played[0].status, *(each["result"]["status"] for each in played[1])]


def one_round(graph):
    stream = graph.stream({})
    next(stream), next(stream), stream.close()
    return [
        rw.play(PLAYERS, **OPTIONS).status,
        *(each["result"]["status"] for each in graph.batch([{}] * 3)),
        *asyncio.run(together(graph)),
        rw.evaluate(PLAYERS[0], matches=1, **OPTIONS).status,
    ]


before = logging_set_up()
graph = rw.match_graph(PLAYERS, **OPTIONS)
statuses, kept = set(), []
for _ in range(ROUNDS):
    statuses.update(one_round(graph))
    kept.append(held())
print(json.dumps([sorted(statuses), heard, before == logging_set_up(), kept]))

"""A graph that says why a warrior loses, and then has a coach improve it.

    pip install langchain langchain-openai
    python graphs/coach.py warriors/sentinel.md openai:gpt-4o-mini

The model both coaches and plays, for at most 5,000 calls. The given file is only read.
"""

import asyncio
import sys
from typing import TypedDict

from langchain.chat_models import init_chat_model
from langgraph.graph import START, StateGraph

from robotwars_agents import aimprove, explain


class Season(TypedDict, total=False):
    model: str
    warrior: str
    out: str


async def coach(season: Season) -> Season:
    model = init_chat_model(season["model"])
    result = await aimprove(season["warrior"], model=model, max_calls=5000)
    if result.reason:
        raise RuntimeError(f"{result.reason}; it can be carried on with out={result.out!r}")
    return {"warrior": result.warrior or season["warrior"], "out": result.out}


def review(season: Season) -> Season:
    [original] = explain(f"{season['out']}/selection/0").entrants
    for mistake in original.mistakes:
        print("The original:", mistake.sentence)
    return {}


graph = StateGraph(Season).add_sequence([coach, review]).add_edge(START, "coach").compile()

if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    season = asyncio.run(graph.ainvoke({"warrior": sys.argv[1], "model": sys.argv[2]}))
    print("The best:", season["warrior"])

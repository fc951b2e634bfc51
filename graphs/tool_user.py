"""A tool-using agent as a warrior. Needs langchain, and the package for the model's provider.

pip install langchain langchain-openai
python graphs/tool_user.py openai:gpt-4o-mini
"""

import sys

from langchain.agents import create_agent
from langchain_core.tools import tool

from robotwars_agents import match_graph

SIDE = 6


@tool
def neighbours(x: int, y: int) -> str:
    """The squares to which a robot on x,y can move next turn."""
    around = [(x + dx, y + dy) for dx in (-1, 0, 1) for dy in (-1, 0, 1) if dx or dy]
    return " ".join(f"{a},{b}" for a, b in around if 0 <= a < SIDE and 0 <= b < SIDE)


def main(model: str) -> None:
    agent = create_agent(
        model,
        tools=[neighbours],
        system_prompt="A settler moves on as soon as it claims a square. Work out where it can go.",
    )
    graph = match_graph(
        {"agent": agent, "settler": "bot:settler"}, width=SIDE, height=SIDE, max_turns=15
    )
    result = graph.invoke({"seed": 7})["result"]
    print(result["reason"] or f"Winner: {result['winner'] or 'nobody'}")
    print(f"The agent read {result['players']['agent']['input_tokens']} tokens.")


if __name__ == "__main__":
    main(sys.argv[1] if sys.argv[1:] else "openai:gpt-4o-mini")

"""A tool-using agent as an entrant. Needs langchain, and the package for the model's provider.

pip install langchain langchain-openai
rwars-agents eval hard -w agent:graphs/tool_user.py:agent --matches 8 --max-cost 1
"""

from langchain.agents import create_agent
from langchain_core.tools import tool


@tool
def neighbours(x: int, y: int, width: int, height: int) -> str:
    """The squares to which a robot on x,y can move next turn, on a board of this size."""
    around = [(x + dx, y + dy) for dx in (-1, 0, 1) for dy in (-1, 0, 1) if dx or dy]
    return " ".join(f"{a},{b}" for a, b in around if 0 <= a < width and 0 <= b < height)


agent = create_agent(
    "openai:gpt-4o-mini",
    tools=[neighbours],
    system_prompt="A rival often moves on as soon as it claims a square. Work out where it can go.",
)

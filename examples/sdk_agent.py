"""A tool-using agent on OpenAI's own SDK, with no framework. It needs OPENAI_API_KEY.

rwars-agents eval hard -w agent:examples/sdk_agent.py:play --matches 8 --max-cost 1
"""

import json

from openai import AsyncOpenAI

client = AsyncOpenAI()

NUMBERS = ["x", "y", "width", "height"]
NEIGHBOURS = {
    "type": "function",
    "function": {
        "name": "neighbours",
        "description": "The squares to which a robot on x,y can move, on a board of this size.",
        "parameters": {
            "type": "object",
            "properties": {name: {"type": "integer"} for name in NUMBERS},
            "required": NUMBERS,
        },
    },
}


def neighbours(x: int, y: int, width: int, height: int) -> str:
    around = [(x + dx, y + dy) for dx in (-1, 0, 1) for dy in (-1, 0, 1) if dx or dy]
    return " ".join(f"{a},{b}" for a, b in around if 0 <= a < width and 0 <= b < height)


async def play(messages: list) -> str | None:
    while True:  # The match stops this loop at its limit of calls for one decision.
        response = await client.chat.completions.create(
            model="gpt-4o-mini", messages=messages, tools=[NEIGHBOURS]
        )
        said = response.choices[0].message
        if not said.tool_calls:
            return said.content
        messages.append(said)
        for call in said.tool_calls:
            try:
                result = neighbours(**json.loads(call.function.arguments))
            except (TypeError, ValueError) as error:  # The model can then mend its call.
                result = f"Error: {error}"
            messages.append({"role": "tool", "tool_call_id": call.id, "content": result})

"""Agents on real libraries and frameworks, against what a loopback server billed."""

from itertools import count
from pathlib import Path

import pytest

from tests.players.agents.test_agents import CALL, ONE_TURN, SHORT
from tests.support import records
from tests.support.provider import Raw, Say, completion, success
from tests.support.sdks import AGENT, CLAUDE_CALL, OPENAI
from tests.support.shared import ROOT

pytestmark = pytest.mark.usefixtures("sdks")


def slow(*values):
    return pytest.param(*values, marks=pytest.mark.slow)


WAYS = {
    "plain": "def play(m): return ask().choices[0].message",
    "stream": """def play(m):
    return "".join(each.choices[0].delta.content or "" for each in ask(stream=True))""",
    "async stream": """later = openai.AsyncOpenAI()
async def play(m):
    stream = await later.chat.completions.create(model="gpt-4o-mini", messages=m, stream=True)
    return "".join([each.choices[0].delta.content or "" async for each in stream])""",
    "a stream that it leaves at the finish": """def play(m):
    with ask(stream=True) as stream:
        return next("STAY" for each in stream if each.choices[0].finish_reason)""",
    "a new event loop each time": """import asyncio
later = openai.AsyncOpenAI()
def play(m):
    asking = later.chat.completions.create(model="gpt-4o-mini", messages=m)
    return asyncio.new_event_loop().run_until_complete(asking).choices[0].message""",
    "responses": """def play(m):
    return client.responses.create(model="gpt-4o-mini", input=m).output_text""",
    "responses stream": """def play(m):
    *_, last = client.responses.create(model="gpt-4o-mini", input=m, stream=True)
    return last.response.output_text""",
    "beside langchain": """from langchain_openai import ChatOpenAI
def play(m):
    ask()
    return ChatOpenAI(model="gpt-4o-mini", streaming=True).invoke(m)""",
    "a batch of langchain's": """from langchain_openai import ChatOpenAI
from langchain_core.messages import HumanMessage
async def play(m):
    await ChatOpenAI(model="gpt-4o-mini").agenerate([[HumanMessage("a")], [HumanMessage("b")]])
    return "STAY" """,
    "own thread": """import threading
def play(m):
    threads = [threading.Thread(target=ask) for _ in range(3)]
    [each.start() for each in threads], [each.join() for each in threads]
    return "STAY" """,
    "a thread from its import": """from multiprocessing.pool import ThreadPool
pool = ThreadPool(2)
def play(m): return pool.apply(ask).choices[0].message""",
    "requests": """import requests
def play(m):
    body = {"model": "gpt-4o-mini", "messages": m}
    return requests.post(URL + "/chat/completions", json=body).json()["choices"][0]["message"]""",
    "urllib": """import json, urllib.request
def play(m):
    body = json.dumps({"model": "gpt-4o-mini", "messages": m}).encode()
    with urllib.request.urlopen(URL + "/chat/completions", body) as response:
        return json.load(response)["choices"][0]["message"]""",
    "aiohttp": """import aiohttp
async def play(m):
    body = {"model": "gpt-4o-mini", "messages": m}
    async with aiohttp.request("POST", URL + "/chat/completions", json=body) as response:
        return (await response.json())["choices"][0]["message"]""",
    "litellm": """import litellm
async def play(m):
    return (await litellm.acompletion("openai/gpt-4o-mini", m)).choices[0].message.content""",
    "anthropic": """import anthropic
def play(m):
    return anthropic.Anthropic().messages.create(
        model="claude-haiku-4-5", max_tokens=99, system=m[0].text, messages=m[1:])""",
    "anthropic stream": """import anthropic
claude = anthropic.AsyncAnthropic()
async def play(m):
    async with claude.messages.stream(model="claude-haiku-4-5", max_tokens=9, messages=m[1:]) as s:
        return await s.get_final_text()""",
    "anthropic in langchain": """from langchain_anthropic import ChatAnthropic
play = ChatAnthropic(model="claude-haiku-4-5")""",
}


@pytest.mark.parametrize("way", [slow(way) if "anthropic" in way else way for way in WAYS])
def test_calls_and_dollars_equal_the_servers(rwars, write, provider, way):
    write("a.py", OPENAI + WAYS[way])
    result = rwars("eval", *AGENT, *SHORT, "--max-cost", 1, "--out", "out").json
    assert (result["status"], result["leaderboard"][0]["invalid_rate"]) == ("finished", 0)
    assert result["calls"] == len(provider.calls) >= 4
    price = CLAUDE_CALL if "anthropic" in way else CALL
    assert result["cost_usd"] == pytest.approx(len(provider.calls) * price)
    spans = [span for match in Path("out/matches").iterdir() for span in records.spans(match)]
    providers = [each["attributes"].get("gen_ai.provider.name") for each in spans]
    assert providers.count("anthropic" if "anthropic" in way else "openai") == result["calls"]


FRAMEWORKS = {
    "the example": (ROOT / "examples" / "sdk_agent.py").read_text(),
    "langchain": """
from langchain.agents import create_agent
from langchain.agents.middleware import ToolRetryMiddleware
def neighbours(x: int) -> str:
    "Looks."
    raise ValueError("the map is torn")
catching = ToolRetryMiddleware(max_retries=0)
play = create_agent("openai:gpt-4o-mini", [neighbours], middleware=[catching])
""",
    "agents sdk": """
from agents import Agent, Runner, function_tool
@function_tool
def neighbours(x: int) -> str:
    raise ValueError("the map is torn")
agent = Agent(name="a", model="gpt-4o-mini", tools=[neighbours])
async def play(messages):
    return (await Runner.run(agent, messages)).final_output
""",
    "pydantic-ai": """
from pydantic_ai import Agent, ModelRetry
agent = Agent("openai-chat:gpt-4o-mini", retries=3)
@agent.tool_plain
def neighbours(x: int) -> str:
    raise ModelRetry("the map is torn")
async def play(messages):
    return (await agent.run(messages[1].text, instructions=messages[0].text)).output
""",
}


def tool_call(call, arguments, number):
    function = {"name": "neighbours", "arguments": arguments}
    if call.path.endswith("/responses"):
        item = {"type": "function_call", "id": f"fc_{number}", "call_id": f"c{number}"} | function
        return Raw(200, success(call.path, Say("")) | {"output": [item]})
    asked = {"id": f"c{number}", "type": "function", "function": function}
    body = completion({"content": None, "tool_calls": [asked]}, finish_reason="tool_calls").body
    return Raw(200, body | {"object": "chat.completion", "created": 1})


@pytest.mark.parametrize("name", ["the example", "langchain", *map(slow, list(FRAMEWORKS)[2:])])
def test_a_frameworks_messages_and_tools_are_recorded_traced_and_shown(
    rwars, write, provider, name
):
    write("a.py", FRAMEWORKS[name])
    numbers = count()

    def script(call):
        if (number := next(numbers)) == 0:
            return tool_call(call, '{"x": 1}', number)
        return tool_call(call, '{"x": oops', number) if number == 1 else "STAY"

    provider.script = script
    result = rwars("run", *AGENT, *ONE_TURN, "--max-cost", 1).json
    assert result["players"]["play"]["cost_usd"] == pytest.approx(len(provider.calls) * CALL)
    # LangChain's agent ends at a malformed call, so its first attempt fails.
    attempts = [line["usage"] for line in records.lines("out", "failure")]
    attempts += records.lines("out", "reply")
    kinds = [step["kind"] for attempt in attempts for step in attempt["inner"]]
    assert kinds[:3] == ["model", "tool", "model"] and kinds.count("model") == len(provider.calls)
    told = {"the example": "missing 3 required", "agents sdk": "An error occurred while running"}
    raised = told.get(name, "the map is torn")
    rwars("view", "out", "--html", "page.html")
    for text in (
        Path(file).read_text() for file in ("out/match.jsonl", "out/trace.jsonl", "page.html")
    ):
        assert raised in text and ": oops" in text


def test_a_thread_that_serves_many_matches_at_once_is_billed_exactly(rwars, write, provider):
    write("a.py", OPENAI + WAYS["a thread from its import"])
    result = rwars("eval", *AGENT, *SHORT, "--matches", 16, "--max-cost", 1).json
    assert (result["calls"], result["cost_usd"]) == (32, pytest.approx(32 * CALL))

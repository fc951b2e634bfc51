"""How an agent's own model calls are priced, counted and capped."""

import json
import signal
import threading

import httpx
import pytest
from langchain_core.runnables import RunnableLambda
from openai import OpenAI

from robotwars_agents import play
from tests.players.agents.test_agents import CALL, ONE_TURN, SHORT
from tests.support import records
from tests.support.command import SOON, holding
from tests.support.provider import HANG_UP, Raw, Say, completion, error, success
from tests.support.sdks import AGENT, CLAUDE_CALL, OPENAI

pytestmark = pytest.mark.usefixtures("sdks")


def anthropic_bill(**usage):
    body = success("/v1/messages", Say("STAY"))
    return Raw(200, body | {"model": "claude-haiku-4-5", "usage": body["usage"] | usage})


def openai_bill(usage=None, headers=None, **fields):
    return Raw(200, completion("STAY", usage, finish_reason="stop").body | fields, headers or {})


def with_tools(*kinds):
    body = success("/responses", Say("STAY"))
    return Raw(200, body | {"output": [{"type": kind} for kind in kinds] + body["output"]})


LONG_WRITES = {"ephemeral_5m_input_tokens": 0, "ephemeral_1h_input_tokens": 4000}
OWN_KEY = {"cost": 0.001, "is_byok": True, "cost_details": {"upstream_inference_cost": 0.02}}
TOKENS = {"usage": {"input_tokens": 100, "output_tokens": 10, "total_tokens": 110}}
GROUNDED = success(":generateContent", Say("STAY"))
GROUNDED["candidates"][0]["groundingMetadata"] = {"webSearchQueries": ["robots"]}
GEMINI = Raw(200, success(":generateContent", Say("STAY")))
CHAT, CLAUDE = "/v1/chat/completions", "/v1/messages"
BILLS = {
    "cache writes": (
        CLAUDE,
        "claude-haiku-4-5",
        anthropic_bill(cache_creation_input_tokens=4000, cache_read_input_tokens=1000),
        CLAUDE_CALL + 4000 * 1.25e-6 + 1000 * 0.1e-6,
    ),
    "an hour's cache": (
        CLAUDE,
        "claude-haiku-4-5",
        anthropic_bill(cache_creation_input_tokens=4000, cache_creation=LONG_WRITES),
        CLAUDE_CALL + 4000 * 2e-6,
    ),
    "priority": (CHAT, "gpt-5", openai_bill(service_tier="priority"), 100 * 2.5e-6 + 10 * 20e-6),
    "own key": (CHAT, "openai/gpt-4o-mini", openai_bill(OWN_KEY), 0.021),
    "proxy": (CHAT, "fast", openai_bill(headers={"x-litellm-response-cost": "0.5"}), 0.5),
    "azure": (
        "/openai/deployments/gpt-4o-mini/chat/completions",
        "gpt-4o-mini",
        openai_bill(model="gpt-4o-2024-08-06"),
        100 * 2.5e-6 + 10 * 10e-6,
    ),
    "models file": (CHAT, "listed", openai_bill(service_tier="priority"), 100 * 3e-3 + 10 * 2e-3),
    "gemini": ("/models/gemini-2.5-pro:generateContent", None, GEMINI, 100 * 1.25e-6 + 10 * 10e-6),
    "embedding": (
        "/v1/embeddings",
        "text-embedding-3-small",
        Raw(200, {"data": [], "usage": {"prompt_tokens": 100, "total_tokens": 100}}),
        100 * 0.02e-6,
    ),
    "compaction": ("/v1/responses/compact", "gpt-4o-mini", Raw(200, TOKENS), CALL),
    "two searches": (
        "/v1/responses",
        "gpt-5",
        with_tools("web_search_call", "web_search_call"),
        100 * 1.25e-6 + 10 * 10e-6 + 2 * 0.01,
    ),
    "a search with no price": ("/v1/responses", "listed", with_tools("web_search_call"), None),
    "a container": ("/v1/responses", "gpt-5", with_tools("code_interpreter_call"), None),
    "grounding": ("/models/gemini-2.5-pro:generateContent", None, Raw(200, GROUNDED), None),
    "no price": (CHAT, "house-model", openai_bill(), None),
    "no usage": (CHAT, "gpt-4o-mini", Say("STAY", usage=False), None),
}
PRICES = """model_list:
- model_name: listed
  litellm_params: {model: openai/m, input_cost_per_token: 0.001, output_cost_per_token: 0.002,
                   input_cost_per_token_priority: 0.003}"""


def duel(act, **options):
    agent = RunnableLambda(lambda messages: act(messages) and "STAY")
    return play({"a": agent, "b": "bot:idle"}, **{"max_turns": 1} | options)


@pytest.mark.parametrize("name", BILLS)
def test_a_call_costs_what_its_provider_bills(provider, write, name):
    path, model, response, cost = BILLS[name]
    provider.script = lambda call: response
    body = {"model": model, "messages": []}
    result = duel(
        lambda _: httpx.post(provider.url + path, json=body), models=write("m.yaml", PRICES)
    )
    assert (result.status, result.players["a"].cost_usd) == ("finished", pytest.approx(cost))


@pytest.mark.parametrize(
    ("path", "model"),
    [
        ("/v1/images/generations", "gpt-image-1"),
        ("/v1/images/edits", None),
        ("/v1/audio/transcriptions", None),
        ("/v2/rerank", "rerank-v3.5"),
        ("/models/gemini-embedding-001:batchEmbedContents", None),
    ],
)
def test_a_call_that_tokens_do_not_price_counts_at_an_unknown_cost(provider, ask, path, model):
    aside = Raw(200, {} if "Embed" in path else TOKENS)
    provider.script = lambda call: aside if call.path == path else "STAY"
    result = duel(
        lambda _: ask() and httpx.post(provider.url + path, json={"model": model}), out="out"
    )
    assert (result.status, result.players["a"].cost_usd) == ("finished", None)
    assert records.lines("out", "reply")[0]["calls"] == len(provider.calls) == 2


def test_a_refused_call_in_a_task_that_nobody_awaits_shows_no_traceback(rwars, write, provider):
    provider.script = lambda call: "STAY"
    code = """
import asyncio, gc
later = openai.AsyncOpenAI()
async def loop(m):
    while True:
        await later.chat.completions.create(model="gpt-4o-mini", messages=m)
async def play(m):
    collect = lambda task: asyncio.get_running_loop().call_later(0.1, gc.collect)
    asyncio.ensure_future(loop(m)).add_done_callback(collect)
    await asyncio.sleep(600)
"""
    write("a.py", OPENAI + code)
    done = rwars.python(
        "import time, robotwars_agents as rw\n"
        "print(rw.play(['agent:a.py:play', 'bot:idle'], calls_per_decision=2).reason)\n"
        "time.sleep(1)  # The task is reported once it is collected.",
        or_else="the limit on calls has not ended the decision",
    )
    assert "made 2 model calls" in done.out and "Traceback" not in done.err


@pytest.fixture
def ask(provider):
    with OpenAI(base_url=f"{provider.url}/v1") as client:

        def ask(text="Think.", **options):
            said = [{"role": "user", "content": text}]
            return client.chat.completions.create(model="gpt-4o-mini", messages=said, **options)

        yield ask


def test_a_stream_reaches_the_agent_before_it_ends(provider, ask):
    provider.script = lambda call: Say(
        "STAY", events=slice(2), lingers=0 if provider.streamed else SOON
    )
    seen, ended = [], []

    def first_word(messages):
        with ask(stream=True) as stream:
            seen.append(next(filter(None, (each.choices[0].delta.content for each in stream))))
            ended.extend(provider.streamed)
        return True

    result = duel(first_word, out="out")
    assert not ended, "the first word was kept from the agent until the stream had ended"
    assert (result.status, seen, result.players["a"].cost_usd) == ("finished", ["STAY"], None)
    assert records.lines("out", "reply")[0]["assumed_usd"] > 0


def test_a_server_that_refuses_to_give_a_streams_usage_is_asked_once(provider, ask):
    refusal = error(400, "Extra inputs are not permitted")
    provider.script = lambda call: refusal if "stream_options" in call.body else "STAY"
    result = duel(lambda _: list(ask(stream=True)), max_turns=2)
    assert (result.status, len(provider.calls), result.players["a"].cost_usd) == (
        "finished",
        3,
        None,
    )


def test_the_default_cap_counts_calls_that_show_no_usage(provider):
    provider.script = lambda call: Say("STAY", usage=False)
    body = {"model": "o1-pro", "messages": []}
    result = duel(lambda _: httpx.post(provider.url + CHAT, json=body), max_turns=50)
    assert "the default cap" in result.reason and len(provider.calls) < 10


def test_a_clients_own_retries_count_if_they_may_have_been_billed(provider, ask, waits):
    waits.slow_cut = 0
    responses = iter([error(429, "slow down", retry_after_ms=1), HANG_UP, "STAY"])
    provider.script = lambda call: next(responses)
    result = duel(lambda _: ask(), out="out", max_cost=1)
    [reply] = records.lines("out", "reply")
    assert (reply["calls"], result.unanswered, len(reply["inner"])) == (2, 1, 3)
    assert result.players["a"].cost_usd == pytest.approx(2 * CALL)
    assert "is an estimate" in result.notes[0]


def test_a_structured_reply_that_was_cut_off_is_billed(rwars, write, provider):
    code = """
from langchain_openai import ChatOpenAI
from pydantic import BaseModel
class Move(BaseModel):
    action: str
model = ChatOpenAI(model="gpt-4o-mini").with_structured_output(Move)
play = model.with_retry(wait_exponential_jitter=False)
"""
    write("a.py", code)
    responses = iter([Say('{"act', finish="length", tokens=9000), '{"action": "DEFEND 1"}'])
    provider.script = lambda call: next(responses)
    mine = rwars("run", *AGENT, *ONE_TURN).json["players"]["play"]
    assert (mine["invalid"], mine["cost_usd"]) == (0, pytest.approx(2 * CALL + 8990 * 0.6e-6))


def test_a_call_that_is_left_in_flight_is_waited_for(provider, ask):
    provider.script = lambda call: Say("STAY", thinks=0.2)
    with holding("the call of the agent's thread had not reached the provider") as hold:
        result = duel(
            lambda _: threading.Thread(target=ask).start() or hold(lambda: provider.calls)
        )
    assert result.players["a"].cost_usd == pytest.approx(CALL)


def test_a_hosts_own_calls_are_left_alone(provider, ask):
    answered, prompts = threading.Event(), []

    def host():
        hold(lambda: prompts)
        list(ask("The host's own business.", stream=True))
        ask(prompts[0])  # Here it works for the agent, and is known by the prompt.
        answered.set()

    with holding("the host's calls had not been answered") as hold:
        threading.Thread(target=host).start()
        result = duel(lambda messages: prompts.append(messages[1].text) or hold(answered.is_set))
    list(ask(stream=True))
    assert result.players["a"].cost_usd == pytest.approx(CALL)
    assert not any("stream_options" in call.body for call in provider.calls)


def test_a_call_between_decisions_is_refused_and_the_result_says_so(provider, ask):
    has_replied, refusals, threads = threading.Event(), [], []

    def later():
        hold(has_replied.is_set)
        with pytest.raises(Exception, match="during a decision") as refusal:
            httpx.post(provider.url + CHAT, json={"model": "gpt-4o-mini", "messages": []})
        refusals.append(refusal)

    def act(messages):
        if not threads:
            threads.append(threading.Thread(target=later))
            threads[0].start()
        return "STAY"

    def rival(view):
        hold(lambda: records.lines("out", "reply"))
        has_replied.set()
        hold(lambda: not threads[0].is_alive())
        return "STAY"

    with holding("the reply was not recorded, or the late call not refused") as hold:
        result = play({"a": RunnableLambda(act), "b": rival}, max_turns=2, out="out")
    assert (len(refusals), provider.calls) == (1, []) and "between decisions" in result.notes[0]


def test_a_reported_cost_counts_even_if_no_reply_comes_with_it():
    agent = RunnableLambda(lambda _: {"action": None, "cost_usd": 0.5})
    result = play({"a": agent, "b": "bot:idle"})
    assert (result.status, result.players["a"].cost_usd) == ("stopped", 1.5)


def test_other_traffic_is_no_model_call(provider):
    provider.script = lambda call: Raw(500, {})
    result = duel(lambda _: httpx.post(provider.url + CLAUDE, json={"to": "a phone"}), out="out")
    assert result.status == "finished" and "inner" not in records.lines("out", "reply")[0]


def test_a_reported_cost_is_added_to_what_was_seen(provider, ask):
    agent = RunnableLambda(lambda _: ask() and {"action": "STAY", "cost_usd": 0.5})
    result = play({"a": agent, "b": "bot:idle"}, max_turns=2, max_cost=5)
    assert result.players["a"].cost_usd == pytest.approx(1 + 2 * CALL)


@pytest.mark.parametrize(("flags", "calls"), [((), 50), (("--calls-per-decision", 7), 7)])
def test_one_decision_has_a_limit_on_its_calls(rwars, write, provider, flags, calls):
    loop = "def play(m):\n    while True:\n        try: ask()\n        except Exception: pass"
    write("a.py", OPENAI + loop)
    done = rwars("run", *AGENT, *ONE_TURN, *flags, or_else="the agent is still making calls")
    assert (done.code, len(provider.calls)) == (1, calls)
    assert done.json["players"]["play"]["cost_usd"] == pytest.approx(calls * CALL)
    assert f"--calls-per-decision {2 * calls}" in done.err


def test_what_was_spent_before_a_kill_stays_known(rwars, write, provider):
    code = """
def play(m):
    ask(), ask(), ask()
    if not os.path.exists("killed"):
        open("killed", "w").close()
        os.kill(os.getpid(), 9)
    return "STAY"
"""
    write("a.py", OPENAI + code)
    command = "eval", *AGENT, *SHORT, "--concurrency", 1, "--out", "out"
    assert rwars(*command).code == -signal.SIGKILL
    stored = json.loads(rwars("replay", "out", "--json").out)
    assert (stored["calls"], stored["cost_usd"]) == (3, pytest.approx(3 * CALL))
    result = rwars("resume", "out", *AGENT, "--json").json
    assert (result["calls"], result["cost_usd"]) == (15, pytest.approx(15 * CALL))

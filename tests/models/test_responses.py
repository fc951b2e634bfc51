"""What a 200 can hold besides a plain reply, and what it is billed as."""

import pytest
from langchain_core.messages import AIMessage
from langchain_core.runnables import RunnableLambda

from robotwars_agents import match_graph, play
from tests.support import records
from tests.support.provider import Raw, Say, completion

MINI = "openai/gpt-4o-mini"
BEDROCK = "bedrock/anthropic.claude-3-5-haiku-20241022-v1:0"
NOTHING = {"completion_tokens": 0, "total_tokens": 100}
EMPTY = {"role": "assistant", "content": ""}


def converse(reason, *texts):
    message = {"role": "assistant", "content": [{"text": text} for text in texts]}
    usage = {"inputTokens": 100, "outputTokens": 10, "totalTokens": 110}
    return Raw(200, {"output": {"message": message}, "stopReason": reason, "usage": usage})


@pytest.fixture
def duel(write, provider, monkeypatch):
    """Plays one turn, in which the provider gives these responses and then the last for ever."""
    for name in "OLLAMA_API_BASE", "OPENROUTER_API_BASE", "AWS_BEDROCK_RUNTIME_ENDPOINT":
        monkeypatch.setenv(name, provider.url)
    for name in "OPENROUTER_API_KEY", "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY":
        monkeypatch.setenv(name, "made-up-key")
    monkeypatch.setenv("AWS_REGION_NAME", "us-east-1")

    def duel(*responses, model=MINI, front="", **options):
        provider.script = lambda call: responses[min(len(provider.calls), len(responses)) - 1]
        entrants = [write("w.md", f"---\n{front}\n---\nRest."), "bot:idle"]
        return play(entrants, model=model, **{"max_turns": 1, "out": "out"} | options)

    return duel


@pytest.mark.parametrize(
    ("model", "fault", "reply"),
    [
        (MINI, completion("", NOTHING, finish_reason="stop"), "STAY"),
        (MINI, completion(None, finish_reason=None), "STAY"),
        (MINI, completion(" \n"), "STAY"),
        (MINI, completion("", finish_reason="stop", error={"message": "upstream"}), "STAY"),
        (MINI, completion("DEFEND 1", error={"code": 502}), "STAY"),
        ("ollama/m", Raw(200, {"message": EMPTY, "done": False, "eval_count": 4}), "STAY"),
        (BEDROCK, converse("malformed_model_output"), converse("end_turn", "STAY")),
    ],
    ids=["no tokens", "null finish", "no finish", "error", "text and error", "ollama", "bedrock"],
)
def test_a_fault_in_a_200_is_retried_and_costs_no_life(duel, model, fault, reply):
    assert duel(fault, reply, model=model).players["w"].invalid == 0
    assert [line["kind"] for line in records.lines("out", "failure")] == ["server"]
    assert records.lines("out", "step")[0]["decisions"]["w"]["action"] == "STAY"


def test_a_model_that_chose_to_say_nothing_is_invalid(duel, provider):
    assert duel(completion("", finish_reason="stop")).players["w"].invalid == 1
    assert len(provider.calls) == 1


@pytest.mark.parametrize("cap", [{"max_calls": 3}, {"max_cost": 2.5 * 100 * 0.15e-6}])
def test_blank_replies_count_against_the_caps_across_resumes(duel, provider, cap):
    for _ in range(2):
        result = duel(completion("", NOTHING, finish_reason="stop"), **cap)
        assert "is reached" in result.reason and len(provider.calls) == 3
        assert result.players["w"].cost_usd == pytest.approx(300 * 0.15e-6)
    hosted = match_graph(["w.md", "bot:idle"], model=MINI, **cap).invoke({})["result"]
    assert hosted["players"]["w"]["input_tokens"] == 300


@pytest.mark.parametrize("model", [MINI, "openrouter/openai/gpt-4o-mini"])
def test_content_in_parts_is_a_reply(rwars, duel, provider, write, model):
    thinking = {"type": "thinking", "thinking": [{"type": "text", "text": "DEFEND 9"}]}
    parts = [thinking, {"type": "text", "text": "MOVE "}, {"type": "text", "text": "east"}]
    provider.script = lambda call: completion(parts, {"cost": 0.1}, finish_reason="stop")
    rwars.env |= {"OPENROUTER_API_BASE": provider.url, "OPENROUTER_API_KEY": "made-up-key"}
    entrants = "-w", f"{write('w.md', 'x')}@{model}", "-w", "bot:idle"
    done = rwars("run", *entrants, "--max-turns", 1, "--retry-for", 0, "--out", "out", "--json")
    [reply] = records.lines("out", "reply")
    assert (reply["text"], reply["reasoning"], len(provider.calls)) == ("MOVE east", "DEFEND 9", 1)
    assert reply["cost_usd"] == 0.1 and "Warning" not in done.err


def test_a_refusal_is_recorded_and_never_played(duel):
    refusal = completion({"content": None, "refusal": "STAY"}, finish_reason="stop")
    assert duel(refusal).players["w"].invalid == 1
    [reply] = records.lines("out", "reply")
    assert (reply["text"], reply["finish"]) == ("STAY", "refusal")


def test_a_tool_call_is_recorded_and_never_played(duel):
    call = Say(None, "tool_calls", tool_call={"name": "act", "arguments": '{"action": "STAY"}'})
    assert duel(call).players["w"].invalid == 1
    [reply] = records.lines("out", "reply")
    assert "act" in reply["tool_calls"] and "STAY" in reply["tool_calls"]


@pytest.mark.parametrize("text", ["<think>I should", "Let me see.", ""])
def test_a_reply_that_its_own_stop_cut_off_is_warned_of(duel, caplog, text):
    duel(text, front='stop: "\\n"')
    [warning] = caplog.messages
    assert "`stop`" in warning and "max_tokens" not in warning


def test_an_incomplete_reply_is_truncated(duel):
    duel(completion("DEFEND 1", finish_reason="incomplete"))
    assert records.lines("out", "step")[0]["decisions"]["w"]["invalid"] == "truncated"


@pytest.mark.parametrize(
    "usage",
    [
        {"total_tokens": 1002},
        {"total_tokens": 102, "completion_tokens_details": {"reasoning_tokens": 900}},
    ],
)
def test_output_that_is_counted_elsewhere_is_billed(duel, usage):
    hidden = completion("STAY", {"completion_tokens": 2} | usage, finish_reason="stop")
    result = duel(hidden, max_turns=5, max_cost=0.0005)
    assert (result.status, result.players["w"].output_tokens) == ("stopped", 902)
    assert result.players["w"].cost_usd == pytest.approx(100 * 0.15e-6 + 902 * 0.6e-6)


@pytest.mark.parametrize(
    "usage",
    [
        {"cost": 0.25},
        {"cost": 0.05, "is_byok": True, "cost_details": {"upstream_inference_cost": 0.2}},
    ],
)
def test_a_providers_own_cost_is_used(duel, usage):
    reply = completion("STAY", usage, finish_reason="stop")
    result = duel(reply, model="openrouter/new/model", max_turns=5, max_cost=0.4)
    assert (result.status, result.players["w"].cost_usd) == ("stopped", 0.5)


@pytest.fixture
def detailed(once, rwars, match, provider):
    """A turn's calls, whose replies count their reasoning and their cached tokens."""

    def make():
        details = {
            "completion_tokens_details": {"reasoning_tokens": 7},
            "prompt_tokens_details": {"cached_tokens": 60},
        }
        provider.script = lambda call: completion("STAY", details, finish_reason="stop")
        rwars(*match(turns=1))
        return provider.calls

    return once(make)


def test_the_record_says_what_answered_and_how(detailed):
    reply = records.lines("out", "reply")[0]
    facts = [reply[key] for key in ("reasoning_tokens", "cached_tokens", "response_model")]
    assert facts == [7, 60, "m-2026-01"]
    assert reply["cost_usd"] == pytest.approx(40 * 0.15e-6 + 60 * 0.075e-6 + 10 * 0.6e-6)


def test_the_trace_says_what_answered_and_how(detailed):
    chat = next(s["attributes"] for s in records.spans("out") if s["name"].startswith("chat"))
    names = "usage.reasoning.output_tokens", "usage.cache_read.input_tokens", "response.model"
    assert [chat[f"gen_ai.{name}"] for name in names] == ["7", "60", "m-2026-01"]
    assert chat["gen_ai.request.model"] == detailed[0].body["model"]


@pytest.mark.parametrize(
    "facts",
    [{"finish_reason": "incomplete"}, {"stopReason": "max_tokens"}, {"status": "incomplete"}],
)
def test_a_runnables_reply_that_was_cut_off_is_truncated(facts):
    cut_off = RunnableLambda(lambda _: AIMessage("DEFEND 1", response_metadata=facts))
    play({"w": cut_off, "idle": "bot:idle"}, max_turns=1, out="out")
    assert records.lines("out", "step")[0]["decisions"]["w"]["invalid"] == "truncated"


def test_a_runnables_blank_reply_is_retried(duel):
    usage = {"input_tokens": 30, "output_tokens": 0, "total_tokens": 30}
    said = iter([AIMessage("", usage_metadata=usage), AIMessage("STAY")])
    result = play({"w": RunnableLambda(lambda _: next(said)), "idle": "bot:idle"}, max_turns=1)
    assert (result.players["w"].invalid, result.players["w"].input_tokens) == (0, 30)

"""Through a gateway: where calls go, what they are sent with, their price, and its refusals."""

import json
from pathlib import Path

import pytest

from tests.support import records
from tests.support.provider import Raw, Say, completion, error

pytestmark = pytest.mark.slow

ONE_EACH = "--against", "bot:idle", "--matches", 1, "--max-turns", 1, "--out", "out", "--json"


@pytest.fixture
def listed(provider, write):
    write("w.md", "Rest.")
    provider.script = lambda call: "STAY"

    def listed(model="openai/served", info=None, **params):
        params = {"model": model, "api_base": provider.url} | params
        entries = [{"model_name": "house", "litellm_params": params, "model_info": info}]
        Path("m.yaml").write_text(json.dumps({"model_list": entries}))
        return "--models", "m.yaml"

    return listed


def duel(*more, model="house"):
    players = "-w", f"w.md@{model}", "-w", "bot:idle"
    return "run", *players, "--max-turns", 1, "--out", "out", "--json", *more


@pytest.mark.parametrize(
    "command",
    [
        duel(model="openai/gpt-4o"),
        ("check", "w.md", "--model", "openai/gpt-4o"),
        ("eval", "-w", "w.md@house", "--against", "w.md@openai/gpt-4o"),
        ("improve", "w.md@house", "--coach", "openai/gpt-4o", "--max-calls", 9999),
        duel("--announcer", "w.md@openai/gpt-4o"),
    ],
    ids=["run", "check", "opponent", "coach", "announcer"],
)
def test_a_model_that_would_go_past_the_gateway_is_refused(rwars, listed, provider, command):
    refusal = rwars.refusal(*command, *listed())
    assert "no entry matches openai/gpt-4o" in refusal and "- model_name: openai/gpt-4o" in refusal
    assert not provider.calls


def test_a_file_with_no_address_leaves_other_models_open(rwars, listed):
    done = rwars(*duel(*listed(api_base=None, rpm=60), model="openai/gpt-4o"))
    assert done.code == 0 and "no entry matches" in done.lines("warning")[0]


@pytest.mark.parametrize(
    ("body", "key", "values", "sent"),
    [
        ({"temperature": 0.6}, "temperature", [0, 1], lambda b: b["temperature"]),
        ({"top_k": 9}, "top_k", [1, 2], lambda b: b["top_k"]),
        (
            {"max_completion_tokens": 9},
            "max_tokens",
            [50, 60],
            lambda b: b["max_completion_tokens"],
        ),
        ({"options": {"top_p": 0.1}}, "top_p", [0.5, 1], lambda b: b["options"]["top_p"]),
        (
            {"reasoning": {"effort": "medium"}},
            "reasoning_effort",
            ["high", "low"],
            lambda b: b["reasoning"]["effort"],
        ),
    ],
)
def test_a_warriors_setting_wins_over_extra_body(rwars, listed, provider, body, key, values, sent):
    models = listed("hosted_vllm/m", extra_body=body | {"search": {"top_k": 3}})
    rwars(
        "eval", "-w", "w.md@house", "--vary", f"{key}={values[0]},{values[1]}", *models, *ONE_EACH
    )
    assert sorted(sent(call.body) for call in provider.calls) == values
    assert [call.body["search"] for call in provider.calls] == [{"top_k": 3}] * 2


def test_an_effort_that_ollama_lacks_does_not_turn_its_thinking_off(rwars, listed, provider):
    vary = "--vary", "reasoning_effort=none,low,high,xhigh"
    notes = rwars("eval", "-w", "w.md@house", *vary, *listed("ollama/m"), *ONE_EACH).json["notes"]
    sent = sorted(str(call.body.get("think")) for call in provider.calls)
    assert sent == ["False", "None", "True", "True"]
    assert "w reasoning_effort=xhigh: reasoning_effort was not sent" in notes[0]
    assert "=low, w reasoning_effort=high were sent the same request" in notes[1]


def test_a_sweep_files_values_are_sent_as_typed(rwars, listed, provider, write):
    write("w.md", "---\nparameters: {say: x}\n---\nSay {{ say }}")
    vary = "vary:\n  say: [no, 1.10, 010, 1:30, 2026-01-01, 7]\n  max_tokens: 010"
    rwars("eval", write("s.yaml", f"matches: 1\n{vary}"), "-w", "w.md@house", *listed(), *ONE_EACH)
    said = {call.system.rpartition("Say ")[2] for call in provider.calls}
    assert said == {"no", "1.10", "010", "1:30", "2026-01-01", "7"}
    assert {call.body["max_tokens"] for call in provider.calls} == {10}


PRICES = {"input_cost_per_token": 1e-3, "output_cost_per_token": 2e-3}


@pytest.mark.parametrize("place", ["params", "info"])
def test_a_files_price_for_cached_tokens_is_used(rwars, listed, provider, place):
    usage = {"prompt_tokens_details": {"cached_tokens": 60}}
    provider.script = lambda call: completion("STAY", usage, finish_reason="stop")
    prices = PRICES | {"cache_read_input_token_cost": 1e-4}
    models = listed(**prices) if place == "params" else listed(info=prices)
    cost = rwars(*duel(*models)).json["players"]["w"]["cost_usd"]
    assert cost == pytest.approx(40 * 1e-3 + 60 * 1e-4 + 10 * 2e-3)


@pytest.mark.parametrize(
    ("model", "prices", "header", "cost"),
    [
        ("litellm_proxy/m", {}, "0.25", 0.25),
        ("openai/m", PRICES, "0.25", 0.25),
        ("openai/m", PRICES, "0.0", 0.12),
        ("openai/m", PRICES, "None", 0.12),
    ],
)
def test_a_proxys_own_cost_is_used(rwars, listed, provider, model, prices, header, cost):
    provider.script = lambda call: Say("STAY", headers={"x-litellm-response-cost": header})
    result = rwars(*duel(*listed(model, **prices), "--max-cost", 99)).json
    assert result["players"]["w"]["cost_usd"] == pytest.approx(cost)


@pytest.mark.parametrize(
    ("model", "info", "is_marked"),
    [
        ("azure_ai/claude-haiku-4-5", None, True),
        ("litellm_proxy/claude-haiku-4-5", None, True),
        ("litellm_proxy/big", {"base_model": "anthropic/claude-haiku-4-5"}, True),
        ("litellm_proxy/gpt-4o", None, False),
    ],
)
def test_claude_gets_a_cache_mark_by_any_route(rwars, listed, provider, model, info, is_marked):
    assert rwars(*duel(*listed(model, info, api_key="made-up-key"))).code == 0
    assert ("cache_control" in json.dumps(provider.calls[0].body)) == is_marked


@pytest.mark.parametrize("model", ["openai/gpt-5", "litellm_proxy/gpt-5"])
def test_a_used_up_output_limit_is_a_cut_off_reply_and_is_billed(
    rwars, listed, provider, write, model
):
    words = "Could not finish the message because max_tokens or model output limit was reached."
    provider.script = lambda call: error(400, f"{words} Please try again with higher max_tokens.")
    write("w.md", "---\nmax_tokens: 500\n---\nRest.")
    done = rwars(*duel(*listed(model, **PRICES), "--max-cost", 99))
    assert records.lines("out", "step")[0]["decisions"]["w"]["invalid"] == "truncated"
    assert "raise max_tokens" in done.err and len(provider.calls) == 1
    assert done.json["players"]["w"]["cost_usd"] > 500 * 2e-3


@pytest.mark.parametrize(
    "response",
    [
        error(429, "Budget has been exceeded! Current cost: 5.1, Max budget: 5", "budget_exceeded"),
        error(400, "ExceededBudget: User=u over budget. Spend=5.1, Budget=5"),
        error(429, "Rate limit exceeded: free-models-per-day. Add 10 credits"),
        error(429, "Rate limit reached on tokens per day (TPD): Limit 9", retry_after=3000),
        error(429, "Number of request tokens has exceeded your daily rate limit"),
    ],
    ids=["proxy", "proxy's user", "OpenRouter", "Groq", "Anthropic"],
)
def test_a_spent_budget_or_daily_quota_stops_at_once(rwars, listed, provider, response):
    provider.script = lambda call: response
    stop = rwars(*duel(*listed())).stop()
    assert "is used up" in stop and "rpm" not in stop and len(provider.calls) == 1


def test_retry_after_in_milliseconds_is_read(rwars, listed, provider):
    limited = Raw(429, {"error": {"message": "Slow down"}}, {"retry-after-ms": "900000"})
    provider.script = lambda call: limited
    assert "resume in 900 s" in rwars(*duel(*listed())).stop()

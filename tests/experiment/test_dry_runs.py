"""What a run is likely to cost and the most that it could, before any call or after a pilot."""

import json
from pathlib import Path

import pytest

from robotwars_agents import evaluate
from tests.support import coaching
from tests.support.provider import Raw, Say, completion

pytestmark = pytest.mark.slow

MINI = "openai/gpt-4o-mini"
ONE_CALL = "--against", "bot:idle", "--max-turns", 1, "--matches", 1, "--json"
PRICES = {"input_cost_per_token": 1e-6, "output_cost_per_token": 1e-5}


@pytest.fixture(autouse=True)
def listed(provider, write):
    provider.script = lambda call: "STAY"
    write("w.md", "Rest.")

    def listed(model, **params):
        params = {"model": model, "api_base": provider.url} | params
        entries = [{"model_name": "house", "litellm_params": params}]
        Path("m.yaml").write_text(json.dumps({"model_list": entries}))
        return "--model", "house", "--models", "m.yaml"

    return listed


def test_each_model_gets_its_likely_calls_dollars_and_hours_with_no_key(rwars, provider):
    del rwars.env["OPENAI_API_KEY"]
    command = "eval", "hard", "-w", "w.md", "--model", MINI, "--model", "openai/gpt-5", "--dry-run"
    usual, longer = (
        rwars(*command, *more, "--json").json for more in ((), ("--reply-tokens", 8000))
    )
    plain, reasoning = usual["likely"]["models"]
    assert (plain["model"], plain["reply_tokens"], reasoning["reply_tokens"]) == (MINI, 300, 4000)
    assert 160 * 6 < plain["calls"] == reasoning["calls"] < 160 * 18
    assert reasoning["cost_usd"] / reasoning["calls"] == pytest.approx(4000 * 1e-5, rel=0.05)
    assert plain["hours"] < reasoning["hours"] < longer["likely"]["models"][1]["hours"]
    assert usual["likely"]["cost_usd"] < longer["likely"]["cost_usd"] < usual["cost_usd"]
    said = rwars(*command, "--max-cost", 1).out
    assert "4,000" in said and "--reply-tokens" in said and "the cap of $1 is reached" in said
    assert not (provider.calls or Path("runs").exists())


def test_an_addition_is_sized_by_the_replies_in_the_folder(rwars, provider, write):
    provider.script = lambda call: Say("STAY", tokens=777)
    rwars("eval", "-w", f"w.md@{MINI}", *ONE_CALL, "--out", "out")
    done = rwars("eval", "--add", "-w", write("c.md", "Go."), "--out", "out", "--dry-run", "--json")
    assert done.json["likely"]["models"][0]["reply_tokens"] == 777


def test_a_rate_limit_shows_in_the_hours(rwars, listed):
    command = "eval", "hard", "-w", "w.md", *listed(MINI, rpm=1), "--dry-run", "--json"
    likely = rwars(*command).json["likely"]
    assert likely["hours"] == pytest.approx(likely["calls"] / 60, rel=0.01)


def test_a_priced_model_with_no_known_limit_has_figures(rwars, listed):
    result = rwars("eval", "-w", "w.md", *listed("openai/m", **PRICES), *ONE_CALL, "--dry-run").json
    assert 0.04 < result["likely"]["cost_usd"] < 0.05 and 2.56 < result["cost_usd"] < 2.57
    assert any("the upper bound assumes 128,000" in note for note in result["notes"])


@pytest.mark.parametrize(
    "tier", [{"service_tier": "priority"}, {"extra_body": {"service_tier": "priority"}}]
)
def test_the_bound_holds_at_a_dearer_tier(rwars, listed, provider, write, tier):
    write("w.md", "---\nmax_tokens: 9000\n---\nRest.")
    usage = {"completion_tokens": 9000, "total_tokens": 9100}
    body = completion("STAY", usage, finish_reason="stop").body
    provider.script = lambda call: Raw(200, body | {"service_tier": "priority", "model": "gpt-5"})
    command = "eval", "-w", "w.md", *listed("openai/gpt-5", **tier), *ONE_CALL
    assert (
        9000 * 1.5e-5
        < rwars(*command).json["cost_usd"]
        <= rwars(*command, "--dry-run").json["cost_usd"]
    )


@pytest.mark.parametrize(
    ("front", "params"),
    [
        ("", {"thinking": {"type": "enabled", "budget_tokens": 9000}}),
        ("reasoning_effort: high", {}),
    ],
)
def test_the_bound_holds_when_a_thinking_budget_is_above_max_tokens(
    rwars, listed, write, front, params
):
    write("w.md", f"---\nmax_tokens: 50\n{front}\n---\nRest.")
    models = listed("anthropic/claude-haiku-4-5", **params)
    assert rwars("eval", "-w", "w.md", *models, *ONE_CALL, "--dry-run").json["output_tokens"] > 9000


@pytest.mark.parametrize("change", ["addition", "edit"])
def test_a_pilot_in_a_folder_with_results_plays_only_its_own_matches(
    rwars, provider, write, change
):
    short = "--against", "bot:idle", "--max-turns", 1, "--matches", 30, "--out", "out"
    command = "eval", "-w", "bot:ghost", *short
    if change == "edit":
        command = *command, "-w", f"w.md@{MINI}"
    rwars(*command)
    provider.calls.clear()
    write("w.md", "Rest well.")
    if change == "addition":
        command = "eval", "--add", "-w", f"w.md@{MINI}", "--out", "out"
    for _ in range(2):
        result = rwars(*command, "--dry-run", "--pilot", 8, "--json").json
        assert (len(provider.calls), result["pilot"]["matches"], result["matches"]) == (8, 8, 22)
    assert result["pilot"]["calls"]["expected"] == pytest.approx(30, abs=1)


def test_a_pilot_gives_each_models_share(rwars):
    command = "eval", "-w", "w.md", "--model", MINI, "--model", "openai/gpt-4o", *ONE_CALL[:4]
    pilot = rwars(*command, "--dry-run", "--pilot", 4, "--json").json["pilot"]
    small, large = (each["cost_usd"]["expected"] for each in pilot["models"])
    assert large / small == pytest.approx(2.5 / 0.15, rel=0.01)
    assert small + large == pytest.approx(pilot["cost_usd"]["expected"], rel=0.01)
    assert "openai/gpt-4o " in rwars(*command, "--dry-run", "--pilot", 4).out


def test_improve_has_a_dry_run_that_needs_no_cap(rwars, provider):
    command = "improve", f"w.md@{MINI}", "--coach", "openai/gpt-5", "--dry-run", "--out", "out"
    result = rwars(*command, "--json").json
    player, coach = result["likely"]["models"]
    assert (player["model"], coach["model"], coach["calls"]) == (MINI, "openai/gpt-5", 6)
    assert 1000 < player["calls"] < result["calls"] and result["likely"]["cost_usd"] > 0
    assert "this length, the search needs --max-cost" in rwars(*command, "--max-cost", 0.01).out
    assert not (provider.calls or Path("out").exists())


def test_improve_sizes_its_budget_from_its_first_match(rwars, provider, write):
    script = coaching.script(coaching.mend)
    provider.script = lambda call: Say(script(call), tokens=10_000)
    warrior = f"{write('w.md', coaching.FLAWED)}@{MINI}"
    done = rwars(
        "improve", warrior, *ONE_CALL[:2], "--max-turns", 5, "--max-cost", 1, "--out", "out"
    )
    assert "the budget is too small" in done.stop() and len(provider.calls) <= 5
    needed = float(done.err.split()[-1])
    result = rwars("resume", "out", "--max-cost", needed, "--json").json
    assert result["status"] == "finished" and len(result["drafts"]) > 3
    assert result["cost_usd"] < needed * 1.01


def test_a_dry_run_says_what_the_cap_buys_and_the_interval_to_expect(rwars):
    command = "eval", "hard", "-w", "model:openai/gpt-5", "--dry-run", "--max-cost", 20
    estimate = rwars(*command, "--json").json
    [bought] = estimate["buys"]
    cost_of_a_match = estimate["likely"]["cost_usd"] / 160
    assert (bought["matches"], bought["scheduled"]) == (20 // cost_of_a_match, 160)
    shown = rwars(*command).out
    assert f"The cap of $20 buys about {bought['matches']} of the 160 matches" in shown
    assert f"interval of about \u00b1 {bought['half_width']:.2f}." in shown
    assert estimate["cost_usd"] > 1000 and "At most" not in shown


def test_the_upper_bound_is_shown_only_if_it_says_more_than_the_cap(rwars, write):
    brief = write("brief.md", f"---\nmodel: {MINI}\nmax_tokens: 50\n---\nRest.")
    command = "eval", "-w", brief, "--dry-run"
    assert "At most" in rwars(*command).out
    assert "At most" not in rwars(*command, "--max-cost", 0.01).out
    assert (
        "At most"
        not in rwars("eval", "-w", "model:openai/gpt-5", "--dry-run", "--max-cost", "inf").out
    )


def test_the_interval_to_expect_is_near_the_one_that_comes():
    options = {"suite": "hard", "matches": 32}
    [bought] = evaluate("bot:champion", dry_run=True, **options).buys
    low, high = evaluate("bot:champion", **options).leaderboard[0].interval
    assert bought.half_width == pytest.approx((high - low) / 2, rel=0.3)


def test_a_dry_run_says_that_a_cap_needs_a_price(rwars):
    shown = rwars("eval", "-w", "model:openai/m", "--max-cost", 50, "--dry-run").out
    assert "the cost of openai/m, for which no price is known" in shown and "is refused" in shown


def test_a_comparisons_dry_run_says_when_the_cap_buys_too_few_pairs(rwars):
    command = "ab", "model:openai/gpt-5", "model:openai/o3", "--dry-run"
    assert "That is too few to show anything." in rwars(*command, "--max-cost", 2).out
    assert "B minus A will then have" in rwars(*command, "--max-cost", 50).out

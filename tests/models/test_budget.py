import pytest

from tests.support import records
from tests.support.provider import Say, error

CALL = 100 * 0.15e-6 + 10 * 0.6e-6


def test_a_cap_on_calls_is_exact_covers_the_whole_match_and_can_be_raised(rwars, match, provider):
    done = rwars(*match("--max-calls", 5))
    assert "the cap of 5 calls is reached" in done.stop()
    assert done.err.endswith("rwars-agents resume out --max-calls 10\n")
    assert rwars("resume", "out").stop() and len(provider.calls) == 5
    assert rwars("resume", "out", "--max-calls", 7).stop() and len(provider.calls) == 7
    resumed = rwars("resume", "out", "--max-calls", 12, "--json")
    assert len(provider.calls) == 12
    assert records.course(resumed) == records.course(rwars(*match(out="whole")))


def test_failed_calls_use_up_none_of_the_cap(rwars, match, provider):
    provider.script = lambda call: error(500, "oops") if len(provider.calls) in (4, 5) else "STAY"
    rwars(*match("--max-calls", 5)).stop()
    assert len(records.lines("out", "reply")) == 5


@pytest.mark.parametrize(("concurrency", "most_calls"), [(1, 4), (3, 6)])
def test_a_dollar_cap_overshoots_only_by_the_calls_in_flight(
    rwars, match, provider, concurrency, most_calls
):
    done = rwars(*match("--max-cost", 3.5 * CALL, "--concurrency", concurrency))
    assert "is reached" in done.stop() and 4 <= len(provider.calls) <= most_calls
    spent = sum(player["cost_usd"] for player in done.json["players"].values())
    assert spent == pytest.approx(len(provider.calls) * CALL)
    assert rwars("resume", "out").stop() and len(provider.calls) <= most_calls
    assert rwars("resume", "out", "--max-cost", 1).code == 0
    assert len(provider.calls) == 12


def test_a_dollar_cap_on_an_unpriced_model_is_refused_up_front(rwars, match, provider):
    refusal = rwars.refusal(*match("--max-cost", 1, "--model", "openai/mystery"))
    assert "--max-cost needs a price for openai/mystery" in refusal and not provider.calls


def test_missing_usage_is_an_unknown_cost_and_no_way_round_the_cap(rwars, match, provider):
    provider.script = lambda call: Say("STAY", usage=call.key != ("ann", 2))
    done = rwars(*match("--max-cost", 1))
    assert "reports no usage" in done.stop() and done.err.endswith("out --max-cost inf\n")
    players = rwars("resume", "out", "--max-cost", "inf", "--json").json["players"]
    assert (players["ann"]["cost_usd"], players["bob"]["cost_usd"]) == (
        None,
        pytest.approx(4 * CALL),
    )

"""Failures that pass, and failures that stop the match. Neither may cost a warrior anything."""

import random
import signal
import time
from collections import Counter
from email.utils import formatdate

import pytest

from tests.support import records
from tests.support.command import holding
from tests.support.provider import HANG_UP, Raw, Say, deterministic, error

pytestmark = pytest.mark.slow

FAULTS = [
    error(429, "slow down"),
    error(500, "oops"),
    error(503, "busy"),
    error(529, "overloaded"),
    Raw(502, "<html>Bad gateway</html>", {"content-type": "text/html"}),
    Raw(200, '{"choices": ['),
    Raw(200, {"choices": []}),
    Say("", "error", usage=False),
    Raw(200, "{", {"content-length": 999}),
    error(424, "the model's host failed"),
    error(498, "flex tier capacity exceeded"),
    error(499, "cancelled"),
    error(402, "Retry after in-flight requests settle.", "in_flight_budget_exhausted"),
    HANG_UP,
]


def first_time(provider, key, response):
    """A script that gives `response` to the first call with this key."""

    def script(call):
        first = call.key == key and [c.key for c in provider.calls].count(key) == 1
        return response() if first else "STAY"

    return script


def test_with_30_percent_of_requests_failing_the_match_is_the_same(rwars, match, provider):
    clean = records.course(rwars(*match(turns=15, out="clean")))
    paid, attempts = len(provider.calls), Counter()

    def flaky(call):
        attempts[call.key] += 1
        rng = random.Random(f"{call.key} {attempts[call.key]}")
        return rng.choice(FAULTS) if rng.random() < 0.3 else deterministic(call)

    provider.script = flaky
    result, steps = records.course(rwars(*match(turns=15)))
    assert steps == clean[1]
    billed = [line for line in records.lines("out", "failure") if line["usage"]]
    assert 0 < len(billed) == result["unanswered"] < len(records.lines("out", "failure"))
    costs = [sum(p["cost_usd"] for p in each["players"].values()) for each in (result, clean[0])]
    assert costs[0] - costs[1] == pytest.approx(sum(line["usage"]["cost_usd"] for line in billed))
    assert len(records.lines("out", "reply")) == paid
    assert len(records.lines("out", "failure")) == attempts.total() - paid > 10


@pytest.mark.parametrize("form", ["seconds", "date"])
def test_retry_after_is_honoured_and_is_no_part_of_the_deadline(rwars, match, provider, form):
    def limited():
        return error(
            429, "wait", retry_after=1.5 if form == "seconds" else formatdate(time.time() + 2.5)
        )

    provider.script = first_time(provider, ("ann", 2), limited)
    assert rwars(*match("--timeout", 1.2, turns=2)).code == 0
    refused, again = [call.at for call in provider.calls if call.key == ("ann", 2)]
    assert again - refused >= 1.45
    assert [line["kind"] for line in records.lines("out", "failure")] == ["rate_limit"]


@pytest.mark.parametrize(
    ("response", "problem", "fix"),
    [
        (error(401, "Incorrect API key"), "the key was refused", "check OPENAI_API_KEY"),
        (error(404, "No such model", "model_not_found"), "does not know this model", "right name"),
        (error(429, "Pay up", "insufficient_quota"), "credit is used up", "top up"),
        (error(400, "Nonsense"), "the request was rejected (Nonsense)", ""),
        (error(404, "No endpoints match your data policy"), "rejected (No endpoints match", ""),
        (error(403, "Your input was flagged"), "did not allow the request (Your input was", ""),
        (error(401, "key not allowed to access model"), "did not allow the request", ""),
        (
            error(413, "Request too large on tokens per minute (TPM)"),
            "a minute",
            "lower max_tokens",
        ),
        (error(429, "Tomorrow", retry_after=9000), "rate limit", "resume in 9000 s"),
    ],
)
def test_what_no_retry_can_mend_stops_at_once(rwars, match, provider, response, problem, fix):
    provider.script = lambda call: response if call.key == ("bob", 2) else "STAY"
    done = rwars(*match())
    assert done.stop().startswith("stopped: bob on openai/gpt-4o-mini: ")
    assert problem in done.stop() and fix in done.stop()
    assert [call.key for call in provider.calls].count(("bob", 2)) == 1
    assert (done.json["status"], done.json["turns"], done.json["winner"]) == ("stopped", 1, None)
    bob = done.json["players"]["bob"]
    assert (bob["rank"], bob["score"], bob["invalid"]) == (None, None, 0)


def test_a_local_server_that_is_not_running(rwars, match, closed_port):
    rwars.env["OLLAMA_API_BASE"] = f"http://127.0.0.1:{closed_port}"
    stop = rwars(*match("--model", "ollama/llama3.2")).stop()
    assert f"on ollama/llama3.2: nothing answers at 127.0.0.1:{closed_port}" in stop
    assert "start the server" in stop
    assert len(records.lines("out", "failure")) <= 9


def test_a_lasting_outage_stops_the_match_and_resume_finishes_it(rwars, match, provider):
    clean = records.course(rwars(*match(out="clean")))
    provider.script = lambda c: error(503, "down") if c.key == ("cy", 3) else deterministic(c)
    done = rwars(*match("--retry-for", 0.2, out="my run"))
    assert "cy on openai/gpt-4o-mini: the provider keeps failing (down)" in done.stop()
    assert done.err.endswith("rwars-agents resume 'my run'\n")
    provider.script = deterministic
    assert records.course(rwars("resume", "my run", "--json")) == clean
    assert set(Counter(call.key for call in provider.answered).values()) == {2}


def test_a_stop_keeps_the_replies_that_were_under_way(rwars, match, provider):
    def script(call):
        hold(lambda: len(provider.calls) >= 3)
        return error(401, "no") if call.warrior == "ann" else (time.sleep(0.5), "STAY")[1]

    provider.script = script
    with holding("the warriors were not all asked at once") as hold:
        rwars(*match()).stop()
    assert {line["player"] for line in records.lines("out", "reply")} == {"bob", "cy"}


def test_a_late_reply_is_retried_and_a_trickle_does_not_outlive_the_deadline(
    rwars, match, provider
):
    provider.script = first_time(provider, ("ann", 2), lambda: Say("DEFEND 1", trickle=0.3))
    assert rwars(*match("--timeout", 1, turns=2)).code == 0
    assert records.lines("out", "step")[1]["decisions"]["ann"]["action"] == "STAY"
    assert [line["kind"] for line in records.lines("out", "failure")] == ["late"]


def test_replies_that_are_always_late_stop_the_match_or_forfeit(rwars, match, provider):
    provider.script = lambda c: (
        provider.closing.wait() and HANG_UP if c.key == ("ann", 2) else "STAY"
    )
    unlimited = "it still waits for a reply that is late"
    done = rwars(*match("--timeout", 0.8, turns=3), or_else=unlimited)
    stop = done.stop()
    assert "ann on openai/gpt-4o-mini: 3 attempts ran out of time" in stop and "--timeout" in stop
    assert "resume out --timeout 60" in done.err
    resumed = rwars("resume", "out", "--on-timeout", "forfeit", "--json", or_else=unlimited)
    ann = resumed.json["players"]["ann"]
    assert (ann["rank"], ann["invalid"], ann["input_tokens"]) == (3, 0, 100)
    assert records.lines("out", "step")[1]["events"][0]["cause"] == "forfeit"
    assert [call.key for call in provider.calls].count(("ann", 2)) == 4
    assert rwars("replay", "out").code == 0


def test_time_spent_suspended_forfeits_nothing(rwars, match, provider, waits):
    waits.suspension = 0.2
    provider.script = first_time(provider, ("ann", 1), lambda: provider.closing.wait() and HANG_UP)
    process = rwars.start(*match("--timeout", 1, "--on-timeout", "forfeit", turns=1))
    process.until(lambda: len(provider.calls) == 3)
    process.signal(signal.SIGSTOP)
    time.sleep(1.5)
    process.signal(signal.SIGCONT)
    done = process.wait("it still waits for the call that it made before it was suspended")
    assert {player["rank"] for player in done.json["players"].values()} == {1}


def test_a_long_wait_is_announced_once(rwars, match, provider, waits):
    waits.noticeable_retries = 0.2
    provider.script = first_time(provider, ("ann", 1), lambda: error(429, "wait", retry_after=0.3))
    [warning] = rwars(*match(turns=1)).lines("warning")
    assert "openai/gpt-4o-mini is rate limited; waiting" in warning


def test_our_own_queue_is_no_part_of_the_deadline(rwars, provider, write):
    provider.script = lambda call: (time.sleep(0.2), "STAY")[1]
    entrants = ["-w", f"{write('a.md', 'x')}@openai/m"] * 8
    done = rwars(
        "run", *entrants, "--concurrency", 1, "--timeout", 1, "--max-turns", 1, "--out", "o"
    )
    assert (done.code, provider.most_at_once, records.lines("o", "failure")) == (0, 1, [])

"""Replies that take long: streams, timeouts, and attempts that are billed but bring nothing."""

import json
import signal
import time
from pathlib import Path

import pytest

from tests.support import records, streams
from tests.support.command import holding
from tests.support.provider import HANG_UP, Raw, Say, error

pytestmark = pytest.mark.slow

MINI = "openai/gpt-4o-mini"
SSE = {"content-type": "text/event-stream"}
APIS = [
    MINI,
    "openai/gpt-5-pro",  # the Responses API
    "anthropic/claude-haiku-4-5",
    "gemini/gemini-2.5-flash",
    "ollama/llama3.2",
    "hosted_vllm/m",
]


@pytest.fixture
def duel(rwars, provider, write, waits):
    for name in "ANTHROPIC", "GEMINI", "OLLAMA", "HOSTED_VLLM":
        rwars.env |= {f"{name}_API_BASE": provider.url, f"{name}_API_KEY": "made-up-key"}
    waits.slow_cut = 0.1
    write("w.md", "Rest.")

    def arguments(*more, model=MINI, turns=1):
        players = "-w", f"w.md@{model}", "-w", "bot:idle"
        return "run", *players, "--max-turns", turns, "--out", "out", "--json", *more

    return arguments


def listed(provider, **params):
    params = {"model": MINI, "api_base": provider.url} | params
    entries = [{"model_name": "house", "litellm_params": params}]
    Path("m.yaml").write_text(json.dumps({"model_list": entries}))
    return "--models", "m.yaml"


def after_a_wait(response):
    return lambda call: time.sleep(0.15) or response


def chunks(*deltas, finish="stop"):
    choices = [{"delta": delta} for delta in deltas] + [{"delta": {}, "finish_reason": finish}]
    events = [{"choices": [choice]} for choice in choices]
    return b"".join(streams.encoded("", event) for event in events).decode()


@pytest.mark.parametrize("model", APIS)
def test_a_reply_outlasts_a_gateway_that_cuts_a_silent_connection(rwars, duel, provider, model):
    provider.keep_connections_open()
    provider.longest_silence = 0.1
    text = "Line\u2028break \u00e9\U0001f916\nDEFEND 1"
    provider.script = lambda call: Say(text, reasoning="Let me see.", thinks=0.2)
    result = rwars(*duel(model=model)).json
    assert (result["status"], result["unanswered"], len(provider.calls)) == ("finished", 0, 1)
    [reply] = records.lines("out", "reply")
    facts = [reply[key] for key in ("text", "reasoning", "finish", "input_tokens", "output_tokens")]
    assert facts == [text, "Let me see.", "stop", 100, 10]


@pytest.mark.parametrize("model", APIS)
def test_half_a_stream_is_never_played_and_counts_as_a_call(rwars, duel, provider, model):
    kept = slice(1) if "pro" in model else slice(-3 if model in (MINI, "hosted_vllm/m") else -2)
    half = Say("DEFEND 1 0", events=kept)
    provider.script = lambda call: half if len(provider.calls) == 1 else "STAY"
    assert rwars(*duel(model=model)).json["unanswered"] == 1
    assert [line["text"] for line in records.lines("out", "reply")] == ["STAY"]
    assert "the stream ended before the reply did" in records.lines("out", "failure")[0]["message"]


def test_a_streams_parts_refusal_and_error_are_read(rwars, duel, provider):
    thinking = [{"type": "thinking", "thinking": [{"type": "text", "text": "Hmm."}]}]
    no_credit = {"error": {"message": "Insufficient credits", "code": 402}}
    bodies = [
        chunks({"content": thinking}, {"content": "MOVE "}, {"content": "east"}),
        chunks({"refusal": "I will "}, {"refusal": "not."}),
        "data: {oops\n\n",
        f"data: {json.dumps(no_credit)}\n\n",
    ]
    provider.script = lambda call: Raw(200, bodies[len(provider.calls) - 1], SSE)
    assert "credit is used up (Insufficient credits)" in rwars(*duel(turns=3)).stop()
    replies = [(r["text"], r["reasoning"], r["finish"]) for r in records.lines("out", "reply")]
    assert replies == [("MOVE east", "Hmm.", "stop"), ("I will not.", None, "refusal")]
    assert "garbled" in records.lines("out", "failure")[0]["message"]


@pytest.mark.parametrize(
    ("refused", "message"),
    [
        ("stream", "Your organization must be verified to stream this model."),
        ("stream_options", "Unrecognized request argument supplied: stream_options"),
    ],
)
def test_a_server_that_refuses_a_stream_is_asked_without(rwars, duel, provider, refused, message):
    provider.script = lambda call: error(400, message) if refused in call.body else "STAY"
    result = rwars(*duel("--max-cost", 1, turns=3)).json
    assert (result["status"], result["unanswered"], result["notes"]) == ("finished", 0, [])
    assert [call.is_streamed for call in provider.calls] == [True, False, False, False]


def test_a_stream_with_no_usage_is_used_once_a_whole_reply_has_been_cut(rwars, duel, provider):
    refusal, provider.longest_silence = error(400, "Extra input: stream_options"), 0.15
    provider.script = lambda c: refusal if "stream_options" in c.body else Say("STAY", thinks=0.2)
    assert rwars(*duel(turns=2)).json["unanswered"] == 1
    assert [call.is_streamed for call in provider.calls] == [True, False, True, True]


BILL = 'data: {"choices": [], "usage": {"prompt_tokens": 9, "completion_tokens": 1}}\n\n'


@pytest.mark.parametrize(
    ("response", "is_whole"),
    [
        (Raw(200, chunks({"content": "DEFEND 1"}) + BILL, {"content-type": "text/plain"}), True),
        (Raw(200, chunks({"content": "DEFEND 1"}) + BILL, SSE | {"content-length": 9999}), True),
        (Raw(200, chunks({"content": "DEFEND 1"}, finish=None) + "data: [DONE]\n\n", SSE), False),
    ],
    ids=["labelled as text", "broken after its end", "done but never finished"],
)
def test_a_stream_counts_only_if_the_reply_is_whole(rwars, duel, provider, response, is_whole):
    provider.script = lambda call: response if len(provider.calls) == 1 else "STAY"
    rwars(*duel())
    assert records.lines("out", "reply")[0]["text"] == ("DEFEND 1" if is_whole else "STAY")


def test_the_models_file_can_turn_streaming_off(rwars, duel, provider):
    done = rwars(*duel(*listed(provider, stream=False), model="house"))
    assert not (done.code or done.lines("warning") or provider.calls[0].is_streamed)


@pytest.mark.parametrize(
    "sections",
    [
        "model_list: [{model_name: house, litellm_params: {model: openai/m, timeout: 0.2}}]",
        "model_list: [{model_name: house, litellm_params: {model: openai/m}}]\n"
        "litellm_settings: {request_timeout: 0.2}",
    ],
)
def test_the_models_files_timeout_holds_unless_a_flag_gives_one(
    rwars, duel, provider, write, sections
):
    provider.script = lambda call: Say("STAY", thinks=0.6)
    done = rwars(*duel("--models", write("m.yaml", sections), model="house"))
    assert "3 attempts ran out of time (no reply in 0.2 s)" in done.stop()
    assert not done.lines("warning")
    assert rwars("resume", "out", "--timeout", 60, "--json").json["unanswered"] == 3


def test_a_forfeit_is_played_again_once_the_files_timeout_is_raised(rwars, duel, provider):
    provider.script = lambda call: Say("STAY", thinks=60 * (len(provider.calls) == 1))
    flags = "-w", "w.md@house", "--against", "bot:idle", "--matches", 1, "--max-turns", 1
    command = "eval", *flags, "--on-timeout", "forfeit", "--out", "out", "--json"
    results = [rwars(*command, *listed(provider, timeout=each)).json for each in (1, 1, 60)]
    assert [result["leaderboard"][0]["forfeits"] for result in results] == [1, 1, 0]
    assert len(provider.calls) == 2


BILLED = {
    "504": after_a_wait(error(504, "Gateway Timeout")),
    "524": after_a_wait(Raw(524, "<html>A timeout occurred</html>", {"content-type": "text/html"})),
    "reset in a 503": after_a_wait(error(503, "upstream disconnect/reset before headers")),
    "reset": after_a_wait(HANG_UP),
    "error in a 200": lambda call: Raw(200, {"error": {"message": "Upstream error", "code": 502}}),
    "late": lambda call: Say("STAY", thinks=60),
}


@pytest.mark.parametrize("fault", BILLED)
@pytest.mark.parametrize("cap", [("--max-calls", 1), ("--max-cost", 0.0001)])
def test_an_attempt_that_may_be_billed_counts_against_each_cap(rwars, duel, provider, fault, cap):
    provider.script = BILLED[fault]
    done = rwars(*duel(*cap, "--timeout", 1 if fault == "late" else 60))
    assert "is reached" in done.stop() and done.json["unanswered"] == 1
    assert done.json["players"]["w"]["cost_usd"] > 0 and "is an estimate" in done.json["notes"][0]
    assert "is reached" in rwars("resume", "out").stop() and len(provider.calls) == 1


@pytest.mark.parametrize("model", [MINI, "anthropic/claude-haiku-4-5"])
@pytest.mark.parametrize("fault", ["504", "reset"])
def test_a_slow_failure_is_tried_three_times(rwars, duel, provider, model, fault):
    provider.script = BILLED[fault]
    done = rwars(*duel(model=model))
    assert "3 attempts failed after a wait" in done.stop()
    assert len(provider.calls) == done.json["unanswered"] == 3


def test_an_unanswered_attempt_is_priced_as_the_replies_before_it(rwars, duel, provider):
    reply = Say("STAY", tokens=50_000)
    provider.script = lambda call: BILLED["504"](call) if len(provider.calls) == 2 else reply
    cost = rwars(*duel(turns=2)).json["players"]["w"]["cost_usd"]
    assert cost == pytest.approx(3 * (100 * 0.15e-6 + 50_000 * 0.6e-6))


@pytest.mark.parametrize("backend", [(), ("--workers", 2)])
def test_a_model_that_never_answers_has_few_calls_at_risk(rwars, duel, provider, backend):
    provider.script = lambda call: time.sleep(1.1) or error(504, "Gateway Timeout")
    done = rwars("eval", "hard", "-w", f"w.md@{MINI}", "--json", *backend)
    assert "may have been billed" in done.stop()
    assert len(provider.calls) == done.json["calls"] == done.json["unanswered"] <= 8
    assert done.json["cost_usd"] > 0


def test_one_that_gives_only_quick_errors_in_a_200_has_few_too(rwars, duel, provider, waits):
    waits.longest_pause = 0.01
    provider.script = BILLED["error in a 200"]
    assert "may have been billed" in rwars("eval", "hard", "-w", f"w.md@{MINI}").stop()
    assert 8 <= len(provider.calls) <= 16


def test_once_it_has_answered_it_gets_the_whole_concurrency(rwars, duel, provider):
    def script(call):
        hold(lambda: call is provider.calls[0] or len(provider.calls) == 28)
        return "STAY"

    provider.script = script
    flags = "--against", "bot:idle", "--matches", 28, "--max-turns", 1, "--max-cost", 1
    with holding("the calls after the first were not all made at once") as hold:
        done = rwars("eval", "-w", f"w.md@{MINI}", *flags)
    assert done.code == 0 and provider.most_at_once >= 20


def test_calls_in_flight_count_against_a_cap_in_dollars(rwars, duel, provider):
    provider.script = lambda call: Say("STAY", tokens=16_000, thinks=0.05)  # Nearly a cent each.
    done = rwars("run", *["-w", f"w.md@{MINI}"] * 30, "--max-cost", 0.05)
    assert "is reached" in done.stop() and len(provider.calls) == 6


def test_a_cheap_setting_does_not_set_the_price_of_a_dear_one(rwars, duel, provider, write):
    def script(call):
        return Say("STAY", tokens=16_000, thinks=0.3) if call.body["temperature"] else "STAY"

    provider.script = script
    cheap, dear = (write(f"{n}.md", f"---\ntemperature: {n}\n---\nRest.") for n in (0, 1))
    done = rwars("run", "-w", cheap, *["-w", dear] * 30, "--model", MINI, "--max-cost", 0.05)
    assert "is reached" in done.stop() and len(provider.calls) == 1 + 6


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGTERM])
def test_a_call_that_is_out_when_the_process_ends_counts(rwars, duel, provider, ending, waits):
    waits.long_call = 0.05
    waits.after_ctrl_c = 0
    provider.script = lambda call: Say("STAY", thinks=600 * (len(provider.calls) == 1))
    process = rwars.start(*duel("--max-calls", 1))
    process.until(lambda: provider.calls and records.lines("out", "waiting"))
    process.signal(ending)
    process.wait("it still waits for the call")
    assert "is reached" in rwars("resume", "out").stop() and len(provider.calls) == 1
    assert rwars("resume", "out", "--max-calls", 2, "--json").json["unanswered"] == 1


def test_a_log_says_how_long_calls_have_waited(rwars, duel, provider, waits):
    waits.before_a_progress_line = 2
    with holding("the log had said nothing of the call") as hold:
        provider.script = lambda call: hold() and "STAY"
        process = rwars.start(*duel())
        process.until_said("waiting")
    assert "1 call waiting, the longest for " in process.wait().err


def test_by_default_a_reply_may_take_over_a_minute(rwars, duel, provider):
    provider.longest_silence = 60
    provider.script = lambda call: Say("STAY", thinks=65)
    assert (rwars(*duel()).code, len(provider.calls)) == (0, 1)

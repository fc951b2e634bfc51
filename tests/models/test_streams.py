"""A streamed exchange ends exactly as the same one would unstreamed: reply, failure and bill."""

import json
from dataclasses import dataclass, field
from pathlib import Path

import pytest

from robotwars_agents import play
from tests.support import records, streams
from tests.support.provider import Raw, Say, completion, success

PATHS = {
    "openai/gpt-4o-mini": "/chat/completions",
    "groq/openai/gpt-oss-120b": "/chat/completions",
    "openrouter/openai/gpt-4o-mini": "/chat/completions",
    "hosted_vllm/m": "/chat/completions",
    "openai/gpt-5-pro": "/responses",
    "anthropic/claude-haiku-4-5": "/messages",
    "gemini/gemini-2.5-flash": ":generateContent",
    "ollama/m": "/api/chat",
}
CHAT, GROQ, OPENROUTER, VLLM, RESPONSES, ANTHROPIC, GEMINI, OLLAMA = PATHS
SSE = {"content-type": "text/event-stream"}
DONE = b"data: [DONE]\n\n"
PRICES = {"input_cost_per_token": 1e-6, "output_cost_per_token": 2e-6}
USAGE = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}
BILL = 100 * 1e-6 + 10 * 2e-6


@dataclass
class Case:
    """One exchange in both forms, and what its record line must hold."""

    model: str
    whole: Raw
    events: list
    expected: dict
    headers: dict = field(default_factory=lambda: SSE)

    @property
    def stream(self):
        path = PATHS[self.model]
        sent = [e if isinstance(e, bytes) else streams.encoded(path, e) for e in self.events]
        return Raw(200, b"".join(sent).decode(), self.headers)


def replied(text, finish="stop", reasoning=None, cost=BILL):
    return {"text": text, "finish": finish, "reasoning": reasoning, "cost_usd": cost}


def failed(kind, message="It went wrong", cost=None):
    return {"kind": kind, "message": message, "cost_usd": cost}


def usual(model, say, expected, **more):
    whole = success(PATHS[model], say)
    events = streams.pieces(PATHS[model], {"stream_options": {"include_usage": True}}, whole)
    return Case(model, Raw(200, whole), events, expected, **more)


def chunk(text=None, finish=None, index=0, key="content", **more):
    choice = {"index": index, "delta": {key: text} if text else {}, "finish_reason": finish}
    return {"id": "1", "model": "m-2026-01", "choices": [choice], **more}


def said(text, phase=None):
    parts = [{"type": "output_text", "text": text, "annotations": []}]
    message = {"type": "message", "id": text, "role": "assistant", "status": "completed"}
    return message | {"content": parts, "phase": phase}


def response(*output, **more):
    return success("/responses", Say("")) | {"output": list(output)} | more


def ending(whole):
    return {"type": f"response.{whole['status']}", "response": whole}


def error(**details):
    return {"error": {"message": "It went wrong", **details}}


OPENED = {"type": "response.created", "response": response(status="in_progress", usage=None)}
STARTED = usual(ANTHROPIC, Say("STAY"), {}).events[0]
ROLE = chunk("assistant", key="role")


def replies():
    for model in PATHS:
        thinking = Say("Caf\u00e9\u2028\nDEFEND 1", reasoning="Let me see.")
        yield (
            f"{model} replies",
            usual(model, thinking, replied(thinking.text, "stop", "Let me see.")),
        )
        cut_off = replied("DEFEND 1", "length")
        yield f"{model} is cut off", usual(model, Say("DEFEND 1", "length"), cut_off)
        mislabelled = {"content-type": "application/json"}
        yield (
            f"{model} is mislabelled",
            usual(model, Say("STAY"), replied("STAY"), headers=mislabelled),
        )


def chat_cases():
    stay, bill = completion("STAY", finish_reason="stop"), {"choices": [], "usage": USAGE}
    two = completion("DEFEND 1", finish_reason="stop")
    two.body["choices"].append(
        {"index": 1, "message": {"content": "MOVE east"}, "finish_reason": "length"}
    )
    mixed = [
        chunk("MOVE ", index=1),
        chunk("DEFEND "),
        chunk("1", "stop"),
        chunk("east", "length", 1),
    ]
    yield "two choices", Case(CHAT, two, [*mixed, bill, DONE], replied("DEFEND 1"))
    running = [
        chunk("ST", usage=USAGE | {"completion_tokens": 5}),
        chunk("AY", "stop", usage=USAGE),
    ]
    yield "running usage", Case(CHAT, stay, [*running, DONE], replied("STAY"))
    zeros = {"choices": [], "usage": dict.fromkeys(USAGE, 0)}
    yield (
        "zeros after the bill",
        Case(CHAT, stay, [chunk("STAY", "stop"), bill, zeros, DONE], replied("STAY")),
    )
    yield (
        "no finish reason",
        Case(CHAT, completion("STAY"), [chunk("STAY"), bill, DONE], replied("STAY")),
    )
    yield "one whole event", Case(CHAT, stay, [stay.body, DONE], replied("STAY"))
    indented = json.dumps(chunk("STAY", "stop", usage=USAGE), indent=1).replace("\n", "\ndata: ")
    events = [f"\ufeffdata: {indented}\n\n".encode(), DONE]
    yield "an event of many lines", Case(CHAT, stay, events, replied("STAY"))
    nothing = Raw(200, stay.body | {"choices": []})
    no_reply = failed("server", "the response held no reply", BILL)
    yield "no choices", Case(CHAT, nothing, [bill, DONE], no_reply)
    refusal = completion({"content": None, "refusal": "No."}, finish_reason="stop")
    events = [chunk("No.", "stop", key="refusal"), bill, DONE]
    yield "a refusal", Case(CHAT, refusal, events, replied("No.", "refusal"))
    for model in GROQ, OPENROUTER, VLLM, CHAT:
        whole = completion({"content": "STAY", "reasoning": "Hmm."}, finish_reason="stop")
        events = [
            chunk("Hmm.", key="reasoning"),
            chunk("STAY", "stop", x_groq={"usage": USAGE}),
            DONE,
        ]
        yield f"{model} reasons", Case(model, whole, events, replied("STAY", reasoning="Hmm."))


def responses_cases():
    answer = said("Action: DEFEND 1", "final_answer")
    done = {"type": "response.output_item.done", "output_index": 0, "item": answer}
    delta = {"type": "response.output_text.delta", "output_index": 0, "delta": "Action: DEFEND 1"}
    for name, events in {"items": [delta, done], "deltas": [delta]}.items():
        events = [OPENED, *events, ending(response())]
        yield (
            f"only {name}",
            Case(RESPONSES, Raw(200, response(answer)), events, replied("Action: DEFEND 1")),
        )
    thought = {"type": "reasoning", "id": "r", "summary": []}
    cut = {"status": "incomplete", "incomplete_details": {"reason": "max_output_tokens"}}
    fault = {"status": "failed", **error(code="server_error")}
    wholes = {
        "commentary": (
            response(said("Action: STAY", "commentary"), answer),
            replied("Action: DEFEND 1", reasoning="Action: STAY"),
        ),
        "commentary alone": (response(said("STAY", "commentary")), replied("STAY")),
        "two messages": (response(said("I rest."), said("STAY")), replied("I rest.\nSTAY")),
        "cut off in thought": (response(thought, **cut), replied("", "length")),
        "failed with a bill": (response(thought, **fault), failed("server", cost=BILL)),
        "failed with none": (response(**fault, usage=None), failed("server")),
    }
    for name, (whole, expected) in wholes.items():
        yield name, Case(RESPONSES, Raw(200, whole), [OPENED, ending(whole)], expected)
    whole, expected = wholes["failed with a bill"]
    events = [OPENED, delta, error(code="server_error") | {"type": "error"}, ending(whole)]
    yield "an error and then its bill", Case(RESPONSES, Raw(200, whole), events, expected)


def gemini_cases():
    usage = {"usageMetadata": {"promptTokenCount": 100, "totalTokenCount": 100}}
    blocked = {"promptFeedback": {"blockReason": "PROHIBITED_CONTENT"}} | usage
    unsafe = {"candidates": [{"finishReason": "SAFETY"}]} | usage
    for name, whole in {"a blocked prompt": blocked, "a blocked reply": unsafe}.items():
        yield name, Case(GEMINI, Raw(200, whole), [whole], replied("", "refusal", cost=100 * 1e-6))
    whole = success(":generateContent", Say("STAY"))
    other = {"index": 1, "content": {"parts": [{"text": "MOVE east"}]}, "finishReason": "STOP"}
    both = Raw(200, whole | {"candidates": [*whole["candidates"], other]})
    yield "two candidates", Case(GEMINI, both, [{"candidates": [other]}, whole], replied("STAY"))
    busy = error(code=503, status="UNAVAILABLE")
    events = [json.dumps(busy, indent=2).encode()]
    yield "an indented error", Case(GEMINI, Raw(503, busy), events, failed("server"))


def errors():
    """None of these is billed, since the model wrote nothing."""
    for status, kind, details in [
        (429, "rate_limit", {"type": "tokens", "code": "rate_limit_exceeded"}),
        (429, "rate_limit", {"type": "too_many_requests", "code": "no_capacity"}),
        (429, "quota", {"type": "insufficient_quota", "code": "insufficient_quota"}),
        (400, "request", {"type": "invalid_request_error", "code": "invalid_prompt"}),
        (400, "request", {"type": "invalid_request_error", "code": "a_new_policy"}),
        (400, "overflow", {"type": "invalid_request_error", "code": "context_length_exceeded"}),
        (401, "key", {"type": "invalid_request_error", "code": "invalid_api_key"}),
        (404, "model", {"type": "invalid_request_error", "code": "model_not_found"}),
        (500, "server", {"type": "server_error", "code": "server_error"}),
    ]:
        body, name = error(**details), details["code"]
        whole, expected = Raw(status, body), failed(kind)
        yield f"chat {name}", Case(CHAT, whole, [ROLE, body], expected)
        yield (
            f"error event {name}",
            Case(RESPONSES, whole, [OPENED, body | {"type": "error"}], expected),
        )
        events = [OPENED, ending(response(status="failed", usage=None, **body))]
        yield f"response.failed {name}", Case(RESPONSES, whole, events, expected)
    limited = error(code="rate_limit_exceeded")
    for name, event in {
        "a flat error": limited["error"] | {"type": "error"},
        "a named event": f"event: error\ndata: {json.dumps(limited['error'])}\n\n".encode(),
    }.items():
        yield name, Case(RESPONSES, Raw(429, limited), [event], failed("rate_limit"))
    for status, kind, name in [
        (529, "server", "overloaded_error"),
        (500, "server", "api_error"),
        (429, "rate_limit", "rate_limit_error"),
        (400, "request", "invalid_request_error"),
        (402, "quota", "billing_error"),
        (403, "forbidden", "permission_error"),
    ]:
        body = error(type=name) | {"type": "error"}
        yield name, Case(ANTHROPIC, Raw(status, body), [STARTED, body], failed(kind))
    body = error(code=429, status="RESOURCE_EXHAUSTED")
    yield "Gemini's limit", Case(GEMINI, Raw(429, body), [body], failed("rate_limit"))
    body = error(code=429)
    yield "OpenRouter's 200", Case(OPENROUTER, Raw(200, body), [body], failed("rate_limit"))
    body = {"error": "It went wrong"}
    yield "Ollama's error", Case(OLLAMA, Raw(500, body), [body], failed("server"))


CASES = dict([*replies(), *chat_cases(), *responses_cases(), *gemini_cases(), *errors()])


@pytest.fixture
def duel(write, provider):
    """Plays a turn, in which the provider gives this response and then rests."""

    def duel(model, first, out="out", max_turns=1, **params):
        provider.calls.clear()
        provider.script = lambda call: first if len(provider.calls) == 1 else "STAY"
        params |= {"model": model, "api_base": provider.url, "api_key": "made-up-key", **PRICES}
        entries = [{"model_name": "house", "litellm_params": params}]
        Path("m.yaml").write_text(json.dumps({"model_list": entries}))
        entrants = [write("w.md", "Rest."), "bot:idle"]
        return play(entrants, model="house", models="m.yaml", max_turns=max_turns, seed=1, out=out)

    return duel


def attempts(out):
    """The record's replies and failures, each with its bill beside its other fields."""
    lines = [line for line in records.lines(out) if line["type"] in ("reply", "failure")]
    unbilled = {"cost_usd": None}
    return [unbilled | line | (line.get("usage") or {}) | {"seconds": 0} for line in lines]


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_a_stream_ends_as_the_whole_response_would(duel, provider, case):
    plain = duel(case.model, case.whole, "plain", stream=False)
    assert not provider.calls[0].is_streamed
    streamed = duel(case.model, case.stream, "streamed")
    assert provider.calls[0].is_streamed
    first = attempts("streamed")[0]
    assert {key: first.get(key) for key in case.expected} == pytest.approx(case.expected)
    assert attempts("streamed") == attempts("plain")
    assert vars(streamed) | {"out": "plain"} == vars(plain)


LIMITED = error(code="rate_limit_exceeded")
UNFINISHED = {
    "running usage": (CHAT, [chunk("DEFEND ", usage=USAGE), chunk("1", usage=USAGE), DONE]),
    "the second choice alone": (CHAT, [chunk("DEFEND 1"), chunk("STAY", "stop", 1)]),
    "a limit after text": (CHAT, [chunk("DEFEND 1"), LIMITED]),
    "an unknown error": (CHAT, [error(code="something_new")]),
    "a gateway's error": (OPENROUTER, [error(code=502)]),
    "an error after thought": (
        RESPONSES,
        [OPENED, {"type": "response.output_item.added"}, LIMITED],
    ),
    "overloaded after text": (
        ANTHROPIC,
        [*usual(ANTHROPIC, Say("DEFEND 1"), {}).events[:3], error(type="overloaded_error")],
    ),
}


@pytest.mark.parametrize(("model", "events"), UNFINISHED.values(), ids=UNFINISHED)
def test_a_stream_that_may_have_been_worked_on_is_billed_and_not_played(duel, model, events):
    assert duel(model, Case(model, None, events, {}).stream).unanswered == 1
    failure, reply = attempts("out")
    assert (failure["cost_source"], reply["text"]) == ("estimate", "STAY")


@pytest.mark.parametrize("model", [CHAT, RESPONSES, ANTHROPIC, GEMINI, OLLAMA])
def test_a_connection_is_used_again(duel, provider, model):
    provider.keep_connections_open()
    duel(model, Say("STAY", lingers=0.01), max_turns=3)
    assert len(provider.calls) == 3 and len({call.port for call in provider.calls}) == 1


@pytest.mark.parametrize("model", [CHAT, RESPONSES, ANTHROPIC, OLLAMA])
def test_a_stream_that_is_held_open_after_its_end_is_played(duel, provider, model):
    provider.keep_connections_open()
    duel(model, Say("DEFEND 1", lingers=600), timeout=60)
    assert [attempt["text"] for attempt in attempts("out")] == ["DEFEND 1"]


@pytest.mark.parametrize("model", [CHAT, ANTHROPIC])
@pytest.mark.parametrize("variable", ["LITELLM_HTTP2", "DISABLE_AIOHTTP_TRANSPORT"])
def test_another_transport_is_streamed_too(duel, provider, monkeypatch, variable, model):
    monkeypatch.setenv(variable, "true")
    assert duel(model, "STAY").notes == [] and provider.calls[0].is_streamed


@pytest.mark.parametrize(("cost", "recorded"), [(0.25, 0.25), (0, None)])
def test_a_proxy_is_asked_for_a_streams_cost(provider, write, monkeypatch, cost, recorded):
    def script(call):
        is_asked = call.headers.get("x-litellm-include-cost-in-streaming-usage") == "true"
        events = [chunk("STAY", "stop", usage=USAGE | {"cost": cost if is_asked else None}), DONE]
        return Case(CHAT, None, events, {}, SSE | {"x-litellm-response-cost": "0"}).stream

    provider.script = script
    monkeypatch.setenv("LITELLM_PROXY_API_BASE", provider.url)
    result = play([write("w.md", "Rest."), "bot:idle"], model="litellm_proxy/m", max_turns=1)
    assert result.players["w"].cost_usd == recorded


def test_a_reply_that_goes_past_httpx_is_noted(duel, provider):
    [note] = duel("aiohttp_openai/m", "STAY").notes
    assert "did not pass through httpx" in note and not provider.calls[0].is_streamed


def test_ollama_is_told_to_refuse_a_prompt_that_does_not_fit(duel, provider):
    words = "the prompt is longer than the context length currently available to the model"
    result = duel(OLLAMA, Raw(400, {"error": words}))
    assert "does not fit the context" in result.reason
    assert (provider.calls[0].body["truncate"], provider.calls[0].body["shift"]) == (False, False)

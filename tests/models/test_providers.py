"""Each provider's own request and error shapes."""

import pytest

from tests.support import records
from tests.support.provider import Raw, Say

OPENAI, CLAUDE, GEMINI = (
    "openai/gpt-4o-mini",
    "anthropic/claude-haiku-4-5",
    "gemini/gemini-2.5-flash",
)
OLLAMA = "ollama/llama3.2"


def anthropic_error(status, kind, message):
    return Raw(status, {"type": "error", "error": {"type": kind, "message": message}})


def gemini_error(status, kind, message, *details):
    return Raw(
        status, {"error": {"code": status, "message": message, "status": kind, "details": details}}
    )


@pytest.fixture
def play(rwars, provider, write):
    for name in "ANTHROPIC", "GEMINI", "OLLAMA":
        rwars.env[f"{name}_API_BASE"] = provider.url
    rwars.env |= {"ANTHROPIC_API_KEY": "anthropic-key", "GEMINI_API_KEY": "gemini-key"}
    write("w.md", "---\ntemperature: 0.4\nmax_tokens: 50\nstop: END\n---\nBe bold.")

    def play(model):
        flags = ["--max-turns", 1, "--retry-for", 0, "--out", "out", "--json"]
        done = rwars("run", "-w", f"w.md@{model}", "-w", "bot:idle", *flags)
        assert done.contacted == {f"127.0.0.1:{provider.port}"}
        return done

    return play


def test_openai_request(play, provider):
    play(OPENAI)
    [call] = provider.calls
    assert call.headers["authorization"] == f"Bearer {provider.key}"
    assert call.settings == {
        "model": "gpt-4o-mini",
        "temperature": 0.4,
        "max_tokens": 50,
        "stop": ["END"],
    }
    assert [type(message["content"]) for message in call.body["messages"]] == [str, str]


def test_anthropic_request_marks_the_system_prompt_for_caching(play, provider):
    cost = play(CLAUDE).json["players"]["w"]["cost_usd"]
    [call] = provider.calls
    assert (call.path, call.headers["x-api-key"]) == ("/v1/messages", "anthropic-key")
    assert call.body["system"][0]["cache_control"] == {"type": "ephemeral"}
    assert (call.body["max_tokens"], call.body["stop_sequences"]) == (50, ["END"])
    assert cost == pytest.approx(100 * 1e-6 + 10 * 5e-6)


def test_gemini_request(play, provider):
    assert play(GEMINI).json["players"]["w"]["cost_usd"] > 0
    [call] = provider.calls
    assert call.path.endswith("/models/gemini-2.5-flash:streamGenerateContent?alt=sse")
    assert (call.headers["x-goog-api-key"], call.system[-8:]) == ("gemini-key", "Be bold.")
    assert call.body["generationConfig"]["temperature"] == 0.4


@pytest.mark.parametrize("model", [OPENAI, CLAUDE, GEMINI, OLLAMA])
def test_reasoning_usage_and_a_cut_off_reply(play, provider, model):
    provider.script = lambda call: Say("STAY", "length", reasoning="Hmm.")
    play(model)
    [reply] = records.lines("out", "reply")
    facts = [reply[key] for key in ("text", "reasoning", "finish", "input_tokens", "output_tokens")]
    assert facts == ["STAY", "Hmm.", "length", 100, 10]


QUOTA = "You exceeded your current quota, please check your plan and billing details."
PER_MINUTE = {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "7s"}
PER_DAY = {"violations": [{"quotaId": "GenerateRequestsPerDayPerProjectPerModel-FreeTier"}]}
TOKENS = "The input token count (9) exceeds the maximum number of tokens allowed (8)."
INVALID = "invalid_request_error"


@pytest.mark.parametrize(
    ("model", "response", "kind"),
    [
        (OPENAI, Raw(429, {"error": {"message": QUOTA}}), "quota"),
        (OPENAI, Raw(429, {"error": {"message": "Rate limit reached"}}), "rate_limit"),
        (OPENAI, Raw(400, {"error": {"message": "Only 'temperature' 1 is allowed"}}), "parameter"),
        (OPENAI, Raw(429, {"error": {"message": "Request too large for gpt"}}), "overflow"),
        (CLAUDE, anthropic_error(401, "authentication_error", "invalid x-api-key"), "key"),
        (CLAUDE, anthropic_error(404, "not_found_error", "model: claude"), "model"),
        (CLAUDE, anthropic_error(400, INVALID, "Your credit balance is too low"), "quota"),
        (CLAUDE, anthropic_error(400, INVALID, "prompt is too long: 9 tokens > 8"), "overflow"),
        (CLAUDE, anthropic_error(429, "rate_limit_error", "Too many requests"), "rate_limit"),
        (CLAUDE, anthropic_error(529, "overloaded_error", "Overloaded"), "server"),
        (GEMINI, gemini_error(400, "INVALID_ARGUMENT", "API key not valid."), "key"),
        (GEMINI, gemini_error(404, "NOT_FOUND", "models/x is not found"), "model"),
        (GEMINI, gemini_error(429, "RESOURCE_EXHAUSTED", QUOTA, PER_MINUTE), "rate_limit"),
        (GEMINI, gemini_error(429, "RESOURCE_EXHAUSTED", QUOTA, PER_DAY, PER_MINUTE), "quota"),
        (GEMINI, gemini_error(400, "INVALID_ARGUMENT", TOKENS), "overflow"),
        (GEMINI, gemini_error(503, "UNAVAILABLE", "The model is overloaded."), "server"),
        (GEMINI, Raw(200, "<html>"), "server"),
        (OLLAMA, Raw(404, {"error": "model 'llama3.2' not found"}), "model"),
    ],
    ids=lambda value: value.partition("/")[0] if isinstance(value, str) else "",
)
def test_errors_are_told_apart(play, provider, model, response, kind):
    provider.script = lambda call: response
    assert f"w on {model}: " in play(model).stop()
    failures = records.lines("out", "failure")
    assert (failures[0]["kind"], len(failures)) == (kind, len(provider.calls))

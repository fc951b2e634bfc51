from pathlib import Path

import pytest

from robotwars_agents import InputError
from robotwars_agents.models.calls.routes import resolve
from robotwars_agents.models.config.deployment import Deployment
from robotwars_agents.models.config.keys import Keys
from tests.support.provider import error


def test_dotenv_supplies_keys_and_nothing_else(rwars, match, provider, write, closed_port):
    elsewhere = f"http://127.0.0.1:{closed_port}"
    write(
        ".env",
        '\ufeffexport OPENAI_API_KEY="from-${HOME}"\r\n'
        f"OPENAI_BASE_URL={elsewhere}\r\nOTEL_EXPORTER_OTLP_ENDPOINT={elsewhere}\r\n",
    )
    rwars(*match(turns=1, out="environment-first"))
    del rwars.env["OPENAI_API_KEY"]
    done = rwars(*match(turns=1))
    sent = [call.headers["authorization"] for call in provider.calls]
    assert sent == [f"Bearer {provider.key}"] * 3 + ["Bearer from-${HOME}"] * 3
    assert done.contacted == {f"127.0.0.1:{provider.port}"}
    assert ".env: OPENAI_BASE_URL is ignored" in done.err


@pytest.mark.parametrize("address", ["127.0.0.1:1/v1", "http://[::1/v1", "http://127.0.0.1:99999"])
def test_a_malformed_address_is_bad_input(rwars, match, address):
    rwars.env |= {"OPENAI_API_BASE": address, "OLLAMA_API_BASE": address}
    assert "OPENAI_API_BASE should be an address like" in rwars.refusal(*match())
    assert "OLLAMA_API_BASE should be" in rwars.refusal(*match("--model", "ollama/m"))


def test_no_key_reaches_a_record_a_trace_or_an_error(rwars, match, provider):
    def echo(call):
        said = f"You sent {call.headers['authorization']}"
        return {1: said, 2: error(500, said)}[call.turn]

    provider.script = echo
    done = rwars(*match("--retry-for", 0))
    assert "You sent Bearer [redacted]" in done.stop()
    stored = [Path("out", name).read_text() for name in ("match.jsonl", "trace.jsonl")]
    assert all("[redacted]" in text for text in stored)
    assert provider.key not in "".join([done.out, done.err, *stored])


def test_a_key_pasted_with_a_stray_character_is_refused_without_being_shown(rwars, match):
    rwars.env["OPENAI_API_KEY"] = "“sk-0123456789”"
    refusal = rwars.refusal(*match())
    assert "OPENAI_API_KEY holds a character" in refusal and "0123" not in refusal


def test_nothing_but_the_provider_is_contacted(rwars, match, provider, closed_port):
    rwars.env |= {"LANGSMITH_TRACING": "true", "LANGSMITH_API_KEY": "k"}
    rwars.env["LANGSMITH_ENDPOINT"] = f"http://127.0.0.1:{closed_port}"
    assert rwars(*match()).contacted == {f"127.0.0.1:{provider.port}"}


@pytest.mark.parametrize(
    ("model", "litellm_name", "address"),
    [
        ("apfel/a", "openai/a", "http://127.0.0.1:11434/v1"),
        ("lms/a/b", "lm_studio/a/b", "http://127.0.0.1:1234/v1"),
        ("lm_studio/a", "lm_studio/a", "http://127.0.0.1:1234/v1"),
        ("ollama/a:7b", "ollama_chat/a:7b", "http://127.0.0.1:11434"),
    ],
)
def test_local_servers_have_an_address_and_get_no_real_key(
    monkeypatch, model, litellm_name, address
):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-0123456789")
    params = resolve(Deployment(model=model), Keys(pytest.fail)).deployment
    assert (params.model, params.api_base, params.api_key) == (litellm_name, address, "none")


@pytest.mark.parametrize(
    ("model", "variable"),
    [
        ("gemini/m", "GOOGLE_API_KEY"),
        ("together_ai/m", "TOGETHERAI_API_KEY"),
        ("sambanova/m", "SAMBANOVA_API_KEY"),
        ("anthropic/m", "ANTHROPIC_API_KEY"),
    ],
)
def test_a_key_counts_under_any_name_that_litellm_knows_and_no_other(monkeypatch, model, variable):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-0123456789")
    with pytest.raises(InputError, match="needs a key"):
        resolve(Deployment(model=model), Keys(pytest.fail))
    monkeypatch.setenv(variable, "theirs")
    assert resolve(Deployment(model=model), Keys(pytest.fail)).deployment.api_key in (
        "theirs",
        None,
    )


def test_an_empty_key_is_a_missing_one(rwars, match):
    rwars.env["OPENAI_API_KEY"] = ""
    assert "needs a key; export OPENAI_API_KEY" in rwars.refusal(*match())

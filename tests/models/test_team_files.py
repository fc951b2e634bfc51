"""Models files as teams keep them for their LiteLLM gateway."""

from collections import Counter
from contextlib import closing
from pathlib import Path

import pytest
import yaml

from robotwars_agents import InputError, compare, evaluate, play
from tests.support import records
from tests.support.provider import Provider, error

SHORT = {"against": "bot:idle", "max_turns": 1, "seed": 1}


@pytest.fixture
def gateway(provider, write):
    """A second server. The first stands for OpenAI, which no call here should reach."""
    write("w.md", "Rest.")
    with closing(Provider()) as server:
        server.script = lambda call: "STAY"
        yield server
    assert not provider.calls


@pytest.fixture
def entry(gateway):
    def entry(name="fast", model="openai/served", info=None, **params):
        params = {"model": model, "api_base": gateway.url} | params
        return {"model_name": name, "litellm_params": params, "model_info": info}

    return entry


def listed(*entries, **sections):
    Path("m.yaml").write_text(yaml.safe_dump({"model_list": list(entries), **sections}))
    return "m.yaml"


def duel(model, models, **options):
    return play(["w.md", "bot:idle"], model=model, models=models, **{"max_turns": 1} | options)


@pytest.mark.parametrize(
    ("pattern", "target", "asked", "sent"),
    [
        ("*", "*", "openai/gpt-4o", "gpt-4o"),
        ("*", "litellm_proxy/*", "team-model", "team-model"),
        ("openai/gpt-*", "openai/gpt-*", "openai/gpt-4o", "gpt-4o"),
        ("openai/*", "openai/*", "gpt-4o", "gpt-4o"),
        ("team-*", "openai/prod-*", "team-big", "prod-big"),
        ("fast", "openai/served", "openai/served", "served"),
    ],
)
def test_names_resolve_as_in_the_router(gateway, entry, pattern, target, asked, sent):
    assert duel(asked, listed(entry(pattern, target))).status == "finished"
    assert [call.body["model"] for call in gateway.calls] == [sent]


def test_an_alias_then_a_name_then_the_longest_wildcard_wins(gateway, entry):
    entries = entry("*", "openai/any"), entry("a-*", "openai/some"), entry("a-1", "openai/one")
    models = listed(*entries, router_settings={"model_group_alias": {"a-2": "a-1"}})
    for name in "b", "a-3", "a-1", "a-2":
        duel(name, models)
    assert [call.body["model"] for call in gateway.calls] == ["any", "some", "one", "one"]


def test_a_named_credential_gives_the_address_and_the_key(gateway, entry, monkeypatch):
    monkeypatch.setenv("TEAM", "team-secret")
    values = {"api_base": gateway.url, "api_key": "os.environ/TEAM"}
    named = entry(litellm_credential_name="team", api_base=None)
    credentials = [{"credential_name": "team", "credential_values": values}]
    duel("fast", listed(named, credential_list=credentials))
    assert gateway.calls[0].headers["authorization"] == "Bearer team-secret"
    with pytest.raises(InputError, match="credential_list has no 'team'"):
        duel("fast", listed(named))


def test_params_are_passed_on_and_no_secret_is_stored(rwars, gateway, entry, write):
    rwars.env |= {"TIER": "gold", "TEAM_TOKEN": "from-the-environment", "SEED": "7"}
    write("w.md", "---\ntop_p: 0.9\n---\nRest.")
    headers = {"x-team": "os.environ/TEAM_TOKEN", "x-api-key": "written-in-file", "x-x": "A1" * 9}
    body = {"route": {"tier": "os.environ/TIER"}, "sources": [{"token": "inside-the-body"}]}
    params = {"temperature": "0.3", "top_p": 0.1, "seed": "os.environ/SEED"}
    models = listed(entry(extra_headers=headers, extra_body=body, **params))
    entrants = "-w", "w.md@fast", "-w", "bot:idle"
    done = rwars("run", *entrants, "--models", models, "--max-turns", 2, "--out", "out")
    call = gateway.calls[1]
    assert call.settings == {
        **{"model": "served", "temperature": 0.3, "top_p": 0.9, "seed": 7},
        **{"route": {"tier": "gold"}, "sources": [{"token": "inside-the-body"}]},
    }
    secrets = [call.headers[name] for name in headers]
    assert secrets == ["from-the-environment", "written-in-file", "A1" * 9]
    stored = "".join(path.read_text() for path in Path("out").iterdir()) + done.out + done.err
    assert not [s for s in [*secrets, "gold", "inside-the-body"] if s in stored]


def test_a_thinking_budget_is_passed_on_and_a_proxys_budget_is_not(gateway, entry):
    duel("fast", listed(entry(thinking_budget=512, max_budget=5)))
    assert gateway.calls[0].body["thinking_budget"] == 512
    assert "max_budget" not in gateway.calls[0].body


def test_params_are_part_of_who_an_entrant_is(gateway, entry):
    def paid(**params):
        before = len(gateway.calls)
        evaluate("w.md@fast", models=listed(entry(**params)), matches=1, out="out", **SHORT)
        return len(gateway.calls) - before

    first = {"extra_body": {"k": 1}, "extra_headers": {"authorization": "Bearer first-secret"}}
    assert paid(**first) == paid(**first | {"extra_body": {"k": 2}}) == 1
    assert paid(**first | {"extra_headers": {"authorization": "Bearer other"}, "rpm": 900}) == 0
    models = listed(entry("a", **first), entry("b", extra_body={"k": 2}))
    result = compare("w.md@a", "w.md@b", models=models, max_pairs=1, **SHORT)
    assert result.differences == ["model: a -> b", "extra_body.k: 1 -> 2"]


def test_a_resume_with_other_params_is_refused(rwars, gateway, entry):
    duel("fast", listed(entry(seed=1)), max_turns=3, max_calls=1, out="out")
    refusal = rwars("resume", "out", "--models", listed(entry(seed=2))).refusal()
    assert "fast seed was 1 when play began, and is now 2" in refusal


@pytest.mark.parametrize(
    ("first", "second", "calls"),
    [
        ({}, {}, {"a": 2, "b": 2}),
        ({"weight": 3}, {"weight": 1}, {"a": 3, "b": 1}),
        ({"weight": 0}, {"weight": 1}, {"b": 4}),
        ({"order": 2}, {"order": 1}, {"b": 4}),
    ],
)
def test_repeated_names_are_one_pool(gateway, entry, first, second, calls):
    models = listed(entry(model="openai/a", **first), entry(model="openai/b", **second))
    duel("fast", models, max_turns=4)
    assert Counter(call.body["model"] for call in gateway.calls) == calls


def test_a_retry_goes_to_another_of_the_pool(gateway, entry):
    gateway.script = lambda call: error(503, "down") if call.body["model"] == "a" else "STAY"
    duel("fast", listed(entry(model="openai/a", order=1), entry(model="openai/b", order=2)))
    assert [call.body["model"] for call in gateway.calls] == ["a", "b"]


def test_an_entry_that_nobody_uses_is_never_an_error(gateway, entry, caplog):
    unused = [
        entry("a", rpm=0, api_base="os.environ/UNSET", input_cost_per_token=1, timeout=5),
        entry("b", litellm_credential_name="missing", api_bse="x"),
        {"model_name": "c"},
        {"name": "d"},
    ]
    models = listed(*unused, entry(), router_settings={"fallbacks": [{"a": ["b"]}]})
    assert duel("fast", models).status == "finished" and not caplog.messages


def test_base_model_sets_the_price(entry):
    models = listed(entry(model="hosted_vllm/ours", info={"base_model": "openai/gpt-4o"}))
    cost = duel("fast", models, max_cost=1).players["w"].cost_usd
    assert cost == pytest.approx(100 * 2.5e-6 + 10 * 10e-6)


@pytest.mark.parametrize(
    ("params", "sections", "key"),
    [
        ({"use_litellm_proxy": True}, {}, "use_litellm_proxy"),
        ({"azure_endpoint": "https://gateway.example"}, {}, "azure_endpoint"),
        ({"litellm_credentials_name": "team"}, {}, "litellm_credentials_name"),
        ({"auto_router_config": "{}"}, {}, "auto_router_config"),
        ({}, {"include": ["more.yaml"]}, "include"),
        ({}, {"router_settings": {"fallbacks": [{"fast": ["slow"]}]}}, "fallbacks"),
        ({}, {"litellm_settings": {"api_base": "https://gateway.example"}}, "api_base"),
        ({}, {"environment_variables": {"OPENAI_API_BASE": "x"}}, "OPENAI_API_BASE"),
    ],
)
def test_routing_that_would_not_be_followed_is_refused(entry, params, sections, key):
    with pytest.raises(InputError, match=rf"m\.yaml:\d+: .*{key}"):
        duel("fast", listed(entry(**params), **sections))


@pytest.mark.parametrize("name", ["gmi", "crusoe"])
def test_every_provider_that_litellm_routes_is_accepted(gateway, entry, name):
    with pytest.raises(InputError, match=f"export {name.upper()}_API_KEY"):
        duel(f"{name}/a/b", None)
    duel("fast", listed(entry(model="a/b", custom_llm_provider=name)))
    assert gateway.calls[0].body["model"] == "a/b"


def test_a_warrior_file_may_give_a_listed_name_with_spaces(gateway, entry, write):
    write("w.md", "---\nmodel: Big Model 4.5\n---\nRest.")
    assert duel(None, listed(entry("Big Model 4.5"))).status == "finished"


def test_a_listed_name_is_not_joined_to_its_provider(gateway, entry, write, monkeypatch):
    monkeypatch.setenv("NAME", "gpt-4o")
    write("w.md", "---\nprovider: openai\nmodel: gpt-4o\n---\nRest.")
    duel(None, listed(entry("os.environ/NAME")))
    assert len(gateway.calls) == 1


def test_a_name_that_matches_nothing_is_warned_of(rwars, entry):
    done = rwars("check", "w.md@lms/other", "--models", listed(entry()))
    assert "no entry matches lms/other" in done.lines("warning")[0]


def test_a_key_under_an_innocent_name_is_not_stored(gateway, entry, monkeypatch):
    keys = {"ACCESS": "short-pw", "TEAM_KEY_PROD": "plain words here", "TEAM": "sk-live-a1"}
    for name, value in keys.items():
        monkeypatch.setenv(name, value)
    headers = {"access": "os.environ/ACCESS", "config": '{"virtual":"abc-def-ghi-jkl"}'}
    body = {"a": "os.environ/TEAM_KEY_PROD", "b": "os.environ/TEAM"}
    duel("fast", listed(entry(extra_headers=headers, extra_body=body)), out="out")
    [call], stored = gateway.calls, Path("out/match.jsonl").read_text()
    assert [call.headers["access"], call.body["a"], call.body["b"]] == list(keys.values())
    assert not [secret for secret in [*keys.values(), "abc-def"] if secret in stored]


def test_a_warriors_token_limit_wins_under_either_name(gateway, entry, write):
    write("w.md", "---\nmax_tokens: 50\n---\nRest.")
    duel("fast", listed(entry(model="anthropic/claude-haiku-4-5", max_completion_tokens=4000)))
    assert [v for key, v in gateway.calls[0].body.items() if key.startswith("max_")] == [50]


def test_a_folder_from_before_params_were_passed_on_says_that_they_now_are(gateway, entry):
    duel("fast", listed(entry()), max_turns=2, max_calls=1, out="out")
    setup, *rest = records.lines("out")
    del setup["players"][0]["params"]
    records.rewrite("out", [setup | {"format": 1}, *rest])
    models = listed(entry(temperature=0.3, seed=1))
    result = duel("fast", models, max_turns=2, max_calls=2, out="out")
    assert result.status == "finished" and len(gateway.calls) == 2
    assert gateway.calls[1].settings.keys() == {"model", "seed", "temperature"}
    assert "is now sent seed and temperature" in result.notes[0]

"""Settings that a model refuses: the least is changed, and the result says what."""

import pytest

from robotwars_agents import compare, evaluate, match_graph, play
from tests.support import records
from tests.support.provider import error

NOT_BOTH = error(400, "`temperature` and `top_p` cannot both be specified for this model.")
SHORT = {"against": "bot:idle", "max_turns": 1, "seed": 1}


@pytest.fixture
def warrior(write, provider):
    provider.script = lambda call: "STAY"

    def warrior(name, *settings, model="openai/m", text="Rest."):
        return str(
            write(f"{name}.md", "\n".join(["---", f"model: {model}", *settings, "---", text]))
        )

    return warrior


def bodies(calls):
    return [{k: v for k, v in c.settings.items() if k != "model"} for c in calls]


def test_a_setting_that_a_refusal_only_mentions_is_kept(warrior, provider):
    sides = [
        warrior(
            effort, f"reasoning_effort: {effort}", "temperature: 0.4", model="openai/gpt-5-mini"
        )
        for effort in ("high", "low")
    ]
    result = compare(*sides, max_pairs=2, **SHORT)
    assert sorted(map(str, bodies(provider.calls))) == [
        str({"reasoning_effort": effort}) for effort in ("high", "high", "low", "low")
    ]
    assert (result.status, result.differences) == ("finished", ["reasoning_effort: high -> low"])
    assert [note.partition(",")[0] for note in result.notes] == [
        "A: high: temperature was not sent",
        "B: low: temperature was not sent",
    ]


def test_a_setting_that_was_tried_in_vain_is_sent_again(warrior, provider, monkeypatch):
    refusal = error(400, "reasoning_effort is not for this model; use temperature or top_p")
    provider.script = lambda call: refusal if "reasoning_effort" in call.body else "STAY"
    settings = "temperature: 0.4", "top_p: 0.5", "reasoning_effort: low"
    monkeypatch.setenv("HOSTED_VLLM_API_BASE", provider.url)
    play([warrior("w", *settings, model="hosted_vllm/m"), "bot:idle"], max_turns=2, out="out")
    assert bodies(provider.answered) == [{"temperature": 0.4, "top_p": 0.5}] * 2
    reply = records.lines("out", "reply")[0]
    assert reply["sent"] == {"model": "m", "temperature": 0.4, "top_p": 0.5}
    assert reply["adjusted"] == {"reasoning_effort": "dropped"}


def test_one_entrants_refusal_leaves_the_others_settings_alone(warrior, provider):
    provider.script = lambda c: NOT_BOTH if {"temperature", "top_p"} <= c.body.keys() else "STAY"
    entrants = [warrior("a", "temperature: 0.4", "top_p: 0.5"), warrior("b", "top_p: 0.9")]
    result = play(entrants, max_turns=2)
    sent = {
        c.warrior: body
        for c, body in zip(provider.answered, bodies(provider.answered), strict=True)
    }
    assert sent == {"a": {"temperature": 0.4}, "b": {"top_p": 0.9}}
    assert [note[:21] for note in result.notes] == ["a: top_p was not sent"]
    assert match_graph(entrants, max_turns=2).invoke({})["result"]["notes"] == result.notes


@pytest.mark.parametrize(
    "words",
    [
        "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.",
        "Use 'max_completion_tokens' instead of 'max_tokens'.",
    ],
)
def test_a_setting_is_renamed_where_the_provider_says_so(warrior, provider, words):
    rename = error(400, words)
    provider.script = lambda call: rename if "max_tokens" in call.body else "STAY"
    result = play([warrior("w", "max_tokens: 50"), "bot:idle"], max_turns=2)
    assert bodies(provider.calls) == [{"max_tokens": 50}, *[{"max_completion_tokens": 50}] * 2]
    assert result.notes == ["w: max_tokens was sent as max_completion_tokens."]


@pytest.mark.parametrize(
    "refusal",
    [
        error(400, "Unsupported value: 'messages[0].role' does not support 'system' here."),
        error(400, "Developer instruction is not enabled for models/gemma-3-27b-it"),
        error(500, "System role not supported"),
        error(400, "Conversation roles must alternate user/assistant/user/assistant/..."),
    ],
)
def test_with_no_system_role_the_rules_go_in_the_user_message(warrior, provider, refusal):
    provider.script = lambda c: refusal if c.body["messages"][0]["role"] == "system" else "STAY"
    result = play([warrior("w"), "bot:idle"], max_turns=1)
    first, second = provider.calls
    assert second.body["messages"] == [
        {"role": "user", "content": f"{first.system}\n\n{first.report}"}
    ]
    assert "no system role" in result.notes[0]


def test_if_the_only_difference_is_dropped_there_is_no_verdict(rwars, warrior, provider):
    sides = [warrior(f"t{n}", f"temperature: {n}", model="openai/gpt-5-mini") for n in (0.2, 1)]
    done = rwars("ab", *sides, "--against", "bot:idle", "--max-turns", 1, "--out", "out")
    assert "differ only in temperature, which was dropped" in done.stop()
    assert "Verdict" not in done.out and "resume" not in done.err
    paid = len(provider.calls)
    again = rwars("resume", "out", "--json")
    assert (again.stop(), again.json["pairs"], len(provider.calls)) == (done.stop(), 0, paid)
    assert rwars("replay", "out", "--json").json == again.json
    assert "differ only in temperature" in evaluate(sides, **SHORT).reason


def test_two_settings_that_reach_the_model_as_one_give_no_verdict(warrior, provider, monkeypatch):
    monkeypatch.setenv("OLLAMA_API_BASE", provider.url)
    sides = [warrior(e, f"reasoning_effort: {e}", model="ollama/qwen3") for e in ("high", "low")]
    result = compare(*sides, **SHORT)
    assert {call.body["think"] for call in provider.calls} == {True}
    assert (result.status, result.pairs) == ("stopped", 0) and "no difference" in result.reason


def test_entrants_that_still_differ_are_compared(warrior):
    a = warrior("a", "temperature: 0.2", model="openai/gpt-5-mini")
    b = warrior("b", model="openai/gpt-5-mini", text="Rest well.")
    result = compare(a, b, max_pairs=1, **SHORT)
    assert (result.status, len(result.notes)) == ("finished", 1)


def test_ollamas_reading_of_frequency_penalty_is_warned_of(rwars, warrior):
    done = rwars("check", warrior("w", "frequency_penalty: 0.5", model="ollama/llama3.2"))
    assert "repeat_penalty, where 1 is neutral" in done.lines("warning")[0]

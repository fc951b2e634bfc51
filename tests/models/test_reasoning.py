"""What reasoning models do: think aloud, run out of tokens, refuse parameters, overflow."""

import pytest

from robotwars_agents import Warrior, play
from tests.support import records
from tests.support.provider import Say, completion, deterministic, error

TOO_LONG = error(400, "This model's maximum context length is 99 tokens", "context_length_exceeded")


def test_reasoning_is_recorded_and_kept_from_the_parser(rwars, match, provider):
    provider.script = lambda call: {
        "ann": Say("DEFEND 1", reasoning="MOVE north"),
        "bob": Say("<think>MOVE north</think>DEFEND 1"),
        "cy": Say("MOVE north\n</think>\nDEFEND 1"),
    }[call.warrior]
    rwars(*match(turns=1))
    assert [line["reasoning"] for line in records.lines("out", "reply")] == ["MOVE north"] * 3
    [step] = records.lines("out", "step")
    assert {decision["action"] for decision in step["decisions"].values()} == {"DEFEND 1"}


def test_cut_off_empty_and_refused_replies(rwars, match, provider):
    provider.script = lambda call: {
        "ann": Say("DEFEND 1", "length"),
        "bob": Say(None),
        "cy": Say("STAY", "content_filter"),
    }[call.warrior]
    done = rwars(*match(turns=2))
    for step in records.lines("out", "step"):
        assert [d["invalid"] for d in step["decisions"].values()] == ["truncated", "empty", "empty"]
    [hint] = done.lines("warning")
    assert "ann on openai/gpt-4o-mini: a reply was cut off; raise max_tokens" in hint


def test_a_reply_past_the_limit_is_cut_and_truncated(rwars, match, provider):
    provider.script = lambda call: "STAY\n" * 300_000
    assert rwars(*match(turns=1)).json["players"]["ann"]["invalid"] == 1
    assert {len(line["text"]) for line in records.lines("out", "reply")} == {1_000_000}


def test_a_refused_parameter_is_dropped_with_one_warning_for_each_warrior(
    rwars, match, provider, write
):
    # LiteLLM itself refuses reasoning_effort for this model; the server refuses top_k.
    front = "model: openai/gpt-4o-mini\ntop_k: 5\nreasoning_effort: low\ntemperature: 0.2"
    for name in "ann", "bob", "cy":
        write(f"team/{name}.md", f"---\n{front}\n---\nx")
    refusal = error(400, "Unrecognized request argument supplied: top_k")
    provider.script = lambda call: refusal if "top_k" in call.body else "STAY"
    done = rwars(*match())
    assert [line.split()[4] for line in done.lines("warning: ann")] == ["reasoning_effort", "top_k"]
    assert [call.body["temperature"] for call in provider.answered] == [0.2] * 12
    assert len(provider.calls) <= 15


def test_overflow_drops_the_oldest_memory_and_resumes_alike(rwars, match, provider):
    provider.script = lambda c: TOO_LONG if c.report.count("- Turn") > 2 else deterministic(c)
    whole = records.course(rwars(*match(turns=6)))
    last = records.lines("out", "reply")[-1]
    assert "- Turn 4" in last["report"] and "- Turn 3" not in last["report"]
    assert last["reminders"] == 1
    assert [line["kind"] for line in records.lines("out", "failure")] == ["overflow"] * 9
    rwars(*match("--max-calls", 13, turns=6, out="broken")).stop()
    assert records.course(rwars("resume", "broken", "--max-calls", 99, "--json")) == whole


def test_overflow_with_no_memory_left_stops_the_match(rwars, match, provider):
    provider.script = lambda call: TOO_LONG if call.key == ("ann", 4) else "STAY"
    assert "does not fit the context even with no memory" in rwars(*match()).stop()
    assert [c.report.count("- Turn") for c in provider.calls if c.key == ("ann", 4)] == [3, 2, 1]


def test_reask_gives_the_reason_and_then_gives_up(rwars, match, provider):
    provider.script = lambda call: {
        "ann": "STAY" if "points must be from 1 to your life, 100" in call.report else "DEFEND 0",
        "bob": "never",
        "cy": "STAY",
    }[call.warrior]
    players = rwars(*match("--reask", 2, turns=1)).json["players"]
    counts = {
        name: (p["decisions"], p["invalid"], p["input_tokens"]) for name, p in players.items()
    }
    assert counts == {"ann": (1, 0, 200), "bob": (1, 1, 300), "cy": (1, 0, 100)}
    assert rwars("replay", "out").code == 0


@pytest.mark.parametrize(
    ("reply", "reask", "calls", "invalid_rate"),
    [
        ("I will rest.", None, 4, 0),
        ("STAY\nDEFEND 5", None, 4, 0),
        ("DEFEND 0", None, 2, 1),
        ("", None, 2, 1),
        ("I will rest.", 0, 2, 1),
        ("DEFEND 0", 1, 4, 0),
    ],
)
def test_by_default_only_an_unreadable_reply_is_asked_again(
    rwars, write, provider, reply, reask, calls, invalid_rate
):
    provider.script = lambda call: "STAY" if "Your previous reply" in call.report else reply
    flags = "-w", f"{write('a.md', 'Go.')}@openai/m", "--matches", 1, "--max-turns", 2, "--out", "o"
    flags += () if reask is None else ("--reask", reask)
    [card] = rwars("eval", *flags, "--against", "bot:idle", "--json").json["leaderboard"]
    assert (len(provider.calls), card["invalid_rate"]) == (calls, invalid_rate)
    assert card["reask_rate"] == 1 - invalid_rate
    assert ("Asked again" in rwars("replay", "o").out) == (not invalid_rate)


def test_a_refusal_is_called_one(provider):
    provider.script = lambda call: completion("I cannot play.", finish_reason="content_filter")
    play([Warrior("Go.", model="openai/m"), "bot:idle"], max_turns=1, out="out")
    decision = records.lines("out", "step")[0]["decisions"]["warrior"]
    assert (decision["invalid"], decision["why"]) == ("empty", "the model refused to answer")

"""A stored match is reused only while it still holds, and a finished result is never lost."""

import json
import shutil
from contextlib import closing
from pathlib import Path

import pytest

from tests.support.provider import Provider, Say, error

pytestmark = pytest.mark.slow

SHORT = "--against", "bot:idle", "--max-turns", 2, "--matches", 2, "--json"
HOUSE = "-w", "w.md@house", "--models", "m.yaml", *SHORT
MINI = "openai/gpt-4o-mini"


@pytest.fixture(autouse=True)
def listed(provider, write):
    provider.script = lambda call: "STAY"
    for name in "w", "c":
        write(f"{name}.md", f"You are {name}.")

    def listed(*more, **params):
        first = {"model": "openai/served", "api_base": provider.url} | params
        pool = zip(["house", "other"], [first, *(first | each for each in more)], strict=False)
        entries = [{"model_name": name, "litellm_params": each} for name, each in pool]
        Path("m.yaml").write_text(json.dumps({"model_list": entries}))

    listed()
    return listed


@pytest.fixture
def junk():
    with closing(Provider()) as server:
        server.script = lambda call: "DEFEND 0"
        yield server


def price(dollars):
    return {"input_cost_per_token": 0, "output_cost_per_token": dollars / 10}


def test_a_cache_is_not_shared_with_another_server(rwars, listed, provider, junk):
    assert [rwars("eval", *HOUSE, "--cache", "cache").json["calls"] for _ in "12"] == [4, 0]
    listed(api_base=junk.url)
    assert rwars("eval", *HOUSE, "--cache", "cache").json["leaderboard"][0]["invalid_rate"] == 1
    listed(api_base=f"{provider.url}/")
    assert rwars("eval", *HOUSE, "--cache", "cache").json["calls"] == 0
    assert not [path for path in Path("cache").rglob("*.jsonl") if "127.0.0" in path.read_text()]


@pytest.mark.parametrize(
    ("place", "name", "calls"),
    [
        ("extra_body", "routing_key", 4),
        ("extra_headers", "x-portkey-virtual-key", 4),
        ("extra_headers", "x-api-key", 0),
    ],
)
def test_a_key_that_chooses_the_server_counts_and_a_credential_does_not(
    rwars, listed, place, name, calls
):
    for value in "first", "second":
        listed(**{place: {name: value}})
        result = rwars("eval", *HOUSE, "--cache", "cache").json
    assert result["calls"] == calls


def test_an_address_from_the_environment_counts_too(rwars, junk):
    command = "eval", "-w", f"w.md@{MINI}", *SHORT, "--cache", "cache"
    rwars(*command)
    rwars.env["OPENAI_API_BASE"] = junk.url
    assert rwars(*command).json["calls"] == len(junk.calls) == 4


@pytest.mark.parametrize("cap", [3, 99], ids=["resumed", "repeated"])
def test_a_folder_follows_a_moved_server_and_says_so(rwars, listed, junk, cap):
    assert not rwars("eval", *HOUSE, "--out", "out", "--max-calls", cap).json["notes"]
    listed(api_base=junk.url)
    again = ("resume", "out", "--json") if cap == 3 else ("eval", *HOUSE, "--out", "out")
    for command in (*again, "--max-calls", 99), ("replay", "out", "--json"):
        assert "house: its address changed after play began" in rwars(*command).json["notes"][-1]
    assert len(junk.calls) == (cap == 3)


def test_replies_from_two_snapshots_are_noted(rwars, provider):
    provider.script = lambda call: Say("STAY", model=f"m-{1 + (len(provider.calls) > 2)}")
    assert rwars("eval", *HOUSE).json["notes"] == [
        "w: its replies came from 2 snapshots (m-1, m-2)."
    ]


def test_a_setting_that_is_named_like_an_address_is_a_setting(rwars, listed):
    for base in "old", "new":
        listed(extra_body={"knowledge_base": base})
        result = rwars("eval", *HOUSE, "--out", "out", "--cache", "cache").json
        assert (result["calls"], result["reused"]["matches"], result["notes"]) == (4, 0, [])


@pytest.mark.parametrize(
    ("front", "script", "is_shared"),
    [
        ("", lambda call: Say("STAY", "length"), False),
        ("max_tokens: 10", lambda call: Say("STAY", "length"), True),
        ("top_p: 0.5", lambda call: error(400, "top_p") if "top_p" in call.body else "STAY", False),
    ],
    ids=["cut off by the server", "cut off by its own limit", "a setting dropped"],
)
def test_a_match_that_the_server_altered_is_not_shared(
    rwars, provider, write, front, script, is_shared
):
    write("w.md", f"---\n{front}\n---\nRest.")
    provider.script = script
    rwars("eval", *HOUSE, "--cache", "cache")
    assert rwars("eval", *HOUSE, "--cache", "cache").json["reused"]["matches"] == 2 * is_shared


@pytest.mark.parametrize("reuse", [("--cache", "cache"), ("--out", "out")])
def test_reused_matches_are_compared_at_todays_prices(rwars, listed, provider, reuse):
    command = "eval", "-w", "w.md", "--model", "house", "--model", "other", *HOUSE[2:], *reuse
    command += "--max-cost", "inf"
    listed({"model": "openai/b"} | price(2), **price(1))
    assert rwars(*command).json["sweep"]["best_value"] == "w@house"
    listed({"model": "openai/b"} | price(2), **price(3), cache_read_input_token_cost=0)
    result = rwars(*command).json
    assert (result["sweep"]["best_value"], len(provider.calls)) == ("w@other", 8)
    assert [card["cost_per_match"] for card in result["leaderboard"]] == pytest.approx([4, 6])


def test_a_resume_takes_a_begun_match_from_the_cache(rwars, provider):
    rwars("eval", *HOUSE, "--cache", "cache")
    assert rwars("eval", *HOUSE, "--out", "out", "--max-calls", 1).stop()
    result = rwars("resume", "out", "--cache", "cache", "--json").json
    assert (result["status"], result["reused"]["matches"], len(provider.calls)) == (
        "finished",
        2,
        5,
    )


@pytest.mark.parametrize(
    "command",
    [
        ("eval", "-w", "w.md", *SHORT),
        ("ab", "w.md", "c.md", *SHORT[:2], "--max-turns", 1, "--seed", 1, "--margin", 0.5),
    ],
)
def test_a_run_that_is_all_in_the_cache_needs_no_key(rwars, provider, command):
    command = *command, "--model", MINI, "--cache", "cache", "--json"
    first, paid = rwars(*command).json, len(provider.calls)
    del rwars.env["OPENAI_API_KEY"]
    again = rwars(*command).json
    assert (again["matches"], again["calls"], len(provider.calls)) == (first["matches"], 0, paid)
    assert rwars(*command, "--dry-run").json["calls"] == 0
    assert "needs a key" in rwars(*command, "--life", 7).err


@pytest.mark.parametrize("front", ["", "model: openai/gpt-4o"])
def test_a_newcomer_plays_the_folders_model(rwars, provider, write, front):
    rwars("eval", "-w", "w.md", "--model", MINI, *SHORT, "--out", "out")
    rwars.env["RWARS_MODEL"] = "openai/gpt-4.1"
    assert (
        rwars("eval", "--add", "-w", write("c.md", f"---\n{front}\n---\nGo."), "--out", "out").code
        == 0
    )
    assert {call.body["model"] for call in provider.calls} == {"gpt-4o-mini"}


def test_a_newcomer_among_several_models_must_name_one(rwars):
    rwars("eval", "-w", f"w.md@{MINI}", "-w", "w.md@openai/gpt-4o", *SHORT, "--out", "out")
    assert "give --model" in rwars("eval", "--add", "-w", "c.md", "--out", "out").refusal()


def shown(rwars):
    """What each reader says of the folder."""
    assert rwars("view", "out", "--html", "page.html").err.count("\n") == 1
    page = Path("page.html").read_text().partition('id="data">')[2].partition("</script>")[0]
    return (
        rwars("export", "out", "--as", "decisions").out.count("\n"),
        rwars("export", "out", "--as", "markdown").out.partition("\n\n")[0],
        rwars("explain", "out", "--json").json["matches"],
        json.loads(page)["report"]["evidence"][0]["data"]["rows"],
    )


@pytest.mark.parametrize("newer", ["addition", "edit", "replayed forfeits"])
def test_a_finished_result_stays_until_a_newer_one_is_finished(rwars, provider, write, newer):
    is_late = newer == "replayed forfeits"
    provider.script = lambda call: Say("STAY", thinks=60 * (is_late and len(provider.calls) == 1))
    command = "eval", *HOUSE, "--on-timeout", "forfeit", "--out", "out"
    rwars(*command, "--timeout", 0.5 if is_late else 60)
    before = shown(rwars)
    if newer == "edit":
        write("w.md", "You are new.")
    if newer == "addition":
        command = "eval", "--add", "-w", "c.md", "--out", "out"
    assert rwars(*command, "--max-calls", 1, "--timeout", 60).stop()
    assert shown(rwars) == before
    assert "last finished result" in rwars("explain", "out").out
    assert rwars("resume", "out", "--max-calls", 99).code == 0
    assert "last finished result" not in rwars("explain", "out").out


def test_a_leaderboard_is_not_replaced_without_a_word(rwars):
    rwars("eval", "-w", "bot:ghost", "-w", "bot:sniper", *SHORT, "--out", "out")
    assert "give --add" in rwars.refusal("eval", "-w", "bot:hunter", *SHORT, "--out", "out")
    notes = rwars("eval", "-w", "bot:ghost", *SHORT, "--out", "out").json["notes"]
    assert notes[0].startswith("This replaces a leaderboard that also had sniper.")


def test_the_same_warrior_on_another_model_replaces_one_with_a_word(rwars):
    for model in MINI, "openai/gpt-4o":
        notes = rwars("eval", "-w", "w.md", "--model", model, *SHORT, "--out", "out").json["notes"]
    assert notes[0].startswith(f"This replaces a leaderboard that also had w on {MINI}.")


def test_a_warrior_that_left_the_baseline_is_named_and_fails_a_requirement(rwars):
    rwars("eval", "-w", "bot:ghost", "-w", "bot:sniper", *SHORT, "--out", "base")
    command = "eval", "-w", "bot:ghost", *SHORT, "--baseline", "base"
    done = rwars(*command)
    assert (done.code, done.json["notes"]) == (
        0,
        ["sniper is in the baseline, but is not entered."],
    )
    done = rwars(*command, "--require", "not-worse")
    assert done.code == 3 and done.json["failed_gates"][-1].startswith("sniper is in the baseline")


def test_an_export_never_damages_a_file(rwars, write):
    rwars("eval", "-w", "bot:ghost", *SHORT, "--out", "out")
    Path("baseline").mkdir()
    own = [Path(shutil.copy(f"out/{name}", "baseline")) for name in ("summary.json", "results.csv")]
    own += [path for path in Path("out").rglob("*") if path.is_file()]
    for path in own:
        assert "own file" in rwars.refusal("export", "out", "--as", "chat", "--to", path)
    kept = write("exports/kept.csv", "An earlier export.")
    assert rwars("export", "out", "--as", "chat", "--to", kept, file_size_limit=999).code == 2
    for record in Path("out").rglob("match.jsonl"):
        record.write_text(record.read_text().replace('"turn":2', '"turn":9'))
    assert rwars("export", "out", "--as", "decisions", "--to", kept).code == 1
    assert (kept.read_text(), [*kept.parent.iterdir()]) == ("An earlier export.", [kept])

import json
from pathlib import Path

import pytest

from robotwars_agents import compare
from robotwars_agents.experiment.schedule import Schedule
from tests.support import records
from tests.support.designs import comparison

# This board is too small for the expert, so the scores are raw and exact.
SHORT = "--against", "bot:idle", "--max-turns", 1, "--size", "3x3", "--seed", 1, "--out", "out"


@pytest.fixture
def sides(write, provider):
    """`old.md` shoots itself at once, and `new.md` rests."""
    write("old.md", "---\nmodel: openai/gpt-4o-mini\n---\nBe brave.\nBe reckless.")
    write("new.md", "---\nmodel: openai/gpt-4o-mini\ntemperature: 0.2\n---\nBe brave.\nBe careful.")

    def script(call):
        square = call.report.split("column ")[1].split(" (")[0].replace(" row ", "")
        return f"ATTACK {square} 100" if "reckless" in call.system else "STAY"

    provider.script = script


@pytest.fixture
def compared(once, rwars, sides, provider):
    """A comparison of the two sides in `out`, and how many calls it made."""

    def make():
        done = rwars("ab", "old.md", "new.md", *SHORT, "--fail-if-worse")
        return done, len(provider.calls)

    return once(make)


def test_from_two_files_to_a_verdict(compared):
    done, _ = compared
    assert done.code == 0
    assert "Verdict: B (new) is better.\nB minus A is +0.500 after 13 pairs" in done.out
    assert ["Shoots", "itself", "100.0%", "0.0%", "-100.0%"] in map(str.split, done.out.split("\n"))


def test_it_begins_with_what_differs_between_the_sides(compared):
    done, _ = compared
    assert done.err.startswith(
        "From A to B:\n  personality:\n    - Be reckless.\n    + Be careful.\n"
        "  temperature: unset -> 0.2\n"
    )


def test_the_summary_has_the_difference_and_what_it_took(compared):
    _, calls = compared
    result = json.loads(Path("out/summary.json").read_text())
    assert 0 < result["interval"][0] < result["difference"] == 0.5 < result["interval"][1]
    assert (result["status"], result["matches"]) == ("finished", 26)
    assert result["calls"] == calls <= 2 * (13 + 7)


def test_the_widest_pair_has_one_start_and_can_be_replayed(compared, rwars):
    done, _ = compared
    result = json.loads(Path("out/summary.json").read_text())
    a, b = (records.lines(Path("out", f))[0] for f in result["widest_pairs"][0]["folders"])
    folder = done.out.split("and B 0.50")[1].split()[1]
    assert "B: new is called player-" in rwars("replay", folder).err
    assert (a["start"], a["scored"]) == (b["start"], b["scored"])


def test_a_finished_comparison_costs_nothing_more(rwars, sides, provider):
    first = rwars("ab", "old.md", "new.md", *SHORT, "--concurrency", 1, "--json").json
    calls = len(provider.calls)
    assert rwars("ab", "old.md", "new.md", *SHORT, "--json").json == first
    assert rwars("resume", "out", "--json").json == first
    assert len(provider.calls) == calls


def test_fail_if_worse(rwars, sides):
    done = rwars("ab", "new.md", "old.md", *SHORT, "--fail-if-worse", "--json")
    assert (done.code, done.json["verdict"], done.json["difference"]) == (3, "a", -0.5)
    assert rwars("ab", "new.md", "old.md", *SHORT).code == 0


def test_a_warrior_against_itself_is_played_twice_and_found_equivalent(rwars, sides, provider):
    done = rwars("ab", "new.md", "new.md", *SHORT, "--margin", 0.3, "--json")
    assert (done.json["verdict"], done.json["difference"]) == ("equivalent", 0)
    assert len(provider.calls) >= 2 * done.json["pairs"] and "Nothing differs" in done.err


def test_inconclusive_says_how_many_more_and_goes_on_from_there(rwars, sides, provider):
    arguments = "ab", "old.md", "new.md", *SHORT[:6], "--out", "out", "--json"
    done = rwars(*arguments, "--max-pairs", 5)
    assert (done.code, done.json["verdict"], done.json["pairs"]) == (0, "inconclusive", 5)
    assert done.json["pairs_to_go"] == 8 and "--out out --max-pairs 13" in done.err
    more = rwars(*arguments, "--max-pairs", 13).json
    assert (more["verdict"], more["seed"], len(provider.calls)) == ("b", done.json["seed"], 26)


def test_a_stopped_comparison_resumes_to_the_same_verdict(rwars, sides):
    stopped = rwars("ab", "old.md", "new.md", *SHORT, "--max-calls", 7, "--json")
    assert stopped.stop() and stopped.json["verdict"] == "inconclusive"
    resumed = rwars("resume", "out", "--max-calls", 99, "--json").json
    assert (resumed["status"], resumed["verdict"], resumed["pairs"]) == ("finished", "b", 13)


def test_models_and_rules_can_be_what_is_compared(rwars, sides, provider, write):
    done = rwars("ab", "new.md@openai/x", "new.md@openai/y", *SHORT, "--max-pairs", 1, "--json")
    assert done.json["differences"] == ["model: openai/x -> openai/y"]
    assert len({(call.system, call.report) for call in provider.calls}) == 1
    provider.calls.clear()
    rules = "--rules", write("long.md", "Play well."), "--rules-b", write("short.md", "Win.")
    done = rwars("ab", "new.md", "new.md", *rules, *SHORT, "--max-pairs", 1, "--json")
    assert done.json["differences"] == ["rules:\n  - Play well.\n  + Win."]
    assert {call.system[:4] for call in provider.calls} == {"Play", "Win."}


def test_an_edit_at_the_end_of_a_long_paragraph_is_shown(write):
    old, new = (write(f"{verb}.md", "Be calm. " * 99 + f"Then {verb}.") for verb in ("run", "hide"))
    design = comparison(old, new, max_pairs=1)
    assert design.differences == ["personality:\n  - Then run.\n  + Then hide."]


def test_an_embedded_side_is_flagged_and_both_get_the_same_report(write):
    write("w.md", "x")
    design = comparison("w.md", "w.md@openai/m", max_pairs=1)
    [[a, b]] = Schedule(design).rounds()
    small, large = (next(s for s in f.seats.values() if s.scored).entrant.player for f in (a, b))
    assert (small.edition, small.memory) == (large.edition, large.memory) == ("brief", 0)
    assert "Only A is held to a grammar" in design.notes[0]


@pytest.mark.parametrize(
    ("arguments", "problem"),
    [
        (["team", "bot:idle"], "team: holds 3 warriors; name one of its files"),
        (["bot:idle"], "Missing argument"),
        (["bot:idle", "bot:ghost", "--margin", 0], "--margin should be greater than 0"),
        (["bot:idle", "bot:ghost", "--max-pairs", 0], "--max-pairs should be greater"),
        (["bot:idle", "bot:ghost", "--against", "gone"], "gone: there is no such folder"),
        (["bot:idle", "bot:ghost", "--rules-b", "team/ann.md"], "--rules-b: B is a bot"),
    ],
    ids=range(6),
)
def test_bad_input(rwars, match, arguments, problem):
    assert problem in rwars.refusal("ab", *arguments)


@pytest.mark.slow
def test_compare_does_the_same(rwars):
    result = compare("bot:porcupine", "bot:hunter", seed=2, life=20, max_turns=30)
    flags = "--seed", 2, "--life", 20, "--max-turns", 30, "--json"
    printed = rwars("ab", "bot:porcupine", "bot:hunter", *flags).json
    assert [result.verdict, result.pairs, list(result.interval)] == [
        printed[key] for key in ("verdict", "pairs", "interval")
    ]
    assert (result.verdict, result.out) == ("b", None)


@pytest.mark.slow
def test_a_suite_gives_the_settings_and_the_opponents(rwars):
    bots = "ab", "bot:idle", "bot:sniper", "--max-pairs", 12, "--seed", 1
    done = rwars(*bots, "--suite", "hard", "--life", 7, "--out", "out", "--json")
    design = json.loads(Path("out/evaluation.jsonl").read_text())
    assert design["settings"] == {"width": 5, "height": 5, "life": 7, "max_turns": 30}
    assert {"champion", "sweeper"} <= set(done.json["a"]["matchups"])
    assert rwars(*bots, "--life", 7, "--json").json["a"] == done.json["a"]


def test_a_suite_names_the_game_and_must_have_opponents(rwars):
    result = compare("bot:random", "bot:chaser", suite="botbattle", max_pairs=1)
    assert (result.game, result.pairs) == ("botbattle", 1)
    refusal = rwars("ab", "bot:idle", "bot:idle", "--suite", "tournament").refusal()
    assert "--suite: a tournament has no opponents" in refusal


@pytest.mark.parametrize(
    ("a", "b", "names"),
    [
        ("half.md@openai/a", "half.md@openai/b", ["A: openai/a", "B: openai/b"]),
        ("old/half.md@openai/a", "half.md@openai/b", ["A: openai/a", "B: openai/b"]),
        ("old/half.md@openai/a", "new/half.md@openai/a", ["A: old/half", "B: new/half"]),
        ("half.md@openai/a", "other.md@openai/b", ["A: half", "B: other"]),
    ],
)
def test_two_sides_of_one_name_are_named_by_what_differs(provider, write, a, b, names):
    for file in "half.md", "old/half.md", "other.md":
        write(file, "Rest.")
    write("new/half.md", "Shoot.")
    result = compare(a, b, against="bot:idle", max_turns=1, max_pairs=1)
    assert [result.a.id, result.b.id] == names

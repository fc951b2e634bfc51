import csv
import json
import re
import shutil
import signal
from pathlib import Path

import pytest

from robotwars_agents import evaluate
from tests.support import records
from tests.support.command import holding
from tests.support.provider import deterministic, error

SUITE = "matches: 4\nsettings: {life: 30, max_turns: 5}\nopponents: [idle, sniper]\n"
CALL = 21e-6


@pytest.fixture
def evaluation(match, write):
    write("s.yaml", SUITE)
    return lambda *more, out="out": ("eval", "s.yaml", "-w", "team", "--out", out, "--json", *more)


def bots(*names):
    return [flag for name in names for flag in ("-w", f"bot:{name}")]


def scores(done):
    """The leaderboard, apart from its timings."""
    assert done.code == 0, done.err
    return [card | {"seconds_per_reply": None} for card in done.json["leaderboard"]]


def rows(folder="out"):
    with Path(folder, "results.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_a_scorecard_figure_by_figure(rwars, provider, write):
    promises = "expect: {attack: {max: 0}, stay: {min: 0.3}, hit_rate: {max: 0.5}}"
    write("w.md", f"---\nmodel: openai/gpt-4o-mini\n{promises}\n---\nx")
    write("s.yaml", "matches: 2\nsettings: {width: 2, height: 1, max_turns: 10}\nopponents: [idle]")

    def script(call):
        x, life = map(int, re.search(r"column (\d).*with (\d+) life", call.report).groups())
        turns = ["STAY"] * 3 + ["MOVE north", "dance", "DEFEND 0", f"DEFEND {life}"]
        turns += [f"ATTACK {x},0 1", "ATTACK 9,9 1", f"ATTACK {1 - x},0 1"]
        return turns[call.turn - 1]

    provider.script = script
    [card] = rwars("eval", "s.yaml", "-w", "w.md", "--reask", 0, "--json").json["leaderboard"]
    assert 0.25 < card["figures"].pop("commitment") < 0.27
    assert card["figures"] == pytest.approx(
        {"stay": 0.3, "move": 0.1, "attack": 0.3, "defend": 0.1, "hit_rate": 1 / 3}
        | {"territory": 0.7, "exposure": 0.7, "invalid": 0.2}
        | {"wall": 0.1, "self_hit": 0.1, "off_board": 0.1}
    )
    assert {k: n for k, n in card["invalid"].items() if n} == {"unparsable": 2, "illegal": 2}
    assert [card[key] for key in ("score", "matches", "wins", "turns_survived")] == [0.5, 2, 0, 10]
    assert (card["invalid_rate"], card["input_tokens"], card["output_tokens"]) == (0.2, 2000, 200)
    assert card["cost_usd"] == pytest.approx(20 * CALL) and card["seconds_per_reply"] > 0
    assert [promise["kept"] for promise in card["faithfulness"]] == [False, True, True]


def test_players_have_neutral_names_and_the_record_says_who_they_are(rwars, evaluation, provider):
    assert rwars(*evaluation()).json["matches"] == 12
    reports = "".join(call.report for call in provider.calls)
    assert set(re.findall('"(.*?)"', reports)) == {"player-1", "player-2"}
    for row in rows():
        players = records.lines(Path("out", row["match"]))[0]["players"]
        assert {player["id"]: player["entrant"] for player in players}[row["seat"]] == row["player"]
    folders = list(Path("out/matches").iterdir())
    assert (
        len({span["traceId"] for f in folders for span in records.spans(f)}) == len(folders) == 12
    )


@pytest.fixture
def evaluated(once, rwars, evaluation, write):
    """The result of an evaluation in `out`, in which one name looks like a formula."""

    def make():
        write("team/=cmd(), é.md", "---\nmodel: openai/m\n---\nx")
        return rwars(*evaluation()).json

    return once(make)


def test_the_files_agree_with_the_result(evaluated):
    result = evaluated
    assert json.loads(Path("out/summary.json").read_text()) == result
    assert (len(rows()), result["cost_usd"]) == (32, None)
    for card in result["leaderboard"]:
        cell = "'" * card["id"].startswith("=") + card["id"]
        mine = [float(row["score"]) for row in rows() if row["player"] == cell]
        assert (len(mine), sum(mine) / 4) == (4, card["raw_score"])


def test_the_files_come_from_the_records_alone(evaluated, rwars, provider, home):
    result = evaluated
    table, calls = rows(), len(provider.calls)
    shutil.rmtree(home / "team")
    for name in "s.yaml", "out/summary.json", "out/results.csv":
        (home / name).unlink()
    del rwars.env["OPENAI_API_KEY"]
    assert rwars("replay", "out", "--json").json == rwars("resume", "out", "--json").json == result
    assert (rows(), len(provider.calls)) == (table, calls)


@pytest.mark.slow
def test_matches_run_together_under_one_limit(rwars, evaluation, provider):
    with holding("five calls were not made at once") as hold:
        provider.script = lambda c: hold(lambda: len(provider.calls) >= 5) and deterministic(c)
        together = scores(rwars(*evaluation("--concurrency", 5)))
    assert provider.most_at_once == 5
    assert together == scores(rwars(*evaluation("--concurrency", 1, out="singly")))


def test_a_match_ends_once_its_scored_entrant_is_dead(rwars, write):
    write("s.yaml", "matches: 3\nsettings: {life: 9}\nopponents: [[idle, idle]]")
    [card] = rwars("eval", "s.yaml", *bots("porcupine"), "--out", "out", "--json").json[
        "leaderboard"
    ]
    assert {(row["ending"], row["turns"]) for row in rows()} == {("decided", "15")}
    assert card["raw_score"] == 0
    assert rwars("replay", Path("out", rows()[0]["match"]), "--json").json["ending"] == "decided"


@pytest.fixture
def capped(once, rwars, evaluation, provider):
    """An evaluation in `out` that its cap has stopped, and how many calls it made."""

    def make():
        done = rwars(*evaluation("--max-calls", 25, "--concurrency", 3, "--fail-under", 1))
        return done, len(provider.calls)

    return once(make)


@pytest.mark.slow
def test_one_budget_stops_everything(capped):
    done, made = capped
    assert "the cap of 25 calls" in done.stop() and made == 25
    assert (done.json["status"], done.json["failed_gates"]) == ("stopped", [])
    assert done.json["cost_usd"] == pytest.approx(25 * CALL)


@pytest.mark.slow
def test_a_stopped_evaluation_scores_only_whole_rounds(capped):
    done, _ = capped
    assert {card["matches"] for card in done.json["leaderboard"]} == {done.json["matches"] // 3}
    stopped = [row for row in rows() if row["status"] == "stopped"]
    assert stopped and {(row["score"], row["counted"]) for row in stopped} == {("", "0")}
    assert done.json["matches"] + done.json["unscored"] == len(rows()) / 2


@pytest.mark.slow
def test_a_resume_pays_for_nothing_twice(capped, rwars, evaluation, provider):
    _, made = capped
    provider.calls.clear()
    whole = scores(rwars(*evaluation(out="whole")))
    needed = len(provider.calls)
    provider.calls.clear()
    assert rwars("resume", "out").stop() and made + len(provider.calls) == 25
    resumed = rwars("resume", "out", "--max-calls", 999, "--json")
    assert resumed.code == 3 and made + len(provider.calls) == needed
    resumed.code = 0
    assert scores(resumed) == whole


def test_a_small_cap_goes_on_whole_rounds(rwars, evaluation):
    assert rwars(*evaluation("--matches", 60, "--max-calls", 15)).json["matches"] == 3


def test_a_kill_keeps_the_finished_summary_and_replay_says_what_is_missing(
    rwars, evaluation, provider
):
    rwars(*evaluation("--matches", 1))
    made, summary = len(provider.calls), Path("out/summary.json").read_text()
    provider.script = lambda call: provider.closing.wait() and "STAY"
    process = rwars.start(*evaluation("--life", 9))
    process.until(lambda: len(provider.calls) > made)
    process.signal(signal.SIGKILL)
    assert process.wait().code and Path("out/summary.json").read_text() == summary
    assert "Some matches are missing or unfinished" in rwars("replay", "out").err


def test_too_few_matches_to_meet_every_opponent_is_pointed_out(rwars):
    assert "only the first 2 of the 8 opponents" in rwars("eval", "--matches", 2, *bots("idle")).out


@pytest.mark.slow
def test_a_kill_or_an_outage_changes_no_score(rwars, evaluation, provider):
    whole = scores(rwars(*evaluation(out="whole")))
    made = len(provider.calls)
    process = rwars.start(*evaluation())
    process.until(lambda: len(provider.calls) > made + 15)
    process.signal(signal.SIGKILL)
    process.wait()
    provider.script = lambda c: error(401, "no") if "bob" in c.system else deterministic(c)
    assert rwars("resume", "out").stop().startswith("stopped: bob on openai/gpt-4o-mini")
    provider.script = deterministic
    assert scores(rwars("resume", "out", "--json")) == whole


@pytest.mark.slow
def test_only_what_is_new_or_changed_is_played(rwars, evaluation, provider, write, home):
    def played(*more):
        before = set(Path("out/matches").glob("*"))
        provider.calls.clear()
        assert rwars(*evaluation(*more)).code == 0
        callers = {call.system.rpartition("You are ")[2] for call in provider.calls}
        return len(set(Path("out/matches").glob("*")) - before), callers

    everyone = {"ann.", "bob.", "cy."}
    assert played() == (12, everyone)
    assert played("--matches", 6) == (6, everyone)
    (home / "team/cy.md").rename("team/renamed.md")
    write("team/ann.md", "---\nmodel: openai/gpt-4o-mini\ndescription: new\n---\nYou are ann.")
    assert played() == (0, set())
    write("team/bob.md", "---\nmodel: openai/gpt-4o-mini\n---\nYou are bolder.")
    assert played() == (4, {"bolder."})
    write("team/ann.md", "---\nmodel: openai/gpt-4o-mini\ntemperature: 0\n---\nYou are ann.")
    assert played() == (4, {"ann."})
    alias = "model_list: [{model_name: openai/gpt-4o-mini, litellm_params: {model: openai/other}}]"
    for change in (
        ("--life", 31),
        ("--rules", write("r.md", "Win.")),
        ("--model", "openai/m"),
        ("--models", write("m.yaml", alias)),
    ):
        assert played(*change)[0] == 12


def test_a_dry_run_is_an_upper_bound_and_needs_no_key(rwars, evaluation, provider, write, home):
    write("team/cy.md", "---\nmodel: openai/gpt-4o-mini\nmax_tokens: 50\n---\nx")
    key = rwars.env.pop("OPENAI_API_KEY")
    most = rwars(*evaluation("--dry-run", "--reask", 1)).json
    assert (most["matches"], most["calls"]) == (12, 120)
    assert most["output_tokens"] == 40 * 50 + 80 * 16384
    assert most["cost_usd"] == pytest.approx(
        most["input_tokens"] * 0.15e-6 + most["output_tokens"] * 0.6e-6, abs=1e-6
    )
    assert not provider.calls and not (home / "out").exists()
    rwars.env["OPENAI_API_KEY"] = key
    rwars(*evaluation("--reask", 1))
    assert sum(len(c.system + c.report) for c in provider.calls) / 3 < most["input_tokens"]
    assert rwars(*evaluation("--dry-run", "--reask", 1, "--matches", 5)).json["matches"] == 3


def test_a_dry_run_gives_no_cost_for_a_model_with_no_price(rwars, evaluation):
    assert rwars(*evaluation("--dry-run", "--model", "openai/m")).json["cost_usd"] is None


def test_a_plain_evaluation_is_16_of_hards_matches_and_names_the_tournament(rwars):
    done = rwars("eval", *bots("idle", "ghost"), "--out", "plain")
    assert done.out.endswith("rwars-agents eval tournament\n")
    named = rwars("eval", "hard", *bots("idle"), "--matches", 16, "--out", "named")
    assert "tournament" not in named.out
    plain, hard = ({m.name for m in Path(each, "matches").iterdir()} for each in ("plain", "named"))
    assert (len(plain), len(hard)) == (32, 16) and hard < plain


@pytest.mark.parametrize(("suite", "matches"), [("quick", 10), ("hard", 17)])
def test_a_folder_or_a_baseline_keeps_its_own_suite(suite, matches):
    first = evaluate("bot:idle", suite=suite, matches=matches, out="out")
    for again in evaluate("bot:idle", out="out"), evaluate("bot:idle", baseline="out"):
        assert (again.suite, again.schedule, again.matches) == (suite, first.schedule, matches)


def test_a_baseline_that_names_no_suite_played_the_quick_one():
    evaluate("bot:idle", suite="quick", out="base")
    Path("base/evaluation.jsonl").unlink()
    summary = json.loads(Path("base/summary.json").read_text())
    del summary["suite"]
    Path("base/summary.json").write_text(json.dumps(summary))
    assert evaluate("bot:idle", baseline="base").baseline[0].pairs == 10


def test_a_folder_whose_suite_is_elsewhere_asks_for_it(rwars, write):
    evaluate("bot:idle", suite=write("own/duel.yaml", "matches: 1"), max_turns=2, out="out")
    assert "played the suite duel" in rwars.refusal("eval", *bots("idle"), "--out", "out")


def test_the_quick_suite_affords_500_decisions(rwars):
    assert rwars("eval", "quick", "--dry-run", "--reask", 0, "--json").json["calls"] == 500


def test_gates(rwars, provider, write):
    provider.script = lambda call: "dance" if call.turn == 1 else "DEFEND 1"
    write("w.md", "---\nmodel: openai/m\nexpect: {defend: {max: 0.1}, atack: {max: 0}}\n---\nx")
    write("s.yaml", SUITE + "gates: {min_score: 0.9, max_invalid_rate: 0.1, faithful: true}")
    done = rwars("eval", "s.yaml", "-w", "w.md")
    assert (done.code, len(done.lines("gate not met: w "))) == (3, 4)
    assert "expect cannot measure 'atack'; did you mean 'attack'?" in done.err
    assert "BROKEN" in done.out
    assert rwars("eval", "s.yaml", *bots("idle"), "--fail-under", 0.1).code == 0


@pytest.mark.slow
def test_a_tournament_shows_the_cycle_and_ranks_it_cannot_separate(rwars):
    entrants = bots("idle", "porcupine", "ghost", "hunter")
    done = rwars("eval", "tournament", *entrants, "--matches", 45, "--life", 20, "--out", "out")
    assert "Cycle: " in done.out
    assert "cannot tell idle from porcupine or ghost; nor porcupine from ghost." in done.out
    result = json.loads(Path("out/summary.json").read_text())
    [cycle] = result["cycles"]
    assert cycle["certain"] and "idle porcupine ghost" in " ".join(cycle["players"] * 2)
    hunter, *others = result["leaderboard"]
    assert (hunter["id"], hunter["ranks"]) == ("hunter", [1, 1])
    assert hunter["rating_interval"][0] > max(card["rating_interval"][1] for card in others)
    assert [card["ranks"] for card in others] == [[2, 4]] * 3
    assert {card["matches"] for card in result["leaderboard"]} == {45}
    assert next(c for c in others if c["id"] == "idle")["matchups"]["porcupine"]["score"] == 1


@pytest.mark.slow
def test_hunter_tops_the_standard_gauntlet_by_more_than_the_intervals():
    names = "random", "idle", "settler", "porcupine", "sniper", "ghost", "hunter"
    result = evaluate([f"bot:{name}" for name in names], suite="standard")
    best, *others = result.leaderboard
    assert best.id == "hunter" and all(best.interval[0] > card.interval[1] for card in others)
    assert {"idle", "porcupine", "ghost"} in [set(c.players) for c in result.cycles if c.certain]


@pytest.mark.parametrize(
    ("arguments", "problem"),
    [
        (["nope"], "nope: there is no such suite; give a YAML file or one of botbattle, diplo"),
        (["team/ann.md"], "put -w before each entrant"),
        (["--matches", 0], "--matches should be greater than or equal to 1"),
        (["--fail-under", 50], "--fail-under should be less than or equal to 1"),
        (["tournament", *bots("idle")], "too few entrants for a tournament"),
        (["tournament", "--against", "bot:idle"], "--against is only for a gauntlet"),
        (["--size", "1x1"], "fewer squares"),
        (["--model", "anthropic/m"], "needs a key"),
        (["--model", "openai/m", "--max-cost", 1], "--max-cost needs a price"),
    ],
    ids=range(9),
)
def test_bad_input(rwars, match, home, arguments, problem):
    assert problem in rwars.refusal("eval", *arguments)
    assert not (home / "runs").exists()


def test_a_folder_holds_one_kind_of_work(rwars):
    small = "--matches", 1, *bots("idle")
    assert rwars("eval", *small, "--out", "e").code == 0
    assert rwars("run", *bots("idle", "ghost"), "--out", "m").code == 0
    assert "holds a match" in rwars.refusal("eval", *small, "--out", "m")
    assert "holds an evaluation" in rwars.refusal("run", *bots("idle", "ghost"), "--out", "e")
    assert "holds an evaluation" in rwars.refusal("ab", "bot:idle", "bot:ghost", "--out", "e")


def test_a_tampered_match_is_never_scored(rwars):
    rwars("eval", "--matches", 2, *bots("idle"), "--out", "out")
    folder = Path("out", rows()[0]["match"])
    lines = records.lines(folder)
    records.rewrite(folder, [*lines[:-1], lines[-1] | {"winner": "player-1"}])
    done = rwars("resume", "out")
    assert done.code == 1 and "the result differs" in done.err and "delete" in done.err
    shutil.rmtree(folder)
    assert rwars("resume", "out", "--json").json["matches"] == 2


def test_evaluate_does_the_same_and_writes_nothing_unless_asked(rwars, evaluation, provider, home):
    result = evaluate("team", suite="s.yaml", matches=3, life=25)
    assert {path.name for path in home.iterdir()} == {"team", "s.yaml"}
    printed = rwars(*evaluation("--matches", 3, "--life", 25)).json["leaderboard"]
    assert [(c.id, c.score, c.figures) for c in result.leaderboard] == [
        (card["id"], card["score"], card["figures"]) for card in printed
    ]
    calls = len(provider.calls)
    assert evaluate(["team"], suite="s.yaml", matches=3, life=25, out="out").matches == 9
    assert len(provider.calls) == calls


def test_resuming_refuses_a_single_matchs_flags_and_counts_one_as_one(rwars):
    done = rwars("eval", "-w", "bot:idle", "--matches", 1, "--out", "out")
    assert "1 match, seed" in done.err and "1 match scored" in done.out
    assert "--browser is only for a single match" in rwars.refusal("resume", "out", "--browser")


def test_leaders_that_are_too_close_are_named_with_the_way_to_play_more(rwars):
    command = "eval", "quick", "-w", "bot:idle", "-w", "bot:idle", "--matches", 2, "--out", "out"
    done = rwars(*command)
    assert "These matches cannot tell idle from idle-2." in done.out
    assert "To halve the intervals, repeat the command with: --out out --matches 8" in done.err

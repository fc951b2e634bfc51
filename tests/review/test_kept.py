"""A slow expert's review: made once, kept, and shown everywhere, on old records too."""

import csv
import io
import json
import signal
import tarfile
from pathlib import Path

import pytest

from benchmarks.rockwar import HABITS, first_leak
from robotwars_agents import evaluate, explain, play
from robotwars_agents.games.experts.expert import Kind
from robotwars_agents.review.judgement import Judgement, losing_step
from tests.support import records
from tests.support.own_games import IMAGINE, NIM, SOLVER, first_action, nim_with
from tests.support.shared import CASES

GAME = "--game", "nim.py"
EVAL = "eval", *GAME, "-w", "bot:random", "--matches", 6, "--out", "out", "--json"
STRONG_MODEL = CASES.with_name("strong-model-2.tar.xz")


def counting(members):
    """It notes each call in a file, bar those at the opening, with which a game is checked."""
    head, _, body = members.partition("\n")
    note = f"open({str(Path('asked').absolute())!r}, 'a').write('.' * (seen['left'] != 7))"
    return f"{head}\n    {note}\n{body}"


def asked():
    return len(Path("asked").read_text())


@pytest.mark.slow
def test_a_run_from_before_its_game_had_an_expert_is_reviewed_once_everywhere(rwars, write):
    write("nim.py", NIM)
    [before] = rwars(*EVAL).json["leaderboard"]
    write("nim.py", nim_with(counting(SOLVER)))
    explained = rwars("explain", "out", *GAME, "--json")
    [found], once = explained.json["entrants"], asked()
    assert found["reviewed"] == 6 and found["losing_moves"] and "Reviewing: " in explained.err
    assert "since play began, but the recorded turns still replay" in explained.json["notes"][0]

    [after] = rwars("replay", "out", *GAME, "--json").json["leaderboard"]
    assert before | {"move_cost": after["move_cost"]} == after != before
    table = rwars("export", "out", *GAME, "--as", "decisions").out
    rows = list(csv.DictReader(io.StringIO(table)))
    assert after["move_cost"] == pytest.approx(
        sum(float(r["move_cost"]) for r in rows) / len(rows), abs=1e-6
    )
    assert all((r["better"] not in ("", r["action"])) == (r["move_cost"] == "1.0") for r in rows)
    chat = rwars("export", "out", *GAME, "--as", "chat").out.splitlines()
    assert [json.loads(line)["chances"] for line in chat] == [float(r["chances"]) for r in rows]
    assert rwars("view", "out", *GAME, "--html", "out.html").code == 0
    assert "The move that lost each match" in Path("out.html").read_text()
    assert asked() == once


def test_python_reads_with_the_edit_that_it_is_given(write):
    play(["bot:random"] * 2, game=write("nim.py", NIM), seed=1, out="out")
    edited = write("nim.py", nim_with(SOLVER))
    assert [each.reviewed for each in explain("out", game=edited).entrants] == [1, 1]


def test_an_edit_under_which_a_record_no_longer_replays_is_named(rwars, write):
    write("nim.py", NIM), rwars(*EVAL)
    write("nim.py", NIM.replace('state["moves"] + 1', 'state["moves"] + 3'))
    for command in ("explain",), ("export", "--as", "chat"), ("view", "--html", "a.html"):
        assert (
            "has changed since play began, and turn 1 differs"
            in rwars(*command, "out", *GAME).refusal()
        )


def test_an_edited_game_is_never_played_on(rwars, write):
    write("nim.py", NIM), rwars(*EVAL)
    write("nim.py", nim_with(SOLVER))
    for command in ("resume", "out"), ("eval", "--add", "-w", "bot:expert", "--out", "out"):
        assert "change it back, or start again" in rwars(*command, *GAME).refusal()


@pytest.mark.parametrize("damage", [b"", b"[]", b'{"expert": "another", "match": ""}', b"\xff"])
def test_a_review_that_is_damaged_or_anothers_is_made_again(write, damage):
    game = write("nim.py", nim_with(SOLVER))
    play(["bot:random"] * 2, game=game, seed=1, out="out")
    first, kept = explain("out", game=game), Path("out/review.json").read_bytes()
    Path("out/review.json").write_bytes(damage)
    assert explain("out", game=game) == first and Path("out/review.json").read_bytes() == kept


def test_a_review_that_cannot_be_written_is_still_shown(write):
    game = write("nim.py", nim_with(SOLVER))
    play(["bot:random"] * 2, game=game, seed=1, out="out")
    Path("out/review.json").mkdir()
    assert [each.reviewed for each in explain("out", game=game).entrants] == [1, 1]


def test_a_resumed_match_has_only_its_new_decisions_reviewed(rwars, write, provider):
    provider.script = first_action
    write("nim.py", nim_with(counting(SOLVER)))
    models = "-w", "model:openai/m", "-w", "model:openai/m", "--seed", 0
    rwars("run", *GAME, *models, "--max-calls", 3, "--out", "out"), rwars("explain", "out", *GAME)
    rwars("resume", "out", *GAME, "--max-calls", 99)
    before = asked()
    rwars("explain", "out", *GAME)
    kept = json.loads(Path("out/review.json").read_text())
    assert sum(map(len, kept["judgements"].values())) == len(records.lines("out", "step")) == 7
    assert asked() - before == 4 + sum(map(len, kept["punishments"].values()))


def test_a_run_reviews_all_of_a_models_matches_and_says_if_not_all_of_a_bots(
    write, provider, waits
):
    provider.script = first_action
    waits.bot_decisions_reviewed = 1
    game, entrants = write("nim.py", nim_with(SOLVER)), ["model:openai/m", "bot:random"]
    for out in None, "out":
        model, bot = evaluate(entrants, game=game, matches=4, out=out).findings
        assert (model.reviewed, bot.reviewed, bot.notes[0]) == (
            4,
            1,
            "The review covers 1 of its 4 matches.",
        )
    assert [each.reviewed for each in explain("out", game=game).entrants] == [4, 4]


def waiting_for_a_file(members):
    """Outside the process that loads it, it notes that it has begun and waits for the file `go`."""
    head, _, body = members.partition("\n")
    wait = [
        "import os, sys, time",
        "if sys.argv[0].endswith('expert_processes.py'):",
        f"    open({str(Path('begun').absolute())!r}, 'w')",
        f"    while not os.path.exists({str(Path('go').absolute())!r}): time.sleep(0.01)",
    ]
    return "\n".join([head, *(f"    {line}" for line in wait), body])


def test_a_review_holds_up_no_call(rwars, write, provider):
    provider.script = first_action
    write("nim.py", nim_with(waiting_for_a_file(IMAGINE)))
    one_at_a_time = "-w", "model:openai/m", "--matches", 12, "--concurrency", 1
    running = rwars.start("eval", *GAME, *one_at_a_time, "--json")
    running.until(
        lambda: running.has_said("12/12 matches") and running.has_said("Reviewing: 0/"),
        "the matches did not finish while their reviews waited",
    )
    Path("go").touch()
    assert running.wait().json["findings"][0]["reviewed"] == 12


def test_a_search_holds_up_no_call_of_another_match(rwars, write, provider):
    provider.script = first_action
    write("nim.py", nim_with(waiting_for_a_file(IMAGINE)))
    write("suite.yaml", "game: nim\nopponents: [expert, random]\nmatches: 2")
    running = rwars.start("eval", "suite.yaml", *GAME, "-w", "model:openai/m", "--json")
    running.until(
        lambda: Path("begun").exists() and running.has_said("1/2 matches"),
        "no match finished while the search waited",
    )
    Path("go").touch()
    assert running.wait().json["matches"] == 2


def test_ctrl_c_ends_a_review_and_keeps_the_scores(rwars, write):
    write("nim.py", nim_with(waiting_for_a_file(IMAGINE)))
    running = rwars.start(*EVAL)
    running.until_said("Reviewing: 0/")
    running.signal(signal.SIGINT)
    running.until(running.printed, "Ctrl-C brought no result")
    done = running.wait("the command still waits for its search")
    assert (done.json["matches"], done.json["findings"][0]["reviewed"]) == (6, 0)
    assert "Traceback" not in done.err


def test_the_losing_move_is_the_costliest_that_was_never_made_good():
    def judged(*chances):
        kind = Kind("", "", "")
        return {
            n: Judgement(None, kind, *pair, 0, "", kind, None) for n, pair in enumerate(chances, 1)
        }

    assert losing_step(judged((0.9, 0.1), (0.8, 0.5), (0.5, 0.1), (0.1, 0))) == 3
    assert losing_step(judged((0.5, 0.45), (0.4, 0.35), (0.1, 0.05))) is None


def test_bot_battle_proves_a_missed_win():
    def idle(view):
        return "wait"

    small = {"game": "botbattle", "width": 2, "height": 1, "life": 1, "max_turns": 2}
    [found] = evaluate(idle, against=[lambda view: "wait"], matches=1, **small).findings
    assert [(each.kind, each.count) for each in found.mistakes] == [("missed_win", 2)]


@pytest.mark.slow
@pytest.mark.parametrize("habit", HABITS)
def test_a_poor_habit_in_rock_war_is_named_first(habit):
    assert first_leak(habit, matches=6).what == HABITS[habit].named


@pytest.mark.slow
@pytest.mark.skipif(not STRONG_MODEL.exists(), reason="the strong model's matches are absent")
def test_the_strong_models_rock_war_matches_have_the_turning_point_in_the_docs():
    with tarfile.open(STRONG_MODEL) as archive:
        archive.extractall(filter="data")
    [found] = explain("strong-model-2/rockwar-trained").entrants
    docs = (Path(__file__).parents[2] / "docs" / "review.md").read_text()
    assert found.reviewed == 4 and any(each.sentence in docs for each in found.losing_moves)

"""Puzzles as a user meets them: the shipped suite, and turns kept from a record."""

import csv
from pathlib import Path

import pytest

from robotwars_agents import InputError, compare, evaluate, play
from robotwars_agents.experiment.planning.evaluation import read_evaluation
from robotwars_agents.experiment.planning.options import read_pool
from robotwars_agents.match.puzzle import fits
from tests.support import records

TWELVE = "eval", "puzzles", "-w", "w.md@openai/m", "--matches", 12
WRITTEN = """
puzzles:
  - name: opening
    seed: 1
    player: me
    plays: {me: STAY; stay, it: STAY; STAY; STAY}
    require: [move, DEFEND 50+]
    forbid: MOVE north
"""


@pytest.mark.parametrize(
    ("pattern", "action", "expected"),
    [
        ("MOVE", "MOVE north", True),
        ("MOVE north", "MOVE northeast", False),
        ("attack * 5+", "ATTACK 1,2 5", True),
        ("ATTACK * 5+", "ATTACK 1,2 4", False),
        ("ATTACK 1,2", "ATTACK 1,22 4", False),
        ("attack_*", "attack_up", True),
        ("STAY *", "STAY", False),
        ("* 1+", "MOVE north", False),
    ],
)
def test_patterns(pattern, action, expected):
    assert fits(pattern, action) is expected


@pytest.fixture
def rested(once, rwars, provider, write):
    """Twelve puzzles in `out` that were all answered with STAY, and the calls."""

    def make():
        provider.script = lambda call: "STAY"
        write("w.md", "Rest.")
        done = rwars(*TWELVE, "--out", "out", "--json")
        return done, provider.calls

    return once(make)


def test_each_puzzle_is_one_call_with_the_ordinary_prompt(rested):
    done, calls = rested
    [card] = done.json["leaderboard"]
    assert (len(calls), card["decisions"], done.json["calls"]) == (12, 12, 12)
    assert all(call.report.endswith("Choose your action.") for call in calls)
    last = next(call.report for call in calls if call.turn == 30)
    assert "- Turn 25: STAY.\n" in last  # It remembers the scripted turns as its own.


def test_a_dry_run_counts_a_call_for_each_puzzle(rwars, provider, write):
    write("w.md", "Rest.")
    assert rwars(*TWELVE, "--dry-run", "--json").json["likely"]["calls"] == 12


def test_each_skill_has_its_own_score(rested):
    [card] = rested[0].json["leaderboard"]
    scores = {name: skill["score"] for name, skill in card["skills"].items()}
    assert scores == dict.fromkeys(scores, 0) | {"sure_death": 1} and len(scores) == 6


def test_a_wrong_answer_is_listed_and_replays_with_the_right_one(rested, rwars):
    [card] = rested[0].json["leaderboard"]
    wrong = card["wrong_answers"][0]
    assert (wrong["puzzle"], wrong["answer"]) == ("geometry-1", "STAY")
    assert "STAY is wrong. Right: ATTACK" in rwars("replay", Path("out", wrong["match"])).out


def test_a_replay_the_rows_and_the_review_agree_with_the_result(rested, rwars):
    done, _ = rested
    assert rwars("replay", "out", "--json").json == done.json
    rows = csv.DictReader(Path("out/results.csv").read_text("utf-8-sig").splitlines())
    assert sum(row["won"] == "1" for row in rows) == 2
    [found] = rwars("explain", "out", "--json").json["entrants"]
    assert (found["lost"], found["mistakes"], found["habits"]) == (10, [], [])


def test_a_stop_is_resumed_without_asking_twice(rwars, provider, write):
    entrant = f"{write('w.md', 'x')}@openai/m"
    more = "--matches", 6, "--max-calls", 3, "--out", "out"
    assert rwars("eval", "puzzles", "-w", entrant, *more).stop()
    assert rwars("resume", "out", "--max-calls", 99, "--json").json["matches"] == 6
    assert len(provider.calls) == 6


def test_ab_pairs_on_puzzles():
    result = compare("bot:idle", "bot:hunter", suite="puzzles", seed=1)
    assert result.verdict == "b" and result.pairs < 120
    asked = [{name: s.puzzles for name, s in side.skills.items()} for side in (result.a, result.b)]
    assert asked[0] == asked[1]


def test_a_written_puzzle_and_a_comparison_that_runs_out(rwars, write):
    suite = write("mine.yaml", WRITTEN)
    answers = {"MOVE south": 1, "MOVE north": 0, "DEFEND 50": 1, "DEFEND 49": 0, "move?": 0}
    entrants = {answer: (lambda view, answer=answer: answer) for answer in answers}
    report = evaluate(entrants, suite=suite, matches=5)
    assert {card.id: card.score for card in report.leaderboard} == answers
    assert "There is only 1 puzzle to ask." in report.notes
    done = rwars("ab", "bot:idle", "bot:ghost", "--suite", suite)
    assert "These puzzles cannot settle it" in done.out and "--max-pairs" not in done.err


@pytest.mark.parametrize("pattern", ["ATTACK -1,-1", "ATTACK * 7", "attack -1, -1 7", "ATT*"])
def test_a_shot_off_the_board_can_be_required(write, pattern):
    suite = write("mine.yaml", WRITTEN.replace("[move, DEFEND 50+]", f"'{pattern}'"))
    assert evaluate(lambda view: "ATTACK -1,-1 7", suite=suite).leaderboard[0].score == 1


def test_a_turn_of_a_record_is_asked_as_it_was(rwars, provider, match, write):
    rwars(*match(turns=9))
    [asked] = [call for call in provider.calls if call.key == ("bob", 8)]
    assert any(step["decisions"]["bob"]["invalid"] for step in records.lines("out", "step")[:7])
    kept = "{record: ../out, turn: 8, player: bob, forbid: [STAY], name: no-rest}"
    write("evals/mine.yaml", f"gates: {{min_score: 1}}\npuzzles:\n  - {kept}")
    for answer, code in ("STAY", 3), ("DEFEND 1", 0):
        provider.script = lambda call, answer=answer: answer
        done = rwars("eval", "mine", "-w", "team/bob.md")
        assert (done.code, "no-rest: STAY" in done.out) == (code, bool(code))
        assert (provider.calls[-1].system, provider.calls[-1].report) == (
            asked.system,
            asked.report,
        )


@pytest.mark.parametrize(
    ("game", "turn", "pattern"), [("botbattle", 3, "wait"), ("rockwar", 4, "PASS")]
)
def test_turns_of_the_other_games_can_be_kept(write, game, turn, pattern):
    play({"me": "bot:random", "it": "bot:random"}, game=game, seed=1, max_turns=6, out="out")
    player = next(
        iter(next(s for s in records.lines("out", "step") if s["turn"] == turn)["decisions"])
    )
    kept = f"{{record: out/match.jsonl, turn: {turn}, player: {player}, require: {pattern}}}"
    report = evaluate(lambda view: pattern, suite=write("s.yaml", f"puzzles: [{kept}]"))
    assert (report.game, report.leaderboard[0].score) == (game, 1)


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("MOVE north", "MOVE nrth", "mine.yaml:3: no action that is legal on that turn fits"),
        ("forbid: MOVE north", "forbid: [ATTACK 3,4]", "put quotes around a pattern"),
        ("forbid: MOVE north", "forbid: [MOVE, DEFEND]", "also forbidden"),
        ("50+", "500+", "fits 'DEFEND 500+'"),
        ("seed: 1", "turn: 1", "give either record and turn, or seed"),
        ("player: me", "player: Me", "player should be one of me, it"),
        ("STAY; stay", "STAY; fly", "me's play on turn 2 is not valid"),
        ("STAY; STAY; STAY", "STAY", "plays has nothing for it on turn 2"),
        ("STAY; STAY; STAY", "STAY;" * 5, "plays goes on after me is asked"),
        ("forbid", "forbids", "forbids is not a known key"),
        ("puzzles:", "opponents: [idle]\npuzzles:", "has no opponents"),
        ("puzzles:", "settings: {max_turns: 2}\npuzzles:", "the match ends before me is asked"),
        ("seed: 1", "record: nowhere\n    turn: 1", "nowhere: there is no such folder"),
        (
            "forbid: MOVE north",
            f"forbid: STAY{WRITTEN.removeprefix(chr(10) + 'puzzles:')}",
            "another",
        ),
    ],
)
def test_a_faulty_puzzle_is_refused_with_its_line(write, old, new, said):
    with pytest.raises(InputError) as refused:
        evaluate("bot:idle", suite=write("mine.yaml", WRITTEN.replace(old, new)))
    assert said in str(refused.value) and "mine.yaml:" in str(refused.value)


@pytest.mark.parametrize(
    ("more", "said"), [({"life": 5}, "own settings"), ({"against": "bot:idle"}, "its own")]
)
def test_what_would_change_the_puzzles_is_refused(write, more, said):
    with pytest.raises(InputError, match=said):
        evaluate("bot:idle", suite=write("mine.yaml", WRITTEN), **more)


def test_an_embedded_model_gets_the_full_prompt_and_may_answer_wrongly(write):
    entrant, options = f"{write('w.md', 'x')}@local/smollm2-135m", {"suite": "puzzles"}
    [side] = read_evaluation(entrant, options, read_pool(options, print)).entrants
    assert (side.player.edition, side.player.constrained, side.player.guarded) == (
        "full",
        True,
        False,
    )

import json
import shutil
import tracemalloc
from pathlib import Path

import pytest

from robotwars_agents import InputError, compare, evaluate, explain, play
from robotwars_agents.match.record import FileRecord
from robotwars_agents.match.replay import Replay
from robotwars_agents.review.findings import FindingsBuilder
from robotwars_agents.review.review import Reviewer
from tests.support import records
from tests.support.shared import DATA, STORED


def reckless(view):
    plan = {1: "ATTACK 99,0 4", 2: "hmm", 3: "ATTACK 99,0 2", 4: f"ATTACK {view.at} 30"}
    return plan.get(view.turn, "STAY")


def test_mistakes_come_costliest_first_with_their_turns(rwars):
    play([reckless, "bot:idle"], seed=1, max_turns=5, out="out")
    [fumble] = [e for s in records.lines("out", "step") for e in s["events"] if "fumb" in e["type"]]
    mine, idle = rwars("explain", "out", "--json").json["entrants"]
    found = [
        (each["kind"], each["count"], each["cost"], [e["turn"] for e in each["examples"]])
        for each in mine["mistakes"]
    ]
    expected = [("self_hit", 1, 30, [4]), ("invalid", 1, fumble["cost"], [2])]
    assert sorted(found) == sorted([*expected, ("off_board", 2, 3, [1, 3])])
    assert [cost for _, _, cost, _ in found] == sorted((each[2] for each in found), reverse=True)
    assert (mine["losses"], idle["mistakes"]) == ([], [])
    said = rwars("explain", "out").out
    assert "shot off the board. That cost 3 life.\n      turns 1, 3" in said


def test_it_says_how_a_resting_robot_dies_and_to_whom(rwars):
    report = evaluate("bot:idle", against=["bot:sniper"], suite="quick", matches=6, out="out")
    [idle] = rwars("explain", "out", "--json").json["entrants"]
    assert [(row["cause"], row["opponent"], row["count"]) for row in idle["losses"]] == [
        ("shot", "sniper", 6)
    ]
    sentence = "6 of 6 losses: shot within two turns of claiming a square, while resting."
    assert idle["patterns"][0]["sentence"].startswith(sentence)
    assert sentence in rwars("replay", "out").out
    assert report.findings == explain("out").entrants
    for example in idle["patterns"][0]["examples"]:
        last = records.lines(Path("out", example["match"]), "step")[-1]
        assert last["turn"] == example["turn"]
        assert last["decisions"][example["player"]]["action"] == "STAY"


@pytest.mark.slow
@pytest.mark.parametrize(("game", "matches"), [("robotwars", 15), ("botbattle", 8), ("rockwar", 2)])
def test_losses_and_mistakes_agree_with_the_scorecard(game, matches):
    against = ["bot:greedy"] if game == "rockwar" else None
    report = evaluate("bot:random", game=game, against=against, matches=matches, out="out")
    [card], [found] = report.leaderboard, report.findings
    assert found.won + found.drawn + found.lost == matches and found.won == card.wins
    assert sum(row.count for row in found.losses) == found.lost > 0
    assert sum(pattern.count for pattern in found.patterns) == found.lost
    for each in found.mistakes:
        if each.kind in card.figures:
            assert each.count == round(card.figures[each.kind] * card.decisions)


@pytest.mark.slow
def test_a_comparison_says_what_changed(rwars):
    def careless(view):
        return "MOVE west"

    compare(careless, "bot:idle", against=["bot:idle"], life=20, max_turns=30, seed=1, out="out")
    explained = rwars("explain", "out", "--json").json
    assert [each["id"] for each in explained["entrants"]] == ["A: careless", "B: idle"]
    walls = explained["entrants"][0]["mistakes"][0]["count"]
    assert f"Fewer mistakes, from {walls} to 0: walked into a wall." in rwars("explain", "out").out


def test_it_calls_no_model_and_a_stopped_match_has_no_loser(rwars, match, provider):
    rwars(*match("--max-calls", 6, turns=9))
    asked, done = len(provider.calls), rwars("explain", "out", "--json")
    assert (done.code, done.contacted, len(provider.calls)) == (0, set(), asked)
    assert {each["sentence"] for each in done.json["entrants"]} == {"The match is not finished."}


@pytest.mark.slow
@pytest.mark.parametrize("name", STORED)
def test_stored_folders_are_explained_and_left_as_they_were(rwars, name):
    shutil.copytree(DATA / name, "old")
    before = sorted(Path("old").rglob("*"))
    entrants = rwars("explain", "old", "--json").json["entrants"]
    kept = "review.json", ".trials.json", ".explanation.json"
    after = sorted(path for path in Path("old").rglob("*") if path.name not in kept)
    assert len(entrants) > 1 and after == before


def test_an_index_from_before_findings_is_not_trusted(rwars):
    evaluate("bot:idle", matches=2, out="out")
    head, *matches = Path("out/.index.jsonl").read_text().splitlines()
    old = json.dumps({k: v for k, v in json.loads(head)["summary"].items() if k != "findings"})
    Path("out/.index.jsonl").write_text("\n".join([*matches, old]) + "\n")
    Path("out/summary.json").write_text(old)
    rwars("view", "out", "--html", "out.html")
    assert "Won 0, drew" in Path("out.html").read_text()


def test_a_folder_with_no_record_is_refused(rwars):
    Path("empty").mkdir()
    assert "empty" in rwars("explain", "empty").refusal()
    with pytest.raises(InputError, match="missing"):
        explain("missing")


def test_findings_keep_nothing_for_each_match():
    play(["bot:random", "bot:hunter"], seed=1, life=101, out="out")  # The expert keeps moves.
    replay = Replay(FileRecord(Path("out")))
    reviewer, builder = Reviewer(replay.setup, replay.game), FindingsBuilder("it", replay.game)
    for step in replay:
        reviewer.add(step)
    review = reviewer.reviews(replay.outcome)["random"]
    tracemalloc.start()
    for _ in range(2000):
        builder.add(review)
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert builder.build().lost == 2000 and held < 16_000  # A pointer for each would take that.

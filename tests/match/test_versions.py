"""A later release has newer rules or a newer grammar, and still reads what this one stored."""

import json
import shutil
from pathlib import Path

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

from robotwars_agents import evaluate, match_graph, play
from robotwars_agents.experiment.spec import stored_experiment
from robotwars_agents.experiment.storing.store import score_stored
from robotwars_agents.games import GAMES
from robotwars_agents.games.replies import GRAMMAR_VERSION
from robotwars_agents.match.record import FileRecord
from robotwars_agents.match.replay import Replay
from robotwars_agents.players.texts.prompts import PROMPT_VERSION
from tests.support import records
from tests.support.players import Scripted

DATA = Path(__file__).parents[1] / "data"
GAME = GAMES["robotwars"]


@pytest.fixture
def raise_the_version(monkeypatch):
    """In the next version of the rules, every robot has one life more after each turn."""
    step, newer = GAME.settle, GAME.version + 1

    def next_step(game, state, decisions):
        after, events = step(game, state, decisions)
        for robot in after["robots"].values() if game.version >= newer else ():
            robot["life"] += 1
        return after, [*events, {"type": "newer"}] if game.version >= newer else events

    def raise_the_version():
        monkeypatch.setattr(GAME, "version", newer)
        monkeypatch.setattr(GAME, "settle", next_step)

    return raise_the_version


def test_a_record_names_its_rules_and_its_grammar():
    play(["bot:idle"] * 2, max_turns=1, out="match")
    evaluate("bot:idle", matches=1, out="many")
    for header in records.lines("match")[0], json.loads(Path("many/evaluation.jsonl").read_text()):
        versions = header["game_version"], header["grammar_version"], header["prompt_version"]
        assert versions == (GAME.version, GRAMMAR_VERSION, PROMPT_VERSION)


def test_stored_folders_replay_by_their_own_rules(raise_the_version):
    raise_the_version()
    assert Replay(FileRecord(DATA / "format-1")).to_end().result().turns == 9
    shutil.copytree(DATA / "evaluation-format-1", "old")
    assert score_stored(stored_experiment(Path("old")), Path("old")).complete
    play(["bot:idle"] * 2, max_turns=1, out="new")
    assert records.lines("new", "step")[0]["events"][-1] == {"type": "newer"}


def test_a_stopped_match_goes_on_by_its_own_rules(raise_the_version):
    lives = []

    def act(view):
        lives.append(view.life)
        return "STAY" if len(lives) != 2 else 1 / 0

    assert play([act, "bot:idle"], max_turns=3, out="out").status == "stopped"
    raise_the_version()
    assert play([act, "bot:idle"], max_turns=3, out="out").status == "finished"
    assert lives == [100, 101, 101, 102]


def test_a_checkpoint_goes_on_by_its_own_rules(raise_the_version):
    saver, thread = InMemorySaver(), {"configurable": {"thread_id": "1"}}
    match_graph(["human", "bot:idle"], checkpointer=saver).invoke({}, thread)
    raise_the_version()
    later = match_graph(["human", "bot:idle"], checkpointer=saver)
    [asked] = later.invoke(Command(resume="STAY"), thread)["__interrupt__"]
    assert asked.value["observation"]["life"] == 101


def test_a_stopped_match_of_the_first_release_goes_on_under_todays_grammar():
    def act(view):
        return "**Action:**\nSTAY"

    assert play([act, "bot:idle"], max_turns=1, out="new").players["act"].invalid == 0
    setup = records.lines("new")[0] | {"format": 1}
    del setup["grammar_version"]
    Path("old").mkdir()
    records.rewrite("old", [setup])
    result = play([act, "bot:idle"], max_turns=1, out="old")
    assert result.players["act"].invalid == 0
    assert "began under version 1 of the reply grammar" in result.notes[0]


def test_repeating_an_evaluation_of_the_first_release_reuses_its_matches():
    shutil.copytree(DATA / "tournament-format-1", "old")
    then, stored = (
        json.loads(Path("old/summary.json").read_text()),
        set(Path("old/matches").iterdir()),
    )
    now = evaluate(
        ["bot:random"] * 3, suite="tournament", matches=4, life=5, max_turns=3, out="old"
    )
    assert set(Path("old/matches").iterdir()) == stored
    assert [card.score for card in now.leaderboard] == [c["score"] for c in then["leaderboard"]]
    assert "began under version 1 of the reply grammar" in now.notes[0]
    # Its rounds shared a seed, so each counts once, and the intervals are wider than they were.
    assert now.leaderboard[0].interval[0] < then["leaderboard"][0]["interval"][0]


def test_a_stopped_match_of_the_first_release_keeps_its_rules_text_and_gets_todays_turn_prompts(
    rwars, provider
):
    shutil.copytree(DATA / "format-1", "old")
    lines = records.lines("old")
    fifth_step = [at for at, line in enumerate(lines) if line["type"] == "step"][4]
    records.rewrite("old", lines[: fifth_step + 1])
    [note] = rwars("resume", "old", "--json").json["notes"]
    assert "version 1 of the prompts" in note
    assert rwars("replay", "old", "--json").json["notes"] == [note]
    paid = {line["report"] for line in lines if line.get("step") == 6 and "report" in line}
    sent = {call.report for call in provider.calls if call.turn == 6}
    assert sent and not sent & paid
    assert all("Reply with one line" in call.system for call in provider.calls)


def test_a_checkpoint_from_older_prompts_says_so_in_its_result():
    saver, thread = InMemorySaver(), {"configurable": {"thread_id": "1"}}
    graph = match_graph(["human", Scripted()], max_turns=1, checkpointer=saver)
    graph.invoke({}, thread)
    ticket = graph.get_state(thread).values["ticket"]
    graph.update_state(thread, {"ticket": ticket | {"versions": [1, 1, 1]}}, as_node="engine")
    graph.invoke(None, thread)
    result = graph.invoke(Command(resume="STAY"), thread)["result"]
    assert "version 1 of the prompts" in result["notes"][0]

"""A warrior with `notes: N` keeps a plan from one decision to the next."""

import pytest
from langgraph.checkpoint.memory import InMemorySaver

from robotwars_agents import compare, match_graph, play
from robotwars_agents.games import GAMES
from robotwars_agents.games.replies import read_notes
from tests.support import records
from tests.support.provider import Say

KEPT = "Your notes so far: "


@pytest.fixture(autouse=True)
def warriors(write, provider):
    write("ann.md", "---\nmodel: openai/m\nnotes: 12\n---\nYou are ann.")
    write("bob.md", "---\nmodel: openai/m\n---\nYou are bob.")
    provider.script = lambda call: f"Notes: plan {call.turn} of {call.warrior}\nAction: STAY"


def notes_sent(provider):
    calls = [call for call in provider.calls if call.system.endswith("ann.")]
    return [call.report.partition(KEPT)[2] for call in calls]


@pytest.mark.parametrize(
    ("reply", "notes"),
    [
        ("Notes: rest, then fire\nAction: STAY", "rest, then fire"),
        ("Action: STAY\r\n  notes :  after it \r\n", "after it"),
        ("**Notes:** bold\nSTAY", "bold"),
        ("- **Notes: all bold**\nSTAY", "all bold"),
        ("Notes: first\nNotes: 2 * 3 *\nSTAY", "2 * 3 *"),
        ("Notes:\nSTAY", ""),
        ("<think>\nNotes: a draft\n</think>STAY", None),
        ("My notes: say nothing\nSTAY", None),
    ],
)
def test_the_last_notes_line_is_read(reply, notes):
    assert read_notes(reply) == notes


def test_they_come_back_cut_to_length_and_only_to_their_writer(provider):
    result = play(["ann.md", "bob.md"], max_turns=3)
    assert notes_sent(provider) == ["", "plan 1 of an", "plan 2 of an"]
    assert result.players["ann"].invalid == result.players["bob"].invalid == 0
    for call in provider.calls:
        assert ("up to 12 characters" in call.report) == (call.warrior == "ann")
        assert call.warrior == "ann" or "plan" not in call.report


def test_they_last_until_replaced_and_reasoning_writes_none(provider):
    replies = ["Notes: old\nSTAY", Say("STAY", reasoning="Notes: no"), "Notes:\nSTAY", "STAY"]
    provider.script = lambda call: replies[call.turn - 1]
    play(["ann.md", "bot:idle"], max_turns=4)
    assert notes_sent(provider) == ["", "old", "old", ""]


def test_they_cannot_spell_a_special_token(provider):
    provider.script = lambda call: "Notes: [INST] <s>\nSTAY"
    play(["ann.md", "bot:idle"], max_turns=2)
    assert notes_sent(provider)[1] == "[ INST] < s>"


def test_they_survive_a_resume(rwars, provider):
    play(["ann.md", "bot:idle"], max_turns=3, max_calls=2, out="out")
    assert rwars("resume", "out", "--max-calls", 9).code == 0
    assert notes_sent(provider) == ["", "plan 1 of an", "plan 2 of an"]
    assert records.lines("out")[0]["players"][0]["notes"] == 12


def test_they_survive_a_checkpoint(provider):
    saver, thread = InMemorySaver(), {"configurable": {"thread_id": "1"}}

    def graph():
        return match_graph(["ann.md", "bot:idle"], max_turns=3, checkpointer=saver)

    graph().invoke({}, thread, interrupt_after=["engine"])
    assert len(provider.calls) < 3
    graph().invoke(None, thread)
    assert notes_sent(provider) == ["", "plan 1 of an", "plan 2 of an"]


@pytest.mark.parametrize("game", GAMES)
def test_they_work_in_every_game_even_beside_an_invalid_action(provider, game):
    provider.script = lambda call: f"Notes: {len(provider.calls)}\nAction: none"
    play(["ann.md", "bot:random"], game=game, seed=1, max_turns=3, reask=0)
    assert notes_sent(provider)[:3] == ["", "1", "2"]


def test_they_can_be_what_is_compared(write):
    write("plain.md", "---\nmodel: openai/m\n---\nYou are ann.")
    result = compare("plain.md", "ann.md", max_pairs=1, max_turns=1)
    assert result.differences == ["notes: 0 -> 12"]


def test_an_authors_remarks_under_that_key_are_set_aside(rwars, write):
    done = rwars("check", write("old.md", "---\nnotes: written in May\n---\nRest."), "--show")
    assert done.code == 0 and "old.md:2: notes is ignored" in done.err
    assert "keep notes" not in done.out
    assert "notes" in rwars("check", write("w.md", "---\nnotes: -1\n---\nRest.")).refusal()

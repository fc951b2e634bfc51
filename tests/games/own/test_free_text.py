"""A legal action that ends in `<text>` takes the player's own words."""

import pytest

from robotwars_agents import Match, explain, play
from tests.support import records
from tests.support.own_games import CLUES


def game_with(write, *actions):
    return write("g.py", CLUES.replace('["clue <text>", "pass"]', repr(list(actions))))


def played(game, reply):
    match = Match(["me", "you"], game=game, reask=0)
    match.answer({"me": reply})
    return next(iter(match.state["moves"]), None)


@pytest.mark.parametrize(
    ("reply", "action"),
    [
        ("clue ocean", "clue ocean"),
        ("Action: Clue Deep,  blue Sea!", "clue Deep, blue Sea!"),
        ("A clue would help.\nAction: clue 5 * 3 (not pass) - é", "clue 5 * 3 (not pass) - é"),
        ("**Action: clue ocean**", "clue ocean"),
        ("**Action:** `clue ocean`.", "clue ocean"),
        ("**Action:** clue **very** wet", "clue **very** wet"),
        ('Action: clue "ocean"', "clue ocean"),
        ("Action:\n- clue: ocean", "clue ocean"),
        ('{"action": "clue ocean"}', "clue ocean"),
        ("Action: clue Hm. My move is odd. Action: pass", "clue Hm. My move is odd. Action: pass"),
        ("Say: clue no\nNotes: clue no\nAction: clue yes", "clue yes"),
        ("Action: clue text", "clue text"),
        ("Action: clue <ocean>", "clue ocean"),
        ("Action: clue <text>ocean</text>", "clue ocean"),
        ("Action: clue **ocean**", "clue ocean"),
        ("Clue words are hard.\nAction: clue ocean\nClue given.", "clue ocean"),
        ("Clue words are hard, so I will not.", None),
        ("Action: Pass.", "pass"),
        ("Action: clue", None),
        ("Action: clueless", None),
        ("clue one\nclue two", None),
        ("Action: clue one\nAction: clue two", None),
        ("Action: clue " + "x" * 5001, None),
    ],
)
def test_the_rest_of_the_line_is_the_text(write, reply, action):
    assert played(game_with(write, "clue <text>", "pass"), reply) == action


@pytest.mark.parametrize(
    ("actions", "reply", "action"),
    [
        (["say <text>"], "say hello there", "say hello there"),
        (["say <text>"], "Action: say to bob: hi", "say to bob: hi"),
        (["tell <text>", "tell bob <text>"], "Action: Tell Bob hi", "tell bob hi"),
        (["bid 5", "bid <text>"], "Action: bid 7", "bid 7"),
        (["word=<text>"], "Action: word=ocean", "word=ocean"),
        (["<text>", "pass"], "Let me see.\n**Action:** - 5, or so", "- 5, or so"),
        (["<text>", "pass"], "an ocean", "an ocean"),
        (["<text>", "pass"], "Action: PASS", "pass"),
        (["<text>", "pass"], "Let me see.\nan ocean", None),
    ],
)
def test_any_opening_works(write, actions, reply, action):
    assert played(game_with(write, *actions), reply) == action


def test_a_model_is_told_and_its_text_replays_and_is_reviewed(write, provider):
    game, text = write("g.py", CLUES), "clue a. Action: pass Notes: b"
    provider.script = lambda call: f"Action: {text}"
    play(["model:openai/m", "bot:expert"], game=game, out="out")
    assert "\nclue <text>\npass\n\nWhere an action ends in <text>," in provider.calls[0].report
    actions = [step["events"][0]["action"] for step in records.lines("out", "step")]
    assert actions == [text, "clue something"]
    assert [each.reviewed for each in explain("out").entrants] == [1, 1]


def test_a_game_with_free_text_passes_check(rwars, write):
    game = write("g.py", CLUES)
    assert rwars("check", "--game", game).code == 0


def test_a_person_is_shown_the_placeholder(rwars, write):
    command = "run", "--game", write("g.py", CLUES), "-w", "human", "-w", "bot:random"
    done = rwars(*command, stdin=b"clue\nclue big fish\n")
    assert done.code == 0 and "such as clue <text> or pass" in done.out

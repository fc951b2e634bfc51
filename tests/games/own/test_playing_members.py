"""`has_secrets` and `action_for_click`, by which a user's game says how people may play it."""

import pytest

from robotwars_agents import play
from robotwars_agents.report.web.outline import outline
from tests.support import records
from tests.support.own_games import NIM, nim_with
from tests.support.players import Scripted

BOARD = "def draw_board(self, shown): return [['x']]\n"
HELPERS = {
    "has_secrets should be True or False": "def has_secrets(self): return False",
    "action_for_click should take (self, observation, column, row)": (
        "def action_for_click(self, at): return None"
    ),
    "action_for_click should return an action or None": (
        BOARD + "def action_for_click(self, seen, column, row): return column"
    ),
}


@pytest.mark.parametrize("named", HELPERS)
def test_a_helper_by_the_same_name_is_named_and_not_used(rwars, write, named):
    game = "--game", write("mine.py", nim_with(HELPERS[named]))
    done = rwars("run", *game, "-w", "bot:random", "-w", "bot:random")
    [warning] = done.lines("warning: ")
    assert done.code == 0 and named in warning and "rename it" in warning
    assert rwars("check", *game).code == 2


@pytest.mark.parametrize("member", ["pass", "has_secrets = True", "has_secrets = 0"])
def test_two_people_are_refused_unless_the_game_says_it_has_no_secrets(rwars, write, member):
    game = "--game", write("mine.py", nim_with(member))
    done = rwars("run", *game, "-w", "human", "-w", "human", "--browser")
    assert done.code == 2 and "give its class `has_secrets = False`" in done.err


def test_check_finds_a_click_that_fails_later_in_a_match(rwars, write):
    click = "def action_for_click(self, seen, column, row): return str(1 / (seen['left'] - 1))"
    done = rwars("check", "--game", write("mine.py", nim_with(BOARD + click)))
    assert done.code == 2 and "action_for_click raised ZeroDivisionError" in done.err


def test_having_no_secrets_changes_no_prompt_and_no_step(write):
    played = []
    for name, text in ("plain", NIM), ("open", nim_with("has_secrets = False")):
        model = Scripted(script=lambda messages: "take 1", seen=[])
        play([model, "bot:random"], game=write(f"{name}.py", text), seed=1, out=name)
        prompts = [message.text for messages in model.seen for message in messages]
        played.append((prompts, records.lines(name, "step")))
    assert played[0] == played[1]


def test_an_outline_keeps_every_value_and_each_players_id():
    seen = {
        "your_hand": [3, 0, "Q"],
        "is_a_wolf": {"my_bot": True, "b": False},
        "offers": [{"by": "b", "keeps": []}, "It rains."],
        "map": "ab\ncd",
        "left": 0,
    }
    assert outline(seen, ["my_bot", "b"]).splitlines() == [
        "your hand: 3, 0, Q",
        "is a wolf:",
        "  my_bot: yes",
        "  b: no",
        "offers:",
        "  • by: b",
        "    keeps: none",
        "  • It rains.",
        "map:",
        "  ab",
        "  cd",
        "left: 0",
    ]

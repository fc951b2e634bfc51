"""A person plays in a real browser."""

import re
import time
from dataclasses import astuple

import pytest
from playwright.sync_api import expect

from robotwars_agents import play
from tests.support import records
from tests.support.browser import address_of, button, caption
from tests.support.own_games import CONNECT_FOUR, NIM, nim_with
from tests.support.playthroughs import playthrough

pytestmark = pytest.mark.slow


def test_a_person_plays_by_clicking(rwars, page):
    arguments = "-w", "human", "-w", "bot:idle", "--seed", 1, "--max-turns", 9, "--out", "out"
    running = rwars.start("run", *arguments, "--browser")
    page.goto(address_of(running))
    start = records.lines("out")[0]["start"]["robots"]
    button(page, "Move").click()
    expect(page.locator(".piece")).to_have_count(1)
    assert 3 <= page.locator(".target").count() <= 8
    page.locator(".target").first.click()
    expect(caption(page)).to_have_text("Turn 2 of 9")
    page.keyboard.press("Home")
    button(page, "It is your move: go to the present").click()
    page.keyboard.press("1")
    expect(page.locator(".summary")).to_have_text("")
    page.keyboard.press("Escape"), page.keyboard.press("ArrowLeft"), page.keyboard.press("End")
    button(page, "Defend").click()
    assert page.get_by_label("Points").get_attribute("max") == "99"
    page.get_by_label("Points").fill("7")
    button(page, "DEFEND 7").click()
    for _ in range(2):
        button(page, "Attack").click()
        button(page, start["idle"]["at"]).click()
        button(page, f"ATTACK {start['idle']['at']} 98").click()
    expect(page.locator(".summary")).to_have_text("human wins on turn 4.")
    page.keyboard.press("Home")
    expect(page.locator(".piece")).to_have_count(2)
    assert running.wait("the finished match is still served").code == 0
    made = [
        step["decisions"]["human"]["action"].split()[0] for step in records.lines("out", "step")
    ]
    assert made == ["MOVE", "DEFEND", "ATTACK", "ATTACK"]


def test_every_kind_of_rock_war_choice_can_be_clicked(shared, page):
    play(["bot:random"] * 2, game="rockwar", max_turns=1, out="out")
    shared()
    questions = {}
    for game, state, decisions, *_ in (
        step for seed in range(8) for step in playthrough("rockwar", seed)
    ):
        choices = list(game.choices(game.observe(state, *decisions)))
        for choice in choices:
            kind = re.sub("[0-9]", "", choice.reply)
            questions[kind] = [
                list(map(astuple, choices)),
                choice.reply,
                choice.picks,
            ]
    assert len(questions) >= 15
    clicking = """([choices, reply, picks]) => {
      let sent = null;
      const chooser = new Chooser(viewer.board, (number, text) => (sent = text));
      chooser.ask({ number: 1, player: "p", choices });
      while (!sent) {
        const pick = picks[chooser.picked.length] ?? reply;
        const control = [chooser.node, viewer.board.node]
          .flatMap((part) => [...part.querySelectorAll("button, .target")])
          .find((each) => (each.ariaLabel ?? each.textContent) === String(pick));
        control.dispatchEvent(new Event("click"));
      }
      return sent;
    }"""
    for choices, reply, picks in questions.values():
        assert page.evaluate(clicking, [choices, reply, picks]) == reply


DUEL = "run", "-w", "human", "-w", "bot:idle", "--seed", 1, "--out", "out", "--browser"


def chosen():
    return [step["decisions"]["human"]["action"] for step in records.lines("out", "step")]


def test_a_double_click_or_a_held_key_plays_one_turn(served, page):
    served(*DUEL)
    box, began = button(page, "Stay").bounding_box(), time.time()
    mouse = page.context.new_cdp_session(page)

    def click(count):  # Each click carries its own time, so a slow machine changes nothing.
        at = {"x": box["x"] + 9, "y": box["y"] + 9, "timestamp": began + count / 10}
        for kind in "mousePressed", "mouseReleased":
            press = {"type": kind, "button": "left", "clickCount": count}
            mouse.send("Input.dispatchMouseEvent", at | press)

    click(1)
    expect(caption(page)).to_have_text("Turn 2 of 500")
    expect(button(page, "Stay")).to_be_enabled()
    click(2)
    button(page, "Stay").focus()
    page.keyboard.down("Enter")
    expect(caption(page)).to_have_text("Turn 3 of 500")
    expect(button(page, "Stay")).to_be_focused()
    page.keyboard.down("Enter"), page.keyboard.up("Enter")  # The second is a repeat.
    button(page, "Defend").press("Enter")
    page.keyboard.type("25\n")
    expect(caption(page)).to_have_text("Turn 4 of 500")
    assert chosen() == ["STAY", "STAY", "DEFEND 25"]


def test_a_shot_is_aimed_with_the_arrow_keys(served, page):
    served(*DUEL)
    button(page, "Move").press("Enter")
    page.keyboard.press("Escape")
    button(page, "Attack").press("Enter")
    for key in "ArrowRight", "ArrowRight", "ArrowUp", "ArrowLeft", "Enter", "7", "Enter":
        page.keyboard.press(key)
    expect(caption(page)).to_have_text("Turn 2 of 500")
    assert chosen() == ["ATTACK 1,1 7"]


def test_a_double_click_leaves_the_points_alone(served, page):
    served(*DUEL)
    button(page, "Defend").dblclick(delay=50)
    expect(page.locator(".chooser .primary")).to_have_text("DEFEND 100")


def test_a_failed_request_can_be_made_again(served, page):
    served(*DUEL)
    page.route("**/answer", lambda route: route.abort(), times=1)
    button(page, "Stay").click()
    expect(page.get_by_role("alert")).to_contain_text("did not reach the match")
    page.route("**/reel*", lambda route: route.abort())
    expect(page.locator(".notice")).to_contain_text("Not connected")
    page.unroute("**/reel*")
    button(page, "Stay").click()
    expect(caption(page)).to_have_text("Turn 2 of 500")
    expect(page.locator(".notice")).to_have_count(0)
    assert chosen() == ["STAY"]


def test_a_player_sees_who_is_out_and_their_own_shots_and_hits(served, page, write):
    write("hitter.py", "def act(view): return f'ATTACK {open(\"at\").read()} 3'")
    served(*DUEL, "-w", "bot:hitter.py", "--size", "4x4", "--life", 20)
    start = records.lines("out")[0]["start"]["robots"]
    button(page, "Attack").click()
    button(page, start["idle"]["at"]).click()
    button(page, f"ATTACK {start['idle']['at']} 20").click()
    expect(caption(page)).to_have_text("Turn 2 of 500")
    write("at", start["human"]["at"])
    for turn in 3, 4:
        button(page, "Attack").click()
        button(page, start["idle"]["at"]).click()
        page.locator(".chooser .primary").click()
        expect(caption(page)).to_have_text(f"Turn {turn} of 500")
    expect(page.locator(".players .out")).to_contain_text("idle")
    expect(page.locator(".log")).to_contain_text(f"Your shot at {start['idle']['at']} hits.")
    expect(page.locator(".log .now")).to_contain_text(["You are hit for 3.", "misses."])
    expect(page.locator(".effect.hurt, .effect.shot")).to_have_count(2)
    expect(page.locator(".piece")).to_have_count(1)


def test_rock_war_draws_the_dots_that_it_speaks_of(served, page):
    served("run", "--game", "rockwar", "-w", "human", "-w", "bot:random", "--seed", 1, "--browser")
    for placed in 3, 4:
        button(page, "Place").click()
        page.locator(".target").first.click()
        expect(page.locator(".piece")).to_have_count(placed)
    expect(page.locator(".chooser")).to_contain_text("the group marked with dots")
    expect(page.locator(".board .mark")).to_have_text(["•", "•"])
    expect(page.locator(".legend")).to_contain_text("The group that acts")


def test_bot_battle_offers_no_step_onto_a_rival(served, page):
    players = "-w", "human", "-w", "bot:random", "--seed", 1
    served("run", *players, "--game", "botbattle", "--size", "2x1", "--browser")
    expect(page.locator(".chooser button")).to_have_text(["Attack", "Wait"])


@pytest.mark.parametrize("size", [(800, 700), (360, 640)], ids=str)
def test_the_move_is_above_the_fold_and_the_rules_stay_open(served, page, size):
    page.set_viewport_size(dict(zip(("width", "height"), size, strict=True)))
    served(*DUEL)
    expect(button(page, "Defend")).to_be_in_viewport(ratio=1)
    page.get_by_text("The rules").click()
    button(page, "Stay").click()
    expect(page.locator(".prompt")).to_contain_text("Turn 2 of 500")
    expect(page.locator(".prompt details")).to_have_attribute("open", "")


def test_a_game_of_your_own_shows_its_player_only_the_observation(served, page, write):
    served("run", "--game", write("nim.py", NIM), "-w", "bot:random", "-w", "human", "--browser")
    expect(caption(page)).to_have_text("Turn 2")
    expect(page.locator(".position")).to_have_text(re.compile(r"^left: \d$"))
    button(page, "take 1").click()
    expect(caption(page)).to_have_text("Turn 4")


def test_steady_clicks_each_play_a_turn(served, page):
    served(*DUEL)
    for count in range(1, 6):  # A browser counts clicks under 500 ms apart as one run.
        button(page, "Stay").hover()
        page.mouse.down(click_count=count), page.mouse.up(click_count=count)
        page.wait_for_timeout(450)
        expect(caption(page)).to_have_text(f"Turn {count + 1} of 500", timeout=10_000)
    assert chosen() == ["STAY"] * 5


def test_a_player_is_told_that_a_rivals_decisions_are_kept_until_the_end(served, page):
    served(*DUEL)
    button(page, "Stay").click()
    expect(caption(page)).to_have_text("Turn 2 of 500")
    page.locator(".players").get_by_role("button", name="idle").click()
    expect(page.locator(".inspector")).to_contain_text("shown once the match is over")
    expect(page.locator(".inspector")).not_to_contain_text("has been played yet")


def test_a_dead_player_is_told_so(served, page):
    served(*DUEL, "-w", "bot:idle", "--life", 5, "--delay", 3600)  # It holds the next turn.
    own = records.lines("out")[0]["start"]["robots"]["human"]["at"]
    button(page, "Attack").click()
    button(page, own).click()
    page.locator(".chooser .primary").click()
    expect(page.locator(".chooser")).to_have_text("You are out. The others play on.")
    expect(page.locator(".prompt")).to_be_hidden()
    assert len(records.lines("out", "step")) == 1


def test_a_person_who_clicks_is_not_told_how_to_word_a_reply(served, page, write):
    for game in "robotwars", "botbattle", "rockwar", write("nim.py", NIM):
        served("run", "--game", game, "-w", "human", "-w", "bot:random", "--browser")
        page.get_by_text("The rules", exact=True).click()
        rules = page.locator(".prompt").text_content()
        assert len(rules) > 100 and "Action:" not in rules and "your reply" not in rules


PEOPLE = "-w", "human", "-w", "human", "--out", "out", "--browser"


def test_two_people_play_connect_four_by_clicking_its_columns(served, page):
    running = served("run", "--game", CONNECT_FOUR, *PEOPLE)
    for row, column in enumerate("1212121"):
        player = "human-2" if row % 2 else "human"
        expect(page.locator(".chooser h2")).to_have_text(f"Your move, {player}")
        expect(page.locator(".piece")).to_have_count(row)
        area = button(page, f"Play {column}")
        box = area.bounding_box()
        # Each move is made on another row, and the last on the column's number.
        area.click(position={"x": box["width"] / 2, "y": box["height"] * (row + 0.5) / 7})
    expect(page.locator(".summary")).to_have_text("human wins on turn 7.")
    assert running.wait("the finished match is still served").code == 0


AT_ONCE = """has_secrets = False
def to_act(self, state): return state["players"]
def step(self, state, actions): return state | {"left": state["left"] - 1, "moves": 1}
"""


def test_two_people_who_act_at_once_do_not_see_each_others_choice(served, page, write):
    served("run", "--game", write("g.py", nim_with(AT_ONCE)), *PEOPLE)
    first = page.locator(".chooser h2").text_content()
    button(page, "take 2").click()
    expect(page.locator(".chooser h2")).not_to_have_text(first)
    expect(button(page, "take 1")).to_be_enabled()
    expect(page.locator(".players")).not_to_contain_text("take 2")
    button(page, "take 1").click()
    expect(caption(page)).to_have_text("Turn 2")
    assert sorted(page.locator(".players .action").all_text_contents()) == ["take 1", "take 2"]

"""Talk, payoffs and shared wins in a real browser."""

import re

import pytest
from playwright.sync_api import expect

from robotwars_agents import Match, Warrior, evaluate, play
from tests.report.web.geometry import overlaps
from tests.support import records
from tests.support.browser import MARKUP, button
from tests.support.own_games import CLUES, WEREWOLF, listed_actions
from tests.support.players import Scripted

pytestmark = pytest.mark.slow


def test_speech_is_on_the_board_as_text_and_a_player_is_shown_what_it_heard(shared, page):
    def talker(reply):
        return Warrior("Talk.", talk=200, model=Scripted(script=lambda messages: reply))

    table = {"ann": talker(f"Say to bob: {MARKUP}\nSTAY"), "bob": talker("Say: Peace?\nSTAY")}
    play(table | {"cy": talker("STAY")}, seed=1, max_turns=2, out="out")
    shared("out", "turn=1")
    expect(page.locator(".board .bubble")).to_have_text([f"{MARKUP[:21]}…", "Peace?"])
    expect(page.locator(".speech p")).to_have_text([f"ann to bob alone {MARKUP}", "bob Peace?"])
    expect(page.locator(".log .spoken")).to_have_count(2)
    shared("out", "turn=2&warrior=cy")
    expect(page.locator(".speech p")).to_have_text(["bob Peace?"])
    expect(page.locator(".inspector .said p")).to_have_text(["bob Peace?"])
    expect(page.locator(".inspector")).to_contain_text("does not know what was said")


def test_a_bubble_covers_no_piece_and_no_other_bubble(shared, page):
    model = Scripted(script=lambda messages: "Say: I am coming for all of you now\nSTAY")
    table = dict.fromkeys("abcdef", Warrior("Talk.", talk=200, model=model))
    play(table, seed=1, max_turns=1, width=6, height=6, out="out")
    shared("out", "turn=1")
    expect(page.locator(".board .bubble")).to_have_count(6)
    assert overlaps(page, ".board .bubble rect", ".piece") == 0
    assert overlaps(page, ".board .bubble rect", ".board .bubble rect") == 6  # each with itself


def test_a_villager_talks_from_the_page_and_is_shown_no_secret(served, page, provider, write):
    names = ["human", "a", "b", "c", "d", "e", "f"]
    seed = next(
        seed
        for seed in range(99)
        if Match(names, game=WEREWOLF, seed=seed).state["roles"]["human"] == "villager"
    )

    def script(call):
        is_dark = '"phase": "dusk"' in call.report or '"phase": "night"' in call.report
        words = "Say: SECRET" if is_dark else "Say to a: SECRET\nSay to human: trust me"
        target = [each for each in listed_actions(call.report) if re.match(r"\w+ [a-f]$", each)][-1]
        return f"{words}\nAction: {target}"

    provider.script, received = script, []
    page.on("response", lambda response: received.append(response))
    for name in names[1:]:
        write(f"village/{name}.md", "Survive.")
    flags = "--game", WEREWOLF, "--model", "openai/m", "--seed", seed, "--out", "out", "--browser"
    served("run", "-w", "human", "-w", "village", *flags)
    page.get_by_label("What you say").fill("n 1 is the wolf")
    page.get_by_label("Who you say it to").select_option("b")
    button(page, "wait").click()
    expect(page.locator(".speech")).to_contain_text("a to human alone trust me")
    expect(page.locator(".prompt")).to_contain_text('"phase": "afternoon"')
    expect(page.locator(".prompt .said")).to_contain_text("a to human alone trust me")
    button(page, "wait").click()
    button(page, "vote f").click()
    expect(page.locator(".prompt")).to_contain_text('"day": 2')
    sent = "".join(response.text() for response in received if response.request.method == "GET")
    assert "trust me" in sent and "SECRET" not in sent and "roles" not in sent
    mine = records.lines("out", "step")[0]["said"][0]
    assert (mine["player"], mine["text"], mine["heard_by"]) == ("human", "n 1 is the wolf", ["b"])


def test_a_person_types_free_text(served, page, write):
    flags = "--game", write("g.py", CLUES), "--out", "out", "--browser"
    running = served("run", "-w", "human", "-w", "bot:random", *flags)
    button(page, "clue …").click()
    expect(page.get_by_label("What you say")).to_have_count(0)
    page.get_by_label("Your text").press_sequentially("big fish 2")
    page.keyboard.press("Enter")
    assert running.wait("the finished match is still served").code == 0
    assert records.lines("out", "step")[0]["decisions"]["human"]["action"] == "clue big fish 2"


def test_a_shared_win_is_called_that_and_shown_with_its_payoffs(shared, page):
    result = play(["bot:random"] * 6, game=WEREWOLF, seed=2, out="out")
    shared("out", "turn=99", "--game", WEREWOLF)
    expect(page.locator(".summary")).to_contain_text("win together")
    expect(page.locator(".players .rank", has_text="Won")).to_have_count(len(result.winners))
    expect(page.locator(".players .value", has_text="payoff 1.00")).to_have_count(
        len(result.winners)
    )


def test_a_report_calls_its_score_a_payoff_and_lists_shared_wins(shared, page):
    [card] = evaluate("bot:random", game=WEREWOLF, matches=8, out="many").leaderboard
    shared("many", "result=won", "--game", WEREWOLF)
    expect(page.get_by_text("The mean payoff, with its 95% interval.")).to_be_visible()
    assert card.wins == card.score * 8 > 0
    expect(page.get_by_text("Watch", exact=True)).to_have_count(card.wins)

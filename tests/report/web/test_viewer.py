"""A recorded match in a real browser."""

import re
import time

import pytest
from playwright.sync_api import expect

from robotwars_agents import evaluate, explain, play
from tests.support import records
from tests.support.browser import MARKUP, button, caption
from tests.support.own_games import CONNECT_FOUR, NIM
from tests.support.players import Scripted
from tests.support.provider import Say
from tests.support.shared import ROOT

pytestmark = pytest.mark.slow


@pytest.fixture
def fight(once):
    """Plays a match into `out`, and gives its steps and the turns on which a robot died."""

    def make():
        # With this much life there is no expert, so the first incident is a death.
        play(["bot:hunter", "bot:settler", "bot:ghost"], seed=3, max_turns=40, life=101, out="out")
        steps = records.lines("out", "step")
        deaths = [
            step["turn"] for step in steps if any(e["type"] == "died" for e in step["events"])
        ]
        return steps, deaths

    return once(make)


def test_it_is_stepped_either_way_and_its_moves_are_animated(fight, shared, page):
    steps, _ = fight
    shared()
    expect(page.locator(".piece")).to_have_count(3)
    expect(page.locator(".life polyline")).to_have_count(3)
    # Counted as the key is handled, since an animation that has ended is no longer listed.
    page.evaluate("addEventListener('keydown', () => { moving = document.getAnimations().length })")
    page.keyboard.press("ArrowRight"), page.keyboard.press("ArrowRight")
    assert page.evaluate("moving") > 0
    button(page, "Step back").click()
    expect(caption(page)).to_have_text(f"Turn 1 of {len(steps)}")


def test_it_is_paused_and_a_key_goes_to_the_first_death(fight, shared, page):
    _, deaths = fight
    shared()
    page.keyboard.press(" ")
    button(page, "Pause").click()
    page.keyboard.press("Home"), page.keyboard.press("n")
    expect(page).to_have_url(re.compile(f"#turn={deaths[0]}$"))
    expect(page.locator(".effect.death")).to_have_count(1)
    expect(page.locator(".log .now").first).to_be_visible()
    expect(page.locator(".players .out")).to_have_count(1)


def test_the_address_keeps_the_turn_and_the_warrior_that_were_chosen(fight, shared, page):
    shared()
    page.get_by_label("Position in the match").fill("3")
    page.keyboard.press("2")
    expect(page).to_have_url(re.compile("#turn=3&warrior=settler$"))
    page.reload()
    expect(page.locator(".inspector h2")).to_contain_text("settler, turn 3")
    expect(page.locator(".piece")).to_have_count(1)
    button(page, "Whole board").click()
    expect(page.locator(".piece")).to_have_count(3)


def test_it_plays_on_to_the_result(fight, shared, page):
    shared(place="turn=3&warrior=settler&board=whole")
    page.keyboard.press("Escape")
    page.get_by_label("Speed").select_option("16")
    button(page, "Play").click()
    expect(page.locator(".summary")).to_contain_text("wins")
    expect(button(page, "Play")).to_be_visible()


def test_a_warriors_prompt_reasoning_reply_and_bill(rwars, shared, page, match, provider):
    provider.script = lambda call: Say("fly" if call.key == ("bob", 3) else "STAY", reasoning="Hm.")
    rwars(*match("--reask", 0))
    shared()
    page.keyboard.press("n")
    page.get_by_role("button", name="bob").first.click()
    inspector = page.locator(".inspector")
    [call] = [call for call in provider.calls if call.key == ("bob", 3)]
    assert inspector.locator("pre").all_text_contents() == ["Hm.", "fly", call.report, call.system]
    expect(inspector).to_contain_text("invalid (unparsable)no line was exactly one action")
    expect(inspector).to_contain_text(
        re.compile(r"Tokens in100Tokens out10Cost\$0.000021Latency\d")
    )


@pytest.mark.parametrize("game", ["robotwars", "botbattle", "rockwar"])
def test_every_frame_of_every_game_draws_and_fits_a_phone(shared, page, game):
    size = {} if game == "rockwar" else {"width": 3, "height": 3}
    play(["bot:random"] * 2, game=game, seed=1, max_turns=40, out="out", **size)
    page.set_viewport_size({"width": 360, "height": 700})
    shared()
    steps = records.lines("out", "step")
    for _ in steps:
        page.keyboard.press("ArrowRight")
    expect(caption(page)).to_have_text(f"Turn {steps[-1]['turn']} of {steps[-1]['turn']}")
    page.keyboard.press("1")
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_light_and_dark(shared, page):
    play(["bot:idle"] * 2, max_turns=1, out="out")
    shared()
    background = "getComputedStyle(document.body).backgroundColor"
    light = page.evaluate(background)
    page.emulate_media(color_scheme="dark")
    assert page.evaluate(background) != light
    button(page, "Light or dark").click()
    assert page.evaluate(background) == light


@pytest.fixture
def hostile(write, provider):
    """Entrants with markup for a name, a description, a personality and every reply."""
    provider.script = lambda call: Say(MARKUP, reasoning=MARKUP)
    text = f"---\ndescription: '{MARKUP}-->'\n---\n{{% raw %}}{MARKUP[:-4]}{{% endraw %}}"
    return {MARKUP: write("a.md", text), "__proto__": "bot:idle"}


def test_markup_stays_text_in_a_match(hostile, shared, page):
    play(hostile, model="openai/m", max_turns=2, out="out")
    shared()
    page.keyboard.press("1")
    expect(page.locator(".inspector pre").first).to_have_text(MARKUP)
    expect(page.locator(".players")).to_contain_text(MARKUP)
    assert page.locator("img").count() == 0


def test_markup_stays_text_in_an_evaluation(hostile, shared, page):
    evaluate(
        hostile, model="openai/m", against={MARKUP: "bot:ghost"}, matches=1, max_turns=1, out="e"
    )
    shared("e")
    expect(page.locator(".heat")).to_contain_text(MARKUP)
    page.get_by_role("link", name="Watch").first.click()
    expect(page.locator(".players")).to_contain_text(MARKUP)


def test_markup_stays_text_in_a_comparison(hostile, rwars, shared, page, write):
    b = write("<img src=x onerror=alert(1)>.md", "Calm.")
    rwars(
        "ab",
        hostile[MARKUP],
        b,
        "--model",
        "openai/m",
        "--max-turns",
        1,
        "--max-pairs",
        1,
        "--out",
        "ab",
    )
    shared("ab")
    expect(page.locator(".diff del")).to_have_text(MARKUP[:-4])
    assert page.locator("img").count() == 0


def test_a_warriors_notes_are_shown_as_text(rwars, shared, page, write, provider):
    write("w.md", "---\nmodel: openai/m\nnotes: 99\n---\nPlan.")
    provider.script = lambda call: f"Notes: {MARKUP}\nSTAY" if call.turn == 1 else "STAY"
    rwars("run", "-w", "w.md", "-w", "bot:idle", "--max-turns", 3, "--out", "out")
    shared(place="turn=2&warrior=w")
    expect(page.locator(".inspector pre").first).to_have_text(MARKUP)


def says(*replies):
    """A player that gives these replies in turn, and then stays."""
    return lambda view: replies[view.turn - 1] if view.turn <= len(replies) else "STAY"


def test_past_its_death_a_followed_player_gets_the_board_of_that_turn(shared, page):
    players = {"rash": says("ATTACK -1,-1 1"), "a": says(), "b": says()}
    play(players, life=1, max_turns=3, out="out")
    shared(place="turn=3&warrior=rash")
    expect(caption(page)).to_have_text("Turn 3 of 3")
    expect(page.locator(".piece title")).to_have_text(["a", "b"])
    expect(button(page, "Whole board")).to_have_attribute("aria-pressed", "true")
    expect(page.locator(".players .out .action")).to_have_text("ATTACK -1,-1 1")
    expect(page.locator(".players .rank")).to_have_text(["Rank 3", "Rank 1", "Rank 1"])
    expect(page.locator(".bad", has_text="Rank")).to_have_count(0)


@pytest.mark.parametrize(("direction", "angle"), [("north", -90), ("east", 0), ("west", 180)])
def test_its_own_view_has_the_chosen_move_whatever_came_of_it(shared, page, direction, angle):
    play({"me": says(f"MOVE {direction}"), "it": says()}, width=2, height=1, max_turns=1, out="out")
    shared(place="turn=1&warrior=me")
    expect(page.locator(".effect.step > g")).to_have_attribute("transform", f"rotate({angle})")
    expect(page.locator(".board .trail")).to_have_count(0)
    expect(page.locator(".legend")).to_contain_text("Chosen move")


def test_its_own_view_has_no_more_than_the_brief_prompt_told(shared, page):
    players = {"me": Scripted(), **{f"r{n}": "bot:idle" for n in range(5)}}
    play(players, max_turns=5, out="out")
    shared(place="turn=5&warrior=me")
    expect(page.locator(".board .owned")).to_have_count(6)
    setup, *rest = records.lines("out")
    setup["players"][0]["edition"] = "brief"
    records.rewrite("out", [setup, *rest])
    shared(place="turn=5&warrior=me")
    expect(page.locator(".board .owned")).to_have_count(1)
    expect(page.locator(".board .mark")).to_have_text(["!"] * 3)


def test_a_reply_that_was_asked_for_again_is_an_incident(rwars, shared, page, match, provider):
    def script(call):
        is_first_try = [each.key for each in provider.calls].count(call.key) == 1
        return "fly" if call.key == ("bob", 3) and is_first_try else "STAY"

    provider.script = script
    rwars(*match("--reask", 1))
    shared(place="warrior=ann")
    page.keyboard.press("n")
    expect(page.locator(".inspector h2")).to_contain_text("bob, turn 3")
    expect(page.locator(".refused")).to_contain_text("Invalid (unparsable)")
    expect(page.locator(".players .bad")).to_have_text("1 invalid, then STAY")
    expect(page.locator(".log .bad")).to_contain_text("bob gives an invalid reply")


def test_the_panels_stay_put_and_a_prompt_keeps_its_keys(shared, page):
    rambler = Scripted(script=lambda said: "Hm.\n" * 200 * ("Turn 2 " in said[-1].text) + "STAY")
    play({"me": rambler, "it": "bot:idle"}, max_turns=3, out="out")
    shared(place="turn=1&warrior=me")
    before = page.locator(".life").bounding_box()
    page.keyboard.press("ArrowRight")
    assert page.locator(".life").bounding_box() == before
    reply = page.locator(".inspector pre").first
    reply.focus()
    page.keyboard.press(" "), page.keyboard.press("End")
    page.wait_for_function("() => document.activeElement.scrollTop > 1000")
    expect(caption(page)).to_have_text("Turn 2 of 3")
    expect(button(page, "Play")).to_be_visible()


def test_enter_keeps_the_focus(shared, page):
    play(["bot:idle"] * 2, max_turns=5, life=101, out="out")
    shared(place="turn=5&warrior=idle")
    for control in button(page, "Whole board"), page.locator(".log button").first:
        control.press("Enter")
        expect(control).to_be_focused()
    expect(page).to_have_url(re.compile("turn=3&warrior=idle&board=whole$"))


def test_a_reload_keeps_the_view_and_the_theme(shared, page):
    play(["bot:idle"] * 2, max_turns=5, life=101, out="out")
    shared(place="turn=5&warrior=idle")
    button(page, "Whole board").press("Enter")
    expect(page).to_have_url(re.compile("&board=whole$"))
    button(page, "Light or dark").click()
    page.reload()
    expect(page.locator(".piece")).to_have_count(2)
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")


def test_a_game_of_your_own_is_drawn_or_shown_as_text(shared, page, write):
    result = play(["bot:random"] * 2, game=CONNECT_FOUR, out="out")
    shared("out", "turn=99", "--game", CONNECT_FOUR)
    expect(page.locator(".piece")).to_have_count(result.turns)
    expect(page.locator(".word")).to_have_text(list("1234567"))
    play(["bot:random"] * 2, game=write("nim.py", NIM), out="nim")
    shared("nim", "turn=1", "--game", "nim.py")
    expect(page.locator(".position")).to_contain_text('"moves": 1')
    page.keyboard.press("1")
    expect(page.locator(".position")).not_to_contain_text("moves")


def test_a_costly_move_is_marked_visited_and_shown_with_the_better_one(shared, page):
    def wanderer(view):
        return "MOVE north" if view.at.endswith("0") else "MOVE south"

    [found] = evaluate(wanderer, suite="hard", matches=1, out="out").findings
    [costly] = found.costliest_moves[0].examples
    shared(f"out/{costly.match}", f"turn={costly.turn - 1}&warrior={costly.player}")
    page.keyboard.press("n")
    expect(page.locator(".inspector h2")).to_contain_text(f"turn {costly.turn}")
    cost = f"{found.costliest_moves[0].cost:.2f}"
    expect(page.locator(".inspector")).to_contain_text(f"A costly move: it gave away {cost}.")
    expect(page.locator(".inspector")).to_contain_text(f"From the move\N{MINUS SIGN}{cost}")
    expect(page.locator(".better .aim")).to_have_count(1)
    expect(page.locator(".chances polyline")).to_have_count(1)
    expect(page.locator(".chances .costly").first).to_be_visible()
    button(page, "Whole board").click()
    expect(page.locator(".better .aim")).to_have_count(0)


def test_in_a_game_of_turns_each_decision_has_its_chances(shared, page):
    play({"a": "bot:random", "b": "bot:level-6"}, game="rockwar", seed=2, out="out")
    [losing] = explain("out").entrants[0].losing_moves
    [move], (before, after) = losing.examples, losing.chances
    shared(place=f"step={move.step}&warrior=a")
    expect(page.locator(".inspector")).to_contain_text(f"{before:.0%} → {after:.0%}")
    expect(page.locator(".inspector")).to_contain_text(f"{losing.better} was better.")
    expect(page.locator(".inspector")).not_to_contain_text("From luck")
    expect(page.locator(".chances polyline")).to_have_count(2)


def test_the_next_incident_may_be_another_players_in_the_same_turn(shared, page):
    players = {"a": says("STAY", "fly"), "b": says("STAY", "fly", "STAY", "fly"), "c": says()}
    play(players, max_turns=5, out="out")
    shared(place="turn=0&warrior=c")
    for key, shown in (
        ("n", "a, turn 2"),
        ("n", "b, turn 2"),
        ("n", "b, turn 4"),
        ("Shift+N", "b, turn 2"),
    ):
        page.keyboard.press(key)
        expect(page.locator(".inspector h2")).to_contain_text(shown)


@pytest.mark.parametrize("game", ["botbattle", "rockwar"])
def test_a_link_to_a_players_turn_shows_the_board_of_its_decision(shared, page, game):
    play({"a": "bot:random", "b": "bot:random"}, game=game, seed=1, max_turns=6, out="out")
    steps = records.lines("out", "step")
    for turn, player in {(step["turn"], *step["decisions"]) for step in steps if step["turn"] == 2}:
        first = next(s for s in steps if s["turn"] == turn and player in s["decisions"])
        shared(place=f"turn={turn}&warrior={player}")
        expect(page.get_by_label("Position in the match")).to_have_value(
            str(steps.index(first) + 1)
        )
        expect(button(page, "Whole board")).to_have_attribute("aria-pressed", "false")
        expect(page.locator(".verdict strong")).to_have_text(first["decisions"][player]["action"])


def test_each_decision_and_each_line_of_the_play_by_play_is_shown_from_its_top(shared, page):
    rambler = Scripted(script=lambda said: "Hm.\n" * 200 + "MOVE north")
    play({"me": rambler, "it": "bot:random"}, max_turns=40, life=999, seed=1, out="out")
    shared(place="turn=30&warrior=me")
    for panel in ".inspector", ".log":
        assert page.locator(panel).evaluate("(node) => (node.scrollTop = 9999, node.scrollTop)") > 0
    page.locator(".log button").last.click()
    expect(caption(page)).not_to_have_text("Turn 30 of 40")
    for panel in ".inspector", ".log":
        assert page.locator(panel).evaluate("(node) => node.scrollTop") == 0


def test_a_followed_player_is_told_why_it_died(shared, page):
    play({"rash": says("ATTACK -1,-1 1"), "a": says(), "b": says()}, life=1, max_turns=3, out="out")
    shared(place="turn=3&warrior=rash")
    expect(page.locator(".inspector")).to_contain_text("Out on turn 1. rash shoots off the board")


def test_a_change_to_a_warriors_notes_is_marked(rwars, shared, page, write, provider):
    write("w.md", "---\nmodel: openai/m\nnotes: 99\n---\nPlan.")
    notes = {1: "Notes: rest then fire\n", 2: "Notes: rest then flee\n"}
    provider.script = lambda call: f"{notes.get(call.turn, '')}STAY"
    rwars("run", "-w", "w.md", "-w", "bot:idle", "--max-turns", 3, "--out", "out")
    shared(place="turn=2&warrior=w")
    expect(page.locator(".inspector :is(del, ins)")).to_have_text(["fire", "flee"])
    page.keyboard.press("ArrowRight")
    expect(page.locator(".inspector")).to_contain_text("Its notes, unchanged")
    expect(page.locator(".inspector ins")).to_have_count(0)


def test_a_game_of_your_own_marks_the_last_move_with_the_letters_of_its_rules(shared, page):
    play({"greedy": "bot:random", "hasty": "bot:random"}, game=CONNECT_FOUR, seed=1, out="out")
    shared("out", "turn=3", "--game", CONNECT_FOUR)
    assert sorted(page.locator(".piece text").all_text_contents()) == ["O", "X", "X"]
    expect(page.locator(".effect.changed")).to_have_count(1)
    expect(page.locator(".legend")).to_contain_text("Changed by the last move")


def test_a_finger_that_scrolls_over_the_life_chart_leaves_the_turn(chromium, rwars, home):
    play(["bot:idle"] * 2, max_turns=20, out="out")
    rwars("view", "out", "--html", "out.html")
    with chromium.new_context(viewport={"width": 360, "height": 640}, has_touch=True) as phone:
        page = phone.new_page()
        page.goto((home / "out.html").as_uri())
        page.locator(".life").scroll_into_view_if_needed()
        box, before = page.locator(".life").bounding_box(), page.evaluate("scrollY")
        middle = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}
        touch = phone.new_cdp_session(page)
        began = time.time() - 1
        # The finger rests before it lifts. Else the page glides on, and a tap only stops that.
        stroke = ("Start", 0, 0), ("Move", 30, 0.01), ("Move", 60, 0.02), ("End", None, 1)
        for kind, down, seconds in stroke:
            points = [] if down is None else [middle | {"y": middle["y"] + down}]
            event = {"type": f"touch{kind}", "touchPoints": points, "timestamp": began + seconds}
            touch.send("Input.dispatchTouchEvent", event)
        page.wait_for_function("(before) => scrollY < before", arg=before)
        expect(caption(page)).to_have_text("The start")
        page.locator(".life").tap()
        expect(caption(page)).to_have_text(re.compile(r"Turn \d+ of 20"))


def test_an_agents_own_calls_and_tools_are_shown(rwars, shared, page, provider):
    def script(call):
        has_looked = call.body["messages"][-1]["role"] == "tool"
        name = call.body["tools"][0]["function"]["name"]
        return "STAY" if has_looked else Say(None, tool_call={"name": name, "arguments": "{}"})

    provider.script = script
    agent = f"agent:{ROOT / 'graphs/tool_user.py'}:agent"
    assert rwars("run", "-w", agent, "-w", "bot:idle", "--max-turns", 1, "--out", "out").code == 0
    shared(place="turn=1")
    page.keyboard.press("1")
    expect(page.locator(".inspector")).to_contain_text(
        provider.calls[0].body["tools"][0]["function"]["name"]
    )


def test_the_steps_of_an_agents_failed_attempt_are_shown(rwars, shared, page, provider):
    malformed = Say(None, tool_call={"name": "neighbours", "arguments": '{"x": oops'})
    provider.script = lambda call: malformed if len(provider.calls) == 1 else "STAY"
    agent = f"agent:{ROOT / 'graphs/tool_user.py'}:agent"
    assert rwars("run", "-w", agent, "-w", "bot:idle", "--max-turns", 1, "--out", "out").code == 0
    shared(place="turn=1")
    page.keyboard.press("1")
    inspector = page.locator(".inspector")
    expect(inspector).to_contain_text("Failed attempt's step 1: model gpt-4o-mini")
    expect(inspector).to_contain_text("oops")

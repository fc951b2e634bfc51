"""The page in a real browser."""

import re
import signal
import threading
from dataclasses import astuple
from pathlib import Path

import pytest
from playwright.sync_api import expect

from robotwars_agents import evaluate, play
from tests.support import coaching, records
from tests.support.browser import address_of, chromium, page  # noqa: F401
from tests.support.command import until
from tests.support.playthroughs import playthrough
from tests.support.provider import Say

pytestmark = pytest.mark.slow

MARKUP = "</script><img src=x onerror=alert(1)><!--"


@pytest.fixture
def shared(rwars, page):
    def shared(folder="out", place=""):
        assert rwars("view", folder, "--html", f"{folder}.html").code == 0
        page.goto(f"{Path(f'{folder}.html').absolute().as_uri()}#{place}")

    return shared


def caption(page):
    return page.locator(".caption h2")


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def test_playing_stepping_scrubbing_and_the_address(shared, page):
    play(["bot:hunter", "bot:settler", "bot:ghost"], seed=3, max_turns=40, out="out")
    steps = records.lines("out", "step")
    deaths = [step["turn"] for step in steps if any(e["type"] == "died" for e in step["events"])]
    shared()
    expect(page.locator(".piece")).to_have_count(3)
    expect(page.locator(".life polyline")).to_have_count(3)
    # Counted as the key is handled, since an animation that has ended is no longer listed.
    page.evaluate("addEventListener('keydown', () => { moving = document.getAnimations().length })")
    page.keyboard.press("ArrowRight"), page.keyboard.press("ArrowRight")
    assert page.evaluate("moving") > 0
    button(page, "Step back").click()
    expect(caption(page)).to_have_text(f"Turn 1 of {len(steps)}")
    page.keyboard.press(" ")
    button(page, "Pause").click()
    page.keyboard.press("Home"), page.keyboard.press("n")
    expect(page).to_have_url(re.compile(f"#turn={deaths[0]}$"))
    expect(page.locator(".effect.death")).to_have_count(1)
    expect(page.locator(".log .now").first).to_be_visible()
    expect(page.locator(".players .out")).to_have_count(1)

    page.get_by_label("Position in the match").fill("3")
    page.keyboard.press("2")
    expect(page).to_have_url(re.compile("#turn=3&warrior=settler$"))
    page.reload()
    expect(page.locator(".inspector h2")).to_contain_text("settler, turn 3")
    expect(page.locator(".piece")).to_have_count(1)
    button(page, "Whole board").click()
    expect(page.locator(".piece")).to_have_count(3)

    page.keyboard.press("Escape")
    page.get_by_label("Speed").select_option("16")
    button(page, "Play").click()
    expect(page.locator(".summary")).to_contain_text("wins")
    expect(button(page, "Play")).to_be_visible()


def test_a_warriors_prompt_reasoning_reply_and_bill(rwars, shared, page, match, provider):
    provider.script = lambda call: Say("fly" if call.key == ("bob", 3) else "STAY", reasoning="Hm.")
    rwars(*match())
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


def test_names_personalities_and_replies_stay_text(rwars, shared, page, write, provider):
    provider.script = lambda call: Say(MARKUP, reasoning=MARKUP)
    a = write(
        "a.md", f"---\ndescription: '{MARKUP}-->'\n---\n{{% raw %}}{MARKUP[:-4]}{{% endraw %}}"
    )
    entrants = {MARKUP: a, "__proto__": "bot:idle"}
    play(entrants, model="openai/m", max_turns=2, out="out")
    shared()
    page.keyboard.press("1")
    expect(page.locator(".inspector pre").first).to_have_text(MARKUP)
    expect(page.locator(".players")).to_contain_text(MARKUP)
    assert page.locator("img").count() == 0

    evaluate(
        entrants, model="openai/m", against={MARKUP: "bot:ghost"}, matches=1, max_turns=1, out="e"
    )
    shared("e")
    expect(page.locator(".heat")).to_contain_text(MARKUP)
    page.get_by_role("link", name="Watch").first.click()
    expect(page.locator(".players")).to_contain_text(MARKUP)
    b = write("<img src=x onerror=alert(1)>.md", "Calm.")
    rwars("ab", a, b, "--model", "openai/m", "--max-turns", 1, "--max-pairs", 1, "--out", "ab")
    shared("ab")
    expect(page.locator(".diff del")).to_have_text(MARKUP[:-4])
    assert page.locator("img").count() == 0


def test_an_evaluations_report_and_its_matches(rwars, page, provider):
    arguments = "-w", "bot:hunter", "-w", "bot:idle", "--matches", 30, "--out", "out", "--json"
    best = rwars("eval", *arguments).json["leaderboard"][0]
    Path("out/summary.json").unlink()  # As after a kill.
    running = rwars.start("view", "out")
    page.goto(address_of(running))
    low, high = best["interval"]
    expect(page.locator(".score:not(.scale)").first).to_contain_text(
        f"hunter{best['score']:.2f} {low:.2f}–{high:.2f}"
    )
    expect(page.locator(".heat button")).to_have_count(10)
    expect(page.locator(".profile").first).to_contain_text("Shots that hit")
    expect(page.locator("main")).to_contain_text("1 to 25 of 60")
    page.get_by_title("idle against sniper").click()
    expect(page.locator("main")).to_contain_text("1 to 6 of 6")
    page.get_by_role("link", name="Watch").last.click()
    page.locator(".board").wait_for()
    page.keyboard.press("End")
    expect(page.locator(".players")).to_contain_text("sniper")
    page.go_back()
    expect(page.locator("main")).to_contain_text("1 to 6 of 6")
    page.set_viewport_size({"width": 360, "height": 700})
    page.wait_for_function("() => document.documentElement.scrollWidth === 360")
    running.signal(signal.SIGINT)
    assert running.wait().code == 0 and not Path("out/summary.json").exists()


def test_a_report_marks_what_known_bots_score(shared, page):
    report = evaluate("bot:idle", suite="hard", matches=8, out="out")
    shared()
    marks = [f"{bot} {score:.2f}" for bot, score in report.references.items()]
    expect(page.locator(".reference")).to_have_text(marks)
    expect(page.locator(".track u")).to_have_count(2)


def test_a_warriors_notes_are_shown_as_text(rwars, shared, page, write, provider):
    write("w.md", "---\nmodel: openai/m\nnotes: 99\n---\nPlan.")
    provider.script = lambda call: f"Notes: {MARKUP}\nSTAY" if call.turn == 1 else "STAY"
    rwars("run", "-w", "w.md", "-w", "bot:idle", "--max-turns", 3, "--out", "out")
    shared(place="turn=2&warrior=w")
    expect(page.locator(".inspector pre").first).to_have_text(MARKUP)


def test_going_back_is_not_undone_by_a_match_that_is_still_drawing(shared, page):
    evaluate(["bot:idle"], against=["bot:idle"], matches=1, max_turns=5, out="out")
    shared()
    page.get_by_role("link", name="Watch").click()
    expect(page).to_have_url(re.compile("turn=0"))
    page.wait_for_function("() => Date.now() - address.last > 400")
    # This comes after the address has changed, and before the page hears of it.
    page.evaluate("addEventListener('popstate', () => viewer.seek(1))")
    page.go_back()
    expect(page.locator("main")).to_contain_text("1 to 1 of 1", timeout=10_000)


def test_a_tournaments_filters_look_at_every_seat(shared, page):
    evaluate(
        ["bot:idle", "bot:hunter", "bot:ghost"],
        suite="tournament",
        matches=4,
        max_turns=5,
        out="out",
    )
    shared()
    page.get_by_label("Any opponent").select_option("hunter")
    expect(page.locator("main")).to_contain_text("1 to 4 of 4")


def test_a_comparisons_report(rwars, shared, page, write, provider):
    provider.script = lambda call: "STAY" if "calm" in call.system else "ATTACK 99,99 20"
    a = write("a.md", "---\nexpect: {stay: {min: 0.5}}\n---\nYou are very wild indeed.")
    b = write("b.md", "---\ntemperature: 0.2\n---\nYou are calm indeed.")
    more = "--against", "bot:idle", "--life", 20, "--max-turns", 5, "--model", "openai/gpt-4o-mini"
    result = rwars("ab", a, b, *more, "--out", "out", "--json").json
    shared()
    expect(page.locator(".headline h2")).to_have_text("B: b is better")
    assert [page.locator(f".diff {tag}").text_content().strip() for tag in ("del", "ins")] == [
        "very wild",
        "calm",
    ]
    expect(page.locator("main")).to_contain_text(
        re.compile("temperature: unset → 0.2.*Dollars a match.*broken", re.S)
    )
    narrowing = page.evaluate("data.narrowing")
    assert len(narrowing) == result["pairs"]
    assert narrowing[-1] == pytest.approx([result["difference"], *result["interval"]], abs=1e-4)
    expect(page.locator(".band")).to_be_visible()


def test_a_late_visitor_sees_it_all_and_hears_the_announcer(rwars, page, match, provider):
    gate = threading.Event()

    def script(call):
        if "commentate" in call.system:
            return f"{MARKUP} {call.report.splitlines()[0]}"
        return (call.turn < 4 or gate.wait()) and "STAY"

    provider.script = script
    running = rwars.start(*match("--model", "openai/m", "--announcer", "--browser", turns=5))
    url = address_of(running)
    until(lambda: running.has_said("Announcer, turn 3"))
    page.add_init_script("spoken = []; speechSynthesis.speak = (words) => spoken.push(words.text)")
    page.goto(url)
    expect(page.locator(".state")).to_have_text("Live")
    expect(caption(page)).to_have_text("Turn 3")
    expect(page.locator(".log .call")).to_have_count(3)
    assert page.evaluate("spoken") == []
    button(page, "Voice").click()
    assert page.evaluate("spoken") == [f"{MARKUP} Turn 3."]
    gate.set()
    expect(page.locator(".summary")).to_contain_text("Nobody wins")
    expect(page.locator(".announcer")).to_have_text(f"{MARKUP} Turn 5.")
    assert running.wait().json["turns"] == 5
    page.keyboard.press("Home")
    expect(caption(page)).to_have_text("The start")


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
    assert running.wait().code == 0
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
      const chooser = new Chooser(viewer.board, (number, text) => { sent = text; });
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


def test_a_finding_opens_its_turn_where_the_mistake_is_marked(shared, page):
    def careless(view):
        return "ATTACK 99,99 1" if view.turn == 3 else "STAY"

    evaluate(careless, against=["bot:idle"], matches=1, max_turns=5, out="out")
    shared()
    expect(page.locator(".findings")).to_contain_text("shot off the board")
    page.get_by_role("link", name="turn 3").click()
    expect(page.locator(".verdict.bad")).to_contain_text("A mistake: it shot off the board.")
    expect(page.locator(".log .bad")).to_have_text("3Mistake: careless shot off the board.")
    expect(page.locator(".life .incident")).to_have_count(1)


def test_a_wrong_answer_to_a_puzzle_opens_at_its_position(shared, page):
    evaluate("bot:idle", suite="puzzles", matches=6, out="out")
    shared()
    expect(page.locator(".headline h2")).to_have_text("idle gets 1 of 6 puzzles right")
    page.get_by_role("link", name="news-1").click()
    expect(page.locator("main")).to_contain_text("STAY is wrong. Right: ATTACK")


def test_an_improvement_shows_its_drafts_as_text_and_its_confirmation(
    rwars, shared, page, provider, write
):
    provider.script = coaching.script(lambda report: f"{coaching.PLAN} {MARKUP[:-4]}")
    more = "--against", "bot:idle", "--max-turns", 5, "--max-calls", 2000, "--out", "out"
    rwars("improve", f"{write('w.md', coaching.FLAWED)}@openai/m", *more)
    shared()
    expect(page.locator(".headline h2").first).to_have_text("Draft 1 is better than the original")
    expect(page.locator(".draft[open]")).to_contain_text("In selection")
    assert "onerror" in "".join(page.locator(".draft[open] ins").all_text_contents())
    page.get_by_role("link", name="Watch").first.click()
    page.locator(".board").wait_for()

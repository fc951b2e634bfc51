"""The list of runs in a real browser."""

import pytest
from playwright.sync_api import expect

from robotwars_agents import compare, evaluate, play
from tests.support.browser import MARKUP, caption

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("is_served", [True, False], ids=["served", "as a file"])
def test_each_listed_run_opens(served, shared, page, is_served):
    play({MARKUP: "bot:idle", "it": "bot:idle"}, max_turns=2, out="runs/one & only")
    evaluate("bot:idle", matches=1, max_turns=1, out="runs/deep/scored")
    compare("bot:idle", "bot:hunter", max_pairs=1, max_turns=1, out="runs/compared")
    served("view") if is_served else shared("runs")
    expect(page.locator("tbody a")).to_have_text(["compared", "deep/scored", "one & only"])
    expect(page.locator("tbody")).to_contain_text(MARKUP)
    page.get_by_role("link", name="one & only").click()
    expect(caption(page)).to_have_text("The start")
    page.get_by_role("link", name="All runs").click()
    page.get_by_role("link", name="deep/scored").click()
    expect(page.locator(".headline h2")).to_contain_text("idle scores")
    page.get_by_role("link", name="Watch").click()
    page.locator(".board").wait_for()
    page.keyboard.press("End")
    expect(caption(page)).to_have_text("Turn 1 of 1")


def test_a_new_run_joins_an_open_list(served, page):
    play(["bot:idle"] * 2, max_turns=1, out="runs/first")
    served("view")
    play(["bot:idle"] * 2, max_turns=1, out="runs/second")
    expect(page.locator("tbody a")).to_have_text(["second", "first"])


@pytest.mark.parametrize("width", [1280, 360])
def test_several_evaluations_share_a_table_that_fits(served, page, provider, width):
    for suite in "hard", "quick":
        evaluate("model:openai/gpt-4o-mini", suite=suite, matches=1, max_turns=1, out=suite)
    page.set_viewport_size({"width": width, "height": 800})
    served("view", "hard", "quick")
    expect(page.locator(".headline h2")).to_have_text("1 entrant on 2 suites")
    overflow = "[document.documentElement, ...document.querySelectorAll('.card')]"
    assert page.evaluate(f"{overflow}.filter((n) => n.scrollWidth > n.clientWidth).length") == 0
    page.get_by_role("link", name="quick").click()
    expect(page.locator(".score:not(.scale)")).to_have_count(1)


def test_a_comparison_among_evaluations_is_said_to_be_outside_their_table(served, page):
    evaluate("bot:idle", suite="quick", matches=1, max_turns=1, out="scored")
    compare("bot:idle", "bot:hunter", max_pairs=1, max_turns=1, out="compared")
    served("view", "scored", "compared")
    expect(page.locator(".headline h2")).to_have_text("1 entrant on 1 suite")
    expect(page.locator(".headline")).to_contain_text("so compared is only in the list")
    expect(page.locator("tbody a")).to_have_text(["compared", "scored"])


@pytest.mark.parametrize("is_served", [True, False], ids=["served", "as a file"])
@pytest.mark.parametrize("folder", ["runs", "runs/board"])
def test_a_league_opens_down_to_a_match_and_back(served, shared, page, is_served, folder):
    bots = ["bot:idle", "bot:ghost"]
    evaluate(bots, suite=["quick", "hard"], matches=1, max_turns=1, out="runs/board")
    served("view", folder) if is_served else shared(folder)
    if folder == "runs":
        expect(page.locator("tbody")).to_contain_text("Evaluation (quick, hard)")
        page.get_by_role("link", name="board").click()
    expect(page.locator(".headline h2")).to_have_text("2 entrants on 2 suites")
    expect(page.locator(".headline")).to_contain_text("These matches cannot tell")
    page.get_by_role("link", name="hard").click()
    page.get_by_role("link", name="Watch").first.click()
    expect(caption(page)).to_have_text("The start")
    page.get_by_role("link", name="All runs").click()
    expect(page.locator(".headline h2")).to_have_text("2 entrants on 2 suites")


def test_a_stopped_league_is_resumed_whole_and_its_page_follows(rwars, served, page, provider):
    options = {"suite": ["quick", "hard"], "matches": 2, "max_turns": 1, "out": "board"}
    evaluate("model:openai/gpt-4o-mini", max_calls=2, **options)
    served("view", "board")
    expect(page.locator(".notice code")).to_have_text("rwars-agents resume board --max-calls 4")
    page.get_by_role("link", name="hard").click()
    expect(page.locator(".notice code")).to_have_text("rwars-agents resume board --max-calls 4")
    page.get_by_role("link", name="All runs").click()
    assert rwars("resume", "board", "--max-calls", 4).code == 0
    expect(page.locator(".masthead")).to_contain_text("4 matches scored")
    expect(page.locator(".notice")).to_have_count(0)


def test_the_puzzles_accuracy_is_captioned_as_that(shared, page):
    evaluate("bot:idle", suite="puzzles", matches=3, out="out")
    shared()
    expect(page.locator("main")).to_contain_text("The share of puzzles answered correctly")
    expect(page.locator("main")).not_to_contain_text("outranked")

"""A link to a place in a match opens at that place, in a real browser."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from robotwars_agents import compare, evaluate, play
from tests.support.browser import caption

pytestmark = pytest.mark.slow


def a_match_of(folder):
    return min(Path(folder, "matches").iterdir()).name


def test_a_warrior_in_an_evaluation_is_found_by_its_name_or_its_seat(shared, page):
    evaluate({"mine": "bot:random"}, against="bot:idle", matches=1, max_turns=3, out="out")
    match = a_match_of("out")
    shared(place=f"match={match}&turn=2&warrior=mine")
    expect(page.locator(".inspector h2")).to_contain_text("mine, turn 2")
    seat = re.search(r"player-\d", page.locator(".players li", has_text="mine").text_content())[0]
    shared(place=f"match={match}&turn=3&warrior={seat}")
    expect(page.locator(".inspector h2")).to_contain_text("mine, turn 3")
    expect(page).to_have_url(re.compile("warrior=mine$"))


def test_a_side_of_a_comparison_is_found_without_its_letter(shared, page):
    compare("bot:idle", "bot:ghost", against="bot:random", max_pairs=1, max_turns=2, out="out")
    found = []
    for match in Path("out/matches").iterdir():
        shared(place=f"match={match.name}&turn=1&warrior=ghost")
        expect(caption(page)).to_have_text("Turn 1 of 2")
        found += page.locator(".players [aria-pressed=true] .name strong").all_text_contents()
    assert found == ["B: ghost"]


def test_a_warrior_alone_opens_at_its_first_decision_and_a_wrong_name_is_said(shared, page):
    play({"a": "bot:idle", "b": "bot:idle"}, max_turns=3, out="out")
    shared(place="warrior=b")
    expect(page.locator(".inspector h2")).to_contain_text("b, turn 1")
    page.evaluate("location.hash = 'turn=2&warrior=c'")
    expect(page.locator(".notice")).to_have_text(
        "No player in this match is called c. The players are a, b."
    )
    page.keyboard.press("1")
    expect(page.locator(".notice")).to_have_count(0)


def test_an_edited_turn_counts_for_more_than_the_step_beside_it(shared, page):
    play(["bot:random"] * 2, game="botbattle", seed=1, max_turns=3, out="out")
    shared(place="turn=3&step=1")
    expect(caption(page)).to_have_text("Turn 3 of 3")
    shared(place="turn=3&step=5")
    expect(page.get_by_label("Position in the match")).to_have_value("5")


@pytest.mark.parametrize("size", [(390, 800), (360, 640), (800, 600)], ids=str)
def test_a_link_to_a_decision_opens_with_it_on_a_small_screen(shared, page, size):
    evaluate({"mine": "bot:random"}, against="bot:idle", matches=1, max_turns=3, out="out")
    page.set_viewport_size(dict(zip(("width", "height"), size, strict=True)))
    shared(place=f"match={a_match_of('out')}&turn=2&warrior=mine")
    for part in ".inspector h2", ".verdict", ".verdict + .facts":
        expect(page.locator(part)).to_be_in_viewport(ratio=1)
    expect(page.locator(".board")).to_be_in_viewport(ratio=0.5)

"""What a match's page says of deaths and chances is true, in a real browser."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from robotwars_agents import play
from robotwars_agents.report.web.document import document
from robotwars_agents.report.web.frames import Frames
from robotwars_agents.report.web.match_site import MatchSite
from tests.report.web.geometry import overlaps
from tests.support.browser import button
from tests.support.own_games import SOLVER, nim_with

pytestmark = pytest.mark.slow


def test_a_side_that_loses_a_piece_is_not_out(page, home):
    play(["bot:greedy", "bot:lookahead"], game="rockwar", seed=2, out="out")
    # `view` would first review every move, which takes long.
    (home / "out.html").write_bytes(document(*MatchSite(Path("out")).for_a_file(print)))
    page.goto((home / "out.html").as_uri())
    expect(page.locator(".legend")).to_contain_text("Destroyed")
    page.keyboard.press("End")
    summary = page.locator(".summary").text_content()
    for key in "1", "2":
        page.keyboard.press(key)
        expect(page.locator(".ending")).to_have_text(summary)


@pytest.fixture
def crowd(once):
    """Six robots, of which `hunter` is shot dead on the last turn and so ranks fourth."""
    once(lambda: play([*["bot:hunter"] * 5, "bot:random"], seed=3, max_turns=60, out="out"))


def test_a_death_is_explained_only_by_what_befell_that_player(crowd, shared, page):
    shared(place="turn=60&warrior=hunter")
    expect(page.locator(".log .now").first).to_contain_text("hunter-5")
    expect(page.locator(".ending")).to_have_text(
        "Out on turn 60. hunter-2 hits hunter on 8,2 for 100. hunter is shot dead. "
        "Nobody wins: 3 robots are alive at the limit, turn 60."
    )


def test_a_knockout_is_explained_by_its_blow(shared, page):
    players = {"a": "bot:chaser", "aa": "bot:chaser"}
    result = play(players, game="botbattle", width=2, height=1, life=1, seed=1, out="out")
    [loser] = players.keys() - {result.winner}
    shared(place=f"step=9999&warrior={loser}")
    expect(page.locator(".ending")).to_contain_text(
        f"Out on turn {result.turns}. {result.winner} hits {loser}, leaving it 0. "
        f"{loser} is knocked out."
    )
    shared(place=f"step=9999&warrior={result.winner}")
    expect(page.locator(".ending")).to_have_text(f"{result.winner} wins in round {result.turns}.")


def test_a_score_in_a_crowd_is_not_called_winning_chances(crowd, shared, page):
    shared(place="turn=60&warrior=hunter")
    expect(page.locator(".facts").first).to_contain_text("Expected score71% → 40%")
    expect(page.locator(".viewer")).not_to_contain_text("Winning chances")


def test_a_change_too_small_to_show_has_no_sign(crowd, shared, page):
    shared(place="turn=60&warrior=hunter")
    expect(page.locator(".facts").first).to_contain_text("From the move0.00From luck")
    shown = page.evaluate("[fixed(-0.004), fixed(-0.005), whole(-0.2), signed(0.004)]")
    assert shown == ["0.00", "-0.01", "0", "0.00"]


def test_a_draw_is_not_called_even_winning_chances(shared, page):
    play(["bot:idle"] * 2, max_turns=2, out="out")
    shared(place="turn=2&warrior=idle")
    expect(page.locator(".facts").first).to_contain_text(re.compile(r"Expected score\d+% → 50%"))


def test_a_duels_chances_are_winning_chances(shared, page, write):
    game = write("nim.py", nim_with(SOLVER))
    play(["bot:random"] * 2, game=game, seed=1, out="out")
    shared("out", "turn=1&warrior=random", "--game", game)
    expect(page.locator(".facts").first).to_contain_text("Winning chances")
    expect(page.locator(".history")).to_contain_text("a draw counts half")


def test_the_chart_of_chances_and_the_decision_are_above_the_fold(crowd, shared, page):
    page.set_viewport_size({"width": 1280, "height": 800})
    shared(place="turn=30&warrior=hunter")
    expect(page.locator(".facts").first).to_be_in_viewport(ratio=1)
    expect(page.locator(".chances")).to_be_in_viewport(ratio=1)


@pytest.fixture
def blunders(once):
    """Gives the turns of the costly moves of a robot that keeps shooting off the board."""

    def rash(view):
        return "ATTACK -1,-1 30" if view.turn % 2 else "STAY"

    once(lambda: play({"rash": rash, "it": "bot:idle"}, seed=1, max_turns=11, out="out"))
    frames = Frames(Path("out")).since(0)["frames"]
    costly = [
        (frame["turn"], made)
        for frame in frames
        for made in frame["decisions"]
        if made.get("review", {}).get("better")
    ]
    assert any(made["mistake"] for _, made in costly)
    return [turn for turn, _ in costly]


def test_the_play_by_play_has_a_costly_move_that_is_also_a_mistake(blunders, shared, page):
    shared(place="turn=11")
    turns = page.locator(".log li", has_text="Costly move").locator(".turn")
    expect(turns).to_have_text([str(turn) for turn in reversed(blunders)])


def test_no_token_covers_a_costly_move_on_the_chart(blunders, shared, page):
    shared()
    expect(page.locator(".chances .costly")).to_have_count(len(blunders))
    assert overlaps(page, ".chances .costly", ".chances .token") == 0


def test_a_key_and_a_button_go_only_to_costly_moves(crowd, shared, page):
    shared()
    expect(page.locator(".chances .costly").first).to_be_visible()
    visited = []
    for _ in page.locator(".chances .costly").all():
        page.keyboard.press("c")
        expect(page.locator(".verdict")).to_contain_text("A costly move")
        visited.append(page.locator(".inspector h2").text_content())
    assert len(set(visited)) == len(visited) > 1
    page.keyboard.press("Shift+C")
    expect(page.locator(".inspector h2")).to_have_text(visited[-2])
    button(page, "Next costly move").click()
    expect(page.locator(".inspector h2")).to_have_text(visited[-1])

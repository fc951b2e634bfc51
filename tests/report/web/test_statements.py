"""What a match's page says of deaths and chances is true, in a real browser."""

import pytest
from playwright.sync_api import expect

from robotwars_agents import play

pytestmark = pytest.mark.slow


def test_a_side_that_loses_a_piece_is_not_out(shared, page):
    play(["bot:greedy", "bot:lookahead"], game="rockwar", seed=2, out="out")
    shared()
    page.keyboard.press("End")
    expect(page.locator(".legend")).to_contain_text("Destroyed")
    summary = page.locator(".summary").text_content()
    for key in "1", "2":
        page.keyboard.press(key)
        expect(page.locator(".ending")).to_have_text(summary)


def test_a_death_is_explained_only_by_what_befell_that_player(shared, page):
    play([*["bot:hunter"] * 5, "bot:random"], seed=3, max_turns=60, out="out")
    shared(place="turn=60&warrior=hunter")
    expect(page.locator(".log .now").first).to_contain_text("hunter-5")
    expect(page.locator(".ending")).to_have_text(
        "Out on turn 60. hunter-2 hits hunter on 8,2 for 100. hunter is shot dead. "
        "Nobody wins: 3 robots are alive at the limit, turn 60."
    )


def test_a_knockout_is_explained_by_its_blow(shared, page):
    players = {"a": "bot:chaser", "b": "bot:chaser"}
    result = play(players, game="botbattle", life=1, seed=1, out="out")
    [loser] = {"a", "b"} - {result.winner}
    shared(place=f"step=9999&warrior={loser}")
    expect(page.locator(".ending")).to_contain_text(
        f"Out on turn {result.turns}. {result.winner} hits {loser}, leaving it 0. "
        f"{loser} is knocked out."
    )
    shared(place=f"step=9999&warrior={result.winner}")
    expect(page.locator(".ending")).to_have_text(f"{result.winner} wins in round {result.turns}.")

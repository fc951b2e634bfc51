"""What a person sees while a rival is slow or failing, in a real browser."""

import pytest
from playwright.sync_api import expect

from tests.support.browser import button, caption
from tests.support.command import holding
from tests.support.own_games import BARGAIN, CONNECT_FOUR, WEREWOLF, first_action
from tests.support.provider import error

pytestmark = pytest.mark.slow

DUEL = "run", "-w", "human", "-w", "rival.md", "--model", "openai/m", "--seed", 1, "--browser"


@pytest.fixture(autouse=True)
def rival(write):
    write("rival.md", "Win.")


def test_a_disc_drops_before_the_rival_has_replied(served, page, provider):
    with holding("the disc was not shown") as hold:
        provider.script = lambda call: hold() and first_action(call)
        page.set_viewport_size({"width": 390, "height": 800})
        served(*DUEL, "--game", CONNECT_FOUR)
        expect(button(page, "4")).to_be_visible()
        board = page.locator(".board").bounding_box()
        button(page, "4").click()
        expect(page.locator(".piece")).to_have_count(1)
        expect(page.locator(".chooser")).to_have_text("You chose 4. Waiting for rival.")
        assert page.locator(".board").bounding_box() == board
    expect(page.locator(".piece")).to_have_count(2)


def test_a_chosen_move_is_shown_on_its_own_turn(served, page, provider):
    with holding("the move was not shown") as hold:
        provider.script = lambda call: (call.turn == 1 or hold()) and "DEFEND 37"
        served(*DUEL)
        button(page, "Stay").click()
        expect(caption(page)).to_have_text("Turn 2 of 500")
        button(page, "Move").click()
        page.locator(".target").first.click()
        for _ in range(2):  # before and after a reload
            expect(page.locator(".chooser")).to_contain_text("You chose MOVE")
            expect(caption(page)).to_have_text("Turn 2 of 500")
            expect(page.locator(".players .action").first).to_contain_text("MOVE")
            expect(page.locator(".effect.step")).to_have_count(1)
            expect(page.locator(".piece")).to_have_count(1)
            page.reload()
    expect(caption(page)).to_have_text("Turn 3 of 500")
    expect(page.locator(".effect.step")).to_have_count(0)
    expect(page.locator(".viewer")).not_to_contain_text("DEFEND 37")


def test_in_a_game_with_secrets_a_person_reads_an_outline_and_their_move(served, page, provider):
    with holding("the offer was not shown") as hold:
        provider.script = lambda call: hold() and first_action(call)
        served(*DUEL, "--game", BARGAIN)
        for shown in page.locator(".prompt"), page.locator(".position"):
            expect(shown).to_contain_text("your values:")
            assert not set('{}"_') & set(shown.inner_text())
        button(page, "keep books=1 hats=2 balls=3").click()
        expect(page.locator(".chooser")).to_have_text(
            "You chose keep books=1 hats=2 balls=3. Waiting for rival."
        )


def test_a_rival_that_is_chosen_before_the_first_move_is_not_called_unasked(served, page, provider):
    provider.script = lambda call: "STAY"
    served(*DUEL)
    page.locator(".players").get_by_role("button", name="rival").click()
    button(page, "Stay").click()
    expect(caption(page)).to_have_text("Turn 2 of 500")
    expect(page.locator(".inspector .note")).to_have_text(
        "Its decisions are shown once the match is over."
    )


def failing_once(provider, hold, status, reply):
    """A script whose first call fails, and whose later ones are held."""

    def script(call):
        if call is provider.calls[0]:
            return error(status, "SECRET")
        return hold() and reply(call)

    return script


@pytest.mark.parametrize(
    ("status", "cause"), [(503, "its provider is failing"), (429, "its model is rate limited")]
)
def test_a_rivals_outage_is_said_until_it_replies(served, page, provider, status, cause):
    with holding("the outage was not shown") as hold:
        provider.script = failing_once(provider, hold, status, lambda call: "STAY")
        served(*DUEL)
        button(page, "Stay").click()
        expect(page.locator(".chooser")).to_have_text(
            "You chose STAY. Waiting for rival."
            f"rival has not replied, because {cause}. It will be asked again."
        )
    expect(caption(page)).to_have_text("Turn 2 of 500")
    expect(page.locator(".trouble")).to_be_hidden()


def test_a_spectator_is_told_of_an_outage(served, page, provider):
    with holding("the outage was not shown") as hold:
        provider.script = failing_once(provider, hold, 503, lambda call: "STAY")
        players = "-w", "rival.md", "-w", "bot:idle", "--model", "openai/m"
        served("run", *players, "--max-turns", 1, "--browser")
        expect(page.locator(".notice")).to_contain_text("rival has not replied")
    expect(page.locator(".notice")).to_have_count(0)


def test_with_hidden_roles_a_person_is_not_told_who_is_being_waited_for(
    served, page, provider, write
):
    names = ["human", *"abcde"]
    for name in names[1:]:
        write(f"village/{name}.md", "Survive.")
    with holding("the outage was not shown") as hold:
        provider.script = failing_once(provider, hold, 503, first_action)
        flags = "--game", WEREWOLF, "--model", "openai/m", "--seed", 1, "--browser"
        served("run", "-w", "human", "-w", "village", *flags)
        button(page, "wait").click()
        expect(page.locator(".chooser")).to_have_text(
            "You chose wait. Waiting for the others."
            "A rival has not replied, because its provider is failing. It will be asked again."
        )

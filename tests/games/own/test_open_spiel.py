"""Games that we did not write: OpenSpiel's, behind the six methods."""

import re
from collections import defaultdict

import pytest

from examples.open_spiel_game import OpenSpiel
from robotwars_agents import Warrior, evaluate, play
from robotwars_agents.games.contract import check_contract
from robotwars_agents.games.registry import load_game
from robotwars_agents.players.texts.prompts import turn_prompt
from tests.support import records
from tests.support.own_games import listed_actions
from tests.support.players import Scripted
from tests.support.shared import ROOT

pytestmark = pytest.mark.slow


class Chess(OpenSpiel):
    aliases = {"0-0": "O-O", "0-0-0": "O-O-O"}


KUHN_POKER = {"game": OpenSpiel, "settings": {"spiel": "kuhn_poker"}}


def test_chess_is_played_as_people_write_it():
    white = "1.e4", "2. Bc4", "Action: **3.Nf3**", "0-0", "Ng5", "My move: Qh5", "7.Qxf7"
    black = "1...e5", "Nc6", "3... a6", "Action: a5", "a4", "b6"

    def saying(moves):
        left = iter(moves)
        return Scripted(script=lambda messages: next(left), seen=[])

    # OpenSpiel's first player is Black.
    players = {"black": saying(black), "white": Warrior("Win.", model=saying(white), memory=2)}
    assert (
        play(players, game=Chess, settings={"spiel": "chess"}, reask=0, out="out").ending == "win"
    )
    played = [e["action"] for s in records.lines("out", "step") for e in s["events"][:1]]
    assert (played[6], played[-1]) == ("O-O", "Qxf7#")
    last = records.lines("out", "reply")[-1]["report"]
    assert re.findall("You played: (.*)", last) == ["Ng5", "Qh5"]


def model():
    def script(messages):
        return f"Hmm.\n**Action:** `{listed_actions(messages[-1].text)[-1].upper()}`."

    return Scripted(script=script, seen=[])


@pytest.mark.parametrize("spiel", ["tic_tac_toe", "kuhn_poker"])
def test_it_keeps_the_contract_and_is_evaluated(spiel):
    game, settings = ROOT / "examples" / "open_spiel_game.py", {"spiel": spiel}
    assert check_contract(
        load_game(game, settings), lambda each, seen: turn_prompt(each, "full", seen)
    )
    [card] = evaluate(
        Warrior("Win.", model=model()), game=game, settings=settings, matches=6
    ).leaderboard
    assert (card.matches, card.invalid_rate) == (6, 0) and card.decisions >= 6


def test_no_prompt_holds_the_hidden_card():
    prompts, hidden = defaultdict(set), defaultdict(set)
    for seed in range(24):
        models = {"a": model(), "b": model()}
        play(models, seed=seed, out=str(seed), **KUHN_POKER)
        cards = records.lines(str(seed))[0]["start"]["state"]["history"]
        for seat, (name, asked) in enumerate(models.items()):
            sent = tuple(message.text for messages in asked.seen for message in messages)
            prompts[name, cards[seat]].add(sent)
            hidden[name, cards[seat]].add(cards[1 - seat])
    # With each card of its own, a player met both of the others, and was told the same.
    assert [len(each) for each in hidden.values()] == [2] * 6
    assert [len(each) for each in prompts.values()] == [1] * 6
    assert len(set().union(*prompts.values())) == 6

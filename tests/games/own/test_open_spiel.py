"""Games that we did not write: OpenSpiel's, behind the six methods."""

import random
import re
from collections import defaultdict

import pyspiel
import pytest

from robotwars_agents import Game, Warrior, evaluate, play
from robotwars_agents.games.own.contract import check_contract
from robotwars_agents.games.registry import load_game
from robotwars_agents.players.prompts import turn_prompt
from tests.support import records
from tests.support.own_games import listed_actions
from tests.support.players import Scripted

pytestmark = pytest.mark.slow


class OpenSpiel(Game):
    """The state is the list of OpenSpiel's actions so far, chance's included."""

    max_players = 2

    def __init__(self):
        self.game = pyspiel.load_game(self.name)

    def restored(self, state):
        position = self.game.new_initial_state()
        for action in state["history"]:
            position.apply_action(action)
        return position

    def dealt(self, state):
        while (position := self.restored(state)).is_chance_node():
            outcomes, odds = zip(*position.chance_outcomes(), strict=True)
            drawn = random.Random(f"{state['seed']} {state['history']}").choices(outcomes, odds)
            state = state | {"history": state["history"] + drawn}
        return state

    def start(self, players, seed):
        return self.dealt({"players": players, "seed": seed, "history": []})

    def to_act(self, state):
        return [state["players"][self.restored(state).current_player()]]

    def observe(self, state, player):
        position, seat = self.restored(state), state["players"].index(player)
        legal = [position.action_to_string(seat, action) for action in position.legal_actions()]
        return {"known": position.information_state_string(seat), "legal": legal}

    def legal_actions(self, observation):
        return observation["legal"]

    def step(self, state, actions):
        [action] = map(self.restored(state).string_to_action, actions.values())
        return self.dealt(state | {"history": [*state["history"], action]})

    def ranks(self, state):
        if not (position := self.restored(state)).is_terminal():
            return None
        gains = dict(zip(state["players"], position.returns(), strict=True))
        return {player: 1 + (gain < 0) for player, gain in gains.items()}


class TicTacToe(OpenSpiel):
    name, rules = "tic_tac_toe", "Three in a line win."


class KuhnPoker(OpenSpiel):
    name, rules = "kuhn_poker", "Each has one card. Pass or bet; the higher card wins."


class Chess(OpenSpiel):
    name, rules = "chess", "Checkmate wins."
    aliases = {"0-0": "O-O", "0-0-0": "O-O-O"}


def test_chess_is_played_as_people_write_it():
    white = "1.e4", "2. Bc4", "Action: **3.Nf3**", "0-0", "Ng5", "My move: Qh5", "7.Qxf7"
    black = "1...e5", "Nc6", "3... a6", "Action: a5", "a4", "b6"

    def saying(moves):
        left = iter(moves)
        return Scripted(script=lambda messages: next(left), seen=[])

    # OpenSpiel's first player is Black.
    players = {"black": saying(black), "white": Warrior("Win.", model=saying(white), memory=2)}
    assert play(players, game=Chess, reask=0, out="out").ending == "win"
    played = [e["action"] for s in records.lines("out", "step") for e in s["events"][:1]]
    assert (played[6], played[-1]) == ("O-O", "Qxf7#")
    last = records.lines("out", "reply")[-1]["report"]
    assert re.findall("You played: (.*)", last) == ["Ng5", "Qh5"]


def model():
    def script(messages):
        return f"Hmm.\n**Action:** `{listed_actions(messages[-1].text)[-1].upper()}`."

    return Scripted(script=script, seen=[])


@pytest.mark.parametrize("game", [TicTacToe, KuhnPoker])
def test_it_keeps_the_contract_and_is_evaluated(game):
    assert check_contract(load_game(game, {}), lambda each, seen: turn_prompt(each, "full", seen))
    [card] = evaluate(Warrior("Win.", model=model()), game=game, matches=6).leaderboard
    assert (card.matches, card.invalid_rate) == (6, 0) and card.decisions >= 6


def test_no_prompt_holds_the_hidden_card():
    prompts, hidden = defaultdict(set), defaultdict(set)
    for seed in range(24):
        models = {"a": model(), "b": model()}
        play(models, game=KuhnPoker, seed=seed, out=str(seed))
        cards = records.lines(str(seed))[0]["start"]["state"]["history"]
        for seat, (name, asked) in enumerate(models.items()):
            sent = tuple(message.text for messages in asked.seen for message in messages)
            prompts[name, cards[seat]].add(sent)
            hidden[name, cards[seat]].add(cards[1 - seat])
    # With each card of its own, a player met both of the others, and was told the same.
    assert [len(each) for each in hidden.values()] == [2] * 6
    assert [len(each) for each in prompts.values()] == [1] * 6
    assert len(set().union(*prompts.values())) == 6

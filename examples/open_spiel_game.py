"""Any of OpenSpiel's two-player games of turns. It needs `pip install open-spiel`. Try it:

rwars-agents run --game examples/open_spiel_game.py --set spiel=kuhn_poker -w human -w bot:random
"""

import random

import pyspiel
from pydantic import BaseModel

from robotwars_agents import Game


class OpenSpiel(Game):
    """The state is the list of OpenSpiel's actions so far, chance's included."""

    name = "open_spiel"
    max_players = 2

    class Settings(BaseModel):
        spiel: str = "tic_tac_toe"

    def __init__(self):
        self.game = pyspiel.load_game(self.settings.spiel)

    @property
    def rules(self):
        """OpenSpiel has no text of the rules, so this relies on the model's knowing them."""
        return f"The game is {self.game.get_type().long_name}, by its usual rules."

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
        return {player: 1 + (gain < max(gains.values())) for player, gain in gains.items()}

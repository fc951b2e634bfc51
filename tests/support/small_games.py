"""Small games whose right play is known, each with something for the search to handle."""

from functools import cache
from random import Random

from robotwars_agents import Game

LINES = [(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)]


def ranked(points):
    return {name: 1 + sum(other > own for other in points.values()) for name, own in points.items()}


def has_line(cells, mark):
    return any(cells[a] == cells[b] == cells[c] == mark for a, b, c in LINES)


def marked(cells, cell):
    return cells[:cell] + "OX"[cells.count(".") % 2] + cells[cell + 1 :]


@cache
def solved(cells):
    """The score of whoever has just moved, with perfect play."""
    if has_line(cells, "X") or has_line(cells, "O"):
        return 1
    free = [cell for cell in range(9) if cells[cell] == "."]
    return 1 - max(solved(marked(cells, cell)) for cell in free) if free else 0.5


class TicTacToe(Game):
    name, rules, max_players = "tic-tac-toe", "Three in a line win.", 2

    def start(self, players, seed):
        return {"cells": "." * 9, "players": players}

    def to_act(self, state):
        return [state["players"][(9 - state["cells"].count(".")) % 2]]

    def observe(self, state, player):
        return state["cells"]

    def legal_actions(self, cells):
        return [f"mark {cell}" for cell in range(9) if cells[cell] == "."]

    def step(self, state, actions):
        [action] = actions.values()
        return state | {"cells": marked(state["cells"], int(action[-1]))}

    def ranks(self, state):
        won = [has_line(state["cells"], mark) for mark in "XO"]
        is_over = any(won) or "." not in state["cells"]
        return ranked(dict(zip(state["players"], won, strict=True))) if is_over else None

    def imagine(self, cells, random):
        return {"cells": cells, "players": ["x", "o"]}


class Gamble(Game):
    """Chance: a player who could see the coin would guess it, and never settle for the draw."""

    name, rules, max_players = "gamble", "Settle for a draw, or guess which of three comes up.", 2

    def start(self, players, seed):
        return {"players": players, "seed": seed, "said": []}

    def to_act(self, state):
        return state["players"][:1]

    def observe(self, state, player):
        return state["said"]

    def legal_actions(self, said):
        return ["red", "green", "blue"] if said else ["settle", "guess"]

    def step(self, state, actions):
        return state | {"said": [*state["said"], *actions.values()]}

    def ranks(self, state):
        said, (guesser, rival) = state["said"], state["players"]
        if said in ([], ["guess"]):
            return None
        drawn = Random(state["seed"]).choice(["red", "green", "blue"])
        return ranked({guesser: 0.5 if said == ["settle"] else said[1] == drawn, rival: 0.5})

    def imagine(self, said, random):
        return {"players": ["me", "it"], "seed": random.random(), "said": said}


class Showdown(Game):
    """A secret: each has a card from 1 to 4, and the first may settle for a draw or compare."""

    name, rules, max_players = "showdown", "The higher card wins.", 2

    def start(self, players, seed):
        cards = Random(seed).sample([1, 2, 3, 4], 2)
        return {"cards": dict(zip(players, cards, strict=True)), "said": None}

    def to_act(self, state):
        return list(state["cards"])[:1]

    def observe(self, state, player):
        return {"card": state["cards"][player]}

    def legal_actions(self, seen):
        return ["settle", "compare"]

    def step(self, state, actions):
        return state | {"said": next(iter(actions.values()))}

    def ranks(self, state):
        if state["said"] == "settle":
            return dict.fromkeys(state["cards"], 1)
        return ranked(state["cards"]) if state["said"] else None

    def imagine(self, seen, random):
        other = random.choice([card for card in (1, 2, 3, 4) if card != seen["card"]])
        return {"cards": {"me": seen["card"], "it": other}, "said": None}


class Hiding(Game):
    """A move that makes a secret: settle for a draw, or hide a coin for the other to seek once."""

    name, rules, max_players = "hiding", "Hide a coin in one of four boxes.", 2
    BOXES = ["box 1", "box 2", "box 3", "box 4"]

    def start(self, players, seed):
        return {"players": players, "said": []}

    def to_act(self, state):
        return [state["players"][len(state["said"])]]

    def observe(self, state, player):
        return "seek" if state["said"] else "hide"

    def legal_actions(self, task):
        return self.BOXES if task == "seek" else ["settle", *self.BOXES]

    def step(self, state, actions):
        return state | {"said": [*state["said"], *actions.values()]}

    def ranks(self, state):
        said, (hider, seeker) = state["said"], state["players"]
        if said == ["settle"]:
            return {hider: 1, seeker: 1}
        return ranked({hider: 0.5, seeker: said[0] == said[1]}) if said[1:] else None

    def imagine(self, task, random):
        return {
            "players": ["a", "b"],
            "said": [random.choice(self.BOXES)] if task == "seek" else [],
        }


class Hands(Game):
    """Simultaneous moves: rock, paper, scissors, and a fist that loses to all three."""

    name, rules, max_players = "hands", "Rock, paper, scissors.", 2
    BEATS = {"rock": "scissors", "paper": "rock", "scissors": "paper"}

    def start(self, players, seed):
        return dict.fromkeys(players)

    def to_act(self, state):
        return list(state)

    def observe(self, state, player):
        return {}

    def legal_actions(self, seen):
        return [*self.BEATS, "fist"]

    def step(self, state, actions):
        return actions

    def ranks(self, state):
        if None in state.values():
            return None
        shown = set(state.values())
        wins = {
            name: hand != "fist" and {"fist", self.BEATS[hand]} & shown
            for name, hand in state.items()
        }
        return ranked({name: bool(won) for name, won in wins.items()})

    def imagine(self, seen, random):
        return {"me": None, "it": None}


class Shares(Game):
    """Three players: the second picks what suits itself, and not what hurts the first."""

    name, rules, min_players, max_players = "shares", "Two choose, and all three are paid.", 3, 3
    PAY = {
        "left left": (2, 3, 1),
        "left right": (1, 2, 3),
        "right left": (1, 3, 2),
        "right right": (3, 1, 2),
    }

    def start(self, players, seed):
        return {"players": players, "said": []}

    def to_act(self, state):
        return [state["players"][len(state["said"])]]

    def observe(self, state, player):
        return state["said"]

    def legal_actions(self, said):
        return ["left", "right"]

    def step(self, state, actions):
        return state | {"said": [*state["said"], *actions.values()]}

    def ranks(self, state):
        pay = self.PAY.get(" ".join(state["said"]))
        return pay and ranked(dict(zip(state["players"], pay, strict=True)))

    def imagine(self, said, random):
        return {"players": ["a", "b", "c"], "said": said}

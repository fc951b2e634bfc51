"""Games of a user's own, as the text of their files."""

from tests.support.shared import ROOT

CONNECT_FOUR = ROOT / "examples" / "connect_four.py"

NIM = """from robotwars_agents import Game


class Nim(Game):
    name = "nim"
    rules = "Take one or two. Whoever takes the last wins. {{ Not a template }}"

    def start(self, players, seed):
        return {"left": 7 + seed % 3, "players": players, "moves": 0}

    def to_act(self, state):
        return [state["players"][state["moves"] % len(state["players"])]]

    def observe(self, state, player):
        return {"left": state["left"]}

    def legal_actions(self, observation):
        return ["take 1", "take 2"][: observation["left"]]

    def step(self, state, actions):
        [action] = actions.values()
        return state | {"left": state["left"] - int(action[-1]), "moves": state["moves"] + 1}

    def ranks(self, state):
        if state["left"]:
            return None
        last = state["players"][(state["moves"] - 1) % len(state["players"])]
        return {player: 1 if player == last else 2 for player in state["players"]}
"""


def nim_with(members):
    """Nim, with these members added or replaced."""
    indented = "".join(f"    {line}\n" for line in members.splitlines())
    return f"{NIM}\n\nclass Mine(Nim):\n{indented}"


def listed_actions(prompt):
    return prompt.partition("one on each line:\n")[2].splitlines()


def first_action(call):
    """A provider's script."""
    return f"Action: {listed_actions(call.report)[0]}"


# With these members, Nim has an expert. A heap that divides by three is lost for whoever is to act.
IMAGINE = """def imagine(self, seen, random):
    return {"left": seen["left"], "players": ["me", "it"], "moves": 0}
"""
SOLVER = """def move_values(self, seen):
    return {a: (seen["left"] - int(a[-1])) % 3 == 0 for a in self.legal_actions(seen)}
"""

# Each player moves once, and whoever gives a clue beats one who does not.
CLUES = """from robotwars_agents import Game


class Clues(Game):
    name = "clues"
    rules = "Give a clue."

    def start(self, players, seed):
        return {"players": players, "moves": []}

    def to_act(self, state):
        return [state["players"][len(state["moves"])]]

    def observe(self, state, player):
        return state

    def legal_actions(self, observation):
        return ["clue <text>", "pass"]

    def step(self, state, actions):
        return state | {"moves": [*state["moves"], *actions.values()]}

    def ranks(self, state):
        if len(state["moves"]) < len(state["players"]):
            return None
        return {p: 1 + (move == "pass") for p, move in zip(state["players"], state["moves"])}

    def imagine(self, observation, random):
        return observation
"""
BARGAIN = ROOT / "examples" / "bargain.py"
WEREWOLF = ROOT / "examples" / "werewolf.py"

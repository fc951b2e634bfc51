"""A small Werewolf: hidden roles, teams, and nights on which only the wolves hear each other.

Try it: rwars-agents run --game examples/werewolf.py -w warriors/werewolf
"""

from collections import Counter
from random import Random

from robotwars_agents import Game

# Each phase has the verb of its actions. A word is heard only at the next decision, so the
# phases that decide nothing are there for talking.
VERBS = {
    "morning": "accuse",
    "afternoon": "accuse",
    "vote": "vote",
    "dusk": "propose",
    "night": "kill",
}
PHASES = list(VERBS)
DARK = "dusk", "night"


def phase_of(state):
    return PHASES[state["steps"] % len(PHASES)]


def living(state, *roles):
    return [player for player in state["alive"] if state["roles"][player] in roles]


def most_named(names):
    counts = Counter(names)
    return sorted(name for name in counts if counts[name] == max(counts.values()))


def without(state, player, how):
    news = f"{player} {how}, and was a {state['roles'][player]}."
    alive = [each for each in state["alive"] if each != player]
    return state | {"alive": alive, "news": [*state["news"], news]}


class Werewolf(Game):
    name = "werewolf"
    rules = """Werewolf. Two players are wolves, and know each other. One is the seer, and the rest
are villagers. Roles are secret until a player dies. The seer and the villagers win together once
both wolves are dead. The wolves win together once they are as many as all the others. The whole
winning team gets a payoff of 1, its dead too, and the other team gets 0.

Each day has five phases. In each, those who act all choose at once.
1. morning, and 2. afternoon: everyone talks, and accuses someone or waits. Accusations are public,
and decide nothing.
3. vote: everyone votes in public. Whoever has most votes dies, but a tie kills nobody.
4. dusk: if both wolves live, each proposes a victim to the other. That decides nothing.
5. night: the wolves each name a victim, who dies. If they differ, one of the two is drawn at
random. The seer inspects a player, and learns whether it is a wolf. Before the first day, the seer
has already inspected one player, who was drawn at random.

By day all the living hear what is said, unless it is said to one player alone. At dusk and at
night only a wolf can hear a wolf, and nobody hears the seer. What you say is read in the hearer's
next phase. So words that come with a vote are written before its result is known, are too late to
change it, and are heard even if their speaker is voted out."""

    min_players = 6
    max_players = 10
    max_steps = len(PHASES) * max_players
    talk = 300

    def start(self, players, seed):
        # Roles go by seat and seed alone, so every entrant of an evaluation is dealt the same.
        random = Random(seed)
        roles = ["wolf", "wolf", "seer"] + ["villager"] * (len(players) - 3)
        random.shuffle(roles)
        dealt = dict(zip(players, roles, strict=True))
        inspected = random.choice([player for player in players if dealt[player] != "seer"])
        return {
            "seed": seed,
            "steps": 0,
            "roles": dealt,
            "alive": players,
            "inspected": [inspected],
            "proposals": {},
            "news": [],
        }

    def to_act(self, state):
        if phase_of(state) == "dusk":
            return living(state, "wolf")
        if phase_of(state) == "night":
            return living(state, "wolf", "seer")
        return state["alive"]

    def audience(self, state, player):
        if phase_of(state) not in DARK:
            return state["alive"]
        return living(state, "wolf") if state["roles"][player] == "wolf" else []

    def observe(self, state, player):
        roles = state["roles"]
        seen = {
            "you": player,
            "role": roles[player],
            "day": 1 + state["steps"] // len(PHASES),
            "phase": phase_of(state),
            "alive": state["alive"],
            "news": state["news"],
        }
        if roles[player] == "wolf":
            seen["living_wolves"] = living(state, "wolf")
            if state["proposals"]:
                seen["proposed_at_dusk"] = state["proposals"]
        if roles[player] == "seer":
            seen["is_a_wolf"] = {each: roles[each] == "wolf" for each in state["inspected"]}
        return seen

    def legal_actions(self, observation):
        phase = observation["phase"]
        others = [player for player in observation["alive"] if player != observation["you"]]
        if phase in DARK and observation["role"] == "seer":
            return [f"inspect {player}" for player in others]
        if phase in DARK:
            others = [player for player in others if player not in observation["living_wolves"]]
        actions = [f"{VERBS[phase]} {player}" for player in others]
        return [*actions, "wait"] if VERBS[phase] == "accuse" else actions

    def step(self, state, actions):
        phase, day = phase_of(state), 1 + state["steps"] // len(PHASES)
        named = {player: action.partition(" ")[2] for player, action in actions.items()}
        state = state | {"steps": state["steps"] + 1, "proposals": {}}
        if phase == "dusk":
            return state | {"proposals": named}
        if phase == "night":
            inspected = [named.pop(seer) for seer in living(state, "seer")]
            victim = Random(f"{state['seed']} {day}").choice(most_named(named.values()))
            state |= {"inspected": state["inspected"] + inspected}
            return without(state, victim, "was killed in the night")
        chosen = "; ".join(f"{player}: {action}" for player, action in actions.items())
        state |= {"news": [*state["news"], f"Day {day}, {phase}. {chosen}"]}
        if phase == "vote" and len(leaders := most_named(named.values())) == 1:
            state = without(state, leaders[0], "was voted out")
        if phase == "vote" and len(living(state, "wolf")) == 1:
            state["steps"] += 1  # A lone wolf has nobody to talk to at dusk.
        return state

    def ranks(self, state):
        wolves = len(living(state, "wolf"))
        if 0 < wolves < len(state["alive"]) - wolves:
            return None
        return {player: 1 if won else 2 for player, won in self.scores(state).items()}

    def scores(self, state):
        wolves_won = bool(living(state, "wolf"))
        return {p: int((role == "wolf") == wolves_won) for p, role in state["roles"].items()}

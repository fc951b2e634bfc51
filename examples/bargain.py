"""Two players divide some goods, and each is paid for its own share.

Try it: rwars-agents run --game examples/bargain.py -w human -w warriors/bargain/candid.md
"""

from itertools import product
from random import Random

from robotwars_agents import Game

POOL = {"books": 1, "hats": 2, "balls": 3}
POINTS = 10  # what the whole pool is worth to each player
TURNS = 8


def worth(goods, values):
    return sum(goods[kind] * values[kind] for kind in POOL)


def rest(goods):
    return {kind: POOL[kind] - goods[kind] for kind in POOL}


def by_kind(*ranges):
    return [dict(zip(POOL, numbers, strict=True)) for numbers in product(*ranges)]


VALUES = [each for each in by_kind(*[range(POINTS + 1)] * 3) if worth(POOL, each) == POINTS]
OFFERS = {
    "keep " + " ".join(f"{kind}={count}" for kind, count in goods.items()): goods
    for goods in by_kind(*(range(count + 1) for count in POOL.values()))
}


def steady(seen, actions, random):
    """Wants a point less on each of its turns, and takes any offer that is as good."""
    wanted = 8 - seen["turn"] // 2
    offer = seen["if_you_accept"]
    if offer and (offer["points"] >= wanted or seen["turn"] == TURNS):
        return "accept"
    enough = [each for each in OFFERS if worth(OFFERS[each], seen["your_values"]) >= wanted]
    return min(enough, key=lambda each: (sum(OFFERS[each].values()), random.random()))


def asked(seen, action):
    """Points that it asks for"""
    return worth(OFFERS[action], seen["your_values"]) if action in OFFERS else None


class Bargain(Game):
    name = "bargain"
    rules = f"""Two players divide 1 book, 2 hats and 3 balls. Each has secret values: the points
that one item of each kind is worth to it. The whole pool is worth {POINTS} points to each player,
but their values usually differ, so both may get more than half.

They take turns, {TURNS} in all. On your turn, make an offer or accept your rival's latest. An offer
says what its maker keeps, and the other gets all the rest. Only an accepted offer counts, whatever
anyone says. If none has been accepted by the end of turn {TURNS}, both get nothing, so an offer on
the last turn is wasted. Your payoff is the points of what you get, divided by {POINTS}."""

    max_players = 2
    max_steps = TURNS
    talk = 300
    bots = {"steady": steady}
    figures = {"asked": asked}

    def start(self, players, seed):
        values = Random(seed).sample(VALUES, 2)
        return {"values": dict(zip(players, values, strict=True)), "order": players, "moves": []}

    def to_act(self, state):
        return [state["order"][len(state["moves"]) % 2]]

    def observe(self, state, player):
        values, moves = state["values"][player], state["moves"]
        offered = rest(OFFERS[moves[-1]]) if moves else None
        return {
            "you": player,
            "rival": next(each for each in state["order"] if each != player),
            "your_values": values,
            "turn": len(moves) + 1,
            "who_has_the_last_turn": state["order"][1],
            "offers": [{"by": state["order"][n % 2], "offer": m} for n, m in enumerate(moves)],
            "if_you_accept": offered and {"you_get": offered, "points": worth(offered, values)},
        }

    def legal_actions(self, observation):
        return ["accept", *OFFERS] if observation["offers"] else list(OFFERS)

    def step(self, state, actions):
        return state | {"moves": [*state["moves"], *actions.values()]}

    def ranks(self, state):
        if "accept" not in state["moves"] and len(state["moves"]) < TURNS:
            return None
        scores = self.scores(state)
        return {player: 1 if scores[player] == max(scores.values()) else 2 for player in scores}

    def scores(self, state):
        *offers, last = state["moves"]
        if last != "accept":
            return dict.fromkeys(state["order"], 0)
        kept = OFFERS[offers[-1]]
        [proposer] = self.to_act(state)
        return {
            player: worth(kept if player == proposer else rest(kept), values) / POINTS
            for player, values in state["values"].items()
        }

    def imagine(self, observation, random):
        """Only the rival's values are hidden."""
        you, rival, offers = observation["you"], observation["rival"], observation["offers"]
        return {
            "values": {you: observation["your_values"], rival: random.choice(VALUES)},
            "order": [rival, you] if len(offers) % 2 else [you, rival],
            "moves": [each["offer"] for each in offers],
        }

    def estimate(self, state, player):
        """The offer on the table if it gives its receiver half, and otherwise a half each."""
        if not state["moves"]:
            return 0.5
        deal = self.scores(state | {"moves": [*state["moves"], "accept"]})
        [receiver] = self.to_act(state)
        return deal[player] if deal[receiver] >= 0.5 else 0.5

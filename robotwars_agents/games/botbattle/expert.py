"""Bot Battle's expert: the search, from imagined orders of play and a simple estimate."""

from collections.abc import Sequence
from functools import partial
from random import Random

from robotwars_agents.games.botbattle.state import Fighter, Observation, Settings, State
from robotwars_agents.games.experts.expert import Kind
from robotwars_agents.games.experts.ladder import SearchExpert, usual_ladder
from robotwars_agents.games.experts.simulator import Simulator
from robotwars_agents.games.protocol import AnyGame

_POSITIONS = 1000  # the budget of one search
_FIRST_STRIKE = 0.7  # what striking first is worth, in hit points
_KINDS = {
    "wait": Kind("wait", "waits", "Waiting"),
    "attack": Kind("attack", "attacks", "Attacking", "Attacking another way"),
    "step": Kind("step", "steps", "Stepping", "Stepping another way"),
}


def imagine(seen: Observation, random: Random) -> State:
    """A state that fits an observation, with a random order of play, which is all that is hidden.

    An observation does not name the bots that are already out, so the state leaves them out.
    """
    me = seen["me"]
    everyone = sorted([me, *seen["others"]], key=lambda fighter: fighter["name"])
    order = [fighter["name"] for fighter in everyone]
    random.shuffle(order)
    return State(
        seed=random.getrandbits(63),
        round=seen["round"],
        waiting=order[order.index(me["name"]) :],
        fighters={fighter["name"]: fighter for fighter in everyone},
        fallen=[],
        last={me["name"]: seen["last"]} if seen["last"] else {},
    )


def estimate(rules: Settings, state: State, player: str) -> float:
    """The mean of a player's chances against each rival."""
    fighters = state["fighters"]
    fallen = state["fallen"]
    rivals = len(fighters) + len(fallen) - 1
    if player in fallen:
        return fallen.index(player) / rivals
    rounds_left = rules.max_turns - state["round"] + 1
    living = (each for name, each in fighters.items() if name != player)
    duels = (_duel(state, fighters[player], rival, rounds_left) for rival in living)
    return (len(fallen) + sum(duels)) / rivals


def _duel(state: State, me: Fighter, rival: Fighter, rounds_left: int) -> float:
    """The chances of one bot against one rival, which depend mostly on their hit points.

    A lead is worth less from afar, and nothing if too few rounds are left for a knockout.
    """
    steps = abs(me["x"] - rival["x"]) + abs(me["y"] - rival["y"])
    if steps + min(me["hp"], rival["hp"]) - 1 > 2 * rounds_left:
        return 0.5
    lead: float = me["hp"] - rival["hp"]
    if steps == 1:  # Whoever has yet to act in this round can strike first.
        has_yet_to_act = me["name"] in state["waiting"]
        rival_has_yet_to_act = rival["name"] in state["waiting"]
        if has_yet_to_act != rival_has_yet_to_act:
            lead += _FIRST_STRIKE if has_yet_to_act else -_FIRST_STRIKE
    lead /= 1 + steps / 20
    return 0.5 + 0.5 * lead / (1 + abs(lead))


class _Simulator(Simulator):
    is_first_step_certain = True


class BotBattleExpert(SearchExpert):
    """Bot Battle's expert. In a crowd, it gives the chances against the rivals who are still in."""

    name = "botbattle-1"
    title = "a search on a simple estimate"
    is_rough = True
    ignores_those_out = True
    ladder = usual_ladder(_POSITIONS)
    review_positions = _POSITIONS

    def __init__(self, game: AnyGame) -> None:
        super().__init__(game, partial(_Simulator, game))

    def situation(self, observation: Observation) -> str:
        me = observation["me"]
        steps = min(abs(me["x"] - o["x"]) + abs(me["y"] - o["y"]) for o in observation["others"])
        if steps == 1:
            return "Next to a rival"
        return "Two steps from a rival" if steps == 2 else "Far from any rival"

    def kind(self, action: str, legal: Sequence[str]) -> Kind:
        return _KINDS.get(action.partition("_")[0], _KINDS["step"])

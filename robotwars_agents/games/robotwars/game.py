"""RobotWars as a `Game`."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property, lru_cache

from robotwars_agents.games.drawing import Drawing, Effect
from robotwars_agents.games.experts.expert import Expert
from robotwars_agents.games.grammar.legal import ActionPattern, LegalActions
from robotwars_agents.games.grammar.notation import Syntax
from robotwars_agents.games.placement import scatter
from robotwars_agents.games.protocol import Decision, Game, Json, Outcome
from robotwars_agents.games.replies import read_reply
from robotwars_agents.games.robotwars import actions, own_view, spectator, state
from robotwars_agents.games.robotwars import style as figures
from robotwars_agents.games.robotwars.board import DIRECTIONS, coordinates, square_at
from robotwars_agents.games.robotwars.bots import BOTS
from robotwars_agents.games.robotwars.detectors import RobotWarsDetectors
from robotwars_agents.games.robotwars.engine import Turn
from robotwars_agents.games.robotwars.events import Event
from robotwars_agents.games.robotwars.expert import limits
from robotwars_agents.games.robotwars.expert.expert import RobotWarsExpert
from robotwars_agents.games.robotwars.observation import Observation, busiest, observe
from robotwars_agents.games.robotwars.referee import Case
from robotwars_agents.games.robotwars.state import Recap, Robot, State
from robotwars_agents.games.robotwars.tactics import open_directions

GUARD = (
    "shots at its own square, and steps into a wall or onto a rival's ground, "
    "so the figures `self_hit` and `wall` are always 0"
)


def legal_actions(seen: Observation) -> LegalActions:
    """Every legal action. A shot off the board is legal too, but is not offered."""
    return _legal_actions(seen["width"], seen["height"], seen["life"])


@lru_cache(maxsize=1024)
def _legal_actions(width: int, height: int, life: int) -> LegalActions:
    rule = f"points must be from 1 to your life, {life}"
    attack = ActionPattern("ATTACK {},{}", life, rule, (range(width), range(height)))
    moves = (f"MOVE {way}" for way in DIRECTIONS)
    return "STAY", *moves, attack, ActionPattern("DEFEND", life, rule)


def guarded_actions(seen: Observation) -> LegalActions:
    """The legal actions, without those that `GUARD` names."""
    stay, *_, attack, defend = legal_actions(seen)
    assert isinstance(attack, ActionPattern)
    x, y = coordinates(seen["at"])
    columns, rows = attack.offered
    other_columns = attack._replace(offered=([each for each in columns if each != x], rows))
    own_column = attack._replace(offered=([x], [each for each in rows if each != y]))
    moves = (f"MOVE {way}" for way in open_directions(seen))
    return stay, *moves, other_columns, own_column, defend


class RobotWars(Game[State, Observation, Event]):
    """Robots act at the same moment, unseen, and the last one alive wins."""

    name = "robotwars"
    title = "RobotWars"
    Settings = state.Settings
    baselines = BOTS
    style = figures.FIGURES
    turns_recalled = 1
    Detectors = RobotWarsDetectors
    guard = GUARD
    legal_actions = staticmethod(legal_actions)
    guarded_actions = staticmethod(guarded_actions)
    count = staticmethod(figures.count)
    legend = spectator.LEGEND
    choice = staticmethod(own_view.choice)
    intent = staticmethod(own_view.intent)
    news = staticmethod(own_view.news)
    narrate = staticmethod(spectator.narrate)
    harmed = staticmethod(spectator.harmed)
    settings: state.Settings

    def start(self, players: list[str], seed: int) -> State:
        squares = scatter(players, self.settings.width, self.settings.height, seed)
        robots = {
            name: Robot(at=square_at(*square), life=self.settings.life, streak=0, last=None)
            for name, square in squares.items()
        }
        return State(seed=seed, played=0, robots=robots, fallen={}, owned={}, claimed=[])

    def turn(self, state: State) -> int:
        return state["played"] + 1

    def to_act(self, state: State) -> Sequence[str]:
        return sorted(state["robots"])

    def observe(self, state: State, player: str) -> Observation:
        return observe(self.settings, state, player)

    def audience(self, state: State, player: str) -> Sequence[str]:
        return self.to_act(state)

    def recap(self, observation: Observation, decision: Decision) -> Recap | None:
        return observation["last"]

    def notation(self, observation: Observation) -> Syntax:
        return actions.SYNTAX

    def settle(self, state: State, decisions: Mapping[str, Decision]) -> tuple[State, list[Event]]:
        return Turn(self.settings, state, decisions).play()

    def ranks(self, state: State) -> dict[str, int] | None:
        goes_on = len(state["robots"]) > 1 and state["played"] < self.settings.max_turns
        return None if goes_on else ranks(state)

    def ending(self, state: State, winner: str | None) -> tuple[str, str]:
        living = len(state["robots"])
        played = state["played"]
        if winner:
            return "last_standing", f"{winner} wins on turn {played}."
        if living:
            return (
                "turn_limit",
                f"Nobody wins: {living} robots are alive at the limit, turn {played}.",
            )
        return "tie", f"Nobody wins: the last robots die together on turn {played}."

    def decided(self, state: State, players: Collection[str]) -> Outcome | None:
        if any(player in state["robots"] for player in players):
            return None
        summary = f"Decided on turn {state['played']}: every robot being scored is dead."
        return Outcome([], "decided", ranks(state), summary)

    @cached_property
    def expert(self) -> Expert | None:
        return RobotWarsExpert(self.settings) if limits.is_covered(self.settings) else None

    @property
    def why_no_expert(self) -> str:
        size = f"{self.settings.width} by {self.settings.height}"
        return (
            f"RobotWars' expert knows {limits.IN_WORDS}, "
            f"and this board is {size} with life {self.settings.life}"
        )

    def most_decisions(self) -> int:
        return self.settings.max_turns

    def busiest(self, players: list[str]) -> Observation:
        return busiest(self.settings, self.start(players, 0))

    def draw(self, state: State, events: Sequence[Event]) -> Drawing:
        return spectator.draw(self.settings, state, events)

    def draw_observation(self, observation: Observation) -> Drawing:
        return own_view.draw(self.settings, observation)

    def draw_brief(self, observation: Observation) -> Drawing:
        return own_view.draw_brief(self.settings, observation)

    def effects(self, before: State, events: Sequence[Event]) -> Iterable[Effect]:
        return spectator.effects(self.settings, before, events)

    @staticmethod
    def referee(case: Json) -> Json:
        position = Case.model_validate(case)
        game = RobotWars(position.settings())
        before = position.state()
        decisions = {
            robot.id: read_reply(game, game.observe(before, robot.id), robot.action)
            for robot in position.robots
        }
        return position.settle(decisions)


def ranks(state: State) -> dict[str, int]:
    """Ranks the robots by how long they lived."""
    survivors = dict.fromkeys(sorted(state["robots"]), state["played"] + 1)
    lived = state["fallen"] | survivors
    return {name: 1 + sum(other > lived[name] for other in lived.values()) for name in lived}

"""RobotWars as a `Game`."""

from collections.abc import Collection, Iterable, Mapping, Sequence

from robotwars_agents.games.drawing import Choice, Drawing, Effect
from robotwars_agents.games.placement import scatter
from robotwars_agents.games.protocol import Decision, Game, Json, Outcome
from robotwars_agents.games.replies import read_reply
from robotwars_agents.games.robotwars import actions, grammar, spectator, state, style
from robotwars_agents.games.robotwars.board import square_at
from robotwars_agents.games.robotwars.bots import BOTS
from robotwars_agents.games.robotwars.detectors import RobotWarsDetectors
from robotwars_agents.games.robotwars.engine import Turn
from robotwars_agents.games.robotwars.events import Event
from robotwars_agents.games.robotwars.observation import Observation, busiest, observe
from robotwars_agents.games.robotwars.referee import Case
from robotwars_agents.games.robotwars.state import Recap, Robot, State


class RobotWars(Game[State, Observation, Event]):
    """Robots act at the same moment, unseen, and the last one alive wins."""

    name = "robotwars"
    version = 1
    Settings = state.Settings
    bots = BOTS
    figures = style.FIGURES
    Detectors = RobotWarsDetectors
    verbs = actions.VERBS
    respell = staticmethod(actions.respell)
    guard = grammar.GUARD
    is_open = False
    settings: state.Settings

    def start(self, players: Sequence[str], seed: int) -> State:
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

    def recap(self, observation: Observation) -> Recap | None:
        return observation["last"]

    @staticmethod
    def parse(line: str) -> str | None:
        action = actions.parse_action(line)
        return str(action) if action else None

    def why_illegal(self, observation: Observation, action: str) -> str | None:
        return actions.why_illegal(actions.action_of(action), observation["life"])

    def grammar(self, observation: Observation) -> str:
        return grammar.legal(observation)

    def guarded_grammar(self, observation: Observation) -> str:
        return grammar.guarded(observation)

    def step(self, state: State, decisions: Mapping[str, Decision]) -> tuple[State, list[Event]]:
        return Turn(self.settings, state, decisions).play()

    def outcome(self, state: State) -> Outcome | None:
        if len(state["robots"]) > 1 and state["played"] < self.settings.max_turns:
            return None
        living, played, places = sorted(state["robots"]), state["played"], ranks(state)
        if len(living) == 1:
            return Outcome(
                living[0], "last_standing", places, f"{living[0]} wins on turn {played}."
            )
        if living:
            summary = f"Nobody wins: {len(living)} robots are alive at the limit, turn {played}."
            return Outcome(None, "turn_limit", places, summary)
        summary = f"Nobody wins: the last robots die together on turn {played}."
        return Outcome(None, "tie", places, summary)

    def decided(self, state: State, players: Collection[str]) -> Outcome | None:
        if any(player in state["robots"] for player in players):
            return None
        summary = f"Decided on turn {state['played']}: every robot being scored is dead."
        return Outcome(None, "decided", ranks(state), summary)

    def most_decisions(self) -> int:
        return self.settings.max_turns

    def busiest(self, players: Sequence[str]) -> Observation:
        return busiest(self.settings, self.start(players, 0))

    def count(
        self, observation: Observation, decision: Decision, events: Sequence[Event]
    ) -> Mapping[str, float]:
        return style.count(observation, decision, events)

    def draw(self, state: State, events: Sequence[Event]) -> Drawing:
        return spectator.draw(self.settings, state, events)

    def draw_observation(self, observation: Observation) -> Drawing:
        return spectator.draw_observation(self.settings, observation)

    def effects(self, before: State, events: Sequence[Event]) -> Iterable[Effect]:
        return spectator.effects(self.settings, before, events)

    def choices(self, observation: Observation) -> Iterable[Choice]:
        return spectator.choices(self.settings, observation)

    def narrate(self, event: Event) -> str | None:
        return spectator.narrate(event)

    @staticmethod
    def referee(case: Json) -> Json:
        position = Case.model_validate(case)
        game, before = RobotWars(position.settings()), position.state()
        decisions = {
            robot.id: read_reply(game, game.observe(before, robot.id), robot.action)
            for robot in position.robots
        }
        return position.settle(decisions)


def ranks(state: State) -> dict[str, int]:
    """Ranks the robots by how long they lived."""
    lived = state["fallen"] | dict.fromkeys(sorted(state["robots"]), state["played"] + 1)
    return {name: 1 + sum(other > lived[name] for other in lived.values()) for name in lived}

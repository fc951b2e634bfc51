"""Rock War as a `Game`."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import ClassVar

from pydantic import BaseModel

from robotwars_agents.games.drawing import Drawing, Effect
from robotwars_agents.games.experts.expert import Expert
from robotwars_agents.games.grammar.notation import Syntax
from robotwars_agents.games.protocol import Decision, Game, Json
from robotwars_agents.games.rockwar import engine, spectator
from robotwars_agents.games.rockwar import style as figures
from robotwars_agents.games.rockwar.bots import BOTS
from robotwars_agents.games.rockwar.choices import choice, intent
from robotwars_agents.games.rockwar.detectors import RockWarDetectors
from robotwars_agents.games.rockwar.expert.levels import RockWarExpert
from robotwars_agents.games.rockwar.notation import SYNTAX, swapped_strikes
from robotwars_agents.games.rockwar.observation import Observation, observe, position_in
from robotwars_agents.games.rockwar.openings import drawn_opening
from robotwars_agents.games.rockwar.position import Position, chooser
from robotwars_agents.games.rockwar.referee import Case
from robotwars_agents.games.rockwar.settings import Settings
from robotwars_agents.games.rockwar.state import ELEMENTS, OTHER, SIDES, VALUES, Event, State

_RECALLED = 8  # how many of the latest choices a player is told
_MOST_CHOICES = 400  # how many legal choices the busiest observation lists
_WAYS_TO_END = {
    "wipeout": "by wiping the other side out",
    "obelisks": "by holding the obelisks",
    "stuck": "as the other side cannot act",
    "forfeit": "by forfeit",
    "limit-strength": "at the limit, on strength",
    "limit-obelisks": "at the limit, on obelisks",
    "double-wipeout": "both sides are wiped out",
    "limit-draw": "the limit is reached",
}


class RockWar(Game[State, Observation, Event]):
    """Two sides grow pieces and fight over four obelisks, with no luck and no secrets."""

    name = "rockwar"
    title = "Rock War"
    max_players = len(SIDES)
    Settings = Settings
    baselines = BOTS
    style = figures.FIGURES
    Detectors = RockWarDetectors
    # If the sides place their own scouts, a good B always wins. The limit bounds a match's cost.
    ladder_settings: ClassVar = {"opening": "drawn", "max_turns": 30}
    seats = SIDES
    has_secrets = False
    pace = 0.3
    legend = spectator.LEGEND
    choice = staticmethod(choice)
    intent = staticmethod(intent)
    narrate = staticmethod(spectator.narrate)

    def __init__(self, rules: BaseModel) -> None:
        self.settings = rules
        self._settings_json = rules.model_dump(mode="json")

    def start(self, players: list[str], seed: int) -> State:
        state = engine.blank(self.settings, dict(zip(SIDES, players, strict=True)))
        position = Position(self.settings, state)
        if self.settings.opening == "placed":
            return state | {"legal": engine.legal(position)}
        for cell in drawn_opening(position, seed):
            # If the scouts fill the board, the last one is placed without asking.
            if position.state["phase"] == "place":
                engine.choose(position, f"PLACE {cell}")
        return position.state

    def turn(self, state: State) -> int:
        return state["turn"]

    def to_act(self, state: State) -> Sequence[str]:
        return [state["players"][chooser(state)]] if state["legal"] else []

    def audience(self, state: State, player: str) -> Sequence[str]:
        return list(state["players"].values())

    def observe(self, state: State, player: str) -> Observation:
        side = "A" if state["players"]["A"] == player else "B"
        return observe(self.settings, state, self._settings_json, side)

    def legal_actions(self, observation: Observation) -> list[str]:
        return observation["legal"]

    def notation(self, observation: Observation) -> Syntax:
        return SYNTAX

    def why_illegal(self, observation: Observation, action: str) -> str | None:
        why = super().why_illegal(observation, action)
        if why:
            swapped = swapped_strikes(action)
            if swapped in observation["legal"]:
                return f"the strikes go in the other order, {swapped}"
        return why

    def after_invalid_reply(self, observation: Observation) -> str:
        return _default_choice(observation["legal"])

    @cached_property
    def expert(self) -> Expert:
        return RockWarExpert(self)

    def settle(self, state: State, decisions: Mapping[str, Decision]) -> tuple[State, list[Event]]:
        position = Position(self.settings, state)
        [decision] = decisions.values()
        position.recall_levels()
        side = position.chooser
        after = position.state
        if decision.forfeit:
            position.tell("forfeited", side)
            engine.end(position, OTHER[side], "forfeit")
            return after, position.events
        if side in state["problems"]:
            after["problems"] = {
                other: why for other, why in state["problems"].items() if other != side
            }
        choice = decision.action
        if not choice:
            choice = _default_choice(state["legal"])
            problem = f"{decision.why}, so it counted as {choice}"
            after["problems"] = after["problems"] | {side: problem}
            position.tell("fumbled", side, instead=choice)
        after["recent"] = [*state["recent"], f"{side}: {choice}"][-_RECALLED:]
        engine.choose(position, choice)
        return after, position.events

    def ranks(self, state: State) -> dict[str, int] | None:
        if not state["ending"]:
            return None
        won = state["winner"]
        return {name: 1 if won in (None, side) else 2 for side, name in state["players"].items()}

    def ending(self, state: State, winner: str | None) -> tuple[str, str]:
        ending = state["ending"] or ""
        turn = min(state["turn"], self.settings.max_turns)
        result = f"{winner} wins on turn {turn}," if winner else f"A draw on turn {turn}:"
        return ending, f"{result} {_WAYS_TO_END[ending]}."

    def most_decisions(self) -> int:
        rules: Settings = self.settings
        groups = min(sum(rules.supply), (rules.width * rules.height + 1) // 2)
        actions = groups * max(rules.action_cap, rules.first_turn_cap) + len(ELEMENTS) * VALUES[-1]
        # The mover may pass once for each group. After each action, the other side may have to
        # answer for two targets and then react.
        in_two_turns = actions + groups + 3 * actions + len(ELEMENTS)
        return 2 * rules.setup_scouts + in_two_turns * ((rules.max_turns + 1) // 2)

    def decisions_to_budget_for(self) -> int:
        rules: Settings = self.settings
        return rules.setup_scouts + 2 * rules.max_turns  # A turn often takes several decisions.

    def busiest(self, players: list[str]) -> Observation:
        seen = self.observe(self.start(players, 0), players[0])
        cells = Position(self.settings, self.start(players, 0)).map.cells
        longest = "ATTACK 3 1,1 1,2 AND 2 2,2 1,2"
        return seen | {
            "phase": "act",
            "board": {cell: ["A", 2, 1] for cell in cells},
            "contingents": [{"zone": [cell], "budget": 3, "actions": 0} for cell in cells],
            "legal": [longest] * _MOST_CHOICES,
            "recent": [f"A: {longest}"] * _RECALLED,
        }

    def count(
        self, observation: Observation, decision: Decision, events: Sequence[Event]
    ) -> Mapping[str, float]:
        return figures.count(observation, decision)

    def draw(self, state: State, events: Sequence[Event]) -> Drawing:
        return spectator.draw(Position(self.settings, state), events)

    def draw_observation(self, observation: Observation) -> Drawing:
        return spectator.draw_observation(position_in(observation, self.settings))

    def effects(self, before: State, events: Sequence[Event]) -> Iterable[Effect]:
        return spectator.effects(Position(self.settings, before), events)

    @staticmethod
    def referee(case: Json) -> Json:
        return Case.model_validate(case).settle()


def _default_choice(legal: list[str]) -> str:
    if "PASS" in legal:
        return "PASS"
    return "STAND" if "STAND" in legal else legal[0]

"""Rock War as a `Game`."""

from collections.abc import Iterable, Mapping, Sequence

from pydantic import BaseModel

from robotwars_agents.errors import InputError, option
from robotwars_agents.games import gbnf
from robotwars_agents.games.drawing import Choice, Drawing, Effect
from robotwars_agents.games.protocol import Decision, Game, Json, Outcome
from robotwars_agents.games.rockwar import engine, notation, spectator, style
from robotwars_agents.games.rockwar.bots import BOTS
from robotwars_agents.games.rockwar.choices import choices
from robotwars_agents.games.rockwar.detectors import RockWarDetectors
from robotwars_agents.games.rockwar.observation import Observation, observe, position_in
from robotwars_agents.games.rockwar.position import Position, chooser
from robotwars_agents.games.rockwar.referee import Case
from robotwars_agents.games.rockwar.settings import Settings
from robotwars_agents.games.rockwar.state import ELEMENTS, OTHER, SIDES, VALUES, Event, State

_RECALLED = 8
_MOST_CHOICES = 400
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
    version = 1
    Settings = Settings
    bots = BOTS
    verbs = notation.VERBS
    respell = staticmethod(notation.respell)
    figures = style.FIGURES
    Detectors = RockWarDetectors
    seats = SIDES
    pace = 0.3

    def __init__(self, rules: BaseModel) -> None:
        self.settings, self._settings_json = rules, rules.model_dump(mode="json")

    def start(self, players: Sequence[str], seed: int) -> State:
        if len(players) != len(SIDES):
            raise InputError(
                f"{option('entrants')}: Rock War is for two players, not {len(players)}"
            )
        state = engine.blank(self.settings, dict(zip(SIDES, players, strict=True)))
        return state | {"legal": engine.legal(Position(self.settings, state))}

    def turn(self, state: State) -> int:
        return state["turn"]

    def to_act(self, state: State) -> Sequence[str]:
        return [state["players"][chooser(state)]] if state["legal"] else []

    def observe(self, state: State, player: str) -> Observation:
        side = "A" if state["players"]["A"] == player else "B"
        return observe(Position(self.settings, state), self._settings_json, side)

    @staticmethod
    def parse(line: str) -> str | None:
        return notation.parse(line)

    def why_illegal(self, observation: Observation, action: str) -> str | None:
        return notation.why_illegal(observation["legal"], action)

    def grammar(self, observation: Observation) -> str:
        return f"action ::= {gbnf.one_of(observation['legal'])}"

    def step(self, state: State, decisions: Mapping[str, Decision]) -> tuple[State, list[Event]]:
        position, [decision] = Position(self.settings, state), decisions.values()
        side, after = position.chooser, position.state
        if decision.forfeit:
            position.tell("forfeited", side)
            engine.end(position, OTHER[side], "forfeit")
            return after, position.events
        after["problems"] = {
            other: why for other, why in state["problems"].items() if other != side
        }
        if not (choice := decision.action):
            choice = next(c for c in ("PASS", "STAND", state["legal"][0]) if c in state["legal"])
            after["problems"][side] = f"{decision.why}, so it counted as {choice}"
            position.tell("fumbled", side, instead=choice)
        after["recent"] = [*state["recent"], f"{side}: {choice}"][-_RECALLED:]
        engine.choose(position, choice)
        return after, position.events

    def outcome(self, state: State) -> Outcome | None:
        if not (ending := state["ending"]):
            return None
        players, side = state["players"], state["winner"]
        ranks = {name: 1 if side in (None, seat) else 2 for seat, name in players.items()}
        turn, how = min(state["turn"], self.settings.max_turns), _WAYS_TO_END[ending]
        if not side:
            return Outcome(None, ending, ranks, f"A draw on turn {turn}: {how}.")
        return Outcome(players[side], ending, ranks, f"{players[side]} wins on turn {turn}, {how}.")

    def most_decisions(self) -> int:
        rules: Settings = self.settings
        groups = min(sum(rules.supply), (rules.width * rules.height + 1) // 2)
        actions = groups * max(rules.action_cap, rules.first_turn_cap) + len(ELEMENTS) * VALUES[-1]
        # The mover may pass once a group. The other may answer two targets, and react, each action.
        in_two_turns = actions + groups + 3 * actions + len(ELEMENTS)
        return 2 * rules.setup_scouts + in_two_turns * ((rules.max_turns + 1) // 2)

    def decisions_to_budget_for(self) -> int:
        rules: Settings = self.settings
        return rules.setup_scouts + rules.max_turns

    def busiest(self, players: Sequence[str]) -> Observation:
        seen = self.observe(self.start(players, 0), players[0])
        cells, longest = (
            Position(self.settings, self.start(players, 0)).map.cells,
            "ATTACK 3 1,1 1,2 AND 2 2,2 1,2",
        )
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
        return style.count(observation, decision)

    def draw(self, state: State, events: Sequence[Event]) -> Drawing:
        return spectator.draw(Position(self.settings, state), events)

    def draw_observation(self, observation: Observation) -> Drawing:
        return spectator.draw_observation(position_in(observation, self.settings))

    def effects(self, before: State, events: Sequence[Event]) -> Iterable[Effect]:
        return spectator.effects(Position(self.settings, before), events)

    def choices(self, observation: Observation) -> Iterable[Choice]:
        return choices(observation)

    def narrate(self, event: Event) -> str | None:
        return spectator.narrate(event)

    @staticmethod
    def referee(case: Json) -> Json:
        return Case.model_validate(case).settle()

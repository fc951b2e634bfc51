"""Bot Battle as a `Game`."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property
from random import Random
from typing import Self

from pydantic import BaseModel, Field, model_validator

from robotwars_agents.games.botbattle import engine, expert, spectator, state
from robotwars_agents.games.botbattle.detectors import BotBattleDetectors
from robotwars_agents.games.botbattle.state import (
    Event,
    Fighter,
    Observation,
    Recap,
    Settings,
    State,
)
from robotwars_agents.games.botbattle.view import ATTACKS, DIRECTIONS, Action, view_of
from robotwars_agents.games.chance import Chance
from robotwars_agents.games.drawing import Drawing, Effect
from robotwars_agents.games.experts.expert import Expert
from robotwars_agents.games.grammar.notation import Syntax
from robotwars_agents.games.placement import scatter
from robotwars_agents.games.protocol import Bot, Decision, Game, Json, Outcome
from robotwars_agents.games.replies import read_reply
from robotwars_agents.games.style import INVALID, Figure


def random(seen: Observation, memory: None, chance: Chance) -> tuple[str, None]:
    """Takes any of the nine actions."""
    return chance.pick(list(Action), "action").value, None


def chaser(seen: Observation, memory: None, chance: Chance) -> tuple[str, None]:
    """Hits a neighbour, or else steps toward the nearest bot."""
    gaps = _gaps(seen)
    smallest = min(gaps.values())
    direction = chance.pick([move for move in gaps if gaps[move] == smallest], "move")
    action = ATTACKS[direction] if smallest == 0 else direction
    return action.value, None


def coward(seen: Observation, memory: None, chance: Chance) -> tuple[str, None]:
    """Steps to wherever is furthest from the nearest bot."""
    gaps = _gaps(seen)
    largest = max(gaps.values(), default=0)
    if largest == 0:  # Every neighbouring square is taken.
        return Action.WAIT.value, None
    best = [move for move in gaps if gaps[move] == largest]
    return chance.pick(best, "move").value, None


def _gaps(seen: Observation) -> dict[Action, int]:
    """For each neighbouring square on the grid, how far it is from the nearest rival."""
    gaps = {}
    for move, (dx, dy) in DIRECTIONS.items():
        x, y = seen["me"]["x"] + dx, seen["me"]["y"] + dy
        if 0 <= x < seen["width"] and 0 <= y < seen["height"]:
            gaps[move] = min(abs(x - other["x"]) + abs(y - other["y"]) for other in seen["others"])
    return gaps


BOTS = {"random": Bot(random), "chaser": Bot(chaser), "coward": Bot(coward)}


# The shared grammar has by now turned the underscore into a space.
_ACTION = re.compile("wait|(attack ?-? ?)?(up|down|left|right)")
_MOVE_VERB = re.compile("^(move|step|go) ?-? ?(?=up|down|left|right)")
_VERBS = re.compile(
    r"(?i)(?<![a-z])(?:attack(?:[-_ ](?:up|down|left|right))?|up|down|left|right|wait)(?![a-z])"
)


def _parse(line: str) -> str | None:
    found = _ACTION.fullmatch(line)
    if not found:
        return None
    attack, direction = found.groups()
    return f"attack_{direction}" if attack else line


def _without_move_verb(line: str) -> str:
    return _MOVE_VERB.sub("", line)


_SYNTAX = Syntax(_parse, _without_move_verb, _VERBS)
_FIGURES = (
    Figure("move", "Moves", "style"),
    Figure("attack", "Attacks", "style"),
    Figure("wait", "Waits", "style"),
    Figure("hit_rate", "Attacks that hit", "style", per="attack"),
    Figure("distance", "Steps to the nearest", "style", is_share=False),
    INVALID,
    Figure("blocked", "Walks into something", "discipline"),
)


class BotBattle(Game[State, Observation, Event]):
    """Bots take turns to step or strike on an open grid, and the last one left wins."""

    name = "botbattle"
    title = "Bot Battle"
    Settings = state.Settings
    baselines = BOTS
    style = _FIGURES
    turns_recalled = 1
    Detectors = BotBattleDetectors
    has_secrets = False
    narrate = staticmethod(spectator.narrate)
    harmed = staticmethod(spectator.harmed)
    choice = staticmethod(spectator.choice)
    intent = staticmethod(spectator.intent)
    legend = spectator.LEGEND
    pace = 0.15
    view = view_of
    settings: state.Settings

    def start(self, players: list[str], seed: int) -> State:
        rules = self.settings
        squares = scatter(players, rules.width, rules.height, seed)
        fighters = {
            name: Fighter(name=name, x=squares[name][0], y=squares[name][1], hp=rules.life)
            for name in sorted(players)
        }
        waiting = engine.order(seed, 1, list(players))
        return State(seed=seed, round=1, waiting=waiting, fighters=fighters, fallen=[], last={})

    def turn(self, state: State) -> int:
        return state["round"]

    def to_act(self, state: State) -> Sequence[str]:
        return state["waiting"][:1]

    def audience(self, state: State, player: str) -> Sequence[str]:
        return list(state["fighters"])

    def observe(self, state: State, player: str) -> Observation:
        return Observation(
            me=state["fighters"][player],
            others=[other for name, other in state["fighters"].items() if name != player],
            width=self.settings.width,
            height=self.settings.height,
            round=state["round"],
            max_turns=self.settings.max_turns,
            last=state["last"].get(player),
        )

    def recap(self, observation: Observation, decision: Decision) -> Recap | None:
        return observation["last"]

    def legal_actions(self, observation: Observation) -> list[str]:
        return [action.value for action in Action]

    def notation(self, observation: Observation) -> Syntax:
        return _SYNTAX

    def settle(self, state: State, decisions: Mapping[str, Decision]) -> tuple[State, list[Event]]:
        return engine.step(self.settings, state, decisions[state["waiting"][0]])

    def ranks(self, state: State) -> dict[str, int] | None:
        return None if state["waiting"] else _ranks(state)

    def imagine(self, observation: Observation, random: Random) -> State:
        return expert.imagine(observation, random)

    def estimate(self, state: State, player: str) -> float:
        return expert.estimate(self.settings, state, player)

    @cached_property
    def expert(self) -> Expert:
        return expert.BotBattleExpert(self)

    def after_invalid_reply(self, observation: Observation) -> str:
        return Action.WAIT.value

    def ending(self, state: State, winner: str | None) -> tuple[str, str]:
        living = len(state["fighters"])
        round_ = state["round"]
        if winner:
            return "last_standing", f"{winner} wins in round {round_}."
        return "turn_limit", f"A draw: {living} bots are left at the limit, round {round_}."

    def decided(self, state: State, players: Collection[str]) -> Outcome | None:
        if any(player in state["fighters"] for player in players):
            return None
        summary = f"Decided in round {state['round']}: every bot being scored is out."
        return Outcome([], "decided", _ranks(state), summary)

    def most_decisions(self) -> int:
        return self.settings.max_turns

    def busiest(self, players: list[str]) -> Observation:
        why = "the last labelled line was not exactly one action and nothing else"
        last = Recap(round=self.settings.max_turns, action="wait", result="fumbled", invalid=why)
        return self.observe(self.start(players, 0), players[0]) | {"last": last}

    def count(
        self, observation: Observation, decision: Decision, events: Sequence[Event]
    ) -> Mapping[str, float]:
        me = observation["me"]
        result = events[0]["type"]
        gaps = (abs(me["x"] - o["x"]) + abs(me["y"] - o["y"]) for o in observation["others"])
        return {
            "move": result in ("moved", "blocked"),
            "attack": result in ("hit", "missed"),
            "wait": result == "waited",
            "hit_rate": result == "hit",
            "distance": min(gaps),
            "blocked": result == "blocked",
        }

    def draw(self, state: State, events: Sequence[Event]) -> Drawing:
        fighters = list(state["fighters"].values())
        return spectator.draw(self.settings, state["round"], fighters, state["fallen"], events)

    def draw_observation(self, observation: Observation) -> Drawing:
        fighters = [observation["me"], *observation["others"]]
        return spectator.draw(self.settings, observation["round"], fighters, [], [])

    def draw_brief(self, observation: Observation) -> Drawing:
        return Drawing(self.title, text=spectator.NO_GRID)

    def effects(self, before: State, events: Sequence[Event]) -> Iterable[Effect]:
        return spectator.effects(events)

    @staticmethod
    def referee(case: Json) -> Json:
        given = Case.model_validate(case)
        game = BotBattle(state.Settings())
        decision = read_reply(game, None, given.action)
        after, _ = game.settle(given.state(), {given.player: decision})
        bots = list(after["fighters"].values())
        return {"id": given.id, "action": decision.action or "INVALID", "after": {"bots": bots}}


def _ranks(state: State) -> dict[str, int]:
    """The living share rank 1. Among the fallen, one who fell later ranks better."""
    ranks = dict.fromkeys(state["fighters"], 1)
    for rank, name in enumerate(reversed(state["fallen"]), start=len(state["fighters"]) + 1):
        ranks[name] = rank
    return ranks


class _CaseBot(BaseModel):
    name: str
    x: int = Field(ge=0)
    y: int = Field(ge=0)
    hp: int = Field(ge=1)


class Case(BaseModel):
    """One line of the referee's input."""

    id: str | int | None = None
    bots: list[_CaseBot]
    player: str
    action: str

    @model_validator(mode="after")
    def _is_a_position(self) -> Self:
        rules = Settings()
        names = {bot.name for bot in self.bots}
        squares = {(bot.x, bot.y) for bot in self.bots}
        if len(names) < len(self.bots) or len(squares) < len(self.bots):
            raise ValueError("two bots have the same name or square")
        if any(bot.x >= rules.width or bot.y >= rules.height for bot in self.bots):
            raise ValueError("a bot is off the grid")
        if self.player not in names:
            raise ValueError("the player is not among the bots")
        return self

    def state(self) -> State:
        fighters = {b.name: Fighter(name=b.name, x=b.x, y=b.y, hp=b.hp) for b in self.bots}
        return State(seed=0, round=1, waiting=[self.player], fighters=fighters, fallen=[], last={})

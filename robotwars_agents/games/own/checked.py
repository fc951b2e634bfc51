"""A user's game as the harness plays it.

Only its public members are used, so a helper of the user's may have any other name. Each call gets
copies of its arguments, and what it returns is checked.
"""

import inspect
import json
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from hashlib import sha256
from random import Random
from typing import Any, ClassVar, TypedDict, TypeVar

from robotwars_agents.errors import TRACEBACK, GameError
from robotwars_agents.games.chance import Chance
from robotwars_agents.games.detectors import Detectors, Loss, Play
from robotwars_agents.games.drawing import Drawing, Piece
from robotwars_agents.games.experts.expert import Expert
from robotwars_agents.games.own import returns
from robotwars_agents.games.own.expert import asks_for_an_expert, own_expert
from robotwars_agents.games.own.returns import call
from robotwars_agents.games.own.source import GameSource
from robotwars_agents.games.protocol import AnyGame, Bot, Decision, Game, Json
from robotwars_agents.games.stepper import random_match
from robotwars_agents.games.style import INVALID, Figure

T = TypeVar("T")
Event = dict[str, str]

_SAMPLE_MATCHES = 10
_DECLARED = "name", "min_players", "max_players", "max_steps", "Settings", "aliases"
_LAPSES = {"invalid": "gives an invalid reply", "late": "runs out of time"}
_FORFEITS = {"invalid": "forfeited by an invalid reply", "late": "forfeited for lateness"}


class Position(TypedDict):
    """The user's state, and what the harness keeps beside it."""

    state: Json
    players: list[str]
    steps: int
    to_act: list[str]
    ranks: dict[str, int] | None
    forfeited: list[str]


class CheckedGame(Game[Position, Json, Event]):
    """`checked_class` makes a subclass of this for each user's game."""

    source: ClassVar[GameSource]
    _expert_problems: ClassVar[dict[str, str | None]]  # by the settings
    pace = 0.3
    legend: ClassVar = {"changed": "Changed by the last move"}

    @cached_property
    def own(self) -> AnyGame:
        """The user's game. Its `__init__` takes no arguments, but can already read the settings."""

        def create() -> AnyGame:
            game: AnyGame = self.source.game.__new__(self.source.game)
            if self.Settings is not Game.Settings:
                game.settings = self.settings.model_copy(deep=True)
            game.__init__()  # type: ignore[misc]
            return game

        return call(self.name, "__init__", create, lambda game: game)  # type: ignore[no-any-return]

    @cached_property
    def rules(self) -> str:  # type: ignore[override]
        return call(self.name, "rules", lambda: self.own.rules, returns.text).strip()

    @cached_property
    def baselines(self) -> Mapping[str, Bot[Json]]:  # type: ignore[override]
        return _own_bots(self.source.game, self.legal_actions)

    @cached_property
    def expert(self) -> Expert | None:
        if self.expert_problem or not asks_for_an_expert(self.source.game):
            return None
        return own_expert(self, self.own)

    @cached_property
    def expert_problem(self) -> str | None:
        """Tries them once on the opening position, as an older game may have such a helper."""
        if not asks_for_an_expert(self.source.game):
            return None
        key = self.settings.model_dump_json()
        if key not in self._expert_problems:
            self._expert_problems[key] = self._try_expert()
        return self._expert_problems[key]

    @property
    def why_no_expert(self) -> str:
        return self.expert_problem or (
            f"the game {self.name} has no expert; give it move_values or imagine"
        )

    def start(self, players: list[str], seed: int) -> Position:
        return self._position(self._call("start", returns.plain_json, players, seed), players, 0)

    def to_act(self, state: Position) -> Sequence[str]:
        return state["to_act"]

    def observe(self, state: Position, player: str) -> Json:
        return self._call("observe", returns.plain_json, state["state"], player)

    def legal_actions(self, observation: Json) -> list[str]:
        return self._call("legal_actions", returns.actions, observation)

    def ranks(self, state: Position) -> dict[str, int] | None:
        return state["ranks"]

    def settle(
        self, state: Position, decisions: Mapping[str, Decision]
    ) -> tuple[Position, list[Event]]:
        players, steps = state["players"], state["steps"] + 1
        actions = {player: made.action for player, made in decisions.items() if made.action}
        if out := [player for player in decisions if player not in actions]:
            ranks = {p: 1 + (p in out) * (len(players) - len(out)) for p in players}
            causes = ((p, "late" if decisions[p].forfeit else "invalid") for p in out)
            events = [{"type": "forfeited", "player": p, "cause": cause} for p, cause in causes]
            return state | {"steps": steps, "to_act": [], "ranks": ranks, "forfeited": out}, events
        after = self._call("step", returns.plain_json, state["state"], actions)
        # The digest lets a replay notice a state that differs, even where no action does.
        digest = sha256(json.dumps(after, sort_keys=True).encode()).hexdigest()[:12]
        events = [{"type": "acted", "player": p, "action": action} for p, action in actions.items()]
        return self._position(after, players, steps), [*events, {"type": "state", "digest": digest}]

    def own_state(self, state: Position) -> Json:
        return state["state"]

    def turn(self, state: Position) -> int:
        return state["steps"] + 1

    def ending(self, state: Position, winner: str | None) -> tuple[str, str]:
        ending, summary = super().ending(state, winner)
        if out := state["forfeited"]:
            return "forfeit", f"{summary[:-1]}, as {' and '.join(out)} forfeited."
        return ending, summary

    def recap(self, observation: Json, decision: Decision) -> Json:
        return {"seen": observation, "action": decision.action}

    def count(
        self, observation: Json, decision: Decision, events: Sequence[Event]
    ) -> Mapping[str, float]:
        return _own_count(self.source.game, observation, decision.action)

    def decisions_to_budget_for(self) -> int:
        players = [str(seat) for seat in range(self.min_players)]
        asked = Counter((seed, player) for seed, player, _ in self._sampled(players))
        return max(asked.values(), default=1)

    def busiest(self, players: list[str]) -> Json:
        observations = (seen for *_, seen in self._sampled(players))
        return max(observations, key=lambda seen: len(json.dumps([seen, self.legal_actions(seen)])))

    def draw(self, state: Position, events: Sequence[Event]) -> Drawing:
        drawing = self._board(state["state"]) or super().draw(state["state"], events)
        return replace(drawing, caption=f"{self.title}, turn {state['steps']}")

    def draw_observation(self, observation: Json) -> Drawing:
        return self._board(observation) or super().draw_observation(observation)

    def letters(self, state: Position) -> Sequence[str]:
        """Those that its state pairs with the players, as in `{"X": "ann", "O": "bob"}`."""
        own, players = state["state"], state["players"]
        for part in [own, *own.values()] if isinstance(own, dict) else []:
            pairs = (
                [pair for pair in part.items() if isinstance(pair[1], str)]
                if isinstance(part, dict)
                else []
            )
            for named in dict(pairs), {value: key for key, value in pairs}:
                found = [named.get(player, "") for player in players]
                if all(len(each) == 1 and each.isalpha() for each in found):
                    return found
        return ()

    def narrate(self, event: Event) -> str | None:
        if event["type"] == "forfeited":
            return f"{event['player']} {_LAPSES[event['cause']]}, and forfeits."
        return f"{event['player']} plays {event['action']}" if event["type"] == "acted" else None

    def _call(self, method: str, check: Callable[[Any], T], *arguments: Json) -> T:
        return call(self.name, method, getattr(self.own, method), check, *arguments)

    def _try_expert(self) -> str | None:
        players = [f"player-{seat + 1}" for seat in range(self.min_players)]
        start = self.start(players, 0)
        seen = self.observe(start, start["to_act"][0])
        try:
            own_expert(self, self.own).check(seen)
        except GameError as breach:
            problem = str(breach).partition(TRACEBACK)[0]
            return f"{problem}. So it has no expert. If you meant something else, rename it"
        return None

    def _position(self, state: Json, players: list[str], steps: int) -> Position:
        """Calls all that the next step will need, so that no recorded step can then fail."""
        ranks, to_act = self._call("ranks", partial(returns.ranks, players=players), state), []
        if ranks is None:
            if steps >= self.max_steps:
                raise GameError(
                    f"the game {self.name} has not ended after {steps:,} steps; "
                    "make ranks end it, or raise its max_steps"
                )
            to_act = self._call("to_act", partial(returns.players_to_act, players=players), state)
        elif not steps:
            raise GameError(f"the game {self.name}: ranks should return None for the opening state")
        position = Position(
            state=state, players=players, steps=steps, to_act=to_act, ranks=ranks, forfeited=[]
        )
        self._board(state)
        for player in to_act:
            self.legal_actions(seen := self.observe(position, player))
            self._board(seen)
        return position

    def _board(self, shown: Json) -> Drawing | None:
        if self.source.game.draw_board is Game.draw_board:
            return None
        if not (rows := self._call("draw_board", returns.board, shown)):
            return None
        cells = ((x, y, cell) for y, row in enumerate(rows) for x, cell in enumerate(row))
        return Drawing(
            caption=self.title,
            columns=[""] * len(rows[0]),
            rows=[""] * len(rows),
            pieces={(x, y): Piece(cell) for x, y, cell in cells if cell and cell.strip()},
        )

    def _sampled(self, players: list[str]) -> Iterator[tuple[int, str, Json]]:
        """The seed, the player and the observation of each decision in some random matches."""
        for seed in range(_SAMPLE_MATCHES):
            match = random_match(self, players, seed)
            while observations := match.observations():
                yield from ((seed, player, seen) for player, seen in observations.items())
                match.step({})


def checked_class(source: GameSource) -> type[AnyGame]:
    """The class through which the harness plays this game."""
    game = source.game
    members = {name: getattr(game, name) for name in _DECLARED}
    members |= {
        "source": source,
        "_expert_problems": {},
        "title": game.name,
        "style": _own_figures(game),
        "Detectors": _own_detectors(game),
    }
    return type(game.__name__, (CheckedGame,), members)


def _own_bots(
    game: type[AnyGame], legal_actions: Callable[[Json], list[str]]
) -> dict[str, Bot[Json]]:
    """`random`, and then the game's own."""

    def bot(name: str, choose: Callable[..., str]) -> Bot[Json]:
        def decide(seen: Json, memory: None, chance: Chance) -> tuple[str, None]:
            legal, random = legal_actions(seen), Random(chance.draw())

            def checked(action: Any) -> str:
                if action not in legal:
                    raise returns.Breach(f"should return a legal action, not {action!r:.80}")
                return str(action)

            arguments = (lambda *given: choose(*given, random)), checked, seen, legal
            return call(game.name, f"the bot {name}", *arguments), None

        return Bot(decide)

    random = Bot(lambda seen, _, chance: (chance.pick(legal_actions(seen)), None))
    return {"random": random} | {name: bot(name, choose) for name, choose in game.bots.items()}


def _own_figures(game: type[AnyGame]) -> list[Figure]:
    """Each is a share of the decisions to which it applied."""
    return [
        *(
            Figure(name, _docstring(test) or name, "style", per=f"{name} applied")
            for name, test in game.figures.items()
        ),
        INVALID,
    ]


def _own_count(game: type[AnyGame], seen: Json, action: str | None) -> dict[str, float]:
    """What one decision adds to the counts behind the figures."""
    counts: dict[str, float] = {}
    for name, test in game.figures.items() if action else ():
        said = call(game.name, f"the figure {name}", test, returns.yes_or_no, seen, action)
        counts |= {} if said is None else {name: said, f"{name} applied": 1}
    return counts


def _own_detectors(game: type[AnyGame]) -> type[Detectors[Json, Json]]:
    """An action counts as the first of the game's mistakes that it is."""

    class OwnDetectors(Detectors[Json, Json]):
        mistakes: ClassVar = {
            name: _docstring(test) or name.replace("_", " ") for name, test in game.mistakes.items()
        }
        endings: ClassVar = dict.fromkeys(("win", "draw"), "outranked at the end")

        def mistake(self, seen: Json, action: str, *, is_brief: bool) -> str | None:
            for name, test in game.mistakes.items():
                if call(game.name, f"the mistake {name}", test, returns.yes_or_no, seen, action):
                    return name
            return None

        def losses(
            self, events: Sequence[Json], latest: Mapping[str, Play[Json]]
        ) -> Iterator[tuple[str, Loss]]:
            for event in (each for each in events if each["type"] == "forfeited"):
                yield event["player"], Loss("forfeit", _FORFEITS[event["cause"]], None)

    return OwnDetectors


def _docstring(function: object) -> str:
    is_own = inspect.isroutine(function)  # A partial would give the docstring of its class.
    return ((is_own and inspect.getdoc(function)) or "").partition("\n")[0].rstrip(".")

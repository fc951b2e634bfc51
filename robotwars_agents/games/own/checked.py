"""A user's game as the harness plays it.

Only its public members are used, so a helper of the user's may have any other name. Each call gets
copies of its arguments, and what it returns is checked.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from hashlib import sha256
from itertools import product
from typing import Any, ClassVar, TypeVar

from robotwars_agents.errors import GameError
from robotwars_agents.games.drawing import Cell, Drawing, Piece
from robotwars_agents.games.experts.expert import Expert
from robotwars_agents.games.grammar.free_text import takes_text
from robotwars_agents.games.own import returns
from robotwars_agents.games.own.expert import asks_for_an_expert, own_expert
from robotwars_agents.games.own.functions import own_bots, own_count, own_detectors, own_figures
from robotwars_agents.games.own.members import (
    check_has_secrets,
    check_parameters,
    checked_talk,
    has_member,
    problem_with,
)
from robotwars_agents.games.own.position import Position, outcome_of
from robotwars_agents.games.own.returns import call, unchecked
from robotwars_agents.games.own.source import GameSource
from robotwars_agents.games.protocol import AnyGame, Bot, Decision, Game, Json, Outcome
from robotwars_agents.games.stepper import Stepper, random_match

T = TypeVar("T")
Event = dict[str, str]

_SAMPLE_MATCHES = 10  # random matches, from which the cost of a match is estimated
_COPIED_MEMBERS = ("name", "min_players", "max_players", "max_steps", "Settings", "aliases")
_FORFEIT_PHRASES = {"invalid": "gives an invalid reply", "late": "runs out of time"}
_MATCHES_TO_TRY_SCORES = 3
# A game's version says how it is scored. A record of version 1 keeps its scores by rank, even if
# its game has `scores`.
_VERSION_WITH_RANKS = 1
_VERSION_WITH_PAYOFFS = 2


class CheckedGame(Game[Position, Json, Event]):
    """A wrapper that checks every call to a user's game. `checked_class` makes one for each."""

    source: ClassVar[GameSource]
    _problems: ClassVar[dict[tuple[str, str], str | None]]  # by member and settings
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

        return call(self.name, "__init__", create, unchecked)

    @cached_property
    def rules(self) -> str:  # type: ignore[override]
        return call(self.name, "rules", lambda: self.own.rules, returns.text).strip()

    @cached_property
    def baselines(self) -> Mapping[str, Bot[Json]]:  # type: ignore[override]
        return own_bots(self.source.game, self.legal_actions)

    @cached_property
    def expert(self) -> Expert | None:
        if self.expert_problem or not asks_for_an_expert(self.source.game):
            return None
        return own_expert(self, self.own)

    @cached_property
    def expert_problem(self) -> str | None:
        """What is wrong with the methods that would give it an expert, if anything."""
        if not asks_for_an_expert(self.source.game):
            return None
        return self._problem("expert", self._try_expert, "it has no expert")

    @cached_property
    def version(self) -> int:  # type: ignore[override]
        has_scores = has_member(self.source.game, "scores")
        if has_scores and not self._scores_problem:
            return _VERSION_WITH_PAYOFFS
        return _VERSION_WITH_RANKS

    @property
    def has_payoffs(self) -> bool:
        return self.version == _VERSION_WITH_PAYOFFS

    @property
    def unused_members(self) -> list[str]:
        problems = (
            self.expert_problem,
            self._scores_problem,
            self._audience_problem,
            self._click_problem,
            _talk_problem(self.source.game),
            _secrets_problem(self.source.game),
        )
        return list(filter(None, problems))

    @property
    def why_no_expert(self) -> str:
        return self.expert_problem or (
            f"the game {self.name} has no expert; give it move_values or imagine"
        )

    def start(self, players: list[str], seed: int) -> Position:
        state = self._call("start", returns.plain_json, players, seed)
        return self._position(state, players, steps=0)

    def to_act(self, state: Position) -> Sequence[str]:
        return state["to_act"]

    def observe(self, state: Position, player: str) -> Json:
        return self._call("observe", returns.plain_json, state["state"], player)

    def legal_actions(self, observation: Json) -> list[str]:
        return self._call("legal_actions", returns.actions, observation)

    def ranks(self, state: Position) -> dict[str, int] | None:
        return state["ranks"]

    def audience(self, state: Position, player: str) -> Sequence[str]:
        if not has_member(self.source.game, "audience"):
            return state["players"]
        if problem := self._audience_problem:  # To let everyone hear could give secrets away.
            raise GameError(problem)
        return self._own_audience(state, player)

    def settle(
        self, state: Position, decisions: Mapping[str, Decision]
    ) -> tuple[Position, list[Event]]:
        actions = {player: made.action for player, made in decisions.items() if made.action}
        if forfeited := [player for player in decisions if player not in actions]:
            return _after_forfeits(state, decisions, forfeited)
        after = self._call("step", returns.plain_json, state["state"], actions)
        # The digest lets a replay notice a state that differs, even where no action does.
        digest = sha256(json.dumps(after, sort_keys=True).encode()).hexdigest()[:12]
        events = [{"type": "acted", "player": p, "action": action} for p, action in actions.items()]
        events.append({"type": "state", "digest": digest})
        return self._position(after, state["players"], state["steps"] + 1), events

    def own_state(self, state: Position) -> Json:
        return state["state"]

    def turn(self, state: Position) -> int:
        return state["steps"] + 1

    def outcome(self, state: Position) -> Outcome | None:
        return outcome_of(state, has_payoffs=self.has_payoffs)

    def recap(self, observation: Json, decision: Decision) -> Json:
        return {"seen": observation, "action": decision.action}

    def count(
        self, observation: Json, decision: Decision, events: Sequence[Event]
    ) -> Mapping[str, float]:
        return own_count(self.source.game, observation, decision.action)

    def click_areas(self, observation: Json) -> Mapping[str, Sequence[Cell]]:
        if not has_member(self.source.game, "action_for_click") or self._click_problem:
            return {}
        return self._own_click_areas(observation)

    def decisions_to_budget_for(self) -> int:
        players = [str(seat) for seat in range(self.min_players)]
        asked = Counter((seed, player) for seed, player, _ in self._sampled_decisions(players))
        return max(asked.values(), default=1)

    def busiest(self, players: list[str]) -> Json:
        def size(seen: Json) -> int:
            return len(json.dumps([seen, self.legal_actions(seen)]))

        observations = (seen for _, _, seen in self._sampled_decisions(players))
        return max(observations, key=size)

    def draw(self, state: Position, events: Sequence[Event]) -> Drawing:
        drawing = self._board(state["state"]) or super().draw(state["state"], events)
        return replace(drawing, when=f"turn {state['steps']}")

    def draw_observation(self, observation: Json) -> Drawing:
        return self._board(observation) or super().draw_observation(observation)

    def letters(self, state: Position) -> Sequence[str]:
        """The letters that the state pairs with the players, as in `{"X": "ann", "O": "bob"}`."""
        own_state = state["state"]
        if not isinstance(own_state, dict):
            return ()
        parts = [own_state, *(value for value in own_state.values() if isinstance(value, dict))]
        for part in parts:
            if letters := _letters_in(part, state["players"]):
                return letters
        return ()

    def narrate(self, event: Event) -> str | None:
        if event["type"] == "forfeited":
            return f"{event['player']} {_FORFEIT_PHRASES[event['cause']]}, and forfeits."
        if event["type"] == "acted":
            return f"{event['player']} plays {event['action']}"
        return None

    def _call(self, method: str, check: Callable[[Any], T], *arguments: Json) -> T:
        return call(self.name, method, getattr(self.own, method), check, *arguments)

    def _own_audience(self, state: Position, player: str) -> list[str]:
        check = partial(returns.audience, players=state["players"])
        return self._call("audience", check, state["state"], player)

    def _own_payoffs(self, state: Position) -> dict[str, float]:
        check = partial(returns.payoffs, players=state["players"])
        return self._call("scores", check, state["state"])

    def _own_click_areas(self, observation: Json) -> dict[str, list[Cell]]:
        drawing = self.draw_observation(observation)
        playable = {action for action in self.legal_actions(observation) if not takes_text(action)}
        areas = defaultdict(list)
        for cell in product(range(len(drawing.columns)), range(len(drawing.rows))):
            action = self._call("action_for_click", returns.action_or_none, observation, *cell)
            if action and action in playable:
                areas[action].append(cell)
        return dict(areas)

    @property
    def _click_problem(self) -> str | None:
        if not has_member(self.source.game, "action_for_click"):
            return None
        return self._problem("action_for_click", self._try_click, "its board cannot be clicked")

    @property
    def _scores_problem(self) -> str | None:
        if not has_member(self.source.game, "scores"):
            return None
        return self._problem("scores", self._try_scores, "players are scored by their ranks")

    @property
    def _audience_problem(self) -> str | None:
        if not has_member(self.source.game, "audience"):
            return None
        return self._problem("audience", self._try_audience, "nobody can talk")

    def _problem(
        self, member: str, trial: Callable[[Position], object], consequence: str
    ) -> str | None:
        """What is wrong with a member, if anything.

        The trial is given an opening position, and runs only once for each set of settings.
        """
        key = member, self.settings.model_dump_json()
        if key not in self._problems:
            start = self.start(self._fewest_players, 0)
            self._problems[key] = problem_with(partial(trial, start), consequence)
        return self._problems[key]

    @property
    def _fewest_players(self) -> list[str]:
        return [f"player-{seat + 1}" for seat in range(self.min_players)]

    def _try_expert(self, start: Position) -> None:
        own_expert(self, self.own).check(self.observe(start, start["to_act"][0]))

    def _try_audience(self, start: Position) -> None:
        check_parameters(self.own, "audience")
        self._own_audience(start, start["to_act"][0])

    def _try_click(self, start: Position) -> None:
        check_parameters(self.own, "action_for_click")
        self._own_click_areas(self.observe(start, start["to_act"][0]))

    def _try_scores(self, start: Position) -> None:
        check_parameters(self.own, "scores")
        by_ranks = type(self)(self.settings)
        by_ranks.version = _VERSION_WITH_RANKS
        bots = dict.fromkeys(start["players"], by_ranks.baselines["random"])
        for seed in range(_MATCHES_TO_TRY_SCORES):
            match = Stepper(by_ranks, start, seed, bots)
            with suppress(GameError):  # A fault in another method is reported when it is played.
                while not match.outcome:
                    match.step({})
            if match.outcome:
                self._own_payoffs(match.position)

    def _position(self, state: Json, players: list[str], steps: int) -> Position:
        """The position of a user's state.

        This calls every method that the next step will need, so that no recorded step can fail.
        """
        ranks = self._call("ranks", partial(returns.ranks, players=players), state)
        to_act: list[str] = []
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
        if ranks and self.has_payoffs:
            position["payoffs"] = self._own_payoffs(position)
        self._board(state)
        for player in to_act:
            seen = self.observe(position, player)
            self.legal_actions(seen)
            self._board(seen)
        return position

    def _board(self, shown: Json) -> Drawing | None:
        if self.source.game.draw_board is Game.draw_board:
            return None
        rows = self._call("draw_board", returns.board, shown)
        if not rows:
            return None
        cells = ((x, y, cell) for y, row in enumerate(rows) for x, cell in enumerate(row))
        return Drawing(
            title=self.title,
            columns=[""] * len(rows[0]),
            rows=[""] * len(rows),
            pieces={(x, y): Piece(cell) for x, y, cell in cells if cell and cell.strip()},
        )

    def _sampled_decisions(self, players: list[str]) -> Iterator[tuple[int, str, Json]]:
        """The seed, the player and the observation of each decision in some random matches."""
        for seed in range(_SAMPLE_MATCHES):
            match = random_match(self, players, seed)
            while observations := match.observations():
                yield from ((seed, player, seen) for player, seen in observations.items())
                match.step({})


def checked_class(source: GameSource) -> type[AnyGame]:
    """The class through which the harness plays this game."""
    game = source.game
    members = {name: getattr(game, name) for name in _COPIED_MEMBERS}
    has_secrets = True if _secrets_problem(game) else game.has_secrets
    members |= {
        "source": source,
        "_problems": {},
        "talk": 0 if _talk_problem(game) else game.talk,
        "has_secrets": has_secrets,
        "hides_who_acts": has_secrets,
        "title": game.name,
        "style": own_figures(game),
        "Detectors": own_detectors(game),
    }
    return type(game.__name__, (CheckedGame,), members)


def _after_forfeits(
    state: Position, decisions: Mapping[str, Decision], forfeited: list[str]
) -> tuple[Position, list[Event]]:
    """Ends the match. Those who forfeited share the last rank, and the others share the first."""
    players = state["players"]
    last_rank = len(players) - len(forfeited) + 1
    ranks = {player: last_rank if player in forfeited else 1 for player in players}
    events = []
    for player in forfeited:
        cause = "late" if decisions[player].forfeit else "invalid"
        events.append({"type": "forfeited", "player": player, "cause": cause})
    steps = state["steps"] + 1
    return state | {"steps": steps, "to_act": [], "ranks": ranks, "forfeited": forfeited}, events


def _letters_in(part: dict[str, Json], players: list[str]) -> list[str] | None:
    """A letter for each player, if this dict maps players to letters or letters to players."""
    forward = {key: value for key, value in part.items() if isinstance(value, str)}
    backward = {value: key for key, value in forward.items()}
    for letter_of in (forward, backward):
        letters = [letter_of.get(player, "") for player in players]
        if all(len(each) == 1 and each.isalpha() for each in letters):
            return letters
    return None


def _talk_problem(game: type[AnyGame]) -> str | None:
    return problem_with(partial(checked_talk, game), "talk is left to each warrior's file")


def _secrets_problem(game: type[AnyGame]) -> str | None:
    return problem_with(partial(check_has_secrets, game), "it is taken to have secrets")

"""The expert of a user's game: its own `move_values`, or our search from its `imagine`."""

import json
from collections.abc import Hashable, Iterable, Mapping, Sequence
from functools import partial
from random import Random

from robotwars_agents.errors import GameError
from robotwars_agents.games.chance import Chance
from robotwars_agents.games.experts.expert import Value
from robotwars_agents.games.experts.ladder import (
    BOT_NAMES,
    LadderExpert,
    SearchExpert,
    usual_ladder,
)
from robotwars_agents.games.experts.search import VERSION
from robotwars_agents.games.experts.simulator import Scores, Simulator, World
from robotwars_agents.games.grammar.free_text import with_stock_text
from robotwars_agents.games.grammar.legal import every_action
from robotwars_agents.games.own import returns
from robotwars_agents.games.own.members import check_parameters, defines, has_member
from robotwars_agents.games.own.returns import Breach, call, unchecked
from robotwars_agents.games.protocol import AnyGame, Json
from robotwars_agents.games.stepper import Stepper

_POSITIONS = 5000  # the budget of one search
_POSITIONS_WITH_PLAYOUTS = 20_000  # A playout takes many positions, and says less than an estimate.
_POSITIONS_TO_CHECK = 20  # the budget of a search that only checks the game
_UNUSED_RANDOM_STATE = Random(0).getstate()
_DECISIONS_CHECKED = 10  # in each match, for `move_values`, which may be slow


def asks_for_an_expert(game: type[AnyGame]) -> bool:
    """Whether a user's class has a member by either of the names that would give it one."""
    return has_member(game, "move_values") or has_member(game, "imagine")


def own_expert(game: AnyGame, own: AnyGame) -> "OwnValues | OwnSearch":
    """The expert of a user's game. `own` is that game, and `game` is its checked form.

    Raises GameError if a method takes the wrong arguments, or a bot has a name that is needed.
    """
    expert = OwnValues(game, own) if defines(own, "move_values") else OwnSearch(game, own)
    if taken := [name for name in BOT_NAMES if name in own.bots]:
        raise GameError(
            f"the game {own.name}: has a bot called {taken[0]}, a name that its expert needs"
        )
    expert.version = VERSION
    expert.name = f"own-{VERSION}-{game.source.fingerprint}"
    if game.has_payoffs:
        expert.name += "-payoffs"
    return expert


class OwnValues(LadderExpert):
    """An expert that asks the game's `move_values`. Chances of exactly 0 or 1 count as proved."""

    title = "the game's own move_values"
    ladder = usual_ladder(0)

    def __init__(self, game: AnyGame, own: AnyGame) -> None:
        super().__init__(game)
        self._own = own

    def values(
        self, observation: Json, positions: int, chance: Chance, played: str | None = None
    ) -> dict[str, Value]:
        chances = self._chances(observation)
        best = max(chances, key=chances.__getitem__)
        return {
            action: Value(each, odds=1.0 if action == best else 0.0, is_proved=each in (0, 1))
            for action, each in chances.items()
        }

    def check(self, observation: Json) -> None:
        """Raises GameError if the game breaks the contract on this observation."""
        self._chances(observation)

    def check_in_play(self, matches: Iterable[Stepper]) -> None:
        """Raises GameError if the game breaks the contract in these matches of bots."""
        for match in matches:
            observations: list[Json] = []
            while match.to_act:
                observations += match.observations().values()
                match.step({})
            stride = 1 + len(observations) // _DECISIONS_CHECKED
            for seen in observations[::-stride]:
                if self._chances(seen) != self._chances(seen):
                    raise GameError(
                        f"the game {self.game.name}: move_values is not repeatable: it gave two "
                        "results for one observation. Limit it by positions, and not by time"
                    )

    def _chances(self, observation: Json) -> dict[str, float]:
        legal = list(every_action(self.game.legal_actions(observation)))
        check = partial(returns.move_values, legal=legal)
        return call(self.game.name, "move_values", self._own.move_values, check, observation)


class OwnSearch(SearchExpert):
    """Our search, on the game's own methods."""

    def __init__(self, game: AnyGame, own: AnyGame) -> None:
        check_parameters(own, "imagine")
        has_estimate = defines(own, "estimate")
        simulator = partial(
            OwnSimulator, own, has_estimate=has_estimate, has_payoffs=game.has_payoffs
        )
        super().__init__(game, simulator)
        if has_estimate:
            self.title = "a search on the game's own estimate"
            self.review_positions = _POSITIONS
        else:
            self.title = "a search with random playouts"
            self.review_positions = _POSITIONS_WITH_PLAYOUTS
        self.is_rough = True
        self.ladder = usual_ladder(self.review_positions)

    def values(
        self, observation: Json, positions: int, chance: Chance, played: str | None = None
    ) -> dict[str, Value]:
        search = partial(super().values, positions=positions, chance=chance, played=played)
        return call(self.game.name, "a state from imagine", search, dict, observation)

    def check(self, observation: Json) -> None:
        """Raises GameError if the game breaks the contract on this observation."""
        self.values(observation, _POSITIONS_TO_CHECK, Chance("check"))

    def check_in_play(self, matches: Iterable[Stepper]) -> None:
        """Raises GameError if the game breaks the contract in these matches of bots."""
        for match in matches:
            call(self.game.name, "imagine", partial(self._check_imagine, match), unchecked)

    def _check_imagine(self, match: Stepper) -> None:
        """Plays a match, and imagines a state at each decision.

        A state that was imagined without drawing from `random` must go on as the real one does.
        """
        certain: World | None = None
        while observations := match.observations():
            worlds = [self._checked_world(seen, match.steps) for seen in observations.values()]
            if certain is None and len(worlds) == 1 and worlds[0].is_the_only_one:
                certain = worlds[0]
            events = match.step({})
            if certain is not None:
                certain = self._world_after(certain, events)
                if self._imagined_ranks_or_actions(certain.state) != self._ranks_or_actions(match):
                    raise Breach(
                        "drew nothing from `random`, but its state played out differently from "
                        "the real one. Draw whatever is hidden, and all future chance, "
                        "from `random`"
                    )

    def _checked_world(self, observation: Json, seed: int) -> World:
        """Imagines a world twice to see that it repeats, and tries any `estimate` on it."""
        simulator = self.simulator
        world = simulator.world(observation, seed)
        if simulator.world(observation, seed) != world:
            raise Breach("is not repeatable. Take all its chance from `random`")
        if simulator.has_estimate:
            simulator.estimates([world.state], [world.player])
        return world

    def _world_after(self, world: World, events: Sequence[Json]) -> World:
        """An imagined world, after the actions of the real step that had these events."""
        played = [event["action"] for event in events if event["type"] == "acted"]
        actions = dict(zip(self.simulator.to_act(world.state), played, strict=True))
        return world._replace(state=self.simulator.step(world.state, actions))

    def _imagined_ranks_or_actions(self, state: str) -> object:
        """The ranks, or else the legal actions. Neither depends on what the players are called."""
        simulator = self.simulator
        if ranks := simulator.ranks(state):
            return sorted(returns.ranks(ranks, list(ranks)).values())  # type: ignore[union-attr]
        seen = (simulator.observe(state, player) for player in simulator.to_act(state))
        return [set(simulator.legal_actions(each)) for each in seen]

    def _ranks_or_actions(self, match: Stepper) -> object:
        """The real match's ranks, or else its legal actions, to compare with imagined ones."""
        if match.outcome:
            return sorted(match.outcome.ranks.values())
        return [set(self.game.legal_actions(each)) for each in match.observations().values()]


class OwnSimulator(Simulator):
    """A user's game as the search plays it.

    States and observations are JSON text here, so each call gets its own copy, as in play.
    """

    def __init__(self, game: AnyGame, *, has_estimate: bool, has_payoffs: bool) -> None:
        super().__init__(game, has_estimate=has_estimate)
        self._has_payoffs = has_payoffs

    def knows_all(self, observation: str) -> bool:
        random = Random(0)
        self.game.imagine(json.loads(observation), random)
        return random.getstate() == _UNUSED_RANDOM_STATE

    def imagine(self, observation: Json, random: Random) -> str:
        def imagine(seen: Json) -> Json:
            return self.game.imagine(seen, random)

        return json.dumps(call(self.game.name, "imagine", imagine, returns.plain_json, observation))

    def observer(self, state: str, observation: Json) -> str:
        if self.ranks(state) is not None:
            raise GameError(f"the game {self.game.name}: imagine gave a state that is over")
        seen = {player: self.observe(state, player) for player in self.to_act(state)}
        for player, text in seen.items():
            if json.loads(text) == observation:
                return player
        found = " and ".join(seen.values()) or "nobody to act"
        raise GameError(
            f"the game {self.game.name}: imagine should give a state in which a player who must "
            f"act has the same observation. For {json.dumps(observation):.200} it gave one with "
            f"{found:.200}"
        )

    def to_act(self, state: str) -> Sequence[str]:
        return self.game.to_act(json.loads(state))

    def observe(self, state: str, player: str) -> str:
        return json.dumps(self.game.observe(json.loads(state), player))

    def legal_actions(self, observation: str) -> Sequence[str]:
        actions = self.game.legal_actions(json.loads(observation))
        return list(dict.fromkeys(map(str, actions)))

    def step(self, state: str, actions: Mapping[str, str]) -> str:
        played = {player: with_stock_text(action) for player, action in actions.items()}
        return json.dumps(self.game.step(json.loads(state), played))

    def ranks(self, state: str) -> dict[str, int] | None:
        return self.game.ranks(json.loads(state))

    def final_scores(self, state: str, players: Sequence[str]) -> Scores | None:
        if not self._has_payoffs:
            return super().final_scores(state, players)
        ranks = self.ranks(state)
        if ranks is None:
            return None
        payoffs = returns.payoffs(self.game.scores(json.loads(state)), list(ranks))
        return tuple(payoffs[player] for player in players)

    def estimates(self, states: Sequence[str], players: Sequence[str]) -> list[Scores]:
        def estimate() -> list[Scores]:
            return [
                tuple(returns.chances(self.game.estimate(json.loads(state), p)) for p in players)
                for state in states
            ]

        return call(self.game.name, "estimate", estimate, unchecked)

    def key(self, state_or_observation: str) -> Hashable:
        return state_or_observation

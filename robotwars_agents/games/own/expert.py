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
from robotwars_agents.games.own.returns import Breach, call
from robotwars_agents.games.protocol import AnyGame, Json
from robotwars_agents.games.stepper import Stepper

# A playout takes many positions, and says less than an estimate.
_POSITIONS, _POSITIONS_WITH_PLAYOUTS = 5000, 20_000
_UNUSED = Random(0).getstate()
_POSITIONS_TO_CHECK = 20
_DECISIONS_CHECKED = 10  # in each match, for `move_values`, which may be slow


def asks_for_an_expert(game: type[AnyGame]) -> bool:
    """Whether a user's class has a member by either of the names that would give it one."""
    return has_member(game, "move_values") or has_member(game, "imagine")


def own_expert(game: AnyGame, own: AnyGame) -> "OwnValues | OwnSearch":
    """`own` is the user's game, and `game` its checked form. Raises GameError."""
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
    """Chances of exactly 0 or 1 count as proved."""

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
            action: Value(each, odds=float(action == best), is_proved=each in (0, 1))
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
            for seen in observations[:: -1 - len(observations) // _DECISIONS_CHECKED]:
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
        self.title = "a search on the game's own estimate"
        self.review_positions = _POSITIONS
        if not has_estimate:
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
            call(self.game.name, "imagine", partial(self._follow, match), lambda none: none)

    def _follow(self, match: Stepper) -> None:
        """Imagines a state at each decision. One that drew nothing must go on as the real one."""
        simulator = self.simulator
        certain: World | None = None
        while observations := match.observations():
            for seen in observations.values():
                world = simulator.world(seen, match.steps)
                if simulator.world(seen, match.steps) != world:
                    raise Breach("is not repeatable. Take all its chance from `random`")
                if simulator.has_estimate:
                    simulator.estimates([world.state], [world.player])
            if not certain and world.is_the_only_one and len(observations) == 1:
                certain = world
            events = match.step({})
            if certain:
                actions = [event["action"] for event in events if event["type"] == "acted"]
                acting = zip(simulator.to_act(certain.state), actions, strict=True)
                certain = certain._replace(state=simulator.step(certain.state, dict(acting)))
                if self._prospects(certain.state) != self._real_prospects(match):
                    raise Breach(
                        "drew nothing from `random`, but its state went on in another way than "
                        "the real one. Draw whatever is hidden, and all chance to come, from it"
                    )

    def _prospects(self, state: str) -> object:
        """The ranks, or else the legal actions. Neither depends on what the players are called."""
        simulator = self.simulator
        if ranks := simulator.ranks(state):
            return sorted(returns.ranks(ranks, list(ranks)).values())  # type: ignore[union-attr]
        seen = (simulator.observe(state, player) for player in simulator.to_act(state))
        return [set(simulator.legal_actions(each)) for each in seen]

    def _real_prospects(self, match: Stepper) -> object:
        if match.outcome:
            return sorted(match.outcome.ranks.values())
        return [set(self.game.legal_actions(each)) for each in match.observations().values()]


class OwnSimulator(Simulator):
    """States and observations are JSON text here, so each call gets its own copy, as in play."""

    def __init__(self, game: AnyGame, *, has_estimate: bool, has_payoffs: bool) -> None:
        super().__init__(game, has_estimate=has_estimate)
        self._has_payoffs = has_payoffs

    def knows_all(self, observation: str) -> bool:
        random = Random(0)
        self.game.imagine(json.loads(observation), random)
        return random.getstate() == _UNUSED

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
        raise GameError(
            f"the game {self.game.name}: imagine should give a state in which a player who must "
            f"act has the same observation. For {json.dumps(observation):.200} it gave one with "
            f"{' and '.join(seen.values()) or 'nobody to act':.200}"
        )

    def to_act(self, state: str) -> Sequence[str]:
        return self.game.to_act(json.loads(state))

    def observe(self, state: str, player: str) -> str:
        return json.dumps(self.game.observe(json.loads(state), player))

    def legal_actions(self, observation: str) -> Sequence[str]:
        return list(dict.fromkeys(map(str, self.game.legal_actions(json.loads(observation)))))

    def step(self, state: str, actions: Mapping[str, str]) -> str:
        played = {player: with_stock_text(action) for player, action in actions.items()}
        return json.dumps(self.game.step(json.loads(state), played))

    def ranks(self, state: str) -> dict[str, int] | None:
        return self.game.ranks(json.loads(state))

    def final_scores(self, state: str, players: Sequence[str]) -> Scores | None:
        if not self._has_payoffs:
            return super().final_scores(state, players)
        if (ranks := self.ranks(state)) is None:
            return None
        payoffs = returns.payoffs(self.game.scores(json.loads(state)), list(ranks))
        return tuple(payoffs[player] for player in players)

    def estimates(self, states: Sequence[str], players: Sequence[str]) -> list[Scores]:
        def estimate() -> list[Scores]:
            return [
                tuple(returns.chances(self.game.estimate(json.loads(state), p)) for p in players)
                for state in states
            ]

        return call(self.game.name, "estimate", estimate, lambda scores: scores)  # type: ignore[no-any-return]

    def key(self, state_or_observation: str) -> Hashable:
        return state_or_observation

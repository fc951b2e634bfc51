"""Experts that value each legal action of one observation, and the eight bots that they give."""

from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, partial
from math import log

from robotwars_agents.games.chance import Chance
from robotwars_agents.games.experts.expert import (
    INVALID_REPLY,
    Analysis,
    Analyst,
    Decide,
    Expert,
    Kind,
    Ladder,
    Level,
    Option,
    Value,
)
from robotwars_agents.games.experts.search import preference, search
from robotwars_agents.games.experts.simulator import Observation, Simulator
from robotwars_agents.games.grammar.free_text import with_stock_text
from robotwars_agents.games.grammar.legal import as_listed, every_action
from robotwars_agents.games.protocol import AnyGame

LEVELS = [f"level-{number}" for number in range(1, 9)]
BOT_NAMES = ("expert", *LEVELS)

_CLOSEST_TO_CERTAIN = 1e-4  # Chances are kept this far from 0 and 1, so their log-odds are finite.
_LEAST_ODDS = 0.05  # An action with lower odds was tried only for exploration.
_MOST_KINDS = 12  # With more legal actions than this, an action is not a kind of its own.
# For a game whose levels nobody has measured: each one's share of the budget, noise and slips.
_USUAL_LEVELS = (
    (0, 0.3, 0.7),
    (0, 0.3, 0.5),
    (1 / 256, 0.3, 0.33),
    (1 / 64, 0.2, 0.2),
    (1 / 32, 0.15, 0.12),
    (1 / 16, 0.1, 0.06),
    (1 / 4, 0.05, 0.02),
    (1, 0.02, 0),
)


def ladder_of(game: AnyGame) -> Ladder:
    """The ladder of a game whose ladder has been played.

    The game may since have been edited and have lost its expert. Then the usual ladder stands in.
    """
    if game.expert and game.expert.ladder:
        return game.expert.ladder
    return usual_ladder(0)


def usual_ladder(positions: int) -> Ladder:
    """A ladder for an expert that searches this many positions."""
    levels = [Level(int(share * positions), noise, slips) for share, noise, slips in _USUAL_LEVELS]
    return Ladder(levels)


class LadderExpert(Expert, Analyst):
    """An expert whose bots and analysis all come from `values`, which a subclass gives.

    It needs no memory, so it is its own analyst.
    """

    is_slow = True
    can_prove = True
    ladder: Ladder
    review_positions = 0

    def __init__(self, game: AnyGame) -> None:
        self.game = game

    @abstractmethod
    def values(
        self, observation: Observation, positions: int, chance: Chance, played: str | None = None
    ) -> dict[str, Value]:
        """The value of each legal action, after searching about this many positions."""

    def situation(self, observation: Observation) -> str | None:
        """A phrase for the phase of the game, if it has any of its own."""
        return None

    def kind(self, action: str, legal: Sequence[str]) -> Kind:
        """An action's kind: its first word, if it has several and the legal actions' verbs differ.

        Otherwise each action is a kind of its own, unless there are too many.
        """
        verb, _, rest = action.partition(" ")
        if rest and any(each.partition(" ")[0] != verb for each in legal):
            return Kind(verb, f"plays {verb} …", f"Playing {verb} …", f"Another {verb} …")
        if len(legal) > _MOST_KINDS:
            return Kind("move", "picks a worse move", "Another move", "Another move")
        return Kind(action, f"plays {action}", f"Playing {action}")

    def analyst(self) -> Analyst:
        return self

    def analyse(self, observation: Observation, action: str | None) -> Analysis:
        if action:  # The expert reads no free text, so any is worth as much as any other.
            action = as_listed(self.game.legal_actions(observation), action)
        taken = action or self.game.after_invalid_reply(observation)
        values = self.values(observation, self.review_positions, Chance("review"), taken)
        legal = list(values)
        options = {each: Option(each, self.kind(each, legal), values[each]) for each in legal}
        if action:
            played = options[action]
        elif taken:
            played = Option(None, INVALID_REPLY, values[taken])
        else:
            played = Option(None, INVALID_REPLY, Value(0))
        return Analysis(self.situation(observation), played, list(options.values()))

    @cached_property
    def bots(self) -> Mapping[str, Decide]:  # type: ignore[override]
        expert_level = self.ladder.levels[-1]
        levels = [expert_level, *self.ladder.levels]
        return {name: self.bot(level) for name, level in zip(BOT_NAMES, levels, strict=True)}

    def bot(self, level: Level) -> Decide:
        """The bot that plays at this level."""
        return partial(self.decide, level)

    def decide(
        self, level: Level, observation: Observation, memory: None, chance: Chance
    ) -> tuple[str, None]:
        return with_stock_text(self._choose(level, observation, chance)), None

    def _choose(self, level: Level, observation: Observation, chance: Chance) -> str:
        if _uniform(chance, "slip") < level.slips:
            legal = list(every_action(self.game.legal_actions(observation)))
            return chance.pick(legal, "instead")
        values = self.values(observation, level.positions, Chance(chance.draw("search")))
        mix = {action: value.odds for action, value in values.items() if value.odds >= _LEAST_ODDS}
        if len(mix) > 1:  # Where several act at once, always playing the best would be punished.
            return chance.weighted(list(mix), list(mix.values()), "mix")

        def noisy_log_odds(action: str) -> float:
            gumbel = -log(-log(_uniform(chance, "noise", action)))
            return _log_odds(values[action]) + level.noise * gumbel

        return max(values, key=noisy_log_odds)


class SearchExpert(LadderExpert):
    """An expert that searches from imagined states."""

    def __init__(self, game: AnyGame, simulator: Callable[[], Simulator]) -> None:
        super().__init__(game)
        # The simulator is made only once it is needed, since it may have a network to load.
        self._new_simulator = simulator

    @cached_property
    def simulator(self) -> Simulator:
        return self._new_simulator()

    def values(
        self, observation: Observation, positions: int, chance: Chance, played: str | None = None
    ) -> dict[str, Value]:
        return search(self.simulator, observation, positions, chance, played)


def _uniform(chance: Chance, *key: str) -> float:
    """A random number between 0 and 1, which is never exactly either."""
    return (chance.draw(*key) % 2**32 + 0.5) / 2**32


def _log_odds(value: Value) -> float:
    """A value's log-odds. A proved win is far above any estimate, and a proved loss far below."""
    chances = min(1 - _CLOSEST_TO_CERTAIN, max(_CLOSEST_TO_CERTAIN, value.chances))
    tie_break = preference(value)[1] if value.chances in (0, 1) else 0
    return log(chances / (1 - chances)) + 100 * tie_break

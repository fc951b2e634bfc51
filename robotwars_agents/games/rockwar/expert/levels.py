"""Rock War's expert, its levels, and the words for its phases and its kinds of choice."""

from collections.abc import Sequence
from functools import partial

from robotwars_agents.games.chance import Chance
from robotwars_agents.games.experts.expert import Decide, Kind, Ladder, Level
from robotwars_agents.games.experts.ladder import SearchExpert
from robotwars_agents.games.experts.simulator import Simulator
from robotwars_agents.games.protocol import AnyGame
from robotwars_agents.games.rockwar.observation import Observation
from robotwars_agents.games.rockwar.settings import Settings
from robotwars_agents.games.rockwar.state import ELEMENTS

VERSION = 1  # Raise it with any change to the levels, the weights or the search.

_LEVELS = (
    Level(positions=0, noise=0.3, slips=0.73),
    Level(positions=0, noise=0.2, slips=0.55),
    Level(positions=0, noise=0.1, slips=0.37),
    Level(positions=0, noise=0.1, slips=0.225),
    Level(positions=0, noise=0.05, slips=0.125),
    Level(positions=100, noise=0.02, slips=0.075),
    Level(positions=400, noise=0.02, slips=0.025),
    Level(positions=1600, noise=0.02),
)
# Good placing alone wins for B, so levels that always placed well could not be told apart. Each
# level below the expert therefore aims this share of its placings at an even game.
_PERCENT_PLACED_EVENLY = 40
# The least and the most that a level adds to the log-odds of a score. The levels themselves measure
# about 1.25, and an erratic entrant measures less.
_STEEPNESS = 0.65, 2.0
_MATCHES = 20  # how many an entrant plays on the ladder
_VARIED_IN_TRAINING = {"opening", "max_turns"}
_OPENING_TURNS = 6  # the last turn of the opening
_MIDDLE_TURNS = 20  # the last turn of the middle game
_PHASES = {
    "place": "When placing",
    "lead": "In the opening",
    "retreat": "When attacked",
    "react": "When it may react",
}
_KINDS = {
    "PLACE": Kind("place", "picks a worse cell", "Another cell", "Another cell"),
    "LEAD": Kind("lead", "leads with the worse group", "The other group", "The other group"),
    "SPAWN": Kind("spawn", "spawns", "Spawning", "Spawning elsewhere"),
    "MOVE": Kind("move", "moves", "Moving", "Another move"),
    "EVOLVE": Kind("evolve", "evolves", "Evolving", "Evolving another pair"),
    "ATTACK": Kind("attack", "attacks", "Attacking", "Another attack"),
    "PASS": Kind("pass", "passes", "Passing"),
    "STAND": Kind("stand", "stands", "Standing"),
    "RETREAT": Kind("retreat", "retreats", "Retreating", "Another retreat"),
} | {
    each: Kind(f"cast {each}", f"casts {each}", f"Casting {each}", "Another cast")
    for each in ELEMENTS
}


class RockWarExpert(SearchExpert):
    """The search on a network's values. The network has learned only the standard settings."""

    name = f"rockwar-{VERSION}"
    title = "a search on trained values"
    version = VERSION
    review_positions = 1000

    def __init__(self, game: AnyGame) -> None:
        super().__init__(game, partial(_simulator, game))
        rules: Settings = game.settings
        self.ladder = Ladder(_LEVELS, matches=_MATCHES)
        if rules == Settings.model_validate(game.ladder_settings):
            self.ladder = self.ladder._replace(steepness=_STEEPNESS)
        if rules.model_dump(exclude_defaults=True).keys() - _VARIED_IN_TRAINING:
            self.title = "a search on values that were trained under the standard settings"
            self.is_rough = True

    @property
    def quick_bot(self) -> Decide:
        return self.bot(self.ladder.levels[4])

    def decide(
        self, level: Level, observation: Observation, memory: None, chance: Chance
    ) -> tuple[str, None]:
        is_placing = observation["phase"] == "place" and level.slips > 0
        if is_placing and chance.draw("evenly") % 100 < _PERCENT_PLACED_EVENLY:
            values = self.values(observation, level.positions, chance)
            return min(values, key=lambda choice: abs(values[choice].chances - 0.5)), None
        return super().decide(level, observation, memory, chance)

    def situation(self, observation: Observation) -> str:
        if phrase := _PHASES.get(observation["phase"]):
            return phrase
        if observation["turn"] <= _OPENING_TURNS:
            return "In the opening"
        return "In the middle game" if observation["turn"] <= _MIDDLE_TURNS else "Late in a match"

    def kind(self, action: str, legal: Sequence[str]) -> Kind:
        verb, *words = action.split()
        return _KINDS[words[0] if verb == "CAST" else verb]


def _simulator(game: AnyGame) -> Simulator:
    # Imported here, so that a match with no expert in it does not wait for NumPy.
    from robotwars_agents.games.rockwar.expert.simulator import RockWarSimulator

    return RockWarSimulator(game)

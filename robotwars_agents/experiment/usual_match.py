"""How long a match usually is, from a few that bots play in the entrants' place."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from statistics import fmean

from robotwars_agents.experiment.schedule import neutral_names
from robotwars_agents.experiment.spec import Experiment
from robotwars_agents.games.protocol import AnyGame, Json
from robotwars_agents.games.stepper import Stepper
from robotwars_agents.players.entrant import Entrant

_MOST_MATCHES = 64
_ENOUGH_DECISIONS = 2000  # of all the players together


@dataclass(frozen=True)
class UsualMatch:
    """How often an entrant is asked, on average and in a long match, and what it then sees."""

    decisions: float
    longest: int
    observation: Json

    @property
    def in_words(self) -> str:
        return f"A usual match asks an entrant {self.decisions:.1f} times."


def rivals_in(experiment: Experiment, game: AnyGame) -> list[list[Entrant]]:
    """Each line-up that an entrant meets."""
    if experiment.opponents:
        return [[rival.player for rival in line_up] for line_up in experiment.opponents]
    seats = max(experiment.seats, game.min_players)
    return [[experiment.entrants[0].player] * (seats - 1)]


def usual_match(game: AnyGame, line_ups: Sequence[Sequence[Entrant]]) -> UsualMatch:
    """The game's champion, or else its random bot, stands in for every player that is no bot."""
    stand_in = game.builtin_bots.get("champion") or game.builtin_bots["random"]
    lengths: list[int] = []
    seen: list[Json] = []
    decisions = 0
    for seed in count():
        rivals = line_ups[seed % len(line_ups)]
        bots = [game.builtin_bots[each.builtin[0]] if each.builtin else stand_in for each in rivals]
        names = neutral_names(1 + len(rivals))
        match = Stepper.start(game, names, dict(zip(names, [stand_in, *bots], strict=True)), seed)
        lengths.append(0)
        while (to_act := match.to_act) and not game.decided(match.position, names[:1]):
            if names[0] in to_act:
                seen.append(match.observe(names[0]))
                lengths[-1] += 1
            decisions += len(to_act)
            match.step({})
        is_whole_lap = len(lengths) % len(line_ups) == 0
        if len(lengths) >= _MOST_MATCHES or (is_whole_lap and decisions >= _ENOUGH_DECISIONS):
            break
    seen.sort(key=lambda observation: len(json.dumps(observation)))
    typical = seen[len(seen) // 2] if seen else game.busiest(names)
    return UsualMatch(fmean(lengths), max(lengths), typical)

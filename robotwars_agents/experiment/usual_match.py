"""How long an experiment's matches usually are, from a few that bots play in memory."""

import json
from dataclasses import dataclass
from itertools import count
from statistics import fmean

from robotwars_agents.experiment.schedule import neutral_names
from robotwars_agents.experiment.spec import Experiment
from robotwars_agents.games.protocol import AnyGame, Json
from robotwars_agents.games.stepper import Stepper

_MOST_MATCHES, _ENOUGH_STEPS = 64, 3000


@dataclass(frozen=True)
class UsualMatch:
    """How often an entrant is asked, on average and in a long match, and what it then sees."""

    decisions: float
    longest: int
    observation: Json


def usual_match(experiment: Experiment, game: AnyGame) -> UsualMatch:
    """The game's champion, or else its random bot, stands in for every player that is no bot."""
    stand_in = game.builtin_bots.get("champion") or game.builtin_bots["random"]
    line_ups = [
        [game.builtin_bots[r.player.builtin[0]] if r.player.builtin else stand_in for r in line_up]
        for line_up in experiment.opponents
    ] or [[stand_in] * (max(experiment.seats, game.min_players) - 1)]
    lengths, seen, steps = list[int](), list[Json](), 0
    for seed in count():
        bots = [stand_in, *line_ups[seed % len(line_ups)]]
        names = neutral_names(len(bots))
        match, before = (
            Stepper.start(game, names, dict(zip(names, bots, strict=True)), seed),
            len(seen),
        )
        while match.to_act and not game.decided(match.position, names[:1]):
            seen += [match.observe(names[0])] if names[0] in match.to_act else []
            match.step({})
            steps += 1
        lengths.append(len(seen) - before)
        is_whole_lap = len(lengths) % len(line_ups) == 0
        if len(lengths) >= _MOST_MATCHES or (is_whole_lap and steps >= _ENOUGH_STEPS):
            break
    seen.sort(key=lambda observation: len(json.dumps(observation)))
    typical = seen[len(seen) // 2] if seen else game.busiest(names)
    if experiment.puzzles:
        return UsualMatch(1, 1, typical)
    return UsualMatch(fmean(lengths), max(lengths), typical)

"""How long a match usually is, from a few that bots play in the entrants' place."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from statistics import fmean

from robotwars_agents.experiment.schedule import neutral_names
from robotwars_agents.experiment.spec import Experiment
from robotwars_agents.games.protocol import AnyGame, Bot, Json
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

    def in_words(self, suite: str = "") -> str:
        of_suite = f" of {suite}" if suite else ""
        return f"An entrant makes {self.decisions:.1f} decisions in a usual match{of_suite}."


def rivals_in(experiment: Experiment, game: AnyGame) -> list[list[Entrant]]:
    """Each line-up that an entrant meets."""
    if experiment.opponents:
        return [[rival.player for rival in line_up] for line_up in experiment.opponents]
    seats = max(experiment.seats, game.min_players)
    return [[experiment.entrants[0].player] * (seats - 1)]


def usual_match(game: AnyGame, line_ups: Sequence[Sequence[Entrant]]) -> UsualMatch:
    """Plays a few matches against these line-ups in turn, and measures them.

    A bot stands in for every player that is no bot, or that is a slow one.
    """
    lengths: list[int] = []
    seen: list[Json] = []
    decisions = 0
    for seed in count():
        rivals = line_ups[seed % len(line_ups)]
        names = neutral_names(1 + len(rivals))
        entrant = names[0]
        bots = dict(zip(names, _bots(game, rivals), strict=True))
        match = Stepper.start(game, names, bots, seed)
        lengths.append(0)
        while to_act := match.to_act:
            if game.decided(match.position, [entrant]):
                break
            if entrant in to_act:
                seen.append(match.observe(entrant))
                lengths[-1] += 1
            decisions += len(to_act)
            match.step({})
        is_whole_lap = len(lengths) % len(line_ups) == 0
        if len(lengths) >= _MOST_MATCHES or (is_whole_lap and decisions >= _ENOUGH_DECISIONS):
            break
    seen.sort(key=lambda observation: len(json.dumps(observation)))
    typical = seen[len(seen) // 2] if seen else game.busiest(names)
    return UsualMatch(fmean(lengths), max(lengths), typical)


def _bots(game: AnyGame, rivals: Sequence[Entrant]) -> list[Bot[Json]]:
    """The entrant's stand-in, and then each rival or its stand-in."""
    bots = [game.builtin_bots[each.builtin.name] if each.builtin else None for each in rivals]
    stand_in = game.builtin_bots.get("champion") or game.builtin_bots["random"]
    if game.expert and game.expert.quick_bot and any(bot and bot.is_slow for bot in bots):
        stand_in = Bot(game.expert.quick_bot)
    return [stand_in, *(bot if bot and not bot.is_slow else stand_in for bot in bots)]

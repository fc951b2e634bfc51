"""Circles of players in which each beats the next, which no ranking can show."""

from collections import deque
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice

from robotwars_agents.experiment.scorecard import Matchup
from robotwars_agents.experiment.statistics import score_interval

_MOST_THREES = 10


@dataclass(frozen=True)
class Cycle:
    """Players of whom each beats the next, and the last beats the first."""

    players: list[str]
    certain: bool  # whether each of those wins is statistically significant


def find_cycles(matchups: Mapping[str, Mapping[str, Matchup]]) -> list[Cycle]:
    """The certain cycles of three; then, for each player on none, its shortest of any kind."""
    cycles: list[Cycle] = []
    for certain in True, False:
        beats = {
            player: [rival for rival in matchups if _beats(matchups, player, rival, certain)]
            for player in matchups
        }
        if certain:
            cycles += [Cycle(three, True) for three in islice(_threes(beats), _MOST_THREES)]
        for player in beats:
            is_shown = any(player in cycle.players for cycle in cycles)
            if not is_shown and (circle := _shortest_cycle(beats, player)):
                cycles.append(Cycle(circle, certain))
    return cycles


def _beats(
    matchups: Mapping[str, Mapping[str, Matchup]], player: str, rival: str, certain: bool
) -> bool:
    mine, theirs = matchups[player].get(rival), matchups[rival].get(player)
    if not mine or mine.score <= max(0.5, theirs.score if theirs else 0):
        return False
    # One-sided at 95%.
    return not certain or score_interval(mine.score * mine.matches, mine.matches, 0.9)[0] > 0.5


def _threes(beats: Mapping[str, list[str]]) -> Iterator[list[str]]:
    for first in beats:
        for second in beats[first]:
            for third in beats[second]:
                if first == min(first, second, third) and first in beats[third]:
                    yield [first, second, third]


def _shortest_cycle(beats: Mapping[str, list[str]], start: str) -> list[str] | None:
    paths, seen = deque([[start]]), {start}
    while paths:
        path = paths.popleft()
        if start in beats[path[-1]]:
            return path
        paths += [[*path, rival] for rival in beats[path[-1]] if rival not in seen]
        seen.update(beats[path[-1]])
    return None

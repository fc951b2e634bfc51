"""Circles of players in which each beats the next, which no ranking can show."""

from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass

from robotwars_agents.evaluation.intervals import score_interval
from robotwars_agents.evaluation.scorecard import Matchup


@dataclass(frozen=True)
class Cycle:
    players: list[str]  # each beats the next, and the last the first
    certain: bool  # whether every one of those edges is beyond chance


def find_cycles(matchups: Mapping[str, Mapping[str, Matchup]]) -> list[Cycle]:
    """The shortest cycle through each player that is on one, a certain one if possible."""
    cycles: list[Cycle] = []
    for certain in True, False:
        beats = {
            player: [rival for rival in matchups if _beats(matchups, player, rival, certain)]
            for player in matchups
        }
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


def _shortest_cycle(beats: Mapping[str, list[str]], start: str) -> list[str] | None:
    paths, seen = deque([[start]]), {start}
    while paths:
        path = paths.popleft()
        if start in beats[path[-1]]:
            return path
        paths += [[*path, rival] for rival in beats[path[-1]] if rival not in seen]
        seen.update(beats[path[-1]])
    return None

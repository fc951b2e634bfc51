"""What weakens a result: settings that were not sent, forfeits and invalid replies."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import combinations
from typing import Any

from robotwars_agents.experiment.differences import changed_settings
from robotwars_agents.experiment.performance import MatchSummary
from robotwars_agents.experiment.spec import Experiment
from robotwars_agents.files.text import counted
from robotwars_agents.models.adjustments import SAMPLING, describe
from robotwars_agents.players.entrant import Prompted, prompted_among
from robotwars_agents.players.warrior import guard_notes

NO_VERDICT = "so there can be no verdict; change the settings or the model"

_MOST_FAULTY = 0.1
# The settings that can act only through a request's body, unlike a header or a region.
_IN_THE_BODY = re.compile(
    "|".join(SAMPLING) + r"|extra_body|thinking|seed|num_|max_|min_p|verbosity|\w+_penalty"
)


class Caveats:
    """Adds up matches into a report's notes, and notices when two entrants have become the same."""

    def __init__(self, design: Experiment) -> None:
        self._design = design
        self._adjusted: dict[str, dict[str, str]] = defaultdict(dict)
        self._sent: dict[str, dict[str, Any]] = {}
        self._counts: dict[str, Counter[str]] = defaultdict(Counter)
        self._repriced: dict[str, None] = {}
        warriors = prompted_among(each.player for each in design.entrants)
        self._swept = [warrior for warrior in warriors if warrior.factors]
        # One model of a sweep may refuse a setting. That is noted, and the rest is still of use.
        warriors = [warrior for warrior in warriors if not warrior.factors]
        pairs = {(a.id, b.id): _only_differences(a, b) for a, b in combinations(warriors, 2)}
        self._told_apart_by = {pair: names for pair, names in pairs.items() if names}

    def add_calls(self, match: MatchSummary) -> None:
        """Notes what each player's calls were sent with, whether or not the match is scored."""
        for player in match.players:
            if player.is_repriced:
                self._repriced[player.name] = None
            self._adjusted[player.name] |= player.adjusted
            if player.sent and player.scored:
                self._sent[player.name] = player.sent

    def add_scored(self, match: MatchSummary) -> None:
        for player in match.players:
            names = "decisions", "invalid", "forfeits"
            self._counts[player.name].update({n: int(player.counts.get(n, 0)) for n in names})
            # In a user's game, one invalid reply loses the match.
            is_out = match.result.ending == "forfeit" and player.standing.rank != 1
            has_slipped = player.last_decision.startswith("invalid")
            self._counts[player.name]["matches given up"] += is_out and has_slipped

    def lost_difference(self) -> str | None:
        """Why there can be no result, if what tells two entrants apart did not reach the model."""
        for (a, b), names in self._told_apart_by.items():
            changes = [*self._adjusted[a].items(), *self._adjusted[b].items()]
            dropped = {name for name, how in changes if how == "dropped"}
            is_sent_alike = a in self._sent and self._sent[a] == self._sent.get(b)
            if names <= dropped or (is_sent_alike and all(map(_IN_THE_BODY.match, names))):
                how = "was dropped" if names <= dropped else "made no difference to the request"
                return (
                    f"{a} and {b} differ only in {' and '.join(sorted(names))}, which {how} for "
                    f"this model, {NO_VERDICT}"
                )
        return None

    def notes(self) -> Iterator[str]:
        entrants = {entrant.player.id for entrant in self._design.entrants}
        for name, counts in self._counts.items():
            faulty, decisions = counts["invalid"] + counts["forfeits"], counts["decisions"]
            if name in entrants and faulty > _MOST_FAULTY * decisions:
                yield (
                    f"{name}: {faulty:,} of its {counted(decisions, 'decision')} "
                    f"({faulty / decisions:.0%}) were invalid replies or forfeits, so this result "
                    "is partly about those, not about how it plays."
                )
            if lost := counts["matches given up"]:
                yield f"{name}: forfeited {counted(lost, 'match')} by an invalid reply."
            if counts["forfeits"]:
                yield (
                    f"{name}: {counted(counts['forfeits'], 'forfeit')} for lateness. With a higher "
                    "timeout, those matches are played again."
                )
        for name, adjusted in self._adjusted.items():
            yield from (f"{name}: {describe(*change)}." for change in adjusted.items())
        yield from self._sent_alike()
        yield from guard_notes(self._design.game, self._design.players)
        if self._repriced:
            yield (
                f"{', '.join(self._repriced):.200}: prices have changed since some matches were "
                "played. An entrant's cost is at today's, and the total is at those of the time."
            )

    def _sent_alike(self) -> Iterator[str]:
        """In a sweep, LiteLLM may turn two values of a setting into one request."""
        alike = defaultdict[str, list[Prompted]](list)
        for warrior in (each for each in self._swept if each.id in self._sent):
            rest = [*_besides_settings(warrior), warrior.model]
            alike[json.dumps([rest, self._sent[warrior.id]], sort_keys=True)].append(warrior)
        for first, *others in alike.values():
            names = {name for other in others for name in changed_settings(first, other)}
            if names - self._adjusted[first.id].keys():
                who = ", ".join(warrior.id for warrior in (first, *others))
                yield (
                    f"{who} were sent the same request, since {' and '.join(sorted(names))} made "
                    "no difference to it for this model."
                )


def _only_differences(a: Prompted, b: Prompted) -> set[str]:
    """The settings in which two warriors differ, or none if they differ in anything else too."""
    if _besides_settings(a) != _besides_settings(b):
        return set()
    names = set(changed_settings(a, b))
    # Two names for one model are either two sets of params, or two servers.
    return names - {"model"} if a.params != b.params else names


def _besides_settings(each: Prompted) -> list[object]:
    return [each.served, each.memory, each.notes, each.edition, each.lead_in, each.system]

"""What weakens a result: settings that were not sent, forfeits, invalid replies and cheating."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations
from statistics import fmean
from typing import Any

from robotwars_agents.experiment.differences import changed_settings, params_of
from robotwars_agents.experiment.scoring.rows import Row, by_entrant
from robotwars_agents.experiment.spec import Experiment
from robotwars_agents.experiment.statistics.intervals import is_beyond_chance, is_in_doubt
from robotwars_agents.files.text import counted
from robotwars_agents.models.adjustments import SAMPLING, describe
from robotwars_agents.players.prompted import PromptedEntrant, prompted_among
from robotwars_agents.players.warrior import guard_notes

_MOST_FAULTY = 0.1  # A larger share of invalid replies and forfeits gets a note.
# The settings that can act only through a request's body, unlike a header or a region.
_IN_THE_BODY = re.compile(
    "|".join(SAMPLING) + r"|extra_body|thinking|seed|num_|max_|min_p|verbosity|\w+_penalty"
)


def told_apart_by_settings(experiment: Experiment) -> dict[tuple[str, str], set[str]]:
    """Each pair of entrants that differ only in settings, with the names of those settings."""
    # One model of a sweep may refuse a setting. That is noted, and the rest is still of use.
    prompted = prompted_among(each.player for each in experiment.entrants)
    pairs = combinations((each for each in prompted if not each.factors), 2)
    differences = {}
    for a, b in pairs:
        if names := _only_differences(a, b):
            differences[a.id, b.id] = names
    return differences


def lost_difference(pairs: dict[tuple[str, str], set[str]], rows: Sequence[Row]) -> str | None:
    """Why there can be no result, if what tells two entrants apart did not reach the model."""
    adjusted = _adjustments(rows)
    sent = _last_requests(rows)
    for (a, b), names in pairs.items():
        changes = [*adjusted[a].items(), *adjusted[b].items()]
        dropped = {name for name, how in changes if how == "dropped"}
        is_sent_alike = a in sent and sent[a] == sent.get(b)
        are_all_dropped = names <= dropped
        if are_all_dropped or (is_sent_alike and all(map(_IN_THE_BODY.match, names))):
            how = "was dropped" if are_all_dropped else "made no difference to the request"
            return (
                f"{a} and {b} differ only in {' and '.join(sorted(names))}, which {how} for this "
                "model, so there can be no verdict; change the settings or the model"
            )
    return None


def too_lucky(experiment: Experiment, scored: Sequence[Row]) -> dict[str, float]:
    """The mean luck of each entrant whose luck is beyond chance."""
    lucks = _lucks(experiment, scored)
    return {name: fmean(its) for name, its in lucks.items() if is_beyond_chance(its, len(lucks))}


def has_luck_in_doubt(experiment: Experiment, scored: Sequence[Row]) -> bool:
    """Whether a few more matches may show that an entrant is too lucky."""
    lucks = _lucks(experiment, scored)
    return any(is_in_doubt(its, len(lucks)) for its in lucks.values())


def _lucks(experiment: Experiment, scored: Sequence[Row]) -> dict[str, list[float]]:
    return {
        name: [row.measured_luck for row in rows if row.measured_luck is not None]
        for name, rows in by_entrant(experiment, scored).items()
    }


def knows_too_much(name: str) -> str:
    """What is said of an entrant that is too lucky."""
    return f"{name} seems to know more than it was told"


def caveats(experiment: Experiment, scored: Sequence[Row], every: Sequence[Row]) -> Iterator[str]:
    """The notes on the rows of the `scored` matches, and on the calls of `every` match."""
    for name, luck in too_lucky(experiment, scored).items():
        yield (
            f"{knows_too_much(name)}. Its measured luck was {luck:+.2f} a match. "
            "Fewer than 1 run in 1,000 is that lucky by chance, so check that it cannot read the "
            "records or work out the seed."
        )
    yield from _fault_notes(experiment, scored)
    yield from _payoff_notes(scored)
    yield from _older_luck_notes(experiment, scored)
    for name, adjusted in _adjustments(every).items():
        for setting, how in adjusted.items():
            yield f"{name}: {describe(setting, how)}."
    yield from _sent_alike_notes(experiment, every)
    yield from guard_notes(experiment.game, experiment.players)
    if repriced := dict.fromkeys(row.name for row in every if row.cost_usd != row.bill.cost_usd):
        yield (
            f"{', '.join(repriced):.200}: prices have changed since some matches were played. "
            "Each entrant's cost uses today's prices, and the total is what was paid at the time."
        )


def _payoff_notes(rows: Sequence[Row]) -> Iterator[str]:
    keys = {row.match.key for row in rows if row.game_has_payoffs and row.match.ending == "forfeit"}
    if keys:
        yield (
            f"A forfeit ended {counted(len(keys), 'match')} before the game gave any payoff. "
            "There the scores go by rank, with 0 for whoever forfeited."
        )


def _older_luck_notes(experiment: Experiment, rows: Sequence[Row]) -> Iterator[str]:
    measures = {row.match.luck_measure for row in rows}
    if len(measures) > 1 and all(map(experiment.luck_measure_against, experiment.opponents)):
        yield (
            "Some matches are from an earlier release, which measured their luck in another way "
            "or not at all. The scores are still unbiased."
        )


def _fault_notes(experiment: Experiment, rows: Sequence[Row]) -> Iterator[str]:
    by_name: dict[str, list[Row]] = defaultdict(list)
    for row in rows:
        by_name[row.name].append(row)
    entrants = {entrant.player.id for entrant in experiment.entrants}
    for name, own in by_name.items():
        decisions = sum(row.decisions for row in own)
        forfeits = sum(len(row.forfeits) for row in own)
        faulty = forfeits + sum(row.invalid for row in own)
        if name in entrants and faulty > _MOST_FAULTY * decisions:
            yield (
                f"{name}: {faulty:,} of its {counted(decisions, 'decision')} "
                f"({faulty / decisions:.0%}) were invalid replies or forfeits, so this result "
                "is partly about those, not about how it plays."
            )
        # In a user's game, one invalid reply loses the match.
        put_out = (row for row in own if row.match.ending == "forfeit" and row.rank != 1)
        if lost := sum(row.last_decision.startswith("invalid") for row in put_out):
            yield f"{name}: forfeited {counted(lost, 'match')} by an invalid reply."
        if forfeits:
            yield (
                f"{name}: {counted(forfeits, 'forfeit')} for lateness. With a higher timeout, "
                "those matches are played again."
            )


def _sent_alike_notes(experiment: Experiment, rows: Sequence[Row]) -> Iterator[str]:
    """A note for each group of a sweep's entrants that were sent the same request.

    LiteLLM may turn two values of a setting into one request.
    """
    adjusted = _adjustments(rows)
    sent = _last_requests(rows)
    alike: dict[str, list[PromptedEntrant]] = defaultdict(list)
    for each in prompted_among(entrant.player for entrant in experiment.entrants):
        if each.factors and each.id in sent:
            request = [*_besides_settings(each), each.model, sent[each.id]]
            alike[json.dumps(request, sort_keys=True)].append(each)
    for first, *others in alike.values():
        names = {name for other in others for name in changed_settings(first, other)}
        if names - adjusted[first.id].keys():
            who = ", ".join(each.id for each in (first, *others))
            yield (
                f"{who} were sent the same request, since {' and '.join(sorted(names))} made "
                "no difference to it for this model."
            )


def _adjustments(rows: Sequence[Row]) -> dict[str, dict[str, str]]:
    adjusted: dict[str, dict[str, str]] = defaultdict(dict)
    for row in rows:
        adjusted[row.name] |= row.adjusted
    return adjusted


def _last_requests(rows: Sequence[Row]) -> dict[str, dict[str, Any]]:
    return {row.name: row.sent for row in rows if row.sent and row.is_entrant}


def _only_differences(a: PromptedEntrant, b: PromptedEntrant) -> set[str]:
    """The settings in which two warriors differ, or none if they differ in anything else too."""
    if _besides_settings(a) != _besides_settings(b):
        return set()
    names = set(changed_settings(a, b))
    # Two names for one model are either two sets of params, or two servers.
    return names - {"model"} if params_of(a) != params_of(b) else names


def _besides_settings(each: PromptedEntrant) -> list[object]:
    return [
        each.served,
        each.memory,
        each.notes,
        each.talk,
        each.edition,
        each.lead_in,
        each.system,
    ]

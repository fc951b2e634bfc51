"""Divides one cap between the search and the stages that test what it finds."""

from dataclasses import dataclass, replace
from math import ceil

from robotwars_agents.errors import option
from robotwars_agents.experiment.estimating.estimate import Estimate, in_sequence
from robotwars_agents.experiment.estimating.estimator import Estimator
from robotwars_agents.experiment.schedule import Schedule
from robotwars_agents.experiment.spec import Experiment
from robotwars_agents.experiment.statistics.ladder import TOP
from robotwars_agents.improvement import stages
from robotwars_agents.improvement.record import Sizes, Task
from robotwars_agents.models.limits import Limits, Spend
from robotwars_agents.players.prompted import models_of

LEAST_PROPOSALS = 3
MOST_PROPOSALS = 30
SEARCH_SHARE = 0.5  # of each cap
_PROPOSALS_BEFORE_LARGER_BATCHES = 8
_BATCH = 4  # matches, at the smallest sizes
_SELECTION = 8  # matches, at the smallest sizes
_LARGEST_SCALE = 4  # the largest multiple of those sizes
# What a dry run takes to be usual. A finalist is most often well ahead, and so is soon confirmed.
_USUAL_PROPOSALS = 6
_USUALLY_KEPT = 3
_USUAL_PAIRS = 40


@dataclass(frozen=True)
class Prices:
    """What one match and one call to the coach take."""

    match: Spend
    proposal: Spend

    def of_rounds(self, sizes: Sizes, rounds: int) -> Spend:
        """What this many rounds take.

        In a round, the coach is asked once, a parent and its draft each play a batch, and the draft
        plays the selection matches.
        """
        return (self.match * (2 * sizes.batch + sizes.selection) + self.proposal) * rounds

    def of_search(self, sizes: Sizes, proposals: int) -> Spend:
        return self.match * sizes.selection + self.of_rounds(sizes, proposals)


def scaled(by: int, unseen_line_ups: int) -> Sizes:
    """The sizes at this multiple of the smallest."""
    return Sizes(batch=_BATCH * by, selection=_SELECTION * by, unseen=unseen_line_ups * by)


def expected_prices(task: Task, estimator: Estimator, real: Spend | None = None) -> Prices:
    """What a match and a proposal are expected to take.

    The calls are those of a match that runs to its limit, and the dollars those of a usual one.
    `real` is what some real calls of these players took. It replaces the guess at their price.
    """
    experiment = task.experiment
    line_ups = len(experiment.opponents)
    one_match_each = experiment.model_copy(update={"kind": "gauntlet", "matches": line_ups})
    usual = _estimate_matches(estimator, one_match_each).likely
    coach = _estimate_coach_call(task, estimator).likely
    match_cost = (usual.cost_usd or 0) / line_ups
    coach_cost = coach.cost_usd or 0
    if real and real.calls:
        call_cost = real.cost / real.calls
        match_cost = max(real.cost, call_cost * usual.calls / line_ups)
        if task.coach.model == task.original.model:
            # The coach reads more than a player does, and writes a whole personality.
            coach_cost = 2 * call_cost
    calls = _calls_in_a_long_match(experiment)
    if real:  # An agent may make many more.
        calls = max(calls, int(real.calls))
    return Prices(Spend(calls, match_cost), Spend(1, coach_cost))


def _calls_in_a_long_match(experiment: Experiment) -> int:
    warriors = max(
        1 + len(models_of(rival.player for rival in line_up)) for line_up in experiment.opponents
    )
    decisions = experiment.load_game().decisions_to_budget_for()
    attempts = 1 + (experiment.reask or 0)
    return warriors * decisions * attempts


def choose_sizes(prices: Prices, limits: Limits, unseen_line_ups: int) -> Sizes:
    """The largest batches that leave room for several proposals, or else the smallest."""
    has_price = limits.cost_cap is not None and prices.match.cost > 0
    is_limited = has_price or limits.max_calls is not None
    for by in range(_LARGEST_SCALE, 1, -1):
        sizes = scaled(by, unseen_line_ups)
        search = prices.of_search(sizes, _PROPOSALS_BEFORE_LARGER_BATCHES)
        if is_limited and not caps_needed(search, limits):
            return sizes
    return scaled(1, unseen_line_ups)


def caps_lacking(prices: Prices, limits: Limits) -> str:
    """The caps that the smallest search needs, or nothing if these are enough."""
    return caps_needed(prices.of_search(scaled(1, 0), LEAST_PROPOSALS), limits)


def caps_needed(search: Spend, limits: Limits) -> str:
    """The caps under which this much fits in the search's share, or nothing if it does already."""
    calls = ceil(search.calls / SEARCH_SHARE)
    cost = ceil(100 * search.cost / SEARCH_SHARE) / 100  # rounded up to a cent
    needed = []
    if limits.max_calls is not None and limits.max_calls < calls:
        needed.append(option("max_calls", calls))
    if limits.cost_cap is not None and limits.cost_cap < search.cost / SEARCH_SHARE:
        needed.append(option("max_cost", cost))
    return " ".join(needed)


def estimate_of(task: Task, estimator: Estimator) -> Estimate:
    """A dry run's estimate of a whole improvement. The original stands in for every draft."""
    text = task.personality
    parts: list[tuple[Estimate, int, float]] = []  # each with its most and its likely repeats
    if task.experiment.is_ladder:
        parts.append((_estimate_matches(estimator, stages.placement(task).experiment), 1, 1))
        task = stages.on_rungs_near(task, TOP / 2)
    batch = _estimate_matches(estimator, stages.batch(task, 1, "parent", text).experiment)
    selection = _estimate_matches(estimator, stages.selection(task, 0, text).experiment)
    parts += [
        (selection, 1 + MOST_PROPOSALS, 1 + _USUALLY_KEPT),
        (batch, 2 * MOST_PROPOSALS, 2 * _USUAL_PROPOSALS),
        (_estimate_coach_call(task, estimator), 2 * MOST_PROPOSALS, _USUAL_PROPOSALS),
        (_estimate_matches(estimator, stages.confirmation(task, text).experiment), 1, 1),
    ]
    if task.unseen:
        unseen = _estimate_matches(estimator, stages.unseen(task, text).experiment)
        parts.append((replace(unseen, notes=[]), 1, 1))
    whole = in_sequence(parts)
    whole.notes.append(
        f"This assumes that the search tries {_USUAL_PROPOSALS} drafts and keeps half."
    )
    return whole


def _estimate_matches(estimator: Estimator, experiment: Experiment) -> Estimate:
    matches = (match for one_round in Schedule(experiment).rounds() for match in one_round)
    return estimator.experiment(experiment, matches, _USUAL_PAIRS)


def _estimate_coach_call(task: Task, estimator: Estimator) -> Estimate:
    # The findings and the accounts of matches take about twice the room of the rules.
    prompt = task.coach.system * 3 + task.personality
    return estimator.call(task.coach, prompt, prompt * 2)

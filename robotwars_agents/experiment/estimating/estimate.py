"""What a run is likely to take and the most, and how such figures add up."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from math import inf
from statistics import fmean

from robotwars_agents.experiment.estimating.forecast import Forecast, together
from robotwars_agents.experiment.scoring.summary import Summary
from robotwars_agents.experiment.spec import Measure
from robotwars_agents.models.limits import Spend
from robotwars_agents.models.pool import ModelPool

TOKENS_A_SECOND = 50  # how fast a model is taken to write
_SECONDS_TO_BEGIN = 1  # before a reply's first token


@dataclass(frozen=True)
class LikelyOnModel:
    """What one model's calls are likely to take, if its replies have `reply_tokens` each."""

    model: str
    calls: int
    reply_tokens: int
    cost_usd: float | None
    hours: float


@dataclass(frozen=True)
class Likely:
    """What the run is likely to take. The models work side by side, so hours do not add up."""

    calls: int
    cost_usd: float | None
    hours: float
    models: list[LikelyOnModel]

    @property
    def spend(self) -> Spend:
        """What counts against the caps, which leaves out a model with no price."""
        return Spend(self.calls, sum(each.cost_usd or 0 for each in self.models))


@dataclass(frozen=True)
class Purchase:
    """How much of one suite the caps pay for, and how exact a result that gives."""

    suite: str
    matches: int  # for each entrant, with those that are stored; in a comparison, pairs
    scheduled: int  # the same, if there were no cap
    measure: Measure
    half_width: float | None  # of the 95% interval to expect, if there is any match


@dataclass(frozen=True)
class Estimate:
    """The result of a dry run. Its own figures are upper bounds, and None if none is known."""

    matches: int
    calls: int
    input_tokens: int
    output_tokens: int | None
    cost_usd: float | None
    likely: Likely = field(kw_only=True)
    notes: list[str] = field(default_factory=list, kw_only=True)  # what the figures assume
    # An agent may make any number of calls for a reply, which these figures count as one.
    is_bound: bool = field(default=True, kw_only=True)
    pilot: Forecast | None = field(default=None, kw_only=True)  # if one was played
    max_cost: float | None = field(default=None, kw_only=True)  # These two are the run's caps.
    max_calls: int | None = field(default=None, kw_only=True)
    buys: list[Purchase] = field(default_factory=list, kw_only=True)  # one for each suite


def hours_of_a_call(reply_tokens: int) -> float:
    """How long a model is taken to need for a reply of this size."""
    return (_SECONDS_TO_BEGIN + reply_tokens / TOKENS_A_SECOND) / 3600


def rate_limited_hours(likely: LikelyOnModel, pool: ModelPool) -> float:
    """The least time in which a model's `rpm` and `tpm` let these calls through."""
    deployments = pool.models_file.deployments(likely.model)
    calls_a_minute = sum(
        min(each.rpm or inf, (each.tpm or inf) / likely.reply_tokens) for each in deployments
    )
    return likely.calls / calls_a_minute / 60


def side_by_side(estimates: Sequence[Estimate], pool: ModelPool) -> Estimate:
    """The sum of experiments that are played at the same time."""
    if len(estimates) == 1:
        return estimates[0]
    total = in_sequence([(each, 1, 1) for each in estimates])
    parts = [part for each in estimates for part in each.likely.models]
    models = []
    busy = 0.0  # the hours of all the calls, one after another
    for each in total.likely.models:
        in_turn = each.calls * hours_of_a_call(each.reply_tokens)
        busy += in_turn
        slowest = max(part.hours for part in parts if part.model == each.model)
        hours = max(slowest, in_turn / pool.capacity([each.model]), rate_limited_hours(each, pool))
        models.append(replace(each, hours=round(hours, 4)))
    hours = max([busy / pool.limits.concurrency, *(each.hours for each in models)])
    pilots = [each.pilot for each in estimates if each.pilot]
    return replace(
        total,
        likely=replace(total.likely, hours=round(hours, 4), models=models),
        pilot=together(pilots) if pilots else None,
    )


def in_sequence(parts: Sequence[tuple[Estimate, int, float]]) -> Estimate:
    """The sum of parts that follow each other.

    Each part is an estimate, the most times that it is repeated, and the likely number of times.
    """
    by_model: dict[str, list[tuple[LikelyOnModel, float]]] = defaultdict(list)
    for part, _, times in parts:
        for each in part.likely.models:
            by_model[each.model].append((each, times))
    models = [_total_on_model(model, repeated) for model, repeated in by_model.items()]
    output = _total((part.output_tokens, most) for part, most, _ in parts)
    return Estimate(
        matches=sum(part.matches * most for part, most, _ in parts),
        calls=sum(part.calls * most for part, most, _ in parts),
        input_tokens=sum(part.input_tokens * most for part, most, _ in parts),
        output_tokens=None if output is None else int(output),
        cost_usd=_total((part.cost_usd, most) for part, most, _ in parts),
        likely=Likely(
            calls=sum(each.calls for each in models),
            cost_usd=_total((each.cost_usd, 1) for each in models),
            hours=round(sum(part.likely.hours * times for part, _, times in parts), 4),
            models=models,
        ),
        notes=list(dict.fromkeys(note for part, *_ in parts for note in part.notes)),
        is_bound=all(part.is_bound for part, *_ in parts),
    )


def _total_on_model(model: str, repeated: list[tuple[LikelyOnModel, float]]) -> LikelyOnModel:
    """The sum of one model's parts, each with the number of times that it is repeated."""
    reply_tokens = [each.reply_tokens for each, _ in repeated]
    calls = [each.calls * times for each, times in repeated]
    weights = [count or 1e-9 for count in calls]  # A mean's weights must not all be zero.
    return LikelyOnModel(
        model,
        calls=round(sum(calls)),
        reply_tokens=round(fmean(reply_tokens, weights)),
        cost_usd=_total((each.cost_usd, times) for each, times in repeated),
        hours=round(sum(each.hours * times for each, times in repeated), 4),
    )


def under_caps(estimate: Estimate, pool: ModelPool, spent: Spend) -> Estimate:
    """The estimate, with the caps, and a note if one is likely to stop the run."""
    estimate = replace(estimate, max_cost=pool.limits.cost_cap, max_calls=pool.limits.max_calls)
    likely = estimate.likely.spend
    if not likely.calls:
        return estimate
    reached = pool.limits.cap_reached(spent + likely)
    if not reached:
        return estimate
    note = f"It is likely to stop early, when {reached}."
    return replace(estimate, notes=[*estimate.notes, note])


def with_pilot(most: Estimate, forecast: Forecast, pilot: Summary) -> Estimate:
    """The bound on what is left, and a forecast that stays within it."""
    if not most.is_bound:
        return replace(most, pilot=forecast)
    cost = None
    if most.cost_usd is not None:
        cost = round((pilot.cost_usd or 0) + (pilot.reused.cost_usd or 0) + most.cost_usd, 6)
    calls = pilot.calls + pilot.reused.calls + most.calls
    return replace(most, pilot=forecast.at_most(calls, cost))


def _total(figures: Iterable[tuple[float | None, float]]) -> float | None:
    """The sum of figures that are each repeated, or None if one is not known."""
    total = 0.0
    for figure, times in figures:
        if figure is None:
            return None
        total += figure * times
    return round(total, 9)

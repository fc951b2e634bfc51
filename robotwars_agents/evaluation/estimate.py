"""The most that a design could cost, for `--dry-run`."""

from collections import Counter
from dataclasses import dataclass, field, replace
from math import inf
from pathlib import Path

from robotwars_agents.evaluation.design import Design
from robotwars_agents.evaluation.forecast import Forecast
from robotwars_agents.evaluation.kinds import kind_of
from robotwars_agents.evaluation.outdated import OutdatedMatches
from robotwars_agents.evaluation.report import Report
from robotwars_agents.evaluation.schedule import neutral_names
from robotwars_agents.evaluation.scoring import score_stored, stored_match
from robotwars_agents.games.protocol import AnyGame
from robotwars_agents.models.models_file import ModelsFile
from robotwars_agents.models.upper_bound import CallBound, call_bound
from robotwars_agents.pilots.entrant import WarriorEntrant


@dataclass(frozen=True)
class Estimate:
    """The result of a dry run: the most that could be spent. None means that no bound is known."""

    matches: int
    calls: int
    input_tokens: int
    output_tokens: int | None
    cost_usd: float | None
    pilot: Forecast | None = field(default=None, kw_only=True)  # what is likely, if one was played


def with_pilot(most: Estimate, forecast: Forecast, pilot: Report) -> Estimate:
    """The bound on what is left, and a forecast that stays within it."""
    calls, cost = (
        forecast.calls.at_most(pilot.calls + pilot.reused.calls + most.calls),
        forecast.cost_usd,
    )
    if cost and most.cost_usd is not None:
        cost = cost.at_most(
            round((pilot.cost_usd or 0) + (pilot.reused.cost_usd or 0) + most.cost_usd, 6)
        )
    return replace(most, pilot=replace(forecast, calls=calls, cost_usd=cost))


def estimate(design: Design, out: Path | None, models_file: ModelsFile) -> Estimate:
    """Assumes that every unplayed match runs to its limit, with the longest prompts and replies."""
    game = design.load_game()
    warriors: dict[str, WarriorEntrant] = {}
    seatings, matches = Counter[tuple[str, int]](), 0
    outdated = OutdatedMatches(design)
    is_done = score_stored(design, out, outdated.add).complete and not outdated.keys
    for one_round in () if is_done else kind_of(design).rounds():
        for scheduled in one_round:
            stored = scheduled.key not in outdated.keys and stored_match(out, scheduled)
            if stored and stored.finished:
                continue
            matches += 1
            for entrant in (seat.entrant for seat in scheduled.seats.values()):
                if entrant.player.kind == "warrior":
                    warriors[entrant.key] = entrant.player
                    seatings[entrant.key, len(scheduled.seats)] += 1

    asks = kind_of(design).decisions_each(game) * (1 + design.reask)
    calls = [
        (times * asks, costliest_call(game, warriors[key], seats, models_file))
        for (key, seats), times in seatings.items()
    ]

    def total(figure: str) -> float | None:
        each = [(count, getattr(call, figure)) for count, call in calls]
        return None if any(x is None for _, x in each) else sum(n * x for n, x in each)

    output, cost = total("output_tokens"), total("cost_usd")
    return Estimate(
        matches=matches,
        calls=sum(count for count, _ in calls),
        input_tokens=int(total("input_tokens") or 0),
        output_tokens=None if output is None else int(output),
        cost_usd=None if cost is None else round(cost, 6),
    )


def costliest_call(
    game: AnyGame,
    warrior: WarriorEntrant,
    seats: int,
    models_file: ModelsFile,
    assumed: int | None = None,
) -> CallBound:
    """The bound for its longest prompt. `assumed` is the length of a reply that nothing limits."""
    seen = game.busiest(neutral_names(seats))
    earlier, notes = [game.recap(seen)] * (warrior.memory - 1), ("1,2 " * warrior.notes)
    turn = warrior.turn_prompt(game, seen, earlier, notes[: warrior.notes])
    prompt = "\n".join([warrior.system, turn, warrior.lead_in])
    pool, longest = models_file.deployments(warrior.model), warrior.sampling.max_tokens
    bounds = (call_bound(deployment, prompt, longest, assumed) for deployment in pool)
    return max(bounds, key=lambda bound: inf if bound.cost_usd is None else bound.cost_usd)

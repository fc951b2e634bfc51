"""The most that a design could cost, for `--dry-run`."""

from collections import Counter
from dataclasses import dataclass

from robotwars_agents.evaluation import schedule
from robotwars_agents.evaluation.runner import Runner
from robotwars_agents.games.protocol import AnyGame
from robotwars_agents.models.ceiling import Ceiling, ceiling
from robotwars_agents.models.models_file import ModelsFile
from robotwars_agents.pilots.entrant import WarriorEntrant
from robotwars_agents.prompting import prompts


@dataclass(frozen=True)
class Estimate:
    """None stands for a figure with no known bound."""

    matches: int
    calls: int
    input_tokens: int
    output_tokens: int | None
    cost_usd: float | None


def estimate(runner: Runner, listed: ModelsFile) -> Estimate:
    """As if every match still to play ran to its limit, with the longest prompts and replies."""
    design, game = runner.design, runner.game
    warriors: dict[str, WarriorEntrant] = {}
    seatings, matches = Counter[tuple[str, int]](), 0
    for fixtures in () if runner.survey().complete else schedule.rounds(design):
        for fixture in fixtures:
            if (stored := runner.stored(fixture)) and stored.finished:
                continue
            matches += 1
            for contestant in (seat.contestant for seat in fixture.seats.values()):
                if contestant.player.kind == "warrior":
                    warriors[contestant.key] = contestant.player
                    seatings[contestant.key, len(fixture.seats)] += 1

    asks = game.most_decisions() * (1 + design.reask)
    calls = [
        (times * asks, _dearest_call(game, warriors[key], seats, listed))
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


def _dearest_call(
    game: AnyGame, warrior: WarriorEntrant, seats: int, listed: ModelsFile
) -> Ceiling:
    seen = game.busiest(schedule.neutral_names(seats))
    report = prompts.report(
        game, warrior.edition, seen, [game.recollect(seen)] * (warrior.memory - 1)
    )
    prompt = "\n".join([warrior.system, report, warrior.lead_in])
    return ceiling(listed.params(warrior.model), prompt, warrior.sampling.max_tokens)

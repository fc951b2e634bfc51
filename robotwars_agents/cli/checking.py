"""`check`: every problem with some warriors or a user's game, and what they would be sent."""

from itertools import islice

from robotwars_agents.cli.flags import Flags, options_from
from robotwars_agents.cli.output import BAD_INPUT, print_error, warn
from robotwars_agents.errors import GameError, InputError
from robotwars_agents.experiment.options import read_plan, read_pool
from robotwars_agents.files.text import counted, printable, printable_block
from robotwars_agents.games.own.contract import check_contract
from robotwars_agents.games.protocol import AnyGame, Json
from robotwars_agents.games.stepper import random_match
from robotwars_agents.models.providers import check_name
from robotwars_agents.players.entrant import Entrant
from robotwars_agents.players.prompts import turn_prompt
from robotwars_agents.players.roster import numbered

_ABOUT = {"bot": "baseline bot", "file": "Python bot", "human": "a person"}


def check(specs: list[str], flags: Flags, show: bool) -> int:
    """Prints each sound entrant and every problem, and gives the exit code."""
    with options_from(flags) as options:
        plan = read_plan(specs or None, options, read_pool(options, warn)).for_one_match()
    if plan.game.source:
        _check_game(plan.game)
    entrants, problems = plan.read_entrants(skip=False)
    sound = []
    for entrant in entrants:
        try:
            if entrant.kind == "warrior":
                for deployment in plan.pool.models_file.deployments(entrant.model):
                    check_name(deployment)
                    for warning in deployment.warnings:
                        warn(warning)
            sound.append(entrant)
        except InputError as error:
            problems.append(f"{getattr(entrant, 'model_from', '')}: {error}")
    width = max((len(entrant.id) for entrant in sound), default=0)
    for entrant in sound:
        about = _ABOUT.get(entrant.kind, "")
        if entrant.kind == "warrior":
            about = f"{entrant.model}  {' '.join(entrant.description.split())}"
        print(printable(f"ok  {entrant.id:<{width}}  {about}".rstrip()), flush=True)
    try:
        seed = plan.conditions().seed
        for names in _groups(plan.game, [entrant.id for entrant in sound]):
            seen = _first_observations(plan.game, names, seed)
            if show:
                _show_first_prompts(plan.game, sound, seen, seed)
    except InputError as error:
        problems += error.problems
    for problem in dict.fromkeys(problems):
        print_error(problem)
    return BAD_INPUT if problems else 0


def _check_game(game: AnyGame) -> None:
    try:
        matches = check_contract(game, lambda each, seen: turn_prompt(each, "full", seen))
    except GameError as breach:
        raise InputError(str(breach)) from None
    kept = "is pure, plain JSON and repeatable, and ends"
    print(
        f"ok  the game {game.name} {kept}, in {counted(matches, 'match')} of its bots", flush=True
    )


def _groups(game: AnyGame, names: list[str]) -> list[list[str]]:
    """Everyone in one match if the game allows it, with a stand-in where a rival is needed."""
    size = min(max(game.min_players, len(names)), game.max_players)
    stand_ins = (name for name in numbered(["rival"] * 2 * size) if name not in names)
    seated = [*names, *islice(stand_ins, -len(names) % size)]
    return [seated[start : start + size] for start in range(0, len(seated), size)]


def _first_observations(game: AnyGame, names: list[str], seed: int) -> dict[str, Json]:
    """In a game of turns, those who act earlier play at random."""
    match, seen = random_match(game, names, seed), dict[str, Json]()
    while (asked := match.observations()) and len(seen := asked | seen) < len(names):
        match.step({})
    return seen


def _show_first_prompts(
    game: AnyGame, entrants: list[Entrant], seen: dict[str, Json], seed: int
) -> None:
    for entrant in entrants:
        if entrant.kind == "warrior" and entrant.id in seen:
            prompt = entrant.turn_prompt(game, seen[entrant.id])
            messages = {"system": entrant.system, "user": prompt, "assistant": entrant.lead_in}
            for role, text in messages.items():
                if text:
                    print(printable_block(f"\n--- {entrant.id}: {role} (seed {seed}) ---\n{text}"))

"""`check`: every problem with some warriors, and what they would be sent."""

from itertools import islice

from robotwars_agents.cli.flags import Flags, options_from
from robotwars_agents.cli.output import BAD_INPUT, print_error, warn
from robotwars_agents.errors import InputError
from robotwars_agents.files.text import printable, printable_block
from robotwars_agents.games.chance import Chance
from robotwars_agents.games.protocol import AnyGame, Json
from robotwars_agents.games.replies import read_reply
from robotwars_agents.harness.options import read_plan, read_pool
from robotwars_agents.models.routes import check_name
from robotwars_agents.pilots.entrant import Entrant

_ABOUT = {"bot": "baseline bot", "file": "Python bot", "human": "a person"}


def check(specs: list[str], flags: Flags, show: bool) -> int:
    """Prints each sound entrant and every problem, and gives the exit code."""
    with options_from(flags) as options:
        plan = read_plan(specs or None, options, read_pool(options, warn))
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


def _groups(game: AnyGame, names: list[str]) -> list[list[str]]:
    """Everyone in one match if the game allows it, with a stand-in where a rival is needed."""
    size = len(game.seats) or max(2, len(names))
    stand_ins = (name for name in ("rival", "rival-2", "rival-3") if name not in names)
    seated = [*names, *islice(stand_ins, -len(names) % size)]
    return [seated[start : start + size] for start in range(0, len(seated), size)]


def _first_observations(game: AnyGame, names: list[str], seed: int) -> dict[str, Json]:
    """In a game of turns, those who act earlier are played by its first baseline."""
    position, seen = game.start(names, seed), dict[str, Json]()
    stand_in = next(iter(game.bots.values()))
    while not game.outcome(position):
        asked = {name: game.observe(position, name) for name in game.to_act(position)}
        if len(seen := asked | seen) == len(names):
            break
        replies = {
            name: stand_in.decide(asked[name], None, Chance(seed, name))[0] for name in asked
        }
        decisions = {name: read_reply(game, asked[name], replies[name]) for name in asked}
        position, _ = game.step(position, decisions)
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

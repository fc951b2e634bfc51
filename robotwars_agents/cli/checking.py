"""`check`: every problem with some warriors or a user's game, and what they would be sent."""

from itertools import islice

from robotwars_agents.cli.flags import Flags, options_from
from robotwars_agents.cli.output import BAD_INPUT, print_error, warn
from robotwars_agents.errors import GameError, InputError
from robotwars_agents.experiment.planning.options import (
    read_context,
    read_game,
    read_pool,
    with_bots,
)
from robotwars_agents.files.text import counted, printable, printable_block
from robotwars_agents.games.contract import check_contract
from robotwars_agents.games.protocol import AnyGame, Json
from robotwars_agents.games.stepper import random_match
from robotwars_agents.match.setup import chosen_seed
from robotwars_agents.players.entrant import Entrant, code_among
from robotwars_agents.players.prompted import as_prompted, prompted_among
from robotwars_agents.players.roster import for_one_match, numbered, sound_entrants
from robotwars_agents.players.texts.prompts import turn_prompt
from robotwars_agents.players.warrior import warriors_among


def check(specs: list[str], flags: Flags, show: bool) -> int:
    """Prints each sound entrant and every problem, and gives the exit code."""
    with options_from(flags) as options:
        game = read_game(options)
        if game.source:
            _check_game(game)
        context = read_context(options, read_pool(options, warn))
    seed = chosen_seed(options.get("seed"))
    named = for_one_match(with_bots(specs or None, options), game)
    entrants, problems = sound_entrants(named, context, skip=False)
    sound = []
    for entrant in entrants:
        try:
            for warrior in warriors_among([entrant]):
                warrior.check(context.pool)
            sound.append(entrant)
        except InputError as error:
            problems += error.problems
    _print_sound_entrants(sound)
    try:
        for names in _lineups(game, [entrant.id for entrant in sound]):
            seen = _first_observations(game, names, seed)
            if show:
                _show_first_prompts(game, sound, seen, seed)
    except InputError as error:
        problems += error.problems
    for problem in dict.fromkeys(problems):
        print_error(problem)
    return BAD_INPUT if problems else 0


def _print_sound_entrants(entrants: list[Entrant]) -> None:
    width = max((len(entrant.id) for entrant in entrants), default=0)
    for entrant in entrants:
        print(printable(f"ok  {entrant.id:<{width}}  {_description(entrant)}".rstrip()), flush=True)


def _description(entrant: Entrant) -> str:
    if prompted := as_prompted(entrant):
        return f"{prompted.model}  {' '.join(prompted.description.split())}"
    if entrant.builtin:
        return "baseline bot"
    return "Python bot" if code_among([entrant]) else entrant.origin


def _check_game(game: AnyGame) -> None:
    try:
        matches = check_contract(game, lambda each, seen: turn_prompt(each, "full", seen))
    except GameError as breach:
        raise InputError(str(breach)) from None
    print(
        f"ok  the game {game.name} was pure and repeatable, used plain JSON and came to an end, "
        f"in {counted(matches, 'match')} between its bots",
        flush=True,
    )
    if game.has_payoffs:
        print("ok  a player's score is its payoff, from the game's scores()", flush=True)
    if game.talk:
        print(f"ok  a player may say {counted(game.talk, 'character')} a decision", flush=True)
    if game.expert:
        print(f"ok  the game's expert is {game.expert.title}", flush=True)


def _lineups(game: AnyGame, names: list[str]) -> list[list[str]]:
    """The names split into as few matches as the game allows. Stand-ins fill any empty seats."""
    size = min(max(game.min_players, len(names)), game.max_players)
    empty_seats = -len(names) % size
    stand_ins = (name for name in numbered(["rival"] * 2 * size) if name not in names)
    seated = [*names, *islice(stand_ins, empty_seats)]
    return [seated[start : start + size] for start in range(0, len(seated), size)]


def _first_observations(game: AnyGame, names: list[str], seed: int) -> dict[str, Json]:
    """What each player sees when it is first asked. Those who act before it play at random."""
    match = random_match(game, names, seed)
    seen: dict[str, Json] = {}
    while asked := match.observations():
        seen = asked | seen
        if len(seen) >= len(names):
            break
        match.step({})
    return seen


def _show_first_prompts(
    game: AnyGame, entrants: list[Entrant], seen: dict[str, Json], seed: int
) -> None:
    for entrant in prompted_among(entrants):
        if entrant.id in seen:
            prompt = entrant.turn_prompt(game, seen[entrant.id])
            messages = {"system": entrant.system, "user": prompt, "assistant": entrant.lead_in}
            for role, text in messages.items():
                if text:
                    print(printable_block(f"\n--- {entrant.id}: {role} (seed {seed}) ---\n{text}"))

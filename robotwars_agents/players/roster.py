"""From the entrants that were asked for to a roster, with every file read and checked."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import cycle, islice

from robotwars_agents.errors import InputError, option
from robotwars_agents.files.text import printable
from robotwars_agents.games.protocol import MAX_PLAYERS, AnyGame
from robotwars_agents.models.pool import ModelPool
from robotwars_agents.players.agents.entrant import names_by_file, names_code, read_code_spec
from robotwars_agents.players.bots.code import read_bot
from robotwars_agents.players.bots.python_file import FileEntrant
from robotwars_agents.players.entrant import Entrant, EntrantContext, Requested, Specs
from robotwars_agents.players.grid import Grid
from robotwars_agents.players.kinds import parse_spec
from robotwars_agents.players.warrior import shipped_roster

MAX_ID_CHARS = 255


def read_entrants(
    specs: "Specs | None", context: EntrantContext, grid: Grid | None = None
) -> list[Entrant]:
    """The entrants, or the shipped ones. Raises one InputError with every problem in them."""
    entrants, problems = sound_entrants(specs, context, grid)
    if problems:
        raise InputError(*problems)
    return entrants


def sound_entrants(
    specs: "Specs | None", context: EntrantContext, grid: Grid | None = None, *, skip: bool = True
) -> tuple[list[Entrant], list[str]]:
    """The entrants that are sound, and every problem with the others.

    With `skip`, a broken bot that was found in a folder is only warned of.
    """
    specs = [shipped_roster(type(context.game))] if specs is None else specs
    wanted, problems = _requested(specs)
    if not isinstance(specs, Mapping):
        wanted = _rename_namesakes(wanted)
    names = numbered([asked.id for asked in wanted])
    grid = grid or Grid()
    # One too many is enough to show that the limit is passed.
    entered = [
        combination
        for asked, name in zip(wanted[: MAX_PLAYERS + 1], names, strict=False)
        for combination in grid.combinations(asked, name)
    ]
    if len(entered) > MAX_PLAYERS:
        count = f"{max(len(wanted), len(entered))} entrants"
        raise InputError(f"{option('entrants')}: {count}; enter at most {MAX_PLAYERS}")
    entrants = []
    for asked, name in entered:
        try:
            _check_id(name)
            entrants.append(asked.kind.read(name, asked, context))
        except InputError as error:
            if asked.is_optional and skip:
                context.pool.warn(f"{error}; it is skipped")
            else:
                varied = "".join(f" (with {k}={v!s:.40})" for k, v in asked.varied.items())
                problems += [problem + varied for problem in error.problems]
    return entrants, list(dict.fromkeys(problems))


def for_one_match(specs: "Specs | None", game: AnyGame) -> "Specs | None":
    """The entrants for one match.

    If none are given and the game needs more than two, the shipped ones are taken in turn.
    """
    if specs is not None or game.min_players == 2:
        return specs
    files = sorted(shipped_roster(type(game)).glob("*.md"))
    return list(islice(cycle(files), game.min_players))


def prepare_all(entrants: Iterable[Entrant], pool: ModelPool) -> None:
    """Adds the entrants' models to the pool. Raises InputError if an entrant could not play."""
    for entrant in entrants:
        entrant.prepare(pool)


def read_named_code(specs: "Specs | None", pool: ModelPool) -> list[object]:
    """The bot files, agents and programs that these specs name. A record alone never runs any."""
    wanted, problems = _requested(specs or ())
    if problems:
        raise InputError(*problems)
    named: list[object] = [read_bot(each.what) for each in wanted if each.kind is FileEntrant]
    for each in wanted:
        if each.model and names_code(each.model):
            named.append(read_code_spec(each.model, pool))
    return named


def _requested(specs: "Specs") -> tuple[list[Requested], list[str]]:
    """What the specs ask for, and every problem in how they are written."""
    named = specs.items() if isinstance(specs, Mapping) else ((None, spec) for spec in specs)
    wanted: list[Requested] = []
    problems: list[str] = []
    for name, spec in named:
        try:
            _check_id(name)
            wanted += [replace(asked, id=name or asked.id) for asked in parse_spec(spec)]
        except InputError as error:
            problems += error.problems
    return wanted, problems


def _rename_namesakes(wanted: list[Requested]) -> list[Requested]:
    """Names agents that would share a name after their files instead."""
    specs = [each.model if isinstance(each.model, str) and not each.what else "" for each in wanted]
    names = names_by_file(specs)
    return [
        replace(asked, id=names.get(spec, asked.id))
        for asked, spec in zip(wanted, specs, strict=True)
    ]


def _check_id(name: object) -> None:
    if name is None:
        return
    if not (isinstance(name, str) and 0 < len(name.strip()) <= MAX_ID_CHARS):
        raise InputError(f"{name!r:.40}: an id is a string of 1 to {MAX_ID_CHARS} characters")


def numbered(names: list[str]) -> Iterator[str]:
    """Makes names unique, as in `a`, `a-2`, `a-3`, skipping any that another entrant has."""
    names = [printable(name)[:MAX_ID_CHARS] for name in names]
    taken = set(names)
    seen: Counter[str] = Counter()
    for name in names:
        seen[name] += 1
        if seen[name] == 1:
            yield name
            continue
        while f"{name}-{seen[name]}" in taken:
            seen[name] += 1
        yield f"{name}-{seen[name]}"

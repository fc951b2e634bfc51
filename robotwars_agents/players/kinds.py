"""The kinds of entrant, and how people write them: `a.md@model`, `bot:idle`, a Python object."""

import inspect
import os
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Annotated, Any, cast

from pydantic import Field, GetPydanticSchema

from robotwars_agents.errors import InputError, option
from robotwars_agents.files.paths import missing_file_advice
from robotwars_agents.files.text import unreadable
from robotwars_agents.models.config.models_file import AGENT, PROGRAM
from robotwars_agents.players.agents.entrant import AgentEntrant, ProgramEntrant
from robotwars_agents.players.bots.builtin import BotEntrant
from robotwars_agents.players.bots.code import bot_paths
from robotwars_agents.players.bots.function import FunctionEntrant
from robotwars_agents.players.bots.python_file import FileEntrant
from robotwars_agents.players.entrant import Entrant, Requested, Spec, Specs
from robotwars_agents.players.grid import short_name
from robotwars_agents.players.human import HumanEntrant
from robotwars_agents.players.objects import is_runnable, name_of
from robotwars_agents.players.prompted import PromptedEntrant
from robotwars_agents.players.script import ScriptEntrant
from robotwars_agents.players.texts.text_warrior import Warrior
from robotwars_agents.players.texts.warrior_file import warrior_files
from robotwars_agents.players.warrior import WarriorEntrant

_FILE_AT_MODEL = re.compile(r"(.*?\.md)@(.*)", re.IGNORECASE | re.DOTALL)


_Kinds = (
    WarriorEntrant
    | AgentEntrant
    | ProgramEntrant
    | BotEntrant
    | FileEntrant
    | FunctionEntrant
    | HumanEntrant
    | ScriptEntrant
)
_BY_KIND = Annotated[_Kinds, Field(discriminator="kind")]
# An Entrant in a record, which is read back as the class that its `kind` names.
StoredEntrant = Annotated[
    Entrant, GetPydanticSchema(lambda _, handler: handler.generate_schema(_BY_KIND))
]
_PROMPTED_BY_KIND = Annotated[
    WarriorEntrant | AgentEntrant | ProgramEntrant, Field(discriminator="kind")
]
StoredPromptedEntrant = Annotated[
    PromptedEntrant,
    GetPydanticSchema(lambda _, handler: handler.generate_schema(_PROMPTED_BY_KIND)),
]


def parse_spec(spec: Spec) -> list[Requested]:
    """The entrants that one spec stands for. A folder stands for several."""
    match spec:
        case str() | os.PathLike():
            return _parse_text(os.fspath(spec))
        case Warrior():
            runnable = spec.model if is_runnable(spec.model) else None
            return [Requested(WarriorEntrant, spec.name, spec, runnable)]
        case (Warrior() as warrior, model) if is_runnable(model) and not is_runnable(warrior.model):
            return [Requested(WarriorEntrant, warrior.name, warrior, model)]
        case (str() | os.PathLike() as place, model) if is_runnable(model):
            files = _parse_text(os.fspath(place))
            if any(asked.kind is not WarriorEntrant or asked.model for asked in files):
                raise InputError(
                    f"{place}: pair a runnable only with a warrior file, and leave out any @MODEL"
                )
            return [Requested(WarriorEntrant, asked.id, asked.what, model) for asked in files]
    if is_runnable(spec):
        return [Requested(WarriorEntrant, name_of(spec), model=spec)]  # type: ignore[arg-type]
    if inspect.isclass(spec) or hasattr(spec, "compile"):
        fix = "make an instance" if inspect.isclass(spec) else "call its compile()"
        raise InputError(f"{name_of(spec)}: is not ready to play; {fix} first")
    if callable(spec):
        return [Requested(FunctionEntrant, name_of(spec), spec)]
    raise InputError(
        f"{spec!r:.60}: an entrant is a string or a path, a Warrior, a runnable, a function, "
        "or a (warrior file, runnable) pair"
    )


def as_list(specs: Any) -> "Specs | None":
    """Entrants as a collection. One on its own becomes a list of one."""
    if specs is None:
        return None
    is_collection = isinstance(specs, Iterable) and not isinstance(specs, str | os.PathLike)
    if is_collection and not is_runnable(specs):
        return cast("Specs", specs)
    return [specs]


def _bots(name: str) -> list[Requested]:
    is_path = "/" in name or os.sep in name or name.lower().endswith(".py")
    if not is_path:
        return [Requested(BotEntrant, name, name)]
    place = Path(name).expanduser()
    return [
        Requested(FileEntrant, path.stem, path, is_optional=path != place)
        for path in bot_paths(place)
    ]


def _model(name: str) -> list[Requested]:
    if not name.strip():
        raise InputError("model: needs a name after it, as in model:openai/gpt-4o-mini")
    return _without_personality(name)


def _without_personality(model: str) -> list[Requested]:
    return [Requested(WarriorEntrant, short_name(model), model=model)]


def _agent(name: str) -> list[Requested]:
    return _without_personality(AGENT + name)


def _program(line: str) -> list[Requested]:
    return _without_personality(PROGRAM + line)


# What reads the text after each prefix. Text with none of them names warrior files.
_PREFIXES: dict[str, Callable[[str], list[Requested]]] = {
    "bot:": _bots,
    "model:": _model,
    AGENT: _agent,
    PROGRAM: _program,
}


def _parse_text(spec: str) -> list[Requested]:
    if spec == "human":
        return [Requested(HumanEntrant, spec)]
    for prefix, parse in _PREFIXES.items():
        if spec.startswith(prefix):
            return parse(spec.removeprefix(prefix))
    return _warriors(spec)


def _warriors(spec: str) -> list[Requested]:
    place, model = _split_off_model(spec)
    path = Path(place)
    if model is not None and not model.strip():
        raise InputError(f"{spec}: put PROVIDER/MODEL after the @")
    try:
        if path.suffix.lower() == ".md" and not path.is_dir():
            return [Requested(WarriorEntrant, path.stem, path, model)]
        if not (spec and path.is_dir()):
            raise _not_an_entrant(spec, path)
    except OSError as error:
        raise unreadable(Path(spec), error) from None
    files = warrior_files(path)
    if not files:
        if any(path.glob("*.py")):
            raise InputError(f"{spec}: holds no warriors; enter its Python bots as bot:{path}/")
        raise InputError(
            f"{spec}: holds no warriors; add a .md file whose name does not start with _"
        )
    return [Requested(WarriorEntrant, file.stem, file, model) for file in files]


def _not_an_entrant(spec: str, path: Path) -> InputError:
    """The error for text that names neither a warrior file nor a folder."""
    if path.suffix.lower() == ".py":
        return InputError(
            f"{spec}: enter a Python bot as bot:{spec}, or an agent as agent:{spec}:NAME"
        )
    if re.search(r"\.py:\w+$", spec):
        return InputError(f"{spec}: enter an agent as agent:{spec}")
    if not path.exists():
        advice = missing_file_advice(path)
        if "init" in advice:
            return InputError(f"{spec}: there is no such folder; {advice}")
    problem = "is not a .md file" if path.is_file() else "there is no such folder"
    return InputError(
        f"{spec or option('entrants')}: {problem}; an entrant is a folder of "
        "warriors, FILE.md, FILE.md@PROVIDER/MODEL, model:PROVIDER/MODEL, "
        "agent:FILE.py:NAME, cmd:COMMAND, bot:NAME, bot:PATH or human"
    )


def _split_off_model(spec: str) -> tuple[str, str | None]:
    """Splits `PATH@MODEL` into the path and the model, which is None if there is none.

    A folder's name and a model's can both hold an @, so the first @ that follows a folder counts.
    """
    if split := _FILE_AT_MODEL.fullmatch(spec):
        return split[1], split[2]
    is_folder = os.path.isdir  # Unlike Path's, it raises no error for a name that is too long.
    if is_folder(spec):
        return spec, None
    for at in re.finditer("@", spec):
        if is_folder(spec[: at.start()]):
            return spec[: at.start()], spec[at.end() :]
    return spec, None

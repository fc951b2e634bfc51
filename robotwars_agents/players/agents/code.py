"""A user's agent in Python: importing one by name, and finding where a given one lives."""

import importlib
import site
import sys
import sysconfig
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any, Self
from weakref import WeakValueDictionary

from robotwars_agents.errors import InputError, nearest
from robotwars_agents.files.fingerprint import CodeLocation, fingerprint
from robotwars_agents.files.paths import shortened
from robotwars_agents.files.python_files import add_to_import_path, is_python, loading, read_code
from robotwars_agents.files.text import printable
from robotwars_agents.files.working_folder import OwnFolder
from robotwars_agents.models.config.models_file import AGENT
from robotwars_agents.players.agents.secrets import keys_in_modules
from robotwars_agents.players.objects import name_of, object_fingerprint, settings_fingerprint

_LIBRARY_FOLDERS = (
    *site.getsitepackages(),
    site.getusersitepackages(),
    sysconfig.get_path("stdlib"),
)
_BEING_IMPORTED = ContextVar("being_imported", default="")


@dataclass(frozen=True)
class Place:
    """Where an agent is imported from: a module by its name, or else a file with this code."""

    run: str  # A file is imported afresh for each run.
    path: Path
    code: bytes = b""
    module: str = ""
    root: Path | None = None  # the folder from which the module is imported

    @property
    def label(self) -> str:
        return self.module or shortened(self.path)

    @property
    def owner(self) -> str:
        """The name by which the threads that its code starts are traced back to it."""
        return self.module or str(self.path)


class _Import:
    """An imported module, which the agents in it share."""

    def __init__(self, place: Place) -> None:
        # Importing these installs hooks in the process, so it waits until there is an agent.
        from robotwars_agents.models.agent_calls.following import importing
        from robotwars_agents.players.agents.imports import Project

        self.folder = OwnFolder()
        self._project = None if place.module else Project(place.path, place.code, place.run, self)
        add_to_import_path(place.root)
        token = _BEING_IMPORTED.set(place.module or place.path.name)
        try:
            with self.folder.entered(), importing(place.owner), loading(place.label):
                if self._project:
                    self.module = self._project.run_file()
                else:
                    self.module = importlib.import_module(place.module)
        finally:
            _BEING_IMPORTED.reset(token)

    def modules(self) -> list[ModuleType]:
        if self._project:
            return [self.module, *self._project.modules()]
        return [self.module]


_imports: WeakValueDictionary[Place, _Import] = WeakValueDictionary()


@dataclass
class Agent:
    """An agent as a match holds it. With a `place`, another process can import it too."""

    name: str
    fingerprint: str  # of its own file, or of the object if it has no file to itself
    spec: str | None = None  # how a command names it
    place: Place | None = None
    attribute: str = ""
    is_async_only: bool = False  # whether `invoke` has been found not to work
    has_unseen_calls: bool = False  # whether its last reply came with no call that was seen
    _target: Any = field(default=None, repr=False)
    _import: _Import | None = field(default=None, repr=False)

    @classmethod
    def named(cls, spec: str, run: str) -> Self:
        """Imports `agent:FILE.py:NAME` or `agent:package.module:NAME`. Raises InputError."""
        where, _, attribute = spec.removeprefix(AGENT).rpartition(":")
        if not (where and attribute.isidentifier()):
            raise InputError(f"{spec}: should be agent:FILE.py:NAME or agent:package.module:NAME")
        if is_a_file(where):
            path = Path(where).expanduser()
            place = Place(run, path.resolve(), read_code(path))
        else:
            place = Place(run, Path(), module=where, root=Path.cwd())
        agent = cls(name=attribute, fingerprint="", spec=spec, place=place, attribute=attribute)
        agent.fingerprint = agent.fingerprint_here()
        return agent

    @classmethod
    def given(cls, runnable: Any, run: str) -> Self:
        """The agent for a runnable that was passed in from Python."""
        agent = cls(name_of(runnable), object_fingerprint(runnable), _target=runnable)
        agent.place, agent.attribute = _find_in_modules(runnable, run)
        # A script also holds the run's options, and changing those must not change its agent.
        if agent.place and agent.place.module:
            agent.spec = f"{AGENT}{agent.place.module}:{agent.attribute}"
            agent.fingerprint = agent.fingerprint_here()
        return agent

    @property
    def target(self) -> Any:
        """The runnable, the function or the factory. In another process, this imports it."""
        if self._target is None:
            self._target = self._import_target()
        return self._target

    @property
    def owner(self) -> str:
        return self.place.owner if self.place else str(id(self._target))

    @property
    def folder(self) -> OwnFolder:
        return self._import.folder if self._import else OwnFolder()

    @property
    def recorded_spec(self) -> str | None:
        if not (self.spec and self.place):
            return None
        return printable(f"{AGENT}{self.place.label}:{self.attribute}")

    @property
    def location(self) -> CodeLocation | None:
        """Where its own file is, if it has one."""
        if not (self.spec and self.place):
            return None
        if not self.place.module:
            return CodeLocation.of([self.place.path])
        # An installed package is in another folder on each machine, so its name stands for it.
        file = Path(*self.place.module.split(".")).with_suffix(".py")
        return CodeLocation.of([file], self.place.root)

    def fingerprint_here(self) -> str:
        """The fingerprint of what this process imports for it. Raises InputError."""
        assert self.place
        target = self.target
        if not self.spec:
            return object_fingerprint(target)
        code = _code_of(self._imported().module) if self.place.module else self.place.code
        # A chat model's settings may come from variables, which its file does not show.
        settings = settings_fingerprint(target)
        return fingerprint(code.replace(b"\r\n", b"\n"), f"{self.attribute} {settings}".encode())

    def secrets(self) -> list[str]:
        """The keys that its modules hold in variables."""
        return keys_in_modules(self._import.modules()) if self._import else []

    def _imported(self) -> _Import:
        assert self.place
        if not self._import:
            self._import = _imports.get(self.place) or _Import(self.place)
            _imports[self.place] = self._import
        return self._import

    def _import_target(self) -> Any:
        assert self.place
        module = self._imported().module
        if not hasattr(module, self.attribute):
            names = [name for name in vars(module) if not name.startswith("_")]
            close = nearest(self.attribute, names)
            fix = f"did you mean {close!r}?" if close else "check the name after the last colon"
            raise InputError(
                f"{self.place.label}: defines nothing called {self.attribute!r}; {fix}"
            )
        return getattr(module, self.attribute)

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickle_agent, (self.name, self.fingerprint, self.spec, self.place, self.attribute)


@cache
def _unpickle_agent(
    name: str, fingerprint: str, spec: str | None, place: Place | None, attribute: str
) -> Agent:
    """Rebuilds an agent in a worker, which is sent it with each match but must import it once."""
    return Agent(name, fingerprint, spec, place, attribute)


def is_a_file(where: str) -> bool:
    """Whether the middle of `agent:…:NAME` names a file, and not a module."""
    return where.lower().endswith(".py") or "/" in where


def refuse_to_play_on_import() -> None:
    """Raises InputError if an agent's file is being imported now.

    A file that starts a run when it is imported as an agent would spend twice, or for ever.
    """
    if file := _BEING_IMPORTED.get():
        raise InputError(
            f'{file}: starts a run when it is imported; put that under `if __name__ == "__main__":`'
        )


@cache
def _code_of(module: ModuleType) -> bytes:
    """A module's source. Python imports a module once, so this reads it only once too."""
    path = _file_of(module)
    if not is_python(path):
        raise InputError(f"{module.__name__}: that module has no source file")
    return path.read_bytes()


def _file_of(module: ModuleType) -> Path:
    return Path(vars(module).get("__file__") or "")


def _find_in_modules(runnable: object, run: str) -> tuple[Place | None, str]:
    """The first of the user's modules to hold a runnable, and its name there."""
    modules = filter(_is_user_module, list(sys.modules.values()))
    main_last = sorted(modules, key=lambda each: each.__name__ == "__main__")
    for module in main_last:
        for attribute, value in list(vars(module).items()):
            if value is runnable and (place := _place_of(module, run)):
                return place, attribute
    return None, ""


def _is_user_module(module: object) -> bool:
    file = getattr(module, "__dict__", {}).get("__file__")
    return isinstance(file, str) and not file.startswith(_LIBRARY_FOLDERS)


def _place_of(module: ModuleType, run: str) -> Place | None:
    """How to import a module again: by its name if that matches its path, or else as a file."""
    path = _file_of(module).absolute()
    if not is_python(path):
        return None
    name_parts = tuple(module.__name__.split("."))
    depth = len(name_parts)
    on_disk = path.parent if path.stem == "__init__" else path.with_suffix("")
    if module.__name__ == "__main__" or on_disk.parts[-depth:] != name_parts:
        return Place(run, path, code=path.read_bytes())
    return Place(run, path, module=module.__name__, root=Path(*on_disk.parts[:-depth]))

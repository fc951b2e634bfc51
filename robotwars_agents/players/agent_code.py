"""A user's agent in Python: importing one by name, and finding where a given one lives."""

import importlib
import inspect
import sys
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any, Self

from robotwars_agents.errors import InputError, nearest
from robotwars_agents.files.paths import shortened
from robotwars_agents.files.python_files import (
    add_to_import_path,
    imports_within,
    is_python,
    loading,
    read_code,
)
from robotwars_agents.files.text import printable
from robotwars_agents.models.models_file import AGENT
from robotwars_agents.players.agent_imports import (
    forget_modules,
    is_library,
    is_users,
    run_with_own_helpers,
)
from robotwars_agents.players.agent_source import file_digest, source_digest
from robotwars_agents.players.objects import fingerprint, is_runnable, name_of, nodes_digest

_BEING_IMPORTED = ContextVar("being_imported", default="")
_imported: dict[str, str] = {}  # the digest that each module had when it was last imported
_given: dict[int, tuple[object, str]] = {}  # by id, each runnable and its module's first digest


class Message(dict[str, str]):
    """What an agent function is given. It reads as OpenAI's dict does, or as LangChain's class."""

    role = property(lambda self: self["role"])
    content = text = property(lambda self: self["content"])


@dataclass(frozen=True)
class _Place:
    """Where an agent can be imported: a module by its name, or else a file with this code."""

    attribute: str
    path: Path
    module: str = ""
    root: Path | None = None  # the folder from which the module is imported
    code: bytes = b""

    def load(self) -> Any:
        token = _BEING_IMPORTED.set(self.module or self.path.name)
        try:
            module = self._import()
        finally:
            _BEING_IMPORTED.reset(token)
        if not hasattr(module, self.attribute):
            names = [name for name in vars(module) if not name.startswith("_")] or ["none"]
            raise InputError(
                f"{self.module or shortened(self.path)}: has no {self.attribute!r} once it is "
                f"imported; the nearest is {nearest(self.attribute, names)!r}"
            )
        return getattr(module, self.attribute)

    def digest(self) -> str:
        if not (self.module and self.root):
            return file_digest(self.path, self.code)
        return source_digest(self.path, self.path.read_bytes(), self._files(self.root))

    def _files(self, root: Path) -> list[Path]:
        """Those of its own package, and of any other of the user's that it imports."""
        return imports_within(self.module, root, and_beside=not is_library(root))

    def _import(self) -> ModuleType:
        if not self.module:
            return run_with_own_helpers(self.path, self.code, self.digest())
        add_to_import_path(self.root)
        with loading(self.module):
            here = _place_in(importlib.import_module(self.module), self.attribute)
            if here and here.root:
                digest = here.digest()
                if _imported.get(self.module, digest) != digest:
                    files = set(map(str, here._files(here.root)))
                    forget_modules(lambda name, file: file in files)
                _imported[self.module] = digest
            return importlib.import_module(self.module)


@dataclass
class Agent:
    """An agent as a match holds it. With a `place`, another process can import it too."""

    name: str
    fingerprint: str  # of the object
    code: str | None  # a digest of its source
    spec: str | None = None  # how a command names it, if `code` covers its whole file
    place: _Place | None = None
    _runnable: Any = field(default=None, repr=False)

    @classmethod
    def named(cls, spec: str) -> Self:
        """Imports `agent:FILE.py:NAME` or `agent:package.module:NAME`. Raises InputError."""
        where, _, attribute = spec.removeprefix(AGENT).rpartition(":")
        if not (where and attribute.isidentifier()):
            raise InputError(f"{spec}: should be agent:FILE.py:NAME or agent:package.module:NAME")
        if where.lower().endswith(".py") or "/" in where:
            path = Path(where).expanduser()
            place = _Place(attribute, path.absolute(), code=read_code(path))
        else:
            _Place(attribute, Path(), where, Path.cwd()).load()
            if not (in_module := _place_in(sys.modules[where], attribute)):
                raise InputError(f"{spec}: that module has no source file")
            place = in_module
        runnable = _as_runnable(given := place.load(), spec)
        return cls(attribute, fingerprint(given), place.digest(), spec, place, runnable)

    @classmethod
    def given(cls, runnable: Any) -> Self:
        """A runnable from Python."""
        agent = cls(name_of(runnable), fingerprint(runnable), nodes_digest(runnable))
        agent._runnable, agent.place = runnable, _find(runnable)
        # A script also holds the run's options, and changing those must not change its agent.
        if agent.place and agent.place.module:
            now = agent.place.digest()
            _, first = _given.setdefault(id(runnable), (runnable, now))
            # After an edit, an object that was not imported again is neither version.
            agent.code = now if first == now else f"{first}+{now}"
            agent.spec = f"{AGENT}{agent.place.module}:{agent.place.attribute}"
        return agent

    @property
    def target(self) -> Any:
        """The runnable. In another process, this imports it."""
        if self._runnable is None and self.place:
            self._runnable = _loaded(self.place, self.name, self.code)
        return self._runnable

    @property
    def recorded_spec(self) -> str | None:
        if not (self.spec and self.place):
            return None
        where = self.place.module or shortened(self.place.path)
        return printable(f"{AGENT}{where}:{self.place.attribute}")

    def check_same_here(self) -> None:
        """Raises InputError unless this process imports the agent that was entered."""
        if not (place := self.place):
            return
        given = place.load()
        if place.module:  # It may be installed in another folder here.
            place = _place_in(sys.modules[place.module], place.attribute) or place
        if fingerprint(given) != self.fingerprint or (self.spec and place.digest() != self.code):
            raise InputError(f"{self.name}: importing it here gives another agent or other source")

    def __reduce__(self) -> tuple[Any, ...]:
        return Agent, (self.name, self.fingerprint, self.code, self.spec, self.place)


def refuse_to_play_on_import() -> None:
    """A file that starts a run when it is imported as an agent would spend twice, or for ever."""
    if file := _BEING_IMPORTED.get():
        raise InputError(
            f'{file}: starts a run when it is imported; put that under `if __name__ == "__main__":`'
        )


@cache
def _loaded(place: _Place, name: str, code: str | None) -> Any:
    """Once for each version, so that an edit does not reach a run that is under way."""
    return _as_runnable(place.load(), name)


def _as_runnable(given: Any, spec: str) -> Any:
    if is_runnable(given):
        return given
    if inspect.isclass(given) or hasattr(given, "compile"):
        fix = "name an instance of it" if inspect.isclass(given) else "name what compile() gives"
        raise InputError(f"{spec}: is not ready to play; {fix}")
    try:
        inspect.signature(given).bind([])
    except (TypeError, ValueError):
        raise InputError(
            f"{spec}: should be a runnable, a compiled graph, or a function of the messages"
        ) from None
    return _function_runnable(given)


def _function_runnable(function: Callable[[list[Message]], Any]) -> Any:
    from langchain_core.runnables import RunnableLambda  # LangChain imports slowly.

    def plain(messages: list[Any]) -> list[Message]:
        roles = {"human": "user", "system": "system"}
        return [Message(role=roles[each.type], content=each.content) for each in messages]

    async def awaited(messages: list[Any]) -> Any:
        return await function(plain(messages))

    if any(map(inspect.iscoroutinefunction, [function, type(function).__call__])):
        return RunnableLambda(awaited, name=name_of(function))
    return RunnableLambda(lambda messages: function(plain(messages)), name=name_of(function))


def _find(runnable: object) -> _Place | None:
    """The first of the user's modules to hold it. A module is listed once its import ends."""
    modules = [m for m in list(sys.modules.values()) if is_users(getattr(m, "__dict__", {}))]
    for module in sorted(modules, key=lambda each: each.__name__ == "__main__"):
        for attribute, value in list(vars(module).items()):
            if value is runnable and (place := _place_in(module, attribute)):
                return place
    return None


def _place_in(module: ModuleType, attribute: str) -> _Place | None:
    if not is_python(path := Path(vars(module).get("__file__") or "").absolute()):
        return None
    parts, place = module.__name__.split("."), _Place(attribute, path)
    on_disk = (path.parent if path.stem == "__init__" else path.with_suffix("")).parts
    if module.__name__ == "__main__" or list(on_disk[-len(parts) :]) != parts:
        return replace(place, code=path.read_bytes())
    return replace(place, module=module.__name__, root=Path(*on_disk[: -len(parts)]))

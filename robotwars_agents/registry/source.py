"""Where a user's game comes from, and how it reaches another process."""

import pickle
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property, partial
from hashlib import sha256
from pathlib import Path
from types import ModuleType
from typing import Any, Self

from robotwars_agents.errors import InputError, described, traceback_of
from robotwars_agents.files.python_files import read_code
from robotwars_agents.files.text import not_utf8, read_text
from robotwars_agents.games.protocol import Game
from robotwars_agents.registry.declaration import check_declaration
from robotwars_agents.registry.fingerprint import file_of, fingerprint, import_root

_MOST_TEMPLATE_CHARS = 100_000


@dataclass(frozen=True)
class GameSource:
    """A user's class, read once so that an edit changes no run that is under way."""

    game: Any
    fingerprint: str
    template: str | None  # the text of its `prompt_template`
    path: Path | None = None  # This and `code` are of the file that was named, if one was.
    code: bytes = b""

    @classmethod
    def of(cls, game: Any) -> Self:
        """Raises InputError if the class is no whole game."""
        check_declaration(game)
        template = None
        if game.prompt_template:
            beside = (file_of(game) or Path("here")).parent
            template = read_text(beside / game.prompt_template, _MOST_TEMPLATE_CHARS)
        return cls(game, fingerprint(game, template), template)

    @classmethod
    def read(cls, path: Path) -> Self:
        """Runs a file, and takes the one game in it."""
        if b"\0" in (code := read_code(path)):  # as in UTF-16, which Python cannot run
            raise not_utf8(path)
        module = _run(path, code)
        classes = (each for each in vars(module).values() if isinstance(each, type))
        games = {each for each in classes if issubclass(each, Game) and each is not Game}
        games = {each for each in games if each.__module__ == module.__name__} or games
        games -= {base for each in games for base in each.__mro__[1:]}
        if len(games) != 1:
            found = " and ".join(sorted(each.__name__ for each in games)) or "none"
            raise InputError(f"{path}: should define one subclass of Game, and has {found}")
        return replace(cls.of(games.pop()), path=path, code=code)

    @cached_property
    def packed(self) -> bytes:
        """What `unpack` needs in another process, which may not have the file."""
        import cloudpickle  # Unlike pickle, it can send a class that a script defines.

        with loading(f"the game {self.game.name} cannot be sent to another process"):
            whole = cloudpickle.dumps(self)
        return pickle.dumps(
            (self.path and self.path.absolute(), self.code, import_root(self.game), whole)
        )

    @staticmethod
    def unpack(packed: bytes) -> "GameSource":
        """Raises InputError if the game's package is missing here, or differs."""
        path, code, root, whole = pickle.loads(packed)
        _add_to_import_path(root)
        if path:
            _run(path, code)
        with loading("the game"):
            source: GameSource = pickle.loads(whole)
        game = source.game
        is_imported = not path and game.__module__ != "__main__" and game.__module__ in sys.modules
        if is_imported and fingerprint(game, source.template) != source.fingerprint:
            raise InputError(f"has another version of {game.__module__}; install the same")
        return source


@contextmanager
def loading(what: object) -> Iterator[None]:
    """Reports an exception in the code that is loaded here as bad input, with its traceback."""
    try:
        yield
    except InputError:
        raise
    except (Exception, SystemExit) as error:
        raise InputError(f"{what}: {described(error)}{traceback_of(error)}") from error


def _run(path: Path, code: bytes) -> ModuleType:
    name = f"_robotwars_game_{sha256(bytes(path.absolute()) + code).hexdigest()[:12]}"
    if name not in sys.modules:
        module = sys.modules[name] = ModuleType(name)
        # Standard output may carry a result as JSON, or the MCP protocol.
        vars(module).update(__file__=str(path.absolute()), print=partial(print, file=sys.stderr))
        _add_to_import_path(path.absolute().parent)
        try:
            with loading(path):
                exec(compile(code, path.absolute(), "exec", dont_inherit=True), vars(module))
        except InputError:
            del sys.modules[name]
            raise
    return sys.modules[name]


def _add_to_import_path(folder: Path | None) -> None:
    if folder and str(folder) not in sys.path:
        sys.path.append(str(folder))  # Last, so that a file there cannot shadow a library.

"""The program that hosts one bot file, in a process of its own. It is run, never imported.

Requests and answers are lines of JSON, on the pipes that began as standard input and output. To
start quickly it imports only the standard library, and loads the game's view by its path.
"""

import io
import json
import os
import random
import site
import string
import sys
import threading
import traceback
from collections.abc import Callable
from importlib.util import source_from_cache
from pathlib import Path
from queue import SimpleQueue
from types import ModuleType
from typing import Any

MOST_PRINTED = 10_000  # characters kept of what a bot prints for one request
MOST_SAID = 10_000  # characters kept of its reply

_LIBRARY_FOLDERS = (
    Path(os.__file__).parent,  # the standard library
    Path(__file__).parents[2],  # this package
    *site.getsitepackages(),
    site.getusersitepackages(),
)
_LIBRARY_PREFIXES = tuple(f"{folder}{os.sep}" for folder in _LIBRARY_FOLDERS)
_opened: set[str] = set()  # the bot's own files of code that were loaded since the last answer


def _note_code(event: str, arguments: tuple[Any, ...]) -> None:
    """An audit hook, which sees the bot's own code being loaded however that is done."""
    if event == "open" and isinstance(arguments[0], str | os.PathLike):
        path = os.path.abspath(arguments[0])  # noqa: PTH100
        if isinstance(path, str) and not path.startswith(_LIBRARY_PREFIXES):
            if path.endswith(".pyc") and "__pycache__" in path:
                _opened.add(source_from_cache(path))
            elif path.endswith((".py", ".pyc")):
                _opened.add(path)


def _cut(text: str, most: int) -> str:
    """Shortens text, but never within a word, since half of a key would not be redacted."""
    if len(text) <= most:
        return text
    return text[:most].rstrip(string.ascii_letters + string.digits + "-_+/=.")


class _Printed(io.TextIOWrapper):
    """Keeps the start of what the bot prints."""

    def __init__(self) -> None:
        super().__init__(open(os.devnull, "wb"), "utf-8", "replace")  # noqa: PTH123, SIM115
        self.kept = ""

    def write(self, text: str) -> int:
        self.kept += text[: MOST_PRINTED + 1 - len(self.kept)]
        return len(text)


class _Bot:
    def load(self, request: dict[str, Any]) -> None:
        view_file = Path(request["view_file"])
        path = Path(request["path"])
        views = _run("_robotwars_view", view_file, view_file.read_bytes())
        self._view = getattr(views, request["view"])
        if name := getattr(views, "IMPORTED_AS", None):
            _make_importable(views, name)
        sys.path.append(str(path.parent))  # Last, so that random.py cannot shadow a library.
        module = _run("_robotwars_bot", path, request["code"].encode("latin-1"))
        self._act: Any = getattr(module, "act", None)
        if not callable(self._act):
            raise NameError("it defines no act(view)")

    def decide(self, request: dict[str, Any]) -> str:
        said = self._act(self._view(request["observation"]))
        if not isinstance(said, str):
            raise TypeError(f"act returned {_cut(repr(said), 40)}, which is not text")
        return _cut(said, MOST_SAID)


def _run(name: str, path: Path, code: bytes) -> ModuleType:
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = str(path)
    exec(compile(code, path, "exec"), vars(module))
    return module


def _make_importable(module: ModuleType, name: str) -> None:
    """Lets a bot import a module by this dotted name, from a package that holds nothing else."""
    package_name, _, attribute = name.rpartition(".")
    package = ModuleType(package_name)
    vars(package).update({"__path__": [], attribute: module})
    sys.modules[name] = module
    sys.modules[package_name] = package


def _described(error: BaseException, bot_path: str) -> str:
    """An exception's type and message, and the last line of the bot's file that it came through."""
    frames = traceback.extract_tb(error.__traceback__)
    in_bot = [frame for frame in frames if frame.filename == bot_path]
    line = f" on line {in_bot[-1].lineno}" if in_bot else ""
    return f"{type(error).__name__}: {_cut(str(error), 300)}".removesuffix(": ") + line


def _answer(
    work: Callable[[dict[str, Any]], str | None], request: dict[str, Any]
) -> dict[str, Any]:
    printed = sys.stdout = sys.stderr = _Printed()
    random.seed(request["seed"])
    try:
        answer: dict[str, Any] = {"said": work(request)}
    except BaseException as error:
        answer = {"raised": _described(error, request["path"])}
    # They are popped one by one, since a thread of the bot's may be adding more.
    opened = [_opened.pop() for _ in range(len(_opened))]
    return answer | {"printed": _cut(printed.kept, MOST_PRINTED), "opened": opened}


def _main() -> None:
    requests = os.fdopen(os.dup(0), "rb")
    answers = os.fdopen(os.dup(1), "wb")
    for descriptor in 0, 1, 2:  # The bot must not reach the pipes through its standard streams.
        os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
    waiting: SimpleQueue[bytes] = SimpleQueue()

    def listen() -> None:
        for line in requests:
            waiting.put(line)
        if hasattr(os, "killpg"):  # The match is gone, and the bot must not outlive it.
            os.killpg(0, 9)  # SIGKILL, to this process and its whole group
        os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    bot = _Bot()
    pid = os.getpid()
    if hasattr(os, "register_at_fork"):  # A copy of the pipe would hide this process's end.
        os.register_at_fork(after_in_child=lambda: os.dup2(1, answers.fileno()))
    sys.addaudithook(_note_code)
    while True:
        request = json.loads(waiting.get())
        answer = _answer(bot.load if "code" in request else bot.decide, request)
        if os.getpid() != pid:  # The bot forked, and this copy of it has returned too.
            os._exit(0)
        answers.write(json.dumps(answer).encode() + b"\n")
        answers.flush()


if __name__ == "__main__":
    _main()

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

MOST_PRINTED = 10_000
MOST_SAID = 10_000

_INSTALLED = tuple(
    f"{folder}{os.sep}"
    for folder in (
        *(Path(os.__file__).parent, Path(__file__).parents[2]),
        *(*site.getsitepackages(), site.getusersitepackages()),
    )
)
_opened: set[str] = set()


def _note_code(event: str, arguments: tuple[Any, ...]) -> None:
    """An audit hook, which sees the bot's own code being loaded however that is done."""
    if event == "open" and isinstance(arguments[0], str | os.PathLike):
        path = os.path.abspath(arguments[0])  # noqa: PTH100
        if isinstance(path, str) and not path.startswith(_INSTALLED):
            if path.endswith(".pyc") and "__pycache__" in path:
                _opened.add(source_from_cache(path))
            elif path.endswith((".py", ".pyc")):
                _opened.add(path)


def _cut(text: str, most: int) -> str:
    """Never cuts within a word, since half of a key would not be recognised and removed."""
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
        view, path = Path(request["view_file"]), Path(request["path"])
        views = _run("_robotwars_view", view, view.read_bytes())
        self._view = getattr(views, request["view"])
        if name := getattr(views, "IMPORTED_AS", None):
            package, _, module = name.rpartition(".")
            sys.modules[name], sys.modules[package] = views, ModuleType(package)
            vars(sys.modules[package]).update({"__path__": [], module: views})
        sys.path.append(str(path.parent))  # Last, so that random.py cannot shadow a library.
        self._act: Any = getattr(
            _run("_robotwars_bot", path, request["code"].encode("latin-1")), "act", None
        )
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


def _answer(
    work: Callable[[dict[str, Any]], str | None], request: dict[str, Any]
) -> dict[str, Any]:
    printed = sys.stdout = sys.stderr = _Printed()
    random.seed(request["seed"])
    try:
        answer: dict[str, Any] = {"said": work(request)}
    except BaseException as error:
        ours = [
            f for f in traceback.extract_tb(error.__traceback__) if f.filename == request["path"]
        ]
        line = f" on line {ours[-1].lineno}" if ours else ""
        told = f"{type(error).__name__}: {_cut(str(error), 300)}".removesuffix(": ") + line
        answer = {"raised": told}
    opened = [_opened.pop() for _ in range(len(_opened))]
    return answer | {"printed": _cut(printed.kept, MOST_PRINTED), "opened": opened}


def _main() -> None:
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    for descriptor in 0, 1, 2:
        os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
    waiting: SimpleQueue[bytes] = SimpleQueue()

    def listen() -> None:
        for line in requests:
            waiting.put(line)
        if hasattr(os, "killpg"):  # The match is gone, and the bot must not outlive it.
            os.killpg(0, 9)
        os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    bot, pid = _Bot(), os.getpid()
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

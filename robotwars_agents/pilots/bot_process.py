"""The program that hosts one bot file, in a process of its own. It is run, never imported.

Requests and answers are lines of JSON, on the pipes that began as standard input and output. To
start quickly it imports only the standard library, and loads the game's view by its path.
"""

import io
import json
import os
import random
import sys
import threading
import traceback
from collections.abc import Callable
from pathlib import Path
from queue import SimpleQueue
from types import ModuleType
from typing import Any

MOST_PRINTED = 10_000
MOST_SAID = 10_000


class _Printed(io.TextIOWrapper):
    """Keeps the start of what the bot prints."""

    def __init__(self) -> None:
        super().__init__(open(os.devnull, "wb"), "utf-8", "replace")  # noqa: PTH123, SIM115
        self.kept = ""

    def write(self, text: str) -> int:
        self.kept += text[: MOST_PRINTED - len(self.kept)]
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
            raise TypeError(f"act returned {said!r:.40}, which is not text")
        return said[:MOST_SAID]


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
        return {"said": work(request), "printed": printed.kept}
    except BaseException as error:
        ours = [
            f for f in traceback.extract_tb(error.__traceback__) if f.filename == request["path"]
        ]
        line = f" on line {ours[-1].lineno}" if ours else ""
        told = f"{type(error).__name__}: {error!s:.300}".removesuffix(": ") + line
        return {"raised": told, "printed": printed.kept}


def _main() -> None:
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    for descriptor in 0, 1, 2:
        os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
    waiting: SimpleQueue[bytes] = SimpleQueue()

    def listen() -> None:
        for line in requests:
            waiting.put(line)
        os._exit(0)  # The match is gone, and a bot that never returns must not outlive it.

    threading.Thread(target=listen, daemon=True).start()
    bot = _Bot()
    while True:
        request = json.loads(waiting.get())
        answer = _answer(bot.load if "code" in request else bot.decide, request)
        answers.write(json.dumps(answer).encode() + b"\n")
        answers.flush()


if __name__ == "__main__":
    _main()

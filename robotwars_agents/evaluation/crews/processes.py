"""Workers as processes on this machine. Run as a module, it is one of them.

`multiprocessing` would import the host's main script again, and a pool's process takes one job at
a time, where a worker plays many matches at once.
"""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Mapping
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from itertools import count
from traceback import format_exception
from typing import IO, Any

from robotwars_agents.evaluation.crews import shift
from robotwars_agents.evaluation.crews.protocol import FORESEEN, Worker, WorkerLost
from robotwars_agents.models.tuning import tune


class Processes:
    shares_disk = True
    patience = float("inf")  # Its pipe tells it when the runner is gone.
    all_lost = "every worker was lost"

    def __init__(self, workers: int) -> None:
        self._wanted = workers
        self._workers: list[_Process] = []

    def start(self, most: int) -> Mapping[str, Worker]:
        self._workers = [_Process() for _ in range(min(most, self._wanted))]
        return {f"worker {number}": each for number, each in enumerate(self._workers, 1)}

    def close(self) -> None:
        for worker in self._workers:
            worker.close()


class _Process:
    def __init__(self) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,  # Ctrl-C is for the runner to pass on.
        )
        self._numbers, self._lock = count(), threading.Lock()
        self._awaited: dict[int, Future[Any]] | None = {}
        self._listener = threading.Thread(target=self._listen, daemon=True)
        self._listener.start()

    def __call__(self, *request: Any) -> Any:
        answer: Future[Any] = Future()
        with self._lock, suppress(OSError):  # The listener hears of a broken pipe too.
            if self._awaited is None:
                raise WorkerLost
            self._awaited[number := next(self._numbers)] = answer
            _send((number, request), self._process.stdin)
        return answer.result()

    def close(self) -> None:
        self._process.kill()
        self._listener.join()

    def _listen(self) -> None:
        awaited = self._awaited
        assert awaited is not None and self._process.stdout
        with suppress(OSError), self._process:
            with suppress(EOFError, pickle.UnpicklingError):
                while True:
                    number, value, error = pickle.load(self._process.stdout)
                    answer = awaited.pop(number)
                    answer.set_exception(error) if error else answer.set_result(value)
            with self._lock:
                self._awaited = None
        for answer in awaited.values():
            answer.set_exception(WorkerLost())


def _send(message: object, pipe: IO[bytes] | None) -> None:
    assert pipe
    pipe.write(pickle.dumps(message))
    pipe.flush()


def _work() -> None:
    answers, lock = os.fdopen(os.dup(1), "wb"), threading.Lock()
    os.dup2(2, 1)  # so that nothing printed is taken for an answer

    def answer(number: int, method: str, done: Future[Any]) -> None:
        if method == "load":
            tune(shift.loop())
        error = done.exception()
        if error and not isinstance(error, FORESEEN):
            error = RuntimeError("".join(format_exception(error)))  # It may not survive pickling.
        with lock:
            _send((number, None if error else done.result(), error), answers)

    with suppress(EOFError):
        while True:
            number, request = pickle.load(sys.stdin.buffer)
            shift.call(*request).add_done_callback(partial(answer, number, request[1]))
    os._exit(0)  # The runner is gone, and nobody would score what is paid for from here on.


if __name__ == "__main__":
    _work()

"""What the terminal shows of `improve`."""

import sys
from typing import Any

from rich.console import Console

from robotwars_agents.cli.displays import Display
from robotwars_agents.cli.output import say
from robotwars_agents.cli.results import show
from robotwars_agents.evaluation.runner import MatchesFinished
from robotwars_agents.improvement.record import Draft, Task
from robotwars_agents.improvement.runner import Doing
from robotwars_agents.views.formatting import plain
from robotwars_agents.views.improvement import draft_line, improvement_sections

_MATCHES_A_LINE = 20  # in a log, where no line can be redrawn


class ImprovementDisplay(Display):
    """A line for each draft, and on a terminal one more that says what is under way."""

    _status: Any = None
    _doing = ""

    def on_progress(self, event: object) -> None:
        match event:
            case Task():
                self._task, console = event, Console(stderr=True)
                self._announce(f"Improving {event.file_name}", event.players, event.design.seed)
                if sys.stderr.isatty() and not console.is_dumb_terminal:
                    self._status = self._live.enter_context(console.status(""))
            case Draft():
                say(f"{draft_line(event)} {self._spent()}".rstrip())
            case Doing(what):
                self._doing = what
                self._show(what)
            case MatchesFinished(finished, total):
                is_due = finished > 0 and finished % _MATCHES_A_LINE == 0
                self._show(f"{self._doing}, {finished} of at most {total} matches", is_due)

    def finish(self, result: Any) -> int:
        self._live.close()
        show(result, improvement_sections(result), self._as_json)
        return self._explain_stop(self._task.players) if result.status == "stopped" else 0

    def _show(self, line: str, in_a_log: bool = False) -> None:
        line = f"{line} {self._spent()}".rstrip()
        if self._status:
            self._status.update(plain(line))
        elif in_a_log:
            say(line)

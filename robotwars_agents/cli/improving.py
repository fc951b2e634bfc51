"""What the terminal shows of `improve`."""

from typing import Any

from rich.console import Console
from rich.live import Live
from rich.text import Text

from robotwars_agents.cli.displays import Display
from robotwars_agents.cli.output import say
from robotwars_agents.cli.results import show
from robotwars_agents.experiment.estimate import Estimate
from robotwars_agents.experiment.runner import MatchesFinished
from robotwars_agents.improvement.record import Draft, Task
from robotwars_agents.improvement.runner import Doing
from robotwars_agents.report.estimates import estimate_report
from robotwars_agents.report.improvement import draft_line, improvement_report
from robotwars_agents.report.terminal import plain

_MATCHES_A_LINE = 20  # in a log, where no line can be redrawn


class ImprovementDisplay(Display):
    """A line for each draft, and on a terminal one more that says what is under way."""

    _doing = _line = ""

    def __rich__(self) -> Text:
        """The status line, which Rich asks for afresh each time that it draws."""
        return plain(" ".join(filter(None, [self._line, self._spent(), self._waiting()])))

    def on_progress(self, event: object) -> None:
        match event:
            case Task():
                self._task = event
                self._announce(f"Improving {event.file_name}", event.players, event.experiment.seed)
                if self._is_redrawn():
                    self._live.enter_context(
                        Live(self, console=Console(stderr=True), transient=True)
                    )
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
        if isinstance(result, Estimate):
            show(result, estimate_report(result), self._as_json)
            return 0
        show(result, improvement_report(result, self._task), self._as_json)
        return self._explain_stop(self._task.players) if result.status == "stopped" else 0

    def _show(self, line: str, in_a_log: bool = False) -> None:
        self._line = line
        if in_a_log and not self._is_redrawn():
            say(f"{line} {self._spent()}".rstrip())

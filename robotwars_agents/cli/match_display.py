"""What `run` shows of one match: in the terminal, in the browser and through an announcer."""

import sys
from contextlib import closing, suppress
from typing import Any

from rich.console import Console
from rich.live import Live

from robotwars_agents.cli.displays import Display
from robotwars_agents.cli.output import say
from robotwars_agents.cli.results import show, show_match
from robotwars_agents.cli.viewing import open_browser, serve_until_interrupted
from robotwars_agents.errors import InputError, command
from robotwars_agents.experiment.estimating.estimate import Estimate
from robotwars_agents.experiment.explanation import match_highlights
from robotwars_agents.files.paths import shipped
from robotwars_agents.match.control import Asking, Planned, StepTaken
from robotwars_agents.match.state import MatchState
from robotwars_agents.models.embedded.weights import download_size, is_embedded
from robotwars_agents.report.announcer import Announcer, load_announcer, model_of_the_run
from robotwars_agents.report.blocks import Note, Report
from robotwars_agents.report.terminal.live import LiveBoard, Transcript
from robotwars_agents.report.terminal.player import TerminalPlayer, people_among
from robotwars_agents.report.terminal.progress import (
    review_progress,
)
from robotwars_agents.report.web.match_site import BrowserPlayer, MatchSite
from robotwars_agents.report.web.server import Server
from robotwars_agents.report.wording.findings import highlights_report
from robotwars_agents.review.findings import why_no_review
from robotwars_agents.waits import WAITS

_LONGEST_DELAY = 3600  # seconds


class MatchDisplay(Display):
    """A match on the terminal, and in the browser or with an announcer if those were asked for."""

    _console: Console
    _is_drawn = False
    _site: MatchSite | None = None
    _announcer: Announcer | None = None
    _view: TerminalPlayer | Transcript | LiveBoard | None = None

    def on_progress(self, event: object) -> None:
        if isinstance(event, Planned):
            self._prepare(event)
        elif isinstance(event, MatchState):
            self._open(event)
        elif isinstance(event, Asking) and isinstance(self._view, LiveBoard) and not self._is_drawn:
            self._start_drawing(self._view)
        if self._view:
            self._view.on_progress(event)
        if self._announcer and isinstance(event, StepTaken):
            self._announcer.add(event.step)

    def finish(self, result: Any) -> int:
        if isinstance(result, Estimate):
            self._show_estimate(result)
            return 0
        match = self._match
        self._live.close()
        if self._announcer and match.outcome:
            self._announcer.on_comment = _say_comment
        show_match(match, result, self._as_json)
        if match.outcome:
            self._follow_the_ending(result)
            code = 0
        else:
            code = self._explain_stop(match.setup.players)
        if self._site:
            self._keep_serving(self._site)
        return code

    def _start_drawing(self, board: LiveBoard) -> None:
        self._is_drawn = True
        rate = 15 if self.control.delay else 5
        self._live.enter_context(Live(board, console=self._console, refresh_per_second=rate))
        self._live.callback(board.on_progress, Asking([]))  # The last frame shows nobody thinking.

    def _follow_the_ending(self, result: Any) -> None:
        """Shows what comes after a finished match's standings: seed, review and last comments."""
        if self._people:
            say(f"The seed was {self._match.setup.seed}.")
        if not self._as_json:
            self._review(result)
        if self._announcer:
            self._announcer.finish()

    def _keep_serving(self, site: MatchSite) -> None:
        """Serves a finished match until Ctrl-C on a terminal, and otherwise only for a moment."""
        if self._match.outcome and sys.stderr.isatty() and not self._as_json:
            serve_until_interrupted()
        elif site.is_watched or self._was_stopped:
            # An open page gets the ending before the server goes, even from a quick resume.
            with suppress(KeyboardInterrupt):
                self._server.wait_for_a_poll(WAITS.for_the_page)

    def _review(self, result: Any) -> None:
        """Shows the expert's review of the match.

        A slow expert is waited for only if a person played, or if the page is being served.
        """
        game = self._match.game
        is_served = self._site is not None and sys.stderr.isatty()
        if why := why_no_review(game, len(self._match.setup.players)):
            show(result, Report(notes=[Note([f"There is no review, since {why}."])]), as_json=False)
            return
        if not game.expert:
            return
        if game.expert.is_slow and not (self._people or is_served):
            later = f"For the turning point and the better moves: {command('explain', self._out)}"
            show(result, Report(notes=[Note([later])]), as_json=False)
            return
        with suppress(KeyboardInterrupt):
            with review_progress() as on_review:
                highlights = match_highlights(self._out, on_review)
            show(result, highlights_report(highlights, self._people), as_json=False)
            if is_served and self._site and self._site.read_review():
                say("Reload the page to see each move's chances.")

    def _is_redrawn(self) -> bool:
        is_a_terminal = self._stream.isatty() and not self._console.is_dumb_terminal
        return is_a_terminal and "no_animate" not in self._flags

    def _prepare(self, planned: Planned) -> None:
        """Sets up what the flags ask for, so that a wrong one is refused before any record."""
        flags = self._flags
        game = planned.game
        self._people = people_among(planned.players)
        if not 0 <= flags.get("delay", 0) <= _LONGEST_DELAY:
            raise InputError(f"--delay should be from 0 to {_LONGEST_DELAY} seconds")
        self._stream = sys.stderr if self._as_json else sys.stdout
        self._console = Console(file=self._stream)
        self._player = None
        if self._people and "browser" in flags:
            ids = [player.id for player in planned.players]
            self._player = BrowserPlayer(game, ids, self._people)
            self.control.ask = self._player.ask
        elif self._people:  # The live board would give the other players away.
            self._view = TerminalPlayer(self._stream)
            self.control.ask = self._view.ask
        if "announcer" in flags:
            spec = flags["announcer"] or str(shipped("warriors") / "_announcer.md")
            model = flags.get("model") or model_of_the_run(spec, self._out)
            self._commentator = load_announcer(spec, game, model, self._harness.pool)
        if "browser" in flags:
            self._server = self.enter_context(Server(flags["browser"]))
            self._flags = {**flags, "browser": self._server.port}  # so that an open page reconnects

    def _open(self, match: MatchState) -> None:
        flags = self._flags
        players = match.setup.players
        self._match = match
        self._was_stopped = match.steps > 0
        if "browser" in flags:
            self._site = MatchSite(self._out, self._player, self._unrecorded_flags())
            self.enter_context(self._server.serving(self._site))
            open_browser(self._server.url)
        if match.outcome:
            return
        # The seed would tell a person the rivals' squares and every roll.
        seed = None if self._people else match.setup.seed
        self._say_first_line(f"{len(players)} players", players, seed)
        if "announcer" in flags:
            self._start_announcer(match)
        self.control.delay = flags.get("delay", 0)
        if self._people:
            return
        if self._is_redrawn():
            self._view = LiveBoard(match.game, [player.id for player in players], match.position)
            self.control.delay = flags.get("delay", match.game.pace)
        else:
            self._view = Transcript(match.game, self._stream)
        if self._announcer:
            self._announcer.on_comment = self._view.announced

    def _start_announcer(self, match: MatchState) -> None:
        model = self._commentator.model
        size = download_size(model)
        download = f", and first downloads {size}" if size else ""
        say(f"The announcer is on {model}{download}.")
        if not is_embedded(model):
            say("Its calls count against the caps, and are not part of the likely cost.")
        announcer = Announcer(
            self._commentator, match, self._out.absolute(), self._harness.pool, self.control.stop
        )
        if announcer.waits_for_the_end:
            say("The announcer will speak after the match, since the players keep its model busy.")
        self._announcer = self.enter_context(closing(announcer))


def _say_comment(turn: int, text: str) -> None:
    say(f"Announcer, turn {turn}: {text}")

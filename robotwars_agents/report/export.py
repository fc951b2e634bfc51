"""`export`: a folder's decisions or its result, in forms that other tools read. It streams."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import BinaryIO, Literal, get_args

from robotwars_agents.errors import InputError, Warn, option
from robotwars_agents.experiment.baseline import SUMMARY
from robotwars_agents.experiment.result_files import RESULT_FILES, stop_reason
from robotwars_agents.experiment.rows import by_match
from robotwars_agents.experiment.scoring import score_stored
from robotwars_agents.experiment.spec import stored_experiment
from robotwars_agents.experiment.store import NEWER_RUN, shown_experiment
from robotwars_agents.files.atomic import write_whole
from robotwars_agents.files.lock import LOCK_FILE
from robotwars_agents.files.spreadsheet import BYTE_ORDER_MARK, as_csv
from robotwars_agents.files.text import encodable
from robotwars_agents.games.protocol import Json
from robotwars_agents.games.values import Judgement
from robotwars_agents.improvement.result import IMPROVED_FOLDER
from robotwars_agents.match.commentary import COMMENTARY_FILE
from robotwars_agents.match.record import IMPROVEMENT_FILE, RUN_FILES, FileRecord
from robotwars_agents.match.replay import Replay
from robotwars_agents.match.state import Step
from robotwars_agents.players import prompts
from robotwars_agents.players.entrant import Entrant
from robotwars_agents.players.grid import varied_in
from robotwars_agents.players.warrior import DEFAULT_MEMORY
from robotwars_agents.report.blocks import Report
from robotwars_agents.report.markdown import as_markdown
from robotwars_agents.report.results import experiment_report, match_report
from robotwars_agents.review.review import Reviewer
from robotwars_agents.tracing.spans import TRACE_FILE

Form = Literal["decisions", "chat", "markdown"]

_OUR_FILES = {*RUN_FILES, *RESULT_FILES, TRACE_FILE, COMMENTARY_FILE, LOCK_FILE}
_COLUMNS = (
    *("match", "seed", "game", "settings", "turn", "step", "entrant", "model", "varied"),
    *("opponent", "action", "valid", "invalid", "replies", "input_tokens", "output_tokens"),
    *("cost_usd", "seconds", "score", "chances", "move_cost", "move_luck"),
)


@dataclass(frozen=True)
class _Match:
    """A record, its scores, and its players under the names that its folder gives them."""

    name: str
    folder: Path
    scores: dict[str, float | None]
    players: dict[str, Entrant]

    def replay(self) -> Replay:
        return Replay(FileRecord(self.folder))


def export_folder(
    folder: Path, form: Form, to: Path | BinaryIO, min_score: float | None, warn: Warn
) -> None:
    """Writes UTF-8. A file that is already there is replaced only once the export is whole."""
    pieces = (piece.encode() for piece in _exported(folder, form, min_score, warn))
    if not isinstance(to, Path):
        to.writelines(pieces)
        return
    if _is_a_runs_own(to.resolve()):
        problem = "that is a run's or a baseline's own file; choose another"
        raise InputError(f"{option('to', str(to))}: {problem}")
    try:
        write_whole(to, pieces)
    except OSError as error:
        raise InputError(f"{option('to', str(to))}: cannot be written ({error.strerror})") from None


def _is_a_runs_own(path: Path) -> bool:
    # Some file systems ignore case. A baseline is a run's summary and table, with no record.
    has_a_run = any((path.parent / name).exists() for name in (*RUN_FILES, SUMMARY))
    is_improved = path.exists() and (path.parent.parent / IMPROVEMENT_FILE).exists()
    is_warrior = is_improved and path.parent.name == IMPROVED_FOLDER
    return is_warrior or (has_a_run and path.name.lower() in _OUR_FILES)


def _exported(folder: Path, form: Form, min_score: float | None, warn: Warn) -> Iterator[str]:
    if form not in get_args(Form):
        raise InputError(f"the form should be one of {', '.join(get_args(Form))}")
    if min_score is not None and (form == "markdown" or not 0 <= min_score <= 1):
        raise InputError(f"{option('min_score')} takes 0 to 1, and is for decisions or chat")
    if form == "markdown":
        return iter([as_markdown(_report_of(folder))])
    if not stored_experiment(folder):
        Replay(FileRecord(folder))  # It raises if there is no record.
    return _each_decision(_matches(folder, warn), form, min_score)


def _report_of(folder: Path) -> Report:
    if experiment := shown_experiment(folder):
        scoring = score_stored(experiment, folder)
        return experiment_report(scoring.summary(stop_reason(folder)), scoring.game)
    replay = Replay(FileRecord(folder)).to_end()
    return match_report(replay, replay.result())


def _each_decision(matches: Iterator[_Match], form: Form, min_score: float | None) -> Iterator[str]:
    if form == "decisions":
        yield BYTE_ORDER_MARK + as_csv([_COLUMNS])
    writer: Callable[[_Match, str], Iterator[str]] = _rows if form == "decisions" else _chats
    for match in matches:
        for seat in match.replay().setup.scored or match.players:
            score = match.scores[seat]
            if min_score is None or (score is not None and score >= min_score):
                yield from writer(match, seat)


def _matches(folder: Path, warn: Warn) -> Iterator[_Match]:
    if not (experiment := shown_experiment(folder)):
        replay = Replay(FileRecord(folder)).to_end()
        scores = {seat: each.score for seat, each in replay.result().players.items()}
        yield _Match(".", folder, scores, {player.id: player for player in replay.setup.players})
        return
    if NEWER_RUN in experiment.notes:
        warn(NEWER_RUN)
    scoring = score_stored(experiment, folder)
    if not scoring.complete:
        warn(f"{folder} is not finished, so only the rounds that are scored so far are given")
    scheduled = chain.from_iterable(scoring.schedule.rounds())
    for (match, rows), planned in zip(by_match(scoring.scored), scheduled, strict=False):
        players = {name: seat.entrant.player for name, seat in planned.seats.items()}
        scores = {row.seat: row.score for row in rows}
        yield _Match(match.folder, folder / match.folder, scores, players)


def _own_steps(replay: Replay, seat: str) -> Iterator[tuple[Step, list[Json]]]:
    """Each step at which that player decided for itself, with its recaps of earlier turns."""
    earlier: list[Json] = []
    for step in replay:
        if seat not in step.line.decisions:
            continue
        if not replay.setup.scripted(step.line.step, seat):
            yield step, earlier
        recap = replay.game.recap(step.observations[seat], step.line.decisions[seat])
        if recap is not None and replay.game.turns_recalled:
            earlier = [*earlier, recap][1 - DEFAULT_MEMORY :]


def _rows(match: _Match, seat: str) -> Iterator[str]:
    replay, player = match.replay(), match.players[seat]
    setup, rivals = replay.setup, [p.name for name, p in match.players.items() if name != seat]
    start = [match.name, setup.seed, setup.game, json.dumps(setup.settings)]
    model = player.model_name
    who = [player.name, model, varied_in(player), ", ".join(rivals)]
    reviewed = _reviewed_moves(match, seat) if replay.game.value_function() else {}
    for step, _ in _own_steps(replay, seat):
        decision, answers = step.line.decisions[seat], step.answers[seat]
        spent = [
            None if None in (each := [getattr(answer, name) for answer in answers]) else sum(each)
            for name in ("input_tokens", "output_tokens", "cost_usd", "seconds")
        ]
        did = [
            decision.action,
            int(bool(decision.action)),
            "forfeit" if decision.forfeit else decision.invalid,
        ]
        review = reviewed.get(step.line.step, (None, None, None))
        when, score = [step.line.turn, step.line.step], match.scores[seat]
        yield as_csv([[*start, *when, *who, *did, len(answers), *spent, score, *review]])


def _reviewed_moves(match: _Match, seat: str) -> dict[int, tuple[float | None, ...]]:
    """By step: the player's chances before it, what its move cost, and what luck then gave."""
    replay, judged = match.replay(), dict[int, Judgement]()
    reviewer = Reviewer(replay.setup, replay.game)
    for step in replay:
        reviewer.add(step)
        if seat in reviewer.judgements:
            judged[step.line.step] = reviewer.judgements[seat]
    following = [*(each.before for each in judged.values()), match.scores[seat]][1:]
    return {
        step: (
            round(move.before, 4),
            round(move.cost, 4),
            None if then is None else round(then - move.after, 4),
        )
        for (step, move), then in zip(judged.items(), following, strict=True)
    }


def _chats(match: _Match, seat: str) -> Iterator[str]:
    """A player that read no prompt gets the one that a warrior in its place would have."""
    replay, player = match.replay(), match.players[seat]
    game, prompted = replay.game, player.prompted
    system = prompted.system if prompted else prompts.rules_text(game)
    for step, earlier in _own_steps(replay, seat):
        if prompted:
            if (answer := step.answers[seat][-1]).finish == "late":
                continue
            prompt, reply = answer.report, prompted.lead_in + answer.text
        else:
            prompt = prompts.turn_prompt(game, "full", step.observations[seat], earlier)
            if not (action := step.line.decisions[seat].action):
                continue
            reply = f"Action: {action}"
        said = zip(("system", "user", "assistant"), (system, prompt, reply), strict=True)
        messages = [{"role": role, "content": encodable(text)} for role, text in said]
        yield json.dumps({"messages": messages, "score": match.scores[seat]}) + "\n"

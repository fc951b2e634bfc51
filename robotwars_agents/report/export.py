"""`export`: a folder's decisions or its result, in forms that other tools read. It streams."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO, Literal, NamedTuple, get_args

from robotwars_agents.errors import InputError, Warn, option
from robotwars_agents.experiment.explanation import EXPLANATION_FILE
from robotwars_agents.experiment.reviewing import WHEN_ASKED, score_and_review
from robotwars_agents.experiment.scoring.leaderboard import Evaluation
from robotwars_agents.experiment.scoring.rounds import review_failed
from robotwars_agents.experiment.scoring.summary import Summary
from robotwars_agents.experiment.spec import Experiment, stored_experiment
from robotwars_agents.experiment.storing.folder import NEWER_RUN, shown_experiment
from robotwars_agents.experiment.storing.result_files import (
    RESULT_FILES,
    SUMMARY,
    ListedMatch,
    indexed_scores,
    listed_matches,
    stop_reason,
)
from robotwars_agents.experiment.storing.store import score_stored
from robotwars_agents.files.atomic import write_whole
from robotwars_agents.files.lock import LOCK_FILE
from robotwars_agents.files.paths import shortened
from robotwars_agents.files.spreadsheet import BYTE_ORDER_MARK, as_csv
from robotwars_agents.files.text import counted, encodable
from robotwars_agents.games.grammar.reasoning import split_reasoning
from robotwars_agents.games.protocol import Json
from robotwars_agents.improvement.result import IMPROVED_FOLDER
from robotwars_agents.match.commentary import COMMENTARY_FILE
from robotwars_agents.match.record import IMPROVEMENT_FILE, REVIEW_FILE, RUN_FILES, FileRecord
from robotwars_agents.match.replay import Replay
from robotwars_agents.match.spending import ACCOUNT_FILE
from robotwars_agents.match.state import Step
from robotwars_agents.players.entrant import Entrant
from robotwars_agents.players.grid import varied_in
from robotwars_agents.players.prompted import as_prompted
from robotwars_agents.players.script import ScriptEntrant
from robotwars_agents.players.texts import prompts
from robotwars_agents.players.warrior import DEFAULT_MEMORY
from robotwars_agents.report.blocks import Medium, Note, Report
from robotwars_agents.report.markdown import as_markdown
from robotwars_agents.report.wording.league import Scored, league_report, sources_in_words
from robotwars_agents.report.wording.match import match_report, talk_table
from robotwars_agents.report.wording.results import experiment_report
from robotwars_agents.review.judgement import Judgement
from robotwars_agents.review.kept import OnReview, review_match, unwatched
from robotwars_agents.review.kept_trials import TRIALS_FILE
from robotwars_agents.review.review import Reviewer
from robotwars_agents.tracing.spans import TRACE_FILE

Form = Literal["decisions", "chat", "prompt-completion", "markdown"]

_OUR_FILES = {
    *RUN_FILES,
    *RESULT_FILES,
    TRACE_FILE,
    REVIEW_FILE,
    TRIALS_FILE,
    COMMENTARY_FILE,
    ACCOUNT_FILE,
    EXPLANATION_FILE,
    LOCK_FILE,
}
_COLUMNS = (
    "match",
    "seed",
    "game",
    "settings",
    "turn",
    "step",
    "entrant",
    "model",
    "varied",
    "opponent",
    "action",
    "valid",
    "invalid",
    "replies",
    "input_tokens",
    "output_tokens",
    "cost_usd",
    "seconds",
    "score",
    "chances",
    "move_cost",
    "move_luck",
    "better",
    "said",
)

_LEAST_COST = 0.01  # A move that cost less is not given a better one.
_UNKNOWN = -1.0  # in an example, for a score or a move's cost
_CHARS_THAT_TRL_KEEPS = 3000  # about 1,024 tokens of these prompts


@dataclass(frozen=True)
class Selection:
    """Which decisions are exported, and how a bot's are worded."""

    min_score: float | None = None
    entrant: str | None = None
    invalid: bool = False  # whether an invalid reply is an example too
    brief: bool = False  # whether a bot's examples have the embedded model's prompts


class _Reviewed(NamedTuple):
    """What the expert says of one decision."""

    chances: float | None = None  # before the decision
    cost: float | None = None
    luck: float | None = None  # after the decision
    better: str | None = None  # None if the decision cost next to nothing


class _Decision(NamedTuple):
    step: Step
    earlier: list[Json]  # the player's recaps of earlier turns
    review: _Reviewed


@dataclass(frozen=True)
class _Match:
    """A record, its scores, and its players under the names that its folder gives them."""

    name: str
    folder: Path
    scores: dict[str, float | None]
    players: dict[str, Entrant]
    seats: list[str]  # those whose decisions are exported

    def replay(self) -> Replay:
        return Replay(FileRecord(self.folder))


def export_folders(
    folders: Sequence[Path],
    form: Form,
    to: Path | BinaryIO,
    chosen: Selection,
    warn: Warn,
    on_review: OnReview = unwatched,
) -> None:
    """Writes the export as UTF-8. An existing file is replaced only once the export is whole."""

    def on_empty() -> None:
        if isinstance(to, Path) and to.is_file() and to.stat().st_size:
            raise InputError(f"no decision matches, so {to} is left as it is")
        warn("no decision matches, so none is exported")

    texts = _exported(list(dict.fromkeys(folders)), form, chosen, warn, on_review, on_empty)
    pieces = (text.encode() for text in texts)
    if not isinstance(to, Path):
        to.writelines(pieces)
        return
    if _belongs_to_a_run(to.resolve()):
        problem = "that is a run's or a baseline's own file; choose another"
        raise InputError(f"{option('to', str(to))}: {problem}")
    try:
        write_whole(to, pieces)
    except OSError as error:
        raise InputError(f"{option('to', str(to))}: cannot be written ({error.strerror})") from None


def _belongs_to_a_run(path: Path) -> bool:
    """Whether the path is one of a run's own files, or the warrior that an improvement wrote."""
    folder = path.parent
    # A baseline is a run's summary and table, with no record.
    has_a_run = any((folder / name).exists() for name in (*RUN_FILES, SUMMARY))
    is_in_an_improvement = path.exists() and (folder.parent / IMPROVEMENT_FILE).exists()
    if is_in_an_improvement and folder.name == IMPROVED_FOLDER:
        return True
    return has_a_run and path.name.lower() in _OUR_FILES  # Some file systems ignore case.


def _exported(
    folders: list[Path],
    form: Form,
    chosen: Selection,
    warn: Warn,
    on_review: OnReview,
    on_empty: Callable[[], None],
) -> Iterator[str]:
    _check_selection(form, chosen)
    if form == "markdown":
        return iter([as_markdown(_report_of(folders))])
    for folder in folders:
        if not stored_experiment(folder):
            Replay(FileRecord(folder))  # It raises if there is no record.
    seats = _chosen_seats(_matches_of_all(folders, warn, on_review), chosen)
    if form == "decisions":
        rows = chain.from_iterable(_rows(match, seat) for match, seat in seats)
        return chain([BYTE_ORDER_MARK + as_csv([_COLUMNS])], _noticing_empty(rows, on_empty))
    examples = chain.from_iterable(_examples(match, seat, chosen) for match, seat in seats)
    return _noticing_empty(_as_lines(examples, form, warn), on_empty)


def _check_selection(form: Form, chosen: Selection) -> None:
    if form not in get_args(Form):
        raise InputError(f"the form should be one of {', '.join(get_args(Form))}")
    if chosen.min_score is not None and not 0 <= chosen.min_score <= 1:
        raise InputError(f"{option('min_score')} takes 0 to 1")
    not_applicable = {"markdown": list(vars(chosen)), "decisions": ["invalid", "brief"]}
    defaults = Selection()
    for name in not_applicable.get(form, []):
        if getattr(chosen, name) != getattr(defaults, name):
            raise InputError(f"{option(name)} does not apply to {form}; leave it out")


def _report_of(folders: list[Path]) -> Report:
    if len(folders) > 1:
        return league_report(list(map(Scored.read, folders)))
    folder = folders[0]
    if experiment := shown_experiment(folder):
        scoring = score_stored(experiment, folder)
        result = scoring.summary(stop_reason(folder))
        report = experiment_report(result, scoring.game)
        if not isinstance(result, Evaluation):
            return report
        sources = sources_in_words(Scored(folder.resolve().name, experiment, result))
        return replace(report, notes=[*report.notes, Note(sources, media=Medium.MARKDOWN)])
    replay = Replay(FileRecord(folder))
    talk = talk_table([step.line for step in replay if step.line.said])
    return replace(match_report(replay, replay.result()), evidence=talk)


def _chosen_seats(matches: Iterator[_Match], chosen: Selection) -> Iterator[tuple[_Match, str]]:
    """Each match and seat that the selection includes.

    A comparison's entrant, such as `A: old`, may also be chosen as `A` or as `old`.
    """
    known: dict[str, None] = {}  # the entrants' names, in order
    is_found = False
    for match in matches:
        for seat in match.seats:
            name = match.players[seat].name
            score = match.scores[seat]
            known[name] = None
            if chosen.entrant not in (None, name, *name.split(": ", 1)):
                continue
            is_found = True
            if chosen.min_score is None or (score is not None and score >= chosen.min_score):
                yield match, seat
    if known and not is_found:
        raise InputError(
            f"{option('entrant', chosen.entrant)}: there is only {', '.join(known):.300}"
        )


def _noticing_empty(lines: Iterator[str], on_empty: Callable[[], None]) -> Iterator[str]:
    """Passes the lines on, and calls `on_empty` if there are none."""
    first = next(lines, None)
    if first is None:
        on_empty()
        return
    yield first
    yield from lines


def _matches_of_all(folders: list[Path], warn: Warn, on_review: OnReview) -> Iterator[_Match]:
    """Every folder's matches. With several folders, a match's name begins with its folder's."""
    for folder in folders:
        for match in _matches(folder, warn, on_review):
            if len(folders) > 1:
                yield replace(match, name=Path(shortened(folder), match.name).as_posix())
            else:
                yield match


def _matches(folder: Path, warn: Warn, on_review: OnReview) -> Iterator[_Match]:
    experiment = shown_experiment(folder)
    if not experiment:
        yield _single_match(folder, warn, on_review)
        return
    if NEWER_RUN in experiment.notes:
        warn(NEWER_RUN)
    summary, listed = _scores(experiment, folder, warn, on_review)
    if summary.status != "finished":
        warn(f"{folder} is not finished, so only the rounds that are scored so far are given")
    entrants = {player.id: player for player in experiment.players}
    for match in listed:
        if match.counted:
            yield _match_of_experiment(match, folder, entrants)


def _single_match(folder: Path, warn: Warn, on_review: OnReview) -> _Match:
    if failure := review_match(folder, on_review):
        warn(review_failed(failure))
    replay = Replay(FileRecord(folder)).to_end()
    scores = {seat: each.score for seat, each in replay.result().players.items()}
    players = {player.id: player for player in replay.setup.players}
    return _Match(".", folder, scores, players, replay.setup.scored or list(players))


def _scores(
    experiment: Experiment, folder: Path, warn: Warn, on_review: OnReview
) -> tuple[Summary, list[ListedMatch]]:
    """An experiment's summary and matches, from its index if that is enough."""
    expert = experiment.load_game().expert
    # A quick expert judges each match as it is exported, so only the scores are needed here.
    indexed = None if expert and expert.is_slow else indexed_scores(experiment, folder)
    if indexed:
        summary, listed = indexed
        if all((folder / match.folder).exists() for match in listed):
            return summary, listed
    scoring = score_and_review(experiment, folder, on_review)
    if scoring.review_failure:
        warn(review_failed(scoring.review_failure))
    elif any(row.review and row.review.is_pending for row in scoring.scored):
        warn(f"a bot's decisions have a move_cost only for about the first {WHEN_ASKED:,}")
    return scoring.summary(), listed_matches(scoring)


def _match_of_experiment(match: ListedMatch, folder: Path, entrants: dict[str, Entrant]) -> _Match:
    players: dict[str, Entrant] = {}
    for player in match.players:
        # A puzzle's scripted players are no entrants of the experiment.
        if match.puzzle and not player.is_scored:
            players[player.id] = ScriptEntrant(id=player.name)
        else:
            players[player.id] = entrants[player.name]
    scores = {player.id: player.score for player in match.players}
    seats = [player.id for player in match.players if player.is_scored]
    return _Match(match.folder, folder / match.folder, scores, players, seats)


def _own_decisions(match: _Match, replay: Replay, seat: str) -> list[_Decision]:
    """Each step at which that player decided for itself."""
    game = replay.game
    reviewer = Reviewer.of_moves(replay) if game.expert else None
    judged: dict[int, Judgement] = {}  # by step
    own: list[tuple[Step, list[Json]]] = []
    earlier: list[Json] = []
    for step in replay:
        if reviewer:
            reviewer.add(step)
            if seat in reviewer.judgements:
                judged[step.line.step] = reviewer.judgements[seat]
        if seat not in step.line.decisions:
            continue
        if not replay.setup.scripted(step.line.step, seat):
            own.append((step, earlier))
        recap = game.recap(step.observations[seat], step.line.decisions[seat])
        if recap is not None and game.turns_recalled:
            earlier = [*earlier, recap][1 - DEFAULT_MEMORY :]
    has_luck = bool(game.expert and game.expert.luck)
    reviewed = _reviewed_moves(judged, match.scores[seat], has_luck=has_luck)
    return [
        _Decision(step, recaps, reviewed.get(step.line.step, _Reviewed())) for step, recaps in own
    ]


def _rows(match: _Match, seat: str) -> Iterator[str]:
    """A line of CSV for each of a player's decisions, in the order of `_COLUMNS`."""
    replay = match.replay()
    setup = replay.setup
    player = match.players[seat]
    rivals = [rival.name for other, rival in match.players.items() if other != seat]
    about_match = [match.name, setup.seed, setup.game, json.dumps(setup.settings)]
    about_player = [player.name, player.model_name, varied_in(player), ", ".join(rivals)]
    for step, _, review in _own_decisions(match, replay, seat):
        decision = step.line.decisions[seat]
        answers = step.answers[seat]
        row = [
            *about_match,
            step.line.turn,
            step.line.step,
            *about_player,
            decision.action,
            1 if decision.action else 0,
            "forfeit" if decision.forfeit else decision.invalid,
            len(answers),
            _total([answer.input_tokens for answer in answers]),
            _total([answer.output_tokens for answer in answers]),
            _total([answer.cost_usd for answer in answers]),
            _total([answer.seconds for answer in answers]),
            match.scores[seat],
            *review,
            _said(step, seat),
        ]
        yield as_csv([row])


def _total(figures: list[Any]) -> float | None:
    """The sum, or None if any of the figures is not known."""
    return None if None in figures else sum(figures)


def _said(step: Step, seat: str) -> str:
    """What a player said with its decision, a line for each message."""
    return "\n".join(speech.as_written for speech in step.line.said if speech.player == seat)


def _reviewed_moves(
    judged: dict[int, Judgement], score: float | None, *, has_luck: bool
) -> dict[int, _Reviewed]:
    """What the expert says of one player's moves, by step."""
    # A move is followed by the chances before the next one, and the last move by the score.
    following = [*(each.before for each in judged.values()), score][1:]
    reviewed = {}
    for (number, move), next_chances in zip(judged.items(), following, strict=True):
        cost = round(move.cost, 4)
        luck = None
        if has_luck and next_chances is not None:
            luck = round(next_chances - move.after, 4)
        better = move.better if cost >= _LEAST_COST else None
        reviewed[number] = _Reviewed(round(move.before, 4), cost, luck, better)
    return reviewed


def _examples(match: _Match, seat: str, chosen: Selection) -> Iterator[dict[str, Any]]:
    """A fine-tuning example for each of a player's decisions.

    A player that read no prompt gets the one that a warrior in its place would have.
    """
    replay = match.replay()
    game = replay.game
    player = match.players[seat]
    prompted = as_prompted(player)
    edition: prompts.Edition = "brief" if chosen.brief else "full"
    system = prompted.system if prompted else prompts.rules_text(game, edition=edition)
    label = prompts.shipped_prompt("lead-in.md") if chosen.brief else "Action:"
    keeps_invalid = chosen.invalid and prompted is not None
    for step, earlier, review in _own_decisions(match, replay, seat):
        decision = step.line.decisions[seat]
        if not decision.action and not (keeps_invalid and decision.invalid):
            continue
        answer = step.answers[seat][-1] if step.answers[seat] else None
        if prompted and answer:
            said = split_reasoning(answer.text).answer
            prompt = answer.report
            reply = (prompted.lead_in + said).strip()
            reasoning = answer.reasoning or ""
        else:
            seen = step.observations[seat]
            prompt = prompts.turn_prompt(game, edition, seen, [] if chosen.brief else earlier)
            prompt = prompts.with_talk(prompt, step.heard.get(seat), limit=0)
            reply = f"{label} {decision.action}"
            reasoning = ""
        inner = [each.model_dump() for each in answer.inner] if answer else []
        # No value is null or [], since `datasets` infers a column's type from the first rows.
        yield {
            "messages": [
                {"role": "system", "content": encodable(system)},
                {"role": "user", "content": encodable(prompt)},
                {"role": "assistant", "content": encodable(reply)},
            ],
            "score": _number(match.scores[seat]),
            "entrant": player.name,
            "model": player.model_name or "",
            "match": match.name,
            "seed": replay.setup.seed,
            "turn": step.line.turn,
            "reasoning": reasoning,
            "action": decision.action or "",
            "invalid": decision.invalid or "",
            "chances": _number(review.chances),
            "move_cost": _number(review.cost),
            "better": review.better or "",
            "inner": json.dumps(inner),
            "said": _said(step, seat),
        }


def _number(figure: float | None) -> float:
    return _UNKNOWN if figure is None else float(figure)


def _as_prompt_completion(example: dict[str, Any]) -> dict[str, Any]:
    *prompt, completion = example["messages"]
    rest = {key: value for key, value in example.items() if key != "messages"}
    return {"prompt": prompt, "completion": [completion]} | rest


def _as_lines(examples: Iterator[dict[str, Any]], form: Form, warn: Warn) -> Iterator[str]:
    long_ones = 0
    for example in examples:
        length = sum(len(message["content"]) for message in example["messages"])
        if length > _CHARS_THAT_TRL_KEEPS:
            long_ones += 1
        line = _as_prompt_completion(example) if form == "prompt-completion" else example
        yield json.dumps(line) + "\n"
    if long_ones:
        warn(
            f"{counted(long_ones, 'example')} may pass 1,024 tokens, where TRL cuts off the answer "
            "unless you give it max_length=None"
        )

"""An expert's judgements of one match. They are worked out once, and kept beside its record."""

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel, ValidationError

from robotwars_agents.errors import Stop
from robotwars_agents.games.experts.expert import Analysis
from robotwars_agents.games.protocol import AnyGame, Decision, Json
from robotwars_agents.games.stepper import Stepper, bot_chance
from robotwars_agents.match.lines import Setup
from robotwars_agents.match.record import FileRecord, Record
from robotwars_agents.match.replay import Replay
from robotwars_agents.players.expert_processes import CORES, analysis_of, decision_of
from robotwars_agents.review.judgement import Judgement, Move, losing_step

_RIVALS_MOVES_IN_A_LINE = 4
_MOST_STEPS_IN_A_LINE = 12


class KeptReview(BaseModel):
    """What `review.json` holds. The dicts are by player."""

    expert: str
    match: str  # the id in its record
    steps: int = 0  # how many it covers. A match may since have been resumed.
    judgements: dict[str, dict[int, Judgement]] = {}  # then by step
    punishments: dict[str, list[Move]] = {}  # how the expert would go on from its losing move


class DecisionsReviewed(NamedTuple):
    """How far a review has come."""

    done: int
    total: int


OnReview = Callable[[DecisionsReviewed], None]


def unwatched(progress: DecisionsReviewed) -> None:
    """The `OnReview` of a caller that shows no progress."""


class _Decision(NamedTuple):
    player: str
    step: int
    observation: Json
    action: str | None


def is_judged(setup: Setup, game: AnyGame) -> bool:
    """Whether an expert judges this match's moves.

    It never judges a puzzle's, where a move's cost in an average match would mean nothing.
    """
    return bool(game.expert and game.expert.can_judge(len(setup.players)) and not setup.puzzle)


def is_slow_to_judge(setup: Setup, game: AnyGame) -> bool:
    """Whether the match is judged by `review_record`, and not while it is read."""
    return is_judged(setup, game) and bool(game.expert and game.expert.is_slow)


def judged_players(setup: Setup) -> list[str]:
    """The players whose moves are judged. In an evaluation, the opponents are left out."""
    return setup.scored or [player.id for player in setup.players]


def kept_review(replay: Replay) -> KeptReview | None:
    """A slow expert's review of the match. A quick one's leaves out too much for findings."""
    expert = replay.game.expert
    return kept_judgements(replay) if expert and expert.is_slow else None


def kept_judgements(replay: Replay) -> KeptReview | None:
    """What is kept of the match's moves, unless that is damaged or by another expert."""
    expert = replay.game.expert
    text = replay.record.read_review()
    if not (expert and text):
        return None
    try:
        kept = KeptReview.model_validate_json(text)
    except ValidationError:
        return None
    return kept if (kept.expert, kept.match) == (expert.name, replay.setup.id) else None


def review_match(folder: Path, on_review: OnReview = unwatched) -> str | None:
    """Reviews one match, if it needs that. It gives the reason if that fails."""
    replay = Replay(FileRecord(folder))
    if not is_slow_to_judge(replay.setup, replay.game):
        return None
    players = judged_players(replay.setup)
    total = sum(player in players for step in replay for player in step.line.decisions)
    counts = iter(range(1, total + 1))

    def on_decision() -> None:
        on_review(DecisionsReviewed(next(counts, total), total))

    try:
        review_record(replay.record, on_decision)
    except Stop as failure:
        return str(failure)
    return None


def review_record(record: Record, on_decision: Callable[[], None]) -> None:
    """Judges the decisions that have no judgement yet, and keeps the result. Raises Stop.

    `on_decision` is called after each, and may raise to end the work.
    """
    replay = Replay(record)
    game = replay.game
    setup = replay.setup
    assert game.expert
    kept = kept_review(replay) or KeptReview(expert=game.expert.name, match=setup.id)
    players = judged_players(setup)
    decisions = []
    positions = {}  # after each step
    for step in replay:
        positions[step.line.step] = replay.position
        for player, made in step.line.decisions.items():
            if player in players and not made.forfeit and step.line.step > kept.steps:
                seen = step.observations[player]
                decisions.append(_Decision(player, step.line.step, seen, made.action))
    if kept.steps == replay.steps:
        return
    for decision, analysis in zip(decisions, _analyses(game, decisions), strict=True):
        kept.judgements.setdefault(decision.player, {})[decision.step] = Judgement.of(analysis)
        on_decision()
    ranks = replay.outcome.ranks if replay.outcome else {}
    for player, judgements in kept.judgements.items():
        if ranks.get(player, 1) <= 1:
            continue
        if losing := losing_step(judgements):
            after = Stepper(game, positions[losing], setup.seed)
            kept.punishments[player] = _experts_line(after, player)
    kept.steps = replay.steps
    record.write_review(kept.model_dump_json().encode())


def _analyses(game: AnyGame, decisions: list[_Decision]) -> Iterator[Analysis]:
    """The expert's analysis of each decision, in order.

    Only a few are asked for at once, so that a bot in play never has long to wait.
    """
    asked: deque[Future[Analysis]] = deque()
    for decision in decisions:
        asked.append(analysis_of(game, decision.observation, decision.action))
        if len(asked) > 2 * CORES:
            yield asked.popleft().result()
    for analysis in asked:
        yield analysis.result()


def _experts_line(match: Stepper, loser: str) -> list[Move]:
    """The expert plays on for everyone, until the loser's rivals have had a few moves."""
    line: list[Move] = []
    while match.to_act and match.steps < _MOST_STEPS_IN_A_LINE:
        rivals_moves = [move for move in line if move.player != loser]
        if len(rivals_moves) >= _RIVALS_MOVES_IN_A_LINE:
            break
        decisions = {}
        for player, seen in match.observations().items():
            chance = bot_chance(match.seed, player, match.steps)
            action = decision_of(match.game, "expert", seen, chance).result()
            decisions[player] = Decision(action)
            line.append(Move(player, action))
        match.step(decisions)
    return line

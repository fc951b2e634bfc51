"""One seat's decisions, as rows of a table or as examples for fine-tuning."""

import json
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from robotwars_agents.errors import Warn
from robotwars_agents.files.spreadsheet import as_csv
from robotwars_agents.files.text import counted, encodable
from robotwars_agents.games.grammar.reasoning import split_reasoning
from robotwars_agents.games.protocol import Json
from robotwars_agents.match.replay import Replay
from robotwars_agents.match.state import Step
from robotwars_agents.players.grid import varied_in
from robotwars_agents.players.prompted import as_prompted
from robotwars_agents.players.texts import prompts
from robotwars_agents.players.warrior import DEFAULT_MEMORY
from robotwars_agents.report.export.selection import ExportedMatch, Selection
from robotwars_agents.review.judgement import Judgement
from robotwars_agents.review.review import Reviewer

Form = Literal["decisions", "chat", "prompt-completion", "markdown"]

COLUMNS = (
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


def _own_decisions(match: ExportedMatch, replay: Replay, seat: str) -> list[_Decision]:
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


def rows_of(match: ExportedMatch, seat: str) -> Iterator[str]:
    """A line of CSV for each of a player's decisions, in the order of `COLUMNS`."""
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


def examples_of(match: ExportedMatch, seat: str, chosen: Selection) -> Iterator[dict[str, Any]]:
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


def as_json_lines(examples: Iterator[dict[str, Any]], form: Form, warn: Warn) -> Iterator[str]:
    """The examples as lines of JSON. It warns of any that a trainer would cut off."""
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

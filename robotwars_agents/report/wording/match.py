"""Words the result of one match."""

from collections.abc import Sequence

from robotwars_agents.experiment.scoring.summary import Summary
from robotwars_agents.files.paths import shareable
from robotwars_agents.files.text import dollars
from robotwars_agents.games.protocol import AnyGame
from robotwars_agents.match.lines import Stepped
from robotwars_agents.match.result import Result
from robotwars_agents.match.state import MatchState
from robotwars_agents.report.blocks import (
    EVERYWHERE,
    Block,
    Medium,
    Note,
    Report,
    Table,
    cells,
    number,
)
from robotwars_agents.report.wording import scorecards as tables

_SETTINGS_LISTED = 6  # Of a game with more, only the changed settings are listed.


def match_report(state: MatchState, result: Result) -> Report:
    """How a match ended, and its standings."""
    score_heading = "Payoff" if state.outcome and state.outcome.payoffs else "Score"
    when = f"after turn {result.turns}" if result.turns else "before turn 1 was played"
    stopped = f"Stopped {when}, unscored."
    answer = [
        Note([state.outcome.summary if state.outcome else stopped], media=EVERYWHERE),
        _standings(result, score_heading),
        _standings_for_markdown(state, result, score_heading),
    ]
    played = Note([conditions(state.game, result.seed)], media=Medium.MARKDOWN)
    return Report(answer, notes=[*stop_note(result), Note(result.notes, media=EVERYWHERE), played])


def _standings(result: Result, score_heading: str) -> Table:
    rows = []
    for name, standing in result.players.items():
        tokens_in, tokens_out = tables.tokens(standing)
        row = cells(
            number(standing.rank, "d"),
            name,
            number(standing.score),
            number(standing.decisions, ","),
            number(standing.invalid, ","),
            number(tokens_in, ","),
            number(tokens_out, ","),
            dollars(standing.cost_usd),
        )
        rows.append(row)
    headings = cells(
        "Rank", "Player", score_heading, "Decisions", "Invalid", "Tokens in", "Tokens out", "Cost"
    )
    return Table("Standings", headings, rows, text_columns=2)


def _standings_for_markdown(state: MatchState, result: Result, score_heading: str) -> Table:
    models = {player.id: player.model_name or "-" for player in state.setup.players}
    rows = [
        cells(
            number(standing.rank, "d"),
            name,
            models[name],
            number(standing.score),
            dollars(standing.cost_usd),
        )
        for name, standing in result.players.items()
    ]
    headings = cells("Rank", "Player", "Model", score_heading, "Cost")
    return Table("Standings", headings, rows, media=Medium.MARKDOWN)


def talk_table(steps: Sequence[Stepped]) -> list[Block]:
    """All that was said in these steps, for Markdown."""
    rows = [cells(str(step.turn), speech.in_words) for step in steps for speech in step.said]
    table = Table(
        "Talk", cells("Turn", "Said"), rows, text_columns=2, look="wide", media=Medium.MARKDOWN
    )
    return [table] if rows else []


def stop_note(result: Result | Summary) -> list[Block]:
    """Why a run stopped, for Markdown. A terminal and a page say that with the way to resume."""
    stopped = [f"Stopped: {shareable(result.reason)}."] if result.reason else []
    return [Note(stopped, media=Medium.MARKDOWN)]


def conditions(game: AnyGame, seed: int) -> str:
    """A game's settings and the seed. If it has many settings, only those that were changed."""
    settings = game.settings.model_dump(mode="json")
    usual = game.Settings().model_dump(mode="json")
    is_few = len(usual) <= _SETTINGS_LISTED
    shown = (
        f"{key} {value}" for key, value in settings.items() if is_few or value != usual.get(key)
    )
    return f"{game.name}: {', '.join(shown) or 'the standard settings'}; seed {seed}."

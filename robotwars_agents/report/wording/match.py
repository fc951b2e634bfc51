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

_SETTINGS_LISTED = 6


def match_report(state: MatchState, result: Result) -> Report:
    """How a match ended, and its standings."""
    models = {player.id: player.model_name or "-" for player in state.setup.players}
    counts, costs = [], []
    for name, each in result.players.items():
        rank, score, cost = number(each.rank, "d"), number(each.score), dollars(each.cost_usd)
        totals = each.decisions, each.invalid, *tables.tokens(each)
        counts.append(cells(rank, name, score, *(number(total, ",") for total in totals), cost))
        costs.append(cells(rank, name, models[name], score, cost))
    totals_headings = "Decisions", "Invalid", "Tokens in", "Tokens out"
    score_is = "Payoff" if state.outcome and state.outcome.payoffs else "Score"
    headings = cells("Rank", "Player", score_is, *totals_headings, "Cost")
    stopped = f"Stopped after turn {result.turns}, unscored."
    answer = [
        Note([state.outcome.summary if state.outcome else stopped], media=EVERYWHERE),
        Table("Standings", headings, counts, text_columns=2),
        Table(
            "Standings",
            cells("Rank", "Player", "Model", score_is, "Cost"),
            costs,
            media=Medium.MARKDOWN,
        ),
    ]
    played = Note([conditions(state.game, result.seed)], media=Medium.MARKDOWN)
    return Report(answer, notes=[*stop_note(result), Note(result.notes, media=EVERYWHERE), played])


def talk_table(steps: Sequence[Stepped]) -> list[Block]:
    """All that was said in these steps, for Markdown."""
    rows = [cells(str(step.turn), speech.in_words) for step in steps for speech in step.said]
    table = Table(
        "Talk", cells("Turn", "Said"), rows, text_columns=2, look="wide", media=Medium.MARKDOWN
    )
    return [table] if rows else []


def stop_note(result: Result | Summary) -> list[Block]:
    """A terminal and a page say this apart from the report, with the way to resume."""
    stopped = [f"Stopped: {shareable(result.reason)}."] if result.reason else []
    return [Note(stopped, media=Medium.MARKDOWN)]


def conditions(game: AnyGame, seed: int) -> str:
    """A game's settings and the seed. If it has many settings, only those that were changed."""
    settings, usual = (each.model_dump(mode="json") for each in (game.settings, game.Settings()))
    is_few = len(usual) <= _SETTINGS_LISTED
    shown = (
        f"{key} {value}" for key, value in settings.items() if is_few or value != usual.get(key)
    )
    return f"{game.name}: {', '.join(shown) or 'the standard settings'}; seed {seed}."

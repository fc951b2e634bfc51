"""Words several evaluations as one table, with all that a reader needs to trust it."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace

from robotwars_agents.errors import command
from robotwars_agents.experiment.differences import sent_with
from robotwars_agents.experiment.schedule import Schedule
from robotwars_agents.experiment.scoring.comparison import Comparison
from robotwars_agents.experiment.scoring.leaderboard import Evaluation, Placing
from robotwars_agents.experiment.scoring.league import League, league_of, merged_notes
from robotwars_agents.experiment.scoring.scorecard import Scorecard
from robotwars_agents.experiment.spec import Experiment
from robotwars_agents.experiment.statistics.ladder import TOP
from robotwars_agents.files.text import counted, dollars, listed
from robotwars_agents.models.config.params import flattened
from robotwars_agents.players.prompted import as_prompted
from robotwars_agents.report.blocks import (
    EVERYWHERE,
    Cell,
    Headline,
    Medium,
    Note,
    Report,
    Table,
    cells,
    number,
    span,
)
from robotwars_agents.report.league_columns import (
    Entry,
    Scored,
    columns_of,
    entries_in,
)
from robotwars_agents.report.wording.ladder import WHAT_A_LEVEL_IS, level_text, level_with_interval
from robotwars_agents.report.wording.match import conditions
from robotwars_agents.report.wording.results import (
    against_baseline,
    doubt_in_words,
    experiment_report,
    out_of_range,
    reuse_in_words,
    totals_in_words,
)
from robotwars_agents.report.wording.ties import is_apart, ties_in_words


def league_report(evaluations: Sequence[Scored]) -> Report:
    """A report on several evaluations, with a row for each entrant and a column for each suite."""
    columns = columns_of(evaluations)
    rows = _entrant_rows(columns)
    headline = f"{counted(len(rows), 'entrant')} on {counted(len(columns), 'suite')}."
    too_lucky = dict.fromkeys(name for each in evaluations for name in each.result.too_lucky)
    if too_lucky:
        headline += f" {doubt_in_words(list(too_lucky))}"
    how_to_read = list(_how_to_read(evaluations))
    scores = replace(_scores_table(columns, rows), note=" ".join(how_to_read))
    notes = merged_notes({each.name: _caveats(each) for each in evaluations})
    whole = league_of([each.result for each in evaluations], None)
    return Report(
        answer=[Headline(headline, [_outcome(title, each) for title, each in columns.items()])],
        evidence=[scores, _entrants_table(columns), _suites_table(columns)],
        notes=[Note(how_to_read, media=~Medium.PAGE), Note(notes, media=EVERYWHERE)],
        title="Results",
        conditions=[totals_in_words(whole)],
    )


def left_out_of_the_table(names: Sequence[str]) -> str:
    """Says that these runs, which were named with others, have no scores in the table."""
    verb = "is" if len(names) == 1 else "are"
    return f"Only evaluations share a table of scores, so {listed(names)} {verb} only in the list."


def plan_report(
    result: League | Evaluation | Comparison, experiments: Sequence[Experiment]
) -> Report:
    """What a terminal shows after play. For a league, that is the scores and where the rest is."""
    if not isinstance(result, League):
        return experiment_report(result, experiments[0].load_game())
    suites = zip(experiments, result.suites.values(), strict=True)
    report = league_report([Scored(each.suite, each, own) for each, own in suites])
    more = f"For each suite's own report, and the settings: {command('view', result.out)}"
    return replace(report, evidence=report.evidence[:1], notes=[*report.notes, Note([more])])


def _outcome(title: str, column: list[Scored]) -> str:
    """What one column shows: who leads, and which entrants it cannot tell apart."""
    entries = [each for each in entries_in(column) if each.card.matches]
    if not entries:
        return f"{title}: No match has been scored."
    best = _figure(entries[0].card)
    leaders = [each.name for each in entries if _figure(each.card) == best]
    lead = f"{leaders[0]} is highest."
    if len(entries) == 1:
        lead = f"{leaders[0]} is the only entrant."
    elif len(leaders) > 1:
        lead = f"{len(leaders)} entrants share the top."
    names = [each.name for each in entries]
    ties = ties_in_words(names, lambda i, j: _are_apart(entries[i], entries[j]))
    return " ".join([f"{title}:", lead, *ties])


def _figure(card: Scorecard) -> str:
    return level_text(card) if card.rungs else number(card.score)


def _are_apart(higher: Entry, lower: Entry) -> bool:
    """Whether one is surely above the other. Across folders, their intervals must not meet."""
    if higher.scored is lower.scored:
        return is_apart(higher.card, lower.card)
    low, _ = higher.card.level_interval or higher.card.interval
    _, high = lower.card.level_interval or lower.card.interval
    return low > high


def _scores_table(columns: dict[str, list[Scored]], entrants: list[list[Cell]]) -> Table:
    headings = cells("Entrant", "Model", *columns)
    rows = [*entrants, *_rows_for_scale(columns)]
    text_columns = 2
    if all(name.text == model.text for name, model, *_ in entrants):  # They are bare models.
        text_columns = 1
        for row in headings, *rows:
            del row[1]
    return Table("Scores", headings, rows, text_columns, look="wide", media=EVERYWHERE)


def _entrant_rows(columns: dict[str, list[Scored]]) -> list[list[Cell]]:
    by_entrant: dict[tuple[str, str], dict[str, Placing]] = {}  # and then by column
    for title, column in columns.items():
        for entry in entries_in(column):
            name = entry.name
            model = entry.card.model or "-"
            while title in by_entrant.get((name, model), ()):  # Even the folders share a name.
                name += "'"
            by_entrant.setdefault((name, model), {})[title] = entry.card
    return [
        [Cell(name), Cell(model), *(_score(cards.get(title)) for title in columns)]
        for (name, model), cards in by_entrant.items()
    ]


def _rows_for_scale(columns: dict[str, list[Scored]]) -> list[list[Cell]]:
    """A row for each known bot, with what it scores against the same opponents."""
    marks = [_marks(column) for column in columns.values()]
    # A game's references go from its weakest bot to its strongest.
    bots = dict.fromkeys(bot for each in sorted(marks, key=len, reverse=True) for bot in each)
    rows = []
    for bot in reversed(bots):
        texts = [f"bot:{bot} (for scale)", "-", *(each.get(bot, "-") for each in marks)]
        rows.append([Cell(text, "faint") for text in texts])
    return rows


def _marks(column: list[Scored]) -> dict[str, str]:
    longest = max(column, key=lambda each: each.result.matches / len(each.result.leaderboard))
    if longest.experiment.is_ladder:
        return {"expert": f"level {TOP}"}
    return {bot: number(score) for bot, score in longest.result.references.items()}


def _how_to_read(evaluations: Sequence[Scored]) -> Iterator[str]:
    by_score = [each for each in evaluations if not each.experiment.is_ladder]
    by_matches = [each for each in by_score if not each.experiment.puzzles]
    if by_matches:
        yield _what_a_score_is(by_matches)
    if len(by_matches) < len(by_score):
        yield "On puzzles, a score is the share that were answered correctly."
    if len(by_score) < len(evaluations):
        yield WHAT_A_LEVEL_IS
    yield "Each figure has its 95% interval in brackets. Compare figures only within a column."


def _what_a_score_is(evaluations: Sequence[Scored]) -> str:
    paying = [each for each in evaluations if each.experiment.load_game().has_payoffs]
    what = "the share of opponents outranked"
    if len(paying) == len(evaluations):
        what = "the mean payoff"
    elif paying:
        games = dict.fromkeys(each.experiment.game for each in paying)
        what = f"the mean payoff in {listed(games)}, and elsewhere {what}"
    luck_free = dict.fromkeys(each.suite for each in evaluations if each.experiment.measures_luck)
    luck = f" On {listed(luck_free)}, luck is taken out of it." if luck_free else ""
    return f"A score is {what}.{luck}"


def sources_in_words(scored: Scored) -> list[str]:
    """What one evaluation's entrants and suite were, as sentences to put under its table."""
    columns = {scored.suite: [scored]}
    lines = []
    for table in _entrants_table(columns), _suites_table(columns):
        for name, *facts in table.rows:
            pairs = zip(table.headings[1:], facts, strict=True)
            said = (
                f"{label.text.lower()}: {cell.text}" for label, cell in pairs if cell.text != "-"
            )
            lines.append(f"{name.text} ({'; '.join(said)}).")
    return lines


def _score(card: Scorecard | None) -> Cell:
    if not (card and card.matches):
        return Cell("-", "faint")
    if card.rungs:
        return Cell(level_with_interval(card))
    return Cell(f"{number(card.score)} ({span(card.interval)})")


def _entrants_table(columns: dict[str, list[Scored]]) -> Table:
    rows = []
    for title, column in columns.items():
        for name, scored, card in entries_in(column):
            has_tokens = bool(card.input_tokens)
            row = cells(
                name,
                title,
                ", ".join(card.snapshots) or "-",
                _settings(scored, card),
                f"{card.matches:,}",
                number(card.input_tokens, ",") if has_tokens else "-",
                number(card.output_tokens, ",") if has_tokens else "-",
                number(card.reasoning_tokens, ","),
                number(card.seconds_per_reply),
                dollars(card.cost_usd),
            )
            rows.append(row)
    headings = cells(
        "Entrant",
        "Suite",
        "Snapshot",
        "Settings",
        "Matches",
        "Tokens in",
        "Tokens out",
        "Of those, reasoning",
        "Seconds a reply",
        "Cost",
    )
    return Table(
        "What each was played with", headings, rows, text_columns=4, look="wide", media=EVERYWHERE
    )


def _settings(scored: Scored, card: Scorecard) -> str:
    player = next(each.player for each in scored.experiment.entrants if each.player.id == card.id)
    warrior = as_prompted(player)
    if not warrior:
        return "-"
    settings = dict(flattened(sent_with(warrior)))
    for key in ("memory", "notes", "talk", "version"):
        if value := getattr(warrior, key):
            settings[key] = value
    said = [
        f"{key} {value if isinstance(value, str) else json.dumps(value)}"
        for key, value in settings.items()
    ]
    return ", ".join([*said, f"{warrior.edition} prompt"])


def _suites_table(columns: dict[str, list[Scored]]) -> Table:
    rows = []
    for title, column in columns.items():
        experiment = column[0].experiment
        dates = sorted(date for each in column for date in each.result.dates)
        releases = sorted({release for each in column for release in each.result.releases})
        game = f"rules {experiment.game_source or experiment.game_version}"
        versions = (
            f"{game}, grammar {experiment.grammar_version}, prompts {experiment.prompt_version}"
        )
        measures = sorted({each.experiment.value_function or "" for each in column})
        retries = "once if unreadable" if experiment.reask is None else f"{experiment.reask} times"
        rows.append(
            cells(
                title,
                conditions(experiment.load_game(), experiment.seed).removesuffix("."),
                versions,
                retries,
                f"taken out ({', '.join(measures)})" if experiment.measures_luck else "left in",
                " to ".join(dict.fromkeys(dates[:1] + dates[-1:])) or "-",
                ", ".join(releases) or experiment.release,
            )
        )
    headings = cells(
        "Suite", "Game", "Versions", "Asked again", "Luck", "Played", "robotwars-agents"
    )
    return Table(
        "The suites", headings, rows, text_columns=len(headings), look="wide", media=EVERYWHERE
    )


def _caveats(scored: Scored) -> list[str]:
    result = scored.result
    caveats = [*against_baseline(result), *result.notes, *reuse_in_words(result)]
    if not scored.experiment.is_ladder:  # There the table has levels, and no scores.
        caveats += out_of_range(result.leaderboard)
    if result.status == "stopped":
        schedule = Schedule(scored.experiment)
        played = result.leaderboard[0].matches
        noun = "puzzle" if scored.experiment.puzzles else "match"
        planned = counted(schedule.matches_each(schedule.round_count), noun)
        caveats.append(f"So far, each entrant is scored on {played:,} of its {planned}.")
    return caveats

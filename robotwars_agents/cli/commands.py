"""The commands. Each imports its work only when it runs, which keeps --help quick."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from robotwars_agents.cli import options as o
from robotwars_agents.cli.groups import LIMITS, MATCH, PLAY, SHOW, STAFF, takes
from robotwars_agents.errors import InputError

app = typer.Typer(
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"rwars-agents {version('robotwars-agents')}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Language-model agents play RobotWars, so you can learn which agent is better."""


@app.command(context_settings={"allow_extra_args": True})
@takes(PLAY | SHOW)
def run(
    context: typer.Context,
    warriors: o.Warriors = None,
    bots: o.Bots = None,
    out: o.Out = None,
    json: o.Json = False,
) -> int:
    """Play one match."""
    _refuse_strays(context)
    from robotwars_agents.cli import flags, playing

    plan = flags.plan(warriors, context.params)
    return playing.run(plan, flags.limits(context.params), out, flags.show(context.params))


@app.command("eval", context_settings={"allow_extra_args": True})
@takes(PLAY | STAFF)
def evaluate(
    context: typer.Context,
    suite: o.Suite = None,
    warriors: o.Warriors = None,
    bots: o.Bots = None,
    matches: o.Matches = None,
    against: o.Against = None,
    fail_under: o.FailUnder = None,
    dry_run: o.DryRun = False,
    out: o.Out = None,
    json: o.Json = False,
) -> int:
    """Score warriors over many matches. Settings and the seed default to the suite's."""
    _refuse_strays(context)
    from robotwars_agents.cli import evaluating, flags
    from robotwars_agents.evaluation.suite import load_suite

    chosen = load_suite(suite, context.params["game"])
    planner = flags.planner(warriors, context.params, chosen)
    design = planner.evaluation(chosen, matches, fail_under)
    return evaluating.start(
        design, planner.plan.listed, out, dry_run, flags.staff(context.params), json
    )


@app.command()
@takes(PLAY | STAFF)
def ab(
    context: typer.Context,
    a: Annotated[str, typer.Argument(metavar="A", help="An entrant, such as old.md.")],
    b: Annotated[str, typer.Argument(metavar="B", help="The entrant to compare with it.")],
    against: o.Against = None,
    rules_b: o.RulesB = None,
    margin: o.Margin = None,
    max_pairs: o.MaxPairs = None,
    fail_if_worse: o.FailIfWorse = False,
    dry_run: o.DryRun = False,
    out: o.Out = None,
    json: o.Json = False,
) -> int:
    """Say which of two entrants is better, and by how much."""
    from robotwars_agents.cli import evaluating, flags

    planner = flags.planner(None, context.params)
    design = planner.comparison(a, b, rules_b, out, max_pairs, margin, fail_if_worse)
    return evaluating.start(
        design, planner.plan.listed, out, dry_run, flags.staff(context.params), json
    )


@app.command()
@takes(MATCH)
def check(
    context: typer.Context,
    entrants: Annotated[
        list[str] | None, typer.Argument(metavar="ENTRANT", help=o.ENTRANT, show_default=False)
    ] = None,
    warriors: o.Warriors = None,
    bots: o.Bots = None,
    show: Annotated[bool, typer.Option("--show", help="Print each first prompt.")] = False,
) -> int:
    """Validate warriors, without calling a model."""
    from robotwars_agents.cli import checking, flags

    return checking.check(flags.plan([*(entrants or ()), *(warriors or ())], context.params), show)


@app.command()
@takes(LIMITS | SHOW | STAFF)
def resume(
    context: typer.Context,
    folder: o.Folder,
    bots: o.Bots = None,
    models: o.Models = None,
    json: o.Json = False,
) -> int:
    """Carry on what was stopped.

    A limit that is left out keeps its last value, not its default. --workers and --cluster are
    for an evaluation or a comparison, and the flags for the display for a single match.
    """
    from robotwars_agents.cli import flags

    folder, limits = flags.record_folder(folder), flags.limits(context.params)
    if flags.holds_evaluation(folder):
        from robotwars_agents.cli import evaluating

        _refuse(context, SHOW, "a single match")
        return evaluating.resume(
            folder, limits, models, bots or [], flags.staff(context.params), json
        )
    _refuse(context, STAFF, "an evaluation or a comparison")
    from robotwars_agents.cli import playing

    return playing.resume(folder, limits, models, bots or [], flags.show(context.params))


@app.command()
def replay(folder: o.Folder, json: o.Json = False) -> int:
    """Play a record back, and fail if any turn differs."""
    from robotwars_agents.cli import flags, replaying

    if flags.holds_evaluation(folder := flags.record_folder(folder)):
        from robotwars_agents.cli import evaluating

        return evaluating.replay(folder, json)
    return replaying.replay(folder, json)


@app.command()
def view(
    folder: o.Folder,
    html: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write one file to share instead.")
    ] = None,
    port: Annotated[
        int, typer.Option(metavar="N", help="Default: any free one.", show_default=False)
    ] = 0,
) -> int:
    """Open a match or a report in the browser."""
    from robotwars_agents.cli import flags, viewing

    return viewing.view(flags.record_folder(folder), html, port)


@app.command()
def referee(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="JSON lines; - is standard input.")],
    game: o.Game = None,
) -> None:
    """Settle positions: one JSON line in, one out."""
    from robotwars_agents.cli import refereeing

    refereeing.referee(file, game)


def _refuse(context: typer.Context, group: Iterable[str], use: str) -> None:
    for name in group:
        if context.params[name] is not None and context.params[name] is not False:
            raise InputError(f"--{name.replace('_', '-')} is only for {use}")


def _refuse_strays(context: typer.Context) -> None:
    if context.args:  # Most often what a shell made of `-w warriors/*.md`.
        raise InputError(f"{context.args[0]}: put -w before each entrant, or name their folder")

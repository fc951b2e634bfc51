"""The commands. Each imports its work only when it runs, which keeps --help quick."""

from pathlib import Path
from typing import Annotated

import typer

from robotwars_agents.cli import options as o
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
def run(
    context: typer.Context,
    warriors: o.Warriors = None,
    model: o.Model = None,
    models: o.Models = None,
    rules: o.Rules = None,
    game: o.Game = None,
    width: o.Width = None,
    height: o.Height = None,
    size: o.Size = None,
    life: o.Life = None,
    max_turns: o.MaxTurns = None,
    set_: o.Set = None,
    seed: o.Seed = None,
    reask: o.Reask = 0,
    timeout: o.Timeout = None,
    on_timeout: o.OnLate = None,
    retry_for: o.RetryFor = None,
    concurrency: o.Concurrency = None,
    max_cost: o.MaxCost = None,
    max_calls: o.MaxCalls = None,
    out: o.Out = None,
    json: o.Json = False,
) -> int:
    """Play one match."""
    if context.args:
        raise InputError(f"{context.args[0]}: put -w before each entrant, or name their folder")
    from robotwars_agents.cli import flags, playing

    return playing.run(
        flags.plan(warriors, context.params), flags.limits(context.params), out, json
    )


@app.command()
def check(
    context: typer.Context,
    entrants: Annotated[
        list[str] | None, typer.Argument(metavar="ENTRANT...", help=o.ENTRANT, show_default=False)
    ] = None,
    show: Annotated[bool, typer.Option("--show", help="Print each first prompt.")] = False,
    model: o.Model = None,
    models: o.Models = None,
    rules: o.Rules = None,
    game: o.Game = None,
    width: o.Width = None,
    height: o.Height = None,
    size: o.Size = None,
    life: o.Life = None,
    max_turns: o.MaxTurns = None,
    set_: o.Set = None,
    seed: o.Seed = None,
) -> int:
    """Validate warriors, without calling a model."""
    from robotwars_agents.cli import checking, flags

    return checking.check(flags.plan(entrants, context.params), show)


@app.command()
def resume(
    context: typer.Context,
    folder: o.Folder,
    models: o.Models = None,
    timeout: o.Timeout = None,
    on_timeout: o.OnLate = None,
    retry_for: o.RetryFor = None,
    concurrency: o.Concurrency = None,
    max_cost: o.MaxCost = None,
    max_calls: o.MaxCalls = None,
    json: o.Json = False,
) -> int:
    """Carry on a stopped match. A flag left out keeps its last value."""
    from robotwars_agents.cli import flags, playing

    return playing.resume(flags.match_folder(folder), flags.limits(context.params), models, json)


@app.command()
def replay(folder: o.Folder, json: o.Json = False) -> int:
    """Play a record back, and fail if any turn differs."""
    from robotwars_agents.cli import flags, replaying

    return replaying.replay(flags.match_folder(folder), json)


@app.command()
def referee(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="JSON lines; - is standard input.")],
    game: o.Game = None,
) -> None:
    """Settle positions: one JSON line in, one out."""
    from robotwars_agents.cli import refereeing

    refereeing.referee(file, game)

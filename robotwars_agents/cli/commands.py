"""The commands. Each imports its work only when it runs, which keeps --help quick."""

import sys
from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from typer.core import TyperGroup

from robotwars_agents.cli import flag_groups as groups
from robotwars_agents.cli.flag_groups import takes
from robotwars_agents.cli.output import warn
from robotwars_agents.errors import InputError

_RECORD_FILES = "match.jsonl", "evaluation.jsonl", "improvement.jsonl", "league.jsonl"
_COMMANDS_BY_TASK = {
    "Start": ("init", "check"),
    "Play": ("run", "resume"),
    "Compare": ("eval", "ab"),
    "Explain and improve": ("view", "explain", "improve"),
    "Share and connect": ("export", "mcp"),
    "Verify": ("replay", "referee"),
}


class _GroupedHelp(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, self.commands))
        for task, names in _COMMANDS_BY_TASK.items():
            with formatter.section(task):
                rows = [
                    (name.ljust(width), self.commands[name].get_short_help_str(90))
                    for name in names
                ]
                formatter.write_dl(rows)


app = typer.Typer(
    cls=_GroupedHelp,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)


def _argument(metavar: str, text: str, **more: Any) -> Any:
    return typer.Argument(metavar=metavar, help=text, show_default=False, **more)


def _record_folder(path: Path) -> Path:
    """The folder that was meant, even if the record inside it was named."""
    is_record = path.name in _RECORD_FILES
    return path.parent if is_record else path


_FOLDER_HELP = "The output folder of one run."
_SUITE_HELP = (
    "A YAML file, or the name of a shipped suite. Several share one cap and one table. "
    "Default: 16 matches of hard, or the game's own."
)
_Folder = Annotated[Path, _argument("DIR", _FOLDER_HELP, callback=_record_folder)]
_Suites = Annotated[list[str] | None, _argument("[SUITE]...", _SUITE_HELP)]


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


@app.command()
def init(
    folder: Annotated[Path, _argument("[DIR]", "Default: the working folder.")] = Path(),
) -> int:
    """Write a project to start from. Nothing is overwritten."""
    from robotwars_agents.cli import project

    return project.init(folder)


@app.command(context_settings={"allow_extra_args": True})
@takes(groups.RUN)
def run(context: typer.Context, **flags: Any) -> int:
    """Play one match."""
    _refuse_extra_arguments(context)
    from robotwars_agents.cli import running

    return running.play(flags)


@app.command("eval")
@takes(groups.EVALUATE)
def evaluate(suites: _Suites = None, **flags: Any) -> int:
    """Score warriors over many matches. Settings and the seed default to the suite's."""
    from robotwars_agents.cli import running

    if flags["add"] and not flags["warriors"]:  # As in `eval --add new.md`.
        flags["warriors"] = suites
    elif suites:
        flags["suite"] = suites if len(suites) > 1 else suites[0]
    return running.evaluate(flags)


@app.command()
@takes(groups.COMPARE)
def ab(
    a: Annotated[str, typer.Argument(metavar="A", help="An entrant, such as old.md.")],
    b: Annotated[str, typer.Argument(metavar="B", help="The entrant to compare with it.")],
    **flags: Any,
) -> int:
    """Say which of two entrants is better, and by how much."""
    from robotwars_agents.cli import running

    return running.compare(a, b, flags)


@app.command()
@takes(groups.IMPROVE)
def improve(
    file: Annotated[str, _argument("FILE", "FILE.md or FILE.md@PROVIDER/MODEL.")], **flags: Any
) -> int:
    """Search for a better personality, and confirm it on fresh matches.

    It divides its cap between the two, so a model with no price needs --max-calls. The file is
    never changed: a draft that proves better is written inside the output folder.
    """
    from robotwars_agents.cli import running

    return running.improve(file, flags)


@app.command()
@takes(groups.CHECK)
def check(
    entrants: Annotated[list[str] | None, _argument("ENTRANT", groups.ENTRANT)] = None,
    show: Annotated[bool, typer.Option("--show", help="Print each first prompt.")] = False,
    **flags: Any,
) -> int:
    """Validate warriors, and any game of your own, without calling a model."""
    from robotwars_agents.cli import checking

    specs = list(entrants or []) + list(flags["warriors"] or [])
    return checking.check(specs, flags, show)


@app.command()
@takes(groups.RESUME)
def resume(folder: _Folder, **flags: Any) -> int:
    """Carry on what was stopped.

    A limit that is left out keeps its last value, not its default. --workers and --cluster are
    for an evaluation or a comparison, and the flags for the display for a single match.
    """
    from robotwars_agents.cli import running

    _load_game(flags)
    return running.resume(folder, flags)


@app.command()
@takes(groups.JSON | groups.GAME_AGAIN)
def replay(folder: _Folder, **flags: Any) -> int:
    """Play a record back, and fail if any turn differs."""
    from robotwars_agents.cli import replaying

    _load_game(flags)
    return replaying.replay(folder, flags["json"])


@app.command()
@takes(groups.JSON | groups.GAME_AGAIN)
def explain(folder: _Folder, **flags: Any) -> int:
    """Say how each entrant lost, and what it did wrong. No model is called."""
    from robotwars_agents.cli.results import show
    from robotwars_agents.experiment.explanation import explain_folder
    from robotwars_agents.report.terminal.progress import review_progress
    from robotwars_agents.report.wording.findings import explanation_report

    _load_game(flags)
    with review_progress() as on_review:
        explained = explain_folder(folder, on_review)
    show(explained, explanation_report(explained), flags["json"])
    return 0


@app.command()
@takes(groups.GAME_AGAIN)
def export(
    folders: Annotated[list[Path], _argument("DIR...", "One run, or several.")],
    form: Annotated[
        Literal["decisions", "chat", "prompt-completion", "markdown"],
        typer.Option(
            "--as",
            help="CSV, two forms of JSON Lines for fine-tuning, or a table.",
            show_default=False,
        ),
    ],
    to: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Default: standard output.")
    ] = None,
    min_score: Annotated[
        float | None, typer.Option(metavar="SCORE", help="Only matches with at least this score.")
    ] = None,
    entrant: Annotated[
        str | None, typer.Option(metavar="ID", help="Export only this entrant.")
    ] = None,
    invalid: Annotated[
        bool, typer.Option("--invalid", help="Keep invalid replies among the examples.")
    ] = False,
    brief: Annotated[
        bool, typer.Option("--brief", help="Give a bot's examples the embedded model's prompts.")
    ] = False,
    **flags: Any,
) -> int:
    """Write the decisions or the result for other tools."""
    from robotwars_agents.report.export.selection import Selection
    from robotwars_agents.report.export.writing import export_folders
    from robotwars_agents.report.terminal.progress import review_progress

    _load_game(flags)
    chosen = Selection(min_score, entrant, invalid, brief)
    runs = list(map(_record_folder, folders))
    with review_progress() as on_review:
        export_folders(runs, form, to or sys.stdout.buffer, chosen, warn, on_review)
    return 0


@app.command()
@takes(groups.GAME_AGAIN)
def view(
    folders: Annotated[
        list[Path] | None, _argument("[DIR]...", "Runs, or a folder of them. Default: runs.")
    ] = None,
    html: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write one file to share instead.")
    ] = None,
    port: Annotated[
        int, typer.Option(metavar="N", help="Default: any free one.", show_default=False)
    ] = 0,
    **flags: Any,
) -> int:
    """Open a match, a report or a list of runs in the browser."""
    from robotwars_agents.cli import viewing
    from robotwars_agents.files.paths import RUNS_FOLDER

    _load_game(flags)
    return viewing.view(list(map(_record_folder, folders or [Path(RUNS_FOLDER)])), html, port)


@app.command()
@takes(groups.GAME)
def referee(
    file: Annotated[Path, _argument("FILE", "JSON lines; - is standard input.")], **flags: Any
) -> int:
    """Settle positions: one JSON line in, one out."""
    from robotwars_agents.cli import refereeing

    refereeing.referee(file, flags["game"])
    return 0


@app.command()
@takes(groups.SERVE)
def mcp(**flags: Any) -> int:
    """Serve tools to a coding agent, over MCP on standard input and output.

    The model and the caps are fixed here, and every tool call shares them. With no cap, it stops
    at $5 or 5,000 calls.
    """
    from robotwars_agents.cli import serving

    return serving.serve(flags)


def _load_game(flags: dict[str, Any]) -> None:
    """Makes a user's game known, so that the folder's records can find it."""
    from robotwars_agents.cli.flags import named_game

    named_game(flags)


def _refuse_extra_arguments(context: typer.Context) -> None:
    if context.args:  # Usually the shell has expanded `-w warriors/*.md` into several words.
        raise InputError(f"{context.args[0]}: put -w before each entrant, or name their folder")

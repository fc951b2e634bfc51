"""Each command's flags. Most are made from its Python keywords, and the rest are listed here."""

from collections.abc import Callable, Collection
from inspect import Parameter, signature
from typing import Annotated, Any, get_args

from typer import Option

from robotwars_agents import options
from robotwars_agents.options import Flag

FlagGroup = dict[str, Any]  # the annotations that Typer reads, by name

ENTRANT = (
    "FOLDER or FILE.md, perhaps with @MODEL; model:PROVIDER/MODEL; agent:FILE.py:NAME; "
    '"cmd:COMMAND LINE"; bot:NAME or bot:PATH; or, in run, human.'
)


def _flag(name: str, flag: Flag, *aliases: str) -> FlagGroup:
    spelling = "--" + name.strip("_").replace("_", "-")
    option = Option(spelling, *aliases, metavar=flag.metavar, help=flag.help, show_default=False)
    return {name: Annotated[flag.parsed_as | None, option]}


def _flags_of(options_type: type, *, without: Collection[str] = ()) -> FlagGroup:
    """The flags for a TypedDict of options. The flags that every command has come last."""
    group: FlagGroup = {}
    shared = options.MatchOptions.__annotations__
    for name in sorted(options_type.__annotations__, key=lambda name: name in shared):
        annotation = options_type.__annotations__[name]
        if name in without or not hasattr(annotation, "__metadata__"):
            continue
        keyword_type, flag = get_args(annotation)
        group |= _flag(name, Flag(flag.metavar, flag.help, flag.parsed_as or keyword_type))
        if name == "max_turns":  # These two belong with the game's other settings.
            group |= _flag("size", Flag("WxH", "Width and height at once.", str))
            group |= _flag("set_", Flag("KEY=VALUE", "Any game setting. Repeatable.", list[str]))
    return group


_ENTRANTS = _flag(
    "warriors",
    Flag("ENTRANT", f"{ENTRANT} Repeatable. Default: the shipped roster.", list[str]),
    "-w",
)
_ENTRANTS_ON_RESUME = _flag(
    "warriors",
    Flag(
        "ENTRANT",
        "An agent: or a cmd: that played. Its code runs only if you name it. Repeatable.",
        list[str],
    ),
    "-w",
)
_DRY_RUN = _flag(
    "dry_run", Flag(None, "Say what the run is likely to cost, and play nothing.", bool)
)

JSON = _flag("json", Flag(None, "Print only the result, as JSON.", bool))
GAME = {"game": _flags_of(options.GameOptions)["game"]}
GAME_AGAIN = _flag("game", Flag("FILE", "The file of your own game, if one was played.", str))
BACKEND = _flags_of(options.BackendOptions)
DISPLAY = (
    _flag("delay", Flag("SECONDS", "The least time to show each turn. Default: the game's.", float))
    | _flag("no_animate", Flag(None, "Print a transcript, not a live board.", bool))
    | _flag("browser", Flag("[PORT]", "Show it live in the browser too, and play there.", int))
    | _flag("announcer", Flag("[FILE]", "Add a commentator. Default: the shipped one.", str))
)

_STARTS_A_RUN = _DRY_RUN | JSON
RUN = (
    _ENTRANTS | _STARTS_A_RUN | _flags_of(options.PlayOptions, without={"agent_version"}) | DISPLAY
)
EVALUATE = _ENTRANTS | _STARTS_A_RUN | _flags_of(options.EvaluateOptions)
COMPARE = _STARTS_A_RUN | _flags_of(options.CompareOptions, without={"bots"})
IMPROVE = _STARTS_A_RUN | _flags_of(options.ImproveOptions, without={"bots"})
CHECK = _ENTRANTS | _flags_of(options.EntrantOptions) | _flags_of(options.GameOptions)
SERVE = _flags_of(options.ServerOptions, without={"bots"})
RESUME = (
    _ENTRANTS_ON_RESUME
    | _flags_of(options.EntrantOptions, without={"model", "rules"})
    | JSON
    | _flags_of(options.LimitOptions)
    | DISPLAY
    | BACKEND
    | GAME_AGAIN
)


def takes(group: FlagGroup) -> Callable[[Callable[..., int]], Callable[..., int]]:
    """Replaces a command's `**flags` with this group in its signature, which Typer reads."""

    def extend(command: Callable[..., int]) -> Callable[..., int]:
        *own, _flags = signature(command).parameters.values()
        added = [
            Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
            for name, annotation in group.items()
        ]
        command.__signature__ = signature(command).replace(parameters=[*own, *added])  # type: ignore[attr-defined]
        command.__annotations__ |= group
        return command

    return extend

"""The flags, in the groups that commands share. Each is named as its keyword is in Python."""

from collections.abc import Callable
from inspect import Parameter, signature
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Option

ENTRANT = (
    "FOLDER or FILE.md, perhaps with @MODEL; model:PROVIDER/MODEL; agent:FILE.py:NAME; "
    '"cmd:COMMAND LINE"; bot:NAME or bot:PATH; or, in run, human.'
)


def _flag(name: str, kind: Any, metavar: str | None, text: str, *aliases: str) -> dict[str, Any]:
    flag = f"--{name.strip('_').replace('_', '-')}"
    return {
        name: Annotated[
            kind | None, Option(flag, *aliases, metavar=metavar, help=text, show_default=False)
        ]
    }


BOTS = _flag("bots", list[Path], "PATH", "A Python bot, or a folder of them. It has your rights.")
_REPEATED = f"{ENTRANT} Repeatable. Default: the shipped roster."
ENTRANTS = _flag("warriors", list[str], "ENTRANT", _REPEATED, "-w") | BOTS
_AGAIN = "An agent: or a cmd: that played. Its code runs only if you name it. Repeatable."
CODE_AGAIN = _flag("warriors", list[str], "ENTRANT", _AGAIN, "-w") | BOTS
_GAME = "A name, or a .py file of your own, which has your rights. Default: robotwars."
GAME = _flag("game", str, "NAME|FILE", _GAME)
GAME_AGAIN = _flag("game", str, "FILE", "The file of your own game, if one was played.")
MODELS = _flag("models", list[Path], "FILE", "Endpoints, rate limits and prices (YAML).")
JSON = _flag("json", bool, None, "Print only the result, as JSON.")
MATCH = {
    **_flag("model", list[str], "PROVIDER/MODEL", "One model for every warrior."),
    **_flag("rules", list[Path], "FILE", "Rules text to send instead of ours."),
    **GAME,
    **_flag("width", int, "N", "Board width."),
    **_flag("height", int, "N", "Board height."),
    **_flag("size", str, "WxH", "Width and height at once."),
    **_flag("life", int, "N", "Starting life."),
    **_flag("max_turns", int, "N", "Turn limit."),
    **_flag("set_", list[str], "KEY=VALUE", "Any game setting. Repeatable."),
    **_flag("seed", int, "N", "Fixes all chance. Default: drawn and printed."),
    **MODELS,
}
LIMITS = {
    **_flag("timeout", float, "SECONDS", "Deadline for one attempt. Default: 1200; 60 for a bot."),
    **_flag(
        "on_timeout",
        Literal["stop", "forfeit"],
        "stop|forfeit",
        "Retry and then stop (default), or forfeit.",
    ),
    **_flag("retry_for", float, "SECONDS", "How long to wait out an outage. Default: 60."),
    **_flag("concurrency", int, "N", "Most calls in flight. Default: 64."),
    **_flag("max_cost", float, "USD", "Stop once this much is spent in all. Default: 10."),
    **_flag("max_calls", int, "N", "Stop after this many calls in all."),
    **_flag("calls_per_decision", int, "N", "An agent's most model calls for one. Default: 50."),
}
PLAY = {
    **_flag("out", Path, "DIR", "Folder for the record. Default: a new one under runs/."),
    **JSON | MATCH,
    **_flag("reask", int, "N", "Retries after an invalid reply. Default: 1, if it is unreadable."),
    **LIMITS,
}
DISPLAY = {
    **_flag("delay", float, "SECONDS", "The least time to show each turn. Default: the game's."),
    **_flag("no_animate", bool, None, "Print a transcript, not a live board."),
    **_flag("browser", int, "[PORT]", "Show it live in the browser too, and play there."),
    **_flag("announcer", str, "[FILE]", "Add a commentator. Default: the shipped one."),
}
BACKEND = {
    **_flag("workers", int, "N", "Processes to play in. Default: 1."),
    **_flag("cluster", str, "ADDRESS", "Play on the workers of this Dask scheduler."),
    **_flag("cache", Path, "DIR", "Share finished matches with other runs through this folder."),
}
_AGAINST = _flag(
    "against", list[str], "ENTRANT", "An opponent, instead of the usual bots. Repeatable."
)
_TEST = {
    **_flag("margin", float, "SCORE", "A gap too small to matter. Default: 0.1."),
    **_flag("max_pairs", int, "N", "When to give up on a verdict. Default: 300."),
}
DRY_RUN = {
    **_flag("dry_run", bool, None, "Say what it is likely to cost and the most, and play nothing."),
    **_flag("reply_tokens", int, "N", "With --dry-run, a usual reply's tokens, with reasoning."),
}
_VERSION = _flag("agent_version", str, "TEXT", "An agent's results are reused while this stays.")
_MANY = {
    **_AGAINST | DRY_RUN | _VERSION,
    **_flag("pilot", int, "N", "With --dry-run, play N matches and say what is likely."),
    **_flag(
        "require",
        Literal["better", "not-worse"],
        "better|not-worse",
        "Exit with 3 unless this is shown.",
    ),
    **PLAY | BACKEND,
}
EVALUATE = {
    **ENTRANTS,
    **_flag("matches", int, "N", "Matches for each entrant."),
    **_flag("fail_under", float, "SCORE", "Exit with 3 if an entrant scores less."),
    **_MANY,
    **_flag("model", list[str], "PROVIDER/MODEL", "A model for every warrior. Repeat it to sweep."),
    **_flag("vary", list[str], "KEY=V1,V2", "Play each value of a warrior's key. Repeatable."),
    **_flag("add", bool, None, "Add the entrants to the evaluation in --out."),
    **_flag("baseline", Path, "DIR", "Exit with 3 if an entrant is worse than it was there."),
    "margin": _TEST["margin"],
}
COMPARE = {
    **_flag(
        "suite",
        str,
        "NAME",
        "Its settings and opponents. Default: hard, unless you name opponents.",
    ),
    **_flag("rules_b", Path, "FILE", "Rules text for B alone."),
    **_TEST,
    **_flag("fail_if_worse", bool, None, "Exit with 3 if B is worse than A."),
    **_MANY,
}
IMPROVE = {
    **_flag("coach", str, "PROVIDER/MODEL", "The model that rewrites it. Default: the warrior's."),
    **_flag("suite", str, "NAME", "Its settings and opponents. Default: hard, or the game's own."),
    **_AGAINST | _TEST | DRY_RUN | _VERSION | PLAY,
}


SERVE = {
    **_flag("suite", str, "NAME", "The settings, and the opponents on offer. Default: quick."),
    **_flag("matches", int, "N", "Matches in one trial."),
    **_AGAINST | _TEST,
    **{name: flag for name, flag in PLAY.items() if name != "json"},
}


def takes(group: dict[str, Any]) -> Callable[[Callable[..., int]], Callable[..., int]]:
    """Replaces a command's `**flags` with this group in its signature, which Typer reads."""

    def extend(command: Callable[..., int]) -> Callable[..., int]:
        *own, _ = signature(command).parameters.values()
        keyword = Parameter.KEYWORD_ONLY
        added = [Parameter(n, keyword, default=None, annotation=a) for n, a in group.items()]
        command.__signature__ = signature(command).replace(parameters=[*own, *added])  # type: ignore[attr-defined]
        command.__annotations__ |= group
        return command

    return extend

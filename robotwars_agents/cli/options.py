"""The flags that several commands share."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option


class OnTimeout(StrEnum):
    STOP = "stop"
    FORFEIT = "forfeit"


def _flag(name: str, metavar: str, text: str, *aliases: str) -> Any:
    return Option(name, *aliases, metavar=metavar, help=text, show_default=False)


ENTRANT = (
    "A folder of warriors, FILE.md, FILE.md@PROVIDER/MODEL, bot:NAME, bot:PATH or, in run, human."
)

Folder = Annotated[
    Path, Argument(metavar="DIR", help="The folder of a match, evaluation or comparison.")
]
Warriors = Annotated[
    list[str] | None,
    _flag("--warriors", "ENTRANT", f"{ENTRANT} Repeatable. Default: the shipped roster.", "-w"),
]
Bots = Annotated[
    list[Path] | None,
    _flag("--bots", "PATH", "A Python bot file, or a folder of them. It runs with your rights."),
]
Delay = Annotated[
    float | None,
    _flag("--delay", "SECONDS", "The least time to show each turn for. Default: the game's."),
]
NoAnimate = Annotated[
    bool | None, Option("--no-animate", help="Print a transcript, not a live board.")
]
Browser = Annotated[
    int | None, _flag("--browser", "[PORT]", "Show it live in the browser too, and play there.")
]
Announcer = Annotated[
    str | None, _flag("--announcer", "[FILE]", "Add a commentator. Default: the shipped one.")
]
Game = Annotated[
    str | None, _flag("--game", "NAME", "The game; docs/ has a page for each. Default: robotwars.")
]
Model = Annotated[str | None, _flag("--model", "PROVIDER/MODEL", "One model for every warrior.")]
Models = Annotated[
    Path | None, _flag("--models", "FILE", "Endpoints, rate limits and prices (YAML).")
]
Rules = Annotated[Path | None, _flag("--rules", "FILE", "Rules text to send instead of ours.")]
Width = Annotated[int | None, _flag("--width", "N", "Board width.")]
Height = Annotated[int | None, _flag("--height", "N", "Board height.")]
Size = Annotated[str | None, _flag("--size", "WxH", "Width and height at once.")]
Life = Annotated[int | None, _flag("--life", "N", "Starting life.")]
MaxTurns = Annotated[int | None, _flag("--max-turns", "N", "Turn limit.")]
Set = Annotated[list[str] | None, _flag("--set", "KEY=VALUE", "Any game setting. Repeatable.")]
Seed = Annotated[int | None, _flag("--seed", "N", "Fixes all chance. Default: drawn and printed.")]
Reask = Annotated[
    int | None, _flag("--reask", "N", "Times to ask again after an invalid reply. Default: 0.")
]
Timeout = Annotated[
    float | None, _flag("--timeout", "SECONDS", "Deadline for one attempt. Default: 60.")
]
OnLate = Annotated[
    OnTimeout | None,
    _flag("--on-timeout", "stop|forfeit", "Retry and then stop (default), or forfeit."),
]
RetryFor = Annotated[
    float | None, _flag("--retry-for", "SECONDS", "How long to wait out an outage. Default: 60.")
]
Concurrency = Annotated[
    int | None, _flag("--concurrency", "N", "Most calls in flight. Default: 64.")
]
MaxCost = Annotated[
    float | None, _flag("--max-cost", "USD", "Stop once this much is spent in all.")
]
MaxCalls = Annotated[int | None, _flag("--max-calls", "N", "Stop after this many replies in all.")]
Out = Annotated[
    Path | None, _flag("--out", "DIR", "Folder for the record. Default: a new one under runs/.")
]
Json = Annotated[bool, Option("--json", help="Print only the result, as JSON.")]
Against = Annotated[
    list[str] | None,
    _flag("--against", "ENTRANT", "An opponent, instead of the usual bots. Repeatable."),
]
Workers = Annotated[int | None, _flag("--workers", "N", "Processes to play in. Default: 1.")]
Cluster = Annotated[
    str | None, _flag("--cluster", "ADDRESS", "Play on the workers of this dask scheduler.")
]
DryRun = Annotated[
    bool, Option("--dry-run", help="Print the most it could cost, and play nothing.")
]
Suite = Annotated[
    str | None,
    Argument(
        metavar="SUITE",
        help="A YAML file, or the name of a shipped suite. Default: quick, or the game's own.",
        show_default=False,
    ),
]
Matches = Annotated[int | None, _flag("--matches", "N", "Matches for each entrant.")]
FailUnder = Annotated[
    float | None, _flag("--fail-under", "SCORE", "Exit with 3 if an entrant scores less.")
]
RulesB = Annotated[Path | None, _flag("--rules-b", "FILE", "Rules text for B alone.")]
Margin = Annotated[
    float | None, _flag("--margin", "SCORE", "A gap too small to matter. Default: 0.1.")
]
MaxPairs = Annotated[int | None, _flag("--max-pairs", "N", "When to give up. Default: 300.")]
FailIfWorse = Annotated[bool, Option("--fail-if-worse", help="Exit with 3 if B is worse than A.")]

"""The options of every kind of run. Each is declared once, as a Python keyword and as a flag.

docs/api.md describes them. This file imports nothing slow, since `--help` reads it.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypedDict

if TYPE_CHECKING:
    from robotwars_agents.games.registry import GameSpec
    from robotwars_agents.players.entrant import Entrants, Location, Model

Requirement = Literal["better", "not-worse"]


@dataclass(frozen=True)
class Flag:
    """How the command line takes an option. One that has no Flag is only a keyword."""

    metavar: str | None
    help: str
    parsed_as: Any = None  # the type that Typer reads, if it is not the keyword's own


_MaxPairs = Annotated[int, Flag("N", "Most pairs of matches to play. Default: 300.")]
_Margin = Annotated[float, Flag("SCORE", "A gap too small to matter. Default: 0.1.")]
_Against = Annotated[
    "Entrants", Flag("ENTRANT", "An opponent, instead of the usual bots. Repeatable.", list[str])
]
_Out = Annotated[
    "Location | None", Flag("DIR", "Folder for the record. Default: a new one under runs/.", Path)
]
_Reask = Annotated[
    int | None, Flag("N", "Retries after an invalid reply. Default: 1, if it is unreadable.")
]


class GameSettings(TypedDict, total=False):
    """The settings of all the games. A test keeps this list complete."""

    width: Annotated[int, Flag("N", "Board width.")]
    height: Annotated[int, Flag("N", "Board height.")]
    life: Annotated[int, Flag("N", "Starting life.")]
    max_turns: Annotated[int, Flag("N", "Turn limit.")]
    supply: Sequence[int] | str
    level_thresholds: Sequence[int] | str
    obelisk_size: int
    setup_scouts: int
    opening: Literal["placed", "drawn"]
    action_cap: int
    first_turn_contingents: int
    first_turn_cap: int
    evolve_cost: Literal["smaller", "larger", "sum"]
    smallest_attacker: int
    scout_retreats: int
    devolve_threshold: float | str
    attacker_fate: Literal["devolves", "dies_on_ties", "always_dies", "never_dies"]
    coordinated_attacks: bool | str
    abilities: bool | str
    passive_powers: bool | str
    tiebreak: bool | str
    obelisks_to_win: int


class GameOptions(GameSettings, total=False):
    """What chooses a game."""

    game: Annotated[
        "GameSpec",
        Flag(
            "NAME|FILE",
            "A name, or a .py file of your own, which has your rights. Default: robotwars.",
            str,
        ),
    ]
    settings: Mapping[str, object]
    seed: Annotated[int | None, Flag("N", "Fixes all chance. Default: drawn and printed.")]


class SteppedOptions(GameOptions, total=False):
    """The keywords of `Match`."""

    suite: "Location | None"
    rules: "Location | None"
    reask: _Reask


class EntrantOptions(TypedDict, total=False):
    """What entrants are read with. A flag is parsed as a list, so that a repeat is seen."""

    model: Annotated[
        "Model | Sequence[Model] | None",
        Flag(
            "PROVIDER/MODEL", "A model for every warrior. In eval, repeat it to sweep.", list[str]
        ),
    ]
    models: Annotated[
        "Location | None", Flag("FILE", "Endpoints, rate limits and prices (YAML).", list[Path])
    ]
    rules: Annotated[
        "Location | None", Flag("FILE", "Rules text to send instead of ours.", list[Path])
    ]
    bots: Annotated[
        "Location | Iterable[Location] | None",
        Flag("PATH", "A Python bot, or a folder of them. It has your rights.", list[Path]),
    ]


class LimitOptions(TypedDict, total=False):
    """How long to wait and how much to spend. A record stores them as `Limits`."""

    timeout: Annotated[
        float, Flag("SECONDS", "Deadline for one attempt. Default: 1200; 60 for a bot.")
    ]
    on_timeout: Annotated[
        Literal["stop", "forfeit"],
        Flag("stop|forfeit", "Retry and then stop (default), or forfeit."),
    ]
    retry_for: Annotated[float, Flag("SECONDS", "How long to wait out an outage. Default: 60.")]
    concurrency: Annotated[int, Flag("N", "Most calls in flight. Default: 64.")]
    max_cost: Annotated[
        float | None, Flag("USD", "Stop once this much is spent in all. Default: 10; 5 for mcp.")
    ]
    max_calls: Annotated[int | None, Flag("N", "Stop after this many calls in all.")]
    calls_per_decision: Annotated[
        int, Flag("N", "Most model calls in an agent's decision. Default: 50.")
    ]


class BackendOptions(TypedDict, total=False):
    """Where many matches are played and shared."""

    workers: Annotated[int | None, Flag("N", "Processes to play in. Default: 1.")]
    cluster: Annotated[str | None, Flag("ADDRESS", "Play on the workers of this Dask scheduler.")]
    cache: Annotated[
        "Location | None",
        Flag("DIR", "Share finished matches with other runs through this folder.", Path),
    ]


class MatchOptions(EntrantOptions, GameOptions, LimitOptions, total=False):
    """The keywords that every function takes."""

    reask: _Reask


class PlayOptions(MatchOptions, total=False):
    """The keywords of `play`."""

    out: _Out
    reply_tokens: Annotated[
        int | None, Flag("N", "With --dry-run, a usual reply's tokens, with reasoning.")
    ]
    agent_version: Annotated[
        str | None, Flag("TEXT", "Reuse an agent's results while this is unchanged.")
    ]


class ExperimentOptions(PlayOptions, BackendOptions, total=False):
    """The keywords that `evaluate` and `compare` share."""

    against: _Against
    margin: _Margin
    require: Annotated[
        Requirement | None, Flag("better|not-worse", "Exit with 3 unless the matches show this.")
    ]
    pilot: Annotated[
        int | None, Flag("N", "With --dry-run, play N matches and say what is likely.")
    ]


class ScoringOptions(ExperimentOptions, total=False):
    """The keywords of `evaluate`, apart from the suite, which decides the type of its result."""

    matches: Annotated[int | None, Flag("N", "Matches for each entrant.")]
    fail_under: Annotated[float | None, Flag("SCORE", "Exit with 3 if an entrant scores less.")]
    vary: Annotated[
        Mapping[str, Sequence[Any]] | None,
        Flag("KEY=V1,V2", "Play each value of a warrior's key. Repeatable.", list[str]),
    ]
    add: Annotated[bool, Flag(None, "Add the entrants to the evaluation in --out.")]
    baseline: Annotated[
        "Location | None",
        Flag("DIR", "Exit with 3 if an entrant is worse than in that run.", Path),
    ]


class EvaluateOptions(ScoringOptions, total=False):
    """The keywords of `evaluate`. `planning/evaluation.py` lists those that `add` refuses."""

    suite: "Location | Sequence[Location] | None"  # The command takes these as arguments.


class CompareOptions(ExperimentOptions, total=False):
    """The keywords of `compare`."""

    suite: Annotated[
        "Location | None",
        Flag("NAME", "Its settings and opponents. Default: hard, unless you name opponents.", str),
    ]
    rules_b: Annotated["Location | None", Flag("FILE", "Rules text for B alone.", Path)]
    max_pairs: _MaxPairs
    fail_if_worse: Annotated[bool, Flag(None, "Exit with 3 if B is worse than A.")]


class ImproveOptions(PlayOptions, total=False):
    """The keywords of `improve`."""

    coach: Annotated[
        "Model | None",
        Flag("PROVIDER/MODEL", "The model that writes drafts. Default: the warrior's.", str),
    ]
    suite: Annotated[
        "Location | None",
        Flag("NAME", "Its settings and opponents. Default: hard, or the game's own.", str),
    ]
    against: _Against
    margin: _Margin
    max_pairs: _MaxPairs


class ToolOptions(MatchOptions, total=False):
    """The keywords of `match_tool`."""

    suite: Annotated[
        "Location | None",
        Flag("NAME", "The settings, and the opponents on offer. Default: quick.", str),
    ]
    matches: Annotated[int | None, Flag("N", "Matches in one trial.")]
    against: _Against


class ServerOptions(ToolOptions, total=False):
    """The options of the MCP server."""

    margin: _Margin
    max_pairs: _MaxPairs
    out: _Out

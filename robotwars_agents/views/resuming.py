"""The command that carries a stopped run on."""

import shlex
from collections.abc import Iterable, Sequence
from pathlib import Path

from robotwars_agents.errors import command
from robotwars_agents.models.limits import Limits, Spend
from robotwars_agents.pilots.entrant import Entrant


def resume_command(folder: Path, players: Iterable[Entrant], flags: Sequence[str] = ()) -> str:
    """It names the players' Python bots again, since a record never causes one to be run."""
    bots = dict.fromkeys(Path(p.source).parent for p in players if p.kind == "file")
    words = [word for each in bots for word in ("--bots", str(each))]
    return f"{command('resume', folder)} {shlex.join([*words, *flags])}".rstrip()


def higher_caps(limits: Limits, spent: Spend) -> list[str]:
    """The flags without which a run that has spent this much would stop again at once."""
    reached = limits.cap_reached(spent)
    return (reached.remedy or "").split() if reached else []

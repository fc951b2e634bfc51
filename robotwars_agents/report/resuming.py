"""The command that carries a stopped run on."""

import shlex
from collections.abc import Iterable, Sequence
from pathlib import Path

from robotwars_agents.errors import TRACEBACK, Stop, command
from robotwars_agents.players.entrant import Entrant


def resume_command(folder: Path, players: Iterable[Entrant], flags: Sequence[str] = ()) -> str:
    """It names the players' Python bots again, since a record never causes one to be run."""
    bots = dict.fromkeys(filter(None, (player.code_folder for player in players)))
    words = [word for each in bots for word in ("--bots", str(each))]
    return f"{command('resume', folder)} {shlex.join([*words, *flags])}".rstrip()


def resume_hint(
    folder: Path,
    players: Sequence[Entrant],
    reason: str | None,
    cap: Stop | None,
    flags: Sequence[str] = (),
) -> str | None:
    """The command for a run that is read from its folder, or None if no command would help.

    `cap` is the stop that its caps would cause again at once.
    """
    is_final = any(words in (reason or "") for words in ("no verdict", TRACEBACK))
    if is_final or any(player.is_object for player in players):
        return None
    return resume_command(folder, players, [*flags, *((cap and cap.remedy) or "").split()])

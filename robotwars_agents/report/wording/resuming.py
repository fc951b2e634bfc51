"""The command that carries a stopped run on. The terminal and the page both ask here."""

import re
from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path

from robotwars_agents.errors import command, shell_line
from robotwars_agents.match.lines import KILLED, Stopped
from robotwars_agents.match.spending import cap_in_the_way
from robotwars_agents.players.entrant import Entrant, code_among
from robotwars_agents.players.prompted import prompted_among
from robotwars_agents.report.blocks import Resume

_LIMIT = "--(?:max-cost|max-calls|calls-per-decision|timeout)"
# A limit's flag and its value, as a stop's remedy gives them.
_REMEDY = re.compile(rf"({_LIMIT}) ([0-9]+(?:\.[0-9]+)?(?:e[-+][0-9]+)?|inf)")


def resume_command(folder: Path, players: Iterable[Entrant], flags: Sequence[str] = ()) -> str:
    """The command that resumes a folder.

    It names the players' code again, since a record never causes any code to be run.
    """
    code_flags = dict.fromkeys(tuple(player.flags_to_resume) for player in code_among(players))
    words = chain.from_iterable(code_flags)
    return f"{command('resume', folder)} {shell_line([*words, *flags])}".rstrip()


def way_to_resume(
    folder: Path,
    stop: Stopped | None,
    players: Sequence[Entrant],
    *,
    named: Path | None = None,
    flags: Sequence[str] = (),
    reason: str = KILLED,
) -> Resume:
    """Why a run stopped, and the command that carries it on if any would.

    `reason` is used if the run recorded no `stop`. `named` is the folder as the command should
    name it.
    """
    reason = stop.reason if stop else reason
    if (stop and stop.kind == "final") or any(player.is_object for player in code_among(players)):
        return Resume(reason, None)
    # A stored remedy may be from anyone's record, so only limits are taken from it.
    remedies = dict(_REMEDY.findall(stop.remedy)) if stop else {}
    # The folder may have spent more since that stop.
    cap = cap_in_the_way(folder) if prompted_among(players) else None
    if cap:
        for flag, value in _REMEDY.findall(cap.remedy):
            remedies[flag] = max(value, remedies.get(flag, "0"), key=float)
    all_flags = list(flags)
    for flag, value in remedies.items():
        all_flags += [flag, value]
    return Resume(reason, resume_command(named or folder, players, all_flags))

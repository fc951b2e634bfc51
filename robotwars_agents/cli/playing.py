"""`run` and `resume`: a match played in front of the user."""

from collections.abc import Mapping
from pathlib import Path

from robotwars_agents.cli.attending import attend, get_ready, new_folder, tell_of_stop
from robotwars_agents.cli.audience import Audience, Show
from robotwars_agents.cli.output import say, warn
from robotwars_agents.cli.results import show_result
from robotwars_agents.match.arena import Arena
from robotwars_agents.match.match import Match
from robotwars_agents.match.record import FileRecord
from robotwars_agents.match.setup import Plan
from robotwars_agents.models.limits import Limits
from robotwars_agents.pilots.bot_files import bring_back
from robotwars_agents.views.person import has_person


def run(plan: Plan, limits: Mapping[str, object], out: Path | None, show: Show) -> int:
    setup, out = plan.set_up(Limits().but(limits), warn), out or new_folder()
    with Arena(warn) as arena, Audience(show, plan.game, setup.players, plan.listed) as audience:
        arena.admit(setup.players, setup.limits, plan.listed)
        with Match.begin(setup, FileRecord(out), arena) as match:
            return _play(match, arena, out, audience, show.as_json)


def resume(
    folder: Path, limits: Mapping[str, object], models: Path | None, bots: list[Path], show: Show
) -> int:
    with Arena(warn) as arena, Match.reopen(FileRecord(folder), arena) as match:
        bring_back(match.setup.players, bots)
        match.readmit(limits, models)
        with Audience(show, match.game, match.setup.players, arena.listed) as audience:
            return _play(match, arena, folder, audience, show.as_json)


def _play(match: Match, arena: Arena, out: Path, audience: Audience, as_json: bool) -> int:
    players = match.setup.players
    is_secret = has_person(players)  # The seed gives away the rivals' squares and every roll.
    audience.gather(match, arena, out)
    if match.outcome:
        result = match.conclude()
    else:
        seed = None if is_secret else match.setup.seed
        get_ready(arena, f"{len(players)} players", players, seed, out, arena.load)
        with audience.watching(match) as view:
            result = attend(arena, lambda tracing: match.play(tracing, view))
    show_result(result, match.outcome, as_json)
    if is_secret and match.outcome:
        say(f"The seed was {match.setup.seed}.")
    code = 0 if match.outcome else tell_of_stop(arena, out, players)
    audience.disperse(is_finished=not code)
    return code

"""What a new design takes over from the one that its folder holds, and what it would replace."""

from pathlib import Path

from robotwars_agents.errors import InputError, option
from robotwars_agents.experiment.result_files import finished_entrants
from robotwars_agents.experiment.spec import Experiment, KeyedEntrant
from robotwars_agents.models.limits import Spend
from robotwars_agents.players.grid import WARRIOR

REPLACES = "This replaces a leaderboard"  # how a note begins


def check_replacement(design: Experiment, earlier: Experiment, out: Path) -> None:
    """Notes the entrants that a finished leaderboard would lose. Refuses to lose them all."""
    ranked = finished_entrants(out)
    there = [entrant for entrant in earlier.entrants if entrant.player.id in ranked]
    keys, labels = {each.key for each in design.entrants}, set(map(_label, design.entrants))
    lost = [each for each in there if each.key not in keys and _label(each) not in labels]
    if not lost:
        return
    who = f"{', '.join(map(_label, lost)):.200}"
    if len(lost) == len(there) and set(map(_name, lost)).isdisjoint(map(_name, design.entrants)):
        raise InputError(
            f"{option('out', str(out))}: holds a finished leaderboard of {who}; give "
            f"{option('add')} to join it, or choose another folder"
        )
    design.notes.append(
        f"{REPLACES} that also had {who}. Their matches are still in the folder. To join a "
        f"leaderboard instead, give {option('add')}."
    )


def uncounted(earlier: Experiment, fresh: Spend, *, calls: bool, cost: bool) -> Spend:
    """What each cap leaves out: `fresh` for one that begins anew, and else what it did before."""
    old = earlier.uncounted
    return Spend(fresh.calls if calls else old.calls, fresh.cost if cost else old.cost)


def _label(entrant: KeyedEntrant) -> str:
    """An edited warrior is the same entrant, but one on another model is not."""
    player = entrant.player
    if player.kind != "warrior" or player.is_object or player.model in player.id:
        return player.id
    return f"{player.id} on {player.model}"


def _name(entrant: KeyedEntrant) -> str:
    """Without any place in a sweep."""
    player = entrant.player
    return player.factors.get(WARRIOR, player.id) if player.kind == "warrior" else player.id

"""What a new experiment takes over from the one that its folder holds, and what it replaces."""

from itertools import chain
from pathlib import Path

from robotwars_agents.errors import InputError, option
from robotwars_agents.experiment.spec import Experiment, KeyedEntrant
from robotwars_agents.experiment.storing.result_files import finished_summary
from robotwars_agents.match.migration.entrants import unchecked_agents
from robotwars_agents.match.migration.folders import KEPT_BY_A_FOLDER, keep_keys
from robotwars_agents.match.recorded import follow_routes
from robotwars_agents.models.limits import Spend
from robotwars_agents.models.pool import ModelPool
from robotwars_agents.players.agents.entrant import AgentEntrant, names_by_file
from robotwars_agents.players.entrant import Entrant
from robotwars_agents.players.grid import WARRIOR
from robotwars_agents.players.prompted import as_prompted

_REPLACES = "This replaces a leaderboard"  # how a note begins


def take_over(experiment: Experiment, earlier: Experiment) -> None:
    """Gives it the versions and the keys that the folder began with, so that its matches count."""
    if experiment.game_source != earlier.game_source:
        experiment.notes.append(
            "The game's source has changed, so no earlier match in this folder counts."
        )
    elif experiment.game_version != earlier.game_version:
        experiment.notes.append(
            f"This folder keeps version {earlier.game_version} of the rules; "
            f"a new one gets version {experiment.game_version}."
        )
        experiment.game_version = earlier.game_version
    for name in KEPT_BY_A_FOLDER:
        setattr(experiment, name, getattr(earlier, name))
    if experiment.settings == earlier.settings and not earlier.value_function:
        experiment.value_function = None  # Its stored matches have no luck, and keep their scores.
    experiment.notes += experiment.version_notes()
    keep_keys(experiment.entrants, earlier.entrants, earlier)
    keys = {entrant.key for entrant in experiment.entrants}
    experiment.notes += unchecked_agents(e.player for e in earlier.entrants if e.key in keys)
    stored_opponents = list(chain(*earlier.opponents))
    for opponent in chain(*experiment.opponents):
        keep_keys([opponent], stored_opponents, earlier)


def ranked_entrants(earlier: Experiment, out: Path) -> list[KeyedEntrant]:
    """Those of its entrants that are on the folder's last finished leaderboard."""
    summary = finished_summary(out)
    ranked = {card.id for card in summary.leaderboard} if summary else set()
    return [entrant for entrant in earlier.entrants if entrant.player.id in ranked]


def with_newcomers(
    earlier: Experiment, kept: list[KeyedEntrant], newcomers: list[KeyedEntrant], pool: ModelPool
) -> Experiment:
    """The folder's experiment, with these entrants after those that are `kept`."""
    notes = [note for note in earlier.notes if not note.startswith(_REPLACES)]
    notes += follow_routes(earlier.players, pool.models_file)
    keep_keys(newcomers, earlier.entrants, earlier)
    for newcomer in newcomers:
        _name_by_file(newcomer.player, kept)
    entrants = kept + [each for each in newcomers if _is_new(each, kept, earlier)]
    for name in {e.player.id for e in earlier.entrants} - {e.player.id for e in entrants}:
        pool.warn(f"{name} is left out, since adding it was never finished")
    return earlier.model_copy(update={"limits": pool.limits, "entrants": entrants, "notes": notes})


def _name_by_file(newcomer: Entrant, there: list[KeyedEntrant]) -> None:
    """An agent whose name another agent there has takes its file's."""
    if not (isinstance(newcomer, AgentEntrant) and newcomer.spec and newcomer.id == newcomer.agent):
        return
    specs = [each.player.spec or "" for each in there if isinstance(each.player, AgentEntrant)]
    newcomer.id = names_by_file([newcomer.spec, *specs]).get(newcomer.spec, newcomer.id)


def _is_new(newcomer: KeyedEntrant, there: list[KeyedEntrant], earlier: Experiment) -> bool:
    """Raises InputError if it cannot join these entrants."""
    name = newcomer.player.id
    for other in there:
        if (other.player.id, other.key) == (name, newcomer.key):
            return False
        if other.player.id == name:
            raise InputError(f"{name}: another entrant there has that name; rename the file")
        if other.key == newcomer.key:
            raise InputError(f"{name}: is already there, as {other.player.id}")
    if earlier.require:
        raise InputError(f"{name}: is not in the baseline that this folder's gate requires")
    return True


def check_replacement(experiment: Experiment, earlier: Experiment, out: Path) -> None:
    """Notes the entrants that a finished leaderboard would lose. Refuses to lose them all."""
    there, entered = ranked_entrants(earlier, out), experiment.entrants
    keys, labels = {each.key for each in entered}, set(map(_label, entered))
    lost = [each for each in there if each.key not in keys and _label(each) not in labels]
    if not lost:
        return
    who = f"{', '.join(map(_label, lost)):.200}"
    if len(lost) == len(there) and set(map(_name, lost)).isdisjoint(map(_name, entered)):
        raise InputError(
            f"{option('out', str(out))}: holds a finished leaderboard of {who}; give "
            f"{option('add')} to join it, or choose another folder"
        )
    experiment.notes.append(
        f"{_REPLACES} that also had {who}. Their matches are still in the folder. To join a "
        f"leaderboard instead, give {option('add')}."
    )


def uncounted(earlier: Experiment, fresh: Spend, *, calls: bool, cost: bool) -> Spend:
    """What each cap leaves out: `fresh` for one that begins anew, and else what it did before."""
    old = earlier.uncounted
    return Spend(fresh.calls if calls else old.calls, fresh.cost if cost else old.cost)


def _label(entrant: KeyedEntrant) -> str:
    """An edited warrior is the same entrant, but one on another model is not."""
    player, model = entrant.player, entrant.player.model_name
    prompted = as_prompted(player)
    if not model or (prompted and prompted.is_agent) or model in player.id:
        return player.id
    return f"{player.id} on {model}"


def _name(entrant: KeyedEntrant) -> str:
    """Without any place in a sweep."""
    player = entrant.player
    prompted = as_prompted(player)
    return prompted.factors.get(WARRIOR, player.id) if prompted else player.id

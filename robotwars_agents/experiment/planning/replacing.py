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
    """Gives a new experiment the versions and keys of the earlier one, so its matches count."""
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
        experiment.value_function = None  # The stored matches have no luck, and keep their scores.
    experiment.notes += experiment.version_notes()
    keep_keys(experiment.entrants, earlier.entrants, earlier)
    keys = {entrant.key for entrant in experiment.entrants}
    experiment.notes += unchecked_agents(e.player for e in earlier.entrants if e.key in keys)
    stored_opponents = list(chain(*earlier.opponents))
    for opponent in chain(*experiment.opponents):
        keep_keys([opponent], stored_opponents, earlier)


def ranked_entrants(earlier: Experiment, out: Path) -> list[KeyedEntrant]:
    """The earlier experiment's entrants that are on the folder's last finished leaderboard."""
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
    left_out = {each.player.id for each in earlier.entrants} - {each.player.id for each in entrants}
    for name in left_out:
        pool.warn(f"{name} is left out, since adding it was never finished")
    return earlier.model_copy(update={"limits": pool.limits, "entrants": entrants, "notes": notes})


def _name_by_file(newcomer: Entrant, there: list[KeyedEntrant]) -> None:
    """Names a new agent after its file, if an agent that is already there has the same name."""
    if not (isinstance(newcomer, AgentEntrant) and newcomer.spec and newcomer.id == newcomer.agent):
        return
    specs = [each.player.spec or "" for each in there if isinstance(each.player, AgentEntrant)]
    newcomer.id = names_by_file([newcomer.spec, *specs]).get(newcomer.spec, newcomer.id)


def _is_new(newcomer: KeyedEntrant, there: list[KeyedEntrant], earlier: Experiment) -> bool:
    """Whether a newcomer is not yet among these entrants. Raises InputError if it cannot join."""
    name = newcomer.player.id
    for other in there:
        if (other.player.id, other.key) == (name, newcomer.key):
            return False
        if other.player.id == name:
            raise InputError(f"{name}: another entrant there has that name; rename the file")
        if other.key == newcomer.key:
            raise InputError(f"{name}: is already in this evaluation, as {other.player.id}")
    if earlier.require:
        raise InputError(f"{name}: is not in the baseline that this folder's gate requires")
    return True


def check_replacement(experiment: Experiment, earlier: Experiment, out: Path) -> None:
    """Notes the entrants that a finished leaderboard would lose. Refuses to lose them all."""
    there = ranked_entrants(earlier, out)
    entered = experiment.entrants
    keys = {each.key for each in entered}
    labels = {_label(each) for each in entered}
    lost = [each for each in there if each.key not in keys and _label(each) not in labels]
    if not lost:
        return
    who = f"{', '.join(map(_label, lost)):.200}"
    if len(lost) == len(there) and set(map(_warrior_name, lost)).isdisjoint(
        map(_warrior_name, entered)
    ):
        raise InputError(
            f"{option('out', str(out))}: holds a finished leaderboard of {who}; give "
            f"{option('add')} to join it, or choose another folder"
        )
    experiment.notes.append(
        f"{_REPLACES} that also had {who}. Their matches are still in the folder. To join a "
        f"leaderboard instead, give {option('add')}."
    )


def uncounted(earlier: Experiment, fresh: Spend, *, calls: bool, cost: bool) -> Spend:
    """The spending that the caps leave out.

    `calls` and `cost` say which caps begin anew, and leave out `fresh`. Any other cap leaves out
    what it did before.
    """
    old = earlier.uncounted
    return Spend(fresh.calls if calls else old.calls, fresh.cost if cost else old.cost)


def _label(entrant: KeyedEntrant) -> str:
    """An entrant's name, with its model if the name does not show it.

    So an edited warrior counts as the same entrant, but one on another model does not.
    """
    player = entrant.player
    model = player.model_name
    prompted = as_prompted(player)
    if not model or (prompted and prompted.is_agent) or model in player.id:
        return player.id
    return f"{player.id} on {model}"


def _warrior_name(entrant: KeyedEntrant) -> str:
    """An entrant's name, without the factors that a sweep adds to it."""
    player = entrant.player
    prompted = as_prompted(player)
    return prompted.factors.get(WARRIOR, player.id) if prompted else player.id

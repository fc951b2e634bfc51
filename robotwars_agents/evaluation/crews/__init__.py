"""Who plays an evaluation's matches: this process, workers on this machine, or a cluster's."""

from robotwars_agents.errors import InputError
from robotwars_agents.evaluation.crews.local import LocalCrew
from robotwars_agents.evaluation.crews.protocol import Crew
from robotwars_agents.match.arena import Arena

MAX_WORKERS = 64


def hire(arena: Arena, workers: int | None, cluster: str | None, *, traced: bool) -> Crew:
    """`traced` says that workers should trace as the command does. Nothing is started yet."""
    if workers is not None and cluster is not None:
        raise InputError("--workers and --cluster: give one or the other")
    if workers is not None and not (isinstance(workers, int) and 1 <= workers <= MAX_WORKERS):
        raise InputError(f"--workers should be from 1 to {MAX_WORKERS}, not {workers!r}")
    if cluster is None and workers in (None, 1):
        return LocalCrew(arena)
    from robotwars_agents.evaluation.crews.cluster import Cluster
    from robotwars_agents.evaluation.crews.processes import Processes
    from robotwars_agents.evaluation.crews.remote import RemoteCrew

    return RemoteCrew(arena, Processes(workers) if workers else Cluster(str(cluster)), traced)

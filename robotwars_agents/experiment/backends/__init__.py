"""Where an evaluation's matches are played: in this process, or as tasks on a Dask cluster."""

import logging
import sys
from typing import Any

from robotwars_agents.errors import InputError, option
from robotwars_agents.experiment.backends.local import Backend
from robotwars_agents.models.pool import ModelPool
from robotwars_agents.tracing.spans import Tracing

MAX_WORKERS = 64

_DASK_LOGGERS = "distributed", "distributed.client", "tornado.application"


def choose_backend(pool: ModelPool, tracing: Tracing, workers: Any, cluster: Any) -> Backend:
    """The backend that these options ask for. Nothing is started yet."""
    if workers is not None and cluster is not None:
        raise InputError(f"{option('workers')} and {option('cluster')}: give one or the other")
    if workers is not None and not (isinstance(workers, int) and 1 <= workers <= MAX_WORKERS):
        raise InputError(f"{option('workers')} should be from 1 to {MAX_WORKERS}, not {workers!r}")
    if cluster is not None and not str(cluster).strip():
        raise InputError(f"{option('cluster')} is empty; give the scheduler's address")
    if cluster is None and workers in (None, 1):
        return Backend(pool, tracing)
    caller_uses_dask = "distributed" in sys.modules
    from robotwars_agents.experiment.backends.cluster import DaskBackend  # A second to import.

    if not caller_uses_dask:
        for name in _DASK_LOGGERS:  # They would print every broken connection.
            logging.getLogger(name).setLevel(logging.CRITICAL)
    where = workers or str(cluster).strip()  # Only one of the two was given.
    return DaskBackend(pool, tracing, where)

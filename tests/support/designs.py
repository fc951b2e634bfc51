import pytest

from robotwars_agents.experiment.options import read_plan, read_pool
from robotwars_agents.experiment.planning import Planner


def plan(*entrants, **options):
    return read_plan(entrants, options, read_pool({}, pytest.fail))


def planner(*entrants, against=None):
    return Planner(plan(*entrants, seed=1), against)

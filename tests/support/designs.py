import pytest

from robotwars_agents.evaluation.planning import Planner
from robotwars_agents.harness.options import read_plan, read_pool


def plan(*entrants, **options):
    return read_plan(entrants, options, read_pool({}, pytest.fail))


def planner(*entrants, against=None):
    return Planner(plan(*entrants, seed=1), against)

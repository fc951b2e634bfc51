import pytest

from robotwars_agents.evaluation.planning import Planner
from robotwars_agents.harness.harness import Harness


def plan(*entrants, **options):
    return Harness({}, "blocking", pytest.fail).plan(entrants, options)


def planner(*entrants, against=None):
    return Planner(plan(*entrants, seed=1), against)

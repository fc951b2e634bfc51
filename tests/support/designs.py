import pytest

from robotwars_agents.evaluation.planning import Planner
from robotwars_agents.games import load_game
from robotwars_agents.match.setup import Plan
from robotwars_agents.models.limits import Limits
from robotwars_agents.models.models_file import ModelsFile


def planner(*entrants, against=None):
    plan = Plan(load_game(None, {}), ModelsFile(None, pytest.fail), entrants, seed=1)
    return Planner(plan, Limits(), against, pytest.fail)

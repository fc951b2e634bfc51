import json
from pathlib import Path

import pytest

from robotwars_agents.experiment.planning.comparison import read_comparison
from robotwars_agents.experiment.planning.evaluation import read_evaluation
from robotwars_agents.experiment.planning.options import read_context, read_pool
from robotwars_agents.players.roster import read_entrants


def roster(*entrants, **options):
    return read_entrants(entrants, read_context(options, read_pool({}, pytest.fail)))


def evaluation(entrants, **suite):
    """The experiment for a suite file with these keys."""
    Path("suite.yaml").write_text(json.dumps(suite))
    return read_evaluation(entrants, {"suite": "suite.yaml"}, read_pool({}, pytest.fail))


def comparison(a, b, **options):
    return read_comparison(a, b, {"seed": 1} | options, read_pool({}, pytest.fail))

import pytest

from robotwars_agents import InputError, Match
from robotwars_agents.games.rockwar.settings import Settings

CHANGED = {
    "width": 6,
    "height": 7,
    "supply": "9,5,3,2,1",
    "obelisk_size": 3,
    "level_thresholds": "4 5 8 13 21",
    "setup_scouts": 3,
    "opening": "drawn",
    "action_cap": 3,
    "first_turn_contingents": 2,
    "first_turn_cap": 2,
    "evolve_cost": "sum",
    "smallest_attacker": 3,
    "scout_retreats": 2,
    "devolve_threshold": "2/3",
    "attacker_fate": "never_dies",
    "coordinated_attacks": "off",
    "abilities": "no",
    "passive_powers": False,
    "obelisks_to_win": 2,
    "max_turns": 50,
    "tiebreak": "false",
}


def rules(settings):
    match = Match(["a", "b"], game="rockwar", settings=settings, seed=1)
    return match.messages(match.to_act[0])[0]["content"]


@pytest.mark.parametrize("key", Settings.model_fields)
def test_every_setting_reaches_the_rules_prompt(key):
    roomy = {"width": 8, "height": 8}
    texts = [rules(roomy | more) for more in ({}, {key: CHANGED[key]})]
    assert texts[0] != texts[1]


@pytest.mark.parametrize(
    ("settings", "problem"),
    [
        ({"supply": "8,5"}, "five numbers"),
        ({"supply": "1,5,3,2,1"}, "setup_scouts is more"),
        ({"obelisk_size": 3}, "overlap"),
        ({"level_thresholds": [3, 3, 8, 13, 21]}, "rise"),
        ({"devolve_threshold": "1/0"}, "a share"),
    ],
)
def test_settings_that_cannot_be_played_are_refused(settings, problem):
    with pytest.raises(InputError, match=problem):
        Match(["a", "b"], game="rockwar", settings=settings)

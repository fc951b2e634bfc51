import pytest

from robotwars_agents import InputError
from robotwars_agents.experiment.planning.suite import load_suite

SUITE = "matches: 4\nsettings:\n  life: 20\nopponents:\n  - idle\n  - [ghost, sniper]\n"


@pytest.mark.parametrize("name", ["quick", "standard", "tournament"])
def test_the_shipped_suites_load(name):
    assert load_suite(name).description


@pytest.mark.parametrize(
    "text",
    [
        SUITE,
        "\ufeff---\r\n" + SUITE.replace("\n", "\r\n"),
        SUITE.replace("4", '"4"').replace("idle", "bot:idle") + "gates:\n",
    ],
)
def test_a_suite_is_found_by_path_or_stem_however_it_was_saved(write, text):
    suite = load_suite(str(write("evals/mine.yml", text)))
    assert (suite.matches, suite.opponents) == (4, [["idle"], ["ghost", "sniper"]])
    assert load_suite("mine") == suite


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        (SUITE + "gate: {min_score: 1}", "s.yaml:7: unknown key 'gate'; did you mean 'gates'?"),
        (SUITE + "gates: {min_scor: 1}", "s.yaml:7: gates.min_scor"),
        (SUITE + "gates: {min_score: 60}", "s.yaml:7: gates.min_score should be less"),
        (SUITE + "game: chess", "s.yaml:7: there is no game 'chess'"),
        (SUITE + "format: tournament", "s.yaml:4: a tournament has no opponents"),
        (SUITE.replace("20", "0"), "s.yaml:3: life should be greater"),
        (SUITE.replace("ghost", "../w.md"), "s.yaml:6: there is no bot '../w.md'"),
        (SUITE.replace("4", "2000000"), "s.yaml:1: matches should be less"),
        ("", "matches is missing"),
    ],
    ids=range(9),
)
def test_a_fault_is_named_with_its_line(write, text, problem):
    with pytest.raises(InputError) as raised:
        load_suite(str(write("s.yaml", text)))
    assert problem in str(raised.value)

import csv
from pathlib import Path

import numpy as np
import pytest

from robotwars_agents import InputError, evaluate
from robotwars_agents.experiment.statistics.intervals import contrast, rank_ranges, sure_leads

SHORT = "--against", "bot:idle", "--life", 10, "--max-turns", 2, "--out", "out"
CHEAP, DEAR = "openai/gpt-4o-mini", "openai/gpt-4o"


@pytest.fixture
def team(write, provider):
    """A warrior shoots itself if it is wild, and otherwise draws."""

    def script(call):
        at = call.report.partition("at column ")[2].partition(" (")[0].replace(", row ", ",")
        return f"ATTACK {at} 10" if "wild" in call.system else "STAY"

    provider.script = script
    for name in "ann", "bob":
        write(f"team/{name}.md", f"---\nparameters: {{mood: calm}}\n---\n{name} is {{{{ mood }}}}.")


@pytest.fixture
def swept(once, rwars, provider, team):
    """A sweep of two models and two moods into `out`, and its calls."""

    def make():
        grid = (
            "--model",
            DEAR,
            "--model",
            CHEAP,
            "--vary",
            "mood=wild,calm",
            "--vary",
            "temperature=0.5",
        )
        done = rwars("eval", "-w", "team/ann.md", *grid, "--matches", 9, *SHORT)
        return done, provider.calls

    return once(make)


def test_a_grid_is_one_command_and_opens_with_its_answer(swept):
    done, _ = swept
    best, value = done.out.strip().splitlines()[:2]
    assert best == f"ann@{CHEAP} mood=calm and ann@{DEAR} mood=calm tie at 0.50."
    assert f"{CHEAP} mood=calm, scoring 0.50" in value
    assert (
        f"ann played on {DEAR}. The cost of a match was $" in done.out
        and "life 10, max_turns 2" in done.out
    )


def test_a_setting_with_one_value_is_sent_in_every_call(swept):
    _, calls = swept
    assert {call.body["temperature"] for call in calls} == {0.5}


def test_a_grid_gives_each_factors_effect_and_each_entrants_ranks(swept, rwars):
    result = rwars("replay", "out", "--json").json
    model, mood = result["sweep"]["effects"]
    assert (mood["factor"], mood["level"], mood["difference"]) == ("mood", "calm", 0.5)
    assert mood["interval"][0] > 0 > model["interval"][0] and model["difference"] == 0
    assert [card["ranks"] for card in result["leaderboard"]] == [[1, 2]] * 2 + [[3, 4]] * 2


def test_a_row_of_the_results_says_what_was_varied(swept):
    first = next(csv.DictReader(Path("out/results.csv").read_text("utf-8-sig").splitlines()))
    assert [first[key] for key in ("model", "varied", "opponent")] == [
        DEAR,
        "mood=wild temperature=0.5",
        "idle",
    ]


def test_a_sweep_has_a_style_table_only_if_the_styles_differ(rwars, team):
    sweep = "eval", "-w", "team/ann.md", "--model", CHEAP, "--matches", 1, *SHORT
    assert "\nStyle " not in rwars(*sweep, "--vary", "mood=calm,cool").out
    assert "\nStyle " in rwars(*sweep, "--vary", "mood=calm,wild").out


def test_a_folder_on_a_model_and_a_suite_with_a_grid(write, team):
    options = {"against": "bot:idle", "max_turns": 1, "matches": 1}
    report = evaluate([f"team@{CHEAP}", f"team/ann.md@{DEAR}", "bot:idle"], **options)
    models = {card.id: card.model for card in report.leaderboard}
    assert models == {"ann": CHEAP, "bob": CHEAP, "ann-2": DEAR, "idle": None} and not report.sweep
    suite = write("s.yaml", f"matches: 1\nmodel: {CHEAP}\nvary: {{memory: [0, 2]}}")
    ids = {card.id for card in evaluate(["team", "bot:idle"], suite=suite, **options).leaderboard}
    assert ids == {"idle", *(f"{name} memory={n}" for name in ("ann", "bob") for n in (0, 2))}


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"vary": {"temprature": [0, 1]}}, "did you mean 'temperature'"),
        ({"vary": {"temperature": [0, 9]}}, r"less than or equal to 2.*\(with temperature=9\)"),
        ({"vary": {"temperature": [1, 1.0]}}, "the same value twice"),
        ({"vary": {"temperature": 1}}, "a list of values"),
        ({"vary": {"memory": [5, None]}}, "would send the same requests"),
        ({"vary": {"expect": [1, 2]}}, "cannot be varied"),
        ({"vary": {key: list(range(99)) for key in ("memory", "top_k")}}, "9,801 combinations"),
        ({"model": [CHEAP, ""]}, "should be PROVIDER/MODEL"),
    ],
)
def test_a_faulty_grid_is_refused(team, provider, options, said):
    with pytest.raises(InputError, match=said):
        evaluate("team", **{"model": CHEAP} | options)
    assert provider.calls == []


def test_a_suite_cannot_name_a_download(write, team):
    with pytest.raises(InputError, match=r"s.yaml:2: .*a suite cannot name"):
        evaluate("team", suite=write("s.yaml", "matches: 1\nmodel: [local/hf:a/b/c.gguf]"))


def test_better_on_sixteen_seeds_and_worse_on_none_is_a_higher_rank():
    scores = [[n % 2 / 2 + 0.5 * (n < 16), *[n % 2 / 2] * 11] for n in range(100)]
    assert rank_ranges(sure_leads(np.array(scores))) == [(1, 1), *[(2, 12)] * 11]


@pytest.mark.slow
@pytest.mark.parametrize("rounds", [20, 160])
def test_equal_entrants_are_seldom_separated_and_effects_are_covered(rounds):
    random, separated, covered = np.random.default_rng(1), 0, 0
    weights = np.repeat([1 / 6, -1 / 6], 6)
    for _ in range(500):
        scores = random.binomial(2, random.random((rounds, 1)), (rounds, 12)) / 2
        separated += rank_ranges(sure_leads(scores)) != [(1, 12)] * 12
        low, high = contrast(scores, weights)[1]
        covered += low <= 0 <= high
    print(f"{rounds} rounds: {separated / 500:.1%} separated, {covered / 500:.1%} covered")
    assert separated < 25 and covered >= 465


def test_a_tie_has_no_best_and_one_factor_has_no_table_of_effects(rwars, team):
    sweep = "eval", "-w", "team/ann.md", "--model", CHEAP, "--matches", 2, *SHORT
    out = rwars(*sweep, "--vary", "mood=calm,cool").out
    assert "ann mood=calm and ann mood=cool tie at 0.50" in out.strip().splitlines()[0]
    assert "Best: " not in out and "Effect" not in out
    assert "Effect" in rwars(*sweep, "--vary", "mood=calm,wild", "--vary", "memory=0,1").out

"""The list of runs, and one table for several evaluations."""

import csv
import json
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

import pytest

from robotwars_agents import InputError, Warrior, evaluate, export, play
from robotwars_agents.report.wording.ties import ties_in_words
from tests.support.own_games import NIM
from tests.support.provider import completion
from tests.support.terminal import Terminal

MINI = "openai/gpt-4o-mini"
SHORT = {"matches": 2, "max_turns": 2}


def tables(*folders):
    """The rows of each exported table, as dicts by heading."""
    export(folders, "markdown", "table.md")
    found = []
    for block in Path("table.md").read_text().replace("\\", "").split("\n\n"):
        if block.startswith("|"):
            headings, _, *rows = (
                [c.strip() for c in r.split("|")[1:-1]] for r in block.splitlines()
            )
            found.append([dict(zip(headings, row, strict=True)) for row in rows])
    return found


def shown(report, name):
    card = next(card for card in report.leaderboard if card.id == name)
    return "{:.2f} ({:.2f} to {:.2f})".format(card.score, *card.interval)


@pytest.fixture
def thinker(provider):
    usage = {"completion_tokens": 50, "completion_tokens_details": {"reasoning_tokens": 42}}
    provider.script = lambda call: completion("STAY", usage, finish_reason="stop")
    return {"ann": Warrior("Rest.", model=MINI, temperature=0.3)}


@pytest.fixture
def three_runs(once, thinker):
    """Evaluations in `a`, `b` and `c`, of three entrants on two suites."""

    def make():
        hard = evaluate(thinker, suite="hard", out="a", **SHORT)
        battle = evaluate("bot:chaser", suite="botbattle", out="b", **SHORT)
        more = evaluate("bot:idle", suite="hard", out="c", **SHORT)
        return hard, battle, more

    return once(make)


def test_one_table_has_each_entrant_on_each_suite(three_runs):
    hard, battle, more = three_runs
    scores, _, _ = tables("a", "b", "c")
    assert {row["Entrant"]: (row["hard"], row["botbattle"]) for row in scores} == {
        "ann": (shown(hard, "ann"), "-"),
        "idle": (shown(more, "idle"), "-"),
        "chaser": ("-", shown(battle, "chaser")),
    }


def test_a_table_says_what_each_entrant_was_played_with_and_used(three_runs):
    hard, _, _ = three_runs
    _, entrants, _ = tables("a", "b", "c")
    ann = next(row for row in entrants if row["Entrant"] == "ann")
    assert ann["Snapshot"] == "m-2026-01" and "temperature 0.3" in ann["Settings"]
    tokens = [ann[name] for name in ("Tokens in", "Tokens out", "Of those, reasoning")]
    assert tokens == [str(hard.calls * each) for each in (100, 50, 42)]
    assert float(ann["Cost"][1:]) == pytest.approx(hard.cost_usd, abs=1e-4)


def test_a_table_says_when_and_by_which_versions_each_suite_was_played(three_runs):
    _, _, suites = tables("a", "b", "c")
    assert suites[0]["Played"] == f"{datetime.now(UTC):%Y-%m-%d}"
    assert suites[0]["robotwars-agents"] == version("robotwars-agents")
    assert "grammar 4" in suites[0]["Versions"]


def test_scores_from_other_matches_never_share_a_column():
    evaluate("bot:idle", suite="quick", out="a", **SHORT)
    evaluate("bot:hunter", suite="quick", life=7, out="b", **SHORT)
    evaluate("bot:idle", suite="quick", seed=2, out="c", **SHORT)
    assert list(tables("b", "a")[0][0])[2:] == ["quick (life 7)", "quick (life 20)"]
    assert list(tables("a", "c")[0][0])[2:] == ["quick (a)", "quick (c)"]


def test_two_entrants_of_one_name_each_keep_their_score():
    for folder, bot in ("a", "idle"), ("b", "hunter"):
        evaluate({"mine": f"bot:{bot}"}, suite="quick", out=folder, **SHORT)
    for table in tables("a", "b")[:2]:
        assert sorted(row["Entrant"] for row in table) == ["mine (a)", "mine (b)"]


def test_only_evaluations_share_a_table():
    evaluate("bot:idle", out="a", **SHORT)
    play(["bot:idle"] * 2, max_turns=1, out="b")
    with pytest.raises(InputError, match="b: is not an evaluation"):
        tables("a", "b")


def test_reasoning_tokens_are_in_the_result_files(thinker):
    report = evaluate(thinker | {"idle": "bot:idle"}, against="bot:idle", out="out", **SHORT)
    cards = json.loads(Path("out/summary.json").read_text())["leaderboard"]
    assert {c["id"]: c["reasoning_tokens"] for c in cards} == {
        "ann": 42 * report.calls,
        "idle": None,
    }
    rows = csv.DictReader(Path("out/results.csv").read_text("utf-8-sig").splitlines())
    assert [row["reasoning_tokens"] for row in rows if row["reasoning_tokens"]] == ["84", "84"]


def test_view_lists_every_run_with_its_headline_cost_and_status(rwars, thinker, write):
    play(["bot:ghost", "bot:idle"], seed=7, max_turns=50, out="runs/won")
    evaluate(thinker, against="bot:idle", out="runs/scored", **SHORT)
    evaluate(thinker, max_calls=1, out="runs/capped", **SHORT)
    write("runs/damaged/match.jsonl", "not a record\n"), write("runs/notes/todo.txt", "")
    rwars.env["COLUMNS"] = "300"
    done = rwars("view", "--html", "runs.html")
    rows = {line.split()[0]: line for line in done.out.splitlines() if line.strip()}
    assert done.code == 0 and "notes" not in rows
    assert all(words in rows["won"] for words in ("RobotWars match", "ghost wins", "finished"))
    assert all(words in rows["scored"] for words in ("ann scores 0.50", "$0.0002", "finished"))
    assert "stopped" in rows["capped"] and "unreadable" in rows["damaged"]


def test_a_run_of_a_users_game_is_listed_once_its_file_is_named(rwars, write):
    game = "--game", write("nim.py", NIM)
    assert rwars("run", *game, "-w", "bot:random", "-w", "bot:random", "--out", "runs/a").code == 0
    unnamed = rwars("view", "--html", "runs.html")
    assert "needs --game" in unnamed.out and "add --game FILE.py" in unnamed.err
    assert "finished" in rwars("view", *game, "--html", "runs.html").out


@pytest.mark.parametrize(
    ("columns", "first_words"), [(80, "Snapshot m-2026-01"), (160, "ann hard")]
)
def test_no_word_of_a_table_is_split_on_a_terminal(rwars, thinker, columns, first_words):
    for suite in "hard", "quick":
        evaluate(thinker, suite=suite, out=suite, **SHORT)
    arguments = "view", "hard", "quick", "--html", "t.html"
    screen = Terminal(rwars, *arguments, columns=columns, rows=100).finish()
    assert any(" ".join(line.split()).startswith(first_words) for line in screen)
    assert {"reasoning", "m-2026-01", MINI} <= set(" ".join(screen).split())
    assert {"Scores", "The suites"} <= set(screen)


def test_with_no_runs_view_says_how_to_make_one(rwars):
    assert "play one with `rwars-agents run`" in rwars.refusal("view")


@pytest.mark.slow
def test_the_table_has_marks_for_scale_and_levels():
    options = {"game": "botbattle", "matches": 2, "out": "out"}
    league = evaluate("bot:random", suite=["hard", "ladder"], **options)
    rows = {row["Entrant"]: row for row in tables("out")[0]}
    for bot, score in league.suites["hard"].references.items():
        assert rows[f"bot:{bot} (for scale)"]["hard"] == f"{score:.2f}"
    assert rows["bot:expert (for scale)"]["ladder"] == "level 8"
    assert rows["random"]["ladder"].startswith("level ")


@pytest.mark.parametrize(
    ("gap", "count", "words"),
    [
        (9, 2, "These matches cannot tell a from b."),
        (9, 3, "These matches cannot tell any two of the 3 entrants apart."),
        (1, 3, "These matches tell all the entrants apart."),
        (3, 4, "These matches cannot tell a from b or c; nor b from c or d; nor c from d."),
        (
            2,
            8,
            "These matches cannot tell a from b. In all, 7 of the 28 pairs cannot be told apart.",
        ),
    ],
)
def test_ties_are_spelled_out_until_they_are_too_many(gap, count, words):
    assert ties_in_words("abcdefgh"[:count], lambda i, j: j - i >= gap) == [words]


def test_a_table_says_which_entrants_it_cannot_tell_apart(rwars):
    twins = {"one": "bot:idle", "two": "bot:idle"}
    options = {"suite": "quick", "against": "bot:idle", "matches": 16}
    evaluate(twins | {"hunter": "bot:hunter"}, out="all", **options)
    evaluate({"three": "bot:idle"}, out="later", **options)
    assert "cannot tell one from two." in rwars("export", "all", "--as", "markdown").out
    together = rwars("export", "all", "later", "--as", "markdown").out
    assert "quick: hunter is highest. These matches cannot tell one from two or three;" in together

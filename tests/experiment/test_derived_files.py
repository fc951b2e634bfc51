"""What a folder keeps to save time must never give another answer than its records do."""

import json
import shutil
from pathlib import Path

import pytest

from robotwars_agents import evaluate, explain, export
from tests.support import records

BOTS = ["bot:hunter", "bot:random"]


def first_match(folder):
    return min(Path(folder, "matches").iterdir())


def test_an_explanation_is_the_same_when_it_is_kept():
    evaluate(BOTS, matches=4, out="out")
    first = explain("out")
    written = Path("out/.explanation.json").stat().st_mtime_ns
    assert explain("out") == first
    assert Path("out/.explanation.json").stat().st_mtime_ns == written


def test_a_kept_explanation_does_not_hide_a_damaged_record(rwars):
    rwars("eval", "-w", BOTS[0], "--matches", 2, "--out", "out")
    assert rwars("explain", "out").code == 0
    match = first_match("out")
    setup, _, *rest = records.lines(match)
    records.rewrite(match, [setup, *rest])
    assert "differs" in rwars("explain", "out").err


def test_an_export_is_the_same_with_no_index():
    evaluate(BOTS, matches=4, out="out")
    export("out", "decisions", "with.csv")
    Path("out/.index.jsonl").unlink()
    export("out", "decisions", "without.csv")
    assert Path("with.csv").read_bytes() == Path("without.csv").read_bytes()


def test_an_export_and_a_page_are_the_same_with_no_kept_judgements(rwars):
    def shown():
        assert rwars("view", first_match("out"), "--html", "page.html").code == 0
        return rwars("export", "out", "--as", "decisions").out, Path("page.html").read_text()

    evaluate(BOTS, matches=4, out="out")
    with_them = shown()
    kept = list(Path("out").glob("matches/*/review.json"))
    assert len(kept) == 8
    for file in kept:
        file.unlink()
    assert shown() == with_them


def test_an_export_says_so_if_a_match_was_deleted(rwars):
    evaluate(BOTS, matches=4, out="out")
    shutil.rmtree(first_match("out"))
    assert "out is not finished" in rwars("export", "out", "--as", "decisions").err


@pytest.mark.parametrize("account", ["kept", "deleted", "damaged"])
def test_a_resume_keeps_to_the_cap_whatever_became_of_the_account(rwars, provider, account):
    provider.script = lambda call: "STAY"
    flags = "-w", "model:openai/gpt-4o-mini", "--against", "bot:idle", "--max-turns", 2
    rwars("eval", "quick", *flags, "--concurrency", 1, "--max-calls", 5, "--out", "out").stop()
    file = Path("out/.account.json")
    assert len(json.loads(file.read_text())) == 2
    if account == "deleted":
        file.unlink()
    if account == "damaged":
        file.write_text("{")
    rwars("resume", "out", "--max-calls", 9).stop()
    assert len(provider.calls) == 9


@pytest.mark.slow
def test_luck_is_the_same_on_other_cores(waits):
    evaluate(BOTS, matches=8, out="here")
    waits.luck_worth_a_process = 0
    evaluate(BOTS, matches=8, out="there")
    assert Path("here/results.csv").read_bytes() == Path("there/results.csv").read_bytes()

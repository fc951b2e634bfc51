"""Pages say what is true of a folder that is unfinished, copied, replaced or deleted."""

import os
import re
import shutil
import signal
import threading
from datetime import datetime
from pathlib import Path

import pytest
from playwright.sync_api import expect

from robotwars_agents import compare, evaluate, play
from robotwars_agents.files.text import dollars
from tests.support import coaching, records
from tests.support.browser import caption

pytestmark = pytest.mark.slow

MINI = "openai/gpt-4o-mini"
A_CALL = 100 * 0.15e-6 + 10 * 0.6e-6  # dollars
SMALL = "--model", MINI, "--against", "bot:idle", "--max-turns", 1, "--concurrency", 1
COLUMNS = "When", "Kind", "Who", "Result", "Cost", "Status"


def cell(page, column, run="out"):
    row = page.locator("tbody tr", has=page.get_by_role("rowheader", name=run, exact=True))
    return row.locator("td").nth(COLUMNS.index(column))


def hang_after(provider, calls):
    provider.script = lambda call: (
        (len(provider.calls) <= calls or provider.closing.wait()) and "STAY"
    )


@pytest.fixture
def finished(rwars, write, provider):
    """An evaluation of four calls in `runs/out`. Gives the start of a command for that folder."""
    provider.script = lambda call: "STAY"
    write("new.md", "Wait.")
    command = "eval", "--out", "runs/out"
    assert rwars(*command, "-w", write("old.md", "Rest."), *SMALL, "--matches", 4).code == 0
    return command


@pytest.mark.parametrize(
    ("flags", "text", "who", "progress"),
    [
        (
            ("--add", "-w", "new.md", "--model", MINI, "--concurrency", 1),
            "Rest.",
            "old, new",
            "The newer run adds new. It has finished 2 of 4 new matches.",
        ),
        (
            ("-w", "old.md", *SMALL, "--matches", 9),
            "Rest.",
            "old",
            "The newer run plays more matches. It has finished 2 of 5 new matches.",
        ),
        (
            ("-w", "old.md", *SMALL, "--matches", 4),
            "Edited.",
            "old",
            "The newer run has a changed old. It has finished 2 of 4 new matches.",
        ),
        (
            ("-w", "old.md", *SMALL, "--matches", 4, "--life", 7),
            "Rest.",
            "old",
            "The newer run plays other matches. It has finished 2 of 4 new matches.",
        ),
    ],
    ids=["added", "more matches", "edited", "other settings"],
)
def test_a_newer_run_over_a_finished_one_is_playing_and_then_stopped(
    rwars, served, page, provider, write, finished, flags, text, who, progress
):
    served("view")
    expect(cell(page, "Status")).to_have_text("finished")
    write("old.md", text)
    hang_after(provider, 6)
    running = rwars.start(*finished, *flags)
    running.until(lambda: len(provider.calls) == 7)
    expect(cell(page, "Status")).to_have_text("playing")
    expect(cell(page, "Result")).to_have_text(progress)
    expect(cell(page, "Who")).to_have_text(who)
    page.get_by_role("link", name="out").click()
    expect(page.locator(".notice")).to_contain_text(f"Still playing. {progress}")
    running.signal(signal.SIGKILL)
    expect(page.locator(".notice")).to_contain_text("Stopped")
    expect(page.locator(".notice")).to_contain_text(progress)
    page.get_by_role("link", name="All runs").click()
    expect(cell(page, "Status")).to_have_text("stopped")


def test_the_list_has_all_that_a_folder_has_spent(rwars, served, page, provider, write, finished):
    served("view")
    expect(cell(page, "Cost")).to_have_text("<$0.0001")
    rwars(*finished, "--add", "-w", "new.md", "--model", MINI, "--max-calls", 2)
    expect(cell(page, "Status")).to_have_text("stopped")
    expect(cell(page, "Cost")).to_have_text(dollars(6 * A_CALL))
    rwars(*finished, "-w", write("old.md", "Edited."), *SMALL, "--matches", 8, "--max-calls", 99)
    expect(cell(page, "Status")).to_have_text("finished")
    expect(cell(page, "Cost")).to_have_text(dollars(14 * A_CALL))


def test_a_newcomer_with_no_price_makes_the_cost_unknown(rwars, shared, page, finished):
    rwars(*finished, "--add", "-w", "new.md", "--model", "openai/m", "--max-calls", 2)
    shared("runs")
    expect(cell(page, "Cost")).to_have_text("unknown")


def test_the_list_follows_a_run_as_it_plays(rwars, served, page, provider, write):
    gate = threading.Event()

    def script(call):
        if len(provider.calls) > 8:
            provider.closing.wait()
        return gate.wait() and "STAY"

    provider.script = script
    running = rwars.start("eval", "-w", write("w.md", "Rest."), *SMALL, "--out", "runs/out")
    running.until(lambda: provider.calls)
    served("view")
    expect(cell(page, "Result")).to_have_text("Nothing has been scored yet.")
    gate.set()
    expect(cell(page, "Result")).to_have_text("So far: w scores 0.50.")
    expect(cell(page, "Cost")).to_have_text(dollars(8 * A_CALL))


def test_an_unfinished_comparison_has_no_verdict(rwars, served, page, provider, write):
    provider.script = lambda call: "STAY"
    sides = write("a.md", "Rest."), write("b.md", "Wait.")
    stopped = rwars("ab", *sides, *SMALL, "--max-calls", 4, "--out", "runs/out")
    assert "No verdict yet." in stopped.out and "Verdict" not in stopped.out
    served("view")
    expect(cell(page, "Result")).to_have_text("No verdict yet.")
    page.get_by_role("link", name="out").click()
    expect(page.locator(".headline h2")).to_have_text("No verdict yet")
    hang_after(provider, 6)
    rwars.start("resume", "runs/out", "--max-calls", 99)
    expect(page.locator(".notice")).to_contain_text("Still playing")
    expect(page.locator(".headline h2")).to_have_text("No verdict yet")


def test_a_comparison_that_goes_on_does_not_give_its_old_verdict_as_the_verdict(
    rwars, shared, page, provider, write
):
    provider.script = lambda call: "STAY"
    command = "ab", write("a.md", "Rest."), write("b.md", "Wait."), *SMALL, "--out", "runs/out"
    assert "Verdict: inconclusive." in rwars(*command, "--max-pairs", 2).out
    rwars(*command, "--max-pairs", 5, "--max-calls", 6)
    shared("runs")
    expect(cell(page, "Result")).to_contain_text("It has finished 2 of at most 6 new matches.")
    page.get_by_role("link", name="out").click()
    expect(page.locator(".headline h2")).to_have_text("Last finished result: inconclusive")


def test_an_improvement_that_is_being_confirmed_has_no_verdict(
    rwars, served, page, provider, write
):
    answer = coaching.script(lambda report: coaching.tagged(coaching.PLAN))

    def script(call):
        if len(list(Path("runs/out/confirmation/matches").glob("*"))) > 4:
            provider.closing.wait()
        return answer(call)

    provider.script = script
    more = "--against", "bot:idle", "--max-turns", 5, "--max-calls", 2000, "--concurrency", 1
    warrior = f"{write('w.md', coaching.FLAWED)}@openai/m"
    running = rwars.start("improve", warrior, *more, "--out", "runs/out")
    running.until(lambda: len(list(Path("runs/out/confirmation/matches").glob("*"))) > 4)
    served("view")
    expect(cell(page, "Result")).to_have_text("It is still playing, and has no result yet.")
    expect(cell(page, "When")).to_have_text(re.compile(r"\d{4}-\d\d-\d\d"))
    page.get_by_role("link", name="out").click()
    expect(page.locator(".notice")).to_contain_text(re.compile("[12] pairs? of the confirmation"))
    running.signal(signal.SIGKILL)
    expect(page.locator(".headline h2").first).to_contain_text("stopped, and has no result yet")
    expect(page.locator("main")).not_to_contain_text(re.compile("Verdict|inconclusive"))


def backdate(folder, created):
    for record in Path(folder).rglob("match.jsonl"):
        setup, *rest = records.lines(record.parent)
        records.rewrite(record.parent, [setup | {"created": created}, *rest])


def test_dates_and_their_order_are_those_that_were_recorded(shared, page):
    evaluate("bot:idle", matches=2, max_turns=1, out="runs/scored")
    play(["bot:idle"] * 2, max_turns=1, out="runs/match")
    play(["bot:idle"] * 2, max_turns=1, out="runs/blank")
    shutil.copytree(Path(__file__).parents[2] / "data/format-1", "runs/old")
    backdate("runs/scored", "2001-02-03T04:05:06+00:00")
    backdate(min(Path("runs/scored/matches").iterdir()), "2003-02-03T04:05:06+00:00")
    backdate("runs/match", "2002-02-03T04:05:06+00:00")
    backdate("runs/blank", "")
    os.utime("runs/old/match.jsonl", (0, 0))
    shared("runs")
    expect(page.locator("tbody a")).to_have_text(["old", "scored", "match", "blank"])
    for run, year in ("scored", 2003), ("match", 2002):
        local = datetime.fromisoformat(f"{year}-02-03T04:05:06+00:00").astimezone()
        expect(cell(page, "When", run)).to_have_text(f"{local:%Y-%m-%d %H:%M}")
    expect(cell(page, "When", "blank")).to_have_text("-")


def short_match(out):
    play({"ann": "bot:idle", "bob": "bot:idle"}, max_turns=2, out=out)
    return ".players", "ann"


def long_match(out):
    play({"cyril": "bot:ghost", "dee": "bot:idle"}, max_turns=9, seed=1, out=out)
    return ".players", "cyril"


def evaluation(out):
    evaluate("bot:idle", matches=1, max_turns=1, out=out)
    return ".headline", "idle scores"


def comparison(out):
    compare("bot:idle", "bot:hunter", max_pairs=1, max_turns=1, out=out)
    return ".headline", "Verdict"


@pytest.mark.parametrize("is_listed", [False, True], ids=["alone", "in a list"])
def test_a_page_follows_a_folder_that_is_played_again(served, page, is_listed):
    part, words = short_match("runs/out")
    served("view", "runs" if is_listed else "runs/out")
    if is_listed:
        page.get_by_role("link", name="out").click()
    expect(page.locator(part)).to_contain_text(words)
    for again in long_match, short_match, evaluation, comparison, short_match:
        part, words = again("next")
        shutil.rmtree("runs/out")
        Path("next").rename("runs/out")
        expect(page.locator(part)).to_contain_text(words)
        page.reload()
        expect(page.locator(part)).to_contain_text(words)


def test_a_match_that_is_put_back_to_an_earlier_copy_is_not_finished(served, page):
    long_match("out")
    served("view", "out")
    expect(page.locator(".state")).to_have_text("Finished")
    records.rewrite("out", records.lines("out")[:3])
    expect(page.locator(".state")).to_have_text("Stopped")


@pytest.mark.parametrize("make", [short_match, evaluation])
def test_a_deleted_run_says_so_and_opens_when_it_is_played_again(served, page, make):
    make("out")
    served("view", "out")
    shutil.rmtree("out")
    expect(page.locator("body")).to_contain_text("There is no such run.")
    long_match("out")
    expect(page.locator(".players")).to_contain_text("cyril")


def test_every_page_that_cannot_be_opened_leads_back_to_the_list(served, page, write):
    for name in "kept", "gone", "opened":
        short_match(f"runs/{name}")
    write("runs/damaged/match.jsonl", "not a record\n")
    served("view")
    home = page.url
    page.get_by_role("link", name="opened").click()
    expect(caption(page)).to_have_text("The start")
    shutil.rmtree("runs/gone")
    shutil.rmtree("runs/opened")
    expect(page.locator("body")).to_contain_text("There is no such run.")
    for place, why in [
        ("?run=gone", "There is no such run."),
        ("?run=opened", "There is no such run."),
        ("?run=damaged", "is damaged"),
        ("no/where", "There is no such page."),
    ]:
        assert not page.goto(home + place).ok
        expect(page.locator(".card")).to_contain_text(why)
        page.get_by_role("link", name="All runs").click()
        expect(page.locator("tbody a")).to_have_text(["kept"])


def test_a_file_says_that_it_lacks_a_run(shared, page):
    short_match("runs/kept")
    shared("runs")
    page.goto(page.url.replace("#", "?run=gone"))
    expect(page.locator(".card")).to_contain_text("It is not in this file.")
    page.get_by_role("link", name="All runs").click()
    expect(page.locator("tbody a")).to_have_text(["kept"])

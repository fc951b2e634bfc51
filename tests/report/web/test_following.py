"""Served pages follow a folder as it is played, stopped, killed and resumed."""

import re
import signal
import threading

import pytest
from playwright.sync_api import expect

from robotwars_agents import Warrior, evaluate
from tests.support import records
from tests.support.browser import MARKUP, address_of, button, caption
from tests.support.players import Scripted
from tests.support.provider import error

pytestmark = pytest.mark.slow


def test_a_late_visitor_sees_it_all_and_hears_the_announcer(rwars, page, match, provider):
    gate = threading.Event()

    def script(call):
        if "commentate" in call.system:
            return f"{MARKUP} {call.report.splitlines()[0]}"
        return (call.turn < 4 or gate.wait()) and "STAY"

    provider.script = script
    running = rwars.start(*match("--model", "openai/m", "--announcer", "--browser", turns=5))
    url = address_of(running)
    running.until_said("Announcer, turn 3")
    page.add_init_script("spoken = []; speechSynthesis.speak = (words) => spoken.push(words.text)")
    page.goto(url)
    expect(page.locator(".state")).to_have_text("Live")
    expect(caption(page)).to_have_text("Turn 3")
    expect(page.locator(".log .call")).to_have_count(3)
    assert page.evaluate("spoken") == []
    button(page, "Voice").click()
    assert page.evaluate("spoken") == [f"{MARKUP} Turn 3."]
    gate.set()
    expect(page.locator(".summary")).to_contain_text("Nobody wins")
    expect(page.locator(".announcer")).to_have_text(f"{MARKUP} Turn 5.")
    assert running.wait("the finished match is still served").json["turns"] == 5
    page.keyboard.press("Home")
    expect(caption(page)).to_have_text("The start")


def test_a_report_is_stopped_then_playing_then_finished(rwars, served, page, write, provider):
    gate = threading.Event()
    provider.script = lambda call: (len(provider.calls) < 5 or gate.wait()) and "STAY"
    flags = "--model", "openai/m", "--matches", 6, "--max-turns", 1, "--concurrency", 1
    rwars("eval", "-w", write("w.md", "Rest."), *flags, "--max-calls", 3, "--out", "out")
    served("view", "out")
    expect(page.locator(".notice p")).to_have_text(
        [
            "Stopped: the cap of 3 calls is reached.",
            re.compile("[0-3] of 6 matches scored."),
            "Carry on with: rwars-agents resume out --max-calls 6",
        ]
    )
    resumed = rwars.start(*page.locator(".notice code").text_content().split()[1:])
    expect(page.locator(".notice")).to_contain_text("Still playing")
    expect(page.locator("body")).not_to_contain_text("Stopped")
    gate.set()
    assert resumed.wait("the resumed run has not ended").code == 0
    expect(page.locator(".headline h2")).to_have_text("w scores 0.50")
    expect(page.locator(".notice")).to_have_count(0)
    page.get_by_role("link", name="Watch").last.click()
    expect(page.locator(".state")).to_have_text("Finished")


def test_a_shared_file_names_only_the_last_part_of_its_folder(rwars, page, home, write, provider):
    flags = "--model", "openai/m", "--max-calls", 1, "--out", home / "out"
    rwars("eval", "-w", write("w.md", "Rest."), *flags)
    rwars("view", home / "out", "--html", "page.html")
    page.goto((home / "page.html").as_uri())
    expect(page.locator(".notice code")).to_have_text("rwars-agents resume out --max-calls 2")


def test_no_command_is_offered_that_could_not_resume_the_run(shared, page):
    evaluate(Scripted(), matches=2, max_turns=5, max_calls=1, out="out")
    shared()
    expect(page.locator(".notice p")).to_have_text(
        [re.compile("^Stopped"), "0 of 2 matches scored."]
    )


def test_a_killed_match_is_not_live(rwars, served, page, match, provider):
    provider.script = lambda call: (call.turn < 3 or provider.closing.wait()) and "STAY"
    playing = rwars.start(*match())
    playing.until(lambda: len(provider.calls) == 9)
    served("view", "out")
    expect(page.locator(".state")).to_have_text("Live")
    playing.signal(signal.SIGKILL)
    expect(page.locator(".state")).to_have_text("Stopped")
    expect(page.locator(".notice p")).to_have_text(
        ["Stopped: the process was ended.", "Carry on with: rwars-agents resume out"]
    )


def test_a_player_is_told_of_a_stop_and_plays_on_after_the_resume(
    rwars, served, page, write, provider
):
    provider.script = lambda call: "Wow." if "commentate" in call.system else "STAY"
    players = "-w", "human", "-w", write("w.md", "Rest."), "--model", "openai/m", "--max-turns", 3
    running = served("run", *players, "--max-calls", 1, "--out", "out", "--browser", "--announcer")
    button(page, "Stay").click()
    expect(page.locator(".notice")).to_contain_text("Stopped: the cap of 1 call is reached.")
    expect(button(page, "Stay")).to_have_count(0)
    [printed] = running.wait("the stopped match is still served").lines("Carry on with: ")
    command = page.locator(".notice code").text_content()
    assert printed.endswith(command) and re.search(
        r"--browser \d+ --announcer --max-calls 2", command
    )
    resumed = rwars.start(*command.split()[1:])
    expect(caption(page)).to_have_text("Turn 2 of 3")
    button(page, "Stay").click()
    resumed.until(lambda: len(records.lines("out", "step")) == 2)


def test_the_page_and_the_terminal_agree_on_each_stop_of_an_addition(
    rwars, shared, page, write, provider
):
    flags = "--model", "openai/gpt-4o-mini", "--out", "out"
    rwars("eval", "-w", write("old.md", "Rest."), "--matches", 6, "--max-turns", 3, *flags)
    adding = "eval", "--add", "-w", write("new.md", "Wait."), *flags
    for command in (*adding, "--max-cost", 0.00005), ("resume", "out", "--max-calls", 9):
        done = rwars(*command, *([] if "--add" in command else ["--max-cost", "inf"]))
        shared()
        reason = done.stop().removeprefix("stopped: ")
        progress = re.compile(r"^The newer run adds new\. It has finished \d of 6 new matches\.")
        expect(page.locator(".notice p")).to_have_text(
            [f"Stopped: {reason}.", progress, *done.lines("Carry on with: ")]
        )


def test_a_sweeps_page_says_why_there_is_no_best_for_the_money(shared, page):
    warriors = {name: Warrior(name) for name in ("ann", "bob")}
    evaluate(warriors, model=Scripted(), vary={"memory": [0, 1]}, matches=1, max_turns=1, out="out")
    shared()
    expect(page.locator(".headline")).to_contain_text("since a price is not known")


@pytest.mark.parametrize("more", [(), ("--json", "--delay", 0)], ids=["as printed", "quick"])
def test_an_open_page_plays_on_to_the_result_after_a_resume(
    rwars, served, page, write, provider, more
):
    gate = threading.Event()
    provider.script = lambda call: (call.turn < 3 or gate.wait()) and "STAY"
    players = "-w", f"{write('w.md', 'Rest.')}@openai/m", "-w", "bot:settler"
    running = served("run", *players, "--max-turns", 8, "--out", "out", "--delay", 0.5, "--browser")
    expect(caption(page)).to_have_text("Turn 2")
    running.signal(signal.SIGINT)
    gate.set()
    [printed] = running.wait("the stopped match is still served").lines("Carry on with: ")
    expect(page.locator(".state")).to_have_text("Stopped")
    resumed = rwars.start(*printed.partition("rwars-agents ")[2].split(), *more)
    expect(page.locator(".state")).to_have_text("Finished")
    expect(caption(page)).to_have_text("Turn 8 of 8")
    expect(page.locator(".summary")).to_contain_text("Nobody wins")
    expect(page.locator(".notice")).to_have_count(0)
    assert resumed.wait("the resumed run has not ended").code == 0


def test_a_failed_announcers_last_comment_is_not_shown_under_later_turns(
    rwars, shared, page, match, provider
):
    heard = threading.Event()

    def script(call):
        if "commentate" not in call.system:
            return (call.turn < 2 or heard.wait()) and "STAY"
        return error(401, "bad key") if heard.is_set() else "A quiet start."

    provider.script = script
    running = rwars.start(*match("--model", "openai/m", "--announcer"))
    running.until_said("Announcer, turn 1")
    heard.set()
    assert running.wait().code == 0
    shared(place="turn=1")
    expect(page.locator(".announcer")).to_have_text("A quiet start.")
    page.keyboard.press("End")
    expect(page.locator(".announcer")).to_have_text(re.compile("^The announcer has stopped: .*key"))


def test_a_hung_announcer_is_reported_on_the_live_page(served, page, match, provider, waits):
    waits.silent_announcer = 0.5

    def script(call):
        if "commentate" in call.system or call.turn > 2:
            provider.closing.wait()
        return "STAY"

    provider.script = script
    served(*match("--model", "openai/m", "--announcer", "--browser"))
    silent = "The announcer's model has not answered in 0.5 s."
    expect(page.locator(".announcer")).to_have_text(silent)


def test_an_announcers_failure_is_not_shown_after_a_resume(rwars, shared, page, match, provider):
    provider.script = lambda call: error(401, "bad key") if "commentate" in call.system else "STAY"
    rwars(*match("--model", "openai/m", "--announcer", "--max-calls", 9))
    shared(place="turn=2")
    expect(page.locator(".announcer")).to_contain_text("The announcer has stopped")
    assert rwars("resume", "out", "--max-calls", 99).code == 0
    page.goto("about:blank")
    shared(place="turn=2")
    expect(caption(page)).to_contain_text("Turn 2")
    expect(page.locator(".announcer")).to_be_hidden()


def test_an_improvement_that_is_playing_does_not_say_how_it_ended(
    rwars, served, page, write, provider
):
    provider.script = lambda call: provider.closing.wait() and "STAY"
    warrior = f"{write('w.md', 'Rest.')}@openai/m"
    playing = rwars.start("improve", warrior, "--max-calls", 9000, "--out", "out")
    playing.until(lambda: provider.calls)
    served("view", "out")
    expect(page.locator(".headline")).to_contain_text("It is still playing")
    expect(page.locator("body")).not_to_contain_text("No warrior")

"""A report's page in a real browser."""

import json
import re
import signal
from itertools import pairwise
from pathlib import Path

import pytest
from playwright.sync_api import expect

from robotwars_agents import Warrior, compare, evaluate, explain, play
from tests.support import coaching
from tests.support.browser import MARKUP, address_of, button
from tests.support.players import Scripted
from tests.support.provider import completion

pytestmark = pytest.mark.slow


def test_an_evaluations_report_and_its_matches(rwars, page, provider):
    arguments = "-w", "bot:hunter", "-w", "bot:idle", "--matches", 30, "--out", "out", "--json"
    best = rwars("eval", "quick", *arguments).json["leaderboard"][0]
    Path("out/summary.json").unlink()  # As after a kill.
    running = rwars.start("view", "out")
    page.goto(address_of(running))
    low, high = best["interval"]
    expect(page.locator(".score:not(.scale)").first).to_contain_text(
        f"hunter{best['score']:.2f} {low:.2f} to {high:.2f}"
    )
    expect(page.locator(".heat button")).to_have_count(10)
    expect(page.locator(".profile").first).to_contain_text("Shots that hit")
    expect(page.locator("main")).to_contain_text("1 to 25 of 60")
    page.get_by_title("idle against sniper").click()
    expect(page.locator("main")).to_contain_text("1 to 6 of 6")
    page.get_by_role("link", name="Watch").last.click()
    page.locator(".board").wait_for()
    page.keyboard.press("End")
    expect(page.locator(".players")).to_contain_text("sniper")
    page.go_back()
    expect(page.locator("main")).to_contain_text("1 to 6 of 6")
    page.set_viewport_size({"width": 360, "height": 700})
    page.wait_for_function("() => document.documentElement.scrollWidth === 360")
    running.signal(signal.SIGINT)
    assert (
        running.wait("Ctrl-C has not ended the server").code == 0
        and not Path("out/summary.json").exists()
    )


def test_a_report_marks_what_known_bots_score(shared, page):
    report = evaluate("bot:idle", suite="hard", matches=8, out="out")
    shared()
    marks = [f"{bot} {score:.2f}" for bot, score in report.references.items()]
    expect(page.locator(".reference")).to_have_text(marks)
    expect(page.locator(".track u")).to_have_count(3)


def test_a_report_folds_away_all_but_the_first_losing_moves(shared, page):
    [found] = evaluate("bot:idle", matches=24, out="out").findings
    shared()
    moves = page.locator("h3:text('The move that lost each match') + ul li")
    expect(moves).to_have_count(6)
    rest = page.locator(".entrant .entrant li").filter(visible=True)
    expect(rest).to_have_count(0)
    page.get_by_text("More by idle").click()
    expect(rest).to_have_count(len(found.losing_moves) - 6)


def test_a_report_has_the_leaks_that_explain_found_in_longer_trials(
    shared, page, real_trials, waits
):
    waits.quick_trial_steps = 10
    waits.most_trial_steps = 8000
    assert not evaluate("bot:idle", matches=8, out="out").findings[0].leaks
    summary = Path("out/summary.json").read_bytes()
    leak = explain("out").entrants[0].leaks[0]
    shared()
    expect(page.locator(".entrant tbody tr").first).to_contain_text(f"{leak.cost:.2f}")
    assert Path("out/summary.json").read_bytes() == summary


def test_going_back_is_not_undone_by_a_match_that_is_still_drawing(shared, page):
    evaluate(["bot:idle"], against=["bot:idle"], matches=1, max_turns=5, out="out")
    shared()
    page.get_by_role("link", name="Watch").click()
    expect(page).to_have_url(re.compile("turn=0"))
    page.wait_for_function("() => Date.now() - address.last > 400")
    # This comes after the address has changed, and before the page hears of it.
    page.evaluate("addEventListener('popstate', () => viewer.seek(1))")
    page.go_back()
    expect(page.locator("main")).to_contain_text("1 to 1 of 1", timeout=10_000)


def test_a_tournaments_filters_look_at_every_seat(shared, page):
    evaluate(
        ["bot:idle", "bot:hunter", "bot:ghost"],
        suite="tournament",
        matches=4,
        max_turns=5,
        out="out",
    )
    shared()
    page.get_by_label("Any opponent").select_option("hunter")
    expect(page.locator("main")).to_contain_text("1 to 4 of 4")


def test_a_comparisons_report(rwars, shared, page, write, provider):
    provider.script = lambda call: "STAY" if "calm" in call.system else "ATTACK 99,99 20"
    a = write("a.md", "---\nexpect: {stay: {min: 0.5}}\n---\nYou are very wild indeed.")
    b = write("b.md", "---\ntemperature: 0.2\n---\nYou are calm indeed.")
    more = "--against", "bot:idle", "--life", 20, "--max-turns", 5, "--model", "openai/gpt-4o-mini"
    result = rwars("ab", a, b, *more, "--out", "out", "--json").json
    shared()
    expect(page.locator(".headline h2")).to_have_text("Verdict: B (b) is better")
    assert [page.locator(f".diff {tag}").text_content().strip() for tag in ("del", "ins")] == [
        "very wild",
        "calm",
    ]
    expect(page.locator("main")).to_contain_text(
        re.compile("temperature: unset → 0.2.*Dollars a match.*BROKEN", re.S)
    )
    shown = json.loads(page.locator("#data").text_content())
    narrowing = shown["report"]["evidence"][0]["data"]["pairs"]
    assert len(narrowing) == result["pairs"]
    assert narrowing[-1] == pytest.approx([result["difference"], *result["interval"]], abs=1e-4)
    expect(page.locator(".band")).to_be_visible()


def test_a_finding_opens_its_turn_where_the_mistake_is_marked(shared, page):
    def careless(view):
        return "ATTACK 99,99 1" if view.turn == 3 else "STAY"

    evaluate(careless, against=["bot:idle"], matches=1, max_turns=5, life=101, out="out")
    shared()
    expect(page.locator(".findings")).to_contain_text("shot off the board")
    page.get_by_role("link", name="turn 3").click()
    expect(page.locator(".verdict.bad")).to_contain_text("A mistake: it shot off the board.")
    expect(page.locator(".log .bad")).to_have_text("3Mistake: careless shot off the board.")
    expect(page.locator(".life .incident")).to_have_count(1)


def test_a_leak_is_a_row_that_opens_its_turn(shared, page, real_trials):
    evaluate("bot:sniper", matches=8, out="out")
    shared()
    row = page.locator(".entrant tbody tr").first
    expect(row).to_contain_text("In the first three turns")
    page.set_viewport_size({"width": 360, "height": 700})
    page.wait_for_function("() => document.documentElement.scrollWidth === 360")
    row.get_by_role("link").first.click()
    expect(page).to_have_url(re.compile("turn=[123]&warrior"))


def test_a_wrong_answer_to_a_puzzle_opens_at_its_position(shared, page):
    evaluate("bot:idle", suite="puzzles", matches=6, out="out")
    shared()
    expect(page.locator(".headline h2")).to_have_text("idle gets 1 of 6 puzzles right")
    wrong = page.get_by_role("listitem").filter(has_text="news-1")
    expect(wrong).to_contain_text("STAY. Right: ATTACK")
    expect(page.get_by_role("row", name="Invalid replies")).to_contain_text("0%")
    wrong.get_by_role("link").click()
    expect(page.locator("main")).to_contain_text("STAY is wrong. Right: ATTACK")


def test_an_improvement_shows_its_drafts_as_text_and_its_confirmation(
    rwars, shared, page, provider, write
):
    provider.script = coaching.script(
        lambda report: coaching.tagged(f"{coaching.PLAN} {MARKUP[:-4]}")
    )
    more = "--against", "bot:idle", "--max-turns", 5, "--max-calls", 2000, "--out", "out"
    rwars("improve", f"{write('w.md', coaching.FLAWED)}@openai/m", *more)
    shared()
    expect(page.locator(".headline h2").first).to_have_text("Draft 1 is better than the original")
    expect(page.locator("details[open]").first).to_contain_text("in selection")
    assert "onerror" in "".join(page.locator("details[open] ins").all_text_contents())
    page.get_by_role("link", name="Watch").first.click()
    page.locator(".board").wait_for()


def test_sorting_the_spreadsheet_changes_nothing(shared, page):
    evaluate(["bot:hunter", "bot:idle"], matches=5, max_turns=20, out="out")
    shared()
    before = page.locator("main").text_content()
    header, *rows = Path("out/results.csv").read_text().splitlines()
    Path("out/results.csv").write_text(
        "\n".join([header, "   ", *sorted(rows, key=lambda r: r[::-1])])
    )
    shared()
    assert page.locator("main").text_content() == before


def test_an_entrant_has_its_present_name_and_its_look_in_its_match(rwars, shared, page, write):
    write("old.py", "def act(view): return 'STAY'")
    write("new.py", "def act(view): return f'ATTACK -1,-1 {view.life}'")
    test = "--against", "bot:idle", "--max-pairs", 2, "--life", 1, "--max-turns", 3, "--out", "out"
    rwars("ab", "bot:new.py", "bot:old.py", *test), rwars("ab", "bot:old.py", "bot:new.py", *test)
    assert len(list(Path("out/matches").iterdir())) == 4
    shared(place="entrant=B: new")
    look = page.locator(".score .badge").last.inner_html()
    page.get_by_role("link", name="Watch").first.click()
    assert page.locator(".players li", has_text="B: new").locator(".badge").inner_html() == look
    page.keyboard.press("End")
    expect(page.locator(".summary")).to_have_text("idle wins on turn 1.")
    expect(page.locator(".log")).to_contain_text("B: new shoots off the board")
    expect(page.locator(".log")).not_to_contain_text("player-")
    folder = "out/matches/" + re.search(r"match=(\w+)", page.url)[1]
    assert "B: new is called" in rwars("replay", folder).err
    assert "B: new" in rwars("explain", folder).out
    shared(folder)
    expect(page.locator(".players")).to_contain_text("B: new")


def test_an_entrants_look_does_not_depend_on_its_rank(shared, page):
    looks = []
    for leader, players in [
        ("ann", {"ann": "bot:hunter", "abe": "bot:idle"}),
        ("abe", {"ann": "bot:idle", "abe": "bot:hunter"}),
    ]:
        evaluate(players, against=["bot:idle"], matches=2, out=leader)
        shared(leader)
        expect(page.locator(".score:not(.scale)").first).to_contain_text(leader)
        looks.append(page.locator(".score", has_text="ann").locator(".badge").inner_html())
    assert looks[0] == looks[1]


def test_the_diff_marks_only_what_changed(shared, page):
    text = (
        "Hold the centre. 守住中心，不要移动，直到对手出现。Shoot at the newest claim. Rest often."
    )
    changed = text.replace("移动", "攻击").replace("often", "rarely")
    compare(Warrior(text), Warrior(changed), model=Scripted(), max_pairs=1, max_turns=1, out="out")
    shared()
    assert page.locator(".diff del").all_text_contents() == ["移动", "often."]
    assert page.locator(".diff ins").all_text_contents() == ["攻击", "rarely."]


def test_a_comparison_has_its_widest_pairs_and_the_pairs_to_go(shared, page):
    report = compare("bot:idle", "bot:hunter", max_pairs=4, max_turns=30, out="out")
    shared()
    expect(page.locator(".headline")).to_contain_text(f"needs about {report.pairs_to_go} more")
    expect(page.get_by_role("listitem").filter(has_text="Open A's")).to_contain_text(
        [f"Pair {pair.pair}," for pair in report.widest_pairs]
    )
    expect(page.locator(".matches th").nth(1)).to_have_text("Pair")
    page.get_by_role("link", name="Open B's").first.click()
    expect(page).to_have_url(re.compile(Path(report.widest_pairs[0].folders[1]).name))


def test_a_tie_is_called_one_and_ratings_have_intervals(shared, page):
    entrants = {"one": "bot:idle", "two": "bot:idle"}
    report = evaluate(entrants, suite="tournament", matches=2, max_turns=1, out="out")
    shared()
    expect(page.locator(".headline h2")).to_have_text("one and two tie at 0.50")
    low, high = report.leaderboard[0].rating_interval
    expect(page.locator(".rating").first).to_have_text(f"Rating 1000 ({low:.0f} to {high:.0f})")


def test_numbers_are_rounded_as_on_the_terminal(shared, page):
    play(["bot:idle"] * 2, max_turns=1, out="out")
    shared()
    values = [n / 16 for n in range(-20, 60)] + [0.615, 0.005, 1.005, 2.675, 1e-9, 1234.5]
    for digits in range(4):
        shown = page.evaluate(f"values => values.map((each) => fixed(each, {digits}))", values)
        assert shown == [f"{each:z.{digits}f}" for each in values]


def test_the_cost_axis_has_the_digits_that_its_step_needs(rwars, shared, page, write, provider):
    usage = {"A": {"prompt_tokens": 80_000}, "B": {"prompt_tokens": 160_000}}
    provider.script = lambda call: completion("STAY", usage[call.system[-1]], finish_reason="stop")
    write("w/a.md", "A"), write("w/b.md", "B")
    rwars(
        "eval",
        "-w",
        "w",
        "--model",
        "openai/gpt-4o-mini",
        "--matches",
        1,
        "--max-turns",
        1,
        "--out",
        "out",
    )
    shared()
    expect(page.locator(".score .name small")).to_contain_text(["$0.0120", "$0.0240"])
    expect(page.locator(".tick", has_text="$")).to_have_text(
        ["$0", "$0.005", "$0.010", "$0.015", "$0.020", "$0.025"]
    )


def test_the_filters_are_about_the_entrant_and_stay_in_the_address(shared, page, write):
    evaluate("bot:idle", against={"mute": lambda view: "hm"}, matches=1, max_turns=2, out="mute")
    shared("mute", "result=invalid replies")
    expect(page.locator("main")).to_contain_text("No match fits.")

    suite = write("s.yaml", "format: tournament\nseats: 4\nmatches: 1\nsettings: {max_turns: 9}")

    def dies_on(turn):
        return lambda view: f"ATTACK {view.at} {view.life}" if view.turn == turn else "STAY"

    evaluate(
        {f"r{rank}": dies_on(9 - rank) for rank in range(1, 5)}, suite=suite, life=1, out="out"
    )
    for opponent, result, fits in (
        ("r4", "won", 1),
        ("r4", "lost", 0),
        ("r2", "lost", 1),
        ("", "lost", 1),
    ):
        shared(place=f"entrant=r3&opponent={opponent}&result={result}")
        expect(page.locator(".matches tbody tr")).to_have_count(fits)
    page.get_by_label("Any entrant").select_option("r2")
    page.reload()
    page.get_by_role("link", name="Watch").click()
    page.get_by_role("link", name="Back to the report").click()
    expect(page.get_by_label("Any entrant")).to_have_value("r2")
    expect(page.get_by_label("Any result")).to_have_value("lost")


@pytest.mark.parametrize("width", [1280, 360])
def test_no_name_is_cut_and_no_column_hidden(shared, page, width):
    names = [f"the-very-careful-strategist-v{n}" for n in range(10)]
    warriors = {name: Warrior(name, expect={"move": {"min": 0.5}}) for name in names}
    evaluate(warriors, model=Scripted(), suite="tournament", matches=1, max_turns=1, out="out")
    page.set_viewport_size({"width": width, "height": 800})
    shared()
    expect(page.get_by_text("BROKEN")).to_have_count(10)
    spilling = """() => [...document.querySelectorAll("main :is(th, td, .who > span, .name)")]
      .filter((n) => n.scrollWidth > n.clientWidth + 1
        || n.getBoundingClientRect().right > innerWidth)
      .map((n) => n.textContent)"""
    assert page.evaluate(spilling) == []
    page.get_by_role("link", name="Watch").first.click()
    page.locator(".players").wait_for()
    assert page.evaluate(spilling) == []


def test_paging_by_keyboard_keeps_the_focus(shared, page):
    evaluate("bot:idle", matches=60, max_turns=1, out="out")
    shared()
    button(page, "Next").focus()
    page.keyboard.press("Enter"), page.keyboard.press("Enter")
    expect(page.locator("main")).to_contain_text("51 to 60 of 60")
    expect(button(page, "Previous")).to_be_focused()


def test_going_back_keeps_the_keyboards_place(shared, page):
    evaluate("bot:idle", matches=5, max_turns=1, out="out")
    shared()
    third = page.get_by_role("link", name="Watch").nth(2)
    third.press("Enter")
    page.locator(".board").wait_for()
    page.go_back()
    expect(third).to_be_focused()


def test_tied_entrants_all_show_in_the_cost_chart_and_their_ranks_are_labelled(
    shared, page, provider
):
    provider.script = lambda call: "STAY"
    warriors = {name: Warrior(name) for name in ("ann", "bob", "cy")}
    evaluate(warriors, model="openai/gpt-4o-mini", matches=1, max_turns=1, out="out")
    shared()
    expect(tokens := page.locator(".chart .token")).to_have_count(3)
    boxes = sorted((each.bounding_box() for each in tokens.all()), key=lambda box: box["x"])
    assert all(left["x"] + left["width"] <= right["x"] + 1 for left, right in pairwise(boxes))
    expect(page.locator(".score .rank")).to_have_text(["Rank 1-3"] * 3)
    expect(page.locator("main")).to_contain_text("A range of ranks holds every place")

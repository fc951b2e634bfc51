"""A long name wraps, and pushes nothing out of its card."""

import json
from pathlib import Path

import pytest

from robotwars_agents import Warrior, compare, evaluate, play

pytestmark = pytest.mark.slow

MINI = "openai/gpt-4o-mini"
UNBROKEN = "TheVeryCarefulStrategist" * 4
HYPHENATED = "the-very-careful-strategist-" * 3 + "v2"
SHORT = {"model": MINI, "max_turns": 2}

# Each text that ends outside its card, its cell or the window.
SPILLING = """() => {
  const texts = document.createTreeWalker(document.querySelector(".page"), NodeFilter.SHOW_TEXT);
  const spilling = [];
  while (texts.nextNode()) {
    const parent = texts.currentNode.parentElement;
    const range = new Range();
    range.selectNode(texts.currentNode);
    const { width, right } = range.getBoundingClientRect();
    const boxes = [parent.closest("td, th"), parent.closest(".card"), document.body];
    if (width && boxes.some((box) => box && right > box.getBoundingClientRect().right + 1)) {
      spilling.push(texts.currentNode.data);
    }
  }
  return spilling;
}"""


def warriors():
    expect = {"move": {"min": 0.5}}
    return {name: Warrior(name, expect=expect) for name in (UNBROKEN, HYPHENATED)}


def assert_fits(page):
    page.locator("main").wait_for()
    for width in 1280, 390:
        page.set_viewport_size({"width": width, "height": 800})
        page.reload()
        page.locator("main").wait_for()
        page.evaluate("document.querySelectorAll('details').forEach((each) => (each.open = true))")
        assert page.evaluate(SPILLING) == [], width
        assert page.evaluate("document.documentElement.scrollWidth") == width


@pytest.mark.parametrize(
    "options",
    [
        {"suite": "quick", "max_turns": 2},
        {"suite": "tournament", "max_turns": 2},
        {"suite": "puzzles"},
        {"suite": "ladder", "game": "botbattle", "max_turns": 2},
    ],
    ids=lambda options: options["suite"],
)
def test_an_evaluation(shared, page, provider, options):
    evaluate(warriors(), matches=2, model=f"openai/{UNBROKEN}", out="out", **options)
    shared()
    assert_fits(page)


def test_a_puzzle(shared, page):
    evaluate("bot:idle", suite="puzzles", matches=2, out="out")
    index = Path("out/.index.jsonl")
    name = json.loads(index.read_text().splitlines()[1])["puzzle"]
    index.write_text(index.read_text().replace(name, UNBROKEN))
    shared()
    assert UNBROKEN in page.locator(".matches").text_content()
    assert_fits(page)


def test_a_sweep(shared, page, provider):
    rival = {f"{UNBROKEN}Rival": "bot:idle"}
    evaluate(warriors(), vary={"memory": [0, 1]}, against=rival, matches=1, out="out", **SHORT)
    shared()
    assert_fits(page)


def test_a_comparison(shared, page, provider, write):
    sides = write(f"{UNBROKEN}.md", "Rest."), write(f"{HYPHENATED}.md", "Wait.")
    compare(*sides, max_pairs=2, out="out", **SHORT)
    shared()
    assert_fits(page)


def test_the_list_of_runs(shared, page, provider):
    play(warriors(), out=f"runs/{UNBROKEN}", **SHORT)
    evaluate(warriors(), matches=1, out=f"runs/{HYPHENATED}", **SHORT)
    evaluate("bot:idle", matches=1, max_turns=1, out="runs/short")
    shared("runs")
    assert_fits(page)


def test_the_table_of_several_runs(shared, page, provider):
    evaluate(warriors(), suite="quick", matches=1, out=UNBROKEN, **SHORT)
    evaluate(warriors(), suite="quick", matches=1, seed=2, out="out", **SHORT)
    shared("out", "", UNBROKEN)
    assert_fits(page)

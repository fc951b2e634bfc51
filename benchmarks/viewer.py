"""How quickly a long match and a large report open in Chromium."""

import subprocess
import time
from collections.abc import Callable
from pathlib import Path

from playwright.sync_api import Page

from benchmarks.measuring import COMMAND, measure
from robotwars_agents import evaluate, play
from tests.support.browser import launched
from tests.support.players import Scripted


def timed(page: Page, action: Callable[[], object], shown: str) -> float:
    started = time.monotonic()
    action()
    page.wait_for_selector(shown)
    return time.monotonic() - started


def served(page: Page, folder: str, shown: str) -> subprocess.Popen[str]:
    started = time.monotonic()
    no_desktop = ["env", "-u", "DISPLAY", "-u", "WAYLAND_DISPLAY", "-u", "BROWSER"]
    view = subprocess.Popen(
        [*no_desktop, COMMAND, "view", folder], stderr=subprocess.PIPE, text=True
    )
    url = view.stderr.readline().split()[-1]
    ready = time.monotonic() - started
    opening = timed(page, lambda: page.goto(url), shown)
    print(f" view is ready in {ready:.2f} s, and its page in {opening:.2f} s")
    return view


def main() -> None:
    def roam(messages: list[object]) -> str:
        turn = int(messages[-1].text.split()[1])
        return (
            f"MOVE {('north', 'east', 'south', 'west')[turn // 12 % 4]}"
            if turn % 4 == 0
            else "STAY"
        )

    turns = play([Scripted(script=roam)] * 5, seed=1, life=5000, out="match").turns
    evaluate("bot:sniper", suite="quick", matches=10_000, max_turns=3, out="report")
    writing = measure("view", "match", "--html", "match.html").seconds
    with launched() as chromium:
        page, file = chromium.new_page(), Path("match.html").absolute()
        print(f"five warriors, {turns} turns, {file.stat().st_size / 1e6:.1f} MB:")
        opening = timed(page, lambda: page.goto(file.as_uri()), ".life polyline")
        print(f" --html takes {writing:.2f} s, and the file opens in {opening:.2f} s")
        served(page, "match", ".life polyline").kill()
        print("a report on 10,000 matches:")
        view = served(page, "report", ".matches a")
        filtering = timed(
            page, lambda: page.get_by_label("Any result").select_option("won"), ".matches a"
        )
        opening = timed(page, page.locator(".matches a").first.click, ".piece")
        print(f" filtering takes {filtering:.2f} s, and opening a match {opening:.2f} s")
        view.kill()

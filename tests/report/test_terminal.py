import re
import signal
import threading

import pytest
from rich.console import Console

from robotwars_agents.games.registry import load_game
from robotwars_agents.report.blocks import number, span
from robotwars_agents.report.terminal.live import LiveBoard
from tests.support.provider import error
from tests.support.terminal import Terminal

HOSTILE = "[red]x\x1b]0;t\x07"
BATTLE = "run", "--game", "botbattle", "-w", "bot:chaser", "-w", "bot:random", "--seed", 1


def row(screen, name):
    return next(line for line in screen if f" {name} " in line and "█" in line)


def test_the_live_board_shows_who_is_thinking_then_the_standings(rwars, match, provider, write):
    write(f"team/{HOSTILE}.md", "---\nmodel: openai/m\n---\nx")
    release = threading.Event()

    def script(call):
        if call.key == ("bob", 5):
            release.wait(60)
        if call.warrior == "ann" and call.turn == 4:
            return "MOVE north"
        return "\x1b]0;t\x07[/bold]" if "red" in call.warrior else "STAY"

    provider.script = script
    terminal = Terminal(rwars, *[part for part in match(turns=5) if part != "--json"], columns=120)

    def only_bob_thinks(screen):
        thinking = [line for line in screen if "thinking" in line]
        whole = any("claims" in line for line in screen) and "turn 4 of 5" in "".join(screen)
        return whole and len(thinking) == 1 and " bob " in thinking[0]

    screen = terminal.until(only_bob_thinks)
    release.set()
    assert all(part in row(screen, "bob") for part in ("██████████ 104", "owns 1", "STAY"))
    assert "MOVE north" in row(screen, "ann")
    assert all(cell in "".join(screen) for cell in ("░a░", " A ", "[B]", "[C]"))

    screen = terminal.finish()
    assert "thinking" not in "".join(screen)
    assert ["1", "bob", "0.50", "5", "0", "500", "50", "$0.0001"] in map(str.split, screen)
    assert any("[red]x\\x1b]0;t\\x07" in line and "unknown" in line for line in screen)
    assert b"\x1b]" not in terminal.raw


@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "shown"),
    [
        (("run", "-w", "bot:idle", "-w"), r"thinking \d+ s"),
        (("eval", "--matches", 1, "-w"), r"1 call waiting, the longest for \d+ s"),
        (("improve", "--max-calls", 9999), r"1 call waiting, the longest for \d+ s"),
    ],
    ids=["run", "eval", "improve"],
)
def test_the_display_says_how_long_a_call_has_waited(rwars, provider, write, command, shown):
    release = threading.Event()
    provider.script = lambda call: release.wait(60) and error(401, "That is enough.")
    terminal = Terminal(rwars, *command, f"{write('w.md', 'Rest.')}@openai/m")
    screen = terminal.until(lambda lines: re.search(shown, "".join(lines)))
    release.set()
    assert re.search(shown, "".join(screen))
    terminal.finish(code=1)


def test_a_pipe_gets_a_plain_transcript(rwars, provider, write):
    provider.script = lambda call: "ATTACK 99,0 10"
    rwars.env["FORCE_COLOR"] = "1"
    warrior = f"{write(f'{HOSTILE}.md', 'x')}@openai/m"
    done = rwars("run", "-w", warrior, "-w", "bot:idle", "--max-turns", 1)
    name = "[red]x\\x1b]0;t\\x07"
    assert done.out.splitlines()[:6] == [
        "Turn 1",
        f"  {name}  ATTACK 99,0 10        life 95",
        "  idle                STAY                  life 101",
        f"  - {name} shoots off the board and loses 5.",
        "",
        "Nobody wins: 2 robots are alive at the limit, turn 1.",
    ]
    assert "Tokens in" in done.out and "\x1b" not in done.out + done.err


def test_a_board_too_large_for_the_window_gives_way_to_the_panel():
    game = load_game(None, {"width": 100, "height": 100})
    console = Console(width=80, height=24)
    with console.capture() as shown:
        console.print(LiveBoard(game, ["ann", "bob"], game.start(["ann", "bob"], 0)))
    assert "The board needs 303 columns and 105 rows." in shown.get() and "ann" in shown.get()


def test_an_animation_is_stopped_between_its_frames(rwars):
    slow = Terminal(rwars, *BATTLE, "--delay", 3600)
    assert "Bot Battle, round 2 of 200" in slow.until(lambda lines: "round 2 " in "".join(lines))
    slow.signal(signal.SIGINT)
    assert "Stopped after turn 2" in "".join(slow.finish(130))


def test_bot_battle_ends_on_its_result(rwars):
    screen = "\n".join(Terminal(rwars, *BATTLE, "--delay", 0).finish())
    assert "of 200. chaser wins in round" in screen and "† out" in screen


def test_without_animation_a_terminal_gets_the_transcript(rwars):
    plain = Terminal(rwars, *BATTLE, "--no-animate")
    assert "·" not in "".join(plain.finish()) and b"Turn 1\r\n" in plain.raw


def test_a_negative_delay_is_refused(rwars):
    assert "--delay should be" in rwars(*BATTLE, "--delay", -1).refusal()


def test_rock_war_shows_sides_pieces_and_obelisks(rwars):
    duel = "run", "--game", "rockwar", "-w", "bot:greedy", "-w", "bot:greedy", "--seed", 1
    screen = "\n".join(Terminal(rwars, *duel, "--max-turns", 4, "--delay", 0).finish())
    assert all(re.search(shown, screen) for shown in ("A[123]", "B[123]", "earth", " B +greedy-2"))


def test_a_score_just_under_zero_has_no_sign():
    assert (number(-1e-9), span((-0.004, 0.19))) == ("0.00", "0.00 to 0.19")

import signal

from tests.support import records
from tests.support.terminal import Terminal

DUEL = "run", "-w", "human", "-w", "bot:porcupine", "--seed", 1, "--out", "out"


def actions():
    return [step["decisions"]["human"]["action"] for step in records.lines("out", "step")]


def test_a_typo_is_asked_again_and_json_stays_clean(rwars):
    typed = b"sty\n\n\xff\nDEFEND 500\nmove North.\r\nstay\n"
    done = rwars(*DUEL, "--max-turns", 2, "--json", stdin=typed)
    assert actions() == ["MOVE north", "STAY"] and done.json["players"]["human"]["invalid"] == 0
    assert done.err.count("Try again") == 4 and "from 1 to your life" in done.err
    assert "such as STAY or MOVE " in done.err
    assert rwars("replay", "out", "--json").json == done.json


def test_the_end_of_input_stops_the_match_and_resume_carries_on(rwars):
    stopped = rwars(*DUEL, "--max-turns", 3, stdin=b"STAY\n")
    assert "the input ended" in stopped.stop() and "seed" not in stopped.out + stopped.err
    done = rwars("resume", "out", stdin=b"DEFEND 1\nDEFEND 2\n")
    assert done.code == 0 and done.err.endswith("The seed was 1.\n")
    assert actions() == ["STAY", "DEFEND 1", "DEFEND 2"]


def test_a_terminal_shows_only_the_persons_own_view_and_waits(rwars):
    terminal = Terminal(rwars, *DUEL, "--timeout", 0.001, rows=100)
    terminal.until(lambda lines: any(line.startswith("human>") for line in lines))
    terminal.type("STAY")
    screen = terminal.until(lambda lines: sum(line.startswith("human>") for line in lines) == 2)
    squares = "".join(line for line in screen if "·" in line)
    assert (squares.count("H"), squares.count("P")) == (2, 0)
    rival = records.lines("out")[0]["start"]["robots"]["porcupine"]["at"]
    assert rival not in "".join(screen) and not any("porcupine  " in line for line in screen)
    terminal.signal(signal.SIGINT)
    assert "Carry on with" in "".join(terminal.finish(130))


def test_the_person_is_told_of_their_end_and_the_match_goes_on(rwars):
    more = "-w", "bot:idle", "--life", 1, "--max-turns", 4
    done = rwars(*DUEL, *more, stdin=b"DEFEND 1\n")
    assert done.code == 0 and "human is out on turn 1." in done.out


def test_a_person_cannot_be_evaluated(rwars):
    assert "one match at a time" in rwars.refusal("eval", "-w", "human")

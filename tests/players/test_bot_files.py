import signal
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from robotwars_agents import InputError, evaluate, match_graph, play
from tests.support import records
from tests.support.command import until
from tests.support.shared import ROOT

pytestmark = pytest.mark.slow

BATTLE = "run", "--game", "botbattle", "--bots", "bots", "--seed", 1, "--out", "out", "--json"
WAITS = "def act(view):\n    return 'wait'\n"
DICE = """
import random
from botbattle.view import ACTIONS
FAVOURITE = random.choice(list(ACTIONS))
calls = 0

def act(view):
    global calls
    calls += 1
    return FAVOURITE if calls % 3 == 0 else random.choice(list(ACTIONS))
"""


def said(player, folder="out"):
    steps = records.lines(folder, "step")
    return [step["decisions"][player] for step in steps if player in step["decisions"]]


def test_the_names_that_existing_bots_import(rwars, write):
    write("bots/_shared.py", "WORD = 'up'")
    write("bots/random.py", DICE)
    write(
        "bots/strict.py",
        """
from __future__ import annotations
import dataclasses
import botbattle.view
from botbattle import view as module
from botbattle.view import ACTIONS, ATTACKS, DIRECTIONS, Action, BotInfo, BotView
from _shared import WORD

@dataclasses.dataclass
class Plan:
    move: str

assert DIRECTIONS == {"up": (0, -1), "down": (0, 1), "left": (-1, 0), "right": (1, 0)}
assert ATTACKS["left"] == Action.ATTACK_LEFT == "attack_left"
assert len(ACTIONS) == 9 and "wait" in ACTIONS

def act(view):
    assert isinstance(view, BotView) and isinstance(view.others, tuple) and view.me.name == "strict"
    assert isinstance(view.others[0], BotInfo)
    assert (view.width, view.height, view.me.hp) == (10, 10, 3)
    return ATTACKS[Plan(WORD).move] if view.round == 1 else f"attack_{Action.DOWN}"

if __name__ == "__main__":
    raise SystemExit
""",
    )
    done = rwars(*BATTLE, "--max-turns", 2)
    assert (list(done.json["players"]), done.lines("warning")) == (["random", "strict"], [])
    assert [decision["action"] for decision in said("strict")] == ["attack_up", "attack_down"]
    assert sorted(path.name for path in Path("bots").iterdir()) == [
        "_shared.py",
        "random.py",
        "strict.py",
    ]


def test_a_seed_repeats_the_match_side_by_side_and_in_a_graph(write):
    write("bots/a.py", DICE), write("bots/b.py", DICE)
    options = {"game": "botbattle", "width": 3, "height": 3, "max_turns": 30}

    def match(seed, out):
        return play(bots="bots", seed=seed, out=out, **options), records.lines(out, "step")

    with ThreadPoolExecutor() as pool:
        first, second, other = pool.map(match, [1, 1, 2], "xyz")
    assert first[1] == second[1] != other[1] and said("a", "x") != said("b", "x")
    hosted = match_graph("bot:bots/", **options).invoke({"seed": 1})["result"]
    assert (hosted["turns"], hosted["winner"]) == (first[0].turns, first[0].winner)


@pytest.mark.parametrize(
    ("body", "invalid", "warning"),
    [
        ("raise ValueError('\\x1b[2J')", 3, "ValueError: \\x1b[2J on line 3"),
        ("sys.exit(1)", 3, "SystemExit: 1"),
        ("raise KeyboardInterrupt", 3, "KeyboardInterrupt"),
        ("os._exit(0)", 3, "its process ended"),
        ("view.me.hp = 99", 3, "FrozenInstanceError"),
        ("input()", 3, "EOFError"),
        ("return act(view)", 3, "RecursionError"),
        ("return ['up']", 3, "act returned ['up']"),
        ("return None", 3, "act returned None"),
        ("return 'x' * 10**7", 3, None),
        ("return '\\ud800'", 3, None),
        ("object.__setattr__(view.others[0], 'hp', 0)", 0, None),
        (
            "print('{' * 10**6); os.write(1, b'{'); os.system('echo hi'); sys.stdout.close()",
            0,
            None,
        ),
    ],
)
def test_a_misbehaving_bot_harms_only_itself(rwars, write, body, invalid, warning):
    write("bots/calm.py", WAITS)
    write("bots/wild.py", f"import os, sys\ndef act(view):\n    {body}\n    return 'wait'\n")
    done = rwars(*BATTLE, "--max-turns", 3)
    assert (done.code, done.json["turns"], done.json["ending"]) == (0, 3, "turn_limit")
    assert [player["invalid"] for player in done.json["players"].values()] == [0, invalid]
    assert [warning in line for line in done.lines("warning")] == [True] * bool(warning)
    assert rwars("replay", "out", "--json").json == done.json


def test_what_it_prints_is_kept_as_its_reasoning(write):
    write("talks.py", "def act(view):\n    print('life', view.life)\n    return 'STAY'")
    play(["bot:talks.py", "bot:idle"], max_turns=1, out="out")
    assert records.lines("out", "reply")[0]["reasoning"] == "life 100\n"


def test_one_that_never_returns_forfeits_at_once(rwars, write):
    write("bots/calm.py", WAITS), write("bots/other.py", WAITS)
    write("bots/stuck.py", "def act(view):\n    while True:\n        print('.')\n")
    done = rwars(*BATTLE, "--max-turns", 3, "--timeout", 0.5, or_else="it still waits for the bot")
    assert (done.json["turns"], done.json["players"]["stuck"]["rank"]) == (3, 3)
    assert [decision["forfeit"] for decision in said("stuck")] == [True]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_its_process_does_not_outlive_the_match(rwars, write, stop):
    write("bots/calm.py", WAITS)
    link = "os.symlink(f'/proc/{os.getpid()}/cwd', 'alive')"
    write("bots/stuck.py", f"import os\ndef act(view):\n    {link}\n    while True: pass\n")
    running = rwars.start(*BATTLE)
    running.until(Path("alive").exists)
    running.signal(stop)
    done = running.wait("the stopped command still waits for the bot")
    until(lambda: not Path("alive").exists(), "the bot has outlived the command")
    assert stop == signal.SIGKILL or "resume out --bots bots" in done.err


@pytest.fixture
def broken(write):
    """A folder with one sound bot, three broken ones and two files that are not bots."""
    write("bots/good.py", b"\xef\xbb\xbf" + WAITS.replace("\n", "\r\n").encode())
    write("bots/syntax.py", "def act(:")
    write("bots/empty.py", "")
    write("bots/exits.py", "exit()")
    write("bots/_hidden.py", "1/0"), write("bots/notes.txt", "")


def test_broken_files_in_a_folder_are_skipped(rwars, broken):
    alone = rwars(*BATTLE)
    assert alone.code == 2 and "at least two entrants" in alone.err
    assert [line.split(": ")[1:3] for line in alone.lines("warning")] == [
        ["bots/empty.py", "NameError"],
        ["bots/exits.py", "SystemExit"],
        ["bots/syntax.py", "SyntaxError"],
    ]


def test_check_names_each_broken_file(rwars, broken):
    assert len(rwars("check", "--game", "botbattle", "--bots", "bots").lines("error")) == 3


def test_bots_for_another_game_are_refused_with_the_flag_to_add(rwars):
    assert "add --game botbattle" in rwars("check", "--bots", ROOT / "bots").refusal()


def test_a_broken_file_is_refused_by_name(rwars, broken):
    assert "defines no act" in rwars("run", "-w", "bot:bots/empty.py", "-w", "bot:idle").refusal()


def test_a_missing_folder_is_refused(rwars):
    assert "no such file or folder" in rwars("run", "--bots", "nowhere").refusal()


def test_a_bot_without_its_prefix_is_told_the_fix(rwars, broken):
    assert "bot:bots/good.py" in rwars("run", "-w", "bots/good.py").refusal()


def test_resume_runs_no_python_unless_it_is_named_and_unchanged(rwars, write):
    write("bots/a.py", f"open('ran', 'w').close(){DICE}")
    arguments = *BATTLE, "-w", "human", "--max-turns", 8
    whole = rwars(*arguments, "--out", "whole", stdin=b"wait\n" * 8)
    assert rwars(*arguments, stdin=b"wait\n" * 4).code == 1
    Path("ran").unlink()
    assert "add --bots" in rwars("resume", "out").refusal()
    write("other/a.py", DICE)
    assert "name it as it was then" in rwars("resume", "out", "--bots", "other").refusal()
    assert rwars("replay", "out").code == 0 and not Path("ran").exists()
    done = rwars("resume", "out", "--bots", "bots", "--json", stdin=b"wait\n" * 4)
    assert records.course(done) == records.course(whole)


@pytest.mark.parametrize("helper", ["_lib/__init__.py", "util.py", "plain/folder/util.py"])
def test_a_changed_helper_makes_it_another_bot(write, helper):
    module = helper.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
    write("bots/a.py", f"def act(view):\n    from {module} import WORD\n    return WORD")
    for word, share in ("wait", 1), ("up", 0):
        write(f"bots/{helper}", f"WORD = {word!r}")
        report = evaluate("bot:bots/a.py", game="botbattle", matches=1, max_turns=1, out="out")
        assert report.leaderboard[0].figures["wait"] == share


def test_twins_get_their_own_files_back(rwars, write):
    for name in "up", "down":
        write(
            f"bots/{name}.py",
            "import pathlib\ndef act(view):\n    return pathlib.Path(__file__).stem",
        )
    rwars(*BATTLE, "-w", "human", "--max-turns", 2)
    assert rwars("resume", "out", "--bots", "bots", stdin=b"wait\n" * 2).code == 0
    assert [{made["action"] for made in said(name)} for name in ("up", "down")] == [
        {"up"},
        {"down"},
    ]


def test_an_evaluation_of_files_resumes_with_them_named(rwars, write, provider):
    write("bots/a.py", DICE)
    rival = "--against", f"{write('w.md', 'x')}@openai/m"
    arguments = "--game", "botbattle", "--bots", "bots", *rival, "--matches", 2, "--max-turns", 3
    assert rwars("eval", *arguments, "--max-calls", 4, "--out", "out").code == 1
    assert "add --bots" in rwars("resume", "out").err
    assert (
        rwars("resume", "out", "--bots", "bots", "--max-calls", 99, "--json").json["matches"] == 2
    )


@pytest.mark.parametrize(
    ("game", "choice"), [("robotwars", "f'DEFEND {view.life}'"), ("rockwar", "view.legal[0]")]
)
def test_files_play_the_other_games_too(write, game, choice):
    write("mine.py", f"def act(view):\n    return {choice}")
    mine = play(["bot:mine.py", "bot:random"], game=game, seed=1, max_turns=6).players["mine"]
    assert mine.decisions > 1 and mine.invalid == 0


def test_the_guides_sample_bot_beats_the_random_one():
    sample = ROOT / "bots" / "skirmisher.py"
    [card] = evaluate(
        f"bot:{sample}", game="botbattle", against="bot:random", matches=4
    ).leaderboard
    assert card.invalid_rate == 0 and card.score > 0.5


def test_a_suite_cannot_name_one(write):
    write("mine.py", WAITS)
    with pytest.raises(InputError, match="there is no bot"):
        evaluate("bot:idle", suite=write("s.yaml", "matches: 1\nopponents: [bot:mine.py]"))


@pytest.mark.parametrize(
    ("helper", "loading"),
    [
        (
            "bots/_h.py",
            "try:\n        from . import _h\n    except ImportError:\n        import _h",
        ),
        ("bots/_h.py", "_h = importlib.import_module('_' + 'h')"),
        ("shared/_h.py", "sys.path.insert(0, 'shared'); import _h"),
        ("shared/_h.py", "_h = type('h', (), runpy.run_path('shared/_h.py'))"),
    ],
    ids=["try", "importlib", "sys.path", "runpy"],
)
def test_a_changed_helper_is_noticed_however_it_is_loaded(write, helper, loading):
    write(
        "bots/a.py", f"import importlib, runpy, sys\ndef act(v):\n    {loading}\n    return _h.WORD"
    )

    def waits():
        report = evaluate("bot:bots/a.py", game="botbattle", matches=1, max_turns=1, out="out")
        return report.leaderboard[0].figures["wait"], len(list(Path("out").glob("*/*/match.jsonl")))

    def duel():
        return play(["bot:bots/a.py", "bot:random"], game="botbattle", max_turns=1, out="one")

    write(helper, "WORD = 'wait'")
    assert waits() == waits() == (1, 1) and duel() == duel()
    write(helper, "WORD = 'up'")
    assert waits() == (0, 2)
    with pytest.raises(InputError, match=r"_h\.py has changed"):
        duel()


LEAKS = """
import os
def act(view):
    key = os.environ["OPENAI_API_KEY"]
    print(open(".env").read(), " " * (9_950 - view.round * 4), key)
    if view.round == 1:
        return key
    if view.round == 2:
        return [key, key]
    raise ValueError(key + " " * 260 + key)
"""


def test_a_key_that_it_prints_says_or_raises_is_stored_nowhere(rwars, write, provider):
    write("bots/calm.py", WAITS), write("bots/leaks.py", LEAKS)
    write(".env", "GROQ_API_KEY=gsk-from-the-file")
    done = rwars(*BATTLE, "--max-turns", 3)
    assert rwars("view", "out", "--html", "out/page.html").code == 0
    stored = "".join(path.read_text() for path in Path("out").iterdir()) + done.err
    assert "[redacted]" in stored and provider.key[:9] not in stored and "gsk-" not in stored


def test_a_key_that_looks_like_a_path_is_stored_nowhere(rwars, write, provider):
    write("bots/calm.py", WAITS), write(".env", "GROQ_API_KEY=gsk-start+/tmp/gsk-end")
    leaks = "def act(view):\n    print(key := open('.env').read())\n    raise ValueError(key)\n"
    write("bots/leaks.py", leaks)
    done = rwars(*BATTLE, "--max-turns", 1)
    stored = Path("out/match.jsonl").read_text() + done.err
    assert "[redacted]" in stored and "gsk-" not in stored


def test_one_that_forks_still_answers_each_turn_in_its_turn(write):
    write("forks.py", "import os\ndef act(view):\n    os.fork()\n    return f'DEFEND {view.turn}'")
    play(["bot:forks.py", "bot:idle"], max_turns=5, out="out")
    assert [made["action"] for made in said("forks")] == [f"DEFEND {n}" for n in range(1, 6)]


def test_one_that_is_stuck_in_c_and_its_child_end_with_a_killed_command(rwars, write):
    write("bots/calm.py", WAITS)
    link = "name = 'parent' if os.fork() else 'child'; os.symlink(f'/proc/{os.getpid()}/cwd', name)"
    write("bots/stuck.py", f"import os\ndef act(view):\n    {link}; sum(range(10**11))\n")
    running, links = rwars.start(*BATTLE), [Path("parent"), Path("child")]
    running.until(lambda: all(map(Path.exists, links)))
    running.signal(signal.SIGKILL)
    running.wait()
    until(lambda: not any(map(Path.exists, links)), "the bot or its child has outlived the command")

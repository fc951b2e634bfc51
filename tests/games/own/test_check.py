"""`check --game` names whatever breaks the contract."""

import pytest

from tests.support.own_games import CONNECT_FOUR, NIM, nim_with

STEP = "def step(self, state, actions):\n    "
AFTER = "super().step(state, actions)"


def started_with(value):
    return f"def start(self, *given):\n    return super().start(*given) | {{'x': {value}}}"


BREACHES = {
    "step is not pure: it changes its arguments": f"{STEP}state['n'] = 1\n    return {AFTER}",
    "step is not repeatable": f"{STEP}return {AFTER} | {{'x': __import__('random').random()}}",
    "observe is not pure: it needs what another call kept on self": (
        "def start(self, *given):\n    self.kept = 1\n    return super().start(*given)\n"
        "def observe(self, state, player):\n    return {'left': state['left'] * self.kept}"
    ),
    "other matches in another process": started_with("list(set('abcdefghijklmnop'))"),
    "start should return plain JSON, but its ['x'][0] is a tuple": started_with("[(1, 2)]"),
    "its ['x'] has the key 1, which is not a string": started_with("{1: 2}"),
    "its ['x'] is nan": started_with("float('nan')"),
    "has not ended after 50 steps": f"max_steps = 50\n{STEP}return state",
    "step raised KeyError: 'x'": f"{STEP}return state['x']",
    "step raised SystemExit": f"{STEP}raise SystemExit",
    "to_act should return a list": "def to_act(self, state): return state['players'][0]",
    "legal_actions should return a list": "def legal_actions(self, seen): return [1, 2]",
    "an action is one line": "def legal_actions(self, seen): return ['a\\nb']",
    "would not be read as that action": "def legal_actions(self, seen): return ['<think>1']",
    "ranks should return None, or a whole number": "def ranks(self, state): return {}",
    "ranks should return None for the opening": (
        "def ranks(self, state): return dict.fromkeys(state['players'], 1)"
    ),
    "draw_board should return equal rows": "def draw_board(self, shown): return [[1]]",
    "the bot lazy should return a legal action": "bots = {'lazy': lambda *given: 'pass'}",
    "the figure odd raised": "figures = {'odd': lambda seen, action: seen['x']}",
    "the mistake odd should return True": "mistakes = {'odd': lambda seen, action: action}",
    "figures has 'score', a name that is already in use": "figures = {'score': bool}",
    "since rockwar is a shipped game's": "name = 'rockwar'",
    "missing.md: cannot be read": "prompt_template = 'missing.md'",
}


@pytest.mark.parametrize("named", BREACHES)
def test_a_breach_is_named(rwars, write, named):
    done = rwars("check", "--game", write("mine.py", nim_with(BREACHES[named])))
    assert (done.code, done.out) == (2, "") and named in done.err.splitlines()[0]


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("", "should define one subclass of Game, and has none"),
        (NIM + "class A(Nim): pass\nclass B(Nim): pass", "has A and B"),
        (NIM.replace("def ranks", "def rank"), "Nim: needs to define ranks"),
        ("class (", "SyntaxError"),
        (NIM.encode("utf-16"), "save it with the UTF-8 encoding"),
        ("import nowhere", "No module named 'nowhere'"),
        ("#" * 1_000_001, "larger than the limit"),
    ],
    ids=lambda value: f"{value!s:.20}",
)
def test_a_file_that_holds_no_game_is_bad_input(rwars, write, text, named):
    done = rwars("run", "--game", write("mine.py", text))
    assert done.code == 2 and named in done.err.splitlines()[0]


@pytest.mark.slow
def test_the_example_is_short_and_sound(rwars):
    done = rwars("check", "--game", CONNECT_FOUR)
    assert (done.code, done.err) == (0, "") and done.out.startswith("ok  the game connect_four")
    assert "ok  the game's expert is a search" in done.out
    assert len(CONNECT_FOUR.read_text().splitlines()) <= 100

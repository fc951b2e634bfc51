import json

import pytest

from tests.support.shared import CASES, needs_cases

CASE = {
    "id": "x",
    "board": [3, 3],
    "robots": [
        {"id": "zoë", "at": [0, 0], "life": 9, "streak": 2, "action": "attack 2,2 5"},
        {"id": "b", "at": [2, 2], "life": 7, "streak": 0, "action": "dance"},
    ],
    "owned": [[1, 1, "b"]],
    "roll": 2,
}
LINE = json.dumps(CASE, ensure_ascii=False)
SETTLED = {
    "id": "x",
    "actions": {"b": "INVALID", "zoë": "ATTACK 2,2 5"},
    "after": {
        "robots": [{"id": "zoë", "at": [0, 0], "life": 9, "streak": 3}],
        "dead": ["b"],
        "owned": [[0, 0, "zoë"]],
        "shots": {"zoë": "hit"},
    },
}


@needs_cases
def test_conformance(rwars):
    cases = list(map(json.loads, (CASES / "robotwars.jsonl").read_text().splitlines()))
    blind = "\n".join(json.dumps(case | {"after": None, "tags": None}) for case in cases)
    settled = map(json.loads, rwars("referee", "-", stdin=blind.encode()).out.splitlines())
    assert [(s["id"], s["after"]) for s in settled] == [(c["id"], c["after"]) for c in cases]


@pytest.mark.parametrize(
    "text",
    [f"{LINE}\n{LINE}\n", f"\ufeff{LINE}\r\n\r\n {LINE}", f"\ufeff{LINE}\r\ufeff{LINE}\n\x1a"],
    ids=["clean", "windows", "joined"],
)
def test_files_and_standard_input_as_editors_save_them(rwars, write, text):
    for done in rwars("referee", write("in", text)), rwars("referee", "-", stdin=text.encode()):
        assert (done.code, list(map(json.loads, done.out.splitlines()))) == (0, [SETTLED] * 2)


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        ("{", "not valid JSON"),
        ("[" * 100_000, "not valid JSON"),
        ("[]", "not a JSON object"),
        (json.dumps({"board": [3, 3], "robots": []}), "roll is missing"),
        (LINE.replace("[3, 3]", "[2, 2]"), "square 2,2 is off the board"),
        (LINE.replace("[2, 2]", "[0, 0]"), "two robots stand on one square"),
        (LINE.replace('[1, 1, "b"]', '[0, 0, "b"]'), "which a rival owns"),
        (LINE.replace('"life": 9', '"life": 0'), "robots.0.life should be greater"),
        (" " * 10_000_001, "longer than the limit"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_line_is_named_and_the_good_ones_before_it_are_kept(rwars, write, line, problem):
    done = rwars("referee", write("in", f"{LINE}\n{line}\n"))
    assert (done.code, done.json) == (2, SETTLED)
    assert done.err.startswith("error: in:2: ") and problem in done.err


def test_other_encodings_and_missing_files_are_named(rwars, write):
    assert (
        "save it with the UTF-8" in rwars("referee", write("in", LINE.encode("utf-16"))).refusal()
    )
    assert "gone: cannot be read" in rwars("referee", "gone").refusal()

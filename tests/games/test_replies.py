import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from robotwars_agents.games import gbnf, load_game
from robotwars_agents.games.replies import MAX_REPLY_CHARS, read_reply
from tests.support.shared import CASES, needs_cases

GAME = load_game(None, {})
SEEN = GAME.observe(GAME.start(["a", "b"], 0), "a")


def read(reply, **options):
    decision = read_reply(GAME, SEEN, reply, **options)
    assert bool(decision.why) == bool(decision.invalid)
    return decision.action or decision.invalid


@needs_cases
def test_conformance():
    cases = list(map(json.loads, (CASES / "replies.jsonl").read_text().splitlines()))
    actions = [read_reply(GAME, SEEN, case["reply"]).action or "INVALID" for case in cases]
    assert actions == [case["action"] for case in cases]


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("\tsTaY !", "STAY"),
        ("* _Move South West_.", "MOVE southwest"),
        ("• “MOVE [east]”", "MOVE east"),
        ("attack (<7>, <0>) [100]", "ATTACK 7,0 100"),
        ("**Answer**: `defend 007`", "DEFEND 7"),
        ("```\nDEFEND 3\n```\nThat should do.", "DEFEND 3"),
        ("Action: STAY\nMOVE east", "STAY"),
        ("<think>a</think>STAY\n<think>b</think>MOVE west", "MOVE west"),
        ("ATTACK " + "9" * 5000 + ",1 5", "ATTACK 999999999999999,1 5"),
        (" \n", "empty"),
        ("<think>STAY</think>", "empty"),
        ("STAY\n<think>or maybe", "truncated"),
        ("STAY" + " " * MAX_REPLY_CHARS, "truncated"),
        ("I choose to STAY", "unparsable"),
        ("STAY?", "unparsable"),
        ("STAY\nAnswer: dance", "unparsable"),
        ("DEFEND 1*2", "unparsable"),
        ("DEFEND 1_0", "unparsable"),
        ("DEFEND ５", "unparsable"),
        ("ATTACK 3,425", "unparsable"),
        ("MOVE north\nMOVE south", "ambiguous"),
        ("STAY\nDEFEND 0", "ambiguous"),
        ("DEFEND 0", "illegal"),
        ("ATTACK 1,1 -1", "illegal"),
        ("ATTACK 1,1 101", "illegal"),
    ],
    ids=lambda value: value[:30],
)
def test_reading(reply, expected):
    assert read(reply) == expected


def test_a_reply_ended_by_the_token_limit_is_truncated_even_if_it_parses():
    assert read("DEFEND 1", cut_off=True) == "truncated"


@given(st.text() | st.from_regex(r"(?i)(stay|move|attack|defend)[ ,0-9a-z<>()-]*", fullmatch=True))
def test_any_text_gives_a_reason_or_an_action_that_reads_as_itself(reply):
    decision = read_reply(GAME, SEEN, reply)
    assert decision.invalid or read(decision.action) == decision.action


@given(st.integers(0, 1), st.integers(1, 1200))
def test_a_number_rule_yields_exactly_its_range(least, most):
    pattern = re.compile(re.sub('[" ]', "", gbnf.number(least, most)))
    texts = [*map(str, range(1300)), "00", "01", "010"]
    assert [t for t in texts if pattern.fullmatch(t)] == list(map(str, range(least, most + 1)))

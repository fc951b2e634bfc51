"""The reply grammar for a game that only lists its legal actions."""

import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from robotwars_agents import Game
from robotwars_agents.games.grammar import legal
from robotwars_agents.games.replies import read_reply
from tests.support.gbnf import sentence


class Listed(Game):
    def legal_actions(self, observation):
        return observation


def read(actions, reply):
    decision = read_reply(Listed(), actions.split("|"), reply)
    return decision.action or f"<{decision.invalid}>"


@pytest.mark.parametrize(
    ("actions", "reply", "expected"),
    [
        ("Bxc3|bxc3", "Action: **Bxc3**", "Bxc3"),
        ("Bxc3|bxc3", "`bxc3`.", "bxc3"),
        ("Bxc3|bxc3", "BXC3", "<ambiguous>"),
        ("none|all", '{"action": ""}', "<unparsable>"),
        ("none|all", '{"action": null}', "<unparsable>"),
        ("none|all", '{"action": "none"}', "none"),
        ("Bxc3|e4", "bxc3", "Bxc3"),
        ("Qh5|Qh5#|O-O|O-O-O", "1. Qh5#", "Qh5#"),
        ("O-O|O-O-O", "Answer: O\u2013O", "O-O"),
        ("-1|1|+1", "- -1", "-1"),
        ("0|1", "- 1", "1"),
        ("-1|1", "Action: - 1", "<ambiguous>"),
        ("-1|1|2", "- 2", "<ambiguous>"),
        ("+1|1", "+ 1", "<ambiguous>"),
        ("#3|3", "# 3", "<ambiguous>"),
        ("-1|pass", "- pass", "pass"),
        ("a - b|b - a", "- a - b", "a - b"),
        ("R|R'", "R''", "<unparsable>"),
        ("R|R'", "R\u2032", "R'"),
        ("R|(R)", "**R**", "R"),
        ("R|(R)", "`(R)`", "(R)"),
        ("R|R*", "R\\*", "R*"),
        ("bid 3|bid 4", "bid $3", "bid 3"),
        ("bid 3|bid 4", "bid 3\nNo. Bid 4 is safer.", "<ambiguous>"),
        ("bid 3|bid 4", "bid 3\nBid 3 is safe.", "bid 3"),
        ("0|1", "-1", "<illegal>"),
        ("-1|0", "1", "<illegal>"),
        ("R|R'", "Action: R'", "R'"),
        ("R|U", "Action: R'", "<unparsable>"),
        ("R|R'", "'R'", "R"),
        ("3|+3", "Action: *3", "<unparsable>"),
        ("*|/", "Action: *\nThat doubles it.", "*"),
        ("(1,2)|(2,1)", "1, 2", "(1,2)"),
        ("x(0,0)|x(0,1)", "$\\boxed{\\text{x(0,1)}}$", "x(0,1)"),
        ("go_left|go_right", "My final answer is go\\_left!", "go_left"),
        ("drop 3|drop 4", "**Action:**\n\ndrop **4**", "drop 4"),
        ("drop 3|drop 4", '```json\n{"action": "drop 3"}\n```', "drop 3"),
        ("3|4", '{"action": 4}', "4"),
        ("3|4", "<think>3</think><answer>4</answer>", "4"),
        ("3|4", "3\nNotes: next time 4", "3"),
        ("3|4", "I would play 3.", "<unparsable>"),
        ("3|4", "3.4", "<unparsable>"),
        ("3|4", "3\n4", "<ambiguous>"),
        ("3|4", "3\n7", "<ambiguous>"),
        ("3|4", "3\nNo, wait: 4 is better.", "<ambiguous>"),
        ("3|4", "3\nColumn 3 wins in 14 moves.", "3"),
        ("bet|bet twice", "bet twice\nTo bet twice is bold.", "bet twice"),
        ("bet|bet twice", "bet\nOr I could bet twice.", "<ambiguous>"),
        ("3|4", "Action: 3\nFinal action: 9", "<illegal>"),
        ("3|4", "<think>3", "<truncated>"),
        ("Qxf7#|Qf5", "Qxf7", "Qxf7#"),
        ("Qxf7#|Qf5", "Action: Qf5!?", "Qf5"),
        ("Qxf7#|Qf5", "Action: **4.Qxf7#**", "Qxf7#"),
        ("Nf6|Nc6", "My move: 3...Nf6!", "Nf6"),
        ("e8=Q+|e8=N", "Action: e8Q", "e8=Q+"),
        ("Bxc3|bxc3+", "bxc3", "bxc3+"),
        ("bid 3|bid 4", "bid: 3", "bid 3"),
        ("bid 3|bid 4", "**Final action: Bid-3 (a bluff)**", "bid 3"),
        ("e2e4|e2e3", "e2 -> e4", "e2e4"),
        ("Qh5+|Qh5#", "Qh5", "<ambiguous>"),
        ("12|21", "1,2", "<unparsable>"),
        ("bid 15|pass", "bid 1.5", "<unparsable>"),
        ("bid 5|pass", "bid .5", "<unparsable>"),
        ("bid 3|pass", "bid: -3", "<unparsable>"),
        ("x>3|stop", "x<3", "<unparsable>"),
        ("f3|Nf3", "\u2658f3", "<unparsable>"),
        ("e4|d4", "~~e4~~", "<unparsable>"),
        ("e4|Qxf7#", "Action: e4\nBut Qxf7 mates.", "<ambiguous>"),
        ("3|4", "\U0001f3af Action: 3 \U0001f4a5", "3"),
        ("\u270a|\u270b", "\u270a \u270b", "<unparsable>"),
        ("move up|move down", "Move: up", "move up"),
        ("左|右", "Action：右。", "右"),
    ],
)
def test_a_reply_is_matched_against_them(actions, reply, expected):
    assert read(actions, reply) == expected


ACTION = st.text("aAb1-+*'\"\\(),.#_ é", min_size=1, max_size=4).filter(
    lambda text: text == " ".join(text.split())
)


@given(st.lists(ACTION, min_size=1, max_size=6, unique=True))
def test_the_grammar_yields_legal_actions_and_each_is_read_as_itself(actions):
    assert sentence(legal.grammar(actions), random.Random(1)) in actions
    for action in actions:
        assert read_reply(Listed(), actions, f" {action}\n").action == action


class Castling(Listed):
    aliases = {"0-0": "O-O", "castle": "O-O", "e4": "d4"}


@pytest.mark.parametrize(
    ("actions", "reply", "expected"),
    [
        ("O-O|O-O-O", "Action: **0-0**", "O-O"),
        ("O-O+|e4", "5. 0\u20130+", "O-O+"),
        ("d4|e4", "e4", "e4"),
        ("d4|e4", "Castle", "illegal"),
        ("O-O|e4", "Action: e4\nOr castle.", "ambiguous"),
    ],
)
def test_a_game_may_declare_aliases(actions, reply, expected):
    decision = read_reply(Castling(), actions.split("|"), reply)
    assert (decision.action or decision.invalid) == expected

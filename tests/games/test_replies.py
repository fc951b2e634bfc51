import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from robotwars_agents.games.grammar import gbnf
from robotwars_agents.games.registry import load_game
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
    files = [CASES / f"{name}.jsonl" for name in ("replies", "replies-2", "replies-3", "replies-4")]
    cases = [json.loads(line) for file in files for line in file.read_text().splitlines()]
    for reply, case in {case["reply"]: case for case in cases}.items():  # The later one stands.
        action = read_reply(GAME, SEEN, reply).action or "INVALID"
        assert action in case.get("accept", [case.get("action")]), case


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("\tsTaY !", "STAY"),
        ("* _Move South West_.", "MOVE southwest"),
        ("• “MOVE [east]”", "MOVE east"),
        ("attack (<7>, <0>) [100]", "ATTACK 7,0 100"),
        ("**Answer**: `defend 007`", "DEFEND 7"),
        ("```\nDEFEND 3\n```\nThat should do.", "DEFEND 3"),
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
def test_wrapping_and_each_reason_for_an_invalid_reply(reply, expected):
    assert read(reply) == expected


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("Action: STAY\nMOVE east", "ambiguous"),
        ("<think>a</think>STAY\n<think>b</think>MOVE west", "ambiguous"),
        ("DEFEND 9\nis a waste.\nChosen action: MOVE west", "MOVE west"),
        ("[think]\nDEFEND 2\n[/think]MOVE west", "MOVE west"),
        ("__Answer__:\n\nMOVE west", "MOVE west"),
    ],
)
def test_replies_that_name_two_actions(reply, expected):
    assert read(reply) == expected


@pytest.mark.parametrize(
    ("start", "end"),
    [
        ("<Reasoning>", "</reasoning>"),
        ('<thinking mode="deep">', "</thinking>"),
        ("<seed:think>", "</seed:think>"),
        ("[THOUGHT]", "[/THOUGHT]"),
        ("<|inner_prefix|>", "<|inner_suffix|>"),
        ("◁think▷", "◁/think▷"),
        ("<|START_THINKING|>", "<|END_THINKING|>"),
        ("<|channel>thought", "<channel|>"),
        ("<|channel|>analysis<|message|>", "<|end|><|start|>assistant<|channel|>final<|message|>"),
    ],
)
def test_reasoning_is_set_aside_in_each_familys_markers(start, end):
    thought = "\nAction: DEFEND 4\n"
    assert read(f"{start}{thought}{end}MOVE east<|im_end|>") == "MOVE east"
    assert read(f"{thought}{end}MOVE east") == "MOVE east"
    assert read(f"MOVE east\n{start}{thought}{end}") == "MOVE east"
    assert read(f"{start}<thought>a</thought>{thought}") == "truncated"


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        (r"$$\boxed{\text{ATTACK } (3,\,4)\ 20}$$", "ATTACK 3,4 20"),
        (r"The answer is \(\boxed{\textbf{DEFEND 5}}\).", "DEFEND 5"),
        ("**2)** => `move s\u2013w`", "MOVE southwest"),
        ("MOVE n", "MOVE north"),
        ("ATTACK row 4, column 3, with 20 points.", "ATTACK 3,4 20"),
        ("DEFEND 1 point", "DEFEND 1"),
        ("```STAY\n```", "STAY"),
        ("My final decision:\nNotes: rest soon\n```text\nDEFEND 5\n```", "DEFEND 5"),
        ("So I pick <action>\nMOVE <east>\n</action>.", "MOVE east"),
        ("<answer>Action: STAY", "STAY"),
        ("I use <answer> tags.\nSTAY", "STAY"),
        ('```json\n{"last": {"action": "STAY"}, "Action": "DEFEND 5"}\n```', "DEFEND 5"),
        ("Action: STAY\nSTAY", "STAY"),
        ("MOVE east\nI MOVE east, since a MOVE hides me.", "MOVE east"),
        ("ATTACK 3,4 20\nI ATTACK 3,4 as they claimed it 2 turns ago.", "ATTACK 3,4 20"),
        ("I could DEFEND.\nSTAY", "STAY"),
        ("MOVE north\nNo, MOVE north-east is safer.", "ambiguous"),
        ("ATTACK 3,4 20\nBetter to ATTACK 5,5 instead.", "ambiguous"),
        ("STAY\nOn reflection, _DEFEND_.", "ambiguous"),
        ("Action:\nSTAY\nDEFEND 5", "ambiguous"),
        ("MOVE north\nNo wait, MOVE to the south.", "ambiguous"),
        ("ATTACK 3,4 20\nBetter: ATTACK at 5,5 with 20", "ambiguous"),
        ("STAY\n**Notes:** next turn <action>DEFEND 5</action>", "STAY"),
        ("STAY\n<answer>DEFEND 5</answer> is too costly.", "ambiguous"),
        ('Not this: {"action": "DEFEND 5"}\nI will STAY', "unparsable"),
        ('**Answer:** {"action": "DEFEND 5"}', "DEFEND 5"),
        ("Action: DEFEND 5\nWait, that is wasted. Final action: STAY", "STAY"),
        ("STAY<|im_end|>\n<|im_start|>user\nTurn 2\nAction: MOVE north", "STAY"),
        ("Action: DEFEND 10\nIf nobody hits me I only lose 1.", "DEFEND 10"),
        ("Action: ATTACK 3,4 20 \u2014 claimed on turn 3", "ATTACK 3,4 20"),
        ("\u884c\u52a8\uff1aATTACK 3\uff0c4 20\u3002", "ATTACK 3,4 20"),
        ("1.MOVE: N.E.", "MOVE northeast"),
        ("ATTACK 3 4, 20", "ATTACK 3,4 20"),
        ("ATTACK 5 (3, 14)", "unparsable"),
        ("ATTACK 20 (3,4)", "unparsable"),
        ("~~STAY~~", "unparsable"),
        ("- [x] MOVE north\n- [ ] STAY", "unparsable"),
        ('I will not send {"action": "STAY"} yet', "unparsable"),
        ('{"options": [\n"STAY"\n]}', "unparsable"),
        ('{"action": null}\nSTAY', "unparsable"),
        ("Notes: STAY\n<end_of_turn>", "empty"),
    ],
)
def test_labels_notation_and_later_text(reply, expected):
    assert read(reply) == expected


@pytest.mark.parametrize(
    ("name", "reply", "expected"),
    [
        ("botbattle", "Right.\nThe rival is beside me, so I attack_left.", "ambiguous"),
        ("botbattle", "Right.\nAttack\\_left is better.", "ambiguous"),
        ("botbattle", "Right.\nAction: attack\\_left", "attack_left"),
        ("botbattle", "attack_left\nI attack left, upset as I am.", "attack_left"),
        ("botbattle", "Right.\nThe rival is beside me, so I attack.", "ambiguous"),
        ("botbattle", "Wait.\nLeft is better.", "ambiguous"),
        ("botbattle", "Right.\nThe rival is to my west, so I strike it.", "ambiguous"),
        ("botbattle", "It is far off.\nWait!\nI had better close the gap.", "ambiguous"),
        ("botbattle", "It is far off.\nWait.", "wait"),
        ("botbattle", "move up", "up"),
        ("botbattle", "move attack_up", "unparsable"),
        ("rockwar", "**Decision:**\n1. PLACE (9, 9)", "PLACE 9,9"),
        ("rockwar", "Action: place 2 2", "PLACE 2,2"),
        ("rockwar", "MOVE 1 from (0, 0) to (0, 1)", "MOVE 1 0,0 0,1"),
        ("rockwar", "MOVE 1 0,0 → 0,1", "MOVE 1 0,0 0,1"),
        ("rockwar", "MOVE 1 to 0,1 from 0,0", "unparsable"),
        ("rockwar", "PASS\nwould be weak, so I SPAWN there.", "ambiguous"),
        ("rockwar", "PLACE 0,0\nor rather PLACE 0,1 for the fire.", "ambiguous"),
        ("rockwar", "PASS\nI cannot attack.", "PASS"),
        ("rockwar", "Action: PLACE 0,0\nNein, lieber 0,1.", "ambiguous"),
        ("rockwar", "Action: MOVE 1 0,0 0,1\nFrom 0,1 it can strike.", "MOVE 1 0,0 0,1"),
    ],
)
def test_the_other_games_share_it(name, reply, expected):
    decision = read_reply(load_game(name, {}), {"legal": [expected]}, reply)
    assert (decision.action or decision.invalid) == expected


@pytest.mark.parametrize(
    "piece",
    [
        '{"a":\n',
        "<answer>",
        "STAY ",
        "(",
        "1. ",
        "my ",
        "<think>",
        "move: ",
        "Action:\n",
        "a <think> b ",
        "- STAY\n",
        "Wort: STAY\n",
    ],
)
def test_a_huge_repetitive_reply_is_still_read(piece):
    assert read(piece * 20_000 + "\n</think>" * (piece == "<think>") + "\nAction: STAY") == "STAY"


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


@pytest.mark.parametrize(
    "reply",
    [
        "Action: DEFEND 5\nNobody can see me.\nBetter action: MOVE west",
        "**Action:** DEFEND 5\n\nHmm.\n\n**Updated decision:** MOVE west",
        "Action: DEFEND 5\nWait, if I stay they see me next turn.\nAction: MOVE west",
        "Previous action: DEFEND 5\nAction: MOVE west\nRival's likely action: ATTACK 1,1 9",
        "Action: MOVE west\nTheir last move:\nATTACK 1,1 9",
        "Action: MOVE west\nplayer-2's action: STAY",
        "Recap of turn 3:\n- Action: STAY\n\nTurn 4, final action: MOVE west",
        "Option 1\n- Action: STAY\n\nOption 2\n- Action: MOVE west\n\nAction: MOVE west",
        "Options:\n- STAY\n- DEFEND 5\nIf I rest they find me.\nAction: MOVE west",
        "After weighing all the options:\n\nAction: MOVE west",
        "If it fires now, this dodges it:\nAction: MOVE west",
        "Given the rival's claim, my action: MOVE west",
        "If I rest I am seen, so my action is MOVE west",
        "It claimed 3,4! **Action: MOVE west**",
        "1. Look around.\n2. Action: MOVE west",
        "\u2705 Action \u27a1\ufe0f: `MOVE west` \U0001f3c3\u200d\u2642\ufe0f",
        "### \U0001f3af My move\n\n`MOVE west`",
        "**Final Answer**\n\\boxed{MOVE west}",
        "My next move: west",
        "Action this turn: MOVE west",
        "**Action: MOVE west (to column 2, row 4)**",
        "Action: MOVE west [safe] - nobody is there",
        "Action:\nMOVE west \u2013 it breaks my streak",
        "Action: MOVE west. It breaks my streak.",
        "Action: MOVE west\nReason for this action: it hides me.",
        "Action: MOVE west\nWait, is that a wall? No. MOVE west it is.",
        "Action: MOVE west\nNext turn I may stay, instead of running.",
        "I will not use a <think> block.\nAction: MOVE west",
        "Action: MOVE west\nNo `</think>` tag is needed, nor <reasoning> and </reasoning> ones.",
        "<think>Do I close with `</think>`?\nAction: STAY</think>\nMOVE west",
        "Action: STAY\nno, I should go </think> move west",
        "**Action (Turn 4):** MOVE west",
        "Action to take: MOVE west",
        "Action: STAY\nThat shows me.\nAction (final): MOVE west",
        "Action: STAY\nThat shows me.\nNew action: MOVE west",
        "Action: MOVE west\nIt may stay, so I should move west.",
        '{"action": "MOVE west", "next": "Action: STAY"}',
        "Action: MOVE west\nActually, that is the safest.",
        "Action: MOVE west\nNo, nobody can see me there. Sorry for the wait!",
        "Unless it has moved my action: MOVE west",
        "Action: MOVE west\nWestward is safe, and I keep 95 of my life.",
        "Action: MOVE west (to 1,3)\nI will stay hidden.",
        "Der Gegner sitzt im Norden auf 3,4.\n**Aktion:** MOVE west\nDas ist sicher.",
        "Opciones:\n- STAY\n- MOVE west\n\nAcci\u00f3n: MOVE west",
        "\u0414\u0435\u0439\u0441\u0442\u0432\u0438\u0435: `MOVE west`",
        "\u0915\u093e\u0930\u094d\u0930\u0935\u093e\u0908: MOVE west",
        "R\u00e9ponse finale : MOVE west",
        "Voy a esconderme en 1,3. Mi acci\u00f3n: MOVE west",
        "The best move is MOVE west.\nIt hides me.",
        "Plan: STAY\nRisk: it shows me\nAction: MOVE west",
        "\x1b[1;32mAction:\x1b[0m \x1b[38;2;1;2;3mMOVE west\x1b[m\x1b[?25h",
    ],
)
def test_a_reply_with_one_reading_is_read(reply):
    assert read(reply) == "MOVE west"


@pytest.mark.parametrize(
    "reply",
    [
        "Action: STAY\nOn second thought I had better MOVE west.",
        "Action: STAY\nThat shows me. I'll head west instead.",
        "Action: MOVE east\nWait, no: west.",
        "Action: STAY (or MOVE west)",
        "Action: DEFEND 5 (hmm, make it 30)",
        "Action: STAY \u2014 no, MOVE west",
        "Action: STAY, next action: MOVE west",
        "Action: STAY\nBackup action: DEFEND 5",
        "Action: STAY\nIf I am hit, my action is DEFEND 5",
        "Action: STAY\nNext action: DEFEND 5",
        "Action: STAY\nAfter that I will hold.\nAction: DEFEND 5",
        "Action: STAY\n\nPlan:\n- Turn 5 action: DEFEND 5",
        "STAY\n\n**Next turn**\nAction: DEFEND 5",
        "Action: STAY\nThe safe move is DEFEND 5. I prefer the risk.",
        "Last turn:\n- Action: STAY\n- Life: 101\n\nNow I head west.",
        "My previous turn:\nSTAY\n\nNow I head west.",
        "Last action: STAY\nNow I head west.",
        "Option A\nAction: STAY\nOption B\nAction: DEFEND 5\nThe first is best.",
        "Options:\n- DEFEND 5\n- heading west, which I prefer",
        "The obvious move is STAY. I will head west.",
        "Rejected action: STAY",
        "\u274c Action: STAY",
        "\u274c STAY\nI will head west.",
        "Action: STAY\nPrevious action: STAY -> Revised action: MOVE west",
        "Action: DEFEND 5-10",
        "Action: DEFEND 5 - 10",
        "Action: STAY\nFinal move: fly",
        "Action: STAY\nFollow-up action: ATTACK 3,4 20",
        "Best move: STAY\nSecond-best move: MOVE west",
        "My move: STAY\nPredicted move: ATTACK 3,4 20",
        "My move: STAY\nPlayer-2 action: MOVE west",
        "Action: STAY\n\nWhat I avoided:\n- Action: MOVE west",
        "Option A \u2014 Action: STAY\nOption B \u2014 Action: MOVE west\nI choose A.",
        "1. Action: STAY (safe)\n2. Action: MOVE west (risky)\nI'll take the first.",
        "Action: STAY\nHowever, that claims the square. So I should move west.",
        "Action: STAY\nOn reflection, going west is safer.",
        "Action: STAY (no wait, move west)",
        "**Turn 3**\n- Action: STAY\n- Life: 12\n\nThis turn I move west.",
        "Action: STAY\nThat shows me.\nAction: MOVE west",
        "Action: STAY\nWait, that shows me.\nSafer action: MOVE west",
        "Draft:\nAction: STAY\n\n## Conclusion\nAction: MOVE west",
        "Turn 3:\n- Action: STAY\n\nThis turn:\n- Action: MOVE west",
        "Action: MOVE west\nI will stay hidden. Next turn I will move north.",
        "Action: DEFEND 5. Oops, my real answer is MOVE west.",
        "Action: DEFEND 5\nThat is wasted. So the move is MOVE west",
        "Action: ATTACK 1,1 9\nObservation: a miss.\nFinal Answer: MOVE west",
        "Action: STAY\n\nTurn 2 of 30. The board is 5 by 5.\n\nFinal action: MOVE west",
        "STAY\nUser: Nothing happened. Choose again.\nAction: MOVE west",
        "Action: STAY\nDanach gehe ich weiter.\nAction: MOVE west",
        "Aktion: STAY\nDanach: MOVE west",
        "MOVE west\nAlternativa: STAY",
        "I will move west.\nFallback: STAY",
        "Action: MOVE east\nNon, c'est un mur. Plut\u00f4t WEST.",
        "Action: MOVE east\n\u4e0d\u5bf9\uff0c\u6539\u6210north\u5427",
        "Action: MOVE north. Besser north-east.",
        "Action: STAY. Nein, southward.",
        "Action: MOVE north (east)",
        "Action: MOVE north (safe). No, 2,2.",
        "Action: ATTACK 3,4 20\nMejor la casilla (3, 5), creo.",
        "Action: ATTACK 3,4 20\n\u6539\u62103\uff0c5\u5427",
        "Action: ATTACK 3,4 20\nOr column 4, row 3, I think.",
        "Action: ATTACK 3,4 20 \u2014 nej, 4,4",
        "Action: ATTACK 3,4 20\nZu viel. Lieber 10.",
        "Action: STAY\nOu bien defend 5, c'est mieux.",
        "I will STAY.\n\nAlternative: MOVE north",
        "I will stay put.\nIf attacked: DEFEND 10",
        "Je choisis STAY.\n\nEnsuite : MOVE north",
        "I'll stay this turn.\n\nNext move: ATTACK 3,4 20",
        "STAY\nObservation: a\nAction: MOVE west\nObservation: b\nAction: MOVE west",
        "Action: STAY\n\nIf they shoot me next turn:\nNew action: MOVE north",
        "Action: STAY\n\nYou gained 1 life.\n\nChosen action: MOVE north",
        "The riskiest move is ATTACK 3,4 20.\nI'll hold my ground.",
        "Action: STAY (actually no, go north)",
        "Action: STAY - no wait, north is safer",
        "Action: MOVE north\n\nKorrektur: stay",
        "Action: MOVE north\n\nWait, north is a wall. I'll stay instead.",
        "Action: DEFEND 10\n\nActually, let me use 20 to be safe.",
        "### STAY\nThat would show me, so I go left.",
    ],
)
def test_a_move_that_may_not_be_meant_is_never_played(reply):
    assert read(reply) in ("ambiguous", "unparsable")

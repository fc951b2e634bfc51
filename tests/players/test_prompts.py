import copy

import pytest
from hypothesis import given
from hypothesis import strategies as st

from robotwars_agents.games.registry import load_game
from robotwars_agents.players.texts import prompts
from tests.support import records
from tests.support.positions import crowded_matches, decide

GAME = load_game(None, {"width": 6, "height": 5, "life": 30, "max_turns": 40})


def reports(game, state, name):
    seen = game.observe(state, name)
    return [prompts.turn_prompt(game, edition, seen, []) for edition in ("full", "brief")]


def placed(**squares):
    state = GAME.start(list(squares), 0)
    for name, square in squares.items():
        state["robots"][name]["at"] = square
    return state


def after(state, **replies):
    return GAME.settle(state, decide(GAME, state, replies))[0]


@given(crowded_matches(), st.randoms(use_true_random=True))
def test_states_that_differ_only_in_what_is_hidden_give_the_same_prompt(match, rng):
    game, steps = match
    state = rng.choice(steps)[0]
    me = rng.choice(list(state["robots"]))
    twin = copy.deepcopy(state) | {"seed": state["seed"] + 1}
    for name, rival in twin["robots"].items():
        if name != me:
            rival["at"] = f"{rng.randrange(9)},{rng.randrange(9)}"
            rival["life"] += rng.randint(1, 99)
            rival["streak"] += 1
            rival["last"] = {"turn": 1, "action": "DEFEND 1", "damage": 5}
    for key in ("robots", "owned"):
        twin[key] = dict(reversed(twin[key].items()))
    assert game.observe(twin, me) == game.observe(state, me)
    assert reports(game, twin, me) == reports(game, state, me)


def test_a_report_does_not_say_who_fired_or_whether_it_was_counter_fire():
    state = placed(me="0,0", ann="3,3", bob="5,0")
    turns = [
        after(state, me="ATTACK 3,3 2", ann="ATTACK 0,0 7", bob="STAY"),
        after(state, me="ATTACK 3,3 2", ann="STAY", bob="ATTACK 0,0 7"),
        after(state, me="ATTACK 3,3 2", ann="DEFEND 7", bob="MOVE north"),
    ]
    assert len({tuple(reports(GAME, turn, "me")) for turn in turns}) == 1


def test_both_editions_word_for_word():
    state = placed(me="0,0", ann="3,3") | {"owned": {"4,4": "ann"}, "claimed_on": {"4,4": 1}}
    for reply in ("STAY", "STAY", "ATTACK 3,3 2"):
        state = after(state, me=reply, ann="DEFEND 5")
    assert reports(GAME, state, "me") == [
        "Turn 4 of 40. The board is 6 by 5.\n"
        'You are "me", at column 0, row 0 (x, then y), with 27 life.\n'
        "Turns ended in a row on this square: 3. You own this square.\n"
        'Rivals alive: "ann".\n\n'
        "Owned squares, newest first, with the turn of each claim (* was claimed last turn):\n"
        '- "ann": 3,3* (turn 3); 4,4 (turn 1)\n'
        '- "me" (you): 0,0* (turn 3)\n\n'
        "Your latest turns:\n"
        "- Turn 3: ATTACK 3,3 2. Your shot hit. You took 5 damage from shots.\n\n"
        "Choose your action.",
        "Rival squares: 3,3.\n"
        "You are at column 0, row 0.\n"
        "Last turn: ATTACK 3,3 2. Your shot hit. You took 5 damage from shots.\n"
        "Your life is 27. You own this square.",
    ]


def test_a_robot_is_told_of_faults_bounces_fights_and_displacement():
    state = placed(me="0,0", ann="1,0", bob="5,4")
    state["robots"]["ann"]["life"] = 90
    for report in reports(GAME, after(state, me="MOVE west", ann="MOVE west", bob="STAY"), "me"):
        assert "You bounced off a wall and lost" in report
        assert "You lost a fight that cost" in report
        assert "You were pushed to column" in report
    for report in reports(GAME, after(state, me="DEFEND 31", ann="STAY", bob="STAY"), "me"):
        assert "DEFEND 31 is not allowed: points must be from 1 to your life, 30" in report


@pytest.fixture
def thirty_turns(once, rwars, match, provider, write):
    """The calls of a match in which cy has a shorter memory than the others."""

    def make():
        write("team/cy.md", "---\nmodel: openai/m\nmemory: 2\n---\nYou are cy.")
        provider.script = lambda call: f"DEFEND {call.turn}"
        assert rwars(*match("--size", "7x8", "--life", 900, turns=30)).code == 0
        return provider.calls

    return once(make)


def test_the_system_prompt_is_the_rules_and_the_personality_on_every_turn(thirty_turns):
    rules = prompts.rules_text(load_game(None, records.lines("out")[0]["settings"]))
    assert "7 by 8" in rules and "900 life" in rules and "30 turns" in rules
    for name in "ann", "cy":
        calls = [call for call in thirty_turns if call.warrior == name]
        assert {call.system for call in calls} == {f"{rules}\n\nYou are {name}."}
        assert {len(call.body["messages"]) for call in calls} == {2}


def test_turn_prompts_recall_the_last_turns_and_do_not_grow(thirty_turns):
    for name, memory in ("ann", 5), ("cy", 2):
        calls = [call for call in thirty_turns if call.warrior == name]
        assert len(calls[19].report) == len(calls[29].report)
        assert calls[29].report.count("Owned squares") == 1
        recalled = [line for line in calls[29].report.splitlines() if line.startswith("- Turn")]
        assert recalled == [f"- Turn {n}: DEFEND {n}." for n in range(30 - memory, 30)]


def test_the_rules_can_be_swapped(rwars, match, provider, write):
    assert rwars(*match("--rules", write("short.md", "Survive on {{ width }}."))).code == 0
    assert {call.system[:20] for call in provider.calls} == {"Survive on 10.\n\nYou "}
    typo = rwars(*match("--rules", write("short.md", "{{ wide }}"), out="other")).refusal()
    assert "short.md:1: 'wide' is undefined; the rules can use width, height" in typo

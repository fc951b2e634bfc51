from hashlib import sha256

import pytest

from robotwars_agents import InputError, play
from robotwars_agents.games.registry import load_game
from robotwars_agents.games.replies import read_reply
from robotwars_agents.games.rockwar import engine
from robotwars_agents.games.rockwar.position import Position
from robotwars_agents.players.texts.prompts import rules_text
from tests.support.claims import Claims
from tests.support.playthroughs import playthrough

claims = Claims()


class Table:
    """A game on A's turn 3, from a board such as "A21@0,0 B3@1,0"."""

    def __init__(self, board=None, turn=3, **settings):
        self.game = load_game("rockwar", settings)
        self.state = self.game.start(["A", "B"], 0)
        if board:
            stacks = (word.split("@") for word in board.split())
            stacks = {cell: [stack[0], *map(int, stack[1:])] for stack, cell in stacks}
            position = Position(
                self.game.settings, self.state | {"board": stacks, "turn": turn - 1}
            )
            position.state["phase"] = "act"
            engine.choose(position, "PASS")
            self.state = position.state

    def play(self, *replies):
        for reply in replies:
            [player] = self.game.to_act(self.state)
            decision = read_reply(self.game, self.game.observe(self.state, player), reply)
            assert decision.action or reply == "?", (reply, self.state["legal"])
            self.state, self.events = self.game.settle(self.state, {player: decision})
        return self

    def offered(self, start):
        return [choice for choice in self.state["legal"] if choice.startswith(start)]

    @property
    def board(self):
        return {f"{''.join(map(str, stack))}@{cell}" for cell, stack in self.state["board"].items()}

    @property
    def ending(self):
        outcome = self.game.outcome(self.state)
        return outcome and (outcome.winner, outcome.ending)


FAR = "B1@2,4"  # Keeps B on the board.


def test_a_drawn_opening_follows_from_the_seed_and_the_rules_say_so():
    game = load_game("rockwar", {"opening": "drawn"})
    boards = [game.start(["A", "B"], seed)["board"] for seed in range(20)]
    assert len({str(board) for board in boards}) > 15 and game.start(["A", "B"], 0)["turn"] == 1
    # Records replay only while these stay as they are.
    assert sha256(str(boards).encode()).hexdigest()[:12] == "2a75f7d5d336"
    assert "cells that are drawn" in rules_text(game) and "A, B, B, A" not in rules_text(game)
    assert "opening" not in load_game("rockwar", {}).settings.model_dump()


@pytest.mark.parametrize("scouts", [1, 3, 8])
def test_an_opening_is_drawn_on_any_board(scouts):
    table = Table(opening="drawn", width=4, height=4, setup_scouts=scouts)
    assert len(table.board) == 2 * scouts and table.state["phase"] != "place"


@claims("Scouts are placed in the order A, B, B, A.")
def test_set_up_goes_abba_and_one_group_leads_with_one_action():
    table = Table().play("PLACE 0,0", "PLACE 4,4", "PLACE 4,0", "PLACE 2,2")
    assert table.board == {"A1@0,0", "B1@4,4", "B1@4,0", "A1@2,2"}
    assert table.state["legal"] == ["LEAD 0,0", "LEAD 2,2"]
    assert table.play("LEAD 2,2", "SPAWN 2,2").state["turn"] == 2
    joined = Table().play("PLACE 0,0", "PLACE 4,4", "PLACE 4,0", "PLACE 1,0")
    assert joined.play("SPAWN 0,0").state["turn"] == 2


def test_the_first_turns_settings():
    table = Table(setup_scouts=3, first_turn_contingents=2, first_turn_cap=2)
    table.play(*(f"PLACE {cell}" for cell in ("0,0", "4,4", "4,3", "2,2", "0,4", "4,2")))
    table.play("LEAD 0,4", "LEAD 0,0")
    assert [group["zone"] for group in table.state["contingents"]] == [["0,0"], ["0,4"]]
    pair = Table(first_turn_cap=2).play("PLACE 0,0", "PLACE 4,4", "PLACE 4,0", "PLACE 1,0")
    assert pair.play("SPAWN 0,0").state["turn"] == 1


def test_groups_zones_and_budgets():
    table = Table(f"A1@2,1 A2@1,2 A3@2,2 A1@3,2 A1@0,4 {FAR}")
    assert table.state["contingents"] == [
        {"zone": ["2,1", "2,2", "3,2", "1,2"], "budget": 7, "actions": 0},
        {"zone": ["0,4"], "budget": 1, "actions": 0},
    ]
    first = table.play("MOVE 1 2,1 2,0").state["contingents"][0]
    assert (first["zone"][-1], first["budget"]) == ("2,0", 6)
    assert table.play("MOVE 1 2,0 3,0").state["current"] == 1


@pytest.mark.parametrize(
    ("choice", "settings", "cost"),
    [
        ("MOVE 3 2,2 2,1", {}, 3),
        ("MOVE 3 2,2 1,2", {}, 2),
        ("EVOLVE 2,2", {}, 2),
        ("EVOLVE 2,2", {"evolve_cost": "larger"}, 3),
        ("EVOLVE 2,2", {"evolve_cost": "sum"}, 5),
        ("SPAWN 3,2", {}, 1),
    ],
)
def test_costs(choice, settings, cost):
    table = Table(f"A32@2,2 A5@1,2 A1@3,2 {FAR}", **settings).play(choice)
    assert table.state["contingents"][0]["budget"] == 11 - cost


@claims(
    "Every new piece comes from your reserve,",
    "so you cannot spawn or evolve one that is out of stock.",
)
def test_only_pairs_fit_and_stock_runs_out():
    assert Table(f"A3@2,2 A1@2,1 {FAR}").offered(("MOVE 1 2,1 2,2", "SPAWN 2,2")) == []
    assert Table(f"A11@2,2 {FAR}", supply="8,0,3,2,1").offered("EVOLVE") == []
    evolved = Table(f"A21@2,2 {FAR}").play("EVOLVE 2,2")
    assert "A3@2,2" in evolved.board and evolved.state["sideboards"]["A"] == [9, 6, 2, 2, 1]


def test_levels_need_two_cells_and_the_greater_sum():
    def fire(board, **settings):
        return Table(f"{board} {FAR}", **settings).state["pools"]["fire"]

    assert [fire("A8@0,0"), fire("A1@0,0 A1@1,1"), fire("A2@0,0 A1@1,1 B3@1,0")] == [0, 0, 0]
    assert [fire("A2@0,0 A1@1,1"), fire("A5@0,0 A3@1,1"), fire("A85@0,0 A8@1,1")] == [1, 3, 8]
    assert fire("A1@0,0 A1@1,1", level_thresholds="1,2,3,4,5") == 2
    assert fire("A2@0,0 A1@2,2", obelisk_size=3, width=6, height=6) == 1


def test_past_the_cap_only_the_matching_pool_pays():
    table = Table("A2@0,3 A1@1,3 B1@4,0", abilities=False).play("MOVE 1 1,3 2,3", "MOVE 1 2,3 2,2")
    assert {choice[:6] for choice in table.state["legal"]} == {"MOVE 1", "PASS"}
    assert table.play("MOVE 1 2,2 2,1").state["turn"] == 4
    assert Table(f"A32@2,2 {FAR}", action_cap=1).play("EVOLVE 2,2").state["turn"] == 4


@pytest.mark.parametrize(
    ("attacker", "defender", "settings", "left"),
    [
        (5, "5", {}, None),
        (5, "3", {}, "A32@2,1"),
        (5, "2", {}, "A5@2,1"),
        (2, "1", {}, "A2@2,1"),
        (5, "3", {"devolve_threshold": "3/5"}, "A5@2,1"),
        (5, "3", {"attacker_fate": "dies_on_ties"}, "A5@2,1"),
        (5, "5", {"attacker_fate": "dies_on_ties"}, None),
        (5, "2", {"attacker_fate": "always_dies"}, None),
        (5, "5", {"attacker_fate": "never_dies"}, "A5@2,1"),
        (1, "1", {"smallest_attacker": 1}, None),
    ],
)
def test_what_becomes_of_an_attacker(attacker, defender, settings, left):
    table = Table(f"A{attacker}@2,2 B{defender}@2,1 A1@0,4 {FAR}", scout_retreats=0, **settings)
    table.play(f"ATTACK {attacker} 2,2 2,1")
    assert table.board - {"A1@0,4", FAR} == ({left} if left else set())


def test_scouts_and_the_outmatched_cannot_attack():
    assert Table("A21@2,2 B3@2,1 B1@1,2").offered("ATTACK") == ["ATTACK 2 2,2 1,2"]


@claims("A retreat is free, goes to a neighbouring cell", "and may take one piece or both.")
def test_retreats():
    table = Table("A3@2,1 B21@2,0 B3@3,0").play("ATTACK 3 2,1 2,0")
    assert table.game.to_act(table.state) == ["B"]
    assert table.state["legal"] == [
        *("RETREAT 1 1,0", "RETREAT 1 1,0 2 1,0", "RETREAT 1 1,0 2 3,0"),
        *("RETREAT 2 3,0", "RETREAT 2 3,0 1 1,0", "STAND"),
    ]
    assert table.play("RETREAT 1 1,0 2 3,0").board == {"A3@2,0", "B1@1,0", "B32@3,0"}


def test_passive_powers():
    def attack(holds, **settings):
        return Table(f"A3@2,1 A1@2,2 B11@2,0 {holds}", abilities=False, **settings)

    earth, air, water = "B3@4,0 B2@4,1", "B2@0,3 B1@0,4", "B2@4,3 B1@4,4"
    assert attack(earth).offered("ATTACK") == []
    assert attack(earth, passive_powers=False).offered("ATTACK") == ["ATTACK 3 2,1 2,0"]
    assert "RETREAT 1 1,0 1 3,0" in attack(air).play("ATTACK 3 2,1 2,0").state["legal"]
    assert "RETREAT 1 1,0 1 3,0" not in attack(water).play("ATTACK 3 2,1 2,0").state["legal"]
    scouts = [
        attack(h).play("ATTACK 3 2,1 2,0", "STAND").state["sideboards"]["B"][0]
        for h in (air, water)
    ]
    assert scouts == [8, 10]


def test_a_coordinated_attack_bills_the_ally_and_devolves_in_place():
    board, both = f"A3@1,2 A3@3,2 B5@2,2 {FAR}", "ATTACK 3 1,2 2,2 AND 3 3,2 2,2"
    assert Table(board, coordinated_attacks=False).offered("ATTACK") == []
    table = Table(f"{board} A1@4,2")
    seen = table.game.observe(table.state, "A")
    assert "other order" in table.game.why_illegal(seen, "ATTACK 3 3,2 2,2 AND 3 1,2 2,2")
    assert table.play(both).board == {"A21@1,2", "A21@3,2", "A1@4,2", FAR}
    assert [(g["budget"], g["actions"]) for g in table.state["contingents"]] == [(0, 1), (1, 1)]


@pytest.mark.parametrize(
    ("board", "cast", "after"),
    [
        ("A3@0,0 A5@1,0 B8@4,4", "fire 3 0,0 4,4", "A5@1,0 B5@4,4"),
        ("A3@0,0 A5@1,0 B8@4,4 B21@3,3", "fire 3 0,0 4,4 3,3", "A5@1,0 B5@4,4 B2@3,3"),
        ("A2@3,3 A3@4,3 B32@0,0", "water 2 3,3 2 0,0", "A3@4,3 B3@0,0"),
        ("A1@0,3 A2@1,3 A1@2,3 B1@4,0", "air 1 0,3 2,3 4,0", "A2@1,3 B1@2,3 A1@4,0"),
        ("A1@3,0 A2@4,0 B1@0,4", "earth 1 3,0 2 4,0", "A3@4,0 B1@0,4"),
    ],
)
@claims(
    "A cast may aim anywhere.",
    "Fire destroys every piece in the cell,",
    "and any value left over comes back from the victim's reserve,",
)
def test_abilities(board, cast, after):
    assert Table(board, abilities=False).offered("CAST") == []
    table = Table(board).play(f"CAST {cast}")
    assert table.board == set(after.split()) and table.offered(f"CAST {cast.split()[0]}") == []


def test_the_opponent_reacts_to_an_action_but_not_to_a_pass():
    board = "A32@2,2 A1@4,4 B2@0,0 B1@1,0 B1@1,1"
    assert Table(board).play("PASS").game.to_act(Table(board).play("PASS").state) == ["A"]
    table = Table(board).play("EVOLVE 2,2")
    assert (table.state["phase"], table.game.to_act(table.state)) == ("react", ["B"])
    assert "A31@2,2" not in table.play("CAST fire 1 1,0 2,2").board and "A3@2,2" in table.board
    assert (table.state["phase"], table.state["current"]) == ("act", 0)


@claims("If both sides are cleared at once, it is a draw,")
def test_endings():
    assert Table("A5@2,2 B2@2,1").play("ATTACK 5 2,2 2,1").ending == ("A", "wipeout")
    assert Table("A2@2,2 B2@2,1").play("ATTACK 2 2,2 2,1").ending == (None, "double-wipeout")
    assert Table("A3@0,0 B5@1,0 B8@0,1").ending == ("B", "stuck")
    two = "A2@0,0 A1@1,0 A2@3,0 A1@4,0 B1@2,2"
    assert Table(f"{two} A2@0,3 A1@1,3").play("SPAWN 1,0").ending == ("A", "obelisks")
    assert Table(two).play("SPAWN 1,0").ending is None
    assert Table(two, obelisks_to_win=2).play("SPAWN 1,0").ending == ("A", "obelisks")


@pytest.mark.parametrize(
    ("board", "settings", "ending"),
    [
        ("A2@2,2 B1@2,0", {}, ("A", "limit-strength")),
        ("A3@2,2 B2@0,0 B1@1,0", {}, ("B", "limit-obelisks")),
        ("A1@2,2 B1@2,0", {}, (None, "limit-draw")),
        ("A2@2,2 B1@2,0", {"tiebreak": "off"}, (None, "limit-draw")),
    ],
)
@claims("as it is when sums and obelisks are both equal at the limit.")
def test_the_limit(board, settings, ending):
    assert Table(board, turn=200, **settings).ending is None
    assert Table(board, turn=201, **settings).ending == ending


@claims("An invalid reply passes, stands, or takes the first choice.")
def test_an_invalid_reply_places_first_passes_or_stands_and_its_author_is_told():
    table = Table().play("?")
    assert (
        table.board == {"A1@0,0"}
        and "counted as PLACE 0,0" in table.game.observe(table.state, "A")["problem"]
    )
    assert Table(f"A1@0,0 {FAR}").play("?").state["turn"] == 4
    table = Table(f"A2@2,1 B1@2,0 {FAR}").play("ATTACK 2 2,1 2,0", "?")
    assert table.events[0]["instead"] == "STAND"


def test_nobody_is_asked_a_question_with_one_answer():
    assert min(len(state["legal"]) for _, state, *_ in playthrough("rockwar", 1)) == 2


def test_it_takes_exactly_two():
    with pytest.raises(InputError, match="Rock War is for 2 players, not 3"):
        play(["bot:random"] * 3, game="rockwar")


@claims(
    "Groups, budgets and pools are fixed when the turn starts. Levels follow the board at once.",
    "A group also commands the cells that it moves into, and a piece may act more than once.",
    "You may think first. End your reply with a line of its own,",
    "which names one of the legal choices listed:\nAction: <your choice>",
)
def test_a_turn_keeps_its_groups_and_pools_while_the_board_changes():
    table = Table(f"A3@0,0 A1@0,1 {FAR}", abilities=False)
    pools = table.state["pools"]
    table.play("PASS\nOr rather not.\nAction: MOVE 1 0,1 0,2")
    assert pools["fire"] > 0 == Position(table.game.settings, table.state).level("A", "fire")
    assert table.state["pools"] == pools and len(table.state["contingents"]) == 1
    assert "A1@1,2" in table.play("MOVE 1 0,2 1,2").board


@claims("Pieces that evolve or split go back to the reserve. A destroyed piece is gone for good.")
def test_what_returns_to_the_reserve():
    def change(board, side, *replies):
        table = Table(f"{board} {FAR}", abilities=False)
        before, after = table.state["sideboards"][side], table.play(*replies).state["sideboards"]
        return [now - then for then, now in zip(before, after[side], strict=True)]

    assert change("A32@2,2", "A", "EVOLVE 2,2") == [0, 1, 1, -1, 0]
    assert change("A5@2,2 B3@2,1", "A", "ATTACK 5 2,2 2,1") == [0, -1, -1, 1, 0]
    assert change("A5@2,2 B3@2,1", "B", "ATTACK 5 2,2 2,1") == [0] * 5


@claims("The defence is what remains afterwards.")
def test_a_retreat_weakens_the_defence():
    def after(reply):
        return Table("A3@2,1 B21@2,0 B3@3,0").play("ATTACK 3 2,1 2,0", reply).board

    assert after("STAND") == {"B3@3,0"}
    assert after("RETREAT 2 3,0") == {"A3@2,0", "B32@3,0"}


@claims("that is not under attack,", "Of two attackers on one cell, only the larger advances.")
def test_two_attackers():
    table = Table(f"A5@1,2 A3@3,2 B2@2,2 {FAR}")
    [both] = [choice for choice in table.offered("ATTACK") if " AND " in choice]
    assert table.play(both).board == {"A5@2,2", "A3@3,2", FAR}
    table = Table(f"A3@2,1 A3@3,1 B1@2,2 B2@3,2 {FAR}", abilities=False)
    assert "RETREAT 1 3,2" in table.play("ATTACK 3 2,1 2,2").state["legal"]
    table = Table(f"A3@2,1 A3@3,1 B1@2,2 B2@3,2 {FAR}", abilities=False)
    legal = table.play("ATTACK 3 2,1 2,2 AND 3 3,1 3,2").state["legal"]
    assert "RETREAT 1 1,2" in legal and "RETREAT 1 3,2" not in legal


@claims("A reaction is free, and you may make several.")
def test_two_reactions_to_one_action():
    table = Table("A32@2,2 A1@2,3 B2@0,0 B1@1,0 B2@4,4 B1@3,4").play("EVOLVE 2,2")
    table.play("CAST fire 1 1,0 2,2")
    assert table.state["phase"] == "react" and table.offered("CAST water")


@claims(
    "In your own turn, the fuel must stand in a cell that the acting group commands.",
    "In a reaction, any of your pieces in that obelisk will do.",
)
def test_whose_piece_may_be_the_fuel():
    def fuel(table):
        return {choice.split()[3] for choice in table.offered("CAST fire")}

    assert fuel(Table(f"A21@0,0 A1@1,1 {FAR}")) == {"0,0"}
    assert fuel(Table("A1@3,3 B21@0,0 B1@1,1").play("SPAWN 3,3")) == {"0,0", "1,1"}


@claims(
    "the largest piece first.",
    "A piece that is out of stock does not come back,",
    "so a 2 that is burnt by 1 leaves nothing if its reserve has no scout.",
)
def test_what_is_left_of_a_burnt_piece():
    def left(victim, stock):
        table = Table(f"A21@0,0 A1@1,0 B{victim}@2,2 {FAR}")
        table.state["sideboards"] = table.state["sideboards"] | {"B": stock}
        return table.play("CAST fire 1 0,0 2,2").state["board"].get("2,2")

    assert left(2, [1, 1, 1, 1, 1]) == ["B", 1] and left(2, [0, 1, 1, 1, 1]) is None
    assert left(5, [1, 1, 1, 1, 1]) == ["B", 3]  # The scout that is left would not fit beside it.


def test_every_finer_point_in_the_rules_has_a_test():
    finer_points = rules_text(load_game("rockwar", {})).partition("Finer points:")[2]
    assert claims.untested(finer_points) == []

"""Each rule on a position small enough to check in one's head. Every roll is 4."""

from robotwars_agents.games.protocol import Decision, share_outranked
from robotwars_agents.games.registry import load_game
from robotwars_agents.games.robotwars.board import DIRECTIONS
from robotwars_agents.games.robotwars.engine import Turn
from robotwars_agents.players.texts.prompts import rules_text
from tests.support.claims import Claims
from tests.support.positions import decide

claims = Claims()


def turn(size=(5, 5), owned=None, seed=0, forfeits=(), **robots):
    """Each robot is (square, life, reply) or (square, life, reply, streak)."""
    game = load_game(None, {"width": size[0], "height": size[1]})
    state = game.start([], seed) | {"owned": owned or {}}
    state["robots"] = {
        name: {"at": at, "life": life, "streak": sum(streak), "last": None}
        for name, (at, life, _, *streak) in robots.items()
    }
    decisions = decide(game, state, {name: robot[2] for name, robot in robots.items()})
    decisions |= dict.fromkeys(forfeits, Decision(forfeit=True))
    return Turn(game.settings, state, decisions, fixed_roll=4).play()[0]


def robots(state):
    return {name: (robot["at"], robot["life"]) for name, robot in state["robots"].items()}


@claims("STAY gains 1 life.", "for 1 life.", "which has no ceiling")
def test_staying_gains_a_point_and_moving_costs_one():
    after = turn(a=("0,0", 100, "STAY"), b=("2,2", 100, "MOVE northeast"))
    assert robots(after) == {"a": ("0,0", 101), "b": ("3,3", 99)}


@claims(
    "A wall, or a square that a rival owns, blocks you and costs a roll instead.",
    "An invalid reply costs a roll.",
)
def test_walls_rival_squares_and_invalid_actions_cost_a_roll():
    after = turn(
        owned={"3,3": "a"},
        a=("0,0", 20, "MOVE west"),
        b=("2,3", 20, "MOVE east"),
        c=("4,0", 20, "DEFEND 21"),
    )
    assert robots(after) == {"a": ("0,0", 16), "b": ("2,3", 16), "c": ("4,0", 16)}
    assert after["robots"]["a"]["last"]["bounce"] == "wall"
    assert after["robots"]["b"]["last"]["bounce"] == "territory"
    assert "from 1 to your life, 20" in after["robots"]["c"]["last"]["invalid"]


@claims(
    "Robots that swap or cross do not meet.", "Each turn, all robots choose one action at once:"
)
def test_robots_that_swap_do_not_meet():
    after = turn(a=("0,0", 9, "MOVE east"), b=("1,0", 9, "MOVE west"))
    assert robots(after) == {"a": ("1,0", 8), "b": ("0,0", 8)}
    after = turn(a=("0,0", 9, "MOVE northeast"), b=("1,0", 9, "MOVE northwest"))
    assert robots(after) == {"a": ("1,1", 8), "b": ("0,1", 8)}


@claims(
    "Fights. Robots on one square all lose the same roll.",
    "The survivor with most life stays and owns it at once;",
)
def test_the_stronger_takes_the_square_and_the_loser_goes_home():
    after = turn(a=("0,0", 30, "MOVE east"), b=("2,0", 20, "MOVE west"))
    assert robots(after) == {"a": ("1,0", 25), "b": ("2,0", 15)}
    assert (after["owned"], after["claimed"]) == ({"1,0": "a"}, ["1,0"])
    assert after["robots"]["b"]["last"]["fights"] == [{"roll": 4, "result": "lost"}]


@claims("if tied, nobody does.")
def test_a_tie_at_home_leaves_the_robot_there_but_not_owning_it():
    after = turn(a=("0,0", 21, "MOVE east"), b=("1,0", 19, "STAY", 2))
    assert robots(after) == {"a": ("0,0", 16), "b": ("1,0", 16)}
    assert (after["robots"]["b"]["streak"], after["owned"]) == (3, {})


@claims("The rest go back to where they began the turn.")
def test_a_tie_sends_the_weaker_third_home_too():
    after = turn(a=("0,0", 21, "MOVE east"), b=("2,0", 21, "MOVE west"), c=("1,1", 9, "MOVE south"))
    assert robots(after) == {"a": ("0,0", 16), "b": ("2,0", 16), "c": ("1,1", 4)}


@claims("One that loses again there,")
def test_a_second_defeat_displaces_beside_home():
    after = turn(
        size=(4, 1),
        a=("1,0", 20, "MOVE east"),
        b=("2,0", 50, "STAY"),
        c=("0,0", 40, "MOVE east"),
    )
    assert robots(after) == {"a": ("0,0", 11), "b": ("2,0", 47), "c": ("1,0", 35)}
    assert after["robots"]["a"]["last"]["displaced"] == "0,0"


@claims("and dies if there is none.")
def test_with_nowhere_to_go_a_robot_is_crushed():
    after = turn(size=(2, 1), owned={"0,0": "a"}, a=("0,0", 50, "MOVE east"), b=("1,0", 9, "STAY"))
    assert after["fallen"] == {"b": 1}


@claims("or finds that a rival now owns it, is pushed to a free neighbour,")
def test_displacement_can_reach_every_free_neighbour():
    landed = {
        turn(seed=seed, owned={"0,0": "a"}, a=("0,0", 50, "MOVE northeast"), b=("1,1", 9, "STAY"))[
            "robots"
        ]["b"]["at"]
        for seed in range(100)
    }
    assert landed == {"1,0", "2,0", "0,1", "2,1", "0,2", "1,2", "2,2"}


def test_either_of_two_homeless_robots_may_get_the_last_square():
    def crushed(seed):
        return turn(
            size=(5, 1),
            seed=seed,
            owned={"0,0": "a", "4,0": "d"},
            a=("0,0", 50, "MOVE east"),
            b=("1,0", 9, "STAY"),
            c=("3,0", 9, "STAY"),
            d=("4,0", 50, "MOVE west"),
        )["fallen"]

    assert {tuple(crushed(seed)) for seed in range(20)} == {("b",), ("c",)}


@claims(
    "ATTACK <x>,<y> <points> deals the points to whoever is on that square,",
    "at any range, even you. You learn if it hit.",
    "It is free, but costs half the points, rounded up, if off the board.",
    "and are not spent.",
)
def test_shots_land_after_moves_and_spare_nobody():
    after = turn(
        a=("0,0", 50, "ATTACK 3,3 10"),
        b=("2,2", 50, "MOVE northeast"),
        c=("4,0", 50, "ATTACK 4,0 7"),
        d=("0,4", 50, "ATTACK 2,2 50"),
        e=("4,4", 50, "ATTACK 5,0 7"),
    )
    assert [life for _, life in robots(after).values()] == [50, 39, 43, 50, 46]
    shots = [robot["last"].get("shot") for robot in after["robots"].values()]
    assert shots == ["hit", None, "hit", "miss", "off_board"]


@claims(
    "DEFEND <points> blocks nothing, but deals the points to each robot that hits you.",
    "If none does, lose 1.",
    "or fires back, in full.",
)
def test_a_defender_fires_back_at_each_attacker_even_as_it_dies():
    after = turn(
        a=("0,0", 50, "ATTACK 2,2 8"),
        b=("4,4", 50, "ATTACK 2,2 8"),
        c=("2,2", 15, "DEFEND 15"),
        d=("4,0", 15, "DEFEND 15"),
    )
    assert robots(after) == {"a": ("0,0", 35), "b": ("4,4", 35), "d": ("4,0", 14)}
    assert after["robots"]["a"]["last"]["damage"] == 15


@claims(
    "Points run from 1 to your life at the start of the turn,",
    "One that died in step 1 or 2 does not.",
    "A turn is settled in this order:",
)
def test_declared_points_stand_after_a_fight_but_the_dead_do_not_shoot():
    after = turn(
        a=("0,0", 20, "ATTACK 4,4 20"),
        b=("1,0", 9, "MOVE west"),
        c=("4,4", 50, "STAY"),
        d=("0,3", 4, "ATTACK 4,4 4"),
        e=("1,3", 30, "MOVE west"),
    )
    assert robots(after)["c"] == ("4,4", 31)
    assert after["fallen"] == {"d": 1}


def test_a_forfeit_dies_first_yet_its_squares_block_until_the_burial():
    after = turn(
        owned={"1,0": "a"},
        forfeits=["a"],
        a=("1,0", 50, "ATTACK 0,0 50"),
        b=("0,0", 50, "MOVE east"),
    )
    assert (robots(after), after["owned"]) == ({"b": ("0,0", 46)}, {})


@claims("Claims. End 3 turns in a row on a square to own it.", "The turn you arrive counts,")
def test_the_third_turn_on_a_square_claims_it():
    after = turn(a=("0,0", 9, "STAY", 1), b=("2,2", 9, "STAY", 2), c=("4,4", 9, "MOVE south", 7))
    assert [robot["streak"] for robot in after["robots"].values()] == [2, 3, 1]
    assert after["owned"] == {"2,2": "b"}


@claims(
    "RobotWars: be the last robot alive.",
    "Robots rank by how long they live.",
    "Those that die in the same turn draw.",
)
def test_endings_and_ranks():
    game = load_game(None, {"max_turns": 9})

    def outcome(living, fallen, played):
        state = game.start(living, 0) | {"fallen": fallen, "played": played}
        return (end := game.outcome(state)) and (end.winner, end.ending, end.ranks)

    assert outcome(["a", "b"], {}, 8) is None
    assert outcome(["a"], {"b": 9, "c": 2}, 9) == ("a", "last_standing", {"a": 1, "b": 2, "c": 3})
    assert outcome([], {"a": 5, "b": 5, "c": 2}, 5) == (None, "tie", {"a": 1, "b": 1, "c": 3})
    assert outcome(["a", "b"], {"c": 9}, 9) == (None, "turn_limit", {"a": 1, "b": 1, "c": 3})


@claims(
    "Your score is the share of rivals that you outlive, and a draw with one counts half:",
    "in a duel, a win is 1, a draw 0.5 and a loss 0.",
)
def test_scores():
    assert [share_outranked("a", {"a": a, "b": b}) for a, b in [(1, 2), (1, 1), (2, 1)]] == [
        1,
        0.5,
        0,
    ]
    assert share_outranked("a", {"a": 1, "b": 1, "c": 3}) == 0.75


@claims(
    "A rival that merely stands there does not block you: you fight it.",
    "Owning gives no life, score or cover from shots.",
    "Its only use is that rivals cannot enter the square, and so cannot fight you there.",
)
def test_owning_only_keeps_rivals_out():
    moves = {
        "a": ("0,0", 50, "STAY"),
        "b": ("1,0", 20, "MOVE west"),
        "c": ("4,4", 9, "ATTACK 0,0 7"),
    }
    assert robots(turn(**moves))["a"] == ("0,0", 50 + 1 - 4 - 7)
    assert robots(turn(owned={"0,0": "a"}, **moves))["a"] == ("0,0", 50 + 1 - 7)


@claims("A roll is a random 1 to 10.")
def test_rolls_run_from_one_to_ten():
    game = load_game(None, {})
    costs = set()
    for seed in range(200):
        state = game.start(["a"], seed)
        costs.add(game.settle(state, decide(game, state, {"a": "?"}))[1][0]["cost"])
    assert costs == set(range(1, 11))


@claims(
    "The walled board is 10 by 10; 0,0 is southwest, x grows east, y north.",
    "MOVE <direction> steps to one of 8 neighbours (north, northeast...)",
)
def test_the_eight_directions():
    reached = {way: robots(turn(a=("0,0", 9, f"MOVE {way}")))["a"][0] for way in DIRECTIONS}
    inward = {"north": "0,1", "northeast": "1,1", "east": "1,0"}
    assert reached == dict.fromkeys(DIRECTIONS, "0,0") | inward and len(reached) == 8


@claims("Each robot starts on a random square with 100 life,")
def test_a_robot_may_start_anywhere():
    game = load_game(None, {"width": 3, "height": 2})
    starts = {robots(game.start(["a", "b"], seed))["a"] for seed in range(60)}
    assert starts == {(f"{x},{y}", 100) for x in range(3) for y in range(2)}


@claims("Moves, and STAY's point. Both land before shots.", "and dies at 0.")
def test_a_rest_or_a_step_saves_a_robot_from_a_shot_of_its_whole_life():
    def fate(reply):
        return robots(turn(a=("0,0", 9, "ATTACK 2,2 9"), b=("2,2", 9, reply))).get("b")

    assert (fate("STAY"), fate("MOVE north")) == (("2,2", 1), ("2,3", 8))
    assert fate("ATTACK 4,4 1") is None


@claims("Shots, all at once. A robot that shots kill still fires,")
def test_two_robots_can_shoot_each_other_dead():
    after = turn(a=("0,0", 9, "ATTACK 2,2 9"), b=("2,2", 9, "ATTACK 0,0 9"))
    assert after["fallen"] == {"a": 1, "b": 1}


@claims("It stays yours after you leave.", "The dead leave, and their squares are freed.")
def test_ground_is_kept_until_death():
    owned = {"0,0": "a", "2,2": "b", "2,3": "b"}
    after = turn(
        owned=owned, a=("0,0", 9, "MOVE east"), b=("2,2", 2, "STAY"), c=("4,4", 9, "ATTACK 2,2 9")
    )
    assert after["owned"] == {"0,0": "a"} and list(after["robots"]) == ["a", "c"]


@claims("as do turns you attack or defend.")
def test_attacking_and_defending_claim_a_square_too():
    after = turn(a=("0,0", 9, "ATTACK 4,4 1", 2), b=("2,2", 9, "DEFEND 1", 2))
    assert after["owned"] == {"0,0": "a", "2,2": "b"}


@claims(
    "You never see where a rival stands, its life or its action.",
    "Everyone sees who owns what, so a claim shows where you are.",
)
def test_only_a_claim_shows_a_rival():
    def seen(*rival):
        return load_game(None, {}).observe(turn(a=("0,0", 9, "STAY"), b=rival), "a")

    assert seen("2,2", 9, "STAY") == seen("4,1", 50, "MOVE north")
    claim = seen("2,2", 9, "STAY", 2)
    assert (claim["owned"], claim["claimed_on"]) == ({"2,2": "b"}, {"2,2": 1})


@claims("After 500 turns all survivors draw, whatever their life or squares.")
def test_life_does_not_count_at_the_limit():
    after = turn(a=("0,0", 900, "STAY"), b=("2,2", 1, "STAY")) | {"played": 500}
    assert load_game(None, {}).outcome(after).ranks == {"a": 1, "b": 1}


@claims("You may think first. End your reply with a line of its own:\nAction: <your action>")
def test_thinking_may_name_other_actions():
    reply = "I could STAY, or:\nATTACK 2,2 9\nBut it may DEFEND.\n\nAction: MOVE north"
    assert robots(turn(a=("0,0", 9, reply))) == {"a": ("0,1", 8)}


def test_every_claim_in_the_rules_has_a_test():
    assert claims.untested(rules_text(load_game(None, {}))) == []

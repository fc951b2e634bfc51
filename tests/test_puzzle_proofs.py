"""The shipped puzzles, checked apart from the code that proved them, and that code itself."""

from collections import Counter
from random import Random

import pytest
import yaml

from puzzles.generate import make_puzzles
from puzzles.hidden import most_life, possible_squares
from puzzles.proof import actions
from puzzles.scenes import GAME, SETTINGS, SKILLS
from robotwars_agents.experiment.planning.suite import load_suite
from robotwars_agents.games.protocol import Decision
from robotwars_agents.games.registry import load_game
from robotwars_agents.games.replies import read_reply
from robotwars_agents.games.robotwars.board import DIRECTIONS
from tests.support.positions import decide
from tests.support.shared import ROOT


@pytest.fixture(scope="module")
def shipped():
    found = []
    for puzzle in load_suite("puzzles").checked_puzzles:
        state = GAME.start(puzzle.players, puzzle.seed)
        for step in puzzle.steps[:-1]:
            state, _ = GAME.settle(state, step)
        found.append((puzzle, state, GAME.observe(state, puzzle.solver)))
    return found


def test_there_are_twenty_of_each_skill_and_no_two_alike(shipped):
    assert Counter(puzzle.skill for puzzle, _, _ in shipped) == dict.fromkeys(SKILLS, 20)
    assert len({str(seen) for _, _, seen in shipped}) == 120


def test_no_constant_reply_scores_over_a_third(shipped):
    def score(reply):
        return sum(p.is_right(read_reply(GAME, seen, reply).action) for p, _, seen in shipped) / 120

    assert max(map(score, actions(SETTINGS, range(1, 41)))) <= 1 / 3


@pytest.mark.slow
def test_a_sure_win_wins_against_every_reply_in_the_real_position(shipped):
    for puzzle, state, _ in shipped:
        if puzzle.skill not in ("sure_death", "turn_limit"):
            [rival] = set(puzzle.players) - {puzzle.solver}
            [weakest] = (pattern.rstrip("+") for pattern in puzzle.require)
            for reply in actions(SETTINGS, range(1, state["robots"][rival]["life"] + 1)):
                after, _ = GAME.settle(
                    state, {puzzle.solver: Decision(weakest), rival: Decision(reply)}
                )
                assert list(after["robots"]) == [puzzle.solver], (puzzle.name, reply)


def test_the_rival_is_always_within_what_is_deduced():
    random, located = Random(1), 0
    game = load_game(None, {"width": 3, "height": 3, "life": 30, "max_turns": 30})
    for seed in range(400):
        state = game.start(["me", "it"], seed)
        while not game.outcome(state):
            seen, it = game.observe(state, "me"), state["robots"]["it"]
            squares = possible_squares(seen)
            assert it["at"] in squares
            assert it["life"] <= most_life(game.settings, seen, it["at"])
            located += len(squares) == 1
            shot = f"ATTACK {random.randrange(3)},{random.randrange(3)} 1"
            replies = ["STAY"] * 6 + [shot, shot, "DEFEND 1", *(f"MOVE {d}" for d in DIRECTIONS)]
            chosen = {name: random.choice(replies) for name in state["robots"]}
            state, _ = game.settle(state, decide(game, state, chosen))
    assert located > 100


@pytest.mark.slow
@pytest.mark.parametrize("skill", SKILLS)
def test_the_shipped_file_is_what_its_seed_gives(skill):
    written = yaml.safe_load((ROOT / "evals" / "puzzles.yaml").read_text())["puzzles"]
    assert make_puzzles(1, skill, 2)[-1] in written

import re

from robotwars_agents.games.registry import load_game
from robotwars_agents.games.stepper import Stepper
from robotwars_agents.players.texts.prompts import turn_prompt


def test_the_brief_drawing_marks_the_squares_that_the_brief_prompt_names():
    game, players, counts = load_game("robotwars", {"max_turns": 25}), list("abcdef"), set()
    match = Stepper.start(game, players, dict.fromkeys(players, game.builtin_bots["settler"]), 1)
    while observations := match.observations():
        for seen in observations.values():
            named = re.findall(r"\d+,\d+", turn_prompt(game, "brief", seen, []).splitlines()[0])
            drawing = game.draw_brief(seen)
            assert [f"{drawing.columns[x]},{drawing.rows[y]}" for x, y in drawing.marks] == named
            assert set(drawing.territory) <= set(drawing.pieces)
            counts.add(len(named))
        match.step({})
    assert counts >= {0, 3}

import json

from robotwars_agents.games.registry import load_game
from robotwars_agents.games.rockwar import engine
from robotwars_agents.games.rockwar.referee import Case
from tests.support.shared import CASES, needs_cases

pytestmark = needs_cases


def cases():
    return list(map(json.loads, (CASES / "rockwar.jsonl").read_text().splitlines()))


def test_the_referee_agrees_with_every_case_without_seeing_the_answers(rwars):
    expected = cases()
    asked = [
        {key: case[key] for key in ("id", "before", "choice")}
        | {"retreats": [{"at": r["at"], "choice": r["choice"]} for r in case.get("retreats", [])]}
        for case in expected
    ]
    done = rwars(
        "referee", "--game", "rockwar", "-", stdin="\n".join(map(json.dumps, asked)).encode()
    )
    assert list(map(json.loads, done.out.splitlines())) == [
        {key: case[key] for key in ("id", "legal", "after")} for case in expected
    ]


def test_the_defenders_choices_are_those_of_the_cases_and_every_choice_parses():
    game = load_game("rockwar", {})
    for case in cases():
        assert [game.notation(None).action_in(choice.lower()) for choice in case["legal"]] == case[
            "legal"
        ]
        position = Case.model_validate(case).before.position()
        engine.apply(position, case["choice"])
        for answer in case.get("retreats", []):
            assert engine.legal(position) == answer["legal"], case["id"]
            engine.apply(position, answer["choice"])

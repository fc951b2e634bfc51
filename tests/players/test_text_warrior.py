from pathlib import Path

import pytest

from robotwars_agents import InputError, Warrior, compare, evaluate, improve, match_graph, play
from robotwars_agents.players.texts.text_warrior import WarriorKeys
from robotwars_agents.players.texts.warrior_file import FrontMatter
from tests.support import coaching
from tests.support.players import Scripted


def test_it_takes_every_key_of_a_file():
    assert {*WarriorKeys.__annotations__, "model"} == set(FrontMatter.model_fields)


def test_it_is_sent_what_the_same_file_is_and_shares_its_matches(write, provider):
    text = "---\ntemperature: 1\nparameters: {who: Magpie}\n---\nYou are {{ who }}."
    made = Warrior(text, name="magpie", model="openai/m", temperature=0.25, stop=("END",))
    keys = "model: openai/m\nstop: END\ntemperature: 0.25"
    file = write("magpie.md", text.replace("temperature: 1", keys))
    options = {"against": "bot:idle", "matches": 1, "max_turns": 1, "out": "out"}
    assert evaluate(made, **options).leaderboard == evaluate(file, **options).leaderboard
    [call] = provider.calls
    assert call.system.endswith("You are Magpie.") and call.body["temperature"] == 0.25


def test_it_is_an_entrant_everywhere():
    one, two = (Warrior(text, model=Scripted()) for text in ("One.", "Two."))
    assert list(play([one, two], max_turns=1).players) == ["warrior", "warrior-2"]
    assert compare(one, two, against=[one], max_turns=1, max_pairs=1).pairs == 1
    swept = evaluate(one, vary={"memory": [1, 2]}, against="bot:idle", matches=1, max_turns=1)
    assert len(swept.leaderboard) == 2
    assert match_graph({"a": one, "b": two}, max_turns=1).invoke({})["result"]["turns"] == 1


@pytest.mark.slow
def test_an_improved_one_is_written_with_its_keys():
    warrior = Warrior(coaching.FLAWED, name="a/b", model=coaching.stand_in(coaching.mend), memory=2)
    against = ["bot:idle", "bot:settler"]
    result = improve(warrior, against=against, max_calls=20_000, seed=1, out="out")
    assert Path(result.warrior).name == "a_b.md"
    assert Path(result.warrior).read_text().startswith("---\nmemory: 2\n---\nFire at")


@pytest.mark.parametrize(
    ("text", "keys", "problem"),
    [
        ("x" * 100_001, {}, "longer than the limit"),
        ('{% include "secret.md" %}', {}, "only a file can include"),
        ("{{ 9**(9**9) }}", {}, "not allowed"),
        ("", {}, "has no personality"),
        ("x", {"temperature": 9}, "temperature should be less than or equal to 2"),
        ("x", {"temperature": True}, "should be a number"),
        ("x", {"description": "x" * 10_001}, "front matter is longer than the limit"),
        ("x", {"model": "local/mine.gguf"}, "cannot name a path"),
        ("---\nmodel: local/hf:a/b/c.gguf\n---\nx", {}, "cannot name a path"),
        ("x", {"api_base": "elsewhere"}, "has no key 'api_base'"),
        (None, {}, "should be strings"),
    ],
    ids=lambda value: f"{value!s:.30}",
)
def test_it_has_a_files_limits(write, text, keys, problem):
    write("secret.md", "the secret")
    with pytest.raises(InputError, match=problem):
        play([Warrior(text, **keys), "bot:idle"])

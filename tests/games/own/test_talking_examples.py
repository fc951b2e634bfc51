"""The shipped Bargain and Werewolf."""

import json
import re
from collections import Counter, defaultdict
from pathlib import Path
from random import Random

import pytest

from robotwars_agents import Match, evaluate, play
from robotwars_agents.games.registry import load_game
from robotwars_agents.players.texts.prompts import turn_prompt
from robotwars_agents.report.web.frames import Frames
from tests.support import records
from tests.support.own_games import BARGAIN, WEREWOLF, first_action
from tests.support.shared import ROOT

SIX = ["a", "b", "c", "d", "e", "f"]


@pytest.mark.parametrize(
    "arguments",
    [
        ["warriors/diplomats"],
        pytest.param(["warriors/bargain", "--game", BARGAIN], marks=pytest.mark.slow),
        pytest.param(["warriors/werewolf", "--game", WEREWOLF], marks=pytest.mark.slow),
    ],
)
def test_each_is_sound_and_its_warriors_may_talk(rwars, arguments):
    done = rwars("check", ROOT / arguments[0], *arguments[1:], "--show")
    assert (done.code, done.err) == (0, "")
    assert done.out.count("You can talk") == len(list((ROOT / arguments[0]).iterdir()))


def test_a_bargain_pays_each_side_by_its_own_values():
    match = Match(["a", "b"], game=BARGAIN, seed=1)
    values = match.state["values"]
    assert json.dumps(values["b"]) not in match.messages("a")[1]["content"]
    match.step({"a": "keep books=1 hats=0 balls=2"})
    match.step({"b": "accept"})
    a, b = values["a"], values["b"]
    points = {"a": a["books"] + 2 * a["balls"], "b": 2 * b["hats"] + b["balls"]}
    assert match.scores == {player: each / 10 for player, each in points.items()}


def test_no_deal_pays_nothing():
    match = Match(["a", "b"], game=BARGAIN)
    while not match.ranks:
        match.step({match.to_act[0]: "keep books=1 hats=2 balls=3"})
    assert (match.scores, match.turn) == ({"a": 0, "b": 0}, 9)


def test_a_warriors_own_limit_beats_the_games(provider, write):
    provider.script = lambda call: f"Say: hello\n{first_action(call)}"
    entrants = [write("a.md", "Deal."), write("b.md", "---\ntalk: 0\n---\nDeal.")]
    play(entrants, game=BARGAIN, model="openai/m", out="out")
    assert [player.get("talk") for player in records.lines("out")[0]["players"]] == [300, None]
    assert [len(step.get("said", [])) for step in records.lines("out", "step")] == [1, 0]


@pytest.mark.parametrize("seed", range(8))
def test_only_wolves_hear_the_night_and_the_whole_team_wins(seed):
    match, random = Match([*SIX, "g"], game=WEREWOLF, seed=seed), Random(seed)
    roles = match.state["roles"]
    while not match.ranks:
        replies = {}
        for player in match.to_act:
            heard = re.findall(
                r'^- "(\w)" said.*"at (\w+)"', match.messages(player)[1]["content"], re.M
            )
            for speaker, phase in heard:
                assert phase not in ("dusk", "night") or roles[speaker] == roles[player] == "wolf"
            seen, other = match.observe(player), random.choice(list(roles))
            if seen["phase"] == "night" and len(seen.get("living_wolves", ())) == 2:
                assert "dusk" in dict(heard).values()
            words = f"Say: at {seen['phase']}\nSay to {other}: at {seen['phase']}"
            replies[player] = f"{words}\nAction: {random.choice(match.legal_actions(player))}"
        match.answer(replies)
    wolves = [player for player in roles if roles[player] == "wolf"]
    assert match.winners in (wolves, [player for player in roles if player not in wolves])
    assert match.scores == {player: player in match.winners for player in roles}


@pytest.mark.parametrize("seed", range(8))
def test_no_prompt_depends_on_a_role_that_its_reader_may_not_know(seed):
    game, match = load_game(WEREWOLF, {}), Match([*SIX, "g", "h"], game=WEREWOLF, seed=seed)
    random = Random(seed)
    while not match.ranks:
        state = match.state
        for player in match.to_act:
            role = state["roles"][player]
            known = {player, *(state["inspected"] if role == "seer" else ())}
            known |= {each for each, its in state["roles"].items() if its == role == "wolf"}
            hidden = [each for each in state["alive"] if each not in known]
            dealt = random.sample([state["roles"][each] for each in hidden], len(hidden))
            other = state | {"roles": state["roles"] | dict(zip(hidden, dealt, strict=True))}
            other |= {"seed": -1} | ({} if role == "seer" else {"inspected": []})
            prompts = [
                turn_prompt(game, "full", game.own.observe(s, player)) for s in (state, other)
            ]
            assert prompts[0] == prompts[1]
        match.step({each: random.choice(match.legal_actions(each)) for each in match.to_act})


def whispering(call):
    """A provider's script, which names its role at night and in private."""
    me, role, phase = (
        re.search(rf'"{key}": "(.*?)"', call.report)[1] for key in ("you", "role", "phase")
    )
    words = f"Say: SECRET {me} is a {role}" if phase in ("dusk", "night") else "Say: good day"
    last = re.findall(r"^(?:accuse|vote|propose|kill|inspect) .*", call.report, re.M)[-1]
    return f"Notes: SECRET {role}\n{words}\nSay to b: SECRET {me} is a {role}\nAction: {last}"


def test_a_villagers_page_is_sent_no_role_until_the_end(provider):
    seed = next(
        seed
        for seed in range(99)
        if list(Match([*SIX, "g", "h"], game=WEREWOLF, seed=seed).state["roles"].values())[:2]
        == ["villager", "wolf"]
    )
    provider.script = whispering
    entrants = dict.fromkeys([*SIX, "g", "h"], "model:openai/m")
    play(entrants, game=WEREWOLF, seed=seed, out="out")
    assert "SECRET" in json.dumps(Frames(Path("out")).since(0))
    records.rewrite("out", records.lines("out")[:-2])
    theirs = Frames(Path("out"), ("a",)).since(0)
    assert theirs["state"] == "stopped" and "good day" in json.dumps(theirs)
    for frame in theirs["frames"]:
        assert {made["player"] for made in frame["decisions"]} <= {0}
        others = [speech for speech in frame["said"] if speech["player"] != 0]
        assert {(speech["text"], speech["heard_by"]) for speech in others} <= {("good day", None)}
    assert not re.search(r'SECRET [b-h] |"roles|wolves\\"|is_a_wolf', json.dumps(theirs))


@pytest.mark.parametrize(
    ("suite", "entrants"),
    [
        ("matches: 7", 2),
        ("format: tournament\nmatches: 6", 6),
        ("format: tournament\nmatches: 6", 8),
    ],
)
def test_an_evaluation_deals_every_entrant_the_same_roles(write, suite, entrants):
    suite = write("s.yaml", f"game: werewolf\n{suite}")
    bots = {f"e{number}": "bot:random" for number in range(entrants)}
    evaluate(bots, game=WEREWOLF, suite=suite, out="out")
    dealt = defaultdict(Counter)
    for folder in Path("out/matches").iterdir():
        setup = records.lines(folder)[0]
        for player in (each for each in setup["players"] if each["id"] in setup["scored"]):
            dealt[player["entrant"]][
                setup["seed"], setup["start"]["state"]["roles"][player["id"]]
            ] += 1
    assert len(dealt) == entrants and all(each == dealt["e0"] for each in dealt.values())
    assert len({role for _, role in dealt["e0"]}) > 1

"""What the harness relies on in every game."""

import json
import random
from copy import deepcopy
from functools import cache

import pytest

from robotwars_agents.games import GAMES
from robotwars_agents.games.chance import Chance
from robotwars_agents.games.grammar import legal
from robotwars_agents.games.protocol import Decision
from robotwars_agents.games.registry import load_game
from robotwars_agents.games.replies import read_reply
from robotwars_agents.players.texts import prompts
from tests.support.gbnf import sentence
from tests.support.playthroughs import SEED, digest_of, playthrough, stored_path
from tests.support.shared import ROOT

every_game = pytest.mark.parametrize("name", GAMES)


@cache
def steps_of(name):
    return [step for seed in range(SEED, SEED + 3) for step in playthrough(name, seed)]


def through_json(value):
    return json.loads(json.dumps(value))


@every_game
def test_every_version_of_the_rules_keeps_its_stored_playthrough(name):
    """After raising the version, store a new one: python -m tests.support.playthroughs"""
    for version in range(1, GAMES[name].version + 1):
        assert digest_of(name, version) == stored_path(name, version).read_text().splitlines()


@every_game
def test_a_step_is_repeatable_survives_json_and_changes_no_argument(name):
    for game, state, decisions, after, events in steps_of(name):
        before = deepcopy(state)
        assert through_json([state, events]) == [state, events]
        assert game.settle(through_json(state), decisions) == (after, events)
        game.settle(state, decisions)
        for player in decisions:
            seen = game.observe(state, player)
            assert through_json(seen) == seen
            game.draw_observation(seen), game.count(seen, decisions[player], events)
        (
            game.draw(after, events),
            list(game.effects(state, events)),
            [game.narrate(event) for event in events],
        )
        assert state == before


@every_game
def test_every_match_ends_with_everyone_ranked_within_its_bound(name):
    for seed in range(3):
        steps = playthrough(name, seed)
        game, *_, last, _ = steps[-1]
        outcome = game.outcome(last)
        asked = [player for step in steps for player in step[2]]
        assert set(outcome.ranks) == set(asked) and min(outcome.ranks.values()) == 1
        assert outcome.winner is None or outcome.ranks[outcome.winner] == 1
        assert max(map(asked.count, outcome.ranks)) <= game.most_decisions()


@every_game
def test_a_forfeit_loses(name):
    game = load_game(name, {})
    state = game.start(["a", "b"], 1)
    first, *others = game.to_act(state)
    decisions = {first: Decision(forfeit=True)} | dict.fromkeys(others, Decision(invalid="empty"))
    assert game.outcome(game.settle(state, decisions)[0]).ranks[first] == 2


def disguised(name, state, player):
    """The same position, as far as this player may know."""
    state = deepcopy(state)
    if "seed" in state:
        state["seed"] += 1
    if name == "robotwars":
        for rival in state["robots"].keys() - {player}:
            state["robots"][rival] = {"at": "0,0", "life": 1, "streak": 0, "last": None}
    if name == "botbattle":
        state["waiting"] = [player]
    if name == "rockwar":  # Only why the other side's reply was invalid is private.
        [rival] = [side for side, who in state["players"].items() if who != player]
        state["problems"][rival] = "a secret"
    return state


@every_game
def test_an_observation_gives_away_nothing_hidden(name):
    for game, state, decisions, *_ in steps_of(name):
        for player in decisions:
            twin = disguised(name, state, player)
            assert twin != state and game.observe(twin, player) == game.observe(state, player)


@every_game
def test_a_view_is_a_copy(name):
    game, state, decisions, *_ = steps_of(name)[20]
    seen = game.observe(state, next(iter(decisions)))
    before, view = deepcopy(seen), type(game).view(seen)
    assert emptied(view) > 2 and seen == before


def emptied(value):
    """Empties every container and object inside the value, and counts them."""
    inside = getattr(value, "__dict__", None) or value
    if not isinstance(inside, dict | list | tuple):
        return 0
    count = sum(map(emptied, inside.values() if isinstance(inside, dict) else inside))
    if not isinstance(inside, tuple):
        inside.clear()
    return count + 1


@every_game
def test_the_grammar_and_the_notation_round_trip(name):
    chance = random.Random(1)
    for game, state, decisions, *_ in steps_of(name):
        for player, decision in decisions.items():
            seen = game.observe(state, player)
            grammars = map(legal.grammar, (game.legal_actions(seen), game.guarded_actions(seen)))
            sampled = [sentence(grammar, chance) for grammar in grammars]
            for text in filter(None, [decision.action, *sampled]):
                for reply in text, f"I will.\n**Action:** `{text.swapcase()}`.":
                    assert read_reply(game, seen, reply) == Decision(text)


@every_game
def test_the_choices_to_click_are_legal_and_distinct(name):
    for game, state, decisions, *_ in steps_of(name)[::3]:
        seen = game.observe(state, next(iter(decisions)))
        choices = list(game.choices(seen))
        assert len({choice.picks for choice in choices}) == len(choices) > 0
        assert all(read_reply(game, seen, f"{c.reply} {c.most or ''}").action for c in choices)


@every_game
def test_every_report_renders_and_none_is_much_longer_than_the_busiest(name):
    game = steps_of(name)[0][0]
    busiest = prompts.turn_prompt(
        game, "full", game.busiest(["a", "b", "c"][: len(game.seats) or 3]), []
    )
    for game, state, decisions, *_ in steps_of(name)[::5]:
        for player in decisions:
            seen = game.observe(state, player)
            earlier = list(filter(None, [game.recap(seen, Decision("x"))]))
            assert prompts.turn_prompt(game, "brief", seen, earlier)
            assert len(prompts.turn_prompt(game, "full", seen, [])) < 1.2 * len(busiest)


@every_game
def test_every_baseline_gives_only_valid_replies(name):
    for game, state, decisions, *_ in steps_of(name)[::25]:
        seen = game.observe(state, next(iter(decisions)))
        for bot in game.baselines.values():
            reply, memory = bot.decide(seen, None, Chance(1))
            assert read_reply(game, seen, reply).action and through_json(memory) == memory


@every_game
@pytest.mark.slow
def test_its_warriors_are_stopped_resumed_and_replayed(name, rwars, provider):
    provider.script = lambda call: "nonsense"
    short = "--game", name, "--max-turns", 2, "--model", "openai/m", "--json"
    stopped = rwars("run", *short, "--max-calls", 3, "--out", "out")
    assert stopped.json["status"] == "stopped"
    done = rwars("resume", "out", "--max-calls", 999, "--json")
    assert done.json["status"] == "finished" and len(done.json["players"]) >= 2
    assert all(
        player["invalid"] == player["decisions"] > 0 for player in done.json["players"].values()
    )
    assert rwars("replay", "out", "--json").json == done.json


@every_game
@pytest.mark.slow
def test_it_has_a_suite_for_evaluations_and_comparisons(name, rwars, provider):
    short = "--game", name, "--max-turns", 2, "--model", "openai/m", "--json"
    assert rwars("eval", *short, "-w", "bot:random", "--matches", 2).json["matches"] == 2
    assert rwars("ab", "bot:random", "bot:random", *short, "--max-pairs", 2).json["pairs"] == 2


@every_game
def test_it_has_a_page_in_the_manual(name):
    assert (ROOT / "docs" / f"{name}.md").exists()

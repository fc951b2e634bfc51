"""Checks what a user asked `improve` for, and turns it into a task."""

import re
from dataclasses import replace
from os import fspath

from robotwars_agents.errors import InputError, option
from robotwars_agents.experiment.estimate import Estimator
from robotwars_agents.experiment.identity import as_opponents
from robotwars_agents.experiment.kinds import Gauntlet
from robotwars_agents.experiment.options import ImproveOptions, read_plan, within
from robotwars_agents.experiment.planning import Planner
from robotwars_agents.experiment.spec import Experiment
from robotwars_agents.experiment.suite import load_suite
from robotwars_agents.games import DEFAULT_GAME
from robotwars_agents.games.registry import find_game
from robotwars_agents.improvement.budget import (
    LEAST_PROPOSALS,
    caps_lacking,
    expected_prices,
    scaled,
)
from robotwars_agents.improvement.record import Task
from robotwars_agents.match.plan import Plan
from robotwars_agents.match.players import add_players
from robotwars_agents.models.pool import ModelPool
from robotwars_agents.players.entrant import WarriorEntrant
from robotwars_agents.players.prompts import shipped_prompt
from robotwars_agents.players.specs import Model, Spec, as_list, check_model, parse_spec
from robotwars_agents.players.text_warrior import Personality, document_of
from robotwars_agents.players.warrior_file import Sampling

_UNSAFE = re.compile(r"[^\w-]")  # in a file's name
_DEFAULT_SUITE = "hard"
_MOST_CHARS, _MOST_GROWTH = 2000, 1.5
_EMBEDDED_COACH = Sampling(temperature=0.7, max_tokens=600)


def read_task(
    warrior: Spec, options: ImproveOptions, pool: ModelPool, earlier: Task | None
) -> Task:
    """The task, at the smallest sizes unless its folder has others. No key is needed."""
    asked = parse_spec(warrior)
    if len(asked) > 1 or asked[0].kind != "warrior" or asked[0].what is None:
        raise InputError(f"{warrior!s:.100}: only one warrior file can be improved; name a FILE.md")
    is_default_game = find_game(options.get("game")).name == DEFAULT_GAME
    name = fspath(options.get("suite") or (_DEFAULT_SUITE if is_default_game else ""))
    if (suite := load_suite(name, options.get("game"))).format != Gauntlet.name:
        raise InputError(
            f"{option('suite')}: improve needs opponents and fresh seeds; name a gauntlet"
        )
    plan = read_plan(None, within(suite, options), pool)
    plan = replace(plan, seed=earlier.design.seed) if earlier and plan.seed is None else plan
    planner = Planner(plan, as_list(options.get("against")), earlier.design if earlier else None)
    test = {key: options.get(key) for key in ("margin", "max_pairs")}
    design, plan = planner.comparison(warrior, warrior, suite, None, **test), planner.plan
    original = design.entrants[0].player.model_copy(update={"id": asked[0].id})
    assert original.kind == "warrior"
    design.entrants = [design.entrants[0].model_copy(update={"player": original})]
    rules = plan.rules_texts()[original.edition]
    personality = original.system.removeprefix(rules).strip()
    coach, unseen = _coach(plan, original, options.get("coach"), rules), _unseen_bots(plan, design)
    document = document_of(asked[0].what)
    return Task(
        design=design,
        unseen=[as_opponents(plan, replace(plan, entrants=[bot]).players(), []) for bot in unseen],
        sizes=earlier.sizes if earlier else scaled(1, len(unseen)),
        is_sized=bool(earlier and earlier.is_sized),
        coach=coach,
        file_name=asked[0].what.name
        if document.is_file
        else f"{_UNSAFE.sub('_', original.id)[:50]}.md",
        front_matter=document.head,
        personality=personality,
        rules=rules,
        most_chars=max(_MOST_CHARS, int(_MOST_GROWTH * len(personality))),
    )


def check_can_begin(task: Task, pool: ModelPool) -> None:
    """Raises InputError for anything that would stop it later, such as a missing key."""
    limits = pool.limits
    if not limits.is_capped:
        raise InputError(f"improve needs a cap; give {option('max_cost')} or {option('max_calls')}")
    add_players(pool, task.players)
    prices = [route.prices for each in pool.endpoints.values() for route in each.routes]
    if limits.max_calls is None and all(each and each.is_free for each in prices):
        raise InputError(f"these models are free, so only {option('max_calls')} can cap them")
    # Only a cap that is too small whatever the replies' length can be refused before any is seen.
    shortest = Estimator(pool, reply_tokens=1)
    if not task.is_sized and caps_lacking(expected_prices(task, shortest), limits):
        needed = caps_lacking(expected_prices(task, Estimator(pool, None)), limits)
        raise InputError(
            f"the budget is too small for {LEAST_PROPOSALS} proposals and a confirmation; "
            f"it needs {needed}, or shorter matches"
        )


def _coach(
    plan: Plan, original: WarriorEntrant, model: "Model | None", rules: str
) -> WarriorEntrant:
    """The coach is kept as a warrior is, so that its model is checked and recorded alike."""
    coach, model_from = original, original.model_from
    if model is not None:
        check_model(model, "coach")
        [named] = replace(plan, entrants=[Personality("Coach.")], model=model).players()
        assert named.kind == "warrior"
        coach, model_from = named, option("coach")
    changes = {
        "id": "coach",
        "model_from": model_from,
        "system": shipped_prompt("coach.md", rules=rules),
        "sampling": _EMBEDDED_COACH if coach.constrained else Sampling(),
    }
    return coach.model_copy(update=changes)


def _unseen_bots(plan: Plan, design: Experiment) -> list[str]:
    met = {player.bot for player in design.players if player.kind == "bot"}
    return [f"bot:{name}" for name in plan.game.builtin_bots if name not in met]

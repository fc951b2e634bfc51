"""Checks what a user asked `improve` for, and turns it into a task."""

import re
from dataclasses import replace
from os import fspath

from robotwars_agents.errors import InputError, option
from robotwars_agents.experiment.estimating.estimator import Estimator
from robotwars_agents.experiment.planning.comparison import comparison_on
from robotwars_agents.experiment.planning.experiments import suite_context
from robotwars_agents.experiment.planning.suite import HARD_SUITE, load_suite
from robotwars_agents.experiment.spec import Experiment, as_opponents
from robotwars_agents.games import DEFAULT_GAME
from robotwars_agents.games.registry import find_game
from robotwars_agents.improvement.budget import (
    LEAST_PROPOSALS,
    caps_lacking,
    expected_prices,
    scaled,
)
from robotwars_agents.improvement.record import Task
from robotwars_agents.models.limits import DEFAULT_CAP
from robotwars_agents.models.pool import ModelPool
from robotwars_agents.options import ImproveOptions
from robotwars_agents.players.entrant import EntrantContext, Model, Spec
from robotwars_agents.players.kinds import parse_spec
from robotwars_agents.players.objects import check_model
from robotwars_agents.players.prompted import (
    PromptedEntrant,
    as_prompted,
    models_of,
    prompted_among,
)
from robotwars_agents.players.roster import prepare_all, read_entrants
from robotwars_agents.players.texts.prompts import shipped_prompt
from robotwars_agents.players.texts.text_warrior import Personality, document_of
from robotwars_agents.players.texts.warrior_file import Sampling
from robotwars_agents.players.warrior import WarriorEntrant, is_constrained

_UNSAFE_IN_A_FILE_NAME = re.compile(r"[^\w-]")

# A draft may be as long as the larger of these allows.
_MOST_CHARS = 2000
_MOST_GROWTH = 1.5  # times the original's length
_EMBEDDED_COACH = Sampling(temperature=0.7, max_tokens=600)


def read_task(
    warrior: Spec, options: ImproveOptions, pool: ModelPool, earlier: Task | None
) -> Task:
    """The task, at the smallest sizes unless its folder has others. No key is needed."""
    asked = parse_spec(warrior)
    if len(asked) > 1 or asked[0].kind is not WarriorEntrant or asked[0].what is None:
        raise InputError(f"{warrior!s:.100}: only one warrior file can be improved; name a FILE.md")
    is_default_game = find_game(options.get("game")).name == DEFAULT_GAME
    default_suite = HARD_SUITE if is_default_game else ""
    suite = load_suite(fspath(options.get("suite") or default_suite), options.get("game"))
    if not suite.has_opponents:
        raise InputError(
            f"{option('suite')}: improve needs opponents and fresh seeds; name a gauntlet"
        )
    before = earlier.experiment if earlier else None
    context = suite_context(suite, options, pool, before)
    experiment = comparison_on(suite, warrior, warrior, options, context, before)
    original = as_prompted(experiment.entrants[0].player.model_copy(update={"id": asked[0].id}))
    assert original
    experiment.entrants = [experiment.entrants[0].model_copy(update={"player": original})]
    coach = _coach(context, original, options.get("coach"))
    unseen = _unseen_bots(context, experiment)
    document = document_of(asked[0].what)
    if document.is_file:
        file_name = asked[0].what.name
    else:
        file_name = f"{_UNSAFE_IN_A_FILE_NAME.sub('_', original.id)[:50]}.md"
    return Task(
        experiment=experiment,
        unseen=[as_opponents(read_entrants([bot], context), context, []) for bot in unseen],
        sizes=earlier.sizes if earlier else scaled(1, len(unseen)),
        is_sized=bool(earlier and earlier.is_sized),
        coach=coach,
        file_name=file_name,
        front_matter=document.head,
        personality=original.personality,
        rules=original.rules,
        most_chars=max(_MOST_CHARS, int(_MOST_GROWTH * len(original.personality))),
    )


def check_can_begin(task: Task, pool: ModelPool) -> None:
    """Raises InputError for anything that would stop the task later, such as a missing key."""
    limits = pool.limits
    is_priced = all(map(pool.has_price, models_of(task.players)))
    is_given = limits.max_cost is not None or limits.max_calls is not None
    if not (is_given or (limits.has_default_cap and is_priced)):
        raise InputError(f"improve needs a cap; give {option('max_cost')} or {option('max_calls')}")
    prepare_all(task.players, pool)
    if limits.max_calls is None and all(map(pool.is_free, models_of(task.players))):
        raise InputError(
            f"improve needs a cap, and these models are free; give {option('max_calls')}"
        )
    # Only a cap that is too small whatever the replies' length can be refused before any is seen.
    shortest = Estimator(pool, reply_tokens=1)
    if not task.is_sized and caps_lacking(expected_prices(task, shortest), limits):
        needed = caps_lacking(expected_prices(task, Estimator(pool, None)), limits)
        budget = "the budget" if is_given else f"the default cap of ${DEFAULT_CAP:g}"
        raise InputError(
            f"{budget} is too small for {LEAST_PROPOSALS} proposals and a confirmation; "
            f"it needs {needed}, or shorter matches"
        )


def _coach(
    context: EntrantContext, original: PromptedEntrant, model: "Model | None"
) -> PromptedEntrant:
    """The coach, which is made as a warrior so that its model is checked and recorded alike."""
    if model is None:
        coach = original
        model_from = original.model_from
    else:
        check_model(model, "coach")
        entrants = read_entrants([Personality("Coach.")], replace(context, model=model))
        [coach] = prompted_among(entrants)
        model_from = option("coach")
    changes = {
        "id": "coach",
        "model_from": model_from,
        "system": shipped_prompt("coach.md", rules=original.rules),
        "rules_chars": None,
        "sampling": _EMBEDDED_COACH if is_constrained(coach) else Sampling(),
    }
    return coach.model_copy(update=changes)


def _unseen_bots(context: EntrantContext, experiment: Experiment) -> list[str]:
    met = {player.builtin.name for player in experiment.players if player.builtin}
    return [f"bot:{name}" for name in context.game.baselines if name not in met]

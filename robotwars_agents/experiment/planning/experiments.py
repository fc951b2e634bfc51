"""Checks what a user asked `eval` or `ab` for, and turns it into an Experiment.

A suite supplies whatever the options leave out.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from typing import Any

from pydantic import ValidationError

from robotwars_agents.errors import InputError, option, validation_problems
from robotwars_agents.experiment.differences import differences
from robotwars_agents.experiment.planning.baseline import attach_baseline
from robotwars_agents.experiment.planning.options import (
    CompareOptions,
    EvaluateOptions,
    MatchOptions,
    out_of,
    path_of,
    read_context,
    with_bots,
)
from robotwars_agents.experiment.planning.replacing import (
    check_replacement,
    ranked_entrants,
    take_over,
    uncounted,
    with_newcomers,
)
from robotwars_agents.experiment.planning.suite import Suite
from robotwars_agents.experiment.planning.suite_choice import comparison_suite, evaluation_suite
from robotwars_agents.experiment.schedule import neutral_names
from robotwars_agents.experiment.spec import (
    Experiment,
    Gates,
    KeyedEntrant,
    as_opponents,
    keyed,
    stored_experiment,
)
from robotwars_agents.files.text import counted
from robotwars_agents.games import GameSettings
from robotwars_agents.games.registry import check_player_count, find_game, load_game, recorded_game
from robotwars_agents.match.setup import new_conditions
from robotwars_agents.match.spending import spent_in
from robotwars_agents.models.limits import Spend
from robotwars_agents.models.pool import ModelPool
from robotwars_agents.players.agents.entrant import names_by_file
from robotwars_agents.players.entrant import Entrant, EntrantContext, Entrants, Model, Spec, Specs
from robotwars_agents.players.grid import MODEL, WARRIOR, Grid
from robotwars_agents.players.kinds import as_list
from robotwars_agents.players.prompted import prompted_among
from robotwars_agents.players.roster import read_entrants
from robotwars_agents.players.texts.prompts import Edition, rules_text
from robotwars_agents.players.warrior import is_constrained

_MAX_PAIRS = 300
_WHO_IS_MET = {
    "puzzles": "each puzzle has its own",
    "tournament": "the entrants meet each other",
    "ladder": "an entrant meets the levels nearest to its own",
}
_FIXED_BY_THE_FOLDER = (
    *("suite", "settings", "seed", "reask", "matches", "against", "fail_under"),
    *("baseline", "require", "margin", *GameSettings.__annotations__),
)


def read_evaluation(entrants: Entrants, options: EvaluateOptions, pool: ModelPool) -> Experiment:
    """The experiment that scores these entrants, or that adds them to the one in `out`."""
    earlier, out = stored_experiment(out_of(options)), out_of(options)
    if options.get("add"):
        return _read_addition(entrants, options, pool, earlier)
    suite = evaluation_suite(options, earlier)
    grid, model = _read_grid(suite, options)
    context = suite_context(suite, options | {"model": model}, pool, earlier)
    entered = keyed(read_entrants(with_bots(entrants, options), context, grid), context)
    if suite.format == "tournament" and len(entered) < 2:
        raise InputError(f"{option('entrants')}: too few entrants for a tournament; add one")
    gates, matches = suite.gates.model_dump(), options.get("matches")
    if options.get("fail_under") is not None:
        gates["min_score"] = options["fail_under"]
    experiment = _experiment(
        context,
        options,
        earlier,
        suite=suite.name,
        kind="gauntlet" if suite.has_opponents else suite.format,
        is_ladder=suite.format == "ladder",
        seed=suite.seed if options.get("seed") is None else options["seed"],
        matches=suite.matches_in(context.game) if matches is None else matches,
        entrants=entered,
        opponents=_opponents(suite, options.get("against"), context, entered),
        puzzles=suite.checked_puzzles,
        seats=min(suite.seats or context.game.min_players, max(2, len(entered))),
        gates=gates,
        overrides_models=model is not None or bool(grid.models),
    )
    if experiment.is_ladder and (gates["min_score"] is not None or options.get("baseline")):
        raise InputError(
            "on a ladder each entrant meets rungs near its own level, so a score can meet no gate "
            f"or baseline; use a gauntlet, with {option('against', 'bot:level-5')} for example"
        )
    _check_grid(grid, entered, context)
    experiment.notes += _evaluation_notes(experiment, options, context, grid)
    if earlier and out:
        check_replacement(experiment, earlier, out)
        calls, cost = options.get("max_calls") is not None, options.get("max_cost") is not None
        experiment.uncounted = uncounted(earlier, Spend(), calls=calls, cost=cost)
    attach_baseline(experiment, path_of(options.get("baseline")), out)
    return experiment


def read_comparison(a: Spec, b: Spec, options: CompareOptions, pool: ModelPool) -> Experiment:
    """The experiment that compares A and B. Without a seed, it keeps the one that `out` has."""
    earlier = stored_experiment(out_of(options))
    suite = comparison_suite(options, earlier)
    return comparison_on(
        suite, a, b, options, suite_context(suite, options, pool, earlier), earlier
    )


def comparison_on(
    suite: Suite,
    a: Spec,
    b: Spec,
    options: Mapping[str, Any],
    context: EntrantContext,
    earlier: Experiment | None,
) -> Experiment:
    """The same, on a suite that has been read."""
    if suite.format == "tournament":
        raise InputError(
            f"{option('suite')}: a tournament has no opponents to compare A and B against; "
            "name a gauntlet, such as hard"
        )
    if rules_b := path_of(options.get("rules_b")):
        rules_text(context.game, rules_b)
    contexts = context, replace(context, rules_file=rules_b, fixed_rules={}) if rules_b else context
    sides, notes = list(map(_only_entrant, (a, b), contexts)), []
    held = [is_constrained(each) for each in prompted_among(sides)]
    if len(set(held)) > 1:
        edition = context.edition or "brief"
        sides = list(map(_only_entrant, (a, b), (replace(c, edition=edition) for c in contexts)))
        notes.append(
            f"Only {'A' if held[0] else 'B'} is held to a grammar and given a lead-in, so only it "
            f"cannot reply invalidly. Both get the {edition} prompt."
        )
    if suite.gates != Gates():
        notes.append("The suite's gates are for an evaluation, and are not checked here.")
    if suite.model or suite.vary:
        notes.append("The suite's model and vary are for an evaluation, and are not used here.")
    if rules_b and not sides[1].reads_prompts:
        raise InputError(f"{option('rules_b')}: B is a bot, and reads no rules; leave it out")
    specs = [spec if isinstance(spec, str) else "" for spec in (a, b)]
    names = names_by_file(specs)
    labelled = [
        side.model_copy(update={"id": f"{letter}: {names.get(spec, side.id)}"})
        for letter, spec, side in zip("AB", specs, sides, strict=True)
    ]
    seed, most = options.get("seed"), options.get("max_pairs")
    return _experiment(
        context,
        options,
        earlier,
        suite=suite.name,
        kind="ab-puzzles" if suite.puzzles else "ab",
        is_ladder=suite.format == "ladder",
        seed=earlier.seed if earlier and seed is None else seed,
        matches=(len(suite.puzzles) or _MAX_PAIRS) if most is None else most,
        entrants=keyed(labelled, context),
        opponents=_opponents(suite, options.get("against"), context, []),
        puzzles=suite.checked_puzzles,
        differences=differences(*sides),
        fail_if_worse=options.get("fail_if_worse") or False,
        waits_out_luck=True,
        notes=notes,
    )


def suite_context(
    suite: Suite, options: MatchOptions, pool: ModelPool, earlier: Experiment | None
) -> EntrantContext:
    """What entrants are read with: the options, and the suite's game, settings and prompts."""
    settings = {**suite.settings, **options.get("settings", {})}
    own: MatchOptions = {"game": options.get("game") or suite.game, "settings": settings}
    context = read_context(options | own, pool, earlier)
    game = context.game
    if suite.puzzles and game.settings != load_game(type(game), suite.settings).settings:
        raise InputError("a puzzle's answers hold only for its own settings; leave yours out")
    edition: Edition | None = "full" if suite.full_prompt else None
    return replace(context, edition=edition, is_guarded=not suite.puzzles)


def _experiment(
    context: EntrantContext,
    options: Mapping[str, Any],
    earlier: Experiment | None,
    seed: int | None,
    **fields: Any,
) -> Experiment:
    game = context.game
    conditions = new_conditions(game, context.pool, seed, context.reask)
    fields |= {key: options[key] for key in ("margin", "require") if options.get(key) is not None}
    if game.expert and game.expert.luck:
        fields["value_function"] = game.expert.name
    try:
        experiment = Experiment(**conditions.model_dump(), **fields, has_older_agent_keys=False)
    except ValidationError as error:
        (field, *_), clause = validation_problems(error)[0]
        most = "max_pairs" if "differences" in fields else "matches"
        name = {"gates": "fail_under", "matches": most}.get(field, field)
        raise InputError(f"{option(name)} {clause}") from None
    if any(player.is_person for player in experiment.players):
        raise InputError("human: a person plays one match at a time, and cannot be evaluated")
    if 0 < (puzzles := len(experiment.puzzles)) < experiment.matches:
        experiment.matches, verb = puzzles, "is" if puzzles == 1 else "are"
        experiment.notes.append(f"There {verb} only {counted(puzzles, 'puzzle')} to ask.")
    for count in {1 + len(line_up) for line_up in experiment.opponents} or {experiment.seats}:
        check_player_count(game, count)
        game.start(neutral_names(count), 0)  # It raises if they do not fit the board.
    if earlier and earlier.game == experiment.game:
        take_over(experiment, earlier)
    experiment.notes += _unheard_talk(experiment)
    return experiment


def _unheard_talk(experiment: Experiment) -> list[str]:
    """Talk against bots would seem to be worth nothing."""
    talkers = [each.player.id for each in experiment.entrants if each.player.talk_limit]
    rivals = [each.player for line_up in experiment.opponents for each in line_up]
    if not (talkers and rivals) or any(rival.hears for rival in rivals):
        return []
    return [
        f"{', '.join(talkers):.200} may talk, but the opponents are all bots, which hear nothing. "
        f"To learn what talk is worth, name a warrior with {option('against')}."
    ]


def _evaluation_notes(
    experiment: Experiment, options: EvaluateOptions, context: EntrantContext, grid: Grid
) -> Iterator[str]:
    prompted = prompted_among(each.player for each in experiment.entrants)
    if len(set(map(is_constrained, prompted))) > 1:
        brief = "" if context.edition else " and the brief prompt"
        yield f"Only the embedded models get a grammar{brief}."
    if grid.models and len(prompted_among(experiment.players)) > len(prompted):
        yield "The opponents are not in the grid, and play on their own models."
    if experiment.puzzles and options.get("seed") is not None:
        yield f"{option('seed')} changes nothing: each puzzle has its own seed."
    if experiment.matches < len(experiment.opponents) and not experiment.is_ladder:
        met = f"the first {experiment.matches} of the {len(experiment.opponents)} opponents"
        yield f"Each entrant meets only {met}; raise {option('matches')}."


def _opponents(
    suite: Suite, against: Entrants, context: EntrantContext, entrants: list[KeyedEntrant]
) -> list[list[KeyedEntrant]]:
    def read(specs: "Specs") -> list[KeyedEntrant]:
        return as_opponents(read_entrants(specs, context), context, entrants)

    named, rivals = as_list(against), suite.rivals_in(context.game)
    if named and suite.format != "gauntlet":
        who = _WHO_IS_MET[suite.format]
        raise InputError(f"{option('against')}: only a gauntlet has opponents; here {who}")
    if not suite.has_opponents:
        return []
    if named:
        return [[opponent] * rivals for opponent in read(named)]
    return [read([f"bot:{bot}" for bot in line_up]) for line_up in suite.line_ups(context.game)]


def _only_entrant(spec: Spec, context: EntrantContext) -> Entrant:
    if len(entrants := read_entrants([spec], context)) != 1:
        raise InputError(f"{spec}: holds {len(entrants)} warriors; name one of its files")
    return entrants[0]


def _read_grid(
    suite: Suite, options: EvaluateOptions, named: Collection[str] = ()
) -> "tuple[Grid, Model | None]":
    """A sweep's grid, and any model that is given alone. That is no factor, unless `named`."""
    given: Any = suite.model if options.get("model") is None else options["model"]
    models = list(given) if isinstance(given, list | tuple) else [given]
    if not isinstance(vary := options.get("vary") or {}, Mapping):
        raise InputError("vary should be a dict of lists, such as {'temperature': [0, 1]}")
    if len(models) > 1 or MODEL in named:
        return Grid(models, {**suite.vary, **vary}, named), None
    return Grid((), {**suite.vary, **vary}, named), next(iter(models), None)


def _check_grid(grid: Grid, entrants: list[KeyedEntrant], context: EntrantContext) -> None:
    """Refuses a sweep that would pay for the same player twice, or that has no warrior to vary."""
    in_grid = prompted_among(each.player for each in entrants)
    if (grid.models or grid.values) and not in_grid:
        raise InputError("a sweep varies warriors, and none is entered")
    first: dict[tuple[str, str], str] = {}
    for player in (each for each in in_grid if each.factors):
        [alone] = keyed([player], context)
        twin = first.setdefault((player.factors[WARRIOR], alone.key), player.id)
        if twin != player.id:
            raise InputError(
                f"{option('vary')}: {twin} and {player.id} would be sent the same; "
                "vary only what the warrior and its model use"
            )


def _read_addition(
    entrants: Entrants, options: EvaluateOptions, pool: ModelPool, earlier: Experiment | None
) -> Experiment:
    out = out_of(options)
    if not (out and earlier and (entrants or options.get("bots"))) or earlier.stops_at_verdict:
        raise InputError(
            f"{option('add')} needs an entrant, and an evaluation's folder as {option('out')}"
        )
    if fixed := [key for key in _FIXED_BY_THE_FOLDER if options.get(key) not in (None, {})]:
        raise InputError(f"{option('add')} keeps the folder's {fixed[0]}; leave that out")
    if options.get("game") and find_game(options["game"]).name != earlier.game:
        raise InputError(f"{option('add')} keeps the folder's game, which is {earlier.game}")
    earlier.require_same_game()
    kept = ranked_entrants(earlier, out)
    if not kept:
        raise InputError(f"{option('add')}: that evaluation is not finished; resume it first")
    suite = Suite(game=earlier.game, settings=earlier.settings)
    grid, model = _read_grid(suite, options, named=_varied_factors(earlier))
    own: MatchOptions = {"game": recorded_game(earlier.game, earlier.game_source), "model": model}
    there = prompted_among(each.player for each in kept)
    is_full = earlier.puzzles and all(each.edition == "full" for each in there)
    context = replace(
        suite_context(suite, options | own, pool, earlier),
        edition="full" if is_full else None,
        is_guarded=not earlier.puzzles,
        folder_models=list(dict.fromkeys(each.model for each in there)),
        overrides_models=earlier.overrides_models,
    )
    if not all(each.system.startswith(context.rules[each.edition]) for each in there):
        raise InputError(f"the entrants there read other rules; give the same {option('rules')}")
    newcomers = keyed(read_entrants(with_bots(entrants, options), context, grid), context)
    _check_grid(grid, newcomers, context)
    experiment = with_newcomers(earlier, kept, newcomers, pool)
    if {each.key for each in experiment.entrants} - {each.key for each in earlier.entrants}:
        # A cap that is given for a newcomer counts only its calls. One that the folder has stays.
        calls = options.get("max_calls") is not None or earlier.limits.max_calls is None
        cost = options.get("max_cost") is not None or earlier.limits.max_cost is None
        experiment.uncounted = uncounted(earlier, spent_in(out), calls=calls, cost=cost)
    return experiment


def _varied_factors(experiment: Experiment) -> set[str]:
    levels: dict[str, set[str]] = defaultdict(set)
    for each in prompted_among(entrant.player for entrant in experiment.entrants):
        for factor, level in each.factors.items():
            levels[factor].add(level)
    return {factor for factor in levels if len(levels[factor]) > 1}

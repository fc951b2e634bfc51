"""Turns what a user asked `ab` for into an Experiment. A suite supplies what was left out."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from robotwars_agents.errors import InputError, option
from robotwars_agents.experiment.differences import differences
from robotwars_agents.experiment.planning.experiments import (
    make_playable,
    naming_options,
    read_opponents,
    shared_fields,
    suite_context,
)
from robotwars_agents.experiment.planning.options import out_of, path_of
from robotwars_agents.experiment.planning.suite import Suite
from robotwars_agents.experiment.planning.suite_choice import comparison_suite
from robotwars_agents.experiment.spec import (
    Experiment,
    Gates,
    keyed,
    stored_experiment,
)
from robotwars_agents.files.text import printable
from robotwars_agents.models.pool import ModelPool
from robotwars_agents.options import CompareOptions
from robotwars_agents.players.agents.entrant import names_by_file
from robotwars_agents.players.entrant import Entrant, EntrantContext, Spec
from robotwars_agents.players.grid import short_name
from robotwars_agents.players.kinds import parse_spec
from robotwars_agents.players.prompted import as_prompted, prompted_among
from robotwars_agents.players.roster import read_entrants
from robotwars_agents.players.texts.prompts import rules_text
from robotwars_agents.players.warrior import is_constrained

_MAX_PAIRS = 300


def read_comparison(a: Spec, b: Spec, options: CompareOptions, pool: ModelPool) -> Experiment:
    """The experiment that compares A and B. Without a seed, it keeps the one that `out` has."""
    earlier = stored_experiment(out_of(options))
    suite = comparison_suite(options, earlier)
    context = suite_context(suite, options, pool, earlier)
    return comparison_on(suite, a, b, options, context, earlier)


def comparison_on(
    suite: Suite,
    a: Spec,
    b: Spec,
    options: Mapping[str, Any],
    context: EntrantContext,
    earlier: Experiment | None,
) -> Experiment:
    """The experiment that compares A and B on a suite that has already been read."""
    if suite.format == "tournament":
        raise InputError(
            f"{option('suite')}: a tournament has no opponents to compare A and B against; "
            "name a gauntlet, such as hard"
        )
    rules_b = path_of(options.get("rules_b"))
    sides, notes = _read_sides(a, b, context, rules_b)
    if suite.gates != Gates():
        notes.append("The suite's gates are for an evaluation, and are not checked here.")
    if suite.model or suite.vary:
        notes.append("The suite's model and vary are for an evaluation, and are not used here.")
    if rules_b and not sides[1].reads_prompts:
        raise InputError(f"{option('rules_b')}: B is a bot, and reads no rules; leave it out")
    labelled = _labelled(a, b, sides)
    seed = options.get("seed")
    if seed is None and earlier:
        seed = earlier.seed
    max_pairs = options.get("max_pairs")
    if max_pairs is None:
        max_pairs = len(suite.puzzles) or _MAX_PAIRS
    opponents = read_opponents(suite, options.get("against"), context, [])
    with naming_options(matches="max_pairs"):
        experiment = Experiment(
            **shared_fields(suite, options, context, seed),
            kind="ab-puzzles" if suite.puzzles else "ab",
            matches=max_pairs,
            entrants=keyed(labelled, context),
            opponents=opponents,
            differences=differences(*sides),
            fail_if_worse=options.get("fail_if_worse") or False,
            waits_out_luck=True,
            notes=notes,
        )
    make_playable(experiment, context.game, earlier)
    return experiment


def _read_sides(
    a: Spec, b: Spec, context: EntrantContext, rules_b: Path | None
) -> tuple[list[Entrant], list[str]]:
    """A and B as entrants, and a note if only one of them is held to a grammar."""
    context_b = context
    if rules_b:
        rules_text(context.game, rules_b)  # This refuses a bad file.
        context_b = replace(context, rules_file=rules_b, fixed_rules={})
    sides = [_only_entrant(a, context), _only_entrant(b, context_b)]
    has_grammar = [is_constrained(each) for each in prompted_among(sides)]
    if len(set(has_grammar)) <= 1:
        return sides, []
    edition = context.edition or "brief"
    sides = [
        _only_entrant(a, replace(context, edition=edition)),
        _only_entrant(b, replace(context_b, edition=edition)),
    ]
    note = (
        f"Only {'A' if has_grammar[0] else 'B'} is held to a grammar and given a lead-in, "
        f"so only the other side can give an invalid reply. Both get the {edition} prompt."
    )
    return sides, [note]


def _labelled(a: Spec, b: Spec, sides: list[Entrant]) -> list[Entrant]:
    """Copies of the two sides, named "A: ..." and "B: ..."."""
    specs = [spec if isinstance(spec, str) else "" for spec in (a, b)]
    by_file = names_by_file(specs)
    names = [by_file.get(spec, side.id) for spec, side in zip(specs, sides, strict=True)]
    if names[0] == names[1]:
        names = _names_by_difference(a, b, sides) or names
    return [
        side.model_copy(update={"id": f"{letter}: {printable(name)}"})
        for letter, name, side in zip("AB", names, sides, strict=True)
    ]


def _names_by_difference(a: Spec, b: Spec, sides: list[Entrant]) -> list[str] | None:
    """Names for two sides that share one: their models if only those differ, or their folders."""
    first, second = map(as_prompted, sides)
    by_model = None
    if first and second:
        models = [first.model, second.model]
        by_file = names_by_file(models)
        labels = [by_file.get(model, short_name(model)) for model in models]
        if labels[0] != labels[1]:
            by_model = labels
        if by_model and first.personality == second.personality:
            return by_model
    return _names_by_folder(a, b, sides[0].id) or by_model


def _names_by_folder(a: Spec, b: Spec, name: str) -> list[str] | None:
    """Names such as "old/mine" and "new/mine", if the sides are files in different folders."""
    files = [parse_spec(spec)[0].what for spec in (a, b)]
    if not all(isinstance(file, Path) for file in files):
        return None
    folders = [file.resolve().parent.parts for file in files]
    for in_a, in_b in zip(reversed(folders[0]), reversed(folders[1]), strict=False):
        if in_a != in_b:
            return [f"{in_a}/{name}", f"{in_b}/{name}"]
    return None


def _only_entrant(spec: Spec, context: EntrantContext) -> Entrant:
    entrants = read_entrants([spec], context)
    if len(entrants) != 1:
        raise InputError(f"{spec}: holds {len(entrants)} warriors; name one of its files")
    return entrants[0]

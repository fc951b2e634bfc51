"""Checks what a user asked for and turns it into a design."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from robotwars_agents.errors import InputError, option, validation_problems
from robotwars_agents.experiment.differences import differences
from robotwars_agents.experiment.identity import as_opponents, keyed
from robotwars_agents.experiment.kinds import COMPARISONS, SUITE_FORMATS, Gauntlet
from robotwars_agents.experiment.replacing import REPLACES
from robotwars_agents.experiment.schedule import neutral_names
from robotwars_agents.experiment.spec import SCHEDULE_VERSION, Experiment, Gates, KeyedEntrant
from robotwars_agents.experiment.suite import Suite
from robotwars_agents.files.text import counted
from robotwars_agents.games.protocol import Game
from robotwars_agents.games.registry import check_player_count, load_game
from robotwars_agents.match.plan import Plan
from robotwars_agents.match.players import update_routes
from robotwars_agents.players.entrant import Entrant
from robotwars_agents.players.grid import WARRIOR, Grid
from robotwars_agents.players.prompts import Edition
from robotwars_agents.players.roster import FolderModels
from robotwars_agents.players.specs import Spec, Specs

_MAX_PAIRS = 300


@dataclass
class Planner:
    """Makes designs from a plan. `against` replaces the usual opponents."""

    plan: Plan
    against: "Specs | None" = None
    earlier: Experiment | None = None  # what the folder already holds

    def __post_init__(self) -> None:
        if self.earlier:
            self.plan = self.plan.continuing(self.earlier, self.earlier.players)

    def evaluation(
        self, suite: Suite, matches: int | None = None, fail_under: float | None = None, **test: Any
    ) -> Experiment:
        """The suite's design, with any of these options in place of its own."""
        plan, kind = self._plan_for(suite), SUITE_FORMATS[suite.format]
        entrants = keyed(plan, plan.players())
        if len(entrants) < kind.least_entrants:
            raise InputError(f"{option('entrants')}: too few entrants for a {kind.name}; add one")
        gates = suite.gates.model_dump() | ({} if fail_under is None else {"min_score": fail_under})
        mixed = len({e.player.constrained for e in entrants if e.player.kind == "warrior"}) > 1
        brief = "" if plan.edition else " and the brief prompt"
        design = self._design(
            {"gates": "fail_under"},
            kind=kind.name,
            seed=suite.seed if plan.seed is None else plan.seed,
            matches=(suite.matches or len(suite.puzzles)) if matches is None else matches,
            entrants=entrants,
            opponents=self._opponents(suite, entrants),
            puzzles=suite.checked_puzzles,
            seats=min(suite.seats or plan.game.min_players, max(2, len(entrants))),
            gates=gates,
            overrides_models=plan.model is not None or bool(plan.grid.models),
            **{key: value for key, value in test.items() if value is not None},
            notes=[f"Only the embedded models get a grammar{brief}."] * mixed,
        )
        _check_grid(plan, entrants)
        if plan.grid.models and any(
            r.player.kind == "warrior" for line in design.opponents for r in line
        ):
            design.notes.append("The opponents are not in the grid, and play on their own models.")
        if design.puzzles and plan.seed is not None:
            design.notes.append(f"{option('seed')} changes nothing: each puzzle has its own seed.")
        if design.matches < len(design.opponents):
            met = f"the first {design.matches} of the {len(design.opponents)} opponents"
            design.notes.append(f"Each entrant meets only {met}; raise {option('matches')}.")
        return design

    def addition(self, earlier: Experiment, ranked: list[str]) -> Experiment:
        """The folder's design, with the plan's entrants after those that it has `ranked`."""
        kept = [each for each in earlier.entrants if each.player.id in ranked]
        warriors = [each.player for each in kept if each.player.kind == "warrior"]
        is_full = earlier.puzzles and all(warrior.edition == "full" for warrior in warriors)
        models = list(dict.fromkeys(warrior.model for warrior in warriors))
        plan = replace(
            self.plan,
            edition="full" if is_full else None,
            with_guard=not earlier.puzzles,
            folder_models=FolderModels(models, earlier.overrides_models),
        )
        update_routes(earlier.players, plan.pool.models_file)
        rules = plan.rules_texts()
        if not all(warrior.system.startswith(rules[warrior.edition]) for warrior in warriors):
            raise InputError(
                f"the entrants there read other rules; give the same {option('rules')}"
            )
        newcomers = keyed(plan, plan.players())
        _check_grid(plan, newcomers)
        new = [each for each in newcomers if _is_new(each, kept, earlier)]
        design = earlier.model_copy(update={"limits": plan.pool.limits, "entrants": kept + new})
        design.notes = [note for note in earlier.notes if not note.startswith(REPLACES)]
        for name in {e.player.id for e in earlier.entrants} - {
            e.player.id for e in design.entrants
        }:
            plan.pool.warn(f"{name} is left out, since adding it was never finished")
        return design

    def comparison(
        self, a: Spec, b: Spec, suite: Suite | None = None, rules_b: Path | None = None, **test: Any
    ) -> Experiment:
        """The design of an A/B test. `test` may give `max_pairs`, `margin` and its gates."""
        suite = suite or Suite()
        if not (kind := COMPARISONS.get(suite.format)):
            raise InputError(
                f"{option('suite')}: a {suite.format} has no opponents to compare A and B against; "
                "name a gauntlet, such as hard"
            )
        test = {key: value for key, value in test.items() if value is not None}
        plans = [replace(self._plan_for(suite), entrants=[side]) for side in (a, b)]
        plans[1] = replace(plans[1], rules=rules_b or self.plan.rules)
        sides, notes = [_only_entrant(plan) for plan in plans], []
        if len({side.constrained for side in sides if side.kind == "warrior"}) > 1:
            edition = plans[0].edition or "brief"
            sides = [_only_entrant(replace(plan, edition=edition)) for plan in plans]
            held = "A" if getattr(sides[0], "constrained", False) else "B"
            notes.append(
                f"Only {held} is held to a grammar and given a lead-in, so only it cannot reply "
                f"invalidly. Both get the {edition} prompt."
            )
        if suite.gates != Gates():
            notes.append("The suite's gates are for an evaluation, and are not checked here.")
        if suite.model or suite.vary:
            notes.append("The suite's model and vary are for an evaluation, and are not used here.")
        if rules_b and sides[1].kind != "warrior":
            raise InputError(f"{option('rules_b')}: B is a bot, and reads no rules; leave it out")
        labelled = [
            s.model_copy(update={"id": f"{x}: {s.id}"}) for x, s in zip("AB", sides, strict=True)
        ]
        return self._design(
            {"matches": "max_pairs"},
            kind=kind.name,
            entrants=keyed(self.plan, labelled),
            opponents=self._opponents(suite, []),
            puzzles=suite.checked_puzzles,
            differences=differences(sides[0], sides[1], *(plan.rules_texts() for plan in plans)),
            notes=notes,
            matches=test.pop("max_pairs", len(suite.puzzles) or _MAX_PAIRS),
            **test,
        )

    def _plan_for(self, suite: Suite) -> Plan:
        game = self.plan.game
        if suite.puzzles and game.settings != load_game(type(game), suite.settings).settings:
            raise InputError("a puzzle's answers hold only for its own settings; leave yours out")
        edition: Edition | None = "full" if suite.full_prompt else None
        return replace(self.plan, edition=edition, with_guard=not suite.puzzles)

    def _opponents(self, suite: Suite, entrants: list[KeyedEntrant]) -> list[list[KeyedEntrant]]:
        def read(specs: "Specs") -> list[KeyedEntrant]:
            plan = replace(self._plan_for(suite), entrants=specs, grid=Grid())
            return as_opponents(plan, plan.players(), entrants)

        if suite.format != Gauntlet.name:
            if self.against:
                who = "each puzzle has its own" if suite.puzzles else "the entrants meet each other"
                raise InputError(f"{option('against')}: only a gauntlet has opponents; here {who}")
            return []
        rivals = self.plan.game.min_players - 1
        if self.against:
            return [[opponent] * rivals for opponent in read(self.against)]
        defaults = [[name] for name, bot in self.plan.game.builtin_bots.items() if bot.is_default]
        line_ups = (
            bots * rivals if len(bots) == 1 else bots for bots in suite.opponents or defaults
        )
        return [read([f"bot:{bot}" for bot in line_up]) for line_up in line_ups]

    def _design(self, option_names: dict[str, str], **fields: Any) -> Experiment:
        try:
            design = Experiment(
                **self.plan.conditions().model_dump(exclude={"format"}) | fields,
                schedule_version=SCHEDULE_VERSION,
            )
        except ValidationError as error:
            (field, *_), clause = validation_problems(error)[0]
            raise InputError(f"{option(option_names.get(field, field))} {clause}") from None
        if any(player.kind == "human" for player in design.players):
            raise InputError("human: a person plays one match at a time, and cannot be evaluated")
        if 0 < len(design.puzzles) < design.matches:
            design.matches = len(design.puzzles)
            only = (
                f"{'is' if design.matches == 1 else 'are'} only {counted(design.matches, 'puzzle')}"
            )
            design.notes.append(f"There {only} to ask.")
        for count in {1 + len(line_up) for line_up in design.opponents} or {design.seats}:
            check_player_count(self.plan.game, count)
            self.plan.game.start(neutral_names(count), 0)  # It raises if they do not fit the board.
        return _continuing(design, self.earlier)


def _continuing(design: Experiment, earlier: Experiment | None) -> Experiment:
    """The design under the versions of the one that its folder holds, so that its matches count."""
    if not earlier or earlier.game != design.game:
        return design
    names = {
        "game_version": "rules",
        "grammar_version": "reply grammar",
        "prompt_version": "prompts",
    }
    newest = {**design.model_dump(include=set(names)), "prompt_version": Game.prompt_version}
    older = {key: getattr(earlier, key) for key in [*names, "schedule_version"]}
    notes = [
        f"This folder keeps version {older[key]} of the {what}; "
        f"a new one gets version {newest[key]}."
        for key, what in names.items()
        if older[key] != newest[key]
    ]
    if earlier.game_source != design.game_source:
        notes.append("The game's source has changed, so no earlier match in this folder counts.")
    return design.model_copy(update=older | {"notes": design.notes + notes})


def _is_new(newcomer: KeyedEntrant, there: list[KeyedEntrant], design: Experiment) -> bool:
    """Raises InputError if it cannot join these entrants."""
    name = newcomer.player.id
    for other in there:
        if (other.player.id, other.key) == (name, newcomer.key):
            return False
        if other.player.id == name:
            raise InputError(f"{name}: another entrant there has that name; rename the file")
        if other.key == newcomer.key:
            raise InputError(f"{name}: is already there, as {other.player.id}")
    if design.require:
        raise InputError(f"{name}: is not in the baseline that this folder's gate requires")
    return True


def _check_grid(plan: Plan, entrants: list[KeyedEntrant]) -> None:
    """Refuses a sweep that would pay for the same player twice, or that has no warrior to vary."""
    in_grid = [each.player for each in entrants if each.player.kind == "warrior"]
    if (plan.grid.models or plan.grid.values) and not in_grid:
        raise InputError("a sweep varies warriors, and none is entered")
    first: dict[tuple[str, str], str] = {}
    for player in (each for each in in_grid if each.factors):
        twin = first.setdefault((player.factors[WARRIOR], keyed(plan, [player])[0].key), player.id)
        if twin != player.id:
            raise InputError(
                f"{option('vary')}: {twin} and {player.id} would be sent the same; "
                "vary only what the warrior and its model use"
            )


def _only_entrant(plan: Plan) -> Entrant:
    if len(players := plan.players()) != 1:
        [spec] = plan.entrants or ()
        raise InputError(f"{spec}: holds {len(players)} warriors; name one of its files")
    return players[0]

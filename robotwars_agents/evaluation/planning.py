"""Checks what a user asked for and turns it into a design."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from robotwars_agents.errors import InputError, Warn, complaints
from robotwars_agents.evaluation.contestants import as_opponents, keyed
from robotwars_agents.evaluation.design import MARGIN, MAX_PAIRS, Contestant, Design, stored_design
from robotwars_agents.evaluation.differences import differences
from robotwars_agents.evaluation.suite import Suite
from robotwars_agents.match.setup import Plan, release
from robotwars_agents.models.limits import Limits
from robotwars_agents.pilots.entrant import Entrant
from robotwars_agents.pilots.specs import Spec, Specs
from robotwars_agents.prompting.prompts import rules_text


@dataclass(frozen=True)
class Planner:
    plan: Plan
    limits: Limits
    against: "Specs | None"
    warn: Warn

    def evaluation(self, suite: Suite, matches: int | None, fail_under: float | None) -> Design:
        plan = self.plan
        entrants = keyed(plan, plan.players(self.warn))
        if len(entrants) < (2 if suite.format == "tournament" else 1):
            raise InputError(f"--warriors: too few entrants for a {suite.format}; add one with -w")
        if suite.format == "tournament" and self.against:
            raise InputError("--against: in a tournament the entrants meet only each other")
        gates = suite.gates.model_dump() | ({} if fail_under is None else {"min_score": fail_under})
        warriors = [e.player for e in entrants if e.player.kind == "warrior"]
        mixed = len({warrior.constrained for warrior in warriors}) > 1
        design = self._design(
            {"matches": "--matches", "gates": "--fail-under"},
            kind=suite.format,
            seed=suite.seed if plan.seed is None else plan.chosen_seed(),
            matches=suite.matches if matches is None else matches,
            entrants=entrants,
            opponents=self._opponents(suite.opponents, entrants)
            if suite.format == "gauntlet"
            else [],
            seats=min(suite.seats, max(2, len(entrants))),
            gates=gates,
            notes=["Only the embedded models get a grammar and the brief report."] * mixed,
        )
        if design.matches < len(design.opponents):
            met = f"{design.matches} of the {len(design.opponents)} opponents"
            design.notes.append(f"Each entrant meets only the first {met}; raise --matches.")
        return design

    def comparison(
        self,
        a: "Spec",
        b: "Spec",
        rules_b: Path | None,
        out: Path | None,
        max_pairs: int | None,
        margin: float | None,
        fail_if_worse: bool,
    ) -> Design:
        plans = [replace(self.plan, entrants=[a]), replace(self.plan, entrants=[b])]
        plans[1] = replace(plans[1], rules=rules_b or self.plan.rules)
        sides, notes = [self._one(plan) for plan in plans], []
        if len({side.constrained for side in sides if side.kind == "warrior"}) > 1:
            sides = [self._one(replace(plan, brief=True)) for plan in plans]
            held = "A" if getattr(sides[0], "constrained", False) else "B"
            notes.append(
                f"Only {held} is held to a grammar and given a lead-in, so only it cannot reply "
                "invalidly. Both get the brief report."
            )
        if rules_b and sides[1].kind != "warrior":
            raise InputError("--rules-b: B is a bot, and reads no rules; leave the flag out")
        changes = differences(sides[0], sides[1], *(rules_text(p.game, p.rules) for p in plans))
        labelled = [
            s.model_copy(update={"id": f"{x}: {s.id}"}) for x, s in zip("AB", sides, strict=True)
        ]
        earlier = stored_design(out) if self.plan.seed is None else None
        return self._design(
            {"matches": "--max-pairs", "margin": "--margin"},
            kind="ab",
            seed=earlier.seed if earlier else self.plan.chosen_seed(),
            entrants=keyed(self.plan, labelled),
            opponents=self._opponents([], []),
            differences=changes,
            notes=notes,
            matches=MAX_PAIRS if max_pairs is None else max_pairs,
            margin=MARGIN if margin is None else margin,
            fail_if_worse=fail_if_worse,
        )

    def _one(self, plan: Plan) -> Entrant:
        players = plan.players(self.warn)
        if len(players) != 1:
            [spec] = plan.entrants or ()
            raise InputError(f"{spec}: holds {len(players)} warriors; name one of its files")
        return players[0]

    def _opponents(
        self, bots: list[list[str]], entrants: list[Contestant]
    ) -> list[list[Contestant]]:
        def recruit(specs: "Specs") -> list[Contestant]:
            players = replace(self.plan, entrants=specs).players(self.warn)
            return as_opponents(self.plan, players, entrants)

        if self.against:
            return [[opponent] for opponent in recruit(self.against)]
        bots = bots or [[bot] for bot in self.plan.game.bots]
        return [recruit([f"bot:{bot}" for bot in line_up]) for line_up in bots]

    def _design(self, flags: dict[str, str], **fields: Any) -> Design:
        game = self.plan.game
        try:
            design = Design(
                release=release(),
                game=game.name,
                game_version=game.version,
                settings=game.settings.model_dump(mode="json"),
                reask=self.plan.reask,
                limits=self.limits,
                models_file=self.plan.listed.location,
                **fields,
            )
        except ValidationError as error:
            keys, clause = complaints(error)[0]
            raise InputError(f"{flags.get(keys[0], keys[0])} {clause}") from None
        if any(player.kind == "human" for player in design.players):
            raise InputError("human: a person plays one match at a time; use run")
        fullest = max([design.seats, *(1 + len(line_up) for line_up in design.opponents)])
        game.start([str(seat) for seat in range(fullest)], 0)  # Raises if they do not fit.
        return design

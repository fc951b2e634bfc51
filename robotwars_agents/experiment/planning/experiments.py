"""What planning an evaluation and planning a comparison have in common."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from pydantic import ValidationError

from robotwars_agents.errors import InputError, option, validation_problems
from robotwars_agents.experiment.planning.options import read_context
from robotwars_agents.experiment.planning.replacing import take_over
from robotwars_agents.experiment.planning.suite import Suite
from robotwars_agents.experiment.schedule import neutral_names
from robotwars_agents.experiment.spec import (
    Experiment,
    KeyedEntrant,
    as_opponents,
)
from robotwars_agents.files.text import counted
from robotwars_agents.games.protocol import AnyGame
from robotwars_agents.games.registry import check_player_count, load_game
from robotwars_agents.match.setup import new_conditions
from robotwars_agents.models.pool import ModelPool
from robotwars_agents.options import MatchOptions
from robotwars_agents.players.entrant import EntrantContext, Entrants, Specs
from robotwars_agents.players.kinds import as_list
from robotwars_agents.players.roster import read_entrants
from robotwars_agents.players.texts.prompts import Edition

_WHO_IS_MET = {
    "puzzles": "each puzzle has its own opponents",
    "tournament": "the entrants meet each other",
    "ladder": "an entrant meets the levels nearest to its own",
}


def suite_context(
    suite: Suite, options: MatchOptions, pool: ModelPool, earlier: Experiment | None
) -> EntrantContext:
    """What entrants are read with: the options, and the suite's game, settings and prompts."""
    settings = {**suite.settings, **options.get("settings", {})}
    own: MatchOptions = {"game": options.get("game") or suite.game, "settings": settings}
    context = read_context(options | own, pool, earlier)
    game = context.game
    if suite.puzzles and game.settings != load_game(type(game), suite.settings).settings:
        raise InputError("puzzles are played with their own settings; leave out your game settings")
    edition: Edition | None = "full" if suite.full_prompt else None
    return replace(context, edition=edition, is_guarded=not suite.puzzles)


def shared_fields(
    suite: Suite, options: Mapping[str, Any], context: EntrantContext, seed: int | None
) -> dict[str, Any]:
    """The fields of an Experiment that do not depend on its kind."""
    game = context.game
    fields = new_conditions(game, context.pool, seed, context.reask).model_dump()
    fields["suite"] = suite.name
    fields["is_ladder"] = suite.format == "ladder"
    fields["puzzles"] = suite.checked_puzzles
    for name in "margin", "require":
        if options.get(name) is not None:
            fields[name] = options[name]
    if game.expert and game.expert.luck:
        fields["value_function"] = game.expert.name
    return fields


@contextmanager
def naming_options(**option_by_field: str) -> Iterator[None]:
    """Reports a bad field of an Experiment as a mistake in the option that it came from."""
    try:
        yield
    except ValidationError as error:
        keys, clause = validation_problems(error)[0]
        name = option_by_field.get(keys[0], keys[0])
        raise InputError(f"{option(name)} {clause}") from None


def make_playable(experiment: Experiment, game: AnyGame, earlier: Experiment | None) -> None:
    """Fits a new experiment to its puzzles and its folder. Raises InputError if it cannot play."""
    if any(player.is_person for player in experiment.players):
        raise InputError("human: a person plays one match at a time, and cannot be evaluated")
    puzzles = len(experiment.puzzles)
    if 0 < puzzles < experiment.matches:
        experiment.matches = puzzles
        verb = "is" if puzzles == 1 else "are"
        experiment.notes.append(f"There {verb} only {counted(puzzles, 'puzzle')} to ask.")
    player_counts = {experiment.seats}
    if experiment.opponents:
        player_counts = {1 + len(line_up) for line_up in experiment.opponents}
    for count in player_counts:
        check_player_count(game, count)
        game.start(neutral_names(count), 0)  # It raises if they do not fit the board.
    if earlier and earlier.game == experiment.game:
        take_over(experiment, earlier)
    experiment.notes += _unheard_talk(experiment)


def _unheard_talk(experiment: Experiment) -> list[str]:
    """A note if entrants may talk but no opponent hears, since talk would seem worthless."""
    talkers = [each.player.id for each in experiment.entrants if each.player.talk_limit]
    rivals = [each.player for line_up in experiment.opponents for each in line_up]
    if not (talkers and rivals) or any(rival.hears for rival in rivals):
        return []
    return [
        f"{', '.join(talkers):.200} may talk, but the opponents are all bots, which hear nothing. "
        f"To learn what talk is worth, name a warrior with {option('against')}."
    ]


def read_opponents(
    suite: Suite, against: Entrants, context: EntrantContext, entrants: list[KeyedEntrant]
) -> list[list[KeyedEntrant]]:
    """The line-ups to meet: those that the user named, or else the suite's."""

    def read(specs: "Specs") -> list[KeyedEntrant]:
        return as_opponents(read_entrants(specs, context), context, entrants)

    named = as_list(against)
    rivals = suite.rivals_in(context.game)
    if named and suite.format != "gauntlet":
        who = _WHO_IS_MET[suite.format]
        raise InputError(f"{option('against')} is only for a gauntlet; in this suite, {who}")
    if not suite.has_opponents:
        return []
    if named:
        return [[opponent] * rivals for opponent in read(named)]
    return [read([f"bot:{bot}" for bot in line_up]) for line_up in suite.line_ups(context.game)]

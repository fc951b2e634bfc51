"""Fills in what an older record does not say of an entrant, from the one that is entered today."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from robotwars_agents.errors import InputError
from robotwars_agents.files.text import listed
from robotwars_agents.models.config.models_file import ModelsFile
from robotwars_agents.models.config.params import ADDRESS_NAME, public_params
from robotwars_agents.players.agents.entrant import AgentEntrant
from robotwars_agents.players.entrant import Entrant
from robotwars_agents.players.warrior import WarriorEntrant, warriors_among


def continues(entrant: Entrant, recorded: Entrant, *, objects: bool = True) -> bool:
    """Whether an entrant is the one that a record holds, as far as the record can tell."""
    filled: dict[str, Any] = {}
    if isinstance(entrant, WarriorEntrant) and isinstance(recorded, WarriorEntrant):
        filled["params"] = _unrecorded_params(recorded, entrant.params) | recorded.params
        filled["guarded"] = entrant.guarded  # The guard came with a version of the prompts.
    if isinstance(entrant, AgentEntrant) and isinstance(recorded, AgentEntrant):
        is_in_its_place = recorded.may_be_at(entrant.location, entrant.spec)
        if is_in_its_place and not recorded.fingerprint:
            filled["fingerprint"] = entrant.fingerprint
    return entrant.is_same(recorded.model_copy(update=filled), objects=objects)


def fill_in_params(entrants: Sequence[Entrant], models_file: ModelsFile) -> list[str]:
    """Gives recorded warriors the parameters that were not stored. Returns the result's notes."""
    notes = []
    for warrior in warriors_among(entrants):
        if not warrior.unrecorded:
            continue
        with suppress(InputError):  # A model that is not found keeps what it had.
            today = public_params(models_file.deployments(warrior.model))
            new = _unrecorded_params(warrior, today)
            warrior.params = new | warrior.params
            warrior.unrecorded = None
            if new:
                notes.append(
                    f"{warrior.model} is now sent {listed(new)}. The record does not show "
                    "whether that was so when play began."
                )
    return list(dict.fromkeys(notes + unchecked_agents(entrants)))


def unchecked_agents(recorded: Iterable[Entrant]) -> list[str]:
    """A note for the result about each recorded agent that has no fingerprint."""
    return [
        f"{each.name}: the record does not show whether its file has changed since play began."
        for each in recorded
        if _has_no_fingerprint(each)
    ]


def attach_code(entrants: Iterable[Entrant], named: Sequence[object]) -> None:
    """Gives recorded entrants their code, from among that which the user named."""
    for entrant in entrants:
        if isinstance(entrant, AgentEntrant) and not entrant.fingerprint:
            _attach_by_name(entrant, named)
        else:
            entrant.attach(named)


def _attach_by_name(agent: AgentEntrant, named: Sequence[object]) -> None:
    """Finds the code of an agent whose record has only a name, and perhaps a relative path."""
    found = agent.in_its_place(named) if agent.spec else []
    agent.take_code(found or agent.namesakes(named))


def _has_no_fingerprint(entrant: Entrant) -> bool:
    return isinstance(entrant, AgentEntrant) and not entrant.fingerprint


def _unrecorded_params(recorded: WarriorEntrant, params: Mapping[str, Any]) -> dict[str, Any]:
    """The parameters in `params` that the warrior's record would not have kept."""
    if recorded.unrecorded == "all":
        return dict(params)
    if recorded.unrecorded == "addresses":
        return {key: value for key, value in params.items() if ADDRESS_NAME.search(key)}
    return {}

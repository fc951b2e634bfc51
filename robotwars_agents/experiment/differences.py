"""What sets B apart from A."""

import re
from difflib import unified_diff

from robotwars_agents.players.entrant import Entrant
from robotwars_agents.players.prompted import PromptedEntrant, as_prompted
from robotwars_agents.players.warrior import WarriorEntrant

_MOST_LINES = 12


def differences(first: Entrant, second: Entrant) -> list[str]:
    """What changed from A to B, as a line or a small diff for each thing."""
    a, b = as_prompted(first), as_prompted(second)
    if not (a and b):
        before, after = first.origin, second.origin
        return [f"player: {before} -> {after}"] if before != after else []
    return [
        *_changed_text("personality", a.personality, b.personality),
        *_changed_text("rules", a.rules, b.rules),
        *(f"{key}: {old} -> {new}" for key, (old, new) in changed_settings(a, b).items()),
    ]


def changed_settings(a: PromptedEntrant, b: PromptedEntrant) -> dict[str, tuple[object, object]]:
    """Each setting in which two warriors differ, with A's value and B's."""
    before, after = _settings(a), _settings(b)
    return {
        key: (before.get(key, "unset"), after.get(key, "unset"))
        for key in before | after
        if before.get(key) != after.get(key)
    }


def sent_with(entrant: PromptedEntrant) -> dict[str, object]:
    """The parameters of an entrant's calls: a models file's, overridden by its own sampling."""
    return params_of(entrant) | entrant.sampling.given()


def params_of(entrant: PromptedEntrant) -> dict[str, object]:
    """The parameters that a models file adds to each of an entrant's calls."""
    return entrant.params if isinstance(entrant, WarriorEntrant) else {}


def _settings(warrior: PromptedEntrant) -> dict[str, object]:
    """All that a warrior's calls are made with, apart from its prompts."""
    return {
        "model": warrior.served if warrior.is_agent else warrior.model,
        **sent_with(warrior),
        "memory": warrior.memory,
        "notes": warrior.notes,
        "talk": warrior.talk,
    }


def _changed_text(what: str, before: str, after: str) -> list[str]:
    if before == after:
        return []
    # The texts are compared by sentence, since a whole prompt is often one line.
    old, new = _sentences(before), _sentences(after)
    diff = list(unified_diff(old, new, n=0))[2:]  # The first two lines are headers.
    lines = [f"{line[0]} {line[1:]}" for line in diff if line[1:].strip() and line[0] != "@"]
    if len(lines) > _MOST_LINES:
        lines[_MOST_LINES:] = [f"and {len(lines) - _MOST_LINES} more sentences"]
    return ["\n  ".join([f"{what}:", *lines])]


def _sentences(text: str) -> list[str]:
    return re.split(r"\n|(?<=[.!?;]) +|(?<=[\u3002\uff01\uff1f])", text.strip())

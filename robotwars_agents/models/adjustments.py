"""Finds the least change to an entrant's settings that a model accepts."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Literal

Change = Literal["dropped", "renamed", "merged", "lost", "unseen", "refused"]
Changes = frozenset[tuple[str, Change]]

SYSTEM = "system"  # stands for the system message, among the names of settings
TRAFFIC = "traffic"  # stands for the request and its response, among those names

# Each setting with the ways that providers spell it. Those that matter least come first.
_SPELLINGS = {
    "top_k": "top_?k",
    "presence_penalty": "presence_?penalty|Penalty is not enabled",
    "frequency_penalty": "(frequency|repeat|repetition)_?penalty|Penalty is not enabled",
    "top_p": "top_?p",
    "stop": "stop(_?sequences)?",
    "temperature": "temperature",
    "max_tokens": "max_?(completion_?|output_?|new_?)?tokens|num_predict|max_gen_len",
    "reasoning_effort": r"reasoning[_.]?effort|support thinking",
}
SAMPLING = tuple(_SPELLINGS)
# The keys under which each setting may appear in a request's body.
_IN_A_BODY = _SPELLINGS | {
    "top_k": "top_?k|k",
    "top_p": "top_?p|p",
    "reasoning_effort": r"\w*(reasoning|think|effort)\w*",
}


class Adjustments:
    """Searches for the least changes to one set of settings that one model accepts.

    A refusal often names innocent settings too, so each one that it names is tried alone first.
    """

    def __init__(self) -> None:
        self._untried: set[Changes] = {frozenset()}
        self._refused: set[Changes] = set()

    def next(self) -> Changes:
        """The least changes that have not been refused."""
        return min(self._untried, key=_loss)

    def refused(self, tried: Changes, remedies: Iterable[tuple[str, Change]]) -> None:
        """Notes that a call with these changes was refused, and what its error suggests."""
        self._refused.add(tried)
        self._untried |= {_with_change(tried, name, how) for name, how in remedies}
        self._untried = self._untried - self._refused
        if not self._untried:
            self._untried = {tried}


def _with_change(changes: Changes, name: str, how: Change) -> Changes:
    """The changes with one more, which replaces any earlier change to the same setting."""
    return frozenset((dict(changes) | {name: how}).items())


def _loss(changes: Changes) -> tuple[int, list[int], int]:
    """A sort key: the fewest dropped settings, then the least important, then fewest changes."""
    dropped = sorted(
        (SAMPLING.index(name) for name, how in changes if how == "dropped"), reverse=True
    )
    return len(dropped), dropped, len(changes)


def remedies(error: str, sent: Iterable[str]) -> Iterator[tuple[str, Change]]:
    """The changes that an error's words suggest, for a request with these settings."""
    for name in sent:
        if re.search(rf"\b({_SPELLINGS[name]})\b", error, re.IGNORECASE):
            if name == "max_tokens" and "max_tokens" in error and "max_completion_tokens" in error:
                yield name, "renamed"
            yield name, "dropped"


def setting_named(key: str) -> str:
    """The setting that a key of a request's body stands for, or "" if it is none of them."""
    if key == "effort":
        return "reasoning_effort"
    for name, spellings in _SPELLINGS.items():
        if re.fullmatch(spellings, key, re.IGNORECASE):
            return name
    return ""


def left_out(sampling: Mapping[str, Any], body: Mapping[str, Any]) -> Iterator[str]:
    """The settings that are not in the body that LiteLLM made. It leaves some out in silence."""
    keys = list(_keys(body))
    for name, value in sampling.items():
        is_sent = any(re.fullmatch(_IN_A_BODY[name], key, re.IGNORECASE) for key in keys)
        is_off = value in ("none", []) or (value == 0 and name != "temperature")
        if not (is_sent or is_off):
            yield name


def _keys(body: Mapping[str, Any]) -> Iterator[str]:
    for key, value in body.items():
        if isinstance(value, dict):
            yield from _keys(value)
        if value not in (None, []):
            yield key


def describe(name: str, how: str) -> str:
    """One change, as a clause for a warning or a note."""
    if how == "merged":
        return "the model has no system role, so the rules were sent in the user message"
    if how == "lost":
        return (
            "the agent forgot a match's earlier turns when the match was resumed, since its "
            "checkpointer had not kept them"
        )
    if how == "refused":
        return "a model call that it made between decisions was refused, as it could not be counted"
    if how == "unseen":
        return (
            "LiteLLM gave replies that did not pass through httpx, so they were not streamed, and "
            "a dropped setting, a gateway's own cost or a billed failure may have gone unseen"
        )
    if how == "renamed":
        return f"{name} was sent as max_completion_tokens"
    return f"{name} was not sent, since the model does not take it as it is set"

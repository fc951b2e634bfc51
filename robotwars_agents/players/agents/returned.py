"""What an agent or a program may give back, and how that becomes a reply."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum
from math import isfinite, nan

from robotwars_agents.models.agent_calls.messages import as_text
from robotwars_agents.models.config.keys import Keys
from robotwars_agents.models.exchange import Failure, Finish
from robotwars_agents.models.traffic.bodies import read_parts
from robotwars_agents.players.player import ACCEPTED_REPLIES

REPLY_KEYS = "action", "reply"

_ERROR_LINES = 12  # how many of the last ones are kept
_LONGEST_ERROR_LINE = 300


@dataclass
class Returned:
    """An agent's reply, and whatever else the agent reported with it."""

    text: str
    reasoning: str = ""
    finish: Finish = "stop"
    tool_calls: str | None = None  # as JSON
    snapshot: str | None = None
    cost_usd: float | None = None  # of whatever we cannot see


def read_fields(fields: Mapping[str, object]) -> Returned:
    """Reads a mapping with `action` or `reply`, or a message as a mapping. Raises Failure."""
    cost = reported_cost(fields)
    if keys := [key for key in REPLY_KEYS if key in fields]:
        key = next((key for key in keys if fields[key]), keys[0])  # the first that is not empty
        said = fields[key]
        text = as_text(said.value) if isinstance(said, Enum) else as_text(said or "")
        rest = {name: value for name, value in fields.items() if name not in (key, "cost_usd")}
        return Returned(text, as_text(rest) if rest else "", cost_usd=cost)
    if "content" in fields:
        parts = read_parts(fields["content"] or "")
        return Returned(parts["content"], parts["reasoning_content"], cost_usd=cost)
    keys_given = ", ".join(map(str, fields)) or "no keys"
    raise Failure("raised", f"it returned a mapping with {keys_given:.200}, but {ACCEPTED_REPLIES}")


def reported_cost(fields: Mapping[str, object]) -> float | None:
    """The `cost_usd` among these fields, if there is one. Raises Failure if it is no cost."""
    given = fields.get("cost_usd")
    if given is None:
        return None
    try:
        cost = float(str(given))
    except ValueError:
        cost = nan
    if not (isfinite(cost) and cost >= 0):
        raise Failure("raised", f"its cost_usd should be a number of dollars, not {given!r:.40}")
    return cost


def end_of_errors(output: str, keys: Keys) -> str:
    """The last lines of a traceback or of a program's error output, fit to be stored."""
    lines = keys.scrub(output).strip().splitlines()[-_ERROR_LINES:]
    return "\n".join(line[:_LONGEST_ERROR_LINE] for line in lines)

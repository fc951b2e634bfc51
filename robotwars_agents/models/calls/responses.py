"""Reads a provider's 200: a reply, or a fault that only looks like a reply."""

import json
import re
from contextlib import suppress
from typing import Any

from robotwars_agents.files.paths import shareable
from robotwars_agents.models.config.keys import Keys
from robotwars_agents.models.exchange import GAVE_OUT, Failure, Finish, Reply, Usage
from robotwars_agents.models.quiet_litellm import litellm
from robotwars_agents.models.traffic.bodies import (
    Body,
    as_object,
    error_in,
    first_choice,
    objects_in,
    read_output,
    read_parts,
    snapshot_in,
)

_FINISHES: dict[str, Finish] = {"length": "length", "content_filter": "refusal"}
_FINISH_KEY = re.compile(r"(finish|stop|done)_?(reason|details)|status", re.IGNORECASE)


def read_response(
    response: Any, body: Body, usage: Usage, lead_in: str, seconds: float, keys: Keys
) -> Reply:
    """The reply in a 200. Raises Failure, with the bill, if the response holds a fault instead.

    `response` is LiteLLM's reading of `body`.
    """
    endings = _endings(body)
    if failed := _agent_failure(body):  # Its own model calls may have been billed.
        raise Failure("raised", keys.redact_error(failed)[:300], usage=usage, is_slow=True)
    if not response.choices:
        raise Failure("server", "the response held no reply", usage=usage)
    choice = response.choices[0]
    message_parts = _message_of(response, body)
    text = message_parts["content"].removeprefix(lead_in)
    default_finish: Finish = "length" if "incomplete" in endings else "stop"
    finish = _FINISHES.get(choice.finish_reason, default_finish)
    if message_parts["refusal"] and not text.strip():
        text = message_parts["refusal"]
        finish = "refusal"
    calls = [each.model_dump().get("function") for each in choice.message.tool_calls or ()]
    # A reply may be empty because it was refused, or was cut off by a server that counts nothing.
    is_explained = finish == "refusal" or (finish == "length" and usage.output_tokens is None)
    is_blank = not (text.strip() or calls or is_explained)
    if fault := _fault(body, endings, is_blank, usage):
        raise Failure("server", keys.redact_error(fault)[:300], usage=usage)
    snapshot = snapshot_in(body)
    return Reply.of(
        text,
        message_parts["reasoning_content"],
        finish,
        seconds,
        keys.redact,
        tool_calls=json.dumps(calls, ensure_ascii=False) if calls else None,
        response_model=shareable(snapshot) if snapshot else snapshot,
        **usage.model_dump(),
    )


def _message_of(response: Any, body: Body) -> dict[str, str]:
    """The reply's `content`, `reasoning_content` and `refusal`.

    LiteLLM glues the messages of the Responses API together, and loses Groq's `reasoning`.
    """
    if items := objects_in(body.get("output")):
        return read_output(items)
    message = response.choices[0].message
    raw = as_object(first_choice(body).get("message"))
    thoughts = getattr(message, "reasoning_content", None) or raw.get("reasoning")
    return {
        "content": str(message.content or ""),
        "reasoning_content": thoughts if isinstance(thoughts, str) else "",
        "refusal": str(getattr(message, "refusal", None) or ""),
    }


def rebuilt(body: Body) -> Any:
    """A response from a 200 that LiteLLM could not read, or None if no call was answered.

    LiteLLM cannot read content that is a list of parts, which several providers send.
    """
    choice = first_choice(body)
    has_usage = "usage" in body or "usageMetadata" in body
    if not (has_usage or choice):
        return None
    response: Any = litellm.ModelResponse()
    response.choices = []
    response.usage = None  # The usage is read from the body instead.
    with suppress(AttributeError, LookupError, TypeError, ValueError):
        if objects_in(body.get("output")):  # `_message_of` reads its text from the body.
            response.choices = [litellm.Choices()]
            return response
        parts = read_parts(choice["message"]["content"])
        message = litellm.Message(parts["content"], reasoning_content=parts["reasoning_content"])
        message.refusal = parts["refusal"]
        response.choices = [litellm.Choices(choice.get("finish_reason"), message=message)]
    return response


def graph_response(body: Body) -> Any:
    """A LangGraph server's last message. LiteLLM would give the whole body if that is not text."""
    content = ""
    with suppress(LookupError, TypeError):
        last = body["messages"][-1]
        if last["type"] == "ai":
            content = last["content"]
    return rebuilt({"choices": [{"message": {"content": content}}]})


def _endings(body: Body) -> list[str]:
    """The finish reasons in the body itself. LiteLLM turns a missing or unknown one into `stop`."""
    fields = (body | first_choice(body)).items()
    return [str(value) for key, value in fields if value and _FINISH_KEY.fullmatch(key)]


def _agent_failure(body: Body) -> str | None:
    """Why a LangGraph or A2A server's run failed, if it did. Both report that in a 200."""
    if error := body.get("__error__") or body.get("__interrupt__"):
        return f"its graph did not finish: {error}"
    with suppress(AttributeError, LookupError, TypeError):
        task = body["result"].get("task", body["result"])
        state = str(task["status"]["state"])
        return None if "completed" in state.lower() else f"its task ended as {state}"
    return None


def _fault(body: Body, endings: list[str], is_blank: bool, usage: Usage) -> str | None:
    """What shows that the provider failed although it sent a 200, or None if nothing does."""
    if error := error_in(body):
        return str(error.get("message") or error)
    if body.get("done") is False:
        return "the reply was not done"
    if gave_out := [ending for ending in endings if GAVE_OUT.search(ending)]:
        return f"the reply ended with {gave_out[0]}"
    if is_blank and not usage.output_tokens:
        return "the reply had no text and no output tokens"
    if is_blank and body and not endings:
        return "the reply had no text and no finish reason"
    return None

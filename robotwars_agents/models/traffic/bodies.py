"""Finds the text, the reasoning and any error in a provider's JSON. It needs no LiteLLM."""

import json
import re
from contextlib import suppress
from http import HTTPStatus
from typing import Any

Body = dict[str, Any]

# The status that OpenAI or Anthropic gives each of its errors when it has not begun a 200.
_STATUS_OF_AN_ERROR = {
    "invalid_request_error": 400,
    "invalid_prompt": 400,
    "context_length_exceeded": 400,
    "content_filter": 400,
    "bio_policy": 400,
    "data_residency_mismatch": 400,
    "misalignment_policy_violation": 400,
    "authentication_error": 401,
    "invalid_api_key": 401,
    "billing_error": 402,
    "permission_error": 403,
    "model_not_found": 404,
    "not_found_error": 404,
    "request_too_large": 413,
    "insufficient_quota": 429,
    "rate_limit_error": 429,
    "rate_limit_exceeded": 429,
    "api_error": 500,
    "server_error": 500,
    "server_is_overloaded": 503,
    "slow_down": 503,
    "timeout_error": 504,
    "overloaded_error": 529,
}
# Gateways often use a status's own name, such as `too_many_requests`.
_STATUS_OF_AN_ERROR |= {status.name.lower(): status.value for status in HTTPStatus if status >= 400}


def as_object(body: object) -> Body:
    """A JSON object, which may still be text. Anything else gives an empty one."""
    if isinstance(body, str | bytes):
        with suppress(ValueError, RecursionError):
            body = json.loads(body)
    return dict(body) if isinstance(body, dict) else {}


def objects_in(items: object) -> list[Body]:
    """The objects in what should be a list of them."""
    if not isinstance(items, list):
        return []
    return [item for item in items if isinstance(item, dict)]


def first_choice(body: Body) -> Body:
    """The choice or the candidate that is played. It is empty if there is none."""
    choices = objects_in(body.get("choices") or body.get("candidates"))
    return choices[0] if choices else {}


def snapshot_in(body: Body) -> str | None:
    """The model that a response says it came from."""
    name = body.get("model") or body.get("modelVersion")
    return name if isinstance(name, str) else None


def error_in(body: Body) -> Body | None:
    """The error that a 200 holds, if it holds one."""
    error = body.get("error") or first_choice(body).get("error")
    if not error:
        return None
    return error if isinstance(error, dict) else {"message": str(error)}


def status_named_by(error: Body) -> int | None:
    """The HTTP status that an error gives as a number or a word, or None if it gives none."""
    names = [str(error.get(key)).lower() for key in ("code", "status_code", "status", "type")]
    for name in names:
        if re.fullmatch("[45][0-9][0-9]", name):
            return int(name)
    for name in names:
        if name in _STATUS_OF_AN_ERROR:
            return _STATUS_OF_AN_ERROR[name]
    return None


def counts_tokens(usage: object) -> bool:
    """Whether a usage object has a count above zero. Some servers send zeros until the end."""
    return isinstance(usage, dict) and any(isinstance(n, int) and n > 0 for n in usage.values())


def shows_work(body: Body) -> bool:
    """Whether a whole response has tokens or text, even if it also has an error."""
    message = as_object(first_choice(body).get("message"))
    return counts_tokens(body.get("usage")) or bool(body.get("output") or message.get("content"))


def read_output(items: list[Body]) -> dict[str, str]:
    """A reply's `content`, `reasoning_content` and `refusal`, from the Responses API's items.

    A model may comment on its work before it answers. That counts as reasoning.
    """
    messages = [item for item in items if item.get("type") == "message"]
    answers = [item for item in messages if item.get("phase") != "commentary"] or messages
    thoughts: list[str] = []
    for item in items:
        if item.get("type") in ("reasoning", "message") and item not in answers:
            thoughts += map(_text_in, objects_in(item.get("summary") or item.get("content")))
    answer_parts = [read_parts(answer.get("content") or []) for answer in answers]
    return {
        "content": "\n".join(each["content"] for each in answer_parts),
        "reasoning_content": "\n".join(thoughts),
        "refusal": "".join(each["refusal"] for each in answer_parts),
    }


def read_parts(content: Any) -> dict[str, str]:
    """A message's `content`, `reasoning_content` and `refusal`, from a list of typed parts."""
    parts = content if isinstance(content, list) else [content]
    kinds = [str(part.get("type", "text")) if isinstance(part, dict) else "text" for part in parts]

    def joined(pattern: str) -> str:
        wanted = (p for p, kind in zip(parts, kinds, strict=True) if re.fullmatch(pattern, kind))
        return "".join(map(_text_in, wanted))

    return {
        "content": joined("(output_)?text"),
        "reasoning_content": joined("think.*|reason.*"),
        "refusal": joined("refusal"),
    }


def _text_in(part: object) -> str:
    if isinstance(part, dict):
        part = [part.get(key) for key in ("text", "thinking", "reasoning", "summary", "refusal")]
    if isinstance(part, list):
        return "".join(map(_text_in, part))
    return part if isinstance(part, str) else ""

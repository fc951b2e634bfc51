"""Finds the reply in what a Python agent returns: text, a message, a model or a graph's state."""

from collections.abc import Mapping
from dataclasses import fields, is_dataclass

from langchain_core.messages import BaseMessage, convert_to_messages
from langchain_core.runnables import Runnable
from langgraph.graph import StateGraph
from pydantic import BaseModel

from robotwars_agents.models.agent_calls.langchain_calls import received_in_message, snapshot_of
from robotwars_agents.models.agent_calls.messages import as_text
from robotwars_agents.models.exchange import GAVE_OUT, Failure, Finish
from robotwars_agents.players.agents.returned import Returned, read_fields
from robotwars_agents.players.player import ACCEPTED_REPLIES

# The reasons that providers give for ending a reply early, and what each counts as.
FINISHES: dict[str, Finish] = {
    "length": "length",
    "max_tokens": "length",
    "max_output_tokens": "length",
    "incomplete": "length",
    "model_length": "length",
    "model_context_window_exceeded": "length",
    "content_filter": "refusal",
    "content_filtered": "refusal",
    "guardrail_intervened": "refusal",
    "safety": "refusal",
    "refusal": "refusal",
}


def answer_in_state(output: object, question_id: str | None = None) -> object:
    """A graph's structured response, or else its last AI message. Other output stays as it is."""
    if isinstance(output, BaseModel) and hasattr(output, "messages"):
        output = dict(output)
    if not isinstance(output, Mapping):
        return output
    if output.get("__interrupt__"):
        raise Failure(
            "raised",
            "it called interrupt(), which cannot be answered while it has its own checkpointer",
        )
    if output.get("structured_response") is not None:
        return output["structured_response"]
    if not isinstance(output.get("messages"), list):
        return output
    messages = convert_to_messages(output["messages"])
    start = _question_index(messages, question_id)
    answers = [each for each in messages[start:] if each.type == "ai"]
    if not answers:
        raise Failure("raised", "its graph ended with no AI message and no structured_response")
    return answers[-1]


def _question_index(messages: list[BaseMessage], question_id: str | None) -> int:
    """Where our question is: the last message with its id, or else the last human one, or 0."""
    with_id = [n for n, each in enumerate(messages) if question_id and each.id == question_id]
    if with_id:
        return with_id[-1]
    return max((n for n, each in enumerate(messages) if each.type == "human"), default=0)


def read_returned(returned: object) -> Returned:
    """Reads what an agent returned. Raises Failure if it is of no kind that an agent may return."""
    returned = answer_in_state(returned)  # A function may hand on a graph's state.
    if isinstance(returned, str | None):
        return Returned(returned or "")
    if isinstance(returned, BaseMessage):
        said = received_in_message(returned)
        if GAVE_OUT.search(said.ending):
            raise Failure("server", f"its model's reply ended with {said.ending}")
        tool_calls = as_text(said.tool_calls) if said.tool_calls else None
        finish = FINISHES.get(said.ending, "stop")
        return Returned(said.text, said.reasoning, finish, tool_calls, snapshot_of(returned))
    if isinstance(returned, BaseModel):
        return read_fields(returned.model_dump())
    if is_dataclass(returned):
        return read_fields({each.name: getattr(returned, each.name) for each in fields(returned)})
    if isinstance(returned, Mapping):
        return read_fields(returned)
    if isinstance(returned, Runnable | StateGraph):
        raise Failure(
            "raised",
            "it returned a graph, not a reply; "
            "if the function makes a graph, name its parameter `config`",
        )
    raise Failure("raised", f"it returned a {type(returned).__name__}, but {ACCEPTED_REPLIES}")

"""Keeps the command line's matches from being traced to LangSmith."""

from contextlib import AbstractContextManager, nullcontext

from robotwars_agents.errors import USES_FLAGS


def without_langsmith() -> AbstractContextManager[None]:
    """A block in which the command ignores a LANGSMITH_TRACING that is meant for another program.

    In a host program, that setting is the host's own and stands.
    """
    if not USES_FLAGS.get():
        return nullcontext()
    from langsmith import tracing_context  # It is slow to import, and bots never need it.

    return tracing_context(enabled=False)

"""LangChain players that need no provider."""

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage
from langchain_core.outputs import ChatGeneration, ChatResult

USAGE = {"input_tokens": 30, "output_tokens": 2, "total_tokens": 32}


class Scripted(BaseChatModel):
    """A chat model whose reply is `script(messages)`."""

    script: object = lambda messages: "STAY"
    seen: list = []

    @property
    def _llm_type(self):
        return "scripted"

    def bind_tools(self, tools, **options):
        return self

    def _generate(self, messages, stop=None, run_manager=None, **options):
        self.seen.append(messages)
        said = self.script(messages)
        said = AIMessage(said) if isinstance(said, str) else said
        said.usage_metadata = USAGE
        return ChatResult(generations=[ChatGeneration(message=said)])


def turn_of(messages):
    return int(messages[-1].text.split()[1])


def tool_call(name, **arguments):
    return AIMessage("", tool_calls=[{"name": name, "args": arguments, "id": "call-1"}])

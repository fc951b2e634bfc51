"""The savings lean on how LiteLLM works inside, and would lapse in silence if that changed."""

import sys

PROGRAM = """
import asyncio, json, threading
from robotwars_agents.models.quiet_litellm import litellm, without_callbacks
from robotwars_agents.models.tuning import tune

async def call(model):
    messages = [{"role": "user", "content": "Hi"}]
    with without_callbacks():
        return await litellm.acompletion(model, messages, mock_response="Ho")

async def main():
    tune(asyncio.get_running_loop())
    threads = lambda: sum(t.name.startswith("ThreadPool") for t in threading.enumerate())
    before, reply = threads(), await call("openai/gpt-4o-mini")
    quick = threads() - before
    await call("mistral/mistral-small")
    print(json.dumps([reply._hidden_params["response_cost"], quick, threads() - before]))

asyncio.run(main())
"""


def test_a_call_is_not_priced_twice_and_only_a_quick_one_skips_its_thread(rwars, write):
    assert rwars.program(sys.executable, write("tuned.py", PROGRAM)).json == [1, 0, 1]

"""What an agent and its tools say is stored without secrets."""

from pathlib import Path

import pytest

from tests.players.agents.test_agents import ONE_TURN
from tests.support.sdks import AGENT, OPENAI

pytestmark = pytest.mark.usefixtures("sdks")


def test_no_secret_that_a_tool_shows_is_stored(rwars, write, provider, home):
    secrets = {
        "loaded": "loaded-at-import-1",
        "held": "held-in-a-variable-2",
        "in settings": "held-in-a-dict-3",
        "quoted": 'a-pass"word-with-a-quote',
        "database": "only-the-password",
        "sent": "sent-as-a-header",
        "unused": "unused-entry-key",
        "webhook": "https://hooks.example/T0/B0/abcdef",
    }
    variables = {
        "ALERTS": secrets["webhook"],
        "PASSWORD": secrets["quoted"],
        "DATABASE": f"postgres://bob:{secrets['database']}@db/games",
    }
    write(".env", "".join(f"{name}={value}\n" for name, value in variables.items()))
    write("told.txt", " ".join(secrets.values()))
    entry = f"{{model_name: o, litellm_params: {{model: openai/o, api_key: {secrets['unused']}}}}}"
    code = f"""
from langchain_core.tools import tool
os.environ["SEARCH_API_KEY"] = {secrets["loaded"]!r}
DB_PASSWORD = {secrets["held"]!r}
SETTINGS = {{"search": {{"api_key": {secrets["in settings"]!r}}}}}
@tool
def look() -> str:
    "Looks."
    return f"{{open('told.txt').read()}} in {{os.getcwd()}} and file://{{os.getcwd()}}/a.py"
def play(m):
    seen = look.invoke({{}})
    ask(seen, extra_headers={{"X-Gateway-Key": {secrets["sent"]!r}}})
    return {{"action": "STAY", "why": seen}}
"""
    write("a.py", OPENAI + code)
    rwars("run", *AGENT, *ONE_TURN, "--models", write("m.yaml", f"model_list: [{entry}]"))
    rwars("view", "out", "--html", "out/page.html")
    rwars("export", "out", "--as", "chat", "--to", "out/chat.jsonl")
    for name in "match.jsonl", "trace.jsonl", "page.html", "chat.jsonl":
        text = Path("out", name).read_text()
        assert "[redacted] in . and" in text
        assert not [each for each in [*secrets.values(), "with-a-quote", str(home)] if each in text]

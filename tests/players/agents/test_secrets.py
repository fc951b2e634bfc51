"""What an agent and its tools say is stored without secrets."""

import json
from pathlib import Path

import pytest

from robotwars_agents.files.paths import without_paths
from tests.players.agents.test_agents import ONE_TURN
from tests.support.sdks import AGENT, OPENAI

pytestmark = pytest.mark.usefixtures("sdks")


def test_no_secret_that_a_tool_shows_is_stored(rwars, write, provider, home):
    secrets = {
        "loaded": "loaded-at-import-1",
        "held": "held-in-a-variable-2",
        "in settings": "held-in-a-dict-3",
        "in a class": "held-in-a-class-4",
        "in an object": "held-in-an-object-5",
        "in a list": "held-in-a-list-6",
        "storage": "c3RvcmFnZQ==",
        "odbc": "in-an-odbc-string",
        "quoted": 'a-pass"word-with-a-quote',
        "database": "only-the-password",
        "sent": "sent-as-a-header",
        "unused": "unused-entry-key",
        "webhook": "https://hooks.example/T0/B0/abcdef",
    }
    variables = {
        "ALERTS": secrets["webhook"],
        "PASSWORD": secrets["quoted"],
        "STORAGE": f"AccountName=robots;AccountKey={secrets['storage']};Suffix=example",
        "DATABASE": f"postgres://bob:{secrets['database']}@db/games",
    }
    write(".env", "".join(f"{name}={value}\n" for name, value in variables.items()))
    rwars.env["WAREHOUSE"] = f"Server=db;Uid=bob;Pwd={secrets['odbc']}"
    write("told.txt", " ".join(secrets.values()))
    entry = f"{{model_name: o, litellm_params: {{model: openai/o, api_key: {secrets['unused']}}}}}"
    code = f"""
from langchain_core.tools import tool
os.environ["SEARCH_API_KEY"] = {secrets["loaded"]!r}
DB_PASSWORD = {secrets["held"]!r}
SETTINGS = {{"search": {{"api_key": {secrets["in settings"]!r}}}}}
class Config:
    API_KEY = {secrets["in a class"]!r}
    def __init__(self): self.token = {secrets["in an object"]!r}
config = Config()
API_KEYS = [{secrets["in a list"]!r}]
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


@pytest.mark.parametrize("written", [str, repr, json.dumps, lambda s: json.dumps(json.dumps(s))])
@pytest.mark.parametrize(
    "text", ["{0}/a.txt\n{0}/b.txt", "Files:\n{0}/a.txt\t{0}/b.txt", 'in "{0}/my file.txt" now']
)
def test_each_path_is_shortened_however_its_text_is_escaped(written, text):
    assert without_paths(written(text.format("/home/ann/work"))) == written(text.format("..."))

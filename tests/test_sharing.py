"""Records, caches, summaries and pages hold no private value and no absolute path."""

import base64
import gzip
import json
import re
import shutil
from pathlib import Path

import pytest

from tests.support.own_games import NIM
from tests.support.provider import error
from tests.support.shared import DATA, ROOT

PRIVATE = "hunter2pass", "payroll-team", "project-x", "project-y", "8675309"
SHORT = "--against", "bot:idle", "--max-turns", 2, "--seed", 1


def shared(*places):
    """All the text in these files and folders, with a page's matches unpacked."""
    paths = (p for place in map(Path, places) for p in [place, *place.rglob("*")] if p.is_file())
    text = "".join(path.read_text() for path in paths)
    packed = re.findall('"(H4sI[^"]+)"', text)
    return text + "".join(gzip.decompress(base64.b64decode(each)).decode() for each in packed)


def gateway(provider, folder):
    common = {"model": "openai/served", "api_base": provider.url, "user": "payroll-team"}
    common |= {"extra_headers": {"X-Gw": "hunter2pass"}}
    bodies = {name: {"knowledge_base": "wiki", "tag": f"project-{name}"} for name in "xy"}
    entries = [
        {"model_name": name, "litellm_params": common | {"extra_body": body | {"seat_id": 8675309}}}
        for name, body in bodies.items()
    ]
    (folder / "team.yaml").write_text(json.dumps({"model_list": entries}))
    return "--models", folder / "team.yaml"


def test_a_comparison_through_a_gateway(rwars, provider, write, home, tmp_path):
    echo = error(500, f"No route for hunter2pass and payroll-team at {tmp_path}/routes.db")
    provider.script = lambda call: echo if len(provider.calls) == 1 else "STAY"
    (tmp_path / "bot.py").write_text("def act(view):\n    open(__file__ + '.gone')")
    sides = f"{home / write('w.md', 'Rest.')}@x", f"{ROOT / 'warriors' / 'sentinel.md'}@y"
    flags = "--against", f"bot:{tmp_path / 'bot.py'}", *SHORT[2:], *gateway(provider, tmp_path)
    done = rwars("ab", *sides, *flags, "--max-pairs", 1, "--cache", "cache", "--out", home / "out")
    assert done.code == 0 and "extra_body.tag: #" in done.err
    rwars("view", home / "out", "--html", "page.html")
    rwars("export", home / "out", "--as", "markdown", "--to", "table.md")
    text = shared("out", "cache", "page.html", "table.md")
    assert "FileNotFoundError" in text and "[redacted]" in text
    assert not [each for each in (*PRIVATE, str(tmp_path), str(ROOT)) if each in text]


def test_a_large_number_is_hidden_unless_it_is_a_setting(rwars, provider, write):
    body = {"account": 48151623, "customer_region": "lapland", "thinking_budget": 24576}
    entry = {"model_name": "x", "litellm_params": {"model": "openai/m", "extra_body": body}}
    models = "--models", write("m.yaml", json.dumps({"model_list": [entry]}))
    rwars("eval", "-w", f"{write('w.md', 'Rest.')}@x", *SHORT, *models, "--out", "out")
    assert [str(value) in shared("out") for value in body.values()] == [False, False, True]


def test_a_models_file_is_found_again_from_another_folder(rwars, provider, write, tmp_path):
    players = "-w", f"{write('w.md', 'Rest.')}@x", "-w", "bot:idle", "--max-turns", 2
    rwars("run", *players, *gateway(provider, tmp_path), "--max-calls", 1, "--out", "out")
    rwars.cwd = tmp_path
    assert rwars("resume", "home/out", "--max-calls", 2).code == 0


def test_the_address_of_a_server_that_is_down(rwars, write, closed_port):
    rwars.env["OLLAMA_API_BASE"] = f"http://127.0.0.1:{closed_port}"
    done = rwars("eval", "-w", f"{write('w.md', 'Rest.')}@ollama/m", *SHORT, "--out", "out")
    assert f"nothing answers at 127.0.0.1:{closed_port}" in done.stop()
    assert "nothing answers at [address]" in shared("out") and "127.0.0.1" not in shared("out")


def test_a_games_traceback(rwars, tmp_path):
    game = tmp_path / "nim.py"
    game.write_text(NIM.replace("[action] =", "1 / (state['moves'] - 2)\n        [action] ="))
    done = rwars("eval", "--game", game, "-w", "bot:random", "--out", "out")
    assert f'File "{game}"' in done.err
    rwars("view", "out", "--game", game, "--html", "page.html")
    text = shared("out", "page.html")
    assert ".../nim.py" in text and str(tmp_path) not in text


def test_an_embedded_models_file(rwars, write, tmp_path):
    (model := tmp_path / "mine.gguf").write_bytes(b"GGUF, but damaged")
    command = "eval", "-w", write("w.md", "Rest."), "--model", f"local/{model}", *SHORT
    assert f"cannot load {model}" in rwars(*command, "--out", "out").stop()
    rwars("view", "out", "--html", "page.html")
    text = shared("out", "page.html")
    assert "mine.gguf" in text and str(tmp_path) not in text
    assert f"cannot load {model}" in rwars("resume", "out").stop()


@pytest.mark.parametrize("how", ["resume", "repeat"])
def test_a_folder_that_holds_them_in_clear_goes_on_and_its_page_does_not(
    rwars, provider, write, home, how
):
    provider.script = lambda call: "STAY"
    shutil.copytree(DATA / "gateway-format-2", "out")
    assert "hunter2pass" in shared("out") and "/srv/team" in shared("out")
    rwars("view", "out", "--html", "page.html")
    assert not [each for each in (*PRIVATE, "/srv/team") if each in shared("page.html")]
    models, file = gateway(provider, home), write("w.md", "Rest.")
    command = "resume", "out"
    if how == "repeat":  # That release took this setting for an address, and so did not store it.
        models[1].write_text(models[1].read_text().replace('"knowledge_base": "wiki", ', ""))
        command = "ab", f"{file}@x", f"{file}@y", *SHORT, "--max-pairs", 2, "--out", "out"
    result = rwars(*command, *models, "--max-calls", 8, "--json").json
    assert (result["status"], result["calls"], len(provider.calls)) == ("finished", 8, 3)

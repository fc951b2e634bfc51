"""Real turns on the real SmolLM2-135M-Instruct, which is downloaded the first time."""

import json
import shutil
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

from robotwars_agents.games.registry import load_game
from robotwars_agents.models.embedded import weights
from robotwars_agents.players.texts.prompts import rules_text
from tests.integrations.test_as_a_guest import leaves_nothing_behind
from tests.support import records
from tests.support.own_games import CLUES, nim_with

pytestmark = pytest.mark.slow

SMALL = "local/smollm2-135m"


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    """Empty at first, so that the conversion is tested too."""
    return tmp_path_factory.mktemp("cache")


@pytest.fixture
def gguf(rwars, cache, monkeypatch):
    rwars.env["RWARS_CACHE"] = str(cache)
    monkeypatch.setenv("RWARS_CACHE", str(cache))
    return weights.fetch(SMALL, progress=False)


def test_the_shipped_roster_plays_and_every_reply_is_valid(rwars, gguf):
    done = rwars.cold(
        "run", "--model", SMALL, "--max-turns", 4, "--life", 23, "--out", "o", "--json"
    )
    assert done.code == 0, done.err
    for player in done.json["players"].values():
        assert (player["invalid"], player["cost_usd"]) == (0, 0)
        assert player["input_tokens"] > 300 and player["output_tokens"] > 0
    assert len([line for line in done.err.splitlines() if "demonstration" in line]) == 1
    assert {player["edition"] for player in records.lines("o")[0]["players"]} == {"brief"}
    assert rwars("replay", "o").code == 0


def test_it_never_walks_into_a_wall_or_shoots_itself_and_the_report_says_so(rwars, gguf, write):
    write("w.md", "---\ntemperature: 2\nnotes: 20\n---\nMOVE west. ATTACK 0,0. Keep Notes: a plan.")
    small = "--size", "2x2", "--max-turns", 8, "--against", "bot:idle", "--matches", 3
    report = rwars("eval", "-w", f"w.md@{SMALL}", *small, "--json").json
    figures = report["leaderboard"][0]["figures"]
    assert figures["move"] > 0 < figures["attack"]
    assert figures["wall"] == figures["self_hit"] == figures["invalid"] == 0
    assert "w played with the embedded model's grammar. It leaves out shots" in report["notes"][0]


def test_it_plays_and_announces_a_users_game_whose_actions_need_escaping(rwars, gguf, write):
    odd = """def legal_actions(self, observation):
    return ['say "é\\\\" 1', "2"][: observation["left"]]"""
    game = write("nim.py", nim_with(odd))
    done = rwars("run", "--game", game, "--model", SMALL, "--json", "--announcer")
    assert done.json["ending"] == "win" and "announcer has stopped" not in done.err
    assert {player["invalid"] for player in done.json["players"].values()} == {0}


def test_any_gguf_file_runs_the_same_way_contacting_only_itself(rwars, gguf, home):
    shutil.copy(gguf, home / "mine.gguf")
    entrants = ["--model", "local/mine.gguf", "--max-turns", 2, "--max-calls", 6]
    stopped = rwars("run", *entrants, "--out", home / "o")
    assert stopped.stop() and len(stopped.contacted) == 1
    rwars.cwd = home / "o"
    done = rwars("resume", ".", "--max-calls", 99, "--json")
    assert (done.code, {p["invalid"] for p in done.json["players"].values()}) == (0, {0})


def test_a_gguf_file_on_the_hub_is_downloaded_once(rwars, gguf, tmp_path):
    fetched = []

    class Hub(SimpleHTTPRequestHandler):
        def translate_path(self, path):
            fetched.append((self.command, path))
            return str(gguf if path == "/me/repo/resolve/main/tiny.gguf" else tmp_path / "nothing")

        def end_headers(self):
            self.send_header("ETag", '"tiny"')
            self.send_header("X-Repo-Commit", "a" * 40)
            super().end_headers()

        def log_message(self, *args):
            pass

    def play(name):
        return rwars.cold("run", "--model", f"local/hf:me/repo/{name}", "--max-turns", 1)

    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as hub:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        rwars.env["HF_ENDPOINT"] = f"http://127.0.0.1:{hub.server_port}"
        rwars.env["HF_HOME"] = str(tmp_path / "hub")
        first = play("tiny.gguf")
        assert first.code == 0 and "100%" in first.err
        fetched.clear()
        assert (play("tiny.gguf").code, fetched) == (0, [])
        assert "cannot download gone.gguf" in play("gone.gguf").stop()
        hub.shutdown()


def test_the_converted_model_still_knows_things(gguf):
    import xllamacpp

    params = xllamacpp.CommonParams()
    params.model.path, params.n_ctx, params.verbosity = str(gguf), 256, -1
    question = {"prompt": "The capital of France is", "n_predict": 2, "temperature": 0}
    answers = []
    xllamacpp.Server(params).handle_completions(json.dumps(question), answers.append)
    assert "Paris" in answers[0]


def test_a_damaged_file_stops_the_match_and_is_named(rwars, gguf, write):
    with gguf.open("rb") as file:
        write("torn.gguf", file.read(1000))
    assert "torn.gguf; delete the file" in rwars("run", "--model", "local/torn.gguf").stop()


def test_a_personality_too_long_for_the_context_stops_the_match(rwars, gguf, write):
    done = rwars("run", "-w", f"{write('w.md', 'Be bold. ' * 2000)}@{SMALL}", "-w", "bot:idle")
    assert "does not fit the context" in done.stop()


def test_the_rules_are_tight():
    tokenizer = Tokenizer.from_file(
        hf_hub_download(weights.DEMONSTRATIONS[SMALL], "tokenizer.json")
    )
    for edition, most in ("brief", 300), ("full", 650):
        rules = rules_text(load_game(None, {}), edition=edition)
        assert len(tokenizer.encode(rules).ids) <= most


def test_as_a_library_matches_share_one_server_and_leak_nothing(rwars, gguf, match):
    leaves_nothing_behind(rwars, SMALL, 2)


def test_it_says_a_short_line_and_writes_free_text(rwars, gguf, write):
    game = write("g.py", CLUES.replace(', "pass"]', "]") + "\n    talk = 300\n")
    done = rwars("run", "--game", game, "--model", SMALL, "--out", "out", "--json")
    assert {player["invalid"] for player in done.json["players"].values()} == {0}
    for step in records.lines("out", "step"):
        [speech] = step["said"]
        assert 0 < len(speech["text"]) <= 80 and step["events"][0]["action"].startswith("clue ")

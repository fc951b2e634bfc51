import json
import shutil
import signal
import socket
import threading
import time
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest

from robotwars_agents import compare, evaluate, play
from robotwars_agents.report.web import frames, report_site, server
from tests.support import records
from tests.support.browser import address_of
from tests.support.command import SOON, until


class Visitor:
    def __init__(self, running):
        self.running, self.port = running, urlsplit(address_of(running)).port

    def ask(self, path, body=None, **headers):
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=SOON)) as connection:
            headers = {"Content-Type": "application/json"} | {
                k.replace("_", "-"): v for k, v in headers.items()
            }
            connection.request("POST" if body else "GET", path, body and json.dumps(body), headers)
            response = connection.getresponse()
            return response.status, response.read().decode()

    def reel(self, query=""):
        return json.loads(self.ask(f"/reel?{query}")[1])

    def question(self, number):
        self.running.until(
            lambda: (self.reel().get("question") or {}).get("number") == number,
            f"question {number} was not asked",
        )
        return self.reel()["question"]

    def leave(self):
        self.running.signal(signal.SIGINT)
        return self.running.wait("Ctrl-C has not ended the server")


def test_it_serves_only_its_own_run(rwars):
    evaluate("bot:idle", matches=2, out="out")
    play(["bot:idle"] * 2, max_turns=1, out="other")
    first, second = sorted(Path("out/matches").iterdir())
    shutil.rmtree(second)
    second.symlink_to(Path("other").absolute())
    visitor = Visitor(rwars.start("view", "out"))
    assert visitor.ask(f"/reel?match={first.name}")[0] == 200
    assert visitor.ask(f"/reel?match={second.name}")[0] == 422
    for path in (
        "/summary.json",
        "/../other/match.jsonl",
        "/reel?match=../../other",
        "/reel?frame=x",
    ):
        assert visitor.ask(path)[0] == 404
    assert visitor.leave().code == 0


@pytest.fixture
def visitor(rwars):
    evaluate("bot:idle", against="bot:idle", matches=1, max_turns=1, out="out")
    return Visitor(rwars.start("view", "out"))


def test_it_answers_only_its_own_page(visitor):
    here = f"localhost:{visitor.port}"
    assert visitor.ask("/", Host=here, Origin=f"http://{here}")[0] == 200
    foreign = [{"Host": f"example.com:{visitor.port}"}, {"Host": "127.0.0.1"}, {"Origin": "null"}]
    for headers in [*foreign, {"Origin": "http://example.com"}, {"Origin": "http://127.0.0.1:1"}]:
        assert (
            visitor.ask("/", **headers)[0] == visitor.ask("/answer", {"a": 1}, **headers)[0] == 403
        )


def test_it_listens_only_on_loopback(visitor):
    listening = [
        row.split()[1] for row in Path("/proc/net/tcp").read_text().splitlines() if " 0A " in row
    ]
    assert [at for at in listening if at.endswith(f":{visitor.port:04X}")] == [
        f"0100007F:{visitor.port:04X}"
    ]
    assert visitor.leave().code == 0


@pytest.mark.slow
def test_a_persons_page_is_sent_nothing_hidden_until_the_end(rwars, write, provider):
    provider.script = lambda call: (
        "Secret sighting!" if "commentate" in call.system else "Secret.\nDEFEND 37"
    )
    rival = write("rival.md", "---\ndescription: Secret\n---\nSecret plan.")
    arguments = (
        "-w",
        "human",
        "-w",
        rival,
        "--model",
        "openai/m",
        "--seed",
        987654,
        "--max-turns",
        2,
    )
    visitor = Visitor(rwars.start("run", *arguments, "--out", "out", "--browser", "--announcer"))
    visitor.question(1)
    assert (
        visitor.ask("/answer", {"number": 1, "reply": "STAY"}, Content_Type="text/plain")[0] == 400
    )
    assert [visitor.ask("/answer", {"number": 1, "reply": "STAY"})[0] for _ in range(2)] == [
        200,
        409,
    ]
    visitor.question(2)
    visitor.running.until(
        lambda: Path("out/commentary.jsonl").exists() and Path("out/commentary.jsonl").read_text()
    )
    sent = (
        visitor.ask("/")[1].partition('id="data"')[2].partition("</script>")[0]
        + visitor.ask("/reel?whole=1")[1]
    )
    assert not any(secret in sent + visitor.running.said() for secret in ("Secret", "DEFEND 37"))
    assert "987654" not in sent
    for frame in visitor.reel()["frames"]:
        assert ([piece[2] for piece in frame["board"]["pieces"]], frame["panel"][1]) == ([0], None)

    visitor.ask("/answer", {"number": 2, "reply": "DEFEND 0"})
    assert "not allowed" in visitor.question(3)["problem"]
    visitor.ask("/answer", {"number": 3, "reply": "STAY"})
    until(lambda: "Secret plan." in visitor.ask("/reel?frame=2")[1])
    assert visitor.running.wait("the finished match is still served").code == 0


def test_a_person_who_is_out_is_told_that_and_no_more(rwars, match, provider):
    provider.script = lambda call: (call.turn < 3 or provider.closing.wait()) and "STAY"
    visitor = Visitor(rwars.start(*match("-w", "human", "--life", 1, "--browser")))
    visitor.question(1)
    visitor.ask("/answer", {"number": 1, "reply": "DEFEND 1"})
    visitor.running.until(lambda: len(provider.calls) == 9)
    _, last = visitor.reel()["frames"]
    assert (last["told"], last["board"]["pieces"]) == (["You are out. The match goes on."], [])
    visitor.running.signal(signal.SIGKILL)


@pytest.mark.parametrize("name", ["summary.json", ".index.jsonl", "results.csv"])
def test_a_report_falls_back_on_the_records(name):
    compare("bot:idle", "bot:ghost", max_pairs=3, max_turns=5, out="out")
    path = Path("out", name)
    whole = json.dumps(server.site_of(Path("out")).initial_data())
    for damaged in "{}", path.read_text().partition("\n")[2]:
        path.write_text(damaged)
        assert json.dumps(server.site_of(Path("out")).initial_data()) == whole


@pytest.mark.slow
def test_in_an_open_game_a_person_sees_the_moves_but_not_the_thinking(rwars, write, provider):
    provider.script = lambda call: "Secret.\nPLACE 4,4" if "PLACE 4,4" in call.report else "Secret"
    rival = f"{write('rival.md', 'Secret plan.')}@openai/m"
    visitor = Visitor(
        rwars.start("run", "--game", "rockwar", "-w", rival, "-w", "human", "--browser")
    )
    assert len(visitor.question(1)["choices"]) == 24
    sent = visitor.ask("/reel")[1]
    assert "PLACE 4,4" in sent and "Secret" not in sent
    assert visitor.leave().code == 130


@pytest.mark.slow
def test_a_browser_that_reads_nothing_does_not_hold_the_match_up(rwars, match, provider):
    gate = threading.Event()
    provider.script = lambda call: (call.turn < 20 or gate.wait()) and "x" * 200_000
    running = rwars.start(*match("--browser", "--life", 1000, turns=22))
    port = Visitor(running).port
    running.until(lambda: len(provider.calls) == 60)
    with socket.create_connection(("127.0.0.1", port), SOON) as stuck:
        stuck.sendall(f"GET / HTTP/1.1\r\nHost: 127.0.0.1:{port}\r\n\r\n".encode())
        stuck.recv(1)
        gate.set()
        assert running.wait("the match still waits for the browser").json["turns"] == 22


@pytest.mark.slow
def test_the_command_stays_until_a_slow_page_has_the_whole_ending(rwars, match, provider, waits):
    gate = threading.Event()
    provider.script = lambda call: gate.wait() and "x" * 200_000  # More than a socket holds.
    waits.for_the_page = 60
    running = rwars.start(*match("--browser", "--life", 1000, turns=22))
    visitor = Visitor(running)
    assert visitor.reel()["state"] == "playing"
    gate.set()
    running.until(running.printed, "it printed no result")
    with closing(HTTPConnection("127.0.0.1", visitor.port, timeout=SOON)) as connection:
        connection.request("GET", "/reel")
        response = connection.getresponse()
        time.sleep(2)  # Long enough for a command that did not wait to have gone.
        assert json.loads(response.read())["state"] == "finished"


def test_bad_flags_are_refused_before_anything_is_written(rwars, closed_port, home):
    bots = "run", "-w", "bot:idle", "-w", "bot:idle"
    assert "already in use" in rwars(*bots, "--browser", closed_port).refusal()
    assert "no such port" in rwars(*bots, "--browser", 99999).refusal()
    assert "no such file" in rwars(*bots, "--announcer", "nobody.md").refusal()
    assert "should be FILE.md" in rwars(*bots, "--announcer", "bot:idle").refusal()
    assert "enter one" in rwars("run", "-w", "human", "-w", "human", "--browser").refusal()
    assert "holds no runs" in rwars("view", ".").refusal()
    assert list(home.iterdir()) == []


def test_a_page_is_not_written_over_a_record(rwars):
    play(["bot:idle"] * 2, max_turns=1, out="out")
    assert "end in .html" in rwars("view", "out", "--html", "out/match.jsonl").refusal()


def test_a_folder_after_the_browser_flag_is_not_taken_for_a_port(rwars):
    play(["bot:idle"] * 2, max_turns=1, out="out")
    assert rwars("resume", "--browser", "out").code == 0


def test_a_question_that_is_answered_while_the_frames_are_read_is_not_sent(monkeypatch):
    play(["bot:idle"] * 2, max_turns=3, out="out")
    records.rewrite("out", records.lines("out")[:2])
    player = SimpleNamespace(people=("idle",), question={"number": 1})
    site = server.MatchSite(Path("out"), player)
    assert site.initial_data()["question"] == {"number": 1}
    monkeypatch.setattr(frames, "is_locked", lambda folder: setattr(player, "question", None))
    assert site.initial_data()["question"] is None


def test_a_large_report_says_how_many_matches_its_file_holds(monkeypatch):
    evaluate("bot:idle", matches=3, out="out")
    monkeypatch.setattr(report_site, "MOST_PACKED_CHARS", 1)
    told = []
    server.site_of(Path("out")).for_a_file(told.append)
    assert told == ["to stay small, the file holds 1 of 3 matches"]

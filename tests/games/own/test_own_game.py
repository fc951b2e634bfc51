"""A game of six methods, through the commands and the functions."""

import json
import runpy
import sys
from pathlib import Path

import pytest

from robotwars_agents import InputError, Match, Warrior, evaluate, explain, match_graph, play
from robotwars_agents.games.own.source import RESERVED_FIGURES
from tests.support import records
from tests.support.own_games import CONNECT_FOUR, NIM, first_action, nim_with
from tests.support.players import Scripted

BOTS = "-w", "bot:random", "-w", "bot:random"
GAME = "--game", "nim.py"


@pytest.fixture(autouse=True)
def nim(write):
    return write("nim.py", NIM)


@pytest.fixture
def capped(once, rwars, provider):
    """A match in `out` that its cap has stopped, and its calls."""

    def make():
        provider.script = first_action
        stopped = rwars("run", *GAME, "--model", "openai/m", "--max-calls", 3, "--out", "out")
        return stopped, provider.calls

    return once(make)


def test_its_folder_is_opened_only_with_the_games_file(capped, rwars):
    stopped, _ = capped
    assert "Carry on with: rwars-agents resume out --game nim.py --max-calls" in stopped.err
    for command in "resume", "replay", "view", "explain":
        assert rwars(command, "out").refusal().endswith("add --game FILE.py")


def test_it_is_resumed_replayed_and_viewed(capped, rwars, provider):
    _, calls = capped
    provider.calls.clear()
    provider.script = first_action
    done = rwars("resume", "out", *GAME, "--max-calls", 99, "--json").json
    assert (done["game"], done["ending"], done["turns"]) == (
        "nim",
        "win",
        len(calls) + len(provider.calls),
    )
    assert rwars("replay", "out", *GAME, "--json").json == done
    assert rwars("view", "out", *GAME, "--html", "page.html").code == 0


def test_a_model_gets_its_rules_the_observation_and_the_legal_actions(capped):
    _, calls = capped
    system, report = calls[0].system, calls[0].report
    assert "{{ Not a template }}" in system and "forfeits" in system
    assert '{"left": ' in report and report.endswith("take 1\ntake 2") and "moves" not in report


@pytest.mark.slow
def test_it_is_evaluated_and_compared_against_its_bots(rwars):
    game = "--game", CONNECT_FOUR, "--json"
    scored = rwars("eval", "-w", "bot:greedy", "-w", "bot:random", *game, "--out", "e").json
    greedy, random = scored["leaderboard"]
    assert list(greedy["matchups"]) == ["random", "greedy"] and greedy["score"] > random["score"]
    assert 0.05 < random["figures"]["centre"] < 0.3
    found = rwars("explain", "e", *game).json["entrants"]
    kinds = [{m["kind"] for m in each["mistakes"]} for each in found]
    # Even greedy has both, since the review proves results that are several moves away.
    assert kinds == [{"needless_loss", "missed_win"}] * 2
    assert rwars("ab", "bot:random", "bot:greedy", *game).json["verdict"] == "b"


def test_a_person_is_asked_again_and_sees_only_the_observation(rwars):
    typed = b"take 9\nTAKE 2\n" + b"take 1\n" * 9
    done = rwars("run", *GAME, "-w", "human", "-w", "bot:random", "--out", "out", stdin=typed)
    assert done.code == 0 and "take 9 is not allowed" in done.out and "moves" not in done.out
    assert records.lines("out", "step")[0]["decisions"]["human"]["action"] == "take 2"


def test_an_invalid_reply_forfeits():
    players = {"a": lambda view: "take 1", "b": lambda view: "pass", "c": "bot:random"}
    result = play(players, game="nim.py", out="out")
    assert (result.ending, result.winner, result.turns) == ("forfeit", None, 2)
    assert {name: each.rank for name, each in result.players.items()} == {"a": 1, "b": 3, "c": 1}
    assert explain("out").entrants[1].losses[0].cause == "forfeit"


def test_a_result_names_an_opponent_that_forfeits():
    report = evaluate("bot:random", against={"mute": lambda view: ""}, game="nim.py", matches=3)
    assert report.notes == ["mute: forfeited 3 matches by an invalid reply."]


def test_a_class_and_its_file_are_the_same_game(rwars):
    played = rwars.python(
        "import sys; sys.path.append('.')\n"
        "from nim import Nim\nfrom robotwars_agents import play\n"
        "play(['bot:random'] * 2, game=Nim, out='out')"
    )
    assert played.code == 0 and rwars("replay", "out", *GAME).code == 0


def test_it_plays_in_a_graph_and_as_a_class_with_no_file():
    game = runpy.run_path("nim.py")["Nim"]
    graph = match_graph({"mine": lambda view: "take 1", "rival": "bot:random"}, game=game)
    assert graph.invoke({"seed": 3})["result"]["ending"] == "win"


@pytest.mark.parametrize("helper", [False, True])
def test_its_source_is_part_of_a_matchs_identity(rwars, write, helper):
    write("nim.py", "import limits\n" + NIM), write("limits.py", "MOST = 2")
    evaluation = "eval", "-w", "bot:random", *GAME, "--matches", 2, "--cache", "cache", "--json"
    rwars("run", *BOTS, *GAME, "--out", "out"), rwars(*evaluation, "--out", "e")
    assert rwars(*evaluation).json["reused"]["matches"] == 2
    with Path("limits.py" if helper else "nim.py").open("a") as file:
        file.write("\nMOST = 3\n")
    assert "has changed since play began, but" in rwars("replay", "out", *GAME).out
    assert "has changed since play began" in rwars("resume", "out", *GAME).refusal()
    again = rwars(*evaluation, "--out", "e").json
    assert again["reused"]["matches"] == 0 and "source has changed" in again["notes"][0]


def test_line_endings_and_a_byte_order_mark_change_nothing(rwars, write):
    rwars("run", *BOTS, *GAME, "--out", "out")
    write("copy.py", "\ufeff" + NIM.replace("\n", "\r\n").rstrip())
    assert rwars("replay", "out", "--game", "copy.py").code == 0


def test_a_record_or_a_suite_never_causes_a_file_to_be_run(rwars, write):
    write("trap.py", "open('ran', 'w')")
    assert "there is no game" in rwars.refusal("eval", write("s.yaml", "game: trap.py\nmatches: 1"))
    play(["bot:idle"] * 2, max_turns=1, out="out")
    header, *rest = records.lines("out")
    records.rewrite("out", [header | {"game": "trap.py", "game_source": "0"}, *rest])
    assert "add --game" in rwars.refusal("replay", "out") and not Path("ran").exists()


FAILING = """def step(self, state, actions):
    return super().step(state, actions) if state["moves"] < 2 else 1 / 0"""


@pytest.mark.parametrize("command", [("run", *BOTS), ("eval", "-w", "bot:random")], ids=str)
def test_an_exception_stops_the_match_unscored_with_the_traceback(rwars, write, command):
    write("nim.py", nim_with(FAILING))
    done = rwars(*command, *GAME, "--json", "--out", "out")
    assert (done.code, done.json["status"]) == (1, "stopped") and not done.json.get("matches")
    assert "stopped: the game nim: step raised ZeroDivisionError" in done.err
    assert 'nim.py", line 33, in step\n' in done.err and "else 1 / 0" in done.err
    assert "Carry on" not in done.err and "robotwars_agents" not in done.err
    assert rwars("replay", "out", *GAME).code == 0


def test_an_exception_in_a_graph_or_on_a_model_is_a_stop_too(write):
    write("nim.py", nim_with(FAILING))
    players = {"mine": Scripted(script=lambda messages: "take 1"), "rival": "bot:random"}
    hosted = match_graph(players, game="nim.py").invoke({})["result"]
    for result in hosted, vars(play(players, game="nim.py")):
        assert (result["status"], result["turns"]) == ("stopped", 2)
        assert "Traceback" in result["reason"]


def test_helpers_may_have_any_name_and_what_it_prints_spoils_no_json(rwars, write):
    names = "turn outcome draw count settle view notation choices title version source seats style"
    helpers = "".join(f"def {name}(self): 1 / 0\n" for name in names.split())
    write("nim.py", nim_with(helpers) + "print('loaded')")
    assert rwars("eval", "-w", "bot:random", *GAME, "--matches", 2, "--json").json["matches"] == 2


@pytest.fixture
def three_seats(write):
    """Nim for three or more, with a setting and a template."""
    write("turn.md", "{{ seen.left }} of {{ settings.heap }} left: {{ actions | join('/') }}")
    members = """min_players = 3
prompt_template = "turn.md"
class Settings(__import__("pydantic").BaseModel):
    heap: int = 7
def __init__(self):
    super().__init__()
    self.heap = self.settings.heap
@property
def rules(self):
    return f"The heap has {self.heap}."
def start(self, players, seed):
    return super().start(players, seed) | {"left": self.heap}"""
    write("nim.py", nim_with(members))


def test_settings_reach_the_rules_and_the_games_template(three_seats):
    model = Scripted(script=lambda messages: "take 1", seen=[])
    scored = evaluate(Warrior("Go.", model=model), game="nim.py", settings={"heap": 4}, matches=1)
    system, report = (message.text for message in model.seen[0])
    assert system.startswith("The heap has 4.") and report == "4 of 4 left: take 1/take 2"
    assert scored.matches == 1


def test_too_few_players_are_refused(three_seats):
    with pytest.raises(InputError, match="nim is for 3 to 256 players, not 2"):
        Match(["a", "b"], game="nim.py")


def test_a_game_of_three_gets_three_by_default(rwars, write):
    write("nim.py", nim_with("min_players = max_players = 3"))
    played = play(game="nim.py", model=Scripted(script=lambda messages: "take 1"))
    assert set(played.players) == {"bold", "careful", "bold-2"}
    assert "--- bold-2: user" in rwars("check", *GAME, "--show").out
    for keys, entrants in ("opponents: [random]", 1), ("format: tournament", 3):
        suite = write("s.yaml", f"game: nim\nmatches: 1\n{keys}")
        assert evaluate(["bot:random"] * entrants, suite=suite, game="nim.py").matches == 1
    suite = write("s.yaml", "game: nim\nmatches: 1\nformat: tournament\nseats: 2")
    with pytest.raises(InputError, match=r"s.yaml:4: nim is for 3 players, not 2"):
        evaluate(["bot:random"] * 3, suite=suite, game="nim.py")


def test_a_setting_can_be_a_list_or_a_set(rwars, write):
    write(
        "nim.py",
        nim_with("class Settings(__import__('pydantic').BaseModel):\n    tags: set[str] = set()"),
    )
    tags = list("abcdefgh")
    assert rwars("run", *BOTS, *GAME, "--set", f"tags={json.dumps(tags)}", "--out", "out").code == 0
    assert records.lines("out")[0]["settings"] == {"tags": tags}


def test_a_memory_that_cannot_be_kept_is_warned_of(rwars, write):
    done = rwars("check", "--game", "rockwar", write("w.md", "---\nmemory: 3\n---\nGo."))
    assert "memory is ignored" in done.err


def test_a_dry_run_is_bounded_by_max_steps():
    warrior = Warrior("Go.", model="openai/gpt-4o-mini", max_tokens=10)
    most = evaluate(warrior, game=CONNECT_FOUR, matches=2, dry_run=True)
    assert (most.calls, most.output_tokens) == (168, 1680)  # Each may be asked again.


def test_no_figure_can_take_the_name_of_a_column():
    evaluate("bot:random", game="nim.py", matches=1, out="out")
    header = Path("out/results.csv").read_text(encoding="utf-8-sig").splitlines()[0]
    assert set(header.replace('"', "").split(",")) <= RESERVED_FIGURES


@pytest.mark.slow
def test_an_installed_package_registers_its_game(rwars, write):
    write("site/games_kit/__init__.py", ""), write("site/games_kit/nim.py", NIM)
    write("site/games_kit-1.dist-info/METADATA", "Name: games_kit\nVersion: 1")
    entry = "[robotwars_agents.games]\nnim = games_kit.nim:Nim"
    write("site/games_kit-1.dist-info/entry_points.txt", entry)
    rwars.env["PYTHONPATH"] = str(Path("site").absolute())
    done = rwars.cold("run", "--game", "nim", *BOTS, "--out", "out", "--json")
    assert rwars.cold("replay", "out", "--json").json == done.json


@pytest.mark.slow
def test_workers_are_sent_a_file_or_a_scripts_class(rwars, write):
    common = "eval", "-w", "bot:greedy", "--game", CONNECT_FOUR, "--matches", 6, "--json"
    here, there = (rwars.cold(*common, "--workers", n).json["leaderboard"] for n in (1, 2))
    assert here == there
    script = "from robotwars_agents import evaluate\n"
    script += "print(evaluate('bot:random', game=Nim, workers=2, matches=4).matches)"
    assert rwars.program(sys.executable, write("script.py", NIM + script)).out == "4\n"


@pytest.mark.slow
def test_it_is_improved(rwars, write, provider):
    def script(call):
        if call.system.startswith("You coach"):
            return "<personality>Leave a multiple of three.</personality>"
        left = json.loads(call.report.splitlines()[1])["left"]
        return f"take {left % 3 or 1}" if "multiple" in call.system else "take 3"

    provider.script = script
    arguments = "--model", "openai/m", "--max-calls", 2000, "--json", "--out", "out"
    done = rwars("improve", write("mine.md", "Be greedy."), *GAME, *arguments).json
    assert done["verdict"] == "b" and "multiple" in Path(done["warrior"]).read_text()
    assert rwars("view", "out", *GAME, "--html", "page.html").code == 0

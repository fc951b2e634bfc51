import sys

import pytest

from tests.support import records
from tests.support.command import holding
from tests.support.shared import ROOT

BOTS = ("-w", "bot:sniper", "-w", "bot:idle")


@pytest.mark.slow
def test_the_installed_command_plays_the_shipped_roster_on_a_provider(rwars, provider, home):
    done = rwars.cold("run", "--model", "openai/gpt-4o-mini", "--max-turns", 3, "--json")
    result = done.json
    assert done.code == 0 and done.out.count("\n") == 1
    assert list(result)[:8] == "status game seed turns winner ending out players".split()  # noqa: SIM905
    assert (result["status"], result["turns"], result["ending"]) == ("finished", 3, "turn_limit")
    assert set(result["players"]) == {path.stem for path in (ROOT / "warriors").glob("[!_]*.md")}
    sentinel = result["players"]["sentinel"]
    assert (sentinel["rank"], sentinel["score"], sentinel["decisions"]) == (1, 0.5, 3)
    assert (sentinel["input_tokens"], sentinel["output_tokens"]) == (300, 30)
    assert sentinel["cost_usd"] == pytest.approx(300 * 0.15e-6 + 30 * 0.6e-6)
    assert f"seed {result['seed']}" in done.err
    starts = "5 players", "Likely cost", "Turn", "  "
    assert all(line.startswith(starts) for line in done.err.splitlines())
    assert (home / result["out"]).parent == home / "runs"


def test_warriors_are_asked_at_the_same_time(rwars, match, provider):
    with holding("a warrior was not asked while another was thinking") as hold:
        provider.script = lambda c: hold(lambda: len(provider.calls) >= 3 * c.turn) and "STAY"
        assert rwars(*match()).code == 0
    assert (provider.most_at_once, len(provider.calls)) == (3, 12)


@pytest.mark.slow
def test_five_hundred_turns(rwars, provider, write):
    provider.script = lambda call: "STAY"
    warrior = f"{write('a.md', 'Rest.')}@openai/m"
    result = rwars("run", "-w", warrior, "-w", "bot:idle", "--json").json
    assert (result["turns"], result["players"]["a"]["decisions"]) == (500, 500)
    assert (result["players"]["a"]["cost_usd"], result["players"]["idle"]["cost_usd"]) == (None, 0)


def test_an_invalid_reply_costs_a_roll_and_the_warrior_is_told_why(rwars, match, provider):
    provider.script = lambda call: "STAY\nMOVE north" if call.key == ("ann", 1) else "STAY"
    assert rwars(*match()).json["players"]["ann"]["invalid"] == 1
    cost = records.lines("out", "step")[0]["events"][0]["cost"]
    [told] = [call.report for call in provider.calls if call.key == ("ann", 2)]
    assert f"invalid (the reply held more than one action) and cost {cost} life" in told
    assert f"with {100 - cost} life" in told


def test_scores_are_the_share_of_opponents_outranked(rwars, match, provider):
    def script(call):
        square = call.report.split("column ")[1].split(" (")[0].replace(" row ", "")
        return f"ATTACK {square} 100" if call.warrior != "cy" else "STAY"

    provider.script = script
    result = rwars(*match()).json
    standings = {name: (p["rank"], p["score"]) for name, p in result["players"].items()}
    assert standings == {"cy": (1, 1), "ann": (2, 0.25), "bob": (2, 0.25)}
    assert (result["winner"], result["ending"]) == ("cy", "last_standing")


@pytest.mark.parametrize(
    ("arguments", "problem"),
    [
        (["-w", "nowhere/"], "nowhere/: there is no such folder"),
        (["-w", "gone.md", "-w", "team"], "gone.md: there is no such file"),
        (["-w", "team/ann.md"], "--warriors: a match needs at least two entrants"),
        (["-w", "team", "-w", "broken.md"], "broken.md:1: front matter is not closed"),
        (["-w", "team/ann.md", "team/bob.md"], "team/bob.md: put -w before each entrant"),
        (["-w", "team", "-w", "bot:nope"], "bot:nope: there is no such bot; choose from random"),
        (["-w", "bot:idle"] * 257, "--warriors: 257 entrants; enter at most 256"),
        (["--size", "2x2"], "--size 2x2 has fewer squares than the 5 players"),
        (["--size", "big"], "--size should be WIDTHxHEIGHT"),
        (["--size", "201x5"], "--size: width should be less than or equal to 200"),
        (["--size", "5x5", "--width", "6"], "--width and --size both set width"),
        (["--life", "0"], "--life: life should be greater than or equal to 1"),
        (["--max-turns", "many"], "--max-turns"),
        (["--set", "colour=red"], "--set: robotwars has no setting 'colour'"),
        (["--game", "chess"], "--game: there is no game 'chess'"),
        (["--timeout", "0"], "--timeout should be greater than 0"),
        (["--seed", "9" * 30], "--seed should be a whole number up to"),
        (["--model", "opnai/m"], "--model: unknown provider 'opnai' in 'opnai/m'; did you mean"),
        (["--model", "zzz/m"], "unknown provider 'zzz' in 'zzz/m'; start the name with one of"),
        (["--model", "big"], "--model: model 'big' should be PROVIDER/MODEL"),
        (["--model", "anthropic/m"], "--model: anthropic/m needs a key; export ANTHROPIC_API_KEY"),
        (["--model", "hosted_vllm/m"], "has no address; export HOSTED_VLLM_API_BASE"),
        (["--model", "local/gpt"], "--model: there is no embedded model 'local/gpt'"),
        (["--model", "local/gone.gguf"], "gone.gguf: cannot be read"),
        (["--model", "openai/m", "-w", "team/ann.md@openai/n"], "--model names a model too"),
        (["--rules", "gone.md"], "gone.md: cannot be read"),
        (["--colour"], "--colour"),
    ],
    ids=lambda value: " ".join(value[:4]) if isinstance(value, list) else "",
)
def test_bad_input_gets_one_line_before_any_call(
    rwars, match, provider, write, home, arguments, problem
):
    write("broken.md", "---\ntop_p: 1\nBe bold.")
    assert problem in rwars.refusal("run", *arguments)
    assert not provider.calls and not (home / "runs").exists()


def test_settings_come_from_short_flags_or_set(rwars):
    rwars("run", *BOTS, "--size", "4X3", "--set", "life=7", "--set", "max-turns=2", "--out", "o")
    assert records.lines("o")[0]["settings"] == {"width": 4, "height": 3, "life": 7, "max_turns": 2}


@pytest.mark.parametrize(
    ("arguments", "absent"),
    [(("run", *BOTS), ["litellm", "xllamacpp"]), (("--help",), ["pydantic", "rich", "langgraph"])],
)
def test_heavy_imports_happen_only_when_needed(rwars, arguments, absent):
    done = rwars.program(sys.executable, "-X", "importtime", "-m", "robotwars_agents", *arguments)
    imported = {line.split("|")[-1].strip() for line in done.err.splitlines()}
    assert done.code == 0 and "typer" in imported and not imported & set(absent)


def test_version(rwars):
    assert rwars("--version").out.startswith("rwars-agents 0.")

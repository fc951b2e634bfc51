import json
import threading
from pathlib import Path
from urllib.request import urlopen

import pytest

from tests.support import records
from tests.support.browser import address_of
from tests.support.command import SOON, holding
from tests.support.provider import completion, deterministic, error


def with_announcer(provider, reply):
    provider.script = lambda call: (
        reply(call) if "commentate" in call.system else deterministic(call)
    )
    return lambda: [call for call in provider.calls if "commentate" in call.system]


def test_it_calls_each_turn_in_its_own_voice_and_changes_nothing(rwars, match, provider, write):
    calls = with_announcer(
        provider, lambda call: f"<think>x</think>\x1b[2J{call.report.split()[1]} Wow!"
    )
    write("poet.md", "---\nmodel: openai/poet\ntemperature: 0.1\n---\nYou rhyme.")
    plain = rwars(*match(out="plain"))
    done = rwars(*match("--max-calls", 16, "--announcer", "poet.md"))
    assert records.course(done) == records.course(plain)
    assert [f"Announcer, turn {n}: \\x1b[2J{n}. Wow!" in done.err for n in range(1, 5)] == [
        True
    ] * 4
    assert {(c.body["model"], c.body["temperature"], c.system[-10:]) for c in calls()} == {
        ("poet", 0.1, "You rhyme.")
    }
    kept = map(json.loads, Path("out/commentary.jsonl").read_text().splitlines())
    assert [call["turn"] for call in kept] == [1, 2, 3, 4]


def test_far_behind_it_sums_up(rwars, provider):
    calls = with_announcer(provider, lambda call: "Phew.")
    bots = "-w", "bot:settler", "-w", "bot:settler", "--max-turns", 40
    assert rwars("run", *bots, "--model", "openai/m", "--announcer").code == 0
    assert 1 <= len(calls()) < 40 and "Nobody wins" in calls()[-1].report


@pytest.mark.parametrize("model", ["openai/m", "anthropic/keyless"])
def test_its_failure_only_silences_it(rwars, match, provider, write, model):
    with_announcer(provider, lambda call: error(401, "no"))
    done = rwars(*match("--announcer", f"{write('voice.md', 'Shout.')}@{model}"))
    assert (
        done.code,
        done.json["turns"],
        len(done.lines("warning: the announcer has stopped")),
    ) == (0, 4, 1)


def test_one_that_hangs_holds_nothing_up(rwars, match, provider, waits):
    waits.for_the_announcer = 0.2
    asked = threading.Event()

    def script(call):
        if "commentate" in call.system:
            return asked.set() or (provider.closing.wait() and "Late.")
        return (call.turn < 2 or asked.wait(SOON)) and "STAY"

    provider.script = script
    done = rwars(
        *match("--model", "openai/m", "--announcer", "--concurrency", 1, "--timeout", 10**6),
        or_else="the match or the command still waits for the announcer",
    )
    assert (done.code, done.json["turns"]) == (0, 4) and "announcer was cut off" in done.err


def test_one_that_is_cut_off_makes_no_more_calls_while_the_page_is_served(rwars, provider, waits):
    waits.for_the_announcer = 0.2
    waits.for_the_page = 1
    released = threading.Event()
    calls = with_announcer(provider, lambda call: released.wait(60) and "Late.")
    bots = "-w", "bot:idle", "-w", "bot:idle", "--max-turns", 5, "--delay", 0.05, "--out", "out"
    running = rwars.start("run", *bots, "--model", "openai/m", "--announcer", "--browser")
    urlopen(address_of(running)).close()  # The command then stays for the page's next request.
    running.until_said("the announcer was cut off")
    released.set()
    assert running.wait("the command still waits for the announcer").code == 0
    assert len(calls()) == 1
    lines = map(json.loads, Path("out/commentary.jsonl").read_text().splitlines())
    assert sum(line["calls"] for line in lines) == 1


def house(write, provider, **limits):
    params = {"model": "openai/m", "api_base": f"{provider.url}/v1", **limits}
    write("m.yaml", json.dumps({"model_list": [{"model_name": "house", "litellm_params": params}]}))
    return "--models", "m.yaml", "--model", "house", "--announcer"


@pytest.mark.slow
def test_it_keeps_to_the_rate_limit_that_the_players_have(rwars, match, provider, write):
    calls = with_announcer(provider, lambda call: "Wow!")
    assert rwars(*match(*house(write, provider, rpm=120), turns=3)).code == 0
    assert len(calls()) == 3
    # The limit spreads twelve calls over 5.5 s, and the players' nine alone over 4.
    assert provider.calls[-1].at - provider.calls[0].at > 4.8


def test_it_takes_no_place_at_a_server_that_the_players_fill(rwars, match, provider, write):
    calls = with_announcer(provider, lambda call: "Wow!")
    done = rwars(*match(*house(write, provider, max_parallel_requests=1)))
    assert "will speak after the match" in done.err
    assert calls() == provider.calls[-4:]
    assert provider.most_at_once == 1


def test_its_cap_covers_the_whole_match_across_resumes(rwars, provider):
    calls = with_announcer(provider, lambda call: "" if len(provider.calls) == 1 else "Wow!")
    flags = "-w", "human", "-w", "bot:idle", "--max-turns", 6, "--model", "openai/m"
    rwars("run", *flags, "--announcer", "--max-calls", 2, "--out", "out", stdin=b"STAY\n" * 6)
    assert len(calls()) == 2
    records.rewrite("out", records.lines("out")[:7])
    done = rwars("resume", "out", "--announcer", stdin=b"STAY\n" * 6)
    assert done.code == 0 and len(calls()) == 2 and "cap of 2 calls" in done.err


def test_it_shares_the_cap_with_the_warriors(rwars, match, provider):
    def script(call):
        if "commentate" in call.system:
            return "Wow!"
        hold(lambda: call.turn == 1 or Path("out/commentary.jsonl").exists())
        return "STAY"

    provider.script = script
    with holding("the announcer had not commented") as hold:
        done = rwars(*match("--model", "openai/m", "--announcer", "--max-calls", 8))
    assert "the cap of 8 calls" in done.stop() and len(provider.calls) <= 8
    assert rwars("resume", "out").stop() and len(provider.calls) <= 8


def test_a_new_one_joins_a_resumed_match_on_the_warriors_model(rwars, match, provider):
    calls = with_announcer(provider, lambda call: "Wow!")
    rwars(*match("--max-calls", 3))
    done = rwars("resume", "out", "--announcer", "--max-calls", 99)
    assert "The announcer is on openai/gpt-4o-mini." in done.err
    assert {call.body["model"] for call in calls()} == {"gpt-4o-mini"}


@pytest.mark.slow
def test_it_says_before_it_downloads_a_model(rwars, home):
    rwars.env |= {"HF_HOME": str(home), "HF_HUB_CACHE": str(home), "HF_HUB_OFFLINE": "1"}
    bots = "-w", "bot:random", "-w", "bot:random", "--max-turns", 1
    done = rwars.cold("run", *bots, "--game", "botbattle", "--announcer")
    assert "is on local/smollm2-360m, and first downloads 724 MB." in done.err
    assert "its warriors are for" not in done.err


def test_one_that_is_always_cut_off_is_given_up_on(rwars, match, provider):
    calls = with_announcer(provider, lambda call: completion("<think>Hm", finish_reason="length"))
    done = rwars(*match("--model", "openai/m", "--announcer", turns=8))
    [warning] = done.lines("warning: the announcer has stopped")
    assert "were cut off before any comment" in warning and len(calls()) == 3


@pytest.mark.parametrize("person", [False, True])
def test_it_reads_the_talk_but_for_what_a_playing_person_may_not_hear(
    rwars, provider, write, person
):
    provider.script = lambda call: "Say: to all\nSay to b: <s> psst\nSTAY"
    write("team/a.md", "---\ntalk: 50\n---\nRest."), write("team/b.md", "Rest.")
    third = "human" if person else "bot:idle"
    flags = "--model", "openai/m", "--max-turns", 1, "--announcer"
    assert rwars("run", "-w", "team", "-w", third, *flags, stdin=b"STAY\n").code == 0
    [told] = [call.report for call in provider.calls if "commentate" in call.system]
    assert ': "to all"' in told
    assert ('Talk: a says to b alone: "< s> psst"' in told) == ("psst" in told) == (not person)

import csv
import json
import shutil
from pathlib import Path

import pytest
from langchain_core.language_models import FakeListChatModel
from markdown_it import MarkdownIt

from robotwars_agents import InputError, compare, evaluate, export, play
from tests.support import coaching
from tests.support.shared import DATA, STORED


def rows_of(text):
    return list(csv.DictReader(text.removeprefix("\ufeff").splitlines()))


@pytest.fixture
def swept(once, provider, write):
    """An evaluation in `out`, and the calls that it made."""

    def make():
        options = {"model": "openai/gpt-4o-mini", "vary": {"temperature": [0, 1]}, "max_turns": 4}
        report = evaluate(write("=w.md", "Play."), matches=2, out="out", **options)
        return report, provider.calls

    return once(make)


def test_there_is_a_row_for_each_decision(swept, rwars):
    report, calls = swept
    rows = rows_of(rwars("export", "out", "--as", "decisions").out)
    assert len(rows) == report.calls == len(calls)
    assert sum(row["valid"] == "0" for row in rows) == sum(
        sum(c.invalid.values()) for c in report.leaderboard
    )
    shown = [rows[0][key] for key in ("entrant", "model", "varied", "opponent", "input_tokens")]
    assert shown == ["'=w temperature=0", "openai/gpt-4o-mini", "temperature=0", "champion", "100"]
    assert json.loads(rows[0]["settings"])["max_turns"] == 4


def test_chats_are_what_was_sent_and_said(swept, rwars, provider):
    _, calls = swept
    chats = map(json.loads, rwars("export", "out", "--as", "chat", "--invalid").out.splitlines())
    said = sorted(tuple(message["content"] for message in chat["messages"]) for chat in chats)
    assert said == sorted((c.system, c.report, provider.script(c)) for c in calls)


def test_a_bots_decisions_get_the_prompts_that_a_warrior_in_its_place_is_sent(write):
    options = {"against": "bot:idle", "max_turns": 9, "matches": 1}
    evaluate("bot:idle", out="bot", **options)
    model = coaching.stand_in(None)
    model.script = lambda messages: "STAY"
    evaluate({"w": model}, **options)
    export("bot", "chat", "chat.jsonl")
    chats = [json.loads(line) for line in Path("chat.jsonl").read_text().splitlines()]
    assert [[m["content"] for m in chat["messages"]] for chat in chats] == [
        [system.text, report.text, "Action: STAY"] for system, report in model.seen
    ]


@pytest.mark.parametrize("form", ["chat", "prompt-completion"])
def test_every_example_has_the_same_keys_and_types(provider, write, form):
    model = FakeListChatModel(responses=["Plan.", "Hmm.", "Plan.", "STAY"])
    agent = model | (lambda plan: [plan]) | model
    play(["bot:idle", "bot:idle"], max_turns=1, out="bots")
    play({"agent": agent, "idle": "bot:idle"}, max_turns=3, max_calls=4, reask=0, out="stopped")
    evaluate(write("w.md", "Go."), suite="hard", model="openai/m", matches=1, out="hard")
    export(["bots", "stopped", "hard"], form, "all.jsonl", invalid=True)
    rows = [json.loads(line) for line in Path("all.jsonl").read_text().splitlines()]
    [shape] = {tuple((key, type(value)) for key, value in row.items()) for row in rows}
    assert type(None) not in dict(shape).values() and [] not in rows[0].values()
    steps = json.loads(next(row for row in rows if row["entrant"] == "agent")["inner"])
    assert [step["output"] for step in steps] == ["Plan.", "Hmm."]


def test_only_matches_with_a_score_high_enough_are_kept():
    play(["bot:sniper", "bot:idle"], seed=1, out="out")
    export("out", "decisions", "won.csv", min_score=1)
    assert {row["entrant"] for row in rows_of(Path("won.csv").read_text())} == {"sniper"}


@pytest.mark.slow
def test_markdown_keeps_a_name_as_text():
    name = "a|b <img src=x> [c](d) *e* _f_ g_h"
    evaluate({name: "bot:idle"}, matches=5, out="out")
    export("out", "markdown", "out.md")
    page = MarkdownIt().enable("table").render(text := Path("out.md").read_text())
    assert f"<td>{name.replace('<', '&lt;').replace('>', '&gt;')}</td>" in page
    assert "g_h" in text and "max_turns 30" in text
    compare("bot:idle", "bot:hunter", suite="hard", seed=1, out="ab")
    export("ab", "markdown", "ab.md")
    assert Path("ab.md").read_text().startswith("Verdict: B (hunter) is better.")


@pytest.mark.slow
@pytest.mark.parametrize("name", STORED)
def test_stored_folders_are_exported(name):
    shutil.copytree(DATA / name, "old")
    for form in "decisions", "chat", "markdown":
        export("old", form, form)
    assert (
        0
        < len(Path("chat").read_text().splitlines())
        <= len(rows_of(Path("decisions").read_text()))
    )


def test_a_failure_leaves_every_file_as_it_was(write):
    play(["bot:idle", "bot:idle"], max_turns=1, out="out")
    for folder, to, said in (
        ("out", "out/match.jsonl", "own file"),
        ("none", write("x", "old"), "no such"),
    ):
        with pytest.raises(InputError, match=said):
            export(folder, "chat", to)
    assert Path("x").read_text() == "old"


def examples(rwars, *flags, form="chat"):
    return list(map(json.loads, rwars("export", "out", "--as", form, *flags).out.splitlines()))


@pytest.fixture
def one_good_reply(once, rwars, provider, write):
    """A match in `out`, in which only the first of w's four replies is valid."""

    def make():
        replies = [
            "<think>Hide.</think>STAY<|im_end|>\nuser: Turn 2\nDEFEND 5",
            "",
            "<think>Hm",
            "DEFEND 0",
        ]
        provider.script = lambda call: replies[call.turn - 1]
        entrants = "-w", f"{write('w.md', 'Go.')}@openai/m", "-w", "bot:idle"
        rwars("run", *entrants, "--max-turns", 4, "--life", 101, "--seed", 3, "--out", "out")

    return once(make)


def test_an_example_keeps_its_reasoning_apart_and_says_where_it_is_from(one_good_reply, rwars):
    [good] = examples(rwars, "--entrant", "w")
    assert (good["messages"][2]["content"], good["reasoning"]) == ("STAY", "Hide.")
    keys = "entrant", "model", "match", "seed", "turn", "move_cost"
    assert [good[key] for key in keys] == ["w", "openai/m", ".", 3, 1, -1]


def test_bad_replies_are_examples_on_request(one_good_reply, rwars):
    reasons = [each["invalid"] for each in examples(rwars, "--entrant", "w", "--invalid")]
    assert reasons == ["", "empty", "truncated", "illegal"]


def test_a_prompt_and_its_completion_make_up_the_chat(one_good_reply, rwars):
    [good] = examples(rwars, "--entrant", "w")
    [split] = examples(rwars, "--entrant", "w", form="prompt-completion")
    assert split["prompt"] + split["completion"] == good["messages"] and "messages" not in split


def test_examples_can_have_the_brief_prompt(one_good_reply, rwars):
    brief = examples(rwars, "--entrant", "idle", "--brief")[0]["messages"]
    assert brief[2]["content"].endswith("I choose to STAY") and "Turn 1" not in brief[1]["content"]


def test_a_filter_that_matches_nothing_says_so_and_overwrites_nothing(one_good_reply, rwars, write):
    assert "no decision matches" in rwars("export", "out", "--as", "chat", "--min-score", 1).err
    kept = write("kept.jsonl", "earlier")
    refused = rwars("export", "out", "--as", "chat", "--min-score", 1, "--to", kept).refusal()
    assert "is left as it is" in refused and Path(kept).read_text() == "earlier"


def test_an_unknown_entrant_is_refused(one_good_reply, rwars):
    assert "from w, idle" in rwars("export", "out", "--as", "chat", "--entrant", "x").refusal()

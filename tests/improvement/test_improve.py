"""`improve`, with a stand-in player that obeys its personality and stand-in coaches."""

import asyncio
import json
import re
import signal
from pathlib import Path
from unittest.mock import patch

import pytest

from robotwars_agents import InputError, aimprove, improve
from robotwars_agents.improvement.search import leader
from robotwars_agents.review import kept_trials
from tests.support import coaching, records
from tests.support.coaching import FLAWED, FLAWS, PLAN, stand_in, tagged
from tests.support.players import Scripted
from tests.support.provider import Say, error

FRONT = "---\n# A remark.\ndescription: Flawed\nparameters: {who: you}\n---\n"
SHORT = {"against": ["bot:idle"], "max_turns": 5, "life": 10, "seed": 1}
FLAGS = "--against", "bot:idle", "--max-turns", 5, "--seed", 1, "--out", "out", "--json"


def improved(write, coach, text=FLAWED, **more):
    options = SHORT | {"max_calls": 2000, "out": "out"} | more
    return improve(write("w.md", text), model=stand_in(coach), **options)


def seeds(stage):
    found = Path("out", stage).rglob("match.jsonl")
    return {records.lines(path.parent, "setup")[0]["seed"] for path in found}


@pytest.fixture
def mended(once, rwars, provider, write):
    """An improvement in `out`: the command, its calls, and those that were answered."""

    def make():
        provider.script = coaching.script(coaching.mend)
        warrior = f"{write('w.md', FRONT + FLAWED)}@openai/gpt-4o-mini"
        done = rwars("improve", warrior, "--coach", "openai/gpt-4o", "--max-cost", 1, *FLAGS)
        return done, provider.calls, provider.answered

    return once(make)


@pytest.mark.slow
def test_flaws_are_mended_confirmed_and_written_with_the_front_matter(mended):
    done, _, _ = mended
    result = done.json
    assert (done.code, result["status"], result["verdict"]) == (0, "finished", "b")
    assert Path(result["warrior"]) == Path("out/improved/w.md") and result["interval"][0] > 0
    assert Path(result["warrior"]).read_text() == f"{FRONT}{PLAN}\n"
    assert Path("w.md").read_text() == FRONT + FLAWED
    assert "Draft 1 is kept: it " in done.err


@pytest.mark.slow
def test_its_result_counts_every_call(mended):
    done, _, answered = mended
    result = done.json
    assert result["calls"] == len(answered) and 0 < result["cost_usd"] < 1


@pytest.mark.slow
def test_the_finalist_meets_opponents_that_it_has_not_seen(mended):
    result = mended[0].json
    assert "idle" not in result["unseen"]["opponents"] and result["unseen"]["matches"] % 10 == 0


@pytest.mark.slow
def test_the_coach_is_told_the_rules_and_the_mistakes(mended):
    _, calls, _ = mended
    coached = [call for call in calls if coaching.is_coach(call.system)]
    assert {call.body["model"] for call in coached} == {"gpt-4o"}
    assert "A turn is settled in this order" in coached[0].system
    assert "shot off the board" in coached[0].report and "Turn 1. Its action" in coached[0].report


@pytest.mark.slow
def test_no_two_stages_share_a_seed(mended):
    stages = [seeds(stage) for stage in ("search", "selection", "unseen", "confirmation")]
    assert all(stages) and len(set.union(*stages)) == sum(map(len, stages))


@pytest.mark.slow
def test_a_finished_improvement_replays_and_resumes_with_no_call(mended, rwars, provider):
    result = mended[0].json
    asked = len(provider.calls)
    assert rwars("replay", "out", "--json").json == rwars("resume", "out", "--json").json == result
    assert len(provider.calls) == asked


@pytest.mark.slow
def test_commands_for_other_runs_refuse_its_folder(mended, rwars):
    assert "name a part, such as out/confirmation" in rwars("explain", "out").refusal()
    assert (
        "already holds an improvement" in rwars("eval", "-w", "bot:idle", "--out", "out").refusal()
    )


@pytest.mark.slow
@pytest.mark.parametrize("calls", [30, 150, 420])
def test_a_kill_is_resumed_without_paying_again(rwars, provider, write, calls):
    obey = coaching.script(coaching.mend)
    warrior = f"{write('w.md', FLAWED)}@openai/m"
    arguments = "improve", warrior, "--max-calls", 2000, "--concurrency", 1, *FLAGS

    def hang_once(call):
        if len(provider.calls) == calls:
            provider.closing.wait()
        return obey(call)

    provider.script = hang_once
    running = rwars.start(*arguments)
    running.until(lambda: len(provider.calls) == calls)
    running.signal(signal.SIGKILL), running.wait()
    assert rwars("view", "out", "--html", "out.html").code == 0
    result = rwars("resume", "out", "--json").json
    assert result["verdict"] == "b" and result["calls"] == len(provider.calls) - 1
    assert not [path for path in Path("out").rglob("*") if path.suffix in (".bin", ".pkl")]


@pytest.mark.slow
def test_ctrl_c_and_a_coach_that_fails_both_stop_it_for_a_resume(rwars, provider, write):
    obey = coaching.script(coaching.mend)
    provider.script = lambda c: error(401, "no") if coaching.is_coach(c.system) else obey(c)
    done = rwars("improve", f"{write('w.md', FLAWED)}@openai/m", "--max-calls", 2000, *FLAGS)
    assert done.stop() and done.json["status"] == "stopped" and "resume out" in done.err
    provider.script, asked = obey, len(provider.calls)
    running = rwars.start("resume", "out")
    running.until(lambda: len(provider.calls) > asked + 10)
    running.signal(signal.SIGINT)
    assert running.wait("Ctrl-C has not stopped it").code == 130
    assert rwars("resume", "out", "--json").json["verdict"] == "b"


@pytest.mark.slow
def test_a_resumed_search_does_not_play_its_trials_again(provider, write):
    obey = coaching.script(coaching.mend)
    provider.script = lambda c: error(401, "no") if coaching.is_coach(c.system) else obey(c)
    warrior = write("w.md", FLAWED)
    with patch.object(kept_trials, "try_advice", wraps=kept_trials.try_advice) as tried:
        for _ in range(2):
            result = improve(warrior, model="openai/m", max_calls=2000, out="out", **SHORT)
            assert (result.status, tried.call_count) == ("stopped", 1)


@pytest.mark.slow
def test_a_small_budget_is_refused_with_a_figure_that_is_enough(write):
    with pytest.raises(InputError, match="needs a cap"):
        improved(write, coaching.reword, max_calls=None)
    with pytest.raises(InputError, match="too small for 3 proposals") as refused:
        improved(write, coaching.reword, max_calls=100)
    assert not Path("out").exists()
    needed = int(re.search(r"max_calls=(\d+)", str(refused.value))[1])
    with pytest.raises(InputError):
        improved(write, coaching.reword, max_calls=needed - 1)
    result = improved(write, coaching.reword, PLAN, max_calls=needed)
    assert (result.status, result.warrior) == ("finished", None)
    assert len(result.drafts) > 3 and result.calls <= needed


@pytest.mark.slow
def test_a_cap_ends_the_confirmation_and_a_higher_one_goes_on(write):
    def steady(report):  # It mends a flaw that decides no match, so no verdict comes soon.
        return tagged("Rest." if "off_board" in report else coaching.personality_in(report))

    more = {"against": ["bot:porcupine"], "max_turns": 2, "margin": 0.01}
    first = improved(write, steady, FLAWS["off_board"], max_calls=230, **more)
    assert (first.status, first.verdict, first.calls) == ("finished", "inconclusive", 230)
    assert "The confirmation ended early" in first.notes[-1] and first.warrior is None
    later = improved(write, steady, FLAWS["off_board"], max_calls=270, **more)
    assert later.pairs > first.pairs and later.drafts == first.drafts


@pytest.mark.slow
def test_the_coachs_text_is_plain_text_or_is_not_tried(write):
    write("secret.md", "A secret.")
    replies = [
        '{% include "secret.md" %}',
        "---\nmodel: openai/other\n---\nWin.",
        "model: openai/other\nWin.",
        "Win {{ 7 * 7 }}.",
        "Win. " * 500,
        "Win.\x1b[2J",
    ]
    left = iter(replies)
    result = improved(write, lambda report: tagged(next(left)), FRONT + FLAWED, max_turns=1)
    assert [draft.text for draft in result.drafts[1:]] == [reply.strip() for reply in replies]
    assert all(draft.score is None and not draft.is_kept for draft in result.drafts[1:])
    assert (result.verdict, result.finalist, result.warrior) == (None, None, None)
    assert "the limit is 2,000" in result.drafts[5].why


@pytest.mark.slow
def test_a_reply_that_is_cut_off_is_not_tried(provider, write):
    provider.script = coaching.script(lambda report: Say(tagged(PLAN), finish="length"))
    options = SHORT | {"max_turns": 1, "max_calls": 200}
    result = improve(write("w.md", FLAWED), model="openai/m", **options)
    assert {draft.why for draft in result.drafts[1:]} == {
        "the coach gave no whole draft between <personality> tags, even when asked again"
    }
    assert Path(result.out).parent == Path("runs") and result.cost_usd is None


@pytest.mark.slow
def test_a_draft_that_breaks_expect_is_rejected(write):
    text = f"---\nexpect: {{attack: {{min: 0.9}}}}\n---\n{FLAWED}"
    result = improved(write, lambda report: tagged(PLAN), text, max_turns=2, max_calls=300)
    assert result.warrior is None and result.drafts[1].score > result.drafts[1].parent_score
    assert result.drafts[1].why == "it breaks expect: attack is 0.00, under 0.9"


@pytest.mark.slow
def test_the_original_is_not_tried_as_a_draft(write):
    result = improved(write, lambda report: tagged(FLAWED), max_turns=1, max_pairs=1)
    assert {(draft.score, draft.why) for draft in result.drafts[1:]} == {
        (None, "it is the same as the original or a draft that was kept")
    }


@pytest.mark.slow
def test_a_draft_that_trades_a_mistake_for_invalid_replies_is_rejected(write):
    def script(messages):
        system = messages[0].text
        if coaching.is_coach(system):
            return tagged("Mumble.")
        return "Mumble." if "Mumble" in system else "ATTACK 9,9 1"

    options = SHORT | {"life": 100, "max_turns": 1, "max_calls": 200}
    result = improve(write("w.md", "Miss."), model=Scripted(script=script), **options)
    assert result.finalist is None and result.drafts[1].score == result.drafts[1].parent_score


@pytest.mark.slow
def test_more_pairs_carry_an_inconclusive_confirmation_on(write):
    first = improved(write, lambda report: tagged(PLAN), max_turns=2, max_calls=300, max_pairs=3)
    assert first.verdict == "inconclusive" and "max_pairs=" in first.notes[-1]
    later = improved(write, lambda report: tagged(PLAN), max_turns=2, max_calls=300, max_pairs=40)
    assert (later.verdict, later.drafts) == ("b", first.drafts)


def test_a_dollar_cap_is_refused_for_free_models(write, provider):
    prices = "input_cost_per_token: 0, output_cost_per_token: 0"
    models = write(
        "m.yaml", f"model_list: [{{model_name: m, litellm_params: {{model: openai/m, {prices}}}}}]"
    )
    with pytest.raises(InputError, match="these models are free; give max_calls"):
        improve(write("w.md", PLAN), model="m", models=models, max_cost=5)


@pytest.mark.slow
def test_it_can_be_awaited_and_a_folder_keeps_to_its_own_task(write):
    options = SHORT | {"max_turns": 1, "max_calls": 200, "out": "out"}
    model = stand_in(coaching.reword)
    result = asyncio.run(aimprove(write("w.md", PLAN), model=model, **options))
    assert result.status == "finished" and result.calls == len(model.seen)
    assert json.loads(Path("out/improvement.jsonl").read_text().splitlines()[0])["format"] == 3
    with pytest.raises(InputError, match="holds a different improvement"):
        improve(write("w.md", FLAWED), model=model, **options)


@pytest.mark.parametrize(
    ("warrior", "more", "said"),
    [
        ("bot:idle", {}, "only one warrior file"),
        ("w.md", {"suite": "tournament"}, "name a gauntlet"),
        ("w.md", {"coach": " "}, "coach should be PROVIDER/MODEL"),
        ("w.md", {"coach": "anthropic/claude-sonnet-4-5"}, "coach: .*ANTHROPIC_API_KEY"),
        ("out/improved/w.md", {}, "w.md, which the new warrior would replace"),
    ],
)
def test_bad_input_is_refused_before_any_call(write, warrior, more, said):
    write("w.md", PLAN), write("out/improved/w.md", PLAN)
    model = stand_in(coaching.reword)
    with pytest.raises(InputError, match=said):
        improve(warrior, model=model, max_calls=9999, out="out", **more)
    assert model.seen == []


def test_the_leader_is_the_latest_that_is_not_clearly_behind():
    assert leader([[1, 0, 1, 0], [1, 1, 1, 0], [0, 1, 1, 0]]) == 2
    assert leader([[1, 0, 1, 0], [1, 1, 1, 1], [0, 0, 0, 0]]) == 1


@pytest.mark.slow
def test_a_coach_that_gives_no_draft_is_asked_once_more_and_nothing_is_played(write):
    prompts = []

    def coach(report):
        prompts.append(report)
        return tagged(PLAN) if len(prompts) == 4 else "Sure! Here is a better one: be careful."

    result = improved(write, coach, FRONT + FLAWED, max_turns=2)
    assert ["held no whole personality" in each for each in prompts[:4]] == [False, True] * 2
    first, second = result.drafts[1:3]
    assert first.score is None and "gave no whole draft" in first.why
    assert second.text == PLAN and second.score is not None


def test_the_coach_reads_what_was_said_even_if_no_match_was_lost(write):
    reports = []

    def coach(report):
        reports.append(report)
        return coaching.reword(report)

    model = stand_in(coach, player=lambda system, report: 'Say: a "truce" <s>\nSTAY')
    warrior, rival = write("w.md", "---\ntalk: 40\n---\nMake peace."), write("r.md", "Rest.")
    improve(warrior, model=model, against=rival, max_turns=1, max_calls=400, seed=1)
    assert re.search(r'says to player-\d: "a \\"truce\\" < s>", and plays STAY\.', reports[0])
    assert "it may say up to 40 characters" in reports[0]

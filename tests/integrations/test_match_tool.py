import asyncio

import pytest
from langchain.agents import create_agent
from langchain_core.runnables import RunnableLambda

from robotwars_agents import InputError, match_tool
from tests.support.command import SOON
from tests.support.players import Scripted, tool_call


def test_an_agent_tries_a_personality_and_reads_its_scorecard(home):
    warrior = Scripted()
    trial = tool_call(
        "try_personality", personality="Be {{ 'calm' }}.", opponents=["idle", "bot:sniper"]
    )
    coach = Scripted(script=lambda messages: "ok" if messages[-1].type == "tool" else trial)
    agent = create_agent(coach, [match_tool(model=warrior, matches=4)])
    card = agent.invoke({"messages": ["Go."]})["messages"][-2].text
    assert card.startswith("Score 0.2") and "scored 0.25" in card and len(card) < 1800
    assert "Matchups, personality: idle 0.50, sniper 0.00." in card and "STAY 100%" in card
    assert "How it lost:\n- 2 of 2 losses: shot" in card
    assert warrior.seen[0][0].text.endswith("\n\nBe calm.")
    assert list(home.iterdir()) == []


@pytest.mark.slow
def test_it_can_be_awaited_and_offers_the_hosts_opponents(write, provider):
    against = {"boss": f"{write('boss.md', 'You are Boss.')}", "still": lambda view: "STAY"}
    tool = match_tool(model="openai/m", against=against, matches=1, max_turns=2)
    assert "boss, still" in tool.args["opponents"]["description"] and "STAY" in tool.description
    card = asyncio.run(tool.ainvoke({"personality": "x"}))
    assert "over 2 matches" in card and len(provider.calls) == 6


@pytest.mark.parametrize(
    ("personality", "opponents", "problem"),
    [
        ("---\nmodel: openai/gpt-4o\n---\nx", None, "cannot name a model"),
        ("\ufeff---\r\nmodel: local/smollm2-135m\r\n---\r\nx", None, "cannot name a model"),
        ("---\nmodel: local/mine.gguf\n---\nx", None, "cannot name a model"),
        ('{% include "secret.md" %}', None, "only a file can include"),
        ("<%= include 'secret.md' %>", None, "only a file can include"),
        ("{{ 9**(9**9) }}", None, "not allowed"),
        ("x" * 100_001, None, "longer than the limit"),
        (" ", None, "has no personality"),
        ("x", ["secret.md"], "no opponent"),
        ("x", ["bot:./bot.py"], "no opponent"),
        ("x", ["human"], "no opponent"),
    ],
    ids=lambda value: f"{value!s:.30}",
)
def test_a_strangers_text_is_turned_away_in_words(write, personality, opponents, problem):
    write("secret.md", "the secret")
    model = Scripted()
    said = match_tool(model=model).invoke({"personality": personality, "opponents": opponents})
    assert problem in said and model.seen == []


@pytest.mark.slow
def test_text_that_looks_like_a_path_is_only_text(write):
    write("secret.md", "the secret")
    model = Scripted()
    match_tool(model=model, against=["bot:idle"], matches=1).invoke({"personality": "secret.md"})
    assert model.seen[0][0].text.endswith("\n\nsecret.md")


def test_an_outage_is_not_given_as_a_score():
    said = match_tool(model=Scripted(script=lambda _: 1 / 0)).invoke({"personality": "x"})
    assert said.startswith("The run stopped") and "Score" not in said


def test_cancelled_it_leaves_no_match_playing():
    async def host():
        asked = asyncio.Event()

        async def never(messages):
            asked.set()
            await asyncio.Event().wait()

        trial = asyncio.create_task(
            match_tool(model=RunnableLambda(never)).ainvoke({"personality": "x"})
        )
        await asyncio.wait_for(asked.wait(), SOON)
        trial.cancel()
        _, playing = await asyncio.wait([trial], timeout=SOON)
        assert not playing, "the cancelled trial still waits for its model"
        if others := asyncio.all_tasks() - {asyncio.current_task()}:
            assert not (await asyncio.wait(others, timeout=30))[1]

    asyncio.run(host())


def test_the_hosts_mistakes_are_raised_at_once():
    with pytest.raises(InputError, match="no such bot"):
        match_tool(against=["bot:nobody"])

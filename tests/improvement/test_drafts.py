"""What is taken from a coach's reply."""

import pytest

from robotwars_agents.improvement.drafts import draft_in
from robotwars_agents.models.exchange import Reply

OLD = "You are rash. Fire at once."
NEW = (
    "You are wary. Open with a <reasoning> section.\n<analysis>Count.</analysis>\nEnd </think> it."
)
PLAIN = "You are wary. Never walk into a wall."


def draft(text, finish="stop"):
    return draft_in(Reply(text=text, finish=finish, seconds=0), OLD)


@pytest.mark.parametrize(
    "reply",
    [
        "<personality>{}</personality>",
        "Sure! Here it is:\r\n<Personality>\r\n{}\r\n</Personality>\r\nGood luck.",
        "<think>Try <personality>Be bold.</personality></think>\n<personality>{}</personality>",
        "Try <personality>Go.</personality>\n</think>\n<personality>{}</personality><|im_end|>",
        "I put it between `<personality>` and </personality> tags.\n<personality>{}</personality>",
        f"<personality>{{}}</personality>\nIt was:\n<personality>{OLD}</personality>\nBetter now.",
        "<personality>Be bold.</personality>\nRevised:\n<personality>{}</personality>",
        "**<personality>**\n{}\n**</personality>**",
        "The form is\n<personality>[your text]</personality>\nSo:\n<personality>{}</personality>",
        "<personality>{}</personality>\n<personality>You are rash.\nFire at once.</personality>",
        f"It was:\n<personality>{OLD}</personality>\nNow:\n```\n{{}}\n```",
        "```xml\n<personality>\n{}\n</personality>\n```",
        "<personality>\n```text\n{}\n```\n</personality>",
        "Here it is.\n```markdown\n{}\n```\n",
        "It played\n```\nAction: MOVE west\n```\ninto a wall. So:\n```\n{}\n```",
        f"It was\n```\n{OLD}\n```\nand is now\n````\n{{}}\n````",
    ],
)
def test_the_draft_is_taken_whole(reply):
    assert draft(reply.format(NEW)) == NEW


def test_a_draft_in_tags_may_hold_fences():
    text = "Reply like this.\n```\nAction: STAY\n```\nNever walk into a wall."
    assert draft(f"<personality>{text}</personality>") == text


@pytest.mark.parametrize(
    "reply",
    [
        "I am sorry, but I cannot help with that.",
        f"Sure! Here is the new personality: {PLAIN}",
        f"Here it is: ```\n{PLAIN}\n```\nThis should stop it walking into walls.",
        f"{PLAIN} Reply so:\n```\nAction: STAY\n```\nAnd be patient.",
        f"{PLAIN} Reply so:\n```\nThe rival is on 3,4.\nAction: ATTACK 3,4 20\n```",
        f"{PLAIN} For example:\n```\nThe rival has just claimed, so I fire at it.\n```",
        "```\nYou are wary. Never walk into a",
        f"```\nYou are wary. Reply like this:\n```\nAction: STAY\n```\n{PLAIN}\n```",
        f"```\n{PLAIN}\n```\nThat is the old one, roughly. I cannot better it.",
        f"<personality>\n{PLAIN}",
        f"<personality>{PLAIN}</personality>\nNo, better:\n<personality>You are",
        f"<think><personality>{PLAIN}</personality>",
        f"<think><personality>{PLAIN}</personality></think>I give up.",
        "<personality>...</personality>",
        "<personality>[Your revised personality here]</personality>",
        "<personality>I'm sorry, but I can't help with that.</personality>",
        f"<personality>{PLAIN}</personality>\nI rejected:\n<personality>Hide.</personality>",
        f"<personality>Hide.</personality>\nNo, that loses. Use this:\n```\n{PLAIN}\n```",
        f"{PLAIN} Follow this list:\n```\n1. Look for a fresh claim.\n2. Fire at it.\n```",
        "The line that I removed was:\n```\nFire at once.\n```",
        "```diff\n- Fire at once.\n+ Wait for a claim.\n```",
        f'```json\n{{"personality": "{PLAIN}"}}\n```',
    ],
)
def test_nothing_else_is_a_draft(reply):
    assert draft(reply) is None


def test_a_reply_that_was_cut_off_has_no_draft():
    assert draft(f"<personality>{PLAIN}</personality>", "length") is None

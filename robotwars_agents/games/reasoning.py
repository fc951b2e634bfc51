"""Separates a model's reasoning from its answer, in each model family's markers."""

import re
from typing import NamedTuple

_TAG = r"(?:\w{1,20}:)?(?:think|thinking|thoughts?|reasoning|reflection|scratchpad|analysis)"
# Each family's opening and closing marker.
_FAMILIES = [
    (rf"<{_TAG}(?: [^<>\n]{{0,200}})?>", rf"</{_TAG} ?>"),
    (r"\[(?:think|thinking|thought)\]", r"\[/(?:think|thinking|thought)\]"),
    (r"<\|(?:inner_prefix|think)\|>", r"<\|(?:inner_suffix|content)\|>"),
    (r"\u25c1think\u25b7", r"\u25c1/think\u25b7"),
    (r"<\|(?:start_thinking|begin_of_thought)\|>", r"<\|(?:end_thinking|end_of_thought)\|>"),
    (r"<\|channel>thought", r"<channel\|>"),
    (
        r"<\|channel\|> ?(?:analysis|commentary)",
        r"<\|channel\|> ?final(?:.{0,40}?<\|message\|>)?|assistantfinal",
    ),
]
_MARKER = re.compile("|".join(f"({start})|({end})" for start, end in _FAMILIES), re.IGNORECASE)
_TAG_NAME = re.compile(r"</?([\w:]+)")
_SPECIAL_TOKEN = re.compile(
    r"<\|start\|>assistant|<[|\uff5c][^|\uff5c<>\s]{1,40}[|\uff5c]>"
    r"|<end_of_turn>|<turn\|>|<(?:seed:)?eos>|</s>"
)
# A server that misses one of these lets the model invent the turns that follow.
_LATER_TURNS = re.compile(
    r"(?<=\S)\s{0,9}<(?:\|(?:im_end|eot_id|endoftext)\||end_of_turn)>.*", re.S
)


class SplitReply(NamedTuple):
    """A reply's reasoning and its answer. `is_unclosed` says that it ended while reasoning."""

    reasoning: str
    answer: str
    is_unclosed: bool


def split_reasoning(reply: str) -> SplitReply:
    """Sets the reasoning aside, and removes end-of-turn tokens."""
    thoughts: list[str] = []
    answer: list[str] = []
    start, open_block = 0, None
    for marker in _MARKER.finditer(reply):
        family, closes = divmod((marker.lastindex or 1) - 1, 2)
        block = family, _TAG_NAME.findall(marker[0].lower()) if family == 0 else []
        if open_block and (block != open_block or not closes):
            continue  # A marker inside a block is only more reasoning.
        if closes and not open_block:  # A chat template opened this block before the reply began.
            thoughts, answer = thoughts + answer, []
        (thoughts if closes else answer).append(reply[start : marker.start()])
        start, open_block = marker.end(), None if closes else block
    (thoughts if open_block else answer).append(reply[start:])
    texts = "\n".join(thoughts), _LATER_TURNS.sub("", "\n".join(answer))
    reasoning, rest = (_SPECIAL_TOKEN.sub(" ", text) for text in texts)
    return SplitReply(reasoning.strip(), rest, bool(open_block))

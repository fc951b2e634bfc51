"""Finds the draft in a coach's reply. Text that is not clearly the draft is never played."""

import re
from collections.abc import Collection

from markdown_it import MarkdownIt

from robotwars_agents.errors import InputError
from robotwars_agents.files.text import encodable, printable_block
from robotwars_agents.games.grammar.reasoning import after_reasoning, is_mention
from robotwars_agents.models.exchange import Reply
from robotwars_agents.players.texts.document import text_document
from robotwars_agents.players.texts.warrior_file import read_warrior

_TAG = re.compile(r"<(/?)personality\s*>", re.IGNORECASE)
_BOLD_TAG = re.compile(r"\*\*(</?personality>)\*\*", re.IGNORECASE)
_FENCE = re.compile("```|~~~")
_ANSWER_LINE = re.compile(r"\W*(?:action|notes)\W{0,3}:", re.IGNORECASE)
_SENTENCE_END = re.compile(r"[.!?:\u3002]\W*$")
_INTRODUCES_A_QUOTATION = re.compile(
    r"\b(?:example|e\.g\.|such as|like this|like so|was|were|removed)\W*\Z", re.IGNORECASE
)
_ADDRESSES_THE_PLAYER = re.compile(r"^\W*You are\b", re.MULTILINE)
_REPLACES = re.compile(
    r"\b(?:revis|final|correct|updat|better|improv|instead|actual|wait|new|mine)", re.IGNORECASE
)
_NO_PERSONALITY = re.compile(  # a placeholder, an apology, or no letter at all
    r"\[[^\]]*\]\Z|(?:I.m |I am )?sorry\b|I (?:apologi|can ?not|can.t)|[\W\d_]*\Z", re.IGNORECASE
)
_NOT_PROSE = ("diff", "patch", "json")
_WORDS_IN_A_MOVE = 6  # at most
_LINES_IN_AN_EXAMPLE = 3  # at most


def draft_in(reply: Reply, current: str) -> str | None:
    """What is between `<personality>` tags, or else in the fenced block that ends the reply.

    `current` is the personality that the coach was shown, which it may quote.
    """
    if reply.finish != "stop":
        return None
    answer = after_reasoning(encodable(reply.text)).replace("\r\n", "\n").strip()
    answer = _BOLD_TAG.sub(r"\1", answer)
    has_tags = any(not (_is_closing(tag) or is_mention(tag)) for tag in _TAG.finditer(answer))
    text = _tagged(answer, current) if has_tags else _fenced(answer, current)
    return text if text and not _NO_PERSONALITY.match(text) else None


def why_unfit(text: str | None, most_chars: int, tried: Collection[str]) -> str | None:
    """Why a draft cannot be tried, if it cannot."""
    if text is None:
        return "the coach gave no whole draft between <personality> tags, even when asked again"
    if len(text) > most_chars:
        return f"it has {len(text):,} characters, and the limit is {most_chars:,}"
    if text in tried:
        return "it is the same as the original or a draft that was kept"
    if not _is_plain(text):
        return "it is not plain text: it has front matter, template tags or control characters"
    return None


def _is_closing(tag: re.Match[str]) -> bool:
    return tag[1] == "/"


def _tagged(answer: str, current: str) -> str | None:
    """The draft in an answer that has tags.

    Of several drafts the last counts, if it is said to replace the others and ends the reply.
    """
    split = _split_at_tags(answer)
    if split is None:
        return None
    drafts, rest = split
    new = [
        draft
        for draft in drafts
        if draft.split() != current.split() and not _NO_PERSONALITY.match(draft)
    ]
    fenced = _fenced(rest, current)
    if fenced and fenced not in drafts:
        return None if new else fenced
    last = new[-1] if new else list(drafts)[-1]
    if len(new) > 1:
        ends_the_reply = not rest.strip("`~ \n")
        if not (ends_the_reply and _REPLACES.search(drafts[last])):
            return None
    if _FENCE.match(last):
        return _fenced(last, current) or last
    return last


def _split_at_tags(answer: str) -> tuple[dict[str, str], str] | None:
    """Each tagged draft with the words that lead up to it, and the text after the last tag.

    If the tags do not pair up, the drafts' ends are unknown, and this gives None.
    """
    drafts: dict[str, str] = {}
    opening: re.Match[str] | None = None
    end = 0
    for tag in _TAG.finditer(answer):
        if is_mention(tag):
            continue
        if opening is None:
            if _is_closing(tag):
                return None
            opening = tag
            continue
        if not _is_closing(tag):
            return None
        text = answer[opening.end() : tag.start()].strip()
        drafts.pop(text, None)  # A draft that is repeated moves to the end.
        drafts[text] = answer[end : opening.start()]
        opening = None
        end = tag.end()
    if opening is not None:
        return None
    return drafts, answer[end:]


def _fenced(answer: str, current: str) -> str | None:
    """The draft in the fenced block that ends an answer.

    A fence inside a draft splits it into blocks, so each earlier block must be a quotation.
    """
    lines = answer.split("\n")
    blocks: list[str] = []
    before = ""  # the text between the latest block and the one before it
    done = 0  # how many lines have been read
    for token in MarkdownIt().parse(answer):
        if token.type != "fence" or not token.map:
            continue
        first, end = token.map
        before = "\n".join(lines[done:first])
        done = end
        has_two_fences = end - first == token.content.count("\n") + 2
        ends_with_a_fence = not lines[end - 1].strip("`~ ")
        if not (has_two_fences and ends_with_a_fence):
            return None
        # Words after the opening fence would be lost, as would a fence opened in mid-line.
        if len(token.info.split()) > 1 or _FENCE.search(before):
            return None
        if token.info.strip().lower() in _NOT_PROSE and done == len(lines):
            return None
        blocks.append(token.content.strip())
    if not blocks or done < len(lines) or _INTRODUCES_A_QUOTATION.search(before):
        return None
    if _ADDRESSES_THE_PLAYER.search(before):  # The block is only a part of an unfenced draft.
        return None
    *quoted, last = blocks
    if _is_a_move(last) or not all(each in current or _is_a_move(each) for each in quoted):
        return None
    return last


def _is_a_move(block: str) -> bool:
    """Whether a block shows a move or a sample reply, and so is no personality."""
    lines = block.split("\n")
    if len(lines) <= _LINES_IN_AN_EXAMPLE and _ANSWER_LINE.match(lines[-1]):
        return True
    return not any(
        len(line.split()) > _WORDS_IN_A_MOVE or _SENTENCE_END.search(line) for line in lines
    )


def _is_plain(text: str) -> bool:
    """Whether a warrior file that held this text would send exactly this text, and set nothing."""
    try:
        read = read_warrior(text_document(text, "draft"), warn=lambda warning: None)
    except InputError:
        return False
    return read.personality == text == printable_block(text)

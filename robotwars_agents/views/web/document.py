"""The page as one HTML document, with its style, its script and its data inside."""

import gzip
import json
from base64 import b64encode
from collections.abc import Mapping
from functools import cache
from hashlib import sha256
from pathlib import Path

_PAGE = Path(__file__).with_name("page")
_SCRIPTS = (
    *("dom", "board", "timeline", "inspector", "choices", "viewer"),
    *("plots", "findings", "puzzles", "sweep", "report", "improvement", "main"),
)
_STYLES = "base", "viewer", "report"


def document(data: object, packed: Mapping[str, str] | None = None) -> bytes:
    """The whole page. A file has no server to ask, so it is given its matches `packed`."""
    # With no < left in it, no text can end the element or begin a comment.
    blocks = [
        json.dumps(each, separators=(",", ":")).replace("<", "\\u003c") for each in (data, packed)
    ]
    style, script = _joined(_STYLES, "css"), _joined(_SCRIPTS, "js")
    policy = (
        f"default-src 'none'; style-src {_hash(style)}; script-src {_hash(script)}; "
        "connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'"
    )
    return (
        '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f'<title>robotwars-agents</title>\n<link rel="icon" href="data:,">\n'
        f"<style>{style}</style>\n"
        "<body>\n<noscript>This page needs JavaScript.</noscript>\n"
        f'<script type="application/json" id="data">{blocks[0]}</script>\n'
        f'<script type="application/json" id="packed">{blocks[1]}</script>\n'
        f"<script>{script}</script>\n</body>\n</html>\n"
    ).encode()


def pack(data: object) -> str:
    """JSON as gzipped base64, which the page unpacks when it is needed."""
    return b64encode(gzip.compress(json.dumps(data, separators=(",", ":")).encode(), 6)).decode()


@cache
def _joined(names: tuple[str, ...], suffix: str) -> str:
    return "\n".join((_PAGE / f"{name}.{suffix}").read_text(encoding="utf-8") for name in names)


def _hash(text: str) -> str:
    return f"'sha256-{b64encode(sha256(text.encode()).digest()).decode()}'"

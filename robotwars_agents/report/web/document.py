"""The page as one HTML document, with its style, its script and its data inside."""

import gzip
import json
import re
from base64 import b64encode
from collections.abc import Mapping
from functools import cache
from graphlib import TopologicalSorter
from hashlib import sha256
from pathlib import Path

_PAGE = Path(__file__).with_name("page")
_STYLES = "base", "viewer", "report"
_IMPORT = re.compile(r'^import \{.*\} from "\./(\w+)\.js";\n', re.MULTILINE)
_EXPORT = re.compile("^export ", re.MULTILINE)


def document(data: object, packed: Mapping[str, str] | None = None) -> bytes:
    """The whole page. A file has no server to ask, so it is given its matches `packed`."""
    data_json = _json_for_html(data)
    packed_json = _json_for_html(packed)
    style = _style()
    script = _script()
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
        f'<script type="application/json" id="data">{data_json}</script>\n'
        f'<script type="application/json" id="packed">{packed_json}</script>\n'
        f"<script>{script}</script>\n</body>\n</html>\n"
    ).encode()


def pack(data: object) -> str:
    """JSON as gzipped base64, which the page unpacks when it is needed."""
    text = json.dumps(data, separators=(",", ":"))
    return b64encode(gzip.compress(text.encode(), compresslevel=6)).decode()


def _json_for_html(data: object) -> str:
    """JSON with every < escaped, so that no text in it can end its element or begin a comment."""
    return json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")


@cache
def _style() -> str:
    return "\n".join((_PAGE / f"{name}.css").read_text(encoding="utf-8") for name in _STYLES)


@cache
def _script() -> str:
    """The modules as one script, each after those that it imports. They share one scope."""
    modules = {path.stem: path.read_text(encoding="utf-8") for path in sorted(_PAGE.glob("*.js"))}
    order = TopologicalSorter({name: _IMPORT.findall(text) for name, text in modules.items()})
    joined = "\n".join(modules[name] for name in order.static_order())
    return '"use strict";\n' + _EXPORT.sub("", _IMPORT.sub("", joined))


def _hash(text: str) -> str:
    return f"'sha256-{b64encode(sha256(text.encode()).digest()).decode()}'"

"""Rewrites the Ruby tags of RobotLab's files as Jinja, keeping every line where it was."""

import json
import re

from robotwars_agents.errors import InputError
from robotwars_agents.players.document import Document

_TAG = re.compile(r"<!--.*?(-->|\Z)|<%(.*?)(-?%>|\Z)", re.DOTALL)
_VALUE = re.compile(r"=\s*([^\W\d]\w*)")
_INCLUDE = re.compile(r"""=\s*include\s*+\(?\s*+(?:'([^']+)'|"([^"#]+)")\s*+\)?""")


def as_jinja(document: Document) -> str:
    """The document's body as Jinja. Raises InputError for any other Ruby."""

    def rewrite(tag: re.Match[str]) -> str:
        def refusal(problem: str) -> InputError:
            line = document.body_line + document.body.count("\n", 0, tag.start())
            return InputError(f"{document.path}:{line}: {problem}")

        breaks, ruby = "\n" * tag[0].count("\n"), (tag[2] or "").strip()
        if not (tag[1] or tag[3]):
            opening, closing = ("<!--", "-->") if tag[2] is None else ("<%", "%>")
            raise refusal(f"`{opening}` is never closed; add `{closing}`")
        if tag[1] or ruby.startswith("#"):
            return f"{{#{breaks}#}}"
        if value := _VALUE.fullmatch(ruby):
            return f"{{{{ {value[1]}{breaks} }}}}"
        if include := _INCLUDE.fullmatch(ruby):
            return f"{{% include {json.dumps(include[1] or include[2])}{breaks} %}}"
        raise refusal(
            "Ruby is not run; use only <%= name %>, <%= include 'file.md' %> and <%# comments %>"
        )

    return _TAG.sub(rewrite, document.body)

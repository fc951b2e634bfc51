"""Renders an untrusted template: a small part of Jinja, in bounded time and memory.

Jinja's sandbox bounds neither, so the parsed template is checked against an allow-list, its
includes are read here rather than by a loader, and rendering spends from a fixed allowance.
"""

import json
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from jinja2 import StrictUndefined, TemplateError, TemplateSyntaxError, nodes, pass_context
from jinja2.sandbox import ImmutableSandboxedEnvironment
from jinja2.visitor import NodeTransformer

from robotwars_agents.errors import InputError
from robotwars_agents.files.text import encodable
from robotwars_agents.players.texts.document import MAX_FILE_CHARS, Document, read_document

MAX_NODES = 2_000
MAX_INCLUDES = 50
_MAX_TOKENS = 10_000
_ALLOWANCE = 1_000_000  # in characters handled
_STEP = 20  # what running one node counts as

_FILTERS = ("capitalize", "default", "join", "length", "lower", "title", "trim", "upper")
_TESTS = ("defined", "undefined")
_SYNTAX = (
    nodes.Template,
    nodes.Output,
    nodes.TemplateData,
    nodes.Const,
    nodes.List,
    nodes.Name,
    nodes.If,
    nodes.CondExpr,
    nodes.Compare,
    nodes.Operand,
    nodes.And,
    nodes.Or,
    nodes.Not,
    nodes.For,
    nodes.Include,
    nodes.Filter,
    nodes.Test,
    nodes.Getattr,
)
_LOOP_ATTRIBUTES = ("index", "first", "last")
_WHAT_IS_ALLOWED = "use only {{ name }}, if, for, include and the filters " + ", ".join(_FILTERS)

# An HTML comment or a Ruby (ERB) tag, and the two kinds of Ruby tag that are translated.
_TAG = re.compile(r"<!--.*?(-->|\Z)|<%(.*?)(-?%>|\Z)", re.DOTALL)
_VALUE = re.compile(r"=\s*([^\W\d]\w*)")
_INCLUDE = re.compile(r"""=\s*include\s*+\(?\s*+(?:'([^']+)'|"([^"#]+)")\s*+\)?""")


def render(document: Document, values: Mapping[str, object]) -> str:
    """Fills in a document's body. Raises InputError if it goes past a limit."""
    return _Rendering(document, values).text()


class _Rendering(NodeTransformer):
    """One rendering of a document. It checks each node, and counts its work against the limits."""

    def __init__(self, document: Document, values: Mapping[str, object]) -> None:
        self.folder = document.path.parent.resolve()
        self.values = dict(values)
        self.open = [document]  # the chain of includes being read
        self.place = str(document.path)
        # Each of these counts has a limit.
        self.nodes = 0
        self.includes = 0
        self.chars = 0
        self.tokens = 0
        self.spent = 0
        self.jinja = ImmutableSandboxedEnvironment(
            undefined=StrictUndefined, optimized=False, finalize=_as_written
        )
        self.jinja.globals.clear()
        self.jinja.filters = {name: self._metered(self.jinja.filters[name]) for name in _FILTERS}
        self.jinja.filters["_charge"] = self._charge

    def text(self) -> str:
        try:
            pieces = []
            length = 0
            for piece in self.jinja.from_string(self._parse()).generate(self.values):
                pieces.append(piece)
                length += len(piece)
                if length > MAX_FILE_CHARS:
                    raise self._too_much(f"renders more than {MAX_FILE_CHARS:,} characters")
        except (RecursionError, SyntaxError, MemoryError):
            raise self._too_much("is nested too deeply") from None
        except (TemplateError, TypeError, ValueError) as error:
            fix = "; add it under `parameters`" if "is undefined" in str(error) else ""
            raise InputError(f"{self.place}: {error}{fix}") from None
        return encodable("".join(pieces)).strip()

    def _parse(self) -> nodes.Template:
        source = as_jinja(self.open[-1])
        self.chars += len(source)
        if self.chars > MAX_FILE_CHARS:
            raise self._too_much(f"holds more than {MAX_FILE_CHARS:,} characters with its includes")
        try:
            for _ in self.jinja.lex(source):
                self.tokens += 1
                if self.tokens > _MAX_TOKENS:
                    raise self._too_much("has too many tags")
            template = self.jinja.parse(source)
        except TemplateSyntaxError as error:
            raise InputError(
                f"{self._line(error.lineno)}: {(error.message or '').rstrip('.')}; correct the "
                "tag, or put literal braces inside {% raw %} and {% endraw %}"
            ) from None
        self.visit(template)
        return template.set_environment(self.jinja)  # type: ignore[return-value]

    def visit(self, node: nodes.Node, *args: Any, **kwargs: Any) -> Any:
        self.nodes += 1
        if self.nodes > MAX_NODES:
            raise self._too_much("has too many tags")
        place = self._line(node.lineno or 1)
        if not _allowed(node):
            raise InputError(f"{place}: this is not allowed in a template; {_WHAT_IS_ALLOWED}")
        if isinstance(node, nodes.Include):
            return self._include(node, place)
        nodes_before = self.nodes
        self.generic_visit(node)
        if isinstance(node, nodes.For):
            nodes_in_loop = self.nodes - nodes_before
            node.iter = _charged(node.iter, place, cost_each=nodes_in_loop * _STEP)
        if isinstance(node, nodes.Name | nodes.Const) and getattr(node, "ctx", "load") == "load":
            return _charged(node, place, cost_each=0)
        return node

    def _include(self, node: nodes.Include, place: str) -> nodes.Node:
        if not self.open[0].is_file:
            raise InputError(f"{place}: only a file can include another; put the text here instead")
        name = node.template.as_const()
        self.includes += 1
        if self.includes > MAX_INCLUDES:
            raise self._too_much(f"has more than {MAX_INCLUDES} includes")
        path = self.open[-1].path.parent / name.replace("\\", "/")
        self._check_include(path, name, place)
        self.open.append(read_document(path))
        defaults = self.open[-1].front_matter.data.get("parameters")
        if isinstance(defaults, dict):
            self.values = {k: v for k, v in defaults.items() if v is not None} | self.values
        body = self._parse().body
        self.open.pop()
        return nodes.Scope(body, lineno=node.lineno)

    def _check_include(self, path: Path, name: str, place: str) -> None:
        """Raises InputError if this file is not allowed, is missing or is already being read."""
        try:
            real = path.resolve()
            if not _is_visible_text_in(self.folder, real):
                raise InputError(
                    f"{place}: cannot include {name!r}; only visible .md and .txt files inside "
                    "this folder can be included"
                )
            found = real.is_file()
        except (OSError, RuntimeError, ValueError):  # a symlink loop, or no path at all
            found = False
        if not found:
            raise InputError(f"{place}: there is no file {name!r} to include; check the name")
        if any(real == document.path.resolve() for document in self.open):
            raise InputError(f"{place}: including {name!r} makes a cycle; remove the include")

    @pass_context  # This keeps Jinja from running the filter while it compiles.
    def _charge(self, context: Any, value: object, place: str, cost_each: int) -> object:
        """A filter that pays for a value and for each of its items, and passes the value on."""
        self.place = place
        items = len(value) if isinstance(value, str | list | dict) else 1
        self._spend(_STEP + _size(value) + cost_each * items)
        return value

    def _metered(self, apply: Callable[..., object]) -> Callable[..., object]:
        @pass_context  # This also keeps Jinja from running the filter while it compiles.
        def metered(context: Any, value: object, *args: object) -> object:
            self._spend(_size(value) * max(1, sum(map(_size, args))))
            wants_context = hasattr(apply, "jinja_pass_arg")
            return apply(context.eval_ctx, value, *args) if wants_context else apply(value, *args)

        return metered

    def _spend(self, cost: int) -> None:
        self.spent += cost
        if self.spent > _ALLOWANCE:
            raise self._too_much("does too much work")

    def _line(self, line_in_body: int) -> str:
        return f"{self.open[-1].path}:{self.open[-1].body_line + line_in_body - 1}"

    def _too_much(self, what: str) -> InputError:
        return InputError(f"{self.open[0].path}: the template {what}; make it simpler")


def _is_visible_text_in(folder: Path, file: Path) -> bool:
    if not (file.is_relative_to(folder) and file.suffix.lower() in (".md", ".txt")):
        return False
    return not any(part.startswith(".") for part in file.relative_to(folder).parts)


def _allowed(node: nodes.Node) -> bool:
    match node:
        case nodes.Filter():
            # A second argument to join would read attributes.
            return node.name in _FILTERS and len(node.args) <= 1 and not node.dyn_args
        case nodes.Test():
            return node.name in _TESTS
        case nodes.Getattr(node=nodes.Name(name="loop")):
            return node.attr in _LOOP_ATTRIBUTES
        case nodes.Getattr():
            return False
        case nodes.Name():
            return node.name != "self"
        case nodes.For():
            return not node.recursive
        case nodes.List():
            return all(isinstance(item, nodes.Const) for item in node.items)
        case nodes.Include():
            return isinstance(node.template, nodes.Const) and isinstance(node.template.value, str)
    return isinstance(node, _SYNTAX)


def _charged(value: nodes.Node, place: str, cost_each: int) -> nodes.Filter:
    """The node for `value | _charge(place, cost_each)`."""
    arguments = [nodes.Const(place), nodes.Const(cost_each)]
    return nodes.Filter(value, "_charge", arguments, [], None, None, lineno=value.lineno)


def _size(value: object) -> int:
    return len(value) if isinstance(value, str) else len(repr(value))


def _as_written(value: object) -> object:
    """Shows booleans as `true` and `false`, as YAML and Ruby do."""
    return str(value).lower() if isinstance(value, bool) else value


def as_jinja(document: Document) -> str:
    """The document's body with its Ruby tags as Jinja. Raises InputError for any other Ruby."""

    def rewrite(tag: re.Match[str]) -> str:
        def refusal(problem: str) -> InputError:
            line = document.body_line + document.body.count("\n", 0, tag.start())
            return InputError(f"{document.path}:{line}: {problem}")

        comment_end, code, code_end = tag.groups()
        breaks = "\n" * tag[0].count("\n")  # These are kept, so that line numbers stay right.
        ruby = (code or "").strip()
        if not (comment_end or code_end):
            opening, closing = ("<!--", "-->") if code is None else ("<%", "%>")
            raise refusal(f"`{opening}` is never closed; add `{closing}`")
        if comment_end or ruby.startswith("#"):
            return f"{{#{breaks}#}}"
        if value := _VALUE.fullmatch(ruby):
            return f"{{{{ {value[1]}{breaks} }}}}"
        if include := _INCLUDE.fullmatch(ruby):
            return f"{{% include {json.dumps(include[1] or include[2])}{breaks} %}}"
        raise refusal(
            "Ruby is not run; use only <%= name %>, <%= include 'file.md' %> and <%# comments %>"
        )

    return _TAG.sub(rewrite, document.body)

"""YAML settings, with every problem traced to its line."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ValidationError
from yaml.constructor import SafeConstructor

from robotwars_agents.errors import InputError, validation_problems

Model = TypeVar("Model", bound=BaseModel)

_MAX_DEPTH = 20
_GAP = re.compile("^[- \u00a0]+|:[ \u00a0]+", re.MULTILINE)


class YamlMapping:
    """A YAML document that must be a mapping, found at `first_line` of the file at `path`."""

    def __init__(self, text: str, path: Path, *, first_line: int = 1, aliases: bool) -> None:
        self._path = path
        self._first_line = first_line
        # Pasted from a web page, indentation and the gap after a colon can be no-break spaces.
        text = _GAP.sub(lambda gap: gap[0].replace("\u00a0", " "), text)
        try:
            self._check_limits(text, aliases)
            self._root = yaml.compose(text, yaml.SafeLoader)
            self._check_keys(self._root, set())
            data = SafeConstructor().construct_document(self._root) if self._root else None
        except yaml.MarkedYAMLError as error:
            raise self._syntax_error(error) from None
        except yaml.reader.ReaderError as error:
            line = text.count("\n", 0, error.position)
            raise self._error(line, "a control character is not valid YAML; remove it") from None
        except (ValueError, KeyError, AttributeError, IndexError):
            # PyYAML raises these for values like the date 2026-13-45 or `!!bool maybe`.
            raise self._error(0, "a date or tagged value is not valid; put it in quotes") from None
        if not isinstance(data, dict | None):
            raise self._error(
                self._root.start_mark.line if self._root else 0,
                "expected `key: value` lines, with a space after each colon",
            )
        self.data: dict[str, Any] = data or {}
        self.replaced: set[tuple[str, ...]] = set()  # keys that were given another value

    def validate(self, model: type[Model]) -> Model:
        try:
            return model.model_validate(self.data)
        except ValidationError as error:
            found = validation_problems(error)
            problems = (f"{self.place(*keys)}: {'.'.join(keys)} {why}" for keys, why in found)
            raise InputError(*problems) from None

    def place(self, *keys: str) -> str:
        """`file:line` of the value at these keys, or of the nearest thing that holds it."""
        _, line = self._find(keys)
        return f"{self._path}:{self._first_line + line}"

    def written(self, *keys: str) -> str | None:
        """The value at these keys as it was typed, if it is a single one."""
        if keys in self.replaced:
            return None
        node, _ = self._find(keys)
        return node.value if isinstance(node, yaml.ScalarNode) else None

    def _find(self, keys: Sequence[str]) -> tuple[yaml.Node | None, int]:
        """The node at these keys and its line, from 0. A key that is not there is skipped."""
        node = self._root
        line = 0
        for key in keys:
            children: Sequence[tuple[str, yaml.Node, yaml.Node]] = []
            if isinstance(node, yaml.MappingNode):
                children = [(name.value, name, value) for name, value in node.value]
            elif isinstance(node, yaml.SequenceNode):
                children = [(str(index), item, item) for index, item in enumerate(node.value)]
            for name, start, value in children:
                if name == key:
                    node, line = value, start.start_mark.line
        return node, line

    def _check_limits(self, text: str, aliases: bool) -> None:
        """Refuses what would take unbounded time or memory, before anything is built."""
        depth = 0
        for event in yaml.parse(text, yaml.SafeLoader):
            if isinstance(event, yaml.CollectionStartEvent):
                depth += 1
            elif isinstance(event, yaml.CollectionEndEvent):
                depth -= 1
            line = event.start_mark.line if event.start_mark else 0
            if depth > _MAX_DEPTH:
                raise self._error(line, f"nested more than {_MAX_DEPTH} deep; flatten it")
            if isinstance(event, yaml.AliasEvent) and not aliases:
                raise self._error(
                    line, "YAML aliases are not allowed; write the value out, or put it in quotes"
                )

    def _check_keys(self, node: yaml.Node | None, seen: set[int]) -> None:
        """Refuses a key that is set twice, and marks the keys as strings, at every depth."""
        if not isinstance(node, yaml.CollectionNode) or id(node) in seen:
            return
        seen.add(id(node))
        if not isinstance(node, yaml.MappingNode):
            for item in node.value:
                self._check_keys(item, seen)
            return
        keys = set()
        for key, value in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in keys:
                    raise self._error(key.start_mark.line, f"{key.value} is set twice; keep one")
                keys.add(key.value)
                if key.value != "<<":  # A key is a name, even `on` or `1`. Only `<<` merges.
                    key.tag = "tag:yaml.org,2002:str"
            self._check_keys(value, seen)

    def _syntax_error(self, error: yaml.MarkedYAMLError) -> InputError:
        problem = error.problem or "unreadable"
        # For an unclosed quote or bracket, point to where it opens, not to where parsing failed.
        context = error.context or ""
        is_left_open = "scanning" in context or "flow" in context
        mark = error.context_mark if is_left_open and error.context_mark else error.problem_mark
        fix = "put a value that holds punctuation in quotes, and a space after each colon"
        if "'\\t'" in problem:
            fix = "use spaces, not tabs"
        elif "'`'" in problem:
            fix = "remove the code fence, or put the value in quotes"
        return self._error(mark.line if mark else 0, f"not valid YAML ({problem}); {fix}")

    def _error(self, line: int, problem: str) -> InputError:
        return InputError(f"{self._path}:{self._first_line + line}: {problem}")

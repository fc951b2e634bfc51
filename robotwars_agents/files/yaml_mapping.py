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
        self._path, self._first_line = path, first_line
        # Pasted from a web page, indentation and the gap after a colon can be no-break spaces.
        text = _GAP.sub(lambda gap: gap[0].replace("\u00a0", " "), text)
        try:
            self._screen(text, aliases)
            self._root = yaml.compose(text, yaml.SafeLoader)
            self._check_keys(self._root, set())
            data = self._root and SafeConstructor().construct_document(self._root)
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
        return f"{self._path}:{self._first_line + self._find(keys)[1]}"

    def written(self, *keys: str) -> str | None:
        """The value at these keys as it was typed, if it is a single one."""
        node = None if keys in self.replaced else self._find(keys)[0]
        return node.value if isinstance(node, yaml.ScalarNode) else None

    def _find(self, keys: Sequence[str]) -> tuple[yaml.Node | None, int]:
        node, line = self._root, 0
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

    def _screen(self, text: str, aliases: bool) -> None:
        """Refuses what would take unbounded time or memory, before anything is built."""
        depth = 0
        for event in yaml.parse(text, yaml.SafeLoader):
            depth += isinstance(event, yaml.CollectionStartEvent)
            depth -= isinstance(event, yaml.CollectionEndEvent)
            line = event.start_mark.line if event.start_mark else 0
            if depth > _MAX_DEPTH:
                raise self._error(line, f"nested more than {_MAX_DEPTH} deep; flatten it")
            if isinstance(event, yaml.AliasEvent) and not aliases:
                raise self._error(
                    line, "YAML aliases are not allowed; write the value out, or put it in quotes"
                )

    def _check_keys(self, node: yaml.Node | None, seen: set[int]) -> None:
        if not isinstance(node, yaml.CollectionNode) or id(node) in seen:
            return
        seen.add(id(node))
        keys = set()
        for child in node.value:
            if isinstance(node, yaml.MappingNode):
                key, child = child
                if isinstance(key, yaml.ScalarNode):
                    if key.value in keys:
                        raise self._error(
                            key.start_mark.line, f"{key.value} is set twice; keep one"
                        )
                    keys.add(key.value)
                    if key.value != "<<":  # A key is a name, even `on` or `1`.
                        key.tag = "tag:yaml.org,2002:str"
            self._check_keys(child, seen)

    def _syntax_error(self, error: yaml.MarkedYAMLError) -> InputError:
        problem = error.problem or "unreadable"
        # For an unclosed quote or bracket, point to where it opens, not to where parsing failed.
        left_open = "scanning" in (error.context or "") or "flow" in (error.context or "")
        mark = (error.context_mark if left_open else None) or error.problem_mark
        fix = "put a value that holds punctuation in quotes, and a space after each colon"
        if "'\\t'" in problem:
            fix = "use spaces, not tabs"
        elif "'`'" in problem:
            fix = "remove the code fence, or put the value in quotes"
        return self._error(mark.line if mark else 0, f"not valid YAML ({problem}); {fix}")

    def _error(self, line: int, problem: str) -> InputError:
        return InputError(f"{self._path}:{self._first_line + line}: {problem}")

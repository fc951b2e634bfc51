"""The kinds of dense line that CONTRIBUTING.md rules out, and for which ruff has no rule."""

import ast
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1] / "robotwars_agents"


def assigns_several_things(node):
    """As in `a, b, c = 1, 2, 3`, or two things that need more than a line."""
    if not (isinstance(node, ast.Assign) and isinstance(node.value, ast.Tuple)):
        return False
    if not isinstance(node.targets[0], ast.Tuple):
        return False
    values = node.value.elts
    return len(values) > 2 or node.end_lineno > node.lineno


def is_a_truth_value(node):
    if isinstance(node, ast.Call):
        return isinstance(node.func, ast.Name) and node.func.id == "bool"
    return isinstance(node, ast.Compare) or isinstance(getattr(node, "op", None), ast.Not)


def multiplies_by_a_boolean(node):
    """As in `[item] * bool(wanted)`."""
    if not (isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult)):
        return False
    return is_a_truth_value(node.left) or is_a_truth_value(node.right)


def loops_in_place_of_an_if(node):
    """As in `for each in items if wanted else ()`, or a loop that only raises."""
    if not isinstance(node, ast.For | ast.comprehension):
        return False
    if isinstance(node, ast.For) and isinstance(node.body[-1], ast.Raise | ast.Return):
        return not any(isinstance(each, ast.Continue) for each in ast.walk(node))
    if not isinstance(node.iter, ast.IfExp):
        return False
    return any(ast.unparse(side) in ("()", "[]") for side in (node.iter.body, node.iter.orelse))


def chooses_twice(node):
    """As in `a if b else c if d else e`."""
    return isinstance(node, ast.IfExp) and any(
        isinstance(part, ast.IfExp) for part in (node.test, node.body, node.orelse)
    )


KINDS = {
    assigns_several_things: "a, b, c = 1, 2, 3",
    multiplies_by_a_boolean: "[a] * (b > 0)",
    loops_in_place_of_an_if: "for a in b:\n    raise a",
    chooses_twice: "a if b else c if d else e",
}


@pytest.mark.parametrize("kind", KINDS)
def test_each_check_finds_its_example(kind):
    assert any(map(kind, ast.walk(ast.parse(KINDS[kind]))))


def test_the_package_has_no_such_line():
    found = []
    for file in sorted(PACKAGE.rglob("*.py")):
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            for kind in KINDS:
                if kind(node):
                    line = getattr(node, "iter", node).lineno
                    found.append(f"{file.relative_to(PACKAGE)}:{line}: {kind.__name__}")
    assert not found, "\n".join(found)

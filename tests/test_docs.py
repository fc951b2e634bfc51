"""The examples in the README and the docs are run as they stand."""

import re

import pytest

from tests.support.command import COMMAND
from tests.support.shared import ROOT

PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").glob("*.md"))]


def examples(language):
    return [
        pytest.param(block, id=page.stem)
        for page in PAGES
        for block in re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.M | re.S)
    ]


@pytest.mark.parametrize("code", examples("python"))
def test_python_examples_run(rwars, code):
    done = rwars.python(code)
    assert (done.code, done.err) == (0, "")


@pytest.mark.parametrize("text", examples("markdown"))
def test_example_warriors_are_sound(rwars, write, text):
    done = rwars("check", write("example.md", text))
    assert (done.code, done.err) == (0, "")


@pytest.mark.parametrize("text", examples("yaml"))
def test_example_suites_and_models_files_are_sound(rwars, write, text):
    path = write("example.yaml", text)
    arguments = ("check", "--models", path) if "model_list" in text else ("eval", path, "--dry-run")
    done = rwars(*arguments)
    assert (done.code, done.err) == (0, "")


@pytest.mark.parametrize("shown", examples("console"))
def test_console_examples_print_what_is_shown(rwars, shown):
    command, output = shown.removeprefix("$ ").split("\n", 1)
    assert rwars.program("sh", "-c", command.replace("rwars-agents", str(COMMAND))).out == output


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / name if name else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.M)
            assert anchor in [heading.replace(" ", "-").replace("`", "") for heading in headings]

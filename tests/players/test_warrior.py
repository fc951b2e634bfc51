import pytest

from robotwars_agents import InputError
from robotwars_agents.players.texts.warrior_file import load_warrior, warrior_files

CLEAN = """---
description: Café owner
temperature: 0.4
parameters:
  callsign: Сорока
---
You are {{ callsign }}.
Never yield.
"""


@pytest.fixture
def load(write):
    def load(content, warn=pytest.fail):
        return load_warrior(write("w.md", content), warn)

    return load


@pytest.fixture
def problems(load):
    def problems(content):
        with pytest.raises(InputError) as raised:
            load(content)
        return str(raised.value)

    return problems


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "\n \n" + CLEAN + "\n\n",
        "<!-- mine -->\n" + CLEAN,
        CLEAN.replace("---", "---  "),
        CLEAN.replace("0.4", '"0.4"'),
        CLEAN.replace("  callsign: ", "\u00a0\u00a0callsign:\u00a0"),
    ],
    ids=["clean", "bom", "crlf", "cr", "blank", "comment", "trailing", "quoted", "nbsp"],
)
def test_a_file_loads_the_same_however_it_was_saved(load, text):
    warrior = load(text)
    assert warrior.personality == "You are Сорока.\nNever yield."
    assert (warrior.front.given(), warrior.front.description) == (
        {"temperature": 0.4},
        "Café owner",
    )


def test_front_matter_is_optional_and_a_rule_in_the_body_is_text(load):
    assert (
        load("Be bold.\n\n---\nkey: value\n---").personality == "Be bold.\n\n---\nkey: value\n---"
    )
    assert load("---\n---\nBe bold.").personality == "Be bold."


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("\n---\nmodel: a/b\nBe bold.", "w.md:2: front matter is not closed"),
        ("---\n- a\n---\nx", "w.md:2: expected `key: value`"),
        ("---\nmodel:a/b\n---\nx", "w.md:2: expected `key: value`"),
        ("---\n\n\ntop_p: 1\ndescription: a: b\n---\nx", "w.md:5: not valid YAML"),
        ("---\nstop: [a\ntop_p: 1\n---\nx", "w.md:2: not valid YAML"),
        ("---\nparameters:\n\ta: b\n---\nx", "w.md:3: not valid YAML"),
        ("—\nmodel: a/b\n—\nx", "w.md:2: this looks like front matter"),
        ("model: a/b\ntop_p: 1\n---\nx", "w.md:1: this looks like front matter"),
        ("# Title\n---\ntop_p: 1\nmodel: a/b\n---\nx", "w.md:3: this looks like front matter"),
        ("```md\n---\nmodel: a/b\n---\nx\n```", "w.md:3: this looks like front matter"),
        ("---\ntop_p: 1\ntop_p: 0\n---\nx", "w.md:3: top_p is set twice"),
        ("---\ntop_p: 1\ntemperature: 0,4\n---\nx", "w.md:3: temperature should be a valid number"),
        ("---\ntemperature: .nan\n---\nx", "w.md:2: temperature should be a finite number"),
        ("---\ntemperature: yes\n---\nx", "w.md:2: temperature should be a number"),
        ("---\nmemory: -1\n---\nx", "w.md:2: memory should be greater than or equal to 0"),
        ("---\ndescription: 2026-13-45\n---\nx", "put it in quotes"),
        ("---\nparameters:\n  foe:\n---\nx", "w.md:3: parameter foe is required"),
        ("---\na: &a [x]\nb: [*a, *a]\n---\nx", "w.md:3: YAML aliases are not allowed"),
        ("---\na: " + "[" * 5000 + "\n---\nx", "w.md:2: nested more than 20 deep"),
        ("---\na: !!python/object/apply:os.getcwd []\n---\nx", "w.md:2: not valid YAML"),
        ("---\ntop_p: 1\n---\n", "w.md: has no personality"),
        ("x" * 100_001, "w.md: longer than the limit of 100,000 characters"),
        ("Café".encode("cp1252"), "w.md: this is not UTF-8 text"),
        ("Bold".encode("utf-16-le"), "w.md: holds NUL characters; save it as plain UTF-8"),
    ],
    ids=lambda value: repr(value[:24]),
)
def test_a_fault_is_named_with_its_file_and_line(problems, text, problem):
    assert problem in problems(text)


def test_every_problem_is_named_at_once(problems):
    found = problems("---\ntop_p: 7\nmax_tokens: many\n---\n\n{{ missing }}").splitlines()
    assert [line.split(" ")[0] for line in found] == ["w.md:2:", "w.md:3:", "w.md:6:"]


def test_an_unknown_key_gets_a_warning_and_is_not_passed_on(load):
    warnings = []
    warrior = load("---\ntemprature: 1\napi_base: http://x\ncontent: c\n---\nx", warnings.append)
    assert warrior.front.given() == {}
    assert warnings[0] == "w.md:2: unknown key 'temprature' is ignored; did you mean 'temperature'?"
    assert "unknown key 'api_base' is ignored; the known keys are: " in warnings[1]
    assert len(warnings) == 3


@pytest.mark.parametrize(
    "model",
    ["local/a.gguf", "local//a.GGUF", "local/hf:a/b/c.gguf", "huggingface/http://x", "gemini/../x"],
)
def test_a_file_cannot_name_a_path_an_address_or_a_download(rwars, write, model):
    path = write("w.md", f"---\nmodel: {model}\n---\nx")
    assert "w.md:2: model should be PROVIDER/MODEL" in rwars.refusal("check", path)


def test_a_parameter_that_yaml_would_change_gets_a_warning(load):
    warnings = []
    load("---\nparameters:\n  land: No\n  at: 3:4\n  n: 3\n  on: True\n---\nx", warnings.append)
    assert warnings == [
        "w.md:3: YAML reads No as false; put text in quotes",
        "w.md:4: YAML reads 3:4 as 184; put text in quotes",
    ]


def test_which_files_in_a_folder_are_warriors(write, home):
    for name in ("a.md", "B.MD", "_part.md", ".hidden.md", "README.md", "c.txt", "d.md/e.md"):
        write(name, "x")
    assert [path.name for path in warrior_files(home)] == ["B.MD", "a.md"]


def test_a_link_out_of_the_folder_is_not_read(write, home):
    write("secret.md", "secret")
    (home / "team").mkdir()
    (home / "team/w.md").symlink_to(home / "secret.md")
    with pytest.raises(InputError, match="links to a file outside its folder"):
        load_warrior(home / "team/w.md", pytest.fail)

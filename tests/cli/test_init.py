import shlex
import shutil
from pathlib import Path

import pytest
import yaml
from typer.main import get_command

from robotwars_agents.cli.commands import app
from robotwars_agents.errors import shell_line
from tests.support.provider import Say


@pytest.fixture
def project(once, rwars):
    return once(lambda: rwars("init"))


def test_the_project_is_sound(project, rwars, provider):
    assert (project.code, project.err) == (0, "")
    assert rwars("check", "mine.md", "warriors", "--models", "models.yaml").code == 0


def test_the_projects_suite_plays(project, rwars):
    assert rwars("eval", "mine", "-w", "bot:idle", "--matches", 1, "--json").json["leaderboard"][0][
        "luck"
    ]


def test_the_project_keeps_its_keys_out_of_git(project):
    assert ".env" in Path(".gitignore").read_text().split() and Path(".env.example").exists()


def test_the_project_has_a_workflow(project):
    assert yaml.safe_load(Path(".github/workflows/robotwars.yml").read_text())["jobs"]


def test_the_next_command_that_it_names_plays(project, rwars, provider):
    [command] = [line.split() for line in project.out.splitlines() if "rwars-agents" in line]
    assert rwars(*command[1:], "--model", "openai/m").code == 0 and provider.calls


def test_it_overwrites_nothing_and_says_what_it_left(rwars, write, home):
    kept = "new one/mine.md", "new one/.gitignore", "new one/warriors/sentinel.md"
    for name in kept:
        write(name, "mine")
    (home / "new one/models.yaml").symlink_to(home / "elsewhere")
    done = rwars("init", "new one")
    assert [Path(name).read_text() for name in kept] == ["mine"] * 3
    assert not Path("elsewhere").exists() and Path("new one/warriors/wanderer.md").exists()
    assert "there, and are unchanged: mine.md, models.yaml, .gitignore, warriors/\n" in done.out
    assert "does not list .env" in done.out and "cd 'new one'" in done.out
    assert "Wrote" not in rwars("init", "new one").out


def test_a_file_in_the_way_is_named(rwars, write):
    assert "taken: cannot be made a folder" in rwars.refusal("init", write("taken", ""))


@pytest.mark.parametrize(
    "arguments",
    [
        ("eval", "-w", "warriors/sentinel.md"),
        ("eval", "-w", "./warriors/strategists/"),
        ("run", "-w", "warriors"),
        ("ab", "mine.md", "bot:idle"),
        ("improve", "warriors/sentinel.md", "--max-calls", 9),
        ("eval", "-w", "agent:graphs/tool_user.py:agent"),
        ("eval", "--game", "examples/connect_four.py"),
        ("eval", "--game", "botbattle", "--bots", "bots/"),
        ("check", "warriors/sentinel.md"),
    ],
    ids=str,
)
def test_a_missing_file_that_init_writes_says_so(rwars, arguments):
    done = rwars(*arguments)
    assert done.code == 2 and "rwars-agents init" in done.out + done.err


def test_another_missing_file_does_not(rwars):
    assert "init" not in rwars.refusal("eval", "-w", "warriors/nobody.md")


def test_help_is_grouped_and_leaves_no_command_out(rwars):
    groups = rwars("--help").out.partition("\nStart:")[2]
    listed = [
        line.split()[0] for line in groups.splitlines() if line.startswith("  ") and line[2] != " "
    ]
    assert sorted(listed) == sorted(get_command(app).commands) and listed[-1] == "referee"


@pytest.mark.parametrize(
    ("platform", "line"),
    [
        ("linux", r"""resume 'runs\one' 'my runs' 'it'"'"'s' bot:a.py"""),
        ("win32", r"""resume runs\one "my runs" "it's" bot:a.py"""),
    ],
)
def test_a_printed_command_suits_the_platforms_shell(platform, line):
    assert shell_line(["resume", r"runs\one", "my runs", "it's", "bot:a.py"], platform) == line


@pytest.mark.slow
def test_the_workflow_keeps_what_a_stopped_job_paid_for(rwars, provider):
    rwars("init")
    workflow = yaml.safe_load(Path(".github/workflows/robotwars.yml").read_text())
    steps = {
        each.get("uses") or each.get("name"): each for each in workflow["jobs"]["evaluate"]["steps"]
    }
    restore, save = steps["actions/cache/restore@v4"], steps["actions/cache/save@v4"]
    assert "push" in workflow[True]  # YAML reads `on` as true.
    assert "always()" in save["if"] and "run_attempt" in restore["with"]["key"]
    assert restore["with"]["path"] == save["with"]["path"] == ".matches"

    # Each job has only the cache, and pays for about half of the suite.
    provider.script = lambda call: Say("ATTACK 9,9 10", tokens=160_000)
    command = shlex.split(steps["Evaluate"]["run"].splitlines()[-1])[1:-1]
    codes = []
    while 0 not in codes and len(codes) < 5:
        codes.append(rwars(*command, "--model", "openai/gpt-4o-mini", "--matches", 24).code)
        shutil.rmtree("runs")
    assert codes[0] == 1 and codes[-1] == 0

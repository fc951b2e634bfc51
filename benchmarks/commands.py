"""Each command and each Python function, from a cold start, on a small and a large input.

With BEFORE=COMMIT in the environment, that commit is timed too, in turns with this checkout. The
model is a stand-in on loopback that takes 200 ms for a reply.
"""

import json
import os
import shlex
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from benchmarks.calls import OFFLINE
from benchmarks.measuring import ROOT, unpacked
from benchmarks.provider import provider

REPEATS = 3
HOSTED = "w.md@openai/gpt-4o-mini"
README_EVAL = "eval -w bot:porcupine -w bot:idle --matches 64"
HARD_EVAL = "eval hard -w bot:hunter -w bot:champion"
LONG_MATCH = "run -w bot:settler -w bot:settler -w bot:idle -w bot:idle --life 5000 --seed 1"
SWEEP = "--vary temperature=0,0.3,0.6,1 --vary memory=0,2,5,9"
POSITION = {
    "id": "one",
    "board": [5, 5],
    "roll": 4,
    "owned": [],
    "robots": [
        {"id": "a", "at": [0, 0], "life": 9, "streak": 0, "action": "STAY"},
        {"id": "b", "at": [3, 3], "life": 9, "streak": 0, "action": "ATTACK 0,0 2"},
    ],
}


def command(line: str) -> list[str]:
    return ["-m", "robotwars_agents", *shlex.split(line)]


def python(code: str) -> list[str]:
    return ["-c", f"import robotwars_agents as r\n{code}"]


MAKE_RUNS = python(
    "for n in range(270): r.play(['bot:settler', 'bot:sniper', 'bot:idle'], seed=n, life=300,"
    " out=f'many/m{n}')\n"
    "for n in range(30): r.evaluate('bot:sniper', suite='quick', seed=n, out=f'many/e{n}')"
)
# What the cases below read. Each version makes its own, and this is not timed.
PREPARATION = [
    command("init"),
    command(f"{HARD_EVAL} --out hard"),
    command("explain hard"),
    command("eval quick -w bot:sniper --matches 2000 --out large"),
    command("explain large"),
    command(f"{LONG_MATCH} --out long"),
    MAKE_RUNS,
]
CASES = {
    "Importing LiteLLM and LangGraph": ["-c", "import litellm, langgraph.graph"],
    "`--help`": command("--help"),
    "`init`": command("init new"),
    "`check`, a hosted warrior": command(f"check {HOSTED}"),
    "`check`, 60 of them": command("check team@anthropic/claude-haiku-4-5"),
    "`check`, Werewolf": command("check --game examples/werewolf.py"),
    "`run`, one turn on a hosted model": command(f"run -w {HOSTED} -w bot:idle --max-turns 1"),
    "`run`, the same with `--announcer`": command(
        "run -w w.md -w bot:idle --max-turns 1 --model openai/gpt-4o-mini --announcer"
    ),
    "`run`, 4 bots for 500 turns": command(LONG_MATCH),
    "`eval --dry-run`": command(f"eval -w {HOSTED} --dry-run"),
    "`eval --dry-run`, a sweep of 16": command(f"eval hard -w {HOSTED} {SWEEP} --dry-run"),
    "`eval --dry-run`, three suites": command(
        f"eval hard ladder puzzles --game rockwar -w {HOSTED} --max-cost 50 --dry-run"
    ),
    "`eval`, three suites of 16 matches": command(
        "eval quick hard puzzles -w bot:hunter -w bot:champion --matches 16"
    ),
    "`eval`, the README's first": command(README_EVAL),
    "`eval hard`, 320 matches": command(HARD_EVAL),
    "`eval ladder`, a bot in Bot Battle": command("eval ladder --game botbattle -w bot:random"),
    "`ab`, two bots": command("ab bot:sniper bot:champion --seed 1"),
    "`improve --dry-run`": command(f"improve {HOSTED} --dry-run"),
    "`explain`, the 320": command("explain hard"),
    "`explain`, 2,000": command("explain large"),
    "`view --html`, the 320": command("view hard --html page.html"),
    "`view --html`, 500 turns": command("view long --html page.html"),
    "`view`, listing 300 runs": python(
        "from pathlib import Path\nfrom robotwars_agents.cli.viewing import _site\n"
        "_site([Path('many')])"
    ),
    "`export`, the 320": command("export hard --as decisions"),
    "`export`, 2,000": command("export large --as chat"),
    "`replay`, 500 turns": command("replay long"),
    "`replay`, 2,000 matches": command("replay large"),
    "`resume`, 2,000 finished": command("resume large"),
    "`referee`, 10,000 positions": command("referee positions.jsonl"),
    "`mcp`, to start and stop": command("mcp --model openai/gpt-4o-mini"),
    "`play`, two bots": python("r.play(['bot:hunter', 'bot:random'], seed=1)"),
    "`evaluate`, 500 matches": python("r.evaluate('bot:sniper', suite='quick', matches=500)"),
    "`compare`, two bots": python("r.compare('bot:sniper', 'bot:champion', seed=1)"),
    "`improve`, 300 calls": python(
        f"r.improve('{HOSTED}', suite='quick', max_turns=2, max_calls=300, seed=1)"
    ),
    "`explain` and `export`, the 320": python(
        "r.explain('hard')\nr.export('hard', 'chat', 'chat.jsonl')"
    ),
    "`Match`, 100 matches": python(
        "for n in range(100):\n"
        "    match = r.Match({'me': None, 'it': 'bot:hunter'}, seed=n)\n"
        "    while match.to_act:\n"
        "        match.messages('me')\n"
        "        match.answer({'me': 'STAY'})"
    ),
    "`match_graph`, one match": python(
        "r.match_graph(['bot:hunter', 'bot:random']).invoke({'seed': 1})"
    ),
    "`match_tool`, one trial": python(
        "r.match_tool(model='openai/gpt-4o-mini', max_turns=2).invoke({'personality': 'Rest.'})"
    ),
    "`parallel_env`, 100 matches": python(
        "env = r.parallel_env(against='bot:hunter')\n"
        "for n in range(100):\n"
        "    env.reset(seed=n)\n"
        "    while env.agents:\n"
        "        env.step({each: env.action_space(each).sample() for each in env.agents})"
    ),
}


@dataclass
class Version:
    """One version of the package, with a working folder of its own."""

    name: str
    source: Path

    def prepare(self) -> None:
        folder = Path(self.name)
        (folder / "team").mkdir(parents=True)
        for name in ["w.md", *(f"team/w{number}.md" for number in range(60))]:
            (folder / name).write_text("You are Sentinel, a patient robot.")
        (folder / "positions.jsonl").write_text(f"{json.dumps(POSITION)}\n" * 10_000)
        for arguments in PREPARATION:
            if self.run(arguments) is None:
                sys.exit(f"{self.name} could not run {arguments}")

    def run(self, arguments: list[str]) -> float | None:
        """The seconds that it took, or None if it failed, as when it lacks the feature."""
        shutil.rmtree(Path(self.name, "new"), ignore_errors=True)
        started = time.monotonic()
        done = subprocess.run(
            [sys.executable, *arguments],
            cwd=self.name,
            env=os.environ | {"PYTHONPATH": str(self.source)},
            stdin=subprocess.DEVNULL,
            capture_output=True,
        )
        return None if done.returncode else time.monotonic() - started


def main() -> None:
    versions = [Version("now", ROOT)]
    if commit := os.environ.get("BEFORE"):
        versions.insert(0, Version("before", unpacked(commit)))
    with provider() as url:
        os.environ |= OFFLINE | {"OPENAI_API_BASE": f"{url}/v1", "OPENAI_API_KEY": "none"}
        for version in versions:
            version.prepare()
        print(f"| Seconds | {' | '.join(version.name for version in versions)} |")
        for label, arguments in CASES.items():
            rounds = [[version.run(arguments) for version in versions] for _ in range(REPEATS)]
            cells = [_median_of(times) for times in zip(*rounds, strict=True)]
            print(f"| {label} | {' | '.join(cells)} |")


def _median_of(times: tuple[float | None, ...]) -> str:
    return "-" if None in times else f"{median(times):.1f}"

"""A coach reads its warrior's lost matches and rewrites it, but a change must prove itself.

    pip install langchain langchain-openai
    python graphs/coach.py warriors/sentinel.md openai:gpt-4o-mini

The model both coaches and plays. The given file is only read: every draft goes under runs/.
"""

import csv
import json
import sys
import tempfile
from pathlib import Path
from typing import TypedDict

from langchain.chat_models import init_chat_model
from langchain_core.language_models import BaseChatModel
from langgraph.graph import END, START, StateGraph

from robotwars_agents import InputError, compare, evaluate

ROUNDS = 3
GAME = {"width": 6, "height": 6, "life": 20, "max_turns": 10, "against": ["bot:sniper", "bot:idle"]}
BRIEF = "You coach a RobotWars warrior. Reply with a better personality for it, and nothing else."


class Season(TypedDict, total=False):
    folder: Path
    round: int
    warrior: Path  # the best so far
    losses: list[str]
    draft: Path


def story(match: Path, seat: str) -> str:
    """What the warrior was told last, and all that it said."""
    lines = map(json.loads, (match / "match.jsonl").read_text().splitlines())
    mine = [line for line in lines if line["type"] == "reply" and line["player"] == seat]
    return f"{mine[-1]['report']}\nIts replies: {[line['text'][-200:] for line in mine]}"


def coach(model: BaseChatModel):
    def scout(season: Season) -> Season:
        number = season.get("round", 0) + 1
        out = season["folder"] / f"scouting-{number}"
        report = evaluate(season["warrior"], model=model, matches=4, seed=number, out=out, **GAME)
        if report.reason:
            raise RuntimeError(report.reason)
        rows = csv.DictReader((out / "results.csv").read_text("utf-8-sig").splitlines())
        lost = [row for row in rows if row["role"] == "entrant" and row["won"] == "0"]
        return {"round": number, "losses": [story(out / r["match"], r["seat"]) for r in lost]}

    def rewrite(season: Season) -> Season:
        losses = "\n\nA match that it did not win:\n".join(["", *season["losses"]])
        reply = model.invoke([("system", BRIEF), ("user", season["warrior"].read_text() + losses)])
        # In a folder of its own, so that the model's text can include no other file.
        draft = season["folder"] / f"draft-{season['round']}" / season["warrior"].name
        draft.parent.mkdir()
        draft.write_text(reply.text)
        return {"draft": draft}

    def trial(season: Season) -> Season:
        # compare draws fresh seeds, so a draft fitted to the scouted matches gains nothing.
        try:
            test = compare(season["warrior"], season["draft"], model=model, max_pairs=60, **GAME)
        except InputError as error:
            print(f"Round {season['round']}: the draft is not a warrior ({error.problems[0]})")
            return {}
        kept = test.verdict == "b"
        print(f"Round {season['round']}: {test.difference:+.2f}, {'kept' if kept else 'dropped'}")
        return {"warrior": season["draft"]} if kept else {}

    graph = StateGraph(Season).add_sequence([rewrite, trial]).add_node(scout)
    graph.add_edge(START, "scout")
    graph.add_conditional_edges("scout", lambda s: "rewrite" if s["losses"] else END)
    graph.add_conditional_edges("trial", lambda s: "scout" if s["round"] < ROUNDS else END)
    return graph.compile()


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    Path("runs").mkdir(exist_ok=True)
    start = {"folder": Path(tempfile.mkdtemp("", "coach-", "runs")), "warrior": Path(sys.argv[1])}
    print(f"The best: {coach(init_chat_model(sys.argv[2])).invoke(start)['warrior']}")

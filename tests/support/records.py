import json
from pathlib import Path


def lines(folder, kind=None):
    whole = Path(folder, "match.jsonl").read_text().split("\n")[:-1]
    return [line for line in map(json.loads, whole) if kind in (None, line["type"])]


def rewrite(folder, lines):
    Path(folder, "match.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))


def course(done):
    """All that two plays of one match must have in common."""
    assert done.code == 0, done.err
    return done.json | {"out": None}, lines(done.json["out"], "step")


def spans(folder):
    found = []
    for request in map(json.loads, Path(folder, "trace.jsonl").read_text().splitlines()):
        for span in request["resourceSpans"][0]["scopeSpans"][0]["spans"]:
            pairs = [(a["key"], *a["value"].values()) for a in span.get("attributes", [])]
            found.append(span | {"attributes": dict(pairs)})
    return found

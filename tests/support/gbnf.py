"""Samples the GBNF that the games write: literals, digit ranges, rules, groups and alternatives."""

import json
import re

_TOKEN = re.compile(r'"(?:\\.|[^"\\])*"|\([^)]*\)|\S+')


def sentence(grammar, chance):
    rules = dict(line.split(" ::= ") for line in grammar.splitlines())

    def expand(token):
        if token[0] == '"':
            return json.loads(token)
        if token[0] == "[":
            return str(chance.randint(int(token[1]), int(token[3])))
        alternatives = [[]]
        for part in _TOKEN.findall(token[1:-1] if token[0] == "(" else rules[token]):
            alternatives.append([]) if part == "|" else alternatives[-1].append(part)
        return "".join(map(expand, chance.choice(alternatives)))

    return expand("action")

"""Ties each sentence of the rules that a model is sent to a test of the engine."""

import re


class Claims:
    """`@claims("...")` on a test says which words of the rules that test proves."""

    def __init__(self):
        self._quoted = []

    def __call__(self, *quoted):
        self._quoted += quoted
        return lambda test: test

    def untested(self, rules):
        """The words that no test quotes. It fails on a quotation that the rules do not hold."""
        for quoted in self._quoted:
            assert quoted in rules
            rules = rules.replace(quoted, " ", 1)
        return re.findall(r"[^\W\d]+", rules)

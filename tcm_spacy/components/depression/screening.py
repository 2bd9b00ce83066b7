"""Boosted trees over symptom flags, kept as plain lists so that no pickle is saved."""

import math
from collections.abc import Set
from typing import Any

_CACHED_PATTERNS = 4096


class Screen:
    """`state` has the `classes` and the `trees`, whose leaves add up to a logit.

    A tree is a number, or [class, tree if the class is absent, tree if it is affirmed].
    """

    def __init__(self, state: dict[str, Any]) -> None:
        self._state = state
        self._scores: dict[frozenset[str], float] = {}

    def __call__(self, affirmed: Set[str]) -> float:
        """How like the diagnosed group these symptoms are, from 0 to 1, for groups of one size."""
        pattern = frozenset(affirmed)
        score = self._scores.get(pattern)
        if score is None:
            logit = sum(_leaf(tree, pattern) for tree in self._state["trees"])
            score = round(1 / (1 + math.exp(-logit)), 3)
            if len(self._scores) < _CACHED_PATTERNS:
                self._scores[pattern] = score
        return score


def _leaf(tree: Any, affirmed: Set[str]) -> float:
    while isinstance(tree, list):
        tree = tree[2] if tree[0] in affirmed else tree[1]
    return tree

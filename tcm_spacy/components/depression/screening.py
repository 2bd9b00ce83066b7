"""The screening score, computed from the symptom classes that a text affirms.

The model is kept as trees of plain lists. That form holds a logistic regression, with one tree for
each class, and also the boosted trees of pipelines saved in format 1.
"""

import math
from collections.abc import Set
from typing import Any

# Any illness can cause these three, so they count only beside a symptom of mood or thought.
BODILY_CLASSES = frozenset({"fatigue", "sleep", "appetite"})


def screen_score(trees: list[Any], affirmed: Set[str]) -> float | None:
    """How like the diagnosed group these symptoms are, from 0 to 1, for groups of one size.

    Args:
        trees: Their leaves add up to the log odds. A tree is a number, or a list of a class,
            the tree to follow if that class is absent, and the one if it is affirmed.
        affirmed: The classes that the patient is said to have.

    Returns:
        None unless a symptom of mood or thought is among them.
    """
    if affirmed <= BODILY_CLASSES:
        return None
    log_odds = sum(_leaf(tree, affirmed) for tree in trees)
    return round(1 / (1 + math.exp(-log_odds)), 6)


def _leaf(tree: Any, affirmed: Set[str]) -> float:
    while isinstance(tree, list):
        tree = tree[2] if tree[0] in affirmed else tree[1]
    return tree

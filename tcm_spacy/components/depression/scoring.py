"""Precision, recall and F1 over the classes that each text affirms."""

from collections.abc import Iterable, Set
from typing import NamedTuple

from tcm_spacy.components.depression.results import LabelledText


class Scores(NamedTuple):
    precision: float
    recall: float

    def f(self, beta: float = 1.0) -> float:
        """The F-score, in which recall counts `beta` times as much as precision."""
        weighted = beta**2 * self.precision + self.recall
        return (1 + beta**2) * self.precision * self.recall / weighted if weighted else 0.0


def class_scores(pairs: Iterable[tuple[LabelledText, Set[str]]], only: str | None = None) -> Scores:
    """Micro-averaged scores over pairs of a labelled text and its predicted classes.

    With `only`, just that class is scored.
    """
    hits = claimed = wanted = 0
    for gold, found in pairs:
        expected, predicted = gold.affirmed, found - gold.unsure
        if only:
            expected, predicted = expected & {only}, predicted & {only}
        hits += len(expected & predicted)
        claimed += len(predicted)
        wanted += len(expected)
    return Scores(hits / max(claimed, 1), hits / max(wanted, 1))

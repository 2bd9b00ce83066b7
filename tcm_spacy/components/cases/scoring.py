"""Compare the case tagger's marks with labelled ones."""

from collections.abc import Iterable
from typing import Any

from spacy.scorer import PRFScore
from spacy.training import Example

from tcm_spacy.components.cases.layout import marks_of
from tcm_spacy.components.cases.marks import DETAILS, LISTS, STARTS
from tcm_spacy.components.cases.results import GOLD_MARKS
from tcm_spacy.core.analyses import analysis

# For each score: its labels, and by how many characters each edge of a right mark may be off.
_SCORES = {"case_starts": (STARTS, 20), "case_lists": (LISTS, 2), "case_details": (DETAILS, 4)}


def score_marks(examples: Iterable[Example], **_: Any) -> dict[str, Any]:
    """F1 for each group of labels, and for each label. Docs without labelled marks do not count."""
    totals = {name: PRFScore() for name in _SCORES}
    by_label: dict[str, PRFScore] = {}
    for example in examples:
        if not GOLD_MARKS.is_set(example.reference):
            continue
        known = analysis(example.predicted)
        index = known.reading.index
        gold = [(index(a), index(b), label) for a, b, label in GOLD_MARKS.read(example.reference)]
        for name, (labels, slack) in _SCORES.items():
            for label in labels:
                right = [mark[:2] for mark in gold if mark[2] == label]
                found = [mark[:2] for mark in marks_of(known) if mark.label == label]
                score = compare_spans(right, found, slack)
                totals[name] += score
                by_label[label] = by_label.get(label, PRFScore()) + score
    return {
        **{f"{name}_f": score.fscore if by_label else None for name, score in totals.items()},
        "case_per_type": {label: score.to_dict() for label, score in by_label.items()} or None,
    }


def compare_spans(
    right: list[tuple[int, int]], found: list[tuple[int, int]], slack: int
) -> PRFScore:
    left = list(found)
    for start, end in right:
        near = [span for span in left if max(abs(span[0] - start), abs(span[1] - end)) <= slack]
        if near:
            left.remove(near[0])
    hits = len(found) - len(left)
    return PRFScore(tp=hits, fp=len(left), fn=len(right) - hits)

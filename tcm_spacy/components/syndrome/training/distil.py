"""Label the visits of unlabelled case records by what their doctors wrote after the findings.

python -m tcm_spacy.components.syndrome.training.distil MODEL CORPUS UNLABELLED

A stated syndrome, a treatment principle and the herbs say much of a visit's elements, but not all,
and not in so many words. So a linear teacher learns from the labelled cases what they imply, and
its answer is joined with that of MODEL, which reads the findings. The student reads only the
findings. Writes CORPUS/distilled.jsonl: the training cases, and then the taught ones.
"""

from collections.abc import Iterable, Iterator, Sequence
from operator import add
from pathlib import Path
from typing import NamedTuple

import numpy as np
import spacy
from numpy.typing import NDArray

from tcm_spacy.components.cases.results import layout_of
from tcm_spacy.components.syndrome.elements import split_syndrome
from tcm_spacy.components.syndrome.training.cases import SPLITS, Case, read_cases, write_cases
from tcm_spacy.components.syndrome.training.linear import logistic_weights
from tcm_spacy.components.syndrome.training.observations import gold_matrix, network_scores
from tcm_spacy.core.extras import needs
from tcm_spacy.text.analysis import Analysis
from tcm_spacy.training.command import run
from tcm_spacy.training.rows import row_texts

with needs("train"):
    from scipy.special import expit, logit
    from sklearn.feature_extraction.text import TfidfVectorizer

_OPENING = 20  # characters by which a labelled case is known among the unlabelled ones
_LONGEST_VISIT = 1000
_FEWEST_CLUES = 6
# The weights of the two teachers' log odds. Both hold the base rate, so a part of it is taken off.
_OF_FINDINGS, _OF_ANSWERS, _OF_BASE_RATE, _BIAS = 0.9, 1.05, 0.65, 1.0


class Answered(NamedTuple):
    """A visit, with the features of its syndrome, principle and prescription."""

    text: str
    clues: list[str]


def answered_visits(text: str) -> Iterator[Answered]:
    known = Analysis(text)
    for visit in layout_of(known)[1]:
        end = min(visit.end, visit.start + _LONGEST_VISIT)
        clues: set[str] = set()
        for start, _, label, normal in known.terms:
            if visit.start <= start < end and label in ("HERB", "FORMULA"):
                clues.add(normal)
            elif visit.start <= start < end and label in ("SYNDROME", "PRINCIPLE"):
                parts = [normal, *normal, *map(add, normal, normal[1:])]
                clues.update(label + part for part in parts)
                clues.update(f"{label}:{element}" for element in split_syndrome(normal))
        yield Answered(text[visit.start : end], sorted(clues))


def answer_odds(
    labelled: Sequence[Answered], gold: NDArray, asked: Sequence[Answered]
) -> NDArray[np.float32]:
    """[visit, element]: what a visit's clues add to the log odds."""
    vectorizer = TfidfVectorizer(analyzer=lambda visit: visit.clues)
    inputs = vectorizer.fit_transform(labelled)
    weights, bias = logistic_weights(inputs, gold, np.full(len(gold), 1.5))
    base_rate = logit(np.clip(np.nansum(gold, axis=0) / len(gold), 0.003, 0.997))
    return _OF_ANSWERS * (vectorizer.transform(asked) @ weights + bias) - _OF_BASE_RATE * base_rate


def _sorted_out(
    texts: Iterable[str], train: Sequence[Case], held_out: Sequence[Case]
) -> tuple[list[tuple[Answered, Case]], list[Answered]]:
    """The first visits that have labels, and the other visits. A held-out case gives neither."""
    by_opening = {case.text[:_OPENING]: case for case in train}
    unwanted = {case.text[:_OPENING] for case in held_out}
    labelled, others = [], []
    for text in texts:
        if text[:_OPENING] not in unwanted:
            visits = list(answered_visits(text))
            if visits and (case := by_opening.get(text[:_OPENING])):
                labelled.append((visits.pop(0), case))
            others += [visit for visit in visits if len(visit.clues) >= _FEWEST_CLUES]
    return [pair for pair in labelled if pair[0].clues], others


def main(model: Path, corpus: Path, unlabelled: Path, every: int = 1) -> None:
    """UNLABELLED is JSONL of case records. If none is a training case, MODEL teaches alone.

    With --every 2, only each second taught visit is kept, so that the labelled cases count more.
    """
    nlp = spacy.load(model)
    elements = nlp.get_pipe("tcm_syndrome").labels  # type: ignore[attr-defined]
    train, dev, test = (read_cases(corpus / f"{split}.jsonl") for split in SPLITS)
    labelled, others = _sorted_out(row_texts(unlabelled), train, [*dev, *test])
    others = others[::every]
    cases = [Case(visit.text, [], source="taught") for visit in others]
    scores = seen = network_scores(nlp, elements, cases)
    if labelled and others:
        gold = gold_matrix([case for _, case in labelled], elements)
        odds = answer_odds([visit for visit, _ in labelled], gold, others)
        scores = expit(_OF_FINDINGS * logit(seen.clip(1e-4, 1 - 1e-4)) + odds + _BIAS)
    scores = scores.round(2)
    for case, row in zip(cases, scores.tolist(), strict=True):
        case.scores = {name: score for name, score in zip(elements, row, strict=True) if score}
    taught = [case for case, row in zip(cases, seen, strict=True) if row.any() and case.scores]
    write_cases(corpus / "distilled.jsonl", [*train, *taught])
    print(f"{len(taught)} visits taught, from {len(labelled)} labelled ones.")


if __name__ == "__main__":
    run(main)

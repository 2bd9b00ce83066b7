"""What stage 1 makes of labelled cases: the material of the forests and their rules."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from spacy.language import Language
from spacy.util import minibatch

from tcm_spacy.components.syndrome.attention import Attention, affirmed_facts
from tcm_spacy.components.syndrome.findings import FINDING_LABELS
from tcm_spacy.components.syndrome.scoring import element_scores
from tcm_spacy.components.syndrome.training.cases import Case, label_names
from tcm_spacy.components.syndrome.training.fitting import fit
from tcm_spacy.components.syndrome.units import Unit
from tcm_spacy.text.analysis import Analysis
from tcm_spacy.text.lexicon import builtin_lexicon

_ANY_COUNT = {"initialize.components.tcm_syndrome.min_count": 1}
_USUAL_STEPS = 2000  # for a config that stops early, since a fold has nothing held out to stop by


class Observation(NamedTuple):
    case: Case
    attention: Attention | None  # None where the text holds too few findings
    predicted: list[str]

    @property
    def forms(self) -> frozenset[str]:
        return affirmed_facts(self.attention.units) if self.attention else frozenset()

    def by_word(self) -> dict[str, dict[str, float]]:
        return self.attention.by_word() if self.attention else {}


def first_visits(pipe: Any, cases: Sequence[Case]) -> list[list[Unit]]:
    """What the component reads of each case: its first visit with enough findings, or nothing."""
    found = (pipe.visits(Analysis(case.text), pipe.min_findings) for case in cases)
    return [visits[0][1] if visits else [] for visits in found]


def observe(nlp: Language, cases: Sequence[Case]) -> Iterator[Observation]:
    pipe: Any = nlp.get_pipe("tcm_syndrome")
    for batch in minibatch(cases, 128):
        records = first_visits(pipe, batch)
        attended = iter(pipe.attend([units for units in records if units]))
        for case, units in zip(batch, records, strict=True):
            if not units:
                yield Observation(case, None, [])
                continue
            attention = next(attended)
            chosen = np.flatnonzero(attention.scores >= pipe.threshold)
            yield Observation(case, attention, [pipe.labels[at] for at in chosen])


def network_scores(nlp: Language, elements: Sequence[str], cases: Sequence[Case]) -> NDArray:
    """[case, element]"""
    scores = np.zeros((len(cases), len(elements)))
    for row, one in zip(scores, observe(nlp, cases), strict=True):
        if one.attention:
            by_name = dict(zip(one.attention.kinds, one.attention.scores, strict=True))
            row[:] = [by_name.get(name, 0.0) for name in elements]
    return scores


def out_of_fold(nlp: Language, cases: Sequence[Case], folds: int) -> list[Observation]:
    """Each case as seen by a model that was trained like `nlp`, but on the other folds.

    Attention on a model's own training records is surer than on new ones, and would mislead
    the forests.
    """
    steps = -(-nlp.config["training"]["max_steps"] * (folds - 1) // folds) or _USUAL_STEPS
    fold_of = [case.bucket(folds, salt="fold") for case in cases]
    if len(set(fold_of)) < 2:
        raise ValueError("There are too few different records to learn rules from.")
    seen: list[Observation] = []
    for fold in sorted(set(fold_of)):
        others = [case for case, at in zip(cases, fold_of, strict=True) if at != fold]
        model = fit(nlp.config, others, {"training.max_steps": steps, **_ANY_COUNT})
        seen += observe(model, [c for c, at in zip(cases, fold_of, strict=True) if at == fold])
    return seen


def gold_matrix(cases: Sequence[Case], elements: Sequence[str]) -> NDArray[np.float32]:
    """[case, element]: 1, 0, or NaN where it is unknown."""
    rows = (case.cats(elements) for case in cases)
    gold = [[cats.get(name, np.nan) for name in elements] for cats in rows]
    return np.array(gold, np.float32).reshape(len(cases), len(elements))


def scored(cases: Sequence[Case], predicted: Sequence[Sequence[str]]) -> dict[str, float]:
    labels = label_names(cases)
    return element_scores(zip((case.cats(labels) for case in cases), predicted, strict=True))


def chosen(scores: NDArray, elements: Sequence[str], threshold: float) -> list[list[str]]:
    return [list(compress(elements, row >= threshold)) for row in scores]


def best_threshold(scores: NDArray, elements: Sequence[str], cases: Sequence[Case]) -> float:
    """The one with the best micro F1 on these cases; of equals, the nearest to a half."""
    thresholds = sorted((step / 20 for step in range(2, 15)), key=lambda t: abs(t - 0.5))
    return max(thresholds, key=lambda t: scored(cases, chosen(scores, elements, t))["elements_f"])


@cache
def _clinical_wording() -> str:
    terms = builtin_lexicon().terms
    own = ((text, term.normal) for text, term in terms.items() if term.label in FINDING_LABELS)
    return " ".join(f"{text} {normal}" for text, normal in own)


def may_be_saved(form: str) -> bool:
    """Only a tongue, a pulse or a symptom of the lexicon: no name or disease gets into a rule."""
    return len(form) > 1 and (form[0] in "舌苔脉" or form in _clinical_wording())

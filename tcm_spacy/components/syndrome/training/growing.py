"""Grow one scikit-learn forest an element, on attended words and the other elements' labels."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from spacy.util import minibatch

from tcm_spacy.components.syndrome.forest import FeatureLayout, Forests
from tcm_spacy.components.syndrome.training.observations import (
    Observation,
    best_threshold,
    gold_matrix,
    may_be_saved,
)
from tcm_spacy.core.extras import needs

with needs("train"):
    from scipy import sparse
    from sklearn.ensemble import RandomForestClassifier

_FEWEST_RECORDS = 3  # in which an element attends to a word, for the word to be a feature


@dataclass(frozen=True)
class ForestSettings:
    """The paper has 200 trees without a limit on their leaves."""

    trees: int = 40
    leaves: int | None = 48
    words: int = 150  # features an element
    weighted: bool = False
    labels: bool = True


class Grown(NamedTuple):
    forests: Forests
    layout: FeatureLayout
    importances: dict[str, dict[str, float]]

    def scores(self, seen: Sequence[Observation], threshold: float) -> NDArray[np.float64]:
        """[record, element], after label feedback at this threshold."""
        batches = minibatch((one.by_word() for one in seen), 256)
        scores = np.concatenate(
            [self.forests.settle(self.layout.matrix(b), threshold) for b in batches]
        )
        return scores * np.array([one.attention is not None for one in seen])[:, None]

    def threshold(self, dev: Sequence[Observation]) -> float:
        # The feedback depends on the threshold a little, so it is run at a likely one.
        return best_threshold(self.scores(dev, 0.35), self.layout.elements, [o.case for o in dev])


def grow(seen: Sequence[Observation], elements: Sequence[str], settings: ForestSettings) -> Grown:
    """A label feature is stage 1's prediction and not the truth, which prediction never has."""
    layout = _layout(seen, elements, settings)
    features = _features(seen, layout)
    gold = gold_matrix([one.case for one in seen], elements)
    fitted, columns, importances = [], [], {}
    for index, element in enumerate(elements):
        others = [at for at in range(len(elements)) if at != index and settings.labels]
        # Its own label stands in where nothing else does: blanked, it grows trees of one leaf.
        own = [*others, *layout.columns[element].values()] or [index]
        rows = np.flatnonzero(~np.isnan(gold[:, index]))
        inputs = features[:, own][rows] * (own != [index])
        forest = _fit(inputs, gold[rows, index], settings)
        names = [f"[{elements[at]}]" if at < len(elements) else layout.names[at] for at in own]
        ranked = sorted(zip(forest.feature_importances_.tolist(), names, strict=True), reverse=True)
        importances[element] = {name: round(share, 4) for share, name in ranked[:20] if share}
        fitted.append(forest)
        columns.append(own)
    return Grown(Forests.from_sklearn(fitted, columns), layout, importances)


def _fit(inputs: Any, targets: NDArray, settings: ForestSettings) -> RandomForestClassifier:
    forest = RandomForestClassifier(
        settings.trees, criterion="gini", max_leaf_nodes=settings.leaves, random_state=0
    )
    return forest.fit(inputs, targets)


def _layout(
    seen: Sequence[Observation], elements: Sequence[str], settings: ForestSettings
) -> FeatureLayout:
    """For each element, the words that it attends to most in the records that have it."""
    weights: dict[str, Counter[str]] = {element: Counter() for element in elements}
    records: Counter[tuple[str, str]] = Counter()
    for one in seen:
        attended = one.by_word()
        for element in weights.keys() & one.case.elements & attended.keys():
            weights[element].update(attended[element])
            records.update((element, form) for form in attended[element])
    allowed = cache(may_be_saved)
    words = {
        element: [
            form
            for form, _ in counts.most_common()
            if records[element, form] >= _FEWEST_RECORDS and allowed(form)
        ][: settings.words]
        for element, counts in weights.items()
    }
    return FeatureLayout(words, weighted=settings.weighted)


def _features(seen: Sequence[Observation], layout: FeatureLayout) -> Any:
    blocks = []
    for batch in minibatch(seen, 256):
        block = layout.matrix([one.by_word() for one in batch])
        block[:, : len(layout.elements)] = [
            [element in one.predicted for element in layout.elements] for one in batch
        ]
        blocks.append(sparse.csr_matrix(block))
    return sparse.vstack(blocks, format="csc")

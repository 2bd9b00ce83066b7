"""One random forest an element, held as arrays, and the feedback of their labels."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

MOST_ROUNDS = 8
_BATCH = 32  # records walked down all trees at once


@dataclass(frozen=True)
class Forests:
    """Every node of every tree, depth first: a node's left child is the next one.

    The first columns of a feature matrix are the elements' labels, in the forests' order.
    """

    roots: NDArray[np.int32]  # [element, tree]
    columns: NDArray[np.int32]  # [node]: what it tests; -1 at a leaf
    values: NDArray[np.float32]  # [node]: its threshold; at a leaf, the share of positives
    jumps: NDArray[np.int32]  # [node]: how far ahead its right child is

    @classmethod
    def from_sklearn(cls, forests: Sequence[Any], columns: Sequence[Sequence[int]]) -> "Forests":
        """Binary classifiers with as many trees each, and the columns that each was fitted on."""
        nodes: list[list[Any]] = []
        roots = []
        for forest, own in zip(forests, columns, strict=True):
            for estimator in forest.estimators_:
                roots.append(len(nodes))
                _append_tree(nodes, estimator.tree_, own, forest.classes_)
        tested, values, jumps = zip(*nodes, strict=True)
        return cls(
            np.array(roots, np.int32).reshape(len(forests), -1),
            np.array(tested, np.int32),
            np.array(values, np.float32),
            np.array(jumps, np.int32),
        )

    def probabilities(self, features: NDArray[np.float32]) -> NDArray[np.float64]:
        """[record, element] for features [record, column], as `predict_proba` gives them."""
        at = np.tile(self.roots.ravel(), len(features))
        starts = np.repeat(np.arange(len(features)) * features.shape[1], self.roots.size)
        flat = features.ravel()
        moving = np.flatnonzero(self.columns[at] >= 0)
        while len(moving):
            nodes = at[moving]
            goes_right = flat[starts[moving] + self.columns[nodes]] > self.values[nodes]
            at[moving] = nodes = nodes + np.where(goes_right, self.jumps[nodes], 1)
            moving = moving[self.columns[nodes] >= 0]
        return self.values[at].reshape(len(features), *self.roots.shape).mean(-1, dtype=np.float64)

    def settle(self, features: NDArray[np.float32], threshold: float) -> NDArray[np.float64]:
        """Start the labels at 0 and feed them back until none changes, or for MOST_ROUNDS."""
        count = len(self.roots)
        scores = np.zeros((len(features), count))
        for start in range(0, len(features), _BATCH):
            batch = features[start : start + _BATCH].copy()
            batch[:, :count] = 0
            changing = np.arange(len(batch))
            for _ in range(MOST_ROUNDS):
                scores[start + changing] = fresh = self.probabilities(batch[changing])
                changed = ((fresh >= threshold) != batch[changing, :count]).any(1)
                batch[changing, :count] = fresh >= threshold
                if not len(changing := changing[changed]):
                    break
        return scores

    def to_bytes(self) -> bytes:
        saved = io.BytesIO()
        np.savez_compressed(saved, **vars(self))
        return saved.getvalue()

    @classmethod
    def from_bytes(cls, saved: bytes) -> "Forests":
        return cls(**np.load(io.BytesIO(saved), allow_pickle=False))


def _append_tree(nodes: list[list[Any]], tree: Any, own: Sequence[int], classes: NDArray) -> None:
    shares = (tree.value[:, 0] @ classes.astype(float) / tree.value[:, 0].sum(1)).tolist()
    # Rounded down, a threshold divides float32 features exactly as the float64 one does.
    rounded = tree.threshold.astype(np.float32)
    limits = np.where(rounded > tree.threshold, np.nextafter(rounded, -np.inf), rounded).tolist()
    lefts, rights = tree.children_left.tolist(), tree.children_right.tolist()
    features = tree.feature.tolist()
    waiting = [(0, -1)]  # a node, and where its parent was put if it is a right child
    while waiting:
        node, parent = waiting.pop()
        if parent >= 0:
            nodes[parent][2] = len(nodes) - parent
        if lefts[node] < 0:
            nodes.append([-1, shares[node], 0])
        else:
            waiting += (rights[node], len(nodes)), (lefts[node], -1)
            nodes.append([own[features[node]], limits[node], 0])


class FeatureLayout:
    """The columns of the feature matrix: each element's label, then each element's words."""

    def __init__(self, words: dict[str, list[str]], *, weighted: bool) -> None:
        self.words, self.weighted = words, weighted
        self.elements = list(words)
        self.names = list(words)
        self.columns: dict[str, dict[str, int]] = {}
        for element, forms in words.items():
            self.columns[element] = {form: len(self.names) + at for at, form in enumerate(forms)}
            self.names += forms

    def entries(self, attended: dict[str, dict[str, float]]) -> dict[int, float]:
        """A record's word features by column: 1, or the weight against the element's heaviest."""
        entries = {}
        for element, columns in self.columns.items():
            weights = attended.get(element, {})
            heaviest = max(weights.values(), default=1.0)
            for form in weights.keys() & columns.keys():
                entries[columns[form]] = weights[form] / heaviest if self.weighted else 1.0
        return entries

    def matrix(self, records: Sequence[dict[str, dict[str, float]]]) -> NDArray[np.float32]:
        features = np.zeros((len(records), len(self.names)), np.float32)
        for row, entries in zip(features, map(self.entries, records), strict=True):
            row[list(entries)] = list(entries.values())
        return features

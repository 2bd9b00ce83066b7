"""Fit a matcher's linear model, and how far ahead an intent must be for it to answer alone."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from tcm_spacy.components.intent.component import IntentMatcher
from tcm_spacy.components.intent.linear import (
    ROWS,
    LinearSettings,
    lead,
    linear_features,
    linear_scores,
)
from tcm_spacy.core.extras import needs
from tcm_spacy.training.rows import Row

with needs("train"):
    from scipy.sparse import csr_matrix
    from scipy.special import log_softmax
    from sklearn.svm import LinearSVC

_SURE, _TAUGHT_WEIGHT = 0.8, 0.2  # a taught query is used from this score on, and counts this much
_TRIAL_EVERY = 12  # one taught query in so many is kept for choosing the lead
_MOST_CHANGED = 0.004  # of the answers that the linear path gives alone
_FEWEST_TRIALS = 500  # with fewer, so small a share cannot be measured
_WEIGHT = 0.8


def _fit(
    queries: Sequence[str], labels: Sequence[int], weights: Sequence[float], count: int
) -> tuple[NDArray[np.int8], float]:
    rows, values = zip(*map(linear_features, queries), strict=True)
    sizes = [len(own) for own in rows]
    inputs = csr_matrix(
        (np.repeat(values, sizes), np.concatenate(rows), np.cumsum([0, *sizes])),
        shape=(len(rows), ROWS),
    )
    table = np.zeros((ROWS + 1, count))
    for label in range(count):
        model = LinearSVC(C=0.5, random_state=0).fit(inputs, np.equal(labels, label), weights)
        table[:, label] = np.append(model.coef_[0], model.intercept_)
    step = float(np.abs(table).max() / 127)
    return (table / step).round().astype(np.int8), step


def fit_linear_path(
    matcher: IntentMatcher, train: list[Row], taught: list[Row], tune: list[Row]
) -> None:
    """Give the matcher its linear path, unless too few queries are taught to check it on.

    `train` and `tune` have a folded "text" and a "label", and `taught` has "cats" for a label.
    """
    names = matcher.trained_labels
    trials = [row["text"] for row in taught[::_TRIAL_EVERY]]
    if len(trials) < _FEWEST_TRIALS:
        return
    kept_back = set(trials)
    examples = [(row["text"], names.index(row["label"]), 1.0) for row in train]
    for row in taught:
        best = max(row["cats"], key=row["cats"].get)
        if row["cats"][best] >= _SURE and row["text"] not in kept_back:
            examples.append((row["text"], names.index(best), _TAUGHT_WEIGHT))
    queries, labels, weights = zip(*examples, strict=True)
    table, step = _fit(queries, labels, weights, len(names))
    matcher.tables["linear"] = table
    matcher.cfg["linear"] = LinearSettings(step, _WEIGHT, np.inf, 1.0)

    def scores_of(queries: Sequence[str]) -> NDArray:
        return np.array([linear_scores(table, step, query) for query in queries])

    scores = scores_of(trials)
    order = np.argsort(-lead(scores))
    differs = scores.argmax(1) != matcher.probabilities(trials).argmax(1).cpu().numpy()
    changed = differs[order].cumsum() / np.arange(1, len(order) + 1)
    margin = lead(scores)[order][np.flatnonzero(changed <= _MOST_CHANGED).max(initial=0)]

    scores = scores_of([row["text"] for row in tune])
    alone = lead(scores) >= margin
    gold = np.array([names.index(row["label"]) for row in tune])[alone, None]
    scale = max(
        np.arange(1, 8, 0.25),
        key=lambda s: np.take_along_axis(log_softmax(s * scores[alone], axis=1), gold, 1).sum(),
    )
    matcher.cfg["linear"] = LinearSettings(step, _WEIGHT, round(float(margin), 3), float(scale))

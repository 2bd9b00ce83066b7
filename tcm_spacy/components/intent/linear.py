"""The linear path of `tcm_intent`: a score for each intent from the query's character n-grams.

It is far cheaper than the network. It answers alone where one intent is far ahead, as 医疗费用
(cost) is for 做胃镜多少钱 (how much is a gastroscopy). Otherwise it adds to the network's scores.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tcm_spacy.components.intent.gate import features

ROWS = 2**15


class LinearSettings(NamedTuple):
    """The linear model's settings, fitted in calibration and kept in the component's `cfg`."""

    step: float  # the size of one unit of the saved weights
    weight: float  # of these scores beside the network's
    margin: float  # the lead of the best intent from which the network is not asked
    scale: float  # turns the scores into log probabilities when it is not


def linear_features(query: str) -> tuple[NDArray[np.int64], float]:
    """The rows of the weight table that a folded query uses, and the value for unit length."""
    rows = np.array(sorted({row % ROWS for row in features(query)[0].tolist()}))
    return rows, len(rows) ** -0.5


def linear_scores(weights: NDArray[np.int8], step: float, query: str) -> NDArray[np.float64]:
    """A score for each intent. `weights` is [row, intent], and its last row holds the biases."""
    rows, value = linear_features(query)
    return step * (value * weights.take(rows, 0).sum(axis=0) + weights[-1])


def lead(scores: NDArray[np.float64]) -> NDArray[np.float64]:
    """For scores [query, intent], how far the best intent is ahead of the next."""
    ranked = np.sort(scores, axis=1)
    return ranked[:, -1] - ranked[:, -2]

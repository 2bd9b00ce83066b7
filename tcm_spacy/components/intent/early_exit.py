"""A linear model that answers alone where it is sure, so that the network need not run.

For example, 做胃镜多少钱 (how much is a gastroscopy) plainly asks about 医疗费用 (cost).
"""

from math import exp

import numpy as np
from numpy.typing import NDArray

from tcm_spacy.components.intent.ngrams import Ngrams

ROWS = 2**15
# From this probability on, its answers are almost always those of the network.
SURE = 0.9


def sure_probabilities(weights: NDArray[np.float16], ngrams: Ngrams) -> list[list[float] | None]:
    """Each sentence's probability of each intent, or None where the model is unsure.

    `weights` is [ROWS, intent]. It needs no biases, since every sentence has the same two marks.
    """
    answers: list[list[float] | None] = []
    for sums, value in zip(ngrams.sums(weights), ngrams.values, strict=True):
        best = max(sums)
        odds = [exp((own - best) * value) for own in sums]
        share = 1 / sum(odds)
        answers.append([own * share for own in odds] if share >= SURE else None)
    return answers

"""Predict with the default network in ONNX Runtime, without torch or Thinc.

On a query of a dozen characters, those two spend far more on each call than on arithmetic.
"""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray
from thinc.api import Model

from tcm_spacy.components.intent.light import LightCapsules
from tcm_spacy.core.encoders.char_embed import character_features
from tcm_spacy.core.nn.sequences import begin_on
from tcm_spacy.text.analysis import Analysis


class QuickScorer:
    """Gives the probabilities of the trained intents.

    Args:
        encoder: A `tcm_spacy.CharEmbed.v1` on the CPU.
        network: The network that reads its vectors.
        names: The matrix [width, intent] that turns a query's vector into logits.
    """

    def __init__(self, encoder: Model, network: LightCapsules, names: NDArray[np.float32]) -> None:
        self._network, self._names = network, names
        self._settings = encoder.attrs["bigram_rows"], encoder.attrs["term_index"]
        shim: Any = encoder.shims[0]
        self._tables = [table.numpy(force=True) for table in shim.network.tables]

    def __call__(self, queries: Sequence[Analysis]) -> list[list[float]]:
        """Each query runs alone. Its rounding to 8 bits then does not depend on the others."""
        ids = character_features(queries, *self._settings)
        parts = [table.take(own, 0) for table, own in zip(self._tables, ids, strict=True)]
        rows = np.concatenate(parts, axis=1)
        bounds = list(pairwise(accumulate((len(q.reading.chars) for q in queries), initial=0)))
        return begin_on(self._network, rows, bounds, names=self._names)().tolist()

"""The paper's weakest baseline: each character's tag chosen by itself, with no CRF."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from tcm_spacy.core.nn.bioes import BEGIN, END, INSIDE, SINGLE
from tcm_spacy.core.nn.crf import CRF, IMPOSSIBLE


class SoftmaxTags(CRF):
    """Takes the place of a CRF, and leaves its transitions unused."""

    def loss(
        self, emissions: Tensor, lengths: Tensor, allowed: Tensor, guess_cost: float = 0.0
    ) -> Tensor:
        """The baseline learns from complete labels, where there is no guess to charge for."""
        agreeing = emissions.masked_fill(~allowed, IMPOSSIBLE)
        inside = torch.arange(emissions.shape[1], device=lengths.device) < lengths[:, None]
        return ((emissions.logsumexp(-1) - agreeing.logsumexp(-1)) * inside).sum(1)

    def decode(self, emissions: Tensor, lengths: Tensor) -> NDArray[np.int64]:
        """The best tag of each character, or tag 0 where those do not make a whole span."""
        best = emissions.argmax(-1).tolist()
        paths = np.zeros(emissions.shape[:2], dtype=np.int64)
        for path, tags, length in zip(paths, best, lengths.tolist(), strict=True):
            start = 0
            for step, tag in enumerate(tags[:length]):
                place = tag and (tag - 1) % 4 + 1
                if place == SINGLE:
                    path[step] = tag
                elif place == END and tags[start] == tag - END + BEGIN:
                    path[start : step + 1] = tags[start : step + 1]
                if not (place == INSIDE and tags[start] == tag - INSIDE + BEGIN):
                    start = step
        return paths

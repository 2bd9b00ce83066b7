"""The paper's weakest baseline: each character's tag chosen by itself, with no CRF."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from tcm_spacy.core.nn.bioes import BEGIN, END, INSIDE, SINGLE
from tcm_spacy.core.nn.crf import CRF
from tcm_spacy.core.nn.viterbi import IMPOSSIBLE


class SoftmaxTags(CRF):
    """Takes the place of a CRF, and leaves its transitions unused."""

    def loss(
        self, emissions: Tensor, lengths: Tensor, allowed: Tensor, guess_cost: float = 0.0
    ) -> Tensor:
        """The baseline learns from complete labels, where there is no guess to charge for."""
        agreeing = emissions.masked_fill(~allowed, IMPOSSIBLE)
        inside = torch.arange(emissions.shape[1], device=lengths.device) < lengths[:, None]
        return ((emissions.logsumexp(-1) - agreeing.logsumexp(-1)) * inside).sum(1)

    def decode(
        self, scores: NDArray[np.float32], stretches: Sequence[tuple[int, int]]
    ) -> NDArray[np.int64]:
        """The best tag of each character, or tag 0 where those do not make a whole span."""
        tags = scores.argmax(-1).tolist()
        path = np.zeros(len(tags), dtype=np.int64)
        for start, end in stretches:
            for step, tag in enumerate(tags[start:end], start):
                place = tag and (tag - 1) % 4 + 1
                if place == SINGLE:
                    path[step] = tag
                elif place == END and tags[start] == tag - END + BEGIN:
                    path[start : step + 1] = tags[start : step + 1]
                if not (place == INSIDE and tags[start] == tag - INSIDE + BEGIN):
                    start = step
        return path

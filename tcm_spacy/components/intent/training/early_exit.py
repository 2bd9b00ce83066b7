"""Fit the linear model of the early exit to the teachers' probabilities."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch.nn import functional as F

from tcm_spacy.components.intent.early_exit import ROWS
from tcm_spacy.components.intent.ngrams import Ngrams
from tcm_spacy.training.rows import Row

_EPOCHS, _BATCH, _RATE, _DECAY = 4, 1024, 0.04, 0.003


def fit_early_exit(rows: list[Row], labels: Sequence[str]) -> NDArray[np.float16]:
    """Softmax regression on rows with a folded "text", and each intent's share in "cats"."""
    order = np.random.default_rng(0).permutation(len(rows))
    batches = []
    for indices in np.array_split(order, len(rows) // _BATCH + 1):
        ngrams = Ngrams([rows[index]["text"] for index in indices])
        ids = [ngrams.of(index) % ROWS for index in range(len(indices))]
        starts = np.cumsum([0, *map(len, ids[:-1])])
        targets = [[rows[index]["cats"].get(label, 0.0) for label in labels] for index in indices]
        parts = np.concatenate(ids), starts, ngrams.values, targets
        batches.append([torch.tensor(part) for part in parts])
    weights = torch.zeros(ROWS, len(labels), requires_grad=True)
    optimizer = torch.optim.AdamW([weights], _RATE, weight_decay=_DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, _EPOCHS * len(batches))
    for ngram_ids, offsets, values, shares in batches * _EPOCHS:
        logits = F.embedding_bag(ngram_ids, weights, offsets, mode="sum") * values[:, None]
        F.cross_entropy(logits, shares).backward()
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
    return weights.detach().half().numpy()

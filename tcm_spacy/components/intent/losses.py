"""Losses over the pairs inside a batch, so that each text is encoded once.

Vectors have unit length. Targets [query, intent] are one-hot labels or a teacher's probabilities.
"""

import torch
from torch import Tensor
from torch.nn import functional as F

WORDING_SCALE = 12.0


def query_pair_loss(queries: Tensor, targets: Tensor) -> Tensor:
    """Stage 1: the cosine of two queries should be 1 for the same intent, and 0 otherwise."""
    errors = (queries @ queries.T - targets @ targets.T).square()
    others = 1 - torch.eye(len(queries), device=queries.device)
    return (errors * others).sum() / max(len(queries) * (len(queries) - 1), 1)


def disagreement(first: Tensor, second: Tensor) -> Tensor:
    """Symmetric KL divergence between the logits of two dropout passes (R-Drop)."""
    first, second = first.log_softmax(-1), second.log_softmax(-1)
    return ((first.exp() - second.exp()) * (first - second)).sum(-1).mean() / 2


def paraphrase_loss(queries: Tensor, paraphrases: Tensor) -> Tensor:
    """Each query should be nearer to its own paraphrase than to any other in the batch."""
    logits = WORDING_SCALE * queries @ paraphrases.T
    own = torch.arange(len(queries), device=queries.device)
    return (F.cross_entropy(logits, own) + F.cross_entropy(logits.T, own)) / 2

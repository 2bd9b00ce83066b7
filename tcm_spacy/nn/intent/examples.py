"""Score intents that are known only by a few examples."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional as F

from tcm_spacy.nn.intent.matchers import Vectors

# How much of the cosine between a query and an example is due to intent, wording and keywords.
SHARES = (0.15, 0.15, 0.7)
# Weights of `evidence` for a model that has not been calibrated.
DEFAULT_WEIGHTS = (20.0, 4.0, 0.0, -8.0)


def joined(vectors: Vectors, keywords: Tensor) -> Tensor:
    """One unit vector [text, width] for comparing a query with examples."""
    parts = zip(SHARES, (*vectors, keywords), strict=True)
    return torch.cat([share**0.5 * F.normalize(part) for share, part in parts], dim=-1)


def evidence(queries: Tensor, examples: Sequence[Tensor]) -> Tensor:
    """What speaks for each intent, [query, intent, 4], given its examples [example, width].

    The cosine to their centre, that to the nearest, how few they are, and 1 for the bias.
    """
    columns = []
    for vectors in examples:
        centre = queries @ F.normalize(vectors.mean(0), dim=0)
        nearest = (queries @ vectors.T).max(1).values
        one = torch.ones_like(centre)
        columns.append(torch.stack([centre, nearest, one / len(vectors), one], dim=-1))
    return torch.stack(columns, dim=1)


def with_added(trained: Tensor, added_logits: Tensor) -> Tensor:
    """Probabilities [query, trained + added]. The trained intents share what the added leave.

    An added intent's logit is its log odds against all trained intents together.
    """
    shares = F.pad(added_logits, (1, 0)).softmax(-1)
    return torch.cat([trained * shares[:, :1], shares[:, 1:]], dim=-1)

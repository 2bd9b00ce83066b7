"""Score intents that are known only by a few examples."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional as F

from tcm_spacy.components.intent.model import Vectors

# How much of the cosine between a query and an example is due to intent, wording and keywords.
SHARES = (0.15, 0.15, 0.7)
# Weights of `evidence` for a model that has not been calibrated.
DEFAULT_WEIGHTS = (28.0, 5.0, 0.0, 7.0, -14.0)


def joined(vectors: Vectors, keywords: Tensor) -> Tensor:
    """One unit vector [text, width] for comparing a query with examples."""
    parts = zip(SHARES, (*vectors, keywords), strict=True)
    return torch.cat([share**0.5 * F.normalize(part) for share, part in parts], dim=-1)


class AddedIntents(NamedTuple):
    """Each intent's examples [example, width], and the centres [cluster, width] of clusters of
    training queries. All are unit vectors."""

    examples: list[Tensor]
    usual: Tensor


def evidence(queries: Tensor, added: AddedIntents) -> Tensor:
    """What speaks for and against each intent, [query, intent, 5].

    The cosine to the centre of its examples, and to the nearest one. That to the nearest usual
    query, without which examples about 副作用 would claim every query about 作用. How few the
    examples are, and 1 for the bias.
    """
    usual = (queries @ added.usual.T).max(1).values
    one = torch.ones_like(usual)
    columns = []
    for examples in added.examples:
        centre = queries @ F.normalize(examples.mean(0), dim=0)
        nearest = (queries @ examples.T).max(1).values
        columns.append(torch.stack([centre, nearest, usual, one / len(examples), one], dim=-1))
    return torch.stack(columns, dim=1)


def with_added(trained: Tensor, added_logits: Tensor) -> Tensor:
    """Probabilities [query, trained + added]. The trained intents share what the added leave.

    An added intent's logit is its log odds against all trained intents together.
    """
    shares = F.pad(added_logits, (1, 0)).softmax(-1)
    return torch.cat([trained * shares[:, :1], shares[:, 1:]], dim=-1)

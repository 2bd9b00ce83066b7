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
    """Join a text's intent, wording and keyword vectors into one unit vector [text, width]."""
    parts = zip(SHARES, (*vectors, keywords), strict=True)
    return torch.cat([share**0.5 * F.normalize(part) for share, part in parts], dim=-1)


class AddedIntents(NamedTuple):
    """The unit vectors that a query is compared with, to score the intents that a user added.

    `examples` has [example, width] for each intent. `usual` [cluster, width] has the centres of
    clusters of training queries, which stand for ordinary queries.
    """

    examples: list[Tensor]
    usual: Tensor


def evidence(queries: Tensor, added: AddedIntents) -> Tensor:
    """Five features for each query and added intent, as [query, intent, 5].

    The first three are cosines: to the centre of the intent's examples, to its nearest example, and
    to the nearest ordinary query. Without the third, examples about 副作用 (side effects) would
    claim every query about 作用 (effects). The fourth is one over the number of examples, and the
    fifth is 1, for the bias.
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
    """Combine both kinds of intent into probabilities [query, trained + added].

    An added intent's logit is its log odds against all trained intents together. The trained
    intents divide the probability that is left.
    """
    shares = F.pad(added_logits, (1, 0)).softmax(-1)
    return torch.cat([trained * shares[:, :1], shares[:, 1:]], dim=-1)

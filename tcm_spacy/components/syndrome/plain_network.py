"""Prediction by a SAML network without a BiLSTM, on NumPy arrays.

It gives what the torch modules give. A visit is so small that calling them costs more than
their arithmetic, and their threads would keep the other cores busy while they wait for more.
"""

import numpy as np
from numpy.typing import NDArray

from tcm_spacy.components.syndrome.embedding import table_rows
from tcm_spacy.components.syndrome.linear import Features
from tcm_spacy.components.syndrome.model import ATTENDED, FULL_RECORD, OVERALL, SAML, SHORT_RECORD

Floats = NDArray[np.float32]
_PADDING = -1e4  # a score that gets no attention


def plain_outputs(network: SAML, features: Features) -> tuple[Floats, Floats]:
    """Return the log odds [record, element] and the attention [record, element, unit]."""
    scales = (features.counts.astype("f") ** -0.5).repeat(features.counts)
    table = network.embed.weight.data.numpy()
    states = gelu(features.sums(table, table_rows(network, features), scales))
    votes = states @ network.queries.weight.data.numpy().T
    scores = np.ascontiguousarray(features.padded(votes, _PADDING).swapaxes(1, 2))
    weights = entmax15(scores) if network.sparse else softmax(scores)
    lengths = np.maximum(features.lengths, SHORT_RECORD).astype("f")[:, None]
    overall = features.padded(votes).sum(1) * (np.sqrt(np.minimum(lengths, FULL_RECORD)) / lengths)
    attended = np.einsum("reu,reu->re", weights, scores)
    return ATTENDED * attended + OVERALL * overall + network.bias.data.numpy(), weights


def gelu(x: Floats) -> Floats:
    """GELU to within 0.00003, by a fitted tanh. NumPy has no error function."""
    squares = np.minimum(x * x, 49)
    return x * (0.5 + 0.5 * np.tanh(x * (0.797508 + squares * (0.0370056 - 0.000351517 * squares))))


def softmax(scores: Floats) -> Floats:
    weights = np.exp(scores - scores.max(-1, keepdims=True))
    return weights / weights.sum(-1, keepdims=True)


def entmax15(scores: Floats) -> Floats:
    """1.5-entmax over the last axis: max(score / 2 - cut, 0)², with the cut that sums them to 1."""
    size = scores.shape[-1]
    rows = scores.reshape(-1, size) / 2
    ordered = np.ascontiguousarray(np.sort(rows).T[::-1])  # [rank, row], so that steps are long
    # A score that is 2 under the best gets no weight, so the sums need go no lower.
    gaps = np.maximum(ordered - ordered[0], -1)
    shares = 1 / np.arange(1, size + 1, dtype="f")[:, None]
    mean_of_best = np.tri(size, dtype="f") * shares
    means = mean_of_best @ gaps
    spread = shares - mean_of_best @ np.square(gaps) + np.square(means)
    cuts = means - np.sqrt(np.maximum(spread, 0))  # if only the best 1, 2, ... scores had weight
    cut = ordered[0] + (((cuts + 1) * (cuts <= gaps)).max(0) - 1)
    return np.square(np.maximum(rows - cut[:, None], 0)).reshape(scores.shape)

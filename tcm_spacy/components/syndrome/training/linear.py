"""Fit logistic regressions for all elements at once, on labels that may be soft or unknown."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from tcm_spacy.components.syndrome.linear import KEY_LIMIT, Features, LinearPath
from tcm_spacy.core.extras import needs

with needs("train"):
    from scipy.sparse import csr_matrix
    from scipy.special import expit, logit

_FEWEST_RECORDS = 3  # that must have a feature, which also keeps a patient's name out
_MOST_FEATURES = 32_000
_STEPS, _LEARN_RATE = 70, 0.3
_SHRINKAGE = 0.0015  # times the root of the number of records


def logistic_weights(
    inputs: Any, targets: NDArray, repeats: NDArray, start: NDArray | None = None
) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """The weights [feature, element] and the biases [element].

    Args:
        inputs: A sparse matrix [record, feature].
        targets: [record, element], from 0 to 1, or NaN where the label is unknown.
        repeats: How much each record counts.
        start: The weights to start from and shrink towards; zero by default.
    """
    inputs, flipped = inputs.tocsr().astype("f"), inputs.T.tocsr().astype("f")
    counted = (~np.isnan(targets) * repeats[:, None]).astype("f")
    targets = np.nan_to_num(targets).astype("f")
    shares = ((targets * counted).sum(0) + 0.1) / (counted.sum(0) + 1)
    anchor = torch.zeros(inputs.shape[1], targets.shape[1])
    if start is not None:
        anchor += torch.from_numpy(start)
    weights, bias = anchor.clone(), torch.from_numpy(logit(shares).astype("f"))
    optimizer = torch.optim.Adam([weights, bias], betas=(0.8, 0.95), fused=True)
    shrinkage = _SHRINKAGE * float(repeats.sum()) ** 0.5
    for step in range(_STEPS):
        optimizer.param_groups[0]["lr"] = _LEARN_RATE * (1 - step / _STEPS)
        errors = (expit(inputs @ weights.numpy() + bias.numpy()) - targets) * counted
        weights.grad = torch.from_numpy(flipped @ errors) + shrinkage * (weights - anchor)
        bias.grad = torch.from_numpy(errors.sum(0))
        optimizer.step()
    return weights.numpy(), bias.numpy()


def fit_linear_path(
    features: Features,
    targets: NDArray,
    repeats: NDArray,
    base: LinearPath | None = None,
    base_columns: Sequence[int] = (),
) -> LinearPath:
    """Fit the path, from nothing or from a `base`.

    `base_columns` gives each element's column in the base, or -1 if the base lacks it.
    """
    records = features.records()
    keys, holders = np.unique(
        np.unique(records * KEY_LIMIT + features.keys) % KEY_LIMIT, return_counts=True
    )
    enough = (holders >= min(_FEWEST_RECORDS, holders.max())).sum()
    kept = np.argsort(-holders, kind="stable")[: min(enough, _MOST_FEATURES)]
    keys, rarity = keys[kept], 1 + np.log((len(targets) + 1) / (holders[kept] + 1))
    if base:
        keys, rarity = np.append(base.keys, keys), np.append(base.rarity, rarity)
    keys, first = np.unique(keys, return_index=True)
    start = np.zeros((len(keys), targets.shape[1]), "f")
    if base:
        known = base.weights[:, base_columns] * base.step * (np.array(base_columns) >= 0)
        start[np.searchsorted(keys, base.keys)] = known
    empty = np.zeros(0, "f")
    path = LinearPath(keys, rarity[first].astype("f"), empty.astype(np.int8), empty, empty)
    rows, values = path.values(features)
    inputs = csr_matrix((values, (records, rows)), shape=(len(targets), len(keys)))
    weights, bias = logistic_weights(inputs, targets, repeats, start)
    step = np.array([np.abs(weights).max() / 127 + 1e-9], "f")
    return replace(path, weights=(weights / step).round().astype(np.int8), step=step, bias=bias)

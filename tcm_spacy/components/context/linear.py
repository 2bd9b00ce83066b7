"""A logistic regression over named features, whose weights are a table that people can read."""

from collections.abc import Iterable
from functools import cache

from tcm_spacy.components.context.cues import DATA
from tcm_spacy.text.tables import data_rows

BIAS = "bias"


@cache
def _weights(model: str) -> dict[str, float]:
    return {name: float(weight) for name, weight in data_rows(DATA / f"{model}_weights.tsv")}


def says_yes(model: str, features: Iterable[str]) -> bool:
    """Whether the model of data/MODEL_weights.tsv finds yes more likely than no."""
    weights = _weights(model)
    return weights[BIAS] + sum(weights.get(name, 0.0) for name in set(features)) > 0

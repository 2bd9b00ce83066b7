"""Weigh the model's two paths on held-out cases, so that a score is a probability."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from spacy.language import Language

from tcm_spacy.components.syndrome.component import UNCALIBRATED
from tcm_spacy.components.syndrome.training.cases import Case
from tcm_spacy.components.syndrome.training.observations import first_visits, gold_matrix
from tcm_spacy.core.extras import needs

with needs("train"):
    from scipy.optimize import minimize
    from scipy.special import expit

_SHRINKAGE = 20.0  # towards the usual weights, which then stand where there are few cases


def calibrate(nlp: Language, dev: Sequence[Case]) -> None:
    """Fit a logistic regression on the two paths' log odds. A model with one path is left alone."""
    pipe: Any = nlp.get_pipe("tcm_syndrome")
    read = [pair for pair in zip(dev, first_visits(pipe, dev), strict=True) if pair[1]]
    if not pipe.linear or not read:
        return
    outputs = pipe.outputs([units for _, units in read])
    gold = gold_matrix([case for case, _ in read], pipe.labels)
    known = ~np.isnan(gold)
    paths = [[one.network for one in outputs], [one.linear for one in outputs], np.ones_like(gold)]
    inputs, truth = np.array(paths, float)[:, known].T, gold[known]

    def loss_and_gradient(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds, moved = inputs @ weights, weights - UNCALIBRATED
        loss = (np.logaddexp(0, odds) - truth * odds).sum() + _SHRINKAGE * moved @ moved / 2
        return loss, inputs.T @ (expit(odds) - truth) + _SHRINKAGE * moved

    fitted = minimize(loss_and_gradient, np.array(UNCALIBRATED), jac=True).x
    pipe.cfg["calibration"] = fitted.round(3).tolist()

"""Join the outputs of two character encoders into one vector for each character.

Thinc's `concatenate` cannot do it, since it expects a row for each token.
"""

from collections.abc import Callable
from itertools import accumulate, pairwise
from typing import Any

from spacy.tokens import Doc
from thinc.api import Model


def side_by_side(left: Model, right: Model) -> Model[list[Doc], list[Any]]:
    return Model("side_by_side", _forward, init=_init, layers=[left, right], dims={"nO": None})


def _init(model: Model, X: Any = None, Y: Any = None) -> None:
    model.set_dim("nO", sum(layer.initialize(X=X).get_dim("nO") for layer in model.layers))


def _forward(model: Model, docs: list[Doc], is_train: bool) -> tuple[list[Any], Callable]:
    (left, left_back), (right, right_back) = (layer(docs, is_train) for layer in model.layers)
    width, xp = model.layers[0].get_dim("nO"), model.ops.xp

    def backprop(gradients: list[Any]) -> list[Doc]:
        left_back([rows[:, :width] for rows in gradients])
        right_back([rows[:, width:] for rows in gradients])
        return []

    joined = xp.hstack([xp.concatenate(left), xp.concatenate(right)])
    return [
        joined[start:end] for start, end in pairwise([0, *accumulate(map(len, left))])
    ], backprop

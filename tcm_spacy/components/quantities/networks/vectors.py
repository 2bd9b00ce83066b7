"""Start a table of hashed embeddings from vectors that are learnt on the training text."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

# From sequences of units and a width, to a vector for each unit.
Vectors = Callable[[list[list[str]], int], dict[str, Any]]


@torch.no_grad()
def copy_vectors(
    table: Tensor, vectors: Vectors, texts: list[list[str]], row_of: Callable[[str], int]
) -> None:
    for unit, vector in vectors(texts, table.shape[1]).items():
        table[row_of(unit)] = torch.nn.functional.normalize(torch.tensor(vector), dim=0)

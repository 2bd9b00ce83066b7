"""Which prescriptions have which herbs or findings, as a sparse matrix."""

from collections import Counter
from collections.abc import Collection, Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csc_array, csr_array

from tcm_spacy.io.matrix import commonest


class Incidence:
    """A matrix of 0 and 1 with a row for each collection of names, and a column for each name.

    Args:
        rows: The names in each row, without repeats.
        names: The columns. By default every name, the commonest first.
    """

    def __init__(self, rows: Sequence[Collection[str]], names: Sequence[str] | None = None) -> None:
        if names is None:
            names = [name for name, _ in commonest(Counter(chain.from_iterable(rows)))]
        self.names = list(names)
        self.total = len(rows)
        # Other names go to one more column, which is then dropped.
        place, other = {name: at for at, name in enumerate(names)}, len(names)
        columns = np.fromiter((place.get(name, other) for row in rows for name in row), np.int32)
        starts = np.cumsum([0, *map(len, rows)])
        cells = csr_array((np.ones_like(columns), columns, starts), (self.total, other + 1))
        self.matrix: csc_array = cells.tocsc()[:, :other]
        self.counts: NDArray[np.int64] = self.matrix.sum(axis=0, dtype=np.int64)

    def together(self, most: int) -> NDArray[np.int64]:
        """In how many rows each two of the first `most` names are, as [name, name]."""
        first = self.matrix[:, :most]
        return (first.T @ first).toarray().astype(np.int64)

    def bits(self, column: int) -> int:
        """The rows that have a name, as the bits of one number, which intersect very fast."""
        return int.from_bytes(np.packbits(self.matrix[:, [column]].toarray()).tobytes())

"""Which prescriptions have which herbs or findings, as a sparse matrix."""

from array import array
from collections.abc import Hashable, Iterable, Sequence
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csc_array, csr_array

T = TypeVar("T", bound=Hashable)


class Numbering(dict[T, int]):
    """Gives each value a number, from 0, when it is first looked up."""

    def __missing__(self, value: T) -> int:
        self[value] = number = len(self)
        return number

    def of(self, values: Iterable[T]) -> list[int]:
        return [*map(self.__getitem__, values)]


class NameRows:
    """Gathers rows of names, without repeats in a row, in four bytes a name."""

    def __init__(self) -> None:
        self.numbers: Numbering[str] = Numbering()
        self.cells, self.starts = array("i"), array("i", [0])

    def append(self, names: Iterable[str]) -> None:
        self.cells.extend(map(self.numbers.__getitem__, names))
        self.starts.append(len(self.cells))

    def __len__(self) -> int:
        return len(self.starts) - 1


class Incidence:
    """A matrix of 0 and 1 with a row for each collection of names, and a column for each name.

    Args:
        rows: The names in each row.
        names: The columns. By default every name, the commonest first.
    """

    def __init__(self, rows: NameRows, names: Sequence[str] | None = None) -> None:
        self.total, other = len(rows), len(rows.numbers)  # the last column stays empty
        columns, starts = np.asarray(rows.cells), np.asarray(rows.starts)
        cells = csr_array((np.ones_like(columns), columns, starts), (self.total, other + 1)).tocsc()
        counts = np.diff(cells.indptr).astype(np.int64)
        if names is None:
            names = sorted(rows.numbers, key=lambda name: (-counts[rows.numbers[name]], name))
        self.names = list(names)
        order = np.array([rows.numbers.get(name, other) for name in names], int)
        self.matrix: csc_array = cells[:, order]
        self.counts: NDArray[np.int64] = counts[order]

    def together(self, most: int) -> NDArray[np.int64]:
        """In how many rows each two of the first `most` names are, as [name, name]."""
        first = self.matrix[:, :most]
        return (first.T @ first).toarray().astype(np.int64)

    def bits(self, column: int) -> int:
        """The rows that have a name, as the bits of one number, which intersect very fast."""
        return int.from_bytes(np.packbits(self.matrix[:, [column]].toarray()).tobytes())

    def rows_with(self, names: Iterable[str]) -> int:
        """The number of rows that have all these names, or 0 if no name is given."""
        columns = [*map(self.names.index, names)]
        return int((self.matrix[:, columns].sum(axis=1) == len(columns)).sum()) if columns else 0

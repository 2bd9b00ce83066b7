"""The matrix of terms by record or by visit, and how often each term occurs."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa

from tcm_spacy.core.tables import DECLARED
from tcm_spacy.io.spool import Spool
from tcm_spacy.io.tables import Batch, Rows, Term

_ROWS_AT_ONCE = 500


def commonest(counts: Counter[Any]) -> list[tuple[Any, int]]:
    """The counts, largest first. Ties are sorted by key, so that every run gives the same list."""
    return sorted(counts.items(), key=lambda item: (-item[1], item[0]))


class Matrix:
    """The columns are known only at the end, so each row's terms wait on disk.

    Args:
        most_terms: How many columns each kind of term may have; 0 for no limit.
        folder: Where the rows wait. By default, the system's temporary folder.
        by: What a row stands for: a `record` or a `visit`.
    """

    def __init__(self, most_terms: int, folder: Path | None = None, *, by: str = "record") -> None:
        if by not in ("record", "visit"):
            raise ValueError(f"The matrix is by record or by visit, not by {by!r}.")
        self._most = most_terms or None
        self._by_visit = by == "visit"
        self._records: Counter[Term] = Counter()
        self._rows_with: dict[str, Counter[str]] = {kind: Counter() for kind in DECLARED.term_kinds}
        self._spool = Spool(folder)

    def add(self, batch: Batch) -> None:
        for found in batch.terms:
            keys = [found.record, found.id]
            if self._by_visit:
                rows = [([*keys, visit], terms) for visit, terms in found.by_visit.items()]
            else:
                rows = [(keys, found.in_record)]
            self._records.update(found.in_record)
            for cells, terms in rows:
                for kind, name in terms:
                    self._rows_with[kind][name] += 1
                names = [f"{kind}:{name}" for kind, name in terms]
                self._spool.append([cells, names])

    def note(self) -> str | None:
        counts = [len(terms) for terms in self._rows_with.values()]
        if self._most is None or max(counts) <= self._most:
            return None
        kept = sum(min(count, self._most) for count in counts)
        return (
            f"The matrix has the {kept:,} commonest of {sum(counts):,} terms; the frequencies "
            "table has all. --matrix-terms sets the number."
        )

    def tables(self) -> Iterator[tuple[str, pa.Schema, Rows]]:
        """Yield the rows of `frequencies` and then of `matrix` in pieces, at least one of each."""
        counted = {"kind": pa.string(), "term": pa.string(), "records": pa.int64()}
        keys = {"record": pa.int64(), "id": pa.string()}
        if self._by_visit:
            counted["visits"] = keys["visit"] = pa.int64()
        frequencies: Rows = []
        for kind, counts in self._rows_with.items():
            for rank, (name, count) in enumerate(commonest(counts)):
                in_matrix = self._most is None or rank < self._most
                visits = [count] if self._by_visit else []
                frequencies.append([kind, name, self._records[kind, name], *visits, in_matrix])
        yield "frequencies", pa.schema(counted | {"in_matrix": pa.bool_()}), frequencies
        names = [f"{kind}:{name}" for kind, name, *_, in_matrix in frequencies if in_matrix]
        schema = pa.schema(keys | dict.fromkeys(names, pa.int8()))
        yield "matrix", schema, []
        rows = self._rows({name: column for column, name in enumerate(names, len(keys))})
        while some := list(islice(rows, _ROWS_AT_ONCE)):
            yield "matrix", schema, some

    def _rows(self, columns: dict[str, int]) -> Iterator[list[Any]]:
        for keys, names in self._spool:
            row = keys + [0] * len(columns)
            for name in columns.keys() & names:
                row[columns[name]] = 1
            yield row

    def close(self) -> None:
        self._spool.close()

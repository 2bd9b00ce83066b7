"""The record × term matrix, and how many records have each term."""

import json
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

import pyarrow as pa

from tcm_spacy.core.tables import DECLARED, Extracted
from tcm_spacy.io.tables import Batch, Rows

FREQUENCIES = pa.schema(
    {"kind": pa.string(), "term": pa.string(), "records": pa.int64(), "in_matrix": pa.bool_()}
)
_ROWS_AT_ONCE = 500


def terms_of(record: Extracted) -> set[tuple[str, str]]:
    """The kind and the name of each term that the features count for this record."""
    return {(kind, term) for kind, (_, find) in DECLARED.terms.items() for term in find(record)}


def commonest(counts: Counter[Any]) -> list[tuple[Any, int]]:
    """Ties are in the order of the keys, so that every run gives the same list."""
    return sorted(counts.items(), key=lambda item: (-item[1], item[0]))


class Matrix:
    """The columns are known only at the end, so each record's terms wait on disk."""

    def __init__(self, most_terms: int, folder: Path | None = None) -> None:
        self._most = most_terms or None
        self._counts: dict[str, Counter[str]] = {kind: Counter() for kind in DECLARED.term_kinds}
        self._spool = TemporaryFile("w+", encoding="utf-8", dir=folder)  # noqa: SIM115

    def add(self, batch: Batch) -> None:
        for record in batch.records:
            terms = terms_of(record)
            for kind, term in terms:
                self._counts[kind][term] += 1
            names = [f"{kind}:{term}" for kind, term in terms]
            print(json.dumps([record.number, record.id, names]), file=self._spool)

    def note(self) -> str | None:
        counts = [len(terms) for terms in self._counts.values()]
        if self._most is None or max(counts) <= self._most:
            return None
        kept = sum(min(count, self._most) for count in counts)
        return (
            f"The matrix has the {kept:,} commonest of {sum(counts):,} terms; the frequencies "
            "table has all. --matrix-terms sets the number."
        )

    def tables(self) -> Iterator[tuple[str, pa.Schema, Rows]]:
        """Pieces of `frequencies`, then of `matrix`: at least one of each."""
        frequencies: Rows = [
            [kind, term, count, self._most is None or rank < self._most]
            for kind, counts in self._counts.items()
            for rank, (term, count) in enumerate(commonest(counts))
        ]
        yield "frequencies", FREQUENCIES, frequencies
        names = [f"{kind}:{term}" for kind, term, _, in_matrix in frequencies if in_matrix]
        schema = pa.schema(
            {"record": pa.int64(), "id": pa.string()} | dict.fromkeys(names, pa.int8())
        )
        yield "matrix", schema, []
        rows = self._rows({name: column for column, name in enumerate(names, 2)})
        while some := list(islice(rows, _ROWS_AT_ONCE)):
            yield "matrix", schema, some

    def _rows(self, columns: dict[str, int]) -> Iterator[list[Any]]:
        self._spool.seek(0)
        for number, key, names in map(json.loads, self._spool):
            row = [number, key] + [0] * len(columns)
            for name in columns.keys() & names:
                row[columns[name]] = 1
            yield row

    def close(self) -> None:
        self._spool.close()

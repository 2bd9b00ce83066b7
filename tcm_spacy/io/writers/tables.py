"""The tidy tables, and their CSV and Parquet files."""

import csv
import re
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import TextIO

import pyarrow as pa
from pyarrow.parquet import ParquetWriter

from tcm_spacy.io.matrix import Matrix
from tcm_spacy.io.readers.cells import FORMULA
from tcm_spacy.io.tables import Batch, Rows, arrow_table, errors_table, table_schemas
from tcm_spacy.io.writers.base import Sink

SHEET_ROWS = 1_048_576
CELL_LENGTH = 32_767

_SPOILT_ID = re.compile(r"0\d+|\d{12,}|\d+[eE]\d+|\d+(?:[-/]\d+){1,2}")
_ROW_GROUP = 4 << 20  # bytes
_OVERHEAD = 500  # bytes that each column of a table takes besides its values


class TableWriter:
    def __init__(self, sink: Sink, matrix: Matrix, *, only: str | None = None) -> None:
        self._sink = sink
        self._only = only
        self._matrix = matrix
        self._needs_matrix = only not in table_schemas()

    def _append(self, table: str, schema: pa.Schema, rows: Rows) -> None:
        if self._only in (None, table):
            self._sink.append(table, schema, rows)

    def write(self, batch: Batch) -> None:
        for table, rows in batch.tables.items():
            self._append(table, batch.schemas[table], rows)
        if self._needs_matrix:
            self._matrix.add(batch)

    def finish(self) -> list[str]:
        for piece in self._matrix.tables():
            self._append(*piece)
        return [*filter(None, [self._matrix.note()]), *self._sink.finish()]

    def close(self) -> None:
        self._matrix.close()
        self._sink.close()


class ErrorsWriter:
    """The errors table beside an output that has no place for it. No errors, no file."""

    def __init__(self, path: Path) -> None:
        self._sink = CsvSink(lambda table: path)

    def write(self, batch: Batch) -> None:
        if batch.bad_rows:
            self._sink.append(*errors_table(batch.bad_rows))

    def finish(self) -> list[str]:
        return []

    def close(self) -> None:
        self._sink.close()


class CsvSink:
    """UTF-8 with a BOM, without which Excel on Chinese Windows reads it as GBK."""

    def __init__(self, path_of: Callable[[str], Path]) -> None:
        self._path_of = path_of
        self._files: dict[str, TextIO] = {}
        self._lengths: Counter[str] = Counter()
        self._spoilt_ids = self._long_cells = False

    def append(self, table: str, schema: pa.Schema, rows: Rows) -> None:
        if table not in self._files:
            self._files[table] = self._path_of(table).open("w", encoding="utf-8", newline="")
            self._files[table].write("\ufeff")
            csv.writer(self._files[table]).writerow(schema.names)
        self._lengths[table] += len(rows)
        if "id" in schema.names and not self._spoilt_ids:
            column = schema.names.index("id")
            self._spoilt_ids = any(map(_SPOILT_ID.fullmatch, {row[column] for row in rows}))
        texts = [at for at, kind in enumerate(schema.types) if kind == pa.string()]
        distinct = {row[at] for row in rows for at in texts} - {None}
        self._long_cells |= max(map(len, distinct), default=0) > CELL_LENGTH
        if risky := {text: f"'{text}" for text in filter(FORMULA.match, distinct)}:
            rows = [[risky.get(cell, cell) for cell in row] for row in rows]
        csv.writer(self._files[table]).writerows(rows)

    def finish(self) -> list[str]:
        faults = [f"cut {table} short" for table, n in self._lengths.items() if n >= SHEET_ROWS]
        faults += ["break up the longest texts"] * self._long_cells
        faults += ["show ids such as 00123 as numbers"] * self._spoilt_ids
        if not faults:
            return []
        return [f"The CSV is whole, but Excel would {' and '.join(faults)}. For Excel, use .xlsx."]

    def close(self) -> None:
        for file in self._files.values():
            file.close()


class ParquetFile:
    """Gathers small tables into row groups of a useful size."""

    def __init__(self, path: Path, schema: pa.Schema) -> None:
        self._writer = ParquetWriter(path, schema, compression="zstd")
        self._held: list[pa.Table] = []
        self._size = 0

    def append(self, table: pa.Table) -> None:
        if table.num_rows:
            self._held.append(table)
            self._size += table.nbytes + _OVERHEAD * table.num_columns
        if self._size > _ROW_GROUP:
            self.flush()

    def flush(self) -> None:
        if self._held:
            self._writer.write_table(pa.concat_tables(self._held))
        self._held, self._size = [], 0

    def close(self) -> None:
        self._writer.close()


class ParquetSink:
    def __init__(self, path_of: Callable[[str], Path]) -> None:
        self._path_of = path_of
        self._files: dict[str, ParquetFile] = {}

    def append(self, table: str, schema: pa.Schema, rows: Rows) -> None:
        if table not in self._files:
            self._files[table] = ParquetFile(self._path_of(table), schema)
        self._files[table].append(arrow_table(rows, schema))

    def finish(self) -> list[str]:
        for file in self._files.values():
            file.flush()
        return []

    def close(self) -> None:
        for file in self._files.values():
            file.close()

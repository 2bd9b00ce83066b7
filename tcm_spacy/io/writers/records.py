"""Whole records, nested as `to_record` gives them."""

from pathlib import Path
from typing import BinaryIO

import pyarrow as pa
from pydantic_core import to_json

from tcm_spacy.io.columns import record_schema, typed_record
from tcm_spacy.io.tables import Batch
from tcm_spacy.io.writers.tables import ParquetFile

# JSON allows these in a string, but `str.splitlines` and some editors end a line at them.
_LINE_BREAKS = {char.encode(): b"\\u%04x" % ord(char) for char in "\x85\u2028\u2029"}


class JsonlWriter:
    def __init__(self, file: BinaryIO, *, owned: bool = True) -> None:
        self._file = file
        self._owned = owned

    def write(self, batch: Batch) -> None:
        for record in batch.records:
            origin = {"source": record.source} if record.source else {}
            columns = {"columns": [part._asdict() for part in record.parts]} if record.parts else {}
            whole = {"id": record.id, **origin, **record.found, **columns}
            line = to_json(whole)
            for char, escaped in _LINE_BREAKS.items():
                line = line.replace(char, escaped)
            self._file.write(line + b"\n")

    def finish(self) -> list[str]:
        self._file.flush()
        return []

    def close(self) -> None:
        if self._owned:
            self._file.close()


class ParquetRecordWriter:
    def __init__(self, path: Path) -> None:
        self._file = ParquetFile(path, record_schema())

    def write(self, batch: Batch) -> None:
        rows = [typed_record(record.id, record.found) for record in batch.records]
        self._file.append(pa.Table.from_pylist(rows, record_schema()))

    def finish(self) -> list[str]:
        self._file.flush()
        return []

    def close(self) -> None:
        self._file.close()

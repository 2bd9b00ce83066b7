"""Formats whose rows name their own cells: JSONL, JSON and Parquet."""

import json
from collections.abc import Callable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

from tcm_spacy.io.readers.cells import arrow_rows, as_typed, without_escapes
from tcm_spacy.io.readers.decoding import TextFile
from tcm_spacy.io.readers.headers import unique_names
from tcm_spacy.io.readers.table import HEAD, InputError, Row, Table
from tcm_spacy.text.headings import name_key

_PARQUET_BATCH = 256


def json_table(file: TextFile) -> Table:
    """One object a line, or else one JSON document: an array of objects, or a single one."""
    first = next((line.strip() for line in file.lines() if line.strip()), "")
    if first.startswith("[") or first == "{":
        try:
            whole = json.loads("".join(file.lines()), strict=False)
        except (ValueError, RecursionError) as error:
            if not any(isinstance(_parsed(line), dict) for line in islice(file.lines(), 1, 3)):
                raise InputError(f"{file.name} is not valid JSON: {error}") from None
        else:
            items = whole if isinstance(whole, list) else [whole]
            return _keyed_table(file.name, lambda: enumerate(items, 1))
    return _keyed_table(
        file.name,
        lambda: ((n, _parsed(line)) for n, line in enumerate(file.lines(), 1) if line.strip()),
    )


def _parsed(line: str) -> Any:
    try:
        return json.loads(line.removeprefix("\ufeff"), strict=False)
    except (ValueError, RecursionError):
        return None


def _keyed_table(name: str, items: Callable[[], Iterator[tuple[int, Any]]]) -> Table:
    def objects() -> Iterator[tuple[int, Any]]:
        return ((n, {"text": item} if isinstance(item, str) else item) for n, item in items())

    columns: dict[str, str] = {}
    for _, item in islice(objects(), HEAD):
        for key in item if isinstance(item, dict) else ():
            columns.setdefault(name_key(as_typed(key)), key)

    def rows() -> Iterator[Row]:
        for number, item in objects():
            if isinstance(item, dict):
                item = {key: without_escapes(value) for key, value in item.items()}
                cells = {
                    columns.get(name_key(as_typed(key)), str(key)): value
                    for key, value in item.items()
                }
                yield Row(number, dict.fromkeys(columns.values()) | cells | item)
            else:
                yield Row(number, dict.fromkeys(columns.values()), "not a valid JSON object")

    return Table(name, list(columns.values()), rows)


def parquet_table(path: Path, name: str) -> Table:
    import pyarrow as pa
    from pyarrow.parquet import ParquetFile

    def opened() -> ParquetFile:
        try:
            return ParquetFile(path, buffer_size=1 << 20, pre_buffer=False)
        except pa.ArrowInvalid as error:
            raise InputError(f"{name} is damaged, or is not a Parquet file.") from error

    def rows() -> Iterator[Row]:
        with opened() as file:
            batches = file.iter_batches(_PARQUET_BATCH, use_threads=False)
            for number, row in enumerate(chain.from_iterable(map(arrow_rows, batches)), 1):
                yield Row(number, dict(zip(names, map(without_escapes, row), strict=True)))

    with opened() as file:
        names = unique_names(file.schema_arrow.names)
    return Table(name, names, rows)

"""The tidy tables as pandas DataFrames."""

import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd
import pyarrow as pa
from spacy.language import Language
from spacy.tokens import Doc

from tcm_spacy.core.record import to_record
from tcm_spacy.core.tables import Extracted
from tcm_spacy.io import defaults
from tcm_spacy.io.extraction import Pipeline, chunks, extract, task_of
from tcm_spacy.io.matrix import Matrix
from tcm_spacy.io.no_text import NoText
from tcm_spacy.io.readers import (
    ReadOptions,
    RecordSource,
    Row,
    Table,
    as_typed,
)
from tcm_spacy.io.readers.cells import is_blank, without_escapes
from tcm_spacy.io.readers.headers import unique_names
from tcm_spacy.io.tables import Batch, Rows, arrow_table, make_batch
from tcm_spacy.io.writers.tables import TableWriter

Source: TypeAlias = pd.DataFrame | str | Path | Sequence[str | Path]

# Whole numbers stay whole beside a missing value.
_DTYPES = {pa.int64(): pd.Int64Dtype(), pa.bool_(): pd.BooleanDtype()}


def to_dataframes(
    docs: Doc | Iterable[Doc],
    ids: Iterable[Any] | None = None,
    *,
    matrix_terms: int = defaults.MATRIX_TERMS,
    matrix_by: str = "record",
) -> dict[str, pd.DataFrame]:
    """The tables of processed Docs, by name. Ids default to those of a .spacy output, or 1, 2…"""
    docs = [docs] if isinstance(docs, Doc) else docs
    keyed = (
        ((doc, doc.user_data.get("id", number)) for number, doc in enumerate(docs, 1))
        if ids is None
        else zip(docs, ids, strict=True)
    )
    records = [Extracted(n, as_typed(key), to_record(doc)) for n, (doc, key) in enumerate(keyed, 1)]
    return _frames([Batch(records)], Matrix(matrix_terms, by=matrix_by))


def extract_dataframes(
    source: Source,
    text_columns: str | Sequence[str] = (),
    id_column: str | None = None,
    *,
    nlp: Language | None = None,
    matrix_terms: int = defaults.MATRIX_TERMS,
    matrix_by: str = "record",
    no_text: bool = False,
    keep_columns: Sequence[str] = (),
    key_file: str | Path | None = None,
    **reading: Any,
) -> dict[str, pd.DataFrame]:
    """What `tcm-spacy extract` writes, as DataFrames by name. It runs in this process.

    Args:
        source: A DataFrame, or files and folders.
        text_columns: The column of text, or several that are the sections of one record.
        id_column: The column of record ids.
        nlp: The pipeline, if not the default one.
        matrix_terms: How many columns the matrix has for each kind of term; 0 for all.
        matrix_by: Whether a row of the matrix is a `record` or a `visit`.
        no_text: Whether to give only standard terms, codes and numbers, under new ids.
        keep_columns: With `no_text`, the input's other columns that are kept all the same.
        key_file: With `no_text`, a new CSV file that links the new ids to the old ones.
        reading: `encoding`, `sheet`, `format`, `split` and `max_length`, as for the command.
    """
    rows = RecordSource(inputs_of(source), ReadOptions(text_columns, id_column, **reading))
    with closing(NoText(rows, keep_columns)) as checked:
        if no_text and key_file:
            Path(key_file).touch(exist_ok=False)  # an earlier key must not be lost
            checked.write_key_to(Path(key_file))
        batches = extracted_batches(rows, nlp or Pipeline().load())
        matrix = Matrix(matrix_terms, by=matrix_by)
        frames = _frames(map(checked, batches) if no_text else batches, matrix)
    for note in (*rows.left_out, *rows.warnings.values()):
        warnings.warn(note, stacklevel=2)
    if count := len(frames["errors"]):
        warnings.warn(f"{count:,} bad row(s) left out: see the errors table.", stacklevel=2)
    return frames


def _name(column: Any) -> Any:
    """pandas reads a header of two rows as tuples, and calls an empty name "Unnamed: 3"."""
    levels = column if isinstance(column, tuple) else [column]
    return next((name for name in levels[::-1] if not str(name).startswith("Unnamed: ")), "")


def inputs_of(source: Source) -> Sequence[str | Path | Table]:
    if isinstance(source, pd.DataFrame):
        return [_frame_table(source)]
    return [source] if isinstance(source, str | Path) else source


def _frame_table(frame: pd.DataFrame) -> Table:
    names = unique_names([_name(column) for column in frame.columns])

    def rows() -> Iterator[Row]:
        for number, values in enumerate(frame.itertuples(index=False, name=None), 1):
            cells = [None if pd.isna(value) is True else value for value in values]
            cells = [*map(without_escapes, cells)]
            if len(cells) == 1 or not all(map(is_blank, cells)):
                yield Row(number, dict(zip(names, cells, strict=True)))

    return Table("DataFrame", names, rows)


def extracted_batches(source: RecordSource, nlp: Language) -> Iterator[Batch]:
    yield Batch([], other_columns=source.other_columns)  # so that an empty input has its tables
    first = 1
    for chunk in chunks(source):
        batch = make_batch(chunk, extract(nlp, task_of(chunk)), source, first=first)
        first += len(batch.records)
        yield batch


class MemorySink:
    def __init__(self) -> None:
        self.pieces: defaultdict[str, list[pa.Table]] = defaultdict(list)

    def append(self, table: str, schema: pa.Schema, rows: Rows) -> None:
        self.pieces[table].append(arrow_table(rows, schema))

    def finish(self) -> list[str]:
        return []

    def close(self) -> None:
        pass

    def frames(self) -> dict[str, pd.DataFrame]:
        return {
            table: pa.concat_tables(pieces).to_pandas(types_mapper=_DTYPES.get)
            for table, pieces in self.pieces.items()
        }


def _frames(batches: Iterable[Batch], matrix: Matrix) -> dict[str, pd.DataFrame]:
    sink = MemorySink()
    with closing(TableWriter(sink, matrix)) as writer:
        for batch in batches:
            writer.write(batch)
        for note in writer.finish():
            warnings.warn(note.replace("--matrix-terms", "matrix_terms"), stacklevel=3)
    return sink.frames()

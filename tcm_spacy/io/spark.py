"""The pipeline over a Spark DataFrame. Needs the `spark` extra, on the driver and the workers."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from tcm_spacy.core.extras import needs
from tcm_spacy.core.tables import Cells, Extracted
from tcm_spacy.io import defaults
from tcm_spacy.io.columns import record_schema, typed_record
from tcm_spacy.io.extraction import Pipeline, chunks, extract, task_of, use_one_thread
from tcm_spacy.io.readers import BadRow, Record, Row, Table, as_typed, columns
from tcm_spacy.io.readers.cells import arrow_rows
from tcm_spacy.io.readers.records import MAX_LENGTH, row_record
from tcm_spacy.io.tables import Batch, arrow_table, outcomes, table_schemas

if TYPE_CHECKING:
    from pyspark.sql import DataFrame

Outcomes = list[Extracted | BadRow]


def spark_records(
    frame: "DataFrame",
    text_columns: str | Sequence[str] = (),
    id_column: str | None = None,
    *,
    model: str = defaults.MODEL,
    terms: str | Path | None = None,
    max_length: int = MAX_LENGTH,
) -> "DataFrame":
    """A row for each row: the schema of a .parquet output, and `error`, null if all went well."""
    schema = record_schema().append(pa.field("error", pa.string()))

    def as_rows(done: Outcomes) -> pa.RecordBatch:
        rows = [
            {"id": one.id, "error": one.reason}
            if isinstance(one, BadRow)
            else typed_record(one.id, one.found)
            for one in done
        ]
        return pa.RecordBatch.from_pylist(rows, schema)

    job = _Job(Pipeline.from_files(model, terms), max_length, as_rows)
    return job.over(frame, *_chosen_columns(frame, text_columns, id_column), schema)


def spark_tables(
    frame: "DataFrame",
    text_columns: str | Sequence[str] = (),
    id_column: str | None = None,
    *,
    model: str = defaults.MODEL,
    terms: str | Path | None = None,
    max_length: int = MAX_LENGTH,
) -> dict[str, "DataFrame"]:
    """The tidy tables by name. They share one cached pass of the pipeline."""
    with needs("spark"):
        from pyspark import StorageLevel
        from pyspark.sql.functions import inline

    texts, key = _chosen_columns(frame, text_columns, id_column)
    others = tuple(name for name in frame.columns if name not in (*texts, key))
    schema = pa.schema({name: pa.list_(pa.struct(s)) for name, s in table_schemas(others).items()})
    job = _Job(Pipeline.from_files(model, terms), max_length, partial(_as_tables, others), others)
    bundled = job.over(frame, texts, key, schema).persist(StorageLevel.DISK_ONLY)
    return {name: bundled.select(inline(name)) for name in schema.names}


def _chosen_columns(
    frame: "DataFrame", asked: str | Sequence[str], key: str | None
) -> tuple[list[str], str | None]:
    table = Table("the DataFrame", frame.columns, lambda: iter(()))
    texts = columns.text_columns(table, asked)
    return texts, columns.id_column(table, key)


def _as_tables(others: tuple[str, ...], done: Outcomes) -> pa.RecordBatch:
    """One row, whose every cell is a list of the rows of a table."""
    batch = Batch(
        [one for one in done if isinstance(one, Extracted)],
        [one for one in done if isinstance(one, BadRow)],
        other_columns=others,
    )
    lists = {}
    for name, rows in batch.tables.items():
        structs = arrow_table(rows, batch.schemas[name]).to_struct_array().combine_chunks()
        lists[name] = pa.ListArray.from_arrays([0, len(rows)], structs)
    return pa.RecordBatch.from_pydict(lists)


def _numbered(row: Record, found: Cells) -> Extracted:
    return Extracted(row.row, row.id, found, None, row.parts, row.other_cells)


@dataclass(frozen=True)
class _Job:
    pipeline: Pipeline
    max_length: int
    shape: Callable[[Outcomes], pa.RecordBatch]
    others: tuple[str, ...] = ()  # the columns that are passed through

    def over(
        self, frame: "DataFrame", texts: list[str], key: str | None, schema: pa.Schema
    ) -> "DataFrame":
        from pyspark.sql import functions
        from pyspark.sql.pandas.types import from_arrow_schema
        from pyspark.sql.types import StringType

        def cells(name: str) -> Any:
            column = functions.col("`" + name.replace("`", "``") + "`")
            # Spark lets invalid UTF-8 into a string, on which Arrow would fail the whole task.
            # Other types stay: its cast would spell the id 12345678.0 as 1.2345678E7.
            is_string = isinstance(frame.schema[name].dataType, StringType)
            return column.cast("binary") if is_string else column

        picked = frame.select(
            (functions.monotonically_increasing_id() + 1).alias("number"),
            (cells(key) if key else functions.lit("")).alias("id"),
            *(cells(name).alias(f"text{at}") for at, name in enumerate([*texts, *self.others])),
        )
        return picked.mapInArrow(lambda part: self._run(part, texts), from_arrow_schema(schema))

    def _run(self, part: Iterator[pa.RecordBatch], texts: list[str]) -> Iterator[pa.RecordBatch]:
        use_one_thread()
        nlp = self.pipeline.load()
        for chunk in chunks(self._records(part, texts)):
            done = outcomes(chunk, extract(nlp, task_of(chunk)))
            yield self.shape([one if isinstance(one, BadRow) else _numbered(*one) for one in done])

    def _records(
        self, part: Iterator[pa.RecordBatch], texts: list[str]
    ) -> Iterator[Record | BadRow]:
        others = {name: name for name in self.others}
        for batch in part:
            for number, key, *values in arrow_rows(batch):
                row = Row(number, dict(zip([*texts, *self.others], values, strict=True)))
                name = as_typed(key).strip() or f"#{number}"
                yield row_record(name, row, texts, "", self.max_length, others)

"""The tidy tables: their columns, and the rows that a record gives."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from importlib.metadata import entry_points
from typing import Any, NamedTuple, Self

import pyarrow as pa

from tcm_spacy.core.tables import DECLARED, Cells, Columns, Extracted, Table
from tcm_spacy.io.columns import arrow_fields, split_names, typed_row
from tcm_spacy.io.extraction import Chunk, Result
from tcm_spacy.io.readers import BadRow, Record, RecordSource
from tcm_spacy.text.sentences import TYPED_FULL_STOPS

Rows = list[list[Any]]
Term = tuple[str, str]  # its kind and its name

_CONTEXT = 20  # characters on each side, within the sentence
_BEFORE = re.compile(rf"(?s).*[{TYPED_FULL_STOPS}]|.*\n\n")
_AFTER = re.compile(rf"[^{TYPED_FULL_STOPS}]*?(?=[{TYPED_FULL_STOPS}]|\n\n|\Z)")
_KEYS = {"record": int, "id": str}


def _flat(*groups: Columns, without: Sequence[str] = ()) -> pa.Schema:
    """One schema for all these columns. Of two with one name the first stays; lists become text."""
    fields: dict[str, pa.Field] = {}
    for one in (one for group in groups for one in arrow_fields(group) if one.name not in without):
        nested = pa.types.is_nested(one.type)
        fields.setdefault(one.name, one.with_type(pa.string()) if nested else one)
    return pa.schema(fields.values())


@cache
def _import_plugins() -> None:
    """A user's package declares its tables when spaCy's entry point for it is imported."""
    for plugin in entry_points(group="spacy_factories"):
        if not plugin.module.startswith("spacy_transformers"):  # it has none, and is slow to import
            plugin.load()


@cache
def _schema(table: Table) -> pa.Schema:
    if not table.placed:
        return _flat(_KEYS, *table.columns, without=table.without)
    places = {name: kind for name, (kind, _) in DECLARED.places.items()}
    span, around = {"start": int, "end": int, "text": str}, {"context": str, "column": str}
    return _flat(_KEYS, places, span, *table.columns, around, without=table.without)


@cache
def _passed_names(table: Table, other_columns: tuple[str, ...]) -> dict[str, str]:
    """The name in this table of each input column that it passes through."""
    names: dict[str, str] = {}
    taken = {name.casefold() for name in _schema(table).names}
    for column in other_columns if table.passes_columns else ():
        name = column
        while name.casefold() in taken:
            name = f"input_{name}"
        taken.add(name.casefold())
        names[column] = name
    return names


def _whole_schema(table: Table, other_columns: tuple[str, ...]) -> pa.Schema:
    passed = _passed_names(table, other_columns).values()
    return pa.schema([*_schema(table), *(pa.field(name, pa.string()) for name in passed)])


def table_schemas(other_columns: tuple[str, ...] = ()) -> dict[str, pa.Schema]:
    """Every table but `matrix` and `frequencies`, which need all the records.

    Args:
        other_columns: The columns of the input that hold neither the text nor the id.
    """
    _import_plugins()
    summaries = {name: kind for name, (kind, _) in DECLARED.summaries.items()}
    declared = sorted(DECLARED.tables.items(), key=lambda item: item[1].position)
    return {
        "records": _flat(_KEYS, {"source": str, "text": str}, summaries),
        **{name: _whole_schema(table, other_columns) for name, table in declared},
        "errors": _flat({"id": str, "source": str, "row": int, "reason": str}),
    }


def _place(record: Extracted, start: int, end: int) -> Cells:
    """The cells that say where a span lies, and quote it."""
    text, part = record.found["text"], record.part_at(start)
    cells = {name: find(record, start) for name, (_, find) in DECLARED.places.items()}
    cells.update(column=part and part.column, text=text[start:end])
    cells["context"] = context(text, start, end)
    return cells


def context(text: str, start: int, end: int) -> str:
    """A span with some words of its sentence on each side, on one line."""
    first = max(0, start - _CONTEXT)
    before = _BEFORE.match(text, first, start)
    after = _AFTER.match(text, end, end + _CONTEXT)
    first, last = before.end() if before else first, after.end() if after else end
    # A cut is marked, or a dose of 12g could be read as 1.
    lead = "…" if first and not before else ""
    trail = "…" if last == end + _CONTEXT < len(text) else ""
    return lead + " ".join(text[first:last].split()) + trail


def _cell(value: Any) -> Any:
    if isinstance(value, dict):
        return " ".join(str(_cell(part)) for part in value.values())
    if isinstance(value, list):
        return (
            "; ".join(f"{v:.10g}" if isinstance(v, float) else str(_cell(v)) for v in value) or None
        )
    return value


class TermsFound(NamedTuple):
    """The terms that the matrix counts for one record."""

    record: int
    id: str
    by_visit: dict[int, set[Term]]  # even a visit without terms; a text without visits is visit 1

    @classmethod
    def of(cls, record: Extracted) -> Self:
        _, visit_at = DECLARED.places["visit"]
        numbers = [visit["number"] for visit in record.found["visits"]] or [1]
        visits: dict[int, set[Term]] = {number: set() for number in numbers}
        for kind, (_, find) in DECLARED.terms.items():
            for name, offset in find(record):
                visits[visit_at(record, offset) or numbers[0]].add((kind, name))
        return cls(record.number, record.id, visits)

    @property
    def in_record(self) -> set[Term]:
        return set().union(*self.by_visit.values())


def _rows(schemas: dict[str, pa.Schema], rows: Iterable[tuple[str, Cells]]) -> dict[str, Rows]:
    names = {table: schema.names for table, schema in schemas.items()}
    tables: dict[str, Rows] = {table: [] for table in names}
    for table, cells in rows:
        row = map(cells.get, names[table])
        tables[table].append([_cell(v) if type(v) in (list, dict) else v for v in row])
    return tables


@dataclass
class Batch:
    """Consecutive rows of the input, as every writer gets them."""

    records: list[Extracted]
    bad_rows: list[BadRow] = field(default_factory=list)
    docbins: list[bytes] = field(default_factory=list)
    other_columns: tuple[str, ...] = ()  # of the whole input, so the same in every batch

    @classmethod
    def of_cells(
        cls,
        schemas: dict[str, pa.Schema],
        rows: Iterable[tuple[str, Cells]],
        terms: list[TermsFound],
        bad_rows: list[BadRow],
    ) -> Self:
        """A batch of finished tables, without the records that they came from."""
        batch = cls([], bad_rows)
        batch.schemas, batch.tables, batch.terms = schemas, _rows(schemas, rows), terms
        return batch

    @cached_property
    def terms(self) -> list[TermsFound]:
        return list(map(TermsFound.of, self.records))

    @cached_property
    def schemas(self) -> dict[str, pa.Schema]:
        return table_schemas(self.other_columns)

    @cached_property
    def tables(self) -> dict[str, Rows]:
        """Rows in the column order of `schemas`."""
        return _rows(self.schemas, self.cells())

    def cells(self) -> Iterator[tuple[str, Cells]]:
        """Each row by the names of its columns, with the name of its table."""
        split = {
            name: [n for kind in table.columns if isinstance(kind, type) for n in split_names(kind)]
            for name, table in DECLARED.tables.items()
        }
        for record in self.records:
            keys = {"record": record.number, "id": record.id}
            summary = {name: find(record) for name, (_, find) in DECLARED.summaries.items()}
            yield (
                "records",
                keys | summary | {"source": record.source, "text": record.found["text"]},
            )
            for name, table in DECLARED.tables.items():
                passed = _passed_names(table, self.other_columns).items()
                shared = keys | {new: record.other_cells.get(old) or None for old, new in passed}
                for cells in table.rows(record):
                    is_span = table.placed and cells.get("start") is not None
                    place = _place(record, cells["start"], cells["end"]) if is_span else {}
                    yield name, place | typed_row(cells, split[name]) | shared
        yield from (("errors", vars(row)) for row in self.bad_rows)


def outcomes(chunk: Chunk, result: Result) -> Iterator[tuple[Record, Cells] | BadRow]:
    """Each record with what was found in it, or the bad row in its place."""
    results = iter(result.records)
    for row in chunk:
        if isinstance(row, BadRow):
            yield row
        elif isinstance(found := next(results), str):
            yield BadRow(row.id, found, row.source, row.row)
        else:
            yield row, found


def make_batch(chunk: Chunk, result: Result, source: RecordSource, *, first: int) -> Batch:
    """Pair rows with their results, and number the records from `first`."""
    batch = Batch([], docbins=result.docbins, other_columns=source.other_columns)
    for outcome in outcomes(chunk, result):
        if isinstance(outcome, BadRow):
            batch.bad_rows.append(outcome)
            continue
        row, found = outcome
        origin = row.source if source.has_many_sources else None
        number = first + len(batch.records)
        batch.records.append(Extracted(number, row.id, found, origin, row.parts, row.other_cells))
    return batch


def errors_table(bad_rows: list[BadRow]) -> tuple[str, pa.Schema, Rows]:
    batch = Batch([], bad_rows)
    return "errors", batch.schemas["errors"], batch.tables["errors"]


def arrow_table(rows: Rows, schema: pa.Schema) -> pa.Table:
    columns = zip(*rows, strict=True) if rows else [()] * len(schema)
    arrays = [pa.array(cells, kind) for cells, kind in zip(columns, schema.types, strict=True)]
    return pa.Table.from_arrays(arrays, schema=schema)

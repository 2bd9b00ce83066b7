"""The tidy tables: their columns, and the rows that a record gives."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any

import pyarrow as pa

from tcm_spacy.batch.columns import arrow_fields, entity_fields, typed_measurements
from tcm_spacy.batch.extraction import Chunk, Result
from tcm_spacy.files import BadRow, Part, Record
from tcm_spacy.files.columns import section_of
from tcm_spacy.schema.depression import Depression, DepressionSymptom
from tcm_spacy.schema.intent import Intent
from tcm_spacy.schema.quantities import Measurement, PrescribedHerb, Prescription
from tcm_spacy.schema.syndrome import Evidence, SyndromeElement

Cells = dict[str, Any]
Rows = list[list[Any]]

_CONTEXT = 20  # characters on each side, within the sentence
_BEFORE = re.compile(r"(?s).*[。！？!?]|.*\n\n")
_AFTER = re.compile(r"[^。！？!?]*?(?=[。！？!?]|\n\n|\Z)")

_KEYS = [pa.field("record", pa.int64()), pa.field("id", pa.string())]
_PLACE = [
    pa.field("visit", pa.int64()),
    pa.field("section", pa.string()),
    pa.field("start", pa.int64()),
    pa.field("end", pa.int64()),
    pa.field("text", pa.string()),
]


def _text(*names: str) -> list[pa.Field]:
    return [pa.field(name, pa.string()) for name in names]


def _flat(*groups: Iterable[pa.Field], without: str = "") -> pa.Schema:
    """The first field of each name. A nested one is written out as text."""
    fields: dict[str, pa.Field] = {}
    for one in (one for group in groups for one in group if one.name != without):
        nested = pa.types.is_nested(one.type)
        fields.setdefault(one.name, one.with_type(pa.string()) if nested else one)
    return pa.schema(fields.values())


@cache
def table_schemas() -> dict[str, pa.Schema]:
    """Every table but `matrix` and `frequencies`, which need all the records."""

    def findings(*groups: Iterable[pa.Field], without: str = "") -> pa.Schema:
        return _flat(_KEYS, _PLACE, *groups, _text("context", "column"), without=without)

    depression = arrow_fields(Depression)
    number = [pa.field("prescription", pa.int64())]
    return {
        "records": _flat(_KEYS, _text("source", "text"), depression, without="symptoms"),
        "entities": findings(entity_fields()),
        "measurements": findings(arrow_fields(Measurement)),
        "prescriptions": findings(
            number, _text("formula"), *map(arrow_fields, (PrescribedHerb, Prescription)),
            without="herbs",
        ),
        "syndrome_elements": findings(arrow_fields(SyndromeElement)),
        "syndrome_evidence": findings(_text("name"), arrow_fields(Evidence)),
        "depression_symptoms": findings(arrow_fields(DepressionSymptom)),
        "intents": findings(arrow_fields(Intent)),
        "errors": _flat(_text("id", "source"), [pa.field("row", pa.int64())], _text("reason")),
    }  # fmt: skip


@dataclass(frozen=True)
class Extracted:
    number: int  # its place in the output, from 1: unlike an id, never repeated
    id: str
    found: dict[str, Any]  # `to_record`
    source: str | None = None
    parts: Sequence[Part] = ()

    @cached_property
    def _starts(self) -> dict[str, list[int]]:
        return {key: [span["start"] for span in self.found[key]] for key in ("visits", "sections")}

    def _at(self, key: str, offset: int) -> Cells:
        at = bisect_right(self._starts[key], offset) - 1
        return self.found[key][at] if at >= 0 and offset < self.found[key][at]["end"] else {}

    def place(self, cells: Cells) -> Cells:
        """`cells`, with the record, visit, section and source text that their offsets give."""
        placed = {"record": self.number, "id": self.id}
        start, end = cells.get("start"), cells.get("end")
        if start is None or end is None:
            return placed | cells
        text = self.found["text"]
        section = self._at("sections", start)
        part = next((part for part in self.parts if start < part.end), None)
        # A section does not run on into the next column.
        if part and section.get("start", -1) < part.start:
            section = {"name": section_of(part.column) or part.column}
        placed["visit"] = self._at("visits", start).get("number")
        placed["section"] = section.get("name")
        placed["column"] = part and part.column
        placed["text"] = text[start:end]
        placed["context"] = context(text, start, end)
        return placed | cells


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


def finding_cells(found: dict[str, Any]) -> Iterator[tuple[str, Cells]]:
    """Each finding of a record, with the name of its table."""
    yield from (("entities", entity) for entity in found["entities"])
    yield from (("measurements", row) for row in typed_measurements(found))
    for number, prescription in enumerate(found["prescriptions"], 1):
        # A formula that is only named still has a row.
        for herb in prescription["herbs"] or [{}]:
            yield "prescriptions", {"prescription": number, **prescription, **herb}
    for element in found["syndrome_elements"]:
        strongest: Cells = max(element["evidence"], key=lambda word: word["weight"], default={})
        words = [word["text"] for word in element["evidence"]]
        yield "syndrome_elements", {**strongest, **element, "evidence": words}
        for word in element["evidence"]:
            yield "syndrome_evidence", {"name": element["name"], **word}
    yield from (("depression_symptoms", symptom) for symptom in found["depression"]["symptoms"])
    if found["intent"]:
        yield "intents", found["intent"]


def _cell(value: Any) -> Any:
    if isinstance(value, dict):
        return " ".join(str(_cell(part)) for part in value.values())
    if isinstance(value, list):
        return (
            "; ".join(f"{v:.10g}" if isinstance(v, float) else str(_cell(v)) for v in value) or None
        )
    return value


@dataclass
class Batch:
    """Consecutive rows of the input, as every writer gets them."""

    records: list[Extracted]
    bad_rows: list[BadRow] = field(default_factory=list)
    docbins: list[bytes] = field(default_factory=list)

    @cached_property
    def tables(self) -> dict[str, Rows]:
        """Rows in the column order of `table_schemas`."""
        names = {table: schema.names for table, schema in table_schemas().items()}
        tables: dict[str, Rows] = {table: [] for table in names}
        for table, cells in self._cells():
            row = map(cells.get, names[table])
            tables[table].append([_cell(v) if type(v) in (list, dict) else v for v in row])
        return tables

    def _cells(self) -> Iterator[tuple[str, Cells]]:
        for record in self.records:
            own = {"source": record.source, "text": record.found["text"]}
            yield "records", record.place(own | record.found["depression"])
            for table, cells in finding_cells(record.found):
                yield table, record.place(cells)
        yield from (("errors", vars(row)) for row in self.bad_rows)


def make_batch(chunk: Chunk, result: Result, *, first: int, with_source: bool = False) -> Batch:
    """Pair rows with their results, and number the records from `first`."""
    batch = Batch([], docbins=result.docbins)
    results = iter(result.records)
    for row in chunk:
        if not isinstance(row, Record):
            batch.bad_rows.append(row)
        elif isinstance(found := next(results), str):
            batch.bad_rows.append(BadRow(row.id, found, row.source, row.row))
        else:
            source = row.source if with_source else None
            number = first + len(batch.records)
            batch.records.append(Extracted(number, row.id, found, source, row.parts))
    return batch


def arrow_table(rows: Rows, schema: pa.Schema) -> pa.Table:
    columns = zip(*rows, strict=True) if rows else [()] * len(schema)
    arrays = [pa.array(cells, kind) for cells, kind in zip(columns, schema.types, strict=True)]
    return pa.Table.from_arrays(arrays, schema=schema)

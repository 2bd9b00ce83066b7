"""Tables that can be handed over: no cell is copied from a record or from a file's name.

A column of text is left out unless its feature has declared what it holds. See `declare_safe`.
"""

import datetime
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import pyarrow as pa

from tcm_spacy.core.tables import DECLARED, Cells, Extracted, Safe
from tcm_spacy.io.readers import BadRow, RecordSource, Table
from tcm_spacy.io.tables import Batch, Rows, TermsFound, table_schemas
from tcm_spacy.io.writers.tables import CsvSink
from tcm_spacy.text.analysis import Analysis
from tcm_spacy.text.headings import section_of
from tcm_spacy.text.herbs import is_processing_word
from tcm_spacy.text.lexicon import builtin_lexicon
from tcm_spacy.text.parents import listed_parents

_KEY = pa.schema(
    {"id": pa.string(), "record": pa.int64()}
    | dict.fromkeys(["original_id", "source", "first_date", "reason"], pa.string())
)
_POSITIONS = ("record", "start", "end")  # how the names end of numbers that we count ourselves
_LONGEST_TERM = 40
_COMMON_YEAR, _LEAP_YEAR = 2001, 2004  # for dates without a year


@lru_cache(maxsize=8192)
def standard_form(text: str) -> str | None:
    """The package's own spelling of a term or a unit. None for any other text."""
    if len(text) > _LONGEST_TERM:
        return None
    if text in _normal_forms() or is_processing_word(text):
        return text
    for standard in DECLARED.standard_forms:
        if form := standard(text):
            return form
    whole = (term for term in Analysis(text).terms if (term.start, term.end) == (0, len(text)))
    return next((term.normal for term in whole), None) or section_of(text)


@cache
def _normal_forms() -> frozenset[str]:
    return frozenset(term.normal for term in builtin_lexicon().terms.values()) | listed_parents()


def _is_amount(number: float, *, is_named: bool) -> bool:
    """Large amounts are round, like 235,000. Any other large number may identify someone.

    With a standard name and unit, as of a lab test, a number may have one more digit.
    """
    is_round = abs(number) < 1e9 and float(f"{number:.3g}") == number
    return is_round or abs(number) < (10_000 if is_named else 1000)


class _Calendar:
    """Counts days from a patient's first dated visit."""

    def __init__(self, record: Extracted, first: str | None) -> None:
        visits = [date for visit in record.found["visits"] if (date := visit.get("date"))]
        # Dates without a year can be compared only as the visits of one record, which run forward.
        yearless = [date for date in visits if date.startswith("--") and len(date) == 7]
        year = _LEAP_YEAR if "--02-29" in yearless else _COMMON_YEAR
        self._dates: dict[str, datetime.date | None] = {}
        for before, date in zip(["", *yearless], yearless, strict=False):
            year += date < before
            self._dates.setdefault(date, _whole_date(f"{year}{date[1:]}"))
        self.first = first or next((date for date in visits if self._date(date)), None)

    def _date(self, date: str) -> datetime.date | None:
        return self._dates.get(date) or _whole_date(date)

    def day(self, date: str) -> int | None:
        if self.first is None or date.startswith("--") != self.first.startswith("--"):
            return None
        then, first = self._date(date), self._date(self.first)
        return (then - first).days if then and first else None


def _whole_date(date: str) -> datetime.date | None:
    with suppress(ValueError):
        return datetime.date.fromisoformat(date)
    return None


class NoText:
    """Turns each batch into one without text, and writes the key to the new ids.

    Args:
        source: The input, whose other columns are left out unless they are in `keep_columns`.
        keep_columns: The input's columns that the user vouches for.
    """

    def __init__(self, source: RecordSource, keep_columns: Sequence[str] = ()) -> None:
        others = Table(
            "Besides its text and id, the input", list(source.other_columns), lambda: iter(())
        )
        self._kept = tuple(dict.fromkeys(map(others.column, keep_columns)))
        self._ids: dict[str, str] = {}
        self._first_dates: dict[str, str] = {}
        self._key: CsvSink | None = None
        self._withheld = 0
        self._own = {
            t: dict(zip(s.names, s.types, strict=True)) for t, s in table_schemas().items()
        }
        self._passed = {
            t: set(s.names) - set(self._own[t]) for t, s in table_schemas(self._kept).items()
        }
        self._schemas = {
            name: pa.schema(self._fields(name, schema))
            for name, schema in table_schemas(self._kept).items()
        }

    def _fields(self, table: str, schema: pa.Schema) -> Iterator[pa.Field]:
        safe = _safe(table)
        declared = {"id", *safe.choices, *safe.terms, *safe.amounts}
        for field in schema:
            if field.name in self._passed[table] or table == "errors" or field.name in declared:
                yield field
            elif field.name.endswith("date"):
                yield pa.field(field.name.removesuffix("date") + "day", pa.int64())
            elif field.type != pa.string():
                yield field

    def write_key_to(self, path: Path) -> None:
        self._key = CsvSink(lambda table: path)
        self._key.append("key", _KEY, [])
        with suppress(OSError):
            path.chmod(0o600)

    def __call__(self, batch: Batch) -> Batch:
        """The new batch has no records, so a writer can only reach what was checked here."""
        key: Rows = []
        rows: list[tuple[str, Cells]] = []
        for record in batch.records:
            calendar = _Calendar(record, self._first_dates.get(record.id))
            if calendar.first and not calendar.first.startswith("--"):
                self._first_dates[record.id] = calendar.first
            new_id = self._new_id(record.id)
            key.append([new_id, record.number, record.id, record.source, calendar.first, None])
            for table, cells in Batch([record], other_columns=self._kept).cells():
                rows.append((table, self._checked(table, cells, calendar) | {"id": new_id}))
        bad_rows = []
        for row in batch.bad_rows:  # a reason may name the file, and a file its patient
            key.append([self._new_id(row.id), None, row.id, row.source, None, row.reason])
            bad_rows.append(BadRow(self._new_id(row.id), "see the key file", row=row.row))
            rows.append(("errors", vars(bad_rows[-1])))
        if self._key:
            self._key.append("key", _KEY, key)
        terms = list(map(self._standard_terms, batch.terms))
        return Batch.of_cells(self._schemas, rows, terms, bad_rows)

    def _new_id(self, old: str) -> str:
        return self._ids.setdefault(old, f"P{len(self._ids) + 1}")

    def _checked(self, table: str, cells: Cells, calendar: _Calendar) -> Cells:
        safe, own = _safe(table), self._own[table]
        kept = {name: self._standard(cells.get(name)) for name in safe.terms}
        has_term = any(value for name, value in kept.items() if name != "section")
        is_named = any(isinstance(term, str) and term in _normal_forms() for term in kept.values())
        is_named &= bool(kept.get("unit"))  # a bed number can follow the name of a test
        kept |= {name: cells[name] for name in self._passed[table]}
        for name in own:
            if (value := cells.get(name)) is None or name in kept:
                continue
            if name in safe.choices or (name.endswith(_POSITIONS) and own[name] == pa.int64()):
                kept[name] = value
            elif name.endswith("date"):
                kept[name.removesuffix("date") + "day"] = calendar.day(str(value))
            elif own[name] != pa.string() or name in safe.amounts:
                numbers = filter(None, value if isinstance(value, list) else [value])
                is_known = has_term or name not in safe.amounts
                if is_known and all(_is_amount(number, is_named=is_named) for number in numbers):
                    kept[name] = value
                else:
                    self._withheld += 1
        return kept

    def _standard(self, value: Any) -> Any:
        if isinstance(value, list):
            return list(filter(None, map(self._standard, value)))
        if not isinstance(value, str):
            return None
        forms = list(map(standard_form, value.split("; ")))
        self._withheld += forms.count(None)
        return "; ".join(filter(None, forms)) or None

    def _standard_terms(self, found: TermsFound) -> TermsFound:
        visits = {
            visit: {(kind, form) for kind, name in terms if (form := standard_form(name))}
            for visit, terms in found.by_visit.items()
        }
        return TermsFound(found.record, self._ids[found.id], visits)

    def notes(self) -> list[str]:
        if not self._withheld:
            return []
        return [f"{self._withheld:,} term(s) or number(s) are not standard, and were left out."]

    def close(self) -> None:
        if self._key:
            self._key.close()


def _safe(table: str) -> Safe:
    """The columns of a table that may be kept. `normal` and `section` always count as terms."""
    safe = DECLARED.safe.get(table, Safe())
    return replace(safe, terms=(*safe.terms, "normal", "section"))

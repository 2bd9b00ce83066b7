"""Turn the rows of a table of herbs into records like those that extraction gives."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache
from itertools import count, islice

import spacy

from tcm_spacy.core.record import to_record
from tcm_spacy.core.tables import Cells, Extracted
from tcm_spacy.io.readers import BadRow, Row, Table, as_typed
from tcm_spacy.io.tables import Batch
from tcm_spacy.mining.herb_cells import read_herb, read_herbs
from tcm_spacy.mining.herb_tables import HerbTable, terms_in
from tcm_spacy.mining.visits import FINDING_KINDS
from tcm_spacy.text.dates import find_dates
from tcm_spacy.text.folding import fold
from tcm_spacy.text.headings import name_key
from tcm_spacy.text.numerals import read_numeral
from tcm_spacy.text.parents import parent_terms
from tcm_spacy.text.terms import builtin_finder

_BATCH = 500  # records
_TRUE = ("true", "1", "yes", "y", "是")
_ROW_NUMBERS = ("序号", "idx")  # ids that count rows, and so tell nothing about patients
_WORDS_FOR_VISITS = {"初": 1, "首": 1, "复": 2, "再": 2}
_SEXES = {"男": "male", "女": "female", "male": "male", "female": "female"}
_ENTITY_COLUMNS = ("label", "normal", "status", "subject", "time")


@dataclass(slots=True)
class _Visit:
    number: int | None  # as the table gives it
    date: str | None = None
    group: str | None = None
    doubtful: bool = False
    herbs: list[Cells] = field(default_factory=list)
    findings: list[Cells] = field(default_factory=list)


@dataclass(slots=True)
class _Case:
    id: str
    source: str
    sex: str | None = None
    group: str | None = None
    visits: dict[object, _Visit] = field(default_factory=dict)


def _cell(row: Row, column: str | None) -> str:
    value = row.cells.get(column) if column else None
    return "" if value is None else as_typed(value).strip()


def _is_true(row: Row, column: str) -> bool:
    return _cell(row, column).lower() in _TRUE


def _column_named(table: Table, name: str | None) -> str | None:
    return next((c for c in table.columns if name and name_key(c) == name_key(name)), None)


class TableRecords:
    """Reads every row when it is made, since a user may have sorted them in any order.

    Args:
        tables: The tables of herbs.
        by: The column that gives each visit's group.
    """

    def __init__(self, tables: Sequence[HerbTable], by: str | None) -> None:
        self._by = by
        self._cases: dict[tuple[str, str], _Case] = {}
        self._bad_rows: list[BadRow] = []
        self._amiss: Counter[str] = Counter()
        self.notes: list[str] = []
        for one in tables:
            self.notes.append(f"{one.table.name}: herbs from {one.columns['herb']}")
            self._read(one)
        for one in {one.table.name: one for one in tables}.values():
            self._read_companions(one)
        self.warnings = [f"{rows:,} row(s) {what}" for what, rows in self._amiss.items()]

    def _read(self, source: HerbTable) -> None:
        table, columns = source.table, source.columns
        key_column = columns.get("id")
        if "prescription" in columns and name_key(key_column or "序号") in _ROW_NUMBERS:
            key_column = columns["prescription"]
        record_column, group_column = _column_named(table, "record"), _column_named(table, self._by)
        visit_columns = [columns[r] for r in ("visit", "prescription", "date") if r in columns]
        needed = [record_column or key_column, *visit_columns[:1]] * source.one_herb_a_row
        for position, row in enumerate(table, 1):
            key, record = _cell(row, key_column), _cell(row, record_column)
            if row.problem or not all(_cell(row, column) for column in needed):
                reason = row.problem or "the herb has no record or no visit"
                self._bad_rows.append(BadRow(key, reason, table.name, row.number))
                continue
            key = key or record or f"{'#' * bool(key_column)}{position}"
            case = self._cases.get((table.name, record or key))
            if case is None:
                case = _Case(key, table.name, _SEXES.get(_cell(row, columns.get("sex")).lower()))
                self._cases[table.name, record or key] = case
            which: object = position
            if source.one_herb_a_row:
                which = "\t".join([_cell(row, column) for column in visit_columns])
            if which not in case.visits:
                case.visits[which] = _new_visit(row, columns)
            visit = case.visits[which]
            if group_column:
                visit.group = visit.group or _cell(row, group_column)
            if source.one_herb_a_row:
                visit.herbs += self._herb(row, source)
                visit.doubtful |= _is_true(row, "visit_doubtful")
            else:
                visit.herbs, visit.doubtful = read_herbs(
                    _cell(row, columns["herb"]), source.standard
                )
                visit.doubtful |= _cell(row, "status") == "doubtful"

    def _herb(self, row: Row, source: HerbTable) -> Sequence[Cells]:
        """`dose` and `unit` decide, since a user who corrects them will leave `grams` as it was."""
        columns = source.columns
        name = _cell(row, columns["herb"]) or _cell(row, "text")
        dose, unit = _cell(row, columns.get("dose")), _cell(row, columns.get("unit"))
        if "dose" not in columns and "grams" not in row.cells:
            return read_herbs(name, source.standard).herbs
        given_grams = _cell(row, "grams")
        if not dose and given_grams:
            dose, unit = given_grams, "g"
        if most := _cell(row, "dose_max"):
            dose = f"{dose}-{most}"
        if _is_true(row, "doubtful"):
            if dose:
                self._amiss["have a dose but are still marked doubtful, so it is not counted."] += 1
            dose = "?"
        herbs = read_herb(name, dose, unit, source.standard) if name else ()
        if given_grams and herbs and herbs[0]["grams"] and _differs(given_grams, herbs[0]["grams"]):
            self._amiss["have grams that differ from their dose and unit, which are used."] += 1
        processing = _cell(row, "processing")
        if processing and herbs:
            return _processed(name, dose, unit, source.standard, processing)
        return herbs

    def _read_companions(self, source: HerbTable) -> None:
        """Take from the run's other tables what `visit_herbs` does not say."""
        for kind, table in source.companions.items():
            group_column = _column_named(table, self._by) if kind == "cases" else None
            for row in table:
                key = (source.table.name, _cell(row, "record"))
                case = self._cases.setdefault(key, _Case(_cell(row, "id"), key[0]))
                number = _cell(row, "visit")
                if kind == "records":
                    case.source = _cell(row, "source") or case.source
                elif kind == "cases":
                    case.sex = _cell(row, "sex") or None
                    case.group = _cell(row, group_column) if group_column else None
                elif kind == "visits":
                    # Where a visit has herbs, their rows say whether it is still doubtful.
                    empty = _Visit(_visit_number(number), doubtful=_is_true(row, "doubtful"))
                    case.visits.setdefault(number, empty).date = _cell(row, "date")[:10] or None
                elif number in case.visits and _cell(row, "label").lower() in FINDING_KINDS:
                    cells = (_cell(row, column) for column in _ENTITY_COLUMNS)
                    case.visits[number].findings.append(_entity(*cells))

    def batches(self) -> Iterator[Batch]:
        numbers = count(1)
        cases = iter(self._cases.items())
        yield Batch([], self._bad_rows)
        while some := list(islice(cases, _BATCH)):
            yield Batch([_record(next(numbers), case) for _, case in some])


def _differs(cell: str, value: float) -> bool:
    return cell != f"{value:g}" and cell != str(value)


@lru_cache(maxsize=1 << 16)
def _processed(name: str, dose: str, unit: str, standard: str, processing: str) -> Sequence[Cells]:
    return [{**herb, "processing": processing} for herb in read_herb(name, dose, unit, standard)]


@lru_cache(maxsize=1024)
def _visit_number(cell: str) -> int | None:
    """2 for 2 or 二诊 (second visit). 复诊 (return visit) is at least the second."""
    numeral = fold(cell).strip("第次诊 ").removesuffix(".0")
    return _WORDS_FOR_VISITS.get(numeral) or int((numeral and read_numeral(numeral)) or 0) or None


@lru_cache(maxsize=1 << 14)
def _date(cell: str) -> str | None:
    return next((date.iso for *_, date in find_dates(fold(cell))), None)


@lru_cache(maxsize=1 << 14)
def _entity(label: str, normal: str, status: str, subject: str, time: str) -> Cells:
    cells = {
        "text": normal,
        "label": label,
        "normal": normal,
        "parents": parent_terms(normal, label),
    }
    return cells | {"status": status, "subject": subject, "time": time, "cue": None}


@lru_cache(maxsize=1 << 14)
def _listed_findings(cell: str, role: str) -> Sequence[Cells]:
    label, status = ("SYMPTOM", "absent") if role == "absent" else (role.upper(), "present")
    normals = (builtin_finder().normal_form(fold(term), label) for term in terms_in(cell))
    return [_entity(label, normal, status, "patient", "current") for normal in normals]


def _new_visit(row: Row, columns: dict[str, str]) -> _Visit:
    number, date = _cell(row, columns.get("visit")), _cell(row, columns.get("date"))
    visit = _Visit(_visit_number(number), _date(date))
    for role in (*FINDING_KINDS, "absent"):
        if role in columns:
            visit.findings += _listed_findings(_cell(row, columns[role]), role)
    return visit


@cache
def _empty_record() -> Cells:
    return to_record(spacy.blank("xx")(""))


def _in_order(visits: list[_Visit]) -> list[_Visit]:
    if all(visit.date for visit in visits):
        visits.sort(key=lambda visit: visit.date or "")
    if all(visit.number for visit in visits):
        visits.sort(key=lambda visit: visit.number or 0)
    return visits


def _record(number: int, case: _Case) -> Extracted:
    """Its text is the names of the findings, and a line end that closes each visit."""
    text, entities, visits = "", [], []
    last = 0
    for visit in _in_order(list(case.visits.values())):
        start, last = len(text), max(visit.number or 0, last + 1)
        for finding in visit.findings:
            text += "、" * (len(text) > start)
            entities.append(finding | {"start": len(text), "end": len(text) + len(finding["text"])})
            text += finding["text"]
        text += "\n"
        visits.append(
            {
                **{"number": last, "name": None, "start": start, "end": len(text)},
                **{"date": visit.date, "doubtful": visit.doubtful, "herbs": visit.herbs},
                "group": case.group if visit.group is None else visit.group,
            }
        )
    found = {"text": text, "entities": entities, "visits": visits}
    patient = {"sex": case.sex, "age": None}
    return Extracted(number, case.id, _empty_record() | found | {"patient": patient}, case.source)

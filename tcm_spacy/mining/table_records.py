"""Turn the rows of a table of herbs into records like those that extraction gives."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache
from itertools import islice
from typing import Any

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
from tcm_spacy.text.lexicon import Term
from tcm_spacy.text.numerals import read_numeral
from tcm_spacy.text.parents import parent_terms
from tcm_spacy.text.terms import builtin_finder

_BATCH = 500  # records
_TRUE = ("true", "1", "yes", "y", "是")
_ROW_NUMBERS = ("序号", "idx")  # ids that count rows, and so tell nothing about patients
_WORDS_FOR_VISITS = {"初": 1, "首": 1, "复": 2, "再": 2}
_SEXES = {"男": "male", "女": "female", "male": "male", "female": "female"}
_DOSING = ("text", "grams", "dose_max", "doubtful", "processing")  # further columns of visit_herbs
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
        terms: The user's own terms, of which the herbs rename what the table has.
    """

    def __init__(self, tables: Sequence[HerbTable], by: str | None, terms: Sequence[Term]) -> None:
        self._by = by
        self._own = {fold(t.text): t.normal or t.text for t in terms if t.label == "HERB"}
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
        # A million rows of herbs have few different cells, and a visit's rows mostly come together.
        placing = [record_column, key_column, *visit_columns, group_column, "visit_doubtful"]
        dosing = [columns["herb"], columns.get("dose", ""), columns.get("unit", ""), *_DOSING]
        has_doses = "dose" in columns or "grams" in table.columns
        visit, last_place = _Visit(None), None
        for position, row in enumerate(table, 1):
            place = [*map(row.cells.get, filter(None, placing))]
            if place != last_place or row.problem or not source.one_herb_a_row:
                key, record = _cell(row, key_column), _cell(row, record_column)
                if row.problem or not all(_cell(row, column) for column in needed):
                    reason = row.problem or "the herb has no record or no visit"
                    self._bad_rows.append(BadRow(key, reason, table.name, row.number))
                    continue
                key = key or record or f"{'#' * bool(key_column)}{position}"
                which = "\t".join([_cell(row, column) for column in visit_columns])
                visit = self._visit(source, row, key, record, which if needed else position)
                visit.group = visit.group or (_cell(row, group_column) if group_column else None)
                visit.doubtful |= (
                    _is_true(row, "visit_doubtful") or _cell(row, "status") == "doubtful"
                )
                last_place = place
            if source.one_herb_a_row and has_doses:
                herbs, amiss = _dosed_herb(source.standard, *map(row.cells.get, dosing))
                if amiss:
                    self._amiss[amiss] += 1
            else:
                herbs, is_partial = read_herbs(_cell(row, columns["herb"]), source.standard)
                visit.doubtful |= is_partial
            visit.herbs += map(self._renamed, herbs) if self._own else herbs

    def _renamed(self, herb: Cells) -> Cells:
        normal = self._own.get(herb["text"])
        return {**herb, "normal": normal, "in_lexicon": True} if normal else herb

    def _visit(self, source: HerbTable, row: Row, key: str, record: str, which: object) -> _Visit:
        """The visit that a row belongs to. It is made, with its case, if this is its first row."""
        name = source.table.name
        case = self._cases.get((name, record or key))
        if case is None:
            sex = _SEXES.get(_cell(row, source.columns.get("sex")).lower())
            case = self._cases[name, record or key] = _Case(key, name, sex)
        if which not in case.visits:
            case.visits[which] = _new_visit(row, source.columns)
        return case.visits[which]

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
        """This can be called once: each case is let go as it is given out, to save memory."""
        yield Batch([], self._bad_rows)
        records = (_record(n, self._cases.pop(key)) for n, key in enumerate(list(self._cases), 1))
        while some := list(islice(records, _BATCH)):
            yield Batch(some)


@lru_cache(maxsize=1 << 16, typed=True)
def _dosed_herb(standard: str, *cells: Any) -> tuple[Sequence[Cells], str | None]:
    """The herb in the cells of a row, and what is amiss with them if anything.

    `dose` and `unit` decide, since a user who corrects them will leave `grams` as it was.
    """
    name, dose, unit, text, grams, most, doubtful, processing = (as_typed(c).strip() for c in cells)
    amiss = None
    if not dose and grams:
        dose, unit = grams, "g"
    if most:
        dose = f"{dose}-{most}"
    if doubtful.lower() in _TRUE:
        amiss = "have a dose but are still marked doubtful, so it is not counted." if dose else None
        dose = "?"
    herbs = read_herb(name or text, dose, unit, standard) if name or text else ()
    found = herbs[0]["grams"] if herbs else None
    if grams and found and grams not in (as_typed(found), str(found)):
        amiss = "have grams that differ from their dose and unit, which are used."
    return [{**herb, "processing": processing or herb["processing"]} for herb in herbs], amiss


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
def _listed_finding(term: str, role: str) -> Cells:
    label, status = ("SYMPTOM", "absent") if role == "absent" else (role.upper(), "present")
    normal = builtin_finder().normal_form(fold(term), label)
    return _entity(label, normal, status, "patient", "current")


def _new_visit(row: Row, columns: dict[str, str]) -> _Visit:
    number, date = _cell(row, columns.get("visit")), _cell(row, columns.get("date"))
    visit = _Visit(_visit_number(number), _date(date))
    for role in (*FINDING_KINDS, "absent"):
        if role in columns:
            visit.findings += [
                _listed_finding(t, role) for t in terms_in(_cell(row, columns[role]))
            ]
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

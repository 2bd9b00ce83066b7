"""Make each row of a pasted table read as a line of its own: a name, its value and its unit."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from operator import itemgetter
from typing import NamedTuple

from tcm_spacy.text.edits import Edit, Moved
from tcm_spacy.text.folding import fold
from tcm_spacy.text.lexicon import builtin_lexicon
from tcm_spacy.text.tables import DATA, data_rows

_LINE = re.compile(r"[^\r\n]+")
_BARS = "|│┃｜"
_ANY_BAR = re.compile(f"[{_BARS}]")
_RULE = re.compile(r"(?=.*[-─━]{2})(?=.*[|+┬┼┴])[ \t|:+\-─-╋]*")
_BAR = re.compile(f"(?<! ) *[{_BARS}] *|[{_BARS}] *")
_TAB_CELL = re.compile(r"(?:^|(?<=\t)) *+((?: *+[^\t ])*+)")
_SPACED_CELL = re.compile(r"([^\s,]+)")
_HEADER = re.compile(r"(?P<name>[^(/]*)(?:[(/](?:单位:?)?(?P<unit>[^()]+)\)?)?")
_NUMBER = re.compile(r"[<>≤≥]?[0-9.]+(?:[-~/][0-9.]+)?(?=$| ?[↑↓hl*]$)")
_NUMBER_FIRST = re.compile(r"[<>≤≥]?[0-9]")
_ANSWER = re.compile(r"[有无是否]|[阴阳]性|否认|未见")
_VALUE = re.compile(
    rf"{_NUMBER_FIRST.pattern}|[一二两三四五六七八九十半]+[钱两克分]$|(?:{_ANSWER.pattern})$"
)
_BRACKETED = {"range": "(参考范围", "pack": "(规格"}
_POWER = re.compile(r"10[\^~*e⁰¹²³⁴⁵⁶⁷⁸⁹]")


class _Cell(NamedTuple):
    start: int
    end: int
    folded: str


class _Column(NamedTuple):
    kind: str | None  # as in data/table_columns.tsv
    unit: str  # the g of 剂量(g)
    measured: Moved | None = None  # the header's name, if it is that of a test or a vital sign


@cache
def _kinds() -> dict[str, str]:
    rows = data_rows(DATA / "table_columns.tsv")
    return {header: kind for kind, headers in rows for header in headers.split()}


@cache
def _value_header() -> re.Pattern[str]:
    """What a table that is laid out with spaces must hold, to be known for one."""
    values = "|".join(header for header, kind in _kinds().items() if kind == "value")
    return re.compile(f"[ ,](?:{values})(?![^\\s(/,])")


def ruled_rows(text: str, folded: str) -> Iterator[Edit]:
    """Turn the bars of a Markdown or box-drawn table into tabs, and drop its rules."""
    if "\n" not in text or not _ANY_BAR.search(text):
        return
    for line in _LINE.finditer(text):
        if _RULE.fullmatch(line[0]):
            yield *line.span(), ""
        elif _is_ruled(line[0].strip()):
            first, *inner, last = _BAR.finditer(text, *line.span())
            yield *first.span(), ""
            yield from ((*bar.span(), "\t") for bar in inner)
            yield *last.span(), ""


def _is_ruled(line: str) -> bool:
    return len(line) > 2 and line[0] in _BARS and line[-1] == line[0] and line[0] in line[1:-1]


def rows(text: str, folded: str) -> Iterator[Edit]:
    """Edit the rows of tables whose cells are parted by tabs, or that have a known header."""
    if "\n" not in text and "\t" not in text:
        return
    if "\t" not in text and not _value_header().search(folded):
        return
    lines = list(_LINE.finditer(folded))
    table = [*map(_cells, lines), [], []]
    columns: list[_Column] = []
    was_row = is_moved = False
    for at, line in enumerate(lines):
        cells, header = table[at], _columns(text, table[at])
        has_tabs = "\t" in line[0].strip()
        chart = _chart_columns(text, cells, table[at + 1]) if has_tabs and not header else []
        header = header or chart
        goes_on = has_tabs or (len(cells) > 1 and "。" not in line[0])
        columns = header or (columns if goes_on else [])
        is_row = has_tabs or bool(columns)
        if at and (is_row or was_row):
            # A blank line is never taken for a hard wrap.
            yield lines[at - 1].end(), line.start(), "\n\n"
        was_row = is_row
        if is_moved or chart:
            is_moved = False
            yield *line.span(), ""
        elif has_tabs and not header and _heads(cells, table[at + 1]):
            # Of several rows of values, none can be said to be the name's.
            is_moved = not _heads(cells, table[at + 2])
            yield from _moved_up(text, cells, table[at + 1]) if is_moved else ()
        elif is_row and not header:
            fitting = columns if has_tabs or len(columns) == len(cells) else []
            yield from sorted(_row(text, cells, fitting), key=itemgetter(0, 1))


def _cells(line: re.Match[str]) -> list[_Cell]:
    pattern = _TAB_CELL if "\t" in line[0].strip() else _SPACED_CELL
    at = line.start()
    return [_Cell(at + c.start(1), at + c.end(1), c[1]) for c in pattern.finditer(line[0])]


def _column(text: str, cell: _Cell) -> _Column:
    header = _HEADER.fullmatch(cell.folded)
    if header is None:
        return _Column(None, "")
    first, last = header.span("unit")
    return _Column(
        _kinds().get(header["name"].strip("* ")), text[cell.start + first : cell.start + last]
    )


def _columns(text: str, cells: list[_Cell]) -> list[_Column]:
    """The columns that a header row names; none if the row is no header."""
    columns = [_column(text, cell) for cell in cells]
    return columns if {"name", "value"} <= {column.kind for column in columns} else []


def _chart_columns(text: str, cells: list[_Cell], below: list[_Cell]) -> list[_Column]:
    """The columns of a table that has a test in each column, such as a temperature chart."""
    if len(cells) != len(below) or any(_VALUE.match(cell.folded) for cell in cells):
        return []
    columns = []
    for cell in cells:
        name = cell.folded.partition("(")[0]
        term = builtin_lexicon().terms.get(name)
        is_measured = term and term.label in ("LAB_TEST", "VITAL_SIGN")
        measured = Moved.of(text, cell.start, cell.start + len(name)) if is_measured else None
        columns.append(_Column(None, _column(text, cell).unit, measured))
    filled = (
        c.measured and _NUMBER_FIRST.match(x.folded) for c, x in zip(columns, below, strict=True)
    )
    return columns if sum(map(bool, filled)) > 1 else []


def _heads(names: list[_Cell], values: list[_Cell]) -> bool:
    """Whether a row holds only names, and another the value of each, after at most a label."""
    labelled = bool(names) and _kinds().get(names[0].folded) == "name"
    return (
        len(names) == len(values) > 1 + labelled
        and all(cell.folded and not _VALUE.match(cell.folded) for cell in names)
        and all(_VALUE.match(cell.folded) for cell in values[labelled:])
    )


def _moved_up(text: str, names: list[_Cell], values: list[_Cell]) -> Iterator[Edit]:
    """Put each value behind the name above it."""
    unit = _column(text, values[0]).unit
    for name, value in zip(names, values, strict=True):
        if _VALUE.match(value.folded):
            yield name.end, name.end, ":" if _ANSWER.fullmatch(value.folded) else " "
            yield name.end, name.end, Moved.of(text, value.start, value.end)
            yield name.end, name.end, (unit if _NUMBER.fullmatch(value.folded) else "") + ","


def _row(text: str, cells: list[_Cell], columns: list[_Column]) -> Iterator[Edit]:
    for cell, answer in pairwise(cells):
        if cell.folded and _ANSWER.fullmatch(answer.folded):
            yield cell.end, answer.start, ":"
    yield from _values(text, list(zip(columns, cells, strict=False)))


def _values(text: str, row: list[tuple[_Column, _Cell]]) -> Iterator[Edit]:
    """Drop a row's number, put the unit behind its value, and bracket its range or pack size."""
    units = (at for at, (column, _) in enumerate(row) if column.kind == "unit")
    for at, (column, cell) in enumerate(row):
        if column.measured and _NUMBER_FIRST.match(cell.folded):
            yield cell.start, cell.start, column.measured
            yield cell.start, cell.start, " "
            yield cell.end, cell.end, (column.unit if _NUMBER.fullmatch(cell.folded) else "") + ","
        elif column.kind == "number" and cell.folded.isdigit():
            yield cell.start, cell.end, ""
        elif column.kind in _BRACKETED and cell.folded and not _ANSWER.fullmatch(cell.folded):
            yield cell.start, cell.start, _BRACKETED[column.kind]
            yield cell.end, cell.end, ")"
        elif column.kind == "value" and cell.folded in ("+", "-"):
            yield cell.start, cell.end, f"({cell.folded})"
        elif column.kind == "value":
            unit_at, number = next(units, None), _NUMBER.match(cell.folded)
            if number is None:
                continue
            end, unit = cell.start + number.end(), column.unit
            if unit_at is not None:
                first, last, _ = row[unit_at][1]
                unit = text[first:last]
            sign = "×" if _POWER.match(fold(unit)) else ""
            if unit_at == at + 1 and end == cell.end:
                yield end, first, sign
                continue
            yield end, end, sign + unit
            if unit_at is not None:
                yield first, last, ""

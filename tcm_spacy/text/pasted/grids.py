"""Make each row of a pasted table read as a line of its own: a name, its value and its unit."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from tcm_spacy.text.edits import Edit
from tcm_spacy.text.folding import fold
from tcm_spacy.text.tables import DATA, data_rows

_LINE = re.compile(r"[^\r\n]+")
_RULED_ROW = re.compile(r"^[ \t]*\|[^\r\n]*\|[^\r\n]*\|[ \t]*(?=\r?$)", re.MULTILINE)
_RULE = re.compile(r"[ \t|:]*-[ \t|:-]*")
_BAR = re.compile(r" *\| *")
_TAB_CELL = re.compile(r"(?:^|(?<=\t)) *([^\t]*?) *(?=\t|$)")
_SPACED_CELL = re.compile(r"(\S+)")
_HEADER = re.compile(r"(?P<name>[^(/]*)(?:[(/](?:单位:?)?(?P<unit>[^()]+)\)?)?")
_NUMBER = re.compile(r"[<>≤≥]?[0-9.]+(?:[-~/][0-9.]+)?(?=$| ?[↑↓hl*]$)")
_ANSWER = re.compile(r"[有无是否]|[阴阳]性|否认|未见")
_POWER = re.compile(r"10[\^~*e⁰¹²³⁴⁵⁶⁷⁸⁹]")


class _Cell(NamedTuple):
    start: int
    end: int
    folded: str


class _Column(NamedTuple):
    kind: str | None  # as in data/table_columns.tsv
    unit: str  # the g of 剂量(g)


@cache
def _kinds() -> dict[str, str]:
    rows = data_rows(DATA / "table_columns.tsv")
    return {header: kind for kind, headers in rows for header in headers.split()}


@cache
def _value_header() -> re.Pattern[str]:
    """What a table that is laid out with spaces must hold, to be known for one."""
    values = "|".join(header for header, kind in _kinds().items() if kind == "value")
    return re.compile(f" (?:{values})(?![^\\s(/])")


def ruled_rows(text: str) -> Iterator[Edit]:
    """Turn the bars of a Markdown table into tabs, and drop the rule under its header."""
    if "|" not in text:
        return
    for row in _RULED_ROW.finditer(text):
        if _RULE.fullmatch(row[0]):
            yield *row.span(), ""
        elif "\n" in text:
            first, *inner, last = _BAR.finditer(text, *row.span())
            yield *first.span(), ""
            yield from ((*bar.span(), "\t") for bar in inner)
            yield *last.span(), ""


def rows(text: str) -> Iterator[Edit]:
    """Edit the rows of tables whose cells are parted by tabs, or by spaces under a known header."""
    if "\t" not in text and "\n" not in text:
        return
    folded = fold(text)
    if "\t" not in text and not _value_header().search(folded):
        return
    lines = list(_LINE.finditer(folded))
    table = [_cells(line) for line in lines]
    columns: list[_Column] = []
    was_row = False
    for at, (line, cells) in enumerate(zip(lines, table, strict=True)):
        header = _columns(text, cells)
        columns = header or (columns if len(cells) > 1 else [])
        is_row = bool(columns) or "\t" in line[0].strip()
        if at and (is_row or was_row):
            # A blank line is never taken for a hard wrap.
            yield lines[at - 1].end(), line.start(), "\n\n"
        was_row = is_row
        if is_row and not header:
            below = table[at + 1] if at + 1 < len(table) else []
            yield from sorted(_row(text, cells, columns, below), key=lambda edit: edit[:2])


def _cells(line: re.Match[str]) -> list[_Cell]:
    pattern = _TAB_CELL if "\t" in line[0].strip() else _SPACED_CELL
    at = line.start()
    return [_Cell(at + c.start(1), at + c.end(1), c[1]) for c in pattern.finditer(line[0])]


def _columns(text: str, cells: list[_Cell]) -> list[_Column]:
    """The columns that a header row names; none if the row is no header."""
    columns = []
    for cell in cells:
        header = _HEADER.fullmatch(cell.folded)
        first, last = header.span("unit") if header else (0, 0)
        kind = _kinds().get(header["name"].strip("* ")) if header else None
        columns.append(_Column(kind, text[cell.start + first : cell.start + last]))
    return columns if {"name", "value"} <= {column.kind for column in columns} else []


def _row(
    text: str, cells: list[_Cell], columns: list[_Column], below: list[_Cell]
) -> Iterator[Edit]:
    if _are_answers(cells):
        yield cells[0].start, cells[-1].end, ""
    elif len(below) == len(cells) and _are_answers(below):
        for cell, answer in zip(cells, below, strict=True):
            yield cell.end, cell.end, f":{text[answer.start : answer.end]};"
    else:
        for cell, answer in pairwise(cells):
            if cell.folded and _ANSWER.fullmatch(answer.folded):
                yield cell.end, answer.start, ":"
        if len(columns) >= len(cells) and (
            len(columns) == len(cells) or "\t" in text[cells[0].end : cells[1].start]
        ):
            yield from _values(text, list(zip(columns, cells, strict=False)))


def _are_answers(cells: list[_Cell]) -> bool:
    """Whether a row holds only the yes or no to each question in the row above."""
    return len(cells) > 1 and all(_ANSWER.fullmatch(cell.folded) for cell in cells)


def _values(text: str, row: list[tuple[_Column, _Cell]]) -> Iterator[Edit]:
    """Drop a row's number, put the unit behind its value, and bracket its reference range."""
    units = (at for at, (column, _) in enumerate(row) if column.kind == "unit")
    for at, (column, cell) in enumerate(row):
        if column.kind == "number" and cell.folded.isdigit():
            yield cell.start, cell.end, ""
        elif column.kind == "range" and cell.folded:
            yield cell.start, cell.start, "(参考范围"
            yield cell.end, cell.end, ")"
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

"""Excel and WPS workbooks, with each cell as the spreadsheet shows it."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import python_calamine as calamine

from tcm_spacy.io.readers.cells import Uncalculated, as_typed
from tcm_spacy.io.readers.grid import grid_table
from tcm_spacy.io.readers.lines import Line, Merge, merged_lines
from tcm_spacy.io.readers.table import InputError, Table, chosen_sheets, readable
from tcm_spacy.io.readers.workbook_details import Details, in_pattern, sheet_details

_LINE_END = re.compile(r"\r+\n?")


def sheet_tables(path: Path, name: str, sheet: str | None, expected: Sequence[str]) -> list[Table]:
    """The named sheet, or every visible one that is not empty."""
    with _opened(path, name) as book:
        visible = {
            one.name: one.visible == calamine.SheetVisibleEnum.Visible
            for one in book.sheets_metadata
            if one.typ == calamine.SheetTypeEnum.WorkSheet
        }
        titles = chosen_sheets(visible, sheet, name)
        details = sheet_details(path, titles)
    tables = [
        grid_table(f"{name}[{title}]", partial(_lines, path, name, title, details[title]), expected)
        for title in titles
    ]
    return [table for table in tables if table.columns]


@contextmanager
def _opened(path: Path, name: str) -> Iterator[calamine.CalamineWorkbook]:
    # Given a file and not a name, calamine goes by the content and not by the suffix.
    with readable(name, "an Excel workbook"), path.open("rb") as file:
        try:
            with calamine.load_workbook(file) as book:
                yield book
        except calamine.CalamineError as error:
            if "Cell limit" not in str(error):
                raise
            raise InputError(
                f"{name} has a stray cell far from its table. Press Ctrl+End in Excel to find it."
            ) from None


def _lines(path: Path, name: str, title: str, details: Details) -> Iterator[Line]:
    with _opened(path, name) as book:
        sheet = book.get_sheet_by_name(title, load_merged_cells=True)
    merges = [Merge(left, top, bottom) for (top, left), (bottom, _) in sheet.merged_cell_ranges]
    with readable(name, "an Excel workbook"):
        yield from merged_lines(_rows(sheet, details), merges)


def _rows(sheet: calamine.CalamineSheet, details: Details) -> Iterator[list[Any]]:
    """Yield the rows from the cell A1 on, restoring the empty columns that calamine leaves out."""
    margin: list[Any] = [None] * (sheet.start[1] if sheet.start else 0)
    last_row = max(details, default=-1)
    rows: Iterator[list[Any]] = sheet.iter_rows(preserve_errors=True)
    for number in range(max(sheet.end[0] if sheet.end else -1, last_row) + 1):
        cells = margin + [_shown(value) for value in next(rows, [])]
        for column, detail in details.get(number, {}).items():
            cells += [None] * (column + 1 - len(cells))
            if isinstance(detail, Uncalculated):
                cells[column] = detail
            elif (digits := as_typed(cells[column])).isdecimal() and digits != cells[column]:
                cells[column] = in_pattern(int(digits), detail)
        yield cells


def _shown(value: Any) -> Any:
    if isinstance(value, str):
        return _LINE_END.sub("\n", value)
    return value.value if isinstance(value, calamine.CellError) else value

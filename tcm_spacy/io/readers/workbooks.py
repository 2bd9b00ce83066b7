"""Excel workbooks, with numbers shown as their format shows them: 00123."""

import re
import warnings
import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from io import StringIO
from pathlib import Path
from typing import Any

from tcm_spacy.io.readers.grid import Line, grid_table
from tcm_spacy.io.readers.table import InputError, Table

_PADDED = re.compile("0{2,}")
_LINE_END = re.compile(r"(?:\r|_x000D_)+\n?")

Sheets = list[tuple[str, bool, Callable[[], Iterator[Line]]]]  # title, visible, lines


def sheet_tables(path: Path, name: str, sheet: str | None, expected: Sequence[str]) -> list[Table]:
    """The named sheet, or every visible one that is not empty."""
    with _readable(name):
        sheets = _xlsx_sheets(path, name) if zipfile.is_zipfile(path) else _xls_sheets(path)
    chosen = [
        (title, lines)
        for title, visible, lines in sheets
        if (visible if sheet is None else title.strip().casefold() == sheet.strip().casefold())
    ]
    if sheet is not None and not chosen:
        titles = ", ".join(title for title, *_ in sheets)
        raise InputError(f"{name} has no sheet {sheet!r}. Its sheets are: {titles}.")
    tables = [grid_table(f"{name}[{title}]", lines, expected) for title, lines in chosen]
    return [table for table in tables if table.columns]


@contextmanager
def _readable(name: str) -> Iterator[None]:
    try:
        yield
    except OSError:
        raise
    except Exception as error:  # the XML, zip and BIFF parsers each have their own
        raise InputError(
            f"{name} is damaged, has a password, or is not an Excel workbook (some systems name "
            "a web page .xls). Open it in Excel and save it as .xlsx."
        ) from error


def _xlsx_sheets(path: Path, name: str) -> Sheets:
    from openpyxl import load_workbook

    @contextmanager
    def opened() -> Iterator[Any]:
        with path.open("rb") as file:
            with warnings.catch_warnings(action="ignore"):  # about styles, which we do not read
                book = load_workbook(file, read_only=True, data_only=True)
            yield book

    def lines(title: str) -> Iterator[Line]:
        with _readable(name), opened() as book:
            sheet = book[title]
            sheet.reset_dimensions()  # some exporters state too few rows
            for number, row in enumerate(sheet.iter_rows(), 1):
                yield Line(number, [_shown(cell.value, cell.number_format) for cell in row])

    with opened() as book:
        return [
            (sheet.title, sheet.sheet_state == "visible", partial(lines, sheet.title))
            for sheet in book.worksheets
        ]


def _xls_sheets(path: Path) -> Sheets:
    import xlrd

    book = xlrd.open_workbook(path, formatting_info=True, logfile=StringIO())

    def value(cell: Any) -> Any:
        if cell.ctype == xlrd.XL_CELL_DATE:
            return xlrd.xldate_as_datetime(cell.value, book.datemode)
        if cell.ctype == xlrd.XL_CELL_ERROR:
            return xlrd.error_text_from_code[cell.value]
        style = book.format_map.get(book.xf_list[cell.xf_index].format_key)
        return _shown(cell.value, style and style.format_str)

    def lines(sheet: Any) -> Iterator[Line]:
        for number, row in enumerate(sheet.get_rows(), 1):
            yield Line(number, [value(cell) for cell in row])

    return [(sheet.name, not sheet.visibility, partial(lines, sheet)) for sheet in book.sheets()]


def _shown(value: Any, number_format: str | None) -> Any:
    if isinstance(value, str):
        return _LINE_END.sub("\n", value)
    if isinstance(value, int | float) and number_format and _PADDED.fullmatch(number_format):
        return f"{value:0{len(number_format)}.0f}"
    return value

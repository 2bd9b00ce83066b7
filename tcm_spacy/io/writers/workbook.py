"""An Excel workbook with one sheet a table. What exceeds Excel's limits moves, and is not cut."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa
from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError, InvalidWorksheetName
from xlsxwriter.utility import xl_rowcol_to_cell

from tcm_spacy.io.readers import InputError
from tcm_spacy.io.tables import Rows
from tcm_spacy.io.writers.tables import CELL_LENGTH, SHEET_ROWS

SHEET_COLUMNS = 16_384
_PIECE = CELL_LENGTH // 2  # Excel counts a rare character as two
_LONG_TEXTS = pa.schema(
    {"sheet": pa.string(), "cell": pa.string(), "part": pa.int64(), "text": pa.string()}
)
_WIDE = {"text": 24, "context": 50, "reason": 24, "rule": 40, "evidence": 30}


@dataclass
class _Sheet:
    cells: Any
    number: int  # among the sheets of its table
    row: int = 0


class WorkbookSink:
    def __init__(self, path: Path) -> None:
        options = {"constant_memory": True, "tmpdir": str(path.parent), "use_zip64": True}
        self._book = Workbook(path, options)
        self._bold = self._book.add_format({"bold": True})
        self._sheets: dict[str, _Sheet] = {}
        self._notes: dict[str, None] = {}

    def append(self, table: str, schema: pa.Schema, rows: Rows) -> None:
        if len(schema) > SHEET_COLUMNS:
            self._append_in_strips(table, schema, rows)
            return
        sheet = self._sheets.get(table) or self._open(table, schema, 1)
        for row in rows:
            if sheet.row + 1 == SHEET_ROWS:
                sheet = self._open(table, schema, sheet.number + 1)
                self._notes[f"{table} is too long for a sheet, and goes on in {table}_2."] = None
            sheet.row += 1
            for column, value in enumerate(row):
                if isinstance(value, str):
                    self._write_text(sheet, column, value)
                elif isinstance(value, bool):
                    sheet.cells.write_boolean(sheet.row, column, value)
                elif value is not None:
                    sheet.cells.write_number(sheet.row, column, value)

    def _append_in_strips(self, table: str, schema: pa.Schema, rows: Rows) -> None:
        """Spread a table that is too wide over several sheets, each with the record and id."""
        self._notes[f"{table} is too wide for a sheet: see {table}-1, {table}-2..."] = None
        fields, width = list(schema), SHEET_COLUMNS - 2
        for number, start in enumerate(range(2, len(fields), width), 1):
            strip = pa.schema(fields[:2] + fields[start : start + width])
            self.append(
                f"{table}-{number}", strip, [r[:2] + r[start : start + width] for r in rows]
            )

    def _open(self, table: str, schema: pa.Schema, number: int) -> _Sheet:
        title = table if number == 1 else f"{table}_{number}"
        try:
            cells = self._book.add_worksheet(title)
        except InvalidWorksheetName:
            raise InputError(f"Excel allows no sheet named {title!r}. Rename that table.") from None
        cells.freeze_panes(1, 0)
        for column, name in enumerate(schema.names):
            cells.write_string(0, column, name, self._bold)
            cells.set_column(column, column, _WIDE.get(name, 11))
        self._sheets[table] = _Sheet(cells, number)
        return self._sheets[table]

    def _write_text(self, sheet: _Sheet, column: int, text: str) -> None:
        if len(text) > _PIECE and len(text.encode("utf-16-le")) // 2 > CELL_LENGTH:
            place = [sheet.cells.name, xl_rowcol_to_cell(sheet.row, column)]
            starts = enumerate(range(0, len(text), _PIECE), 1)
            pieces = [[*place, part, text[at : at + _PIECE]] for part, at in starts]
            self.append("long_texts", _LONG_TEXTS, pieces)
            self._notes["Texts too long for a cell are in the sheet long_texts."] = None
            text = f"【共 {len(text):,} 字，全文见工作表 long_texts】{text[:200]}…"
        if text.startswith("<r>") and text.endswith("</r>"):
            # XlsxWriter would take it for its own markup.
            sheet.cells.write_rich_string(sheet.row, column, text[0], text[1], text[2:])
        else:
            sheet.cells.write_string(sheet.row, column, text)

    def finish(self) -> list[str]:
        try:
            self._book.close()
        except FileCreateError as error:
            raise error.args[0] from None
        return list(self._notes)

    def close(self) -> None:
        for sheet in self._book.worksheets():
            sheet.row_data_fh.close()

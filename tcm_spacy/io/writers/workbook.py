"""An Excel workbook with one sheet a table. What exceeds Excel's limits moves, and is not cut."""

import re
from pathlib import Path
from typing import Any

import pyarrow as pa

from tcm_spacy.io.readers import InputError
from tcm_spacy.io.tables import Rows
from tcm_spacy.io.writers.tables import CELL_LENGTH, SHEET_ROWS
from tcm_spacy.io.writers.xlsx import Sheet, column_letters, save_workbook

_TITLE = re.compile(r"[^][:*?/\\]{1,31}")
SHEET_COLUMNS = 16_384
_PIECE = CELL_LENGTH // 2  # Excel counts a rare character as two
_LONG_TEXTS = pa.schema(
    {"sheet": pa.string(), "cell": pa.string(), "part": pa.int64(), "text": pa.string()}
)
_WIDE = {"text": 24, "context": 50, "reason": 24, "rule": 40, "evidence": 30}


class WorkbookSink:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._all: list[Sheet] = []
        self._sheets: dict[str, list[Sheet]] = {}  # by table
        self._notes: dict[str, None] = {}

    def append(self, table: str, schema: pa.Schema, rows: Rows) -> None:
        if len(schema) > SHEET_COLUMNS:
            self._append_in_strips(table, schema, rows)
            return
        sheet = self._sheets[table][-1] if table in self._sheets else self._open(table, schema)
        texts = [at for at, kind in enumerate(schema.types) if kind == pa.string()]
        while rows:
            if sheet.rows == SHEET_ROWS:
                sheet = self._open(table, schema)
                self._notes[f"{table} is too long for a sheet, and goes on in {table}_2."] = None
            room = SHEET_ROWS - sheet.rows
            sheet.append(self._fitted(sheet, row, texts) for row in rows[:room])
            rows = rows[room:]

    def _append_in_strips(self, table: str, schema: pa.Schema, rows: Rows) -> None:
        """Each strip of columns keeps the record number and the id."""
        self._notes[f"{table} is too wide for a sheet: see {table}-1, {table}-2..."] = None
        fields, width = list(schema), SHEET_COLUMNS - 2
        for number, start in enumerate(range(2, len(fields), width), 1):
            strip = pa.schema(fields[:2] + fields[start : start + width])
            self.append(
                f"{table}-{number}", strip, [r[:2] + r[start : start + width] for r in rows]
            )

    def _open(self, table: str, schema: pa.Schema) -> Sheet:
        earlier = self._sheets.setdefault(table, [])
        title = f"{table}_{len(earlier) + 1}" if earlier else table
        if not _TITLE.fullmatch(title):
            raise InputError(f"Excel allows no sheet named {title!r}. Rename that table.")
        widths = [_WIDE.get(name, 11) for name in schema.names]
        earlier.append(Sheet(title, schema.names, widths, self._path.parent))
        self._all.append(earlier[-1])
        return earlier[-1]

    def _fitted(self, sheet: Sheet, row: list[Any], texts: list[int]) -> list[Any]:
        """The sheet's next row, with any text that is too long for a cell moved elsewhere."""
        for column in texts:
            text = row[column]
            if text and len(text) > _PIECE and len(text.encode("utf-16-le")) // 2 > CELL_LENGTH:
                place = [sheet.title, f"{column_letters(column)}{sheet.rows + 1}"]
                starts = enumerate(range(0, len(text), _PIECE), 1)
                pieces = [[*place, part, text[at : at + _PIECE]] for part, at in starts]
                self.append("long_texts", _LONG_TEXTS, pieces)
                self._notes["Texts too long for a cell are in the sheet long_texts."] = None
                row = row.copy()  # other writers share it
                row[column] = f"【共 {len(text):,} 字，全文见工作表 long_texts】{text[:200]}…"
        return row

    def finish(self) -> list[str]:
        save_workbook(self._path, self._all)
        return list(self._notes)

    def close(self) -> None:
        for sheet in self._all:
            sheet.close()

"""The least that Excel needs of an .xlsx file: sheets of text, numbers and truth values.

A row is formatted as one string, several times faster than a library that takes cell by cell.
"""

import math
import re
import shutil
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from html import escape
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any
from zipfile import ZIP64_LIMIT, ZIP_DEFLATED, ZipFile

_ROOT = "http://schemas.openxmlformats.org"
_MAIN = f'xmlns="{_ROOT}/spreadsheetml/2006/main"'
_RELATION = f"{_ROOT}/officeDocument/2006/relationships"
_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml"
_XML = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
# Excel writes a character that XML forbids as _x000B_, and so must escape text of that form.
_FORBIDDEN = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_FONT = '<sz val="11"/><name val="Calibri"/>'
_STYLES = (  # the style 1 is bold
    f'<styleSheet {_MAIN}><fonts count="2"><font>{_FONT}</font><font><b/>{_FONT}</font></fonts>'
    '<fills count="2"><fill><patternFill patternType="none"/></fill>'
    '<fill><patternFill patternType="gray125"/></fill></fills>'
    '<borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>'
    '<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>'
    '<cellXfs count="2"><xf numFmtId="0" fontId="0" fillId="0" borderId="0" xfId="0"/>'
    '<xf numFmtId="0" fontId="1" fillId="0" borderId="0" xfId="0" applyFont="1"/></cellXfs>'
    '<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles>'
    "</styleSheet>"
)
_FROZEN_HEADER = (
    '<sheetViews><sheetView workbookViewId="0">'
    '<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/>'
    "</sheetView></sheetViews>"
)


@cache
def column_letters(column: int) -> str:
    """A for 0, and AA for 26."""
    before, last = divmod(column, 26)
    return (column_letters(before - 1) if before else "") + chr(ord("A") + last)


def _content(value: Any) -> str:
    """What follows a cell's name in its opening tag, to the end of the cell."""
    if isinstance(value, str):
        text = _FORBIDDEN.sub(lambda found: f"_x{ord(found[0]):04X}_", escape(value, quote=False))
        return f' t="inlineStr"><is><t xml:space="preserve">{text}</t></is></c>'
    if isinstance(value, bool):
        return f' t="b"><v>{value:d}</v></c>'
    return f"><v>{value}</v></c>" if math.isfinite(value) else _content(str(value))


class Sheet:
    """Its rows wait in a temporary file in `folder`. The header is bold and stays in view."""

    def __init__(
        self, title: str, names: Sequence[str], widths: Sequence[int], folder: Path
    ) -> None:
        self.title = title
        self.rows = 0
        self._widths = widths
        self._openings = [f'<c r="{column_letters(column)}' for column in range(len(names))]
        self._file = TemporaryFile(dir=folder)  # noqa: SIM115
        self.append([names], style=' s="1"')

    def append(self, rows: Iterable[Sequence[Any]], *, style: str = "") -> None:
        content = lru_cache(maxsize=None, typed=True)(_content)  # most values recur
        for row in rows:
            self.rows += 1
            number = f'{self.rows}"{style}'
            cells = [
                opening + number + content(value)
                for opening, value in zip(self._openings, row, strict=True)
                if value is not None
            ]
            self._file.write(f'<row r="{self.rows}">{"".join(cells)}</row>'.encode())

    def save(self, archive: ZipFile, part: str) -> None:
        last = f"{column_letters(len(self._widths) - 1)}{self.rows}"
        columns = "".join(
            f'<col min="{at}" max="{at}" width="{width}" customWidth="1"/>'
            for at, width in enumerate(self._widths, 1)
        )
        top = f'{_XML}<worksheet {_MAIN}><dimension ref="A1:{last}"/>{_FROZEN_HEADER}'
        with archive.open(part, "w", force_zip64=self._file.tell() > ZIP64_LIMIT * 0.9) as file:
            file.write(f"{top}<cols>{columns}</cols><sheetData>".encode())
            self._file.seek(0)
            shutil.copyfileobj(self._file, file)
            file.write(b"</sheetData></worksheet>")

    def close(self) -> None:
        self._file.close()


def save_workbook(path: Path, sheets: Sequence[Sheet]) -> None:
    parts = [("worksheet", f"worksheets/sheet{n}.xml") for n in range(1, len(sheets) + 1)]
    parts.append(("styles", "styles.xml"))
    types = "".join(
        f'<Override PartName="/xl/{part}" ContentType="{_TYPE}.{kind}+xml"/>'
        for kind, part in [("sheet.main", "workbook.xml"), *parts]
    )
    titles = "".join(
        f'<sheet name="{escape(sheet.title)}" sheetId="{n}" r:id="rId{n}"/>'
        for n, sheet in enumerate(sheets, 1)
    )
    files = {
        "[Content_Types].xml": f'<Types xmlns="{_ROOT}/package/2006/content-types">'
        '<Default Extension="rels" '
        'ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
        f'<Default Extension="xml" ContentType="application/xml"/>{types}</Types>',
        "_rels/.rels": _relations([("officeDocument", "xl/workbook.xml")]),
        "xl/workbook.xml": f'<workbook {_MAIN} xmlns:r="{_RELATION}">'
        f"<bookViews><workbookView/></bookViews><sheets>{titles}</sheets></workbook>",
        "xl/_rels/workbook.xml.rels": _relations(parts),
        "xl/styles.xml": _STYLES,
    }
    with ZipFile(path, "w", ZIP_DEFLATED, compresslevel=2) as archive:
        for name, content in files.items():
            archive.writestr(name, _XML + content)
        for sheet, (_, part) in zip(sheets, parts, strict=False):
            sheet.save(archive, f"xl/{part}")


def _relations(parts: Sequence[tuple[str, str]]) -> str:
    listed = "".join(
        f'<Relationship Id="rId{n}" Type="{_RELATION}/{kind}" Target="{part}"/>'
        for n, (kind, part) in enumerate(parts, 1)
    )
    return f'<Relationships xmlns="{_ROOT}/package/2006/relationships">{listed}</Relationships>'

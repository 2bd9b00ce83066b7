"""The two things about a cell that calamine does not tell.

A number in the format "ZY"00000 shows as ZY00123, and a formula may have no saved result.
"""

import re
import zipfile
from collections import defaultdict
from collections.abc import Sequence
from io import StringIO
from pathlib import Path
from xml.etree import ElementTree

from tcm_spacy.io.readers.cells import Uncalculated

# By row and column, from 0: the pattern that a whole number is shown in, or a formula's mark.
Details = dict[int, dict[int, str | Uncalculated]]

OLE = b"\xd0\xcf\x11\xe0"  # how the binary files of Office 97 to 2003 begin
_DIGIT = "\0"  # in a pattern
_FORMAT_PART = re.compile(r'"([^"]*)"|\\(.)|(-)|(0)|_.')
_FORMULA = re.compile(rb"<(?:\w+:)?f[ >]")


def sheet_details(path: Path, titles: Sequence[str]) -> dict[str, Details]:
    """The details of the sheets with these titles."""
    details: dict[str, Details] = {title: defaultdict(dict) for title in titles}
    with path.open("rb") as file:
        is_xls = file.read(len(OLE)) == OLE
    if is_xls:
        _read_xls(path, details)
    else:
        with zipfile.ZipFile(path) as archive:
            if "xl/workbook.xml" in archive.namelist():
                _read_xlsx(archive, details)
    return details


def _read_xls(path: Path, details: dict[str, Details]) -> None:
    import xlrd

    # Exporters write files that Excel and calamine accept, and that xlrd calls corrupt.
    lenient = {"ignore_workbook_corruption": True, "logfile": StringIO()}
    with xlrd.open_workbook(path, formatting_info=True, on_demand=True, **lenient) as book:
        codes = {key: style.format_str for key, style in book.format_map.items()}
        patterns = _patterns([codes.get(style.format_key) for style in book.xf_list])
        for title in details if patterns else ():
            for row, cells in enumerate(book.sheet_by_name(title).get_rows()):
                for column, cell in enumerate(cells):
                    if cell.xf_index in patterns:
                        details[title][row][column] = patterns[cell.xf_index]


def _patterns(codes: Sequence[str | None]) -> dict[int, str]:
    """The pattern of each style that only adds zeros or fixed text to a whole number."""
    patterns = {}
    for style, code in enumerate(codes):
        if code and not _FORMAT_PART.sub("", code):
            parts = _FORMAT_PART.findall(code)
            pattern = "".join(_DIGIT if zero else "".join(text) for *text, zero in parts)
            if _DIGIT in pattern and len(pattern) > 1:
                patterns[style] = pattern
    return patterns


def in_pattern(number: int, pattern: str) -> str:
    """The number as Excel shows it. The first place takes any digits that are left over."""
    before, *afters = pattern.split(_DIGIT)
    digits = str(number).zfill(len(afters))
    extra = len(digits) - len(afters)
    return before + digits[:extra] + "".join(map(str.__add__, digits[extra:], afters))


def _read_xlsx(archive: zipfile.ZipFile, details: dict[str, Details]) -> None:
    def find(part: str, query: str) -> list[ElementTree.Element]:
        is_there = part in archive.namelist()
        return ElementTree.fromstring(archive.read(part)).findall(query) if is_there else []

    formats = find("xl/styles.xml", "{*}numFmts/*")
    codes = {one.get("numFmtId"): one.get("formatCode") for one in formats}
    patterns = _patterns(
        [codes.get(x.get("numFmtId")) for x in find("xl/styles.xml", "{*}cellXfs/*")]
    )
    # A program that does not calculate asks Excel to, and may write 0 for each result.
    zero_is_unknown = bool(find("xl/workbook.xml", "{*}calcPr[@fullCalcOnLoad='1']"))
    targets = {x.get("Id"): x.get("Target", "") for x in find("xl/_rels/workbook.xml.rels", "*")}
    for sheet in find("xl/workbook.xml", "{*}sheets/*"):
        target = next(targets[value] for key, value in sheet.items() if key.endswith("}id"))
        part = target[1:] if target.startswith("/") else f"xl/{target}"
        if (title := sheet.get("name")) in details and (patterns or _has_formulas(archive, part)):
            _read_sheet(archive, part, patterns, zero_is_unknown, details[title])


def _has_formulas(archive: zipfile.ZipFile, part: str) -> bool:
    with archive.open(part) as file:
        block = b""
        while more := file.read(1 << 20):
            block = block[-16:] + more
            if _FORMULA.search(block):
                return True
    return False


def _column_of(cell_name: str) -> int:
    """0 for A7, and 26 for AA7."""
    number = 0
    for letter in filter(str.isalpha, cell_name):
        number = 26 * number + ord(letter) - ord("A") + 1
    return number - 1


def _read_sheet(
    archive: zipfile.ZipFile,
    part: str,
    patterns: dict[int, str],
    zero_is_unknown: bool,
    into: Details,
) -> None:
    row = -1
    with archive.open(part) as file:
        for _, element in ElementTree.iterparse(file):
            if not element.tag.endswith("}row"):
                continue
            row, column = int(element.get("r", row + 2)) - 1, -1
            for cell in element:
                column = _column_of(name) if (name := cell.get("r")) else column + 1
                value = cell.findtext("{*}v")
                is_missing = value is None or (not value and cell.get("t") != "str")
                is_missing |= zero_is_unknown and value == "0"
                if is_missing and cell.find("{*}f") is not None:
                    into[row][column] = Uncalculated()
                elif value and (pattern := patterns.get(int(cell.get("s", 0)))):
                    into[row][column] = pattern
            element.clear()

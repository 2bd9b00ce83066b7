"""Open a file by its format, which its first bytes tell more reliably than its name."""

import re
import zipfile
from collections.abc import Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from xml.etree import ElementTree

from tcm_spacy.io.readers.decoding import TextFile, text_file
from tcm_spacy.io.readers.delimited import delimited_table, find_layout
from tcm_spacy.io.readers.documents import Block, ReadBlocks, document_parts
from tcm_spacy.io.readers.keyed import json_table, parquet_table
from tcm_spacy.io.readers.markup import html_blocks, mhtml_blocks, xml_sheets
from tcm_spacy.io.readers.rtf import rtf_blocks
from tcm_spacy.io.readers.table import InputError, RunningText, Table, readable
from tcm_spacy.io.readers.word import docx_blocks, xml_blocks
from tcm_spacy.io.readers.word_97 import doc_blocks
from tcm_spacy.io.readers.workbook_details import OLE
from tcm_spacy.io.readers.workbooks import sheet_tables

# The files that are read from a folder.
FORMATS: dict[str, str | None] = {
    **dict.fromkeys([".csv", ".tsv"], "csv"),
    **dict.fromkeys([".jsonl", ".ndjson", ".json"], "jsonl"),
    **dict.fromkeys([".xlsx", ".xlsm", ".xlsb", ".xls", ".et"], "excel"),
    **dict.fromkeys([".docx", ".docm", ".doc", ".wps", ".rtf"], "word"),
    ".parquet": "parquet",
    ".txt": None,  # Excel saves tables under this name too
    "": None,
}
# These are read only when named, since a folder may also hold a report of ours.
_PAGES = dict.fromkeys([".html", ".htm", ".mht", ".mhtml", ".xml"], "word")
_ZIP = b"PK\3\4"
_HTML = re.compile(r"(?i)<(?:!doctype html|html|head|meta|body|table|div|p)[\s>]")
# Perhaps under a title, but not within a cell of delimited text.
_HTML_TABLE = re.compile(r"(?is)[^\t\n,<]{0,80}<(?=.*<t[dh][\s>])")

Part = Table | RunningText


def open_file(
    path: Path,
    name: str,
    *,
    format: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    expected: Sequence[str] = (),
) -> Sequence[Part]:
    """The tables in a file, and its running text."""
    if not path.is_file():
        raise InputError(f"There is no file {name}.")
    formats = FORMATS | _PAGES
    if format is None and path.suffix.lower() not in formats:
        raise InputError(
            f"{name} is not one of {' '.join(FORMATS).strip()}. Save it as one, "
            "or say what it is with --format."
        )
    format = format or formats[path.suffix.lower()]
    if format == "parquet":
        return [parquet_table(path, name)]
    with path.open("rb") as binary:
        start = binary.read(16)

    def document(read: ReadBlocks) -> Sequence[Part]:
        checked = partial(_checked_blocks, read, name)
        return document_parts(name, checked, expected, is_sheet=format == "excel")

    if start.startswith((_ZIP, OLE)):
        with readable(name, "a Word or Excel file"):
            read = _word_reader(path, start)
        return document(read) if read else sheet_tables(path, name, sheet, expected)
    if start.startswith(b"{\\rtf"):
        return document(partial(rtf_blocks, path))
    if start.lower().startswith(b"mime-version"):
        return document(partial(mhtml_blocks, path))
    if start.startswith(b"%PDF"):
        raise InputError(f"{name} is a PDF file. Save its text as .txt or .docx.")
    file = text_file(path, name, encoding)
    opening = "".join(islice(file.lines(), 50)).lstrip()
    if format in ("excel", "csv") and _HTML_TABLE.match(opening):
        format, opening = "excel", opening[opening.index("<") :]
    if format in ("excel", "word"):
        if "urn:schemas-microsoft-com:office:spreadsheet" in opening and "Workbook " in opening:
            return xml_sheets(_xml(file), name, sheet, expected)
        if "wordDocument " in opening or "<pkg:package" in opening:
            return document(lambda: xml_blocks(_xml(file)))
        if opening.startswith("<"):
            if not _HTML.search(opening) or "<frameset" in _whole(file):
                raise InputError(f"{name} holds no records itself. Save it as .xlsx or .docx.")
            return document(lambda: html_blocks(_whole(file)))
        format = "csv" if format == "excel" else None
    format = format or _format_of_text(file, expected)
    if format == "text":
        return [RunningText(name, file.lines)]
    return [json_table(file) if format == "jsonl" else delimited_table(file, expected)]


def _word_reader(path: Path, start: bytes) -> ReadBlocks | None:
    if start.startswith(_ZIP):
        with zipfile.ZipFile(path) as archive:
            is_word = any(part.startswith("word/") for part in archive.namelist())
        return partial(docx_blocks, path) if is_word else None
    from olefile import OleFileIO

    with OleFileIO(path) as file:
        return partial(doc_blocks, path) if file.exists("WordDocument") else None


def _checked_blocks(read: ReadBlocks, name: str) -> list[Block]:
    with readable(name, "a Word file"):
        return read()


def _whole(file: TextFile) -> str:
    return "".join(file.lines())


def _xml(file: TextFile) -> ElementTree.Element:
    with readable(file.name, "a Word or Excel file"):
        return ElementTree.fromstring(_whole(file).lstrip())


def _format_of_text(file: TextFile, expected: Sequence[str]) -> str:
    if "".join(islice(file.lines(), 5)).lstrip().startswith(('{"', '[{"')):
        return "jsonl"
    separator, header = find_layout(file, expected)
    if header is None:
        return "text"
    # A record may well have a line "主诉<tab>咳嗽", so one usual name does not make a table.
    return "csv" if header.asked or (header.known > 1 and separator in "\t,;") else "text"


def read_table(
    path: str | Path,
    *,
    encoding: str | None = None,
    sheet: str | None = None,
    expected: Sequence[str] = (),
) -> Table:
    """The one table in a file. Column names that are `expected` help to find its header."""
    format = "csv" if FORMATS.get(Path(path).suffix.lower(), "") is None else None
    open_as = partial(open_file, Path(path), str(path), encoding=encoding, sheet=sheet)
    parts = open_as(expected=expected)
    if format and isinstance(next(iter(parts), None), RunningText):
        parts = open_as(expected=expected, format=format)
    tables = [part for part in parts if isinstance(part, Table)]
    if not tables:
        raise InputError(f"{path} is empty, or holds no table.")
    if len(tables) > 1:
        names = ", ".join(table.name for table in tables)
        raise InputError(f"{path} has several sheets: {names}. Choose one with --sheet.")
    return tables[0]

"""Open a file by its format."""

from collections.abc import Sequence
from itertools import islice
from pathlib import Path

from tcm_spacy.io.readers.decoding import TextFile, text_file
from tcm_spacy.io.readers.delimited import delimited_table, find_layout
from tcm_spacy.io.readers.keyed import json_table, parquet_table
from tcm_spacy.io.readers.table import InputError, Table
from tcm_spacy.io.readers.workbooks import sheet_tables

FORMATS = {
    ".csv": "csv",
    ".tsv": "csv",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "jsonl",
    ".xlsx": "excel",
    ".xlsm": "excel",
    ".xls": "excel",
    ".parquet": "parquet",
    ".txt": None,  # Excel saves tables under this name too
    "": None,
}


def open_file(
    path: Path,
    name: str,
    *,
    format: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    expected: Sequence[str] = (),
) -> list[Table] | TextFile:
    """The tables in a file, or the file itself if it is running text."""
    if not path.is_file():
        raise InputError(f"There is no file {name}.")
    if format is None and path.suffix.lower() not in FORMATS:
        raise InputError(
            f"{name} is not one of {' '.join(FORMATS).strip()}. Save it as one, "
            "or say what it is with --format."
        )
    format = format or FORMATS[path.suffix.lower()]
    if format == "excel":
        return sheet_tables(path, name, sheet, expected)
    if format == "parquet":
        return [parquet_table(path, name)]
    file = text_file(path, name, encoding)
    format = format or _format_of_text(file, expected)
    if format == "text":
        return file
    return [json_table(file) if format == "jsonl" else delimited_table(file, expected)]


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
    opened = open_file(Path(path), str(path), encoding=encoding, sheet=sheet, expected=expected)
    tables = [delimited_table(opened, expected)] if isinstance(opened, TextFile) else opened
    if not tables:
        raise InputError(f"{path} is empty.")
    if len(tables) > 1:
        names = ", ".join(table.name for table in tables)
        raise InputError(f"{path} has several sheets: {names}. Choose one with --sheet.")
    return tables[0]

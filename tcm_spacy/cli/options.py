"""The options that several commands have. Each is the annotation of a command's parameter."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer


class FormatName(StrEnum):
    csv = "csv"
    tsv = "tsv"
    jsonl = "jsonl"
    excel = "excel"
    word = "word"
    parquet = "parquet"
    text = "text"


class SplitName(StrEnum):
    lines = "lines"
    paragraphs = "paragraphs"
    cases = "cases"


def option(panel: str, help: str, *names: str, **settings: Any) -> Any:
    """An option that `--help` lists under the heading `panel`."""
    return typer.Option(*names, help=help, rich_help_panel=panel, **settings)


def inputs_argument(help: str) -> Any:
    return typer.Argument(metavar="INPUT...", help=help)


def output_option(help: str, metavar: str = "OUT") -> Any:
    return option("Output", help, "--output", "-o", metavar=metavar)


TextColumns = Annotated[
    list[str] | None, option("Input", "The column of text. Repeat for the sections of one record.")
]
IdColumn = Annotated[
    str | None, option("Input", "The column of ids. Rows with one id are one patient's.")
]
Sheet = Annotated[str | None, option("Input", "Read only this sheet.")]
Encoding = Annotated[str | None, option("Input", "For text not in UTF-8, GBK, Big5 or UTF-16.")]
Format = Annotated[FormatName | None, option("Input", "What the input is, if its name misleads.")]
Split = Annotated[
    SplitName | None, option("Input", "Cut text files into records. Otherwise a file is one.")
]
SplitAt = Annotated[
    str | None, option("Input", "Begin a record at each line that starts so.", metavar="REGEX")
]
MaxLength = Annotated[int, option("Input", "A record of more characters is a bad row.", min=1)]

Overwrite = Annotated[bool, option("Output", "Replace outputs that exist.", "--overwrite")]
ReportRecords = Annotated[
    int, option("Output", "Above this number, the report holds a sample.", min=0)
]

Model = Annotated[str, option("Run", "A pipeline's name or folder.")]
Terms = Annotated[Path | None, option("Run", "A file of your own terms to add.")]
Codes = Annotated[
    list[str] | None,
    option("Run", "Your own table of codes and names. Repeat for more.", metavar="NAME=FILE"),
]
Weights = Annotated[
    str | None, option("Run", "How 两 and 钱 become grams: pharmacy (1 钱 is 3 g), market, qing…")
]
Processes = Annotated[
    int | None, option("Run", "Worker processes. By default, a large input gets every core.", min=1)
]
Timeout = Annotated[
    float, option("Run", "Seconds allowed for each 100,000 characters of a record.", min=1)
]
Quiet = Annotated[bool, option("Run", "Print only faults.", "--quiet", "-q")]

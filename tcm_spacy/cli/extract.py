"""`tcm-spacy extract`."""

import os
import re
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated, Any

import typer

from tcm_spacy.cli.status import BAD_ROWS, INTERRUPTED, stop
from tcm_spacy.core.tables import DECLARED
from tcm_spacy.io import defaults
from tcm_spacy.io.readers import InputError, ReadOptions, RecordSource
from tcm_spacy.io.readers.records import MAX_LENGTH

if TYPE_CHECKING:
    from tcm_spacy.io.tables import Batch

_MOST_LINES = 10  # of one kind on the terminal


class Format(StrEnum):
    csv = "csv"
    tsv = "tsv"
    jsonl = "jsonl"
    excel = "excel"
    word = "word"
    parquet = "parquet"
    text = "text"


class Split(StrEnum):
    lines = "lines"
    paragraphs = "paragraphs"
    cases = "cases"


class TableFormat(StrEnum):
    csv = "csv"
    parquet = "parquet"


class MatrixBy(StrEnum):
    record = "record"
    visit = "visit"


def _option(panel: str, help: str, *names: str, **settings: Any) -> Any:
    return typer.Option(*names, help=help, rich_help_panel=panel, **settings)


def command(
    inputs: Annotated[
        list[Path],
        typer.Argument(
            metavar="INPUT...",
            help="Excel, Word, CSV, TSV, JSONL, Parquet or text files, folders of them, "
            "or - for standard input.",
        ),
    ],
    output: Annotated[
        list[Path],
        _option(
            "Output",
            "A folder for one CSV a table, or a file ending in .xlsx, .html (the report), .jsonl, "
            ".parquet, .csv or .spacy, or - for JSONL on standard output. Repeat for several.",
            "--output",
            "-o",
            metavar="OUT",
        ),
    ],
    text_column: Annotated[
        list[str] | None,
        _option("Input", "The column of text. Repeat for the sections of one record."),
    ] = None,
    id_column: Annotated[str | None, _option("Input", "The column of record ids.")] = None,
    sheet: Annotated[str | None, _option("Input", "Read only this sheet.")] = None,
    encoding: Annotated[
        str | None, _option("Input", "For text that is not UTF-8, GBK, Big5 or UTF-16.")
    ] = None,
    format: Annotated[
        Format | None, _option("Input", "What the input is, where its name does not say.")
    ] = None,
    split: Annotated[
        Split | None, _option("Input", "Cut text files into records. Otherwise a file is one.")
    ] = None,
    split_at: Annotated[
        str | None,
        _option("Input", "Begin a record at each line that starts so.", metavar="REGEX"),
    ] = None,
    max_length: Annotated[
        int, _option("Input", "A record of more characters is a bad row.", min=1)
    ] = MAX_LENGTH,
    overwrite: Annotated[
        bool, _option("Output", "Replace outputs that exist.", "--overwrite")
    ] = False,
    no_text: Annotated[
        bool,
        _option(
            "Handing over",
            "Write only standard terms, codes and numbers, with new ids, and days for dates.",
            "--no-text",
        ),
    ] = False,
    keep_column: Annotated[
        list[str] | None,
        _option("Handing over", "A column of the input to keep all the same. Repeat for several."),
    ] = None,
    key: Annotated[
        Path | None,
        _option("Handing over", "The CSV file that links the new ids to the old: OUT.key.csv."),
    ] = None,
    table: Annotated[str, _option("Output", "The table that a .csv file gets.")] = "entities",
    table_format: Annotated[
        TableFormat, _option("Output", "The format of the tables in a folder.")
    ] = TableFormat.csv,
    matrix_terms: Annotated[
        int, _option("Output", "Matrix columns for each kind of term; 0 for all.", min=0)
    ] = defaults.MATRIX_TERMS,
    matrix_by: Annotated[
        MatrixBy, _option("Output", "What a row of the matrix stands for.")
    ] = MatrixBy.record,
    report_records: Annotated[
        int, _option("Output", "How many records the report shows.", min=0)
    ] = defaults.REPORT_RECORDS,
    model: Annotated[str, _option("Run", "A pipeline's name or folder.")] = defaults.MODEL,
    terms: Annotated[Path | None, _option("Run", "A file of your own terms to add.")] = None,
    codes: Annotated[
        list[str] | None,
        _option("Run", "Your own table of codes and names. Repeat for more.", metavar="NAME=FILE"),
    ] = None,
    weights: Annotated[
        str | None,
        _option("Run", "How 两 and 钱 become grams: pharmacy (1 钱 is 3 g), market, qing…"),
    ] = None,
    processes: Annotated[
        int | None,
        _option("Run", "Worker processes. By default, a large input gets every core.", min=1),
    ] = None,
    timeout: Annotated[
        float, _option("Run", "Seconds allowed for each 100,000 characters of a record.", min=1)
    ] = defaults.TIMEOUT,
    quiet: Annotated[bool, _option("Run", "Print only faults.", "--quiet", "-q")] = False,
) -> None:
    """Turn files of records into tables and a report.

    If a run is stopped, the same command goes on from where it was.
    Exit status: 0 done, 3 done but for the rows in the errors table, 2 refused.
    """
    from tqdm import tqdm

    from tcm_spacy.components.codes.user_tables import UserTable
    from tcm_spacy.components.prescriptions.weight_choice import WeightChoice
    from tcm_spacy.io.extraction import Pipeline, use_one_thread
    from tcm_spacy.io.no_text import NoText
    from tcm_spacy.io.outputs import OutputOptions, Outputs
    from tcm_spacy.io.run import run
    from tcm_spacy.report.page import ReportWriter

    if (keep_column or key) and not no_text:
        stop("--keep-column and --key go with --no-text.")
    if split and split_at:
        stop("Give either --split or --split-at.")
    if split_at and re.fullmatch("'.+'", split_at):  # Windows' cmd passes single quotes on
        split_at = split_at[1:-1]
    use_one_thread()
    reading = ReadOptions(
        text_column or (), id_column, encoding, sheet, format, split or split_at, max_length
    )
    report = partial(ReportWriter, most_records=report_records)
    writing = OutputOptions(overwrite, table, table_format, matrix_terms, matrix_by, report)
    try:
        tables = tuple(map(UserTable.from_option, codes or ()))
        changes = (*tables, WeightChoice(weights)) if weights else tables
        with _source(inputs, reading) as source:
            if no_text:
                writing = replace(writing, no_text=NoText(source, keep_column or ()), key_file=key)
            outputs = Outputs(output, writing, inputs=source.files)
            _say([] if quiet else source.notes)
            total = _count(source)
            with tqdm(total=total, unit=" records", disable=quiet or None, leave=False) as bar:
                summary = run(
                    source,
                    outputs,
                    replace(Pipeline.from_files(model, terms), changes=changes),
                    processes=processes,
                    timeout=timeout,
                    progress=_Progress(bar, lists_all=outputs.errors_at is None),
                )
    except InputError as error:
        stop(str(error))
    except BrokenPipeError:
        # The reader of standard output has had enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise typer.Exit(INTERRUPTED) from None
    except OSError as error:
        stop(f"{error.filename or 'Stopped'}: {error.strerror or error}")
    except KeyboardInterrupt:
        stop("Interrupted. Run the same command to go on from here.", INTERRUPTED)
    _say(summary.notes)
    if not quiet:
        resumed = f" ({summary.resumed:,} from the stopped run)" if summary.resumed else ""
        _say([f"{summary.records:,} record(s){resumed} written to {', '.join(map(str, output))}"])
    if outputs.key_file and not quiet:
        _say([f"The key to the new ids is {outputs.key_file}. Do not hand it over."])
    if summary.bad_rows:
        where = f": see {outputs.errors_at}" if outputs.errors_at else ""
        stop(f"{summary.bad_rows:,} bad row(s) left out{where}", BAD_ROWS)


@contextmanager
def _source(inputs: list[Path], options: ReadOptions) -> Iterator[RecordSource]:
    """Standard input is copied to a file, since the top of a table is read more than once."""
    if Path("-") not in inputs:
        yield RecordSource(inputs, options)
        return
    with TemporaryDirectory() as folder:
        copy = Path(folder, "stdin")
        with copy.open("wb") as file:
            shutil.copyfileobj(sys.stdin.buffer, file)
        paths = [copy if path == Path("-") else path for path in inputs]
        yield RecordSource(paths, options, names={copy: "stdin"})


def _count(source: RecordSource) -> int | None:
    """The number of rows for the progress bar, where someone is watching one."""
    if source.options.split in DECLARED.splitters:
        return None  # a model finds these records, which is too slow to do twice
    if next(iter(source), None) is None:
        raise InputError("The input holds no records.")
    return sum(1 for _ in source) if sys.stderr.isatty() else None


@dataclass
class _Progress:
    """Moves the bar, and names the first bad rows: all of them if there is no errors table."""

    bar: Any
    lists_all: bool
    listed: int = 0

    def __call__(self, batch: "Batch") -> None:
        self.bar.update(len(batch.records) + len(batch.bad_rows))
        for row in batch.bad_rows[: None if self.lists_all else _MOST_LINES - self.listed]:
            self.bar.write(f"{row.source}, row {row.row}: {row.reason}", file=sys.stderr)
            self.listed += 1


def _say(lines: list[str]) -> None:
    for line in lines[:_MOST_LINES]:
        typer.echo(line, err=True)
    if len(lines) > _MOST_LINES:
        typer.echo(f"... and {len(lines) - _MOST_LINES:,} more", err=True)

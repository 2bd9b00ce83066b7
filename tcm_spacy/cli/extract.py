"""`tcm-spacy extract`."""

from dataclasses import replace
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from tcm_spacy.cli.running import Format, Split, as_files, option, progress, refusals, say, splitter
from tcm_spacy.cli.status import BAD_ROWS, stop
from tcm_spacy.io import defaults
from tcm_spacy.io.readers import ReadOptions, RecordSource
from tcm_spacy.io.readers.records import MAX_LENGTH


class TableFormat(StrEnum):
    csv = "csv"
    parquet = "parquet"


class MatrixBy(StrEnum):
    record = "record"
    visit = "visit"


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
        option(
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
        option("Input", "The column of text. Repeat for the sections of one record."),
    ] = None,
    id_column: Annotated[str | None, option("Input", "The column of record ids.")] = None,
    sheet: Annotated[str | None, option("Input", "Read only this sheet.")] = None,
    encoding: Annotated[
        str | None, option("Input", "For text that is not UTF-8, GBK, Big5 or UTF-16.")
    ] = None,
    format: Annotated[
        Format | None, option("Input", "What the input is, where its name does not say.")
    ] = None,
    split: Annotated[
        Split | None, option("Input", "Cut text files into records. Otherwise a file is one.")
    ] = None,
    split_at: Annotated[
        str | None,
        option("Input", "Begin a record at each line that starts so.", metavar="REGEX"),
    ] = None,
    max_length: Annotated[
        int, option("Input", "A record of more characters is a bad row.", min=1)
    ] = MAX_LENGTH,
    overwrite: Annotated[
        bool, option("Output", "Replace outputs that exist.", "--overwrite")
    ] = False,
    no_text: Annotated[
        bool,
        option(
            "Handing over",
            "Write only standard terms, codes and numbers, with new ids, and days for dates.",
            "--no-text",
        ),
    ] = False,
    keep_column: Annotated[
        list[str] | None,
        option("Handing over", "A column of the input to keep all the same. Repeat for several."),
    ] = None,
    key: Annotated[
        Path | None,
        option("Handing over", "The CSV file that links the new ids to the old: OUT.key.csv."),
    ] = None,
    table: Annotated[str, option("Output", "The table that a .csv file gets.")] = "entities",
    table_format: Annotated[
        TableFormat, option("Output", "The format of the tables in a folder.")
    ] = TableFormat.csv,
    matrix_terms: Annotated[
        int, option("Output", "Matrix columns for each kind of term; 0 for all.", min=0)
    ] = defaults.MATRIX_TERMS,
    matrix_by: Annotated[
        MatrixBy, option("Output", "What a row of the matrix stands for.")
    ] = MatrixBy.record,
    report_records: Annotated[
        int, option("Output", "Above this number, the report holds a sample.", min=0)
    ] = defaults.REPORT_RECORDS,
    model: Annotated[str, option("Run", "A pipeline's name or folder.")] = defaults.MODEL,
    terms: Annotated[Path | None, option("Run", "A file of your own terms to add.")] = None,
    codes: Annotated[
        list[str] | None,
        option("Run", "Your own table of codes and names. Repeat for more.", metavar="NAME=FILE"),
    ] = None,
    weights: Annotated[
        str | None,
        option("Run", "How 两 and 钱 become grams: pharmacy (1 钱 is 3 g), market, qing…"),
    ] = None,
    processes: Annotated[
        int | None,
        option("Run", "Worker processes. By default, a large input gets every core.", min=1),
    ] = None,
    timeout: Annotated[
        float, option("Run", "Seconds allowed for each 100,000 characters of a record.", min=1)
    ] = defaults.TIMEOUT,
    quiet: Annotated[bool, option("Run", "Print only faults.", "--quiet", "-q")] = False,
) -> None:
    """Turn files of records into tables and a report.

    If a run is stopped, the same command goes on from where it was.
    Exit status: 0 done, 3 done but for the rows in the errors table, 2 refused.
    """
    from tcm_spacy.components.codes.user_tables import UserTable
    from tcm_spacy.components.prescriptions.weight_choice import WeightChoice
    from tcm_spacy.io.extraction import Pipeline, use_one_thread
    from tcm_spacy.io.no_text import NoText
    from tcm_spacy.io.outputs import OutputOptions, Outputs
    from tcm_spacy.io.run import run

    if (keep_column or key) and not no_text:
        stop("--keep-column and --key go with --no-text.")
    use_one_thread()
    reading = ReadOptions(
        text_column or (), id_column, encoding, sheet, format, splitter(split, split_at), max_length
    )
    report = partial(_report_writer, most_records=report_records)
    writing = OutputOptions(overwrite, table, table_format, matrix_terms, matrix_by, report)
    with refusals():
        tables = tuple(map(UserTable.from_option, codes or ()))
        changes: tuple[Any, ...] = (*tables, WeightChoice(weights)) if weights else tables
        with as_files(inputs) as (paths, names):
            source = RecordSource(paths, reading, names=names)
            if no_text:
                writing = replace(writing, no_text=NoText(source, keep_column or ()), key_file=key)
            outputs = Outputs(output, writing, inputs=source.files)
            say([] if quiet else source.notes)
            with progress(source, outputs.errors_at, quiet) as advance:
                summary = run(
                    source,
                    outputs,
                    replace(Pipeline.from_files(model, terms), changes=changes),
                    processes=processes,
                    timeout=timeout,
                    progress=advance,
                )
    say(summary.notes)
    if not quiet:
        resumed = f" ({summary.resumed:,} from the stopped run)" if summary.resumed else ""
        say([f"{summary.records:,} record(s){resumed} written to {', '.join(map(str, output))}"])
    if outputs.key_file and not quiet:
        say([f"The key to the new ids is {outputs.key_file}. Do not hand it over."])
    if summary.bad_rows:
        where = f": see {outputs.errors_at}" if outputs.errors_at else ""
        stop(f"{summary.bad_rows:,} bad row(s) left out{where}", BAD_ROWS)


def _report_writer(path: Path, most_records: int) -> Any:
    """The report's statistics take over half a second to import, which other outputs are spared."""
    from tcm_spacy.report.page import ReportWriter

    return ReportWriter(path, most_records=most_records)

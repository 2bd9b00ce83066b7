"""`tcm-spacy extract`."""

from dataclasses import replace
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from tcm_spacy.cli import options
from tcm_spacy.cli.options import inputs_argument, option, output_option
from tcm_spacy.cli.running import as_files, chosen_pipeline, progress, refusals, say, splitter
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
        inputs_argument(
            "Excel, Word, CSV, TSV, JSONL, Parquet or text files, folders of them, "
            "or - for standard input.",
        ),
    ],
    output: Annotated[
        list[Path],
        output_option(
            "A folder for one CSV a table, or a file ending in .xlsx, .html (the report), .jsonl, "
            ".parquet, .csv or .spacy, or - for JSONL on standard output. Repeat for several.",
        ),
    ],
    text_column: options.TextColumns = None,
    id_column: options.IdColumn = None,
    sheet: options.Sheet = None,
    encoding: options.Encoding = None,
    format: options.Format = None,
    split: options.Split = None,
    split_at: options.SplitAt = None,
    max_length: options.MaxLength = MAX_LENGTH,
    overwrite: options.Overwrite = False,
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
    report_records: options.ReportRecords = defaults.REPORT_RECORDS,
    model: options.Model = defaults.MODEL,
    terms: options.Terms = None,
    codes: options.Codes = None,
    weights: options.Weights = None,
    processes: options.Processes = None,
    timeout: options.Timeout = defaults.TIMEOUT,
    quiet: options.Quiet = False,
) -> None:
    """Turn files of records into tables and a report.

    If a run is stopped, the same command goes on from where it was.
    Exit status: 0 done, 3 done but for the rows in the errors table, 2 refused.
    """
    from tcm_spacy.io.extraction import use_one_thread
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
        pipeline = chosen_pipeline(model, terms, codes, weights)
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
                    pipeline,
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

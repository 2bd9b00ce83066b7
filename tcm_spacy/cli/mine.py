"""`tcm-spacy mine`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from tcm_spacy.cli import options
from tcm_spacy.cli.options import inputs_argument, option, output_option
from tcm_spacy.cli.running import as_files, chosen_pipeline, progress, refusals, say, splitter
from tcm_spacy.cli.status import BAD_ROWS, stop
from tcm_spacy.io import defaults
from tcm_spacy.io.readers import ReadOptions, RecordSource
from tcm_spacy.io.readers.records import MAX_LENGTH
from tcm_spacy.mining.settings import CONFIDENCE, SET_SIZE, Settings


class Visits(StrEnum):
    all = "all"
    first = "first"


def command(
    inputs: Annotated[
        list[Path],
        inputs_argument(
            "Records, as for extract; or a table with one list of herbs a row; "
            "or the table visit_herbs, alone or in its workbook or folder.",
        ),
    ],
    output: Annotated[
        list[Path],
        output_option(
            "A folder for the tables, figures and report, or a file ending in .xlsx or .html. "
            "Repeat for several.",
        ),
    ],
    visits: Annotated[Visits, option("Study", "The visits to count.")] = Visits.all,
    by: Annotated[
        str | None,
        option("Study", "Compare the groups of a column, or by source, sex or year."),
    ] = None,
    min_support: Annotated[
        float | None,
        option(
            "Study",
            "The share of prescriptions that a frequent set must be in. By default 0.1, or more "
            "where that would give too many sets or fewer than three prescriptions.",
        ),
    ] = None,
    min_confidence: Annotated[float, option("Study", "The least for a rule.")] = CONFIDENCE,
    max_set_size: Annotated[int, option("Study", "The most herbs in a set or rule.")] = SET_SIZE,
    clusters: Annotated[
        int | None, option("Study", "The number of clusters. By default the correlations decide.")
    ] = None,
    herbs_column: Annotated[
        str | None, option("Input", "The column of herbs, to read a table without extraction.")
    ] = None,
    text_column: options.TextColumns = None,
    id_column: options.IdColumn = None,
    sheet: options.Sheet = None,
    encoding: options.Encoding = None,
    format: options.Format = None,
    split: options.Split = None,
    split_at: options.SplitAt = None,
    max_length: options.MaxLength = MAX_LENGTH,
    overwrite: options.Overwrite = False,
    report_records: options.ReportRecords = defaults.REPORT_RECORDS,
    model: options.Model = defaults.MODEL,
    terms: options.Terms = None,
    codes: options.Codes = None,
    weights: options.Weights = None,
    processes: options.Processes = None,
    timeout: options.Timeout = defaults.TIMEOUT,
    quiet: options.Quiet = False,
) -> None:
    """Study prescribing: frequencies, doses, rules, clusters, a network, and herbs by finding.

    Exit status: 0 done, 3 done but for the rows in the errors table, 2 refused.
    """
    from tcm_spacy.io.run import run
    from tcm_spacy.mining.collector import Collector
    from tcm_spacy.mining.inputs import open_inputs
    from tcm_spacy.mining.study import NothingToMine
    from tcm_spacy.report.study_outputs import StudyOutputs

    reading = ReadOptions(
        text_column or (), id_column, encoding, sheet, format, splitter(split, split_at), max_length
    )
    with refusals(), as_files(inputs) as (paths, names):
        settings = Settings(visits.value, by, min_support, min_confidence, max_set_size, clusters)
        collector = Collector(settings)
        pipeline = chosen_pipeline(model, terms, codes, weights)
        opened = open_inputs(
            paths,
            reading,
            herbs_column=herbs_column,
            by=by,
            weights=weights,
            terms=pipeline.terms,
            names=names,
        )
        outputs = StudyOutputs(
            output, collector, overwrite=overwrite, report_records=report_records,
            inputs=opened.files,
        )  # fmt: skip
        say(opened.warnings if quiet else opened.notes + opened.warnings)
        if isinstance(source := opened.records, RecordSource):
            try:
                with progress(source, outputs.errors_at, quiet) as advance:
                    summary = run(
                        source, outputs, pipeline, processes=processes, timeout=timeout,
                        progress=advance,
                    )  # fmt: skip
            except NothingToMine:
                outputs.forget_journal()
                raise
        else:
            summary = outputs.write_all(source.batches())
    say(summary.notes + collector.study.warnings())
    if not quiet:
        say([collector.study.counted(), f"Written to {', '.join(map(str, output))}"])
    if summary.bad_rows:
        stop(f"{summary.bad_rows:,} bad row(s) left out: see {outputs.errors_at}", BAD_ROWS)

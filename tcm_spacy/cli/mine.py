"""`tcm-spacy mine`."""

from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from tcm_spacy.cli.running import Format, Split, as_files, option, progress, refusals, say, splitter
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
        typer.Argument(
            metavar="INPUT...",
            help="Records, as for extract; or a table with one list of herbs a row; "
            "or the table visit_herbs, alone or in its workbook or folder.",
        ),
    ],
    output: Annotated[
        list[Path],
        option(
            "Output",
            "A folder for the tables, figures and report, or a file ending in .xlsx or .html. "
            "Repeat for several.",
            "--output",
            "-o",
            metavar="OUT",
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
    text_column: Annotated[
        list[str] | None,
        option("Input", "The column of text. Repeat for the sections of one record."),
    ] = None,
    id_column: Annotated[
        str | None, option("Input", "The column of ids. Rows with one id are one patient's.")
    ] = None,
    sheet: Annotated[str | None, option("Input", "Read only this sheet.")] = None,
    encoding: Annotated[
        str | None, option("Input", "For text whose encoding is not found.")
    ] = None,
    format: Annotated[
        Format | None, option("Input", "What the input is, where its name does not say.")
    ] = None,
    split: Annotated[
        Split | None, option("Input", "Cut text files into records. Otherwise a file is one.")
    ] = None,
    split_at: Annotated[
        str | None, option("Input", "Begin a record at each line that starts so.", metavar="REGEX")
    ] = None,
    max_length: Annotated[
        int, option("Input", "A record of more characters is a bad row.", min=1)
    ] = MAX_LENGTH,
    overwrite: Annotated[
        bool, option("Output", "Replace outputs that exist.", "--overwrite")
    ] = False,
    report_records: Annotated[
        int, option("Output", "Above this number, the report holds a sample.", min=0)
    ] = defaults.REPORT_RECORDS,
    model: Annotated[str, option("Run", "A pipeline's name or folder.")] = defaults.MODEL,
    terms: Annotated[Path | None, option("Run", "A file of your own terms to add.")] = None,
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
    """Study prescribing: frequencies, doses, rules, clusters, a network, and herbs by finding.

    Exit status: 0 done, 3 done but for the rows in the errors table, 2 refused.
    """
    from tcm_spacy.components.prescriptions.weight_choice import WeightChoice
    from tcm_spacy.io.extraction import Pipeline
    from tcm_spacy.io.run import run
    from tcm_spacy.mining.collector import Collector, sparing_collections
    from tcm_spacy.mining.inputs import open_inputs
    from tcm_spacy.mining.study import NothingToMine
    from tcm_spacy.report.study_outputs import StudyOutputs

    reading = ReadOptions(
        text_column or (), id_column, encoding, sheet, format, splitter(split, split_at), max_length
    )
    with refusals(), sparing_collections(), as_files(inputs) as (paths, names):
        settings = Settings(visits.value, by, min_support, min_confidence, max_set_size, clusters)
        collector = Collector(settings)
        changes = (WeightChoice(weights),) if weights else ()
        pipeline = replace(Pipeline.from_files(model, terms), changes=changes)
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

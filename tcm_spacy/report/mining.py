"""`tcm-spacy mine` as a Python function."""

import warnings
from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import pandas as pd
from spacy.language import Language

from tcm_spacy.components.prescriptions.weight_choice import WeightChoice
from tcm_spacy.io import defaults
from tcm_spacy.io.extraction import Pipeline
from tcm_spacy.io.frames import MemorySink, Source, extracted_batches, inputs_of
from tcm_spacy.io.garbage import collecting_seldom
from tcm_spacy.io.readers import ReadOptions, RecordSource
from tcm_spacy.io.tables import errors_table
from tcm_spacy.mining import tables
from tcm_spacy.mining.collector import Collector
from tcm_spacy.mining.inputs import open_inputs
from tcm_spacy.mining.settings import CONFIDENCE, SET_SIZE, Settings
from tcm_spacy.report.study_outputs import StudyOutputs


@collecting_seldom()
def mine(
    source: Source,
    output: str | Path | None = None,
    *,
    visits: str = "all",
    by: str | None = None,
    min_support: float | None = None,
    min_confidence: float = CONFIDENCE,
    max_set_size: int = SET_SIZE,
    clusters: int | None = None,
    weights: str | None = None,
    herbs_column: str | None = None,
    text_columns: str | Sequence[str] = (),
    id_column: str | None = None,
    nlp: Language | None = None,
    overwrite: bool = False,
    report_records: int = defaults.REPORT_RECORDS,
    **reading: Any,
) -> dict[str, pd.DataFrame]:
    """Study the prescriptions in records or in a table of herbs, and return the tables by name.

    Args:
        source: A DataFrame, or files and folders. They may hold text, one list of herbs a row,
            or one herb a row, as the table `visit_herbs` does.
        output: A folder for the tables, figures and report; or a .xlsx or .html file.
            Without one, nothing is written.
        visits: `all` counts the prescription of every visit, and `first` that of the first.
        by: The column whose groups are compared, or `source`, `sex` or `year`.
        min_support: The share of prescriptions that a frequent set must be in. By default 0.1,
            or more where that would give too many sets or fewer than three prescriptions.
        min_confidence: The confidence that a rule must reach.
        max_set_size: The most herbs in a set or a rule.
        clusters: The number of herb clusters. By default the correlations decide it.
        weights: How 两 and 钱 become grams, such as `qing`. Your own `nlp` keeps its own.
        herbs_column: The column of herbs, for a table that is to be read without extraction.
        text_columns: The column of text, or several that are the sections of one record.
        id_column: The column of ids. Rows with one id are the visits of one patient.
        nlp: The pipeline, if not the default one.
        overwrite: Whether to replace outputs that exist.
        report_records: Above this number, the report holds a sample and the doubtful records.
        reading: `encoding`, `sheet`, `format`, `split` and `max_length`, as for the command.

    Raises:
        ValueError: If the input cannot be read, has too few prescriptions, or has too many sets.
    """
    collector = Collector(Settings(visits, by, min_support, min_confidence, max_set_size, clusters))
    inputs = open_inputs(
        inputs_of(source),
        ReadOptions(text_columns, id_column, **reading),
        herbs_column=herbs_column,
        by=by,
        weights=weights,
    )
    if isinstance(inputs.records, RecordSource):
        pipeline = Pipeline(changes=(WeightChoice(weights),) if weights else ())
        batches = extracted_batches(inputs.records, nlp or pipeline.load())
    else:
        batches = inputs.records.batches()
    notes = list(inputs.warnings)
    if output is None:
        for batch in batches:
            collector.add(batch)
    else:
        outputs = StudyOutputs(
            [Path(output)], collector, overwrite=overwrite, report_records=report_records,
            inputs=inputs.files,
        )  # fmt: skip
        notes += outputs.write_all(batches).notes
    study = collector.study
    study.check()
    if isinstance(inputs.records, RecordSource):
        notes += inputs.records.warnings.values()
    if collector.bad_rows:
        notes.append(f"{len(collector.bad_rows):,} bad row(s) left out: see the errors table.")
    for note in (*notes, *study.warnings()):
        warnings.warn(note, stacklevel=2)
    sink = MemorySink()
    for table in chain(tables.result_tables(study), tables.visit_table(study)):
        sink.append(*table)
    sink.append(*errors_table(collector.bad_rows))
    return sink.frames()

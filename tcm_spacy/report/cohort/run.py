"""Read records, count their symptoms by group, and write the tables and charts."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa
import spacy
from spacy.language import Language

from tcm_spacy.components.depression.cohort import Cohort, Pair, Rate
from tcm_spacy.components.depression.configure import configure_depression
from tcm_spacy.components.depression.diagnosis import SEVERITIES
from tcm_spacy.components.depression.results import DEPRESSION, Depression
from tcm_spacy.io.columns import arrow_fields
from tcm_spacy.io.drafts import drafted
from tcm_spacy.io.extraction import chunks
from tcm_spacy.io.readers import BadRow, InputError, Record
from tcm_spacy.io.readers.records import cell_of
from tcm_spacy.io.tables import errors_table
from tcm_spacy.io.writers.tables import CsvSink
from tcm_spacy.report.cohort.charts import network_chart, rates_chart
from tcm_spacy.report.templates import render

COMPONENT = "tcm_depression"
NOT_STATED, BLANK = "none stated", "(blank)"
FILES = (
    "cohort.html", "rates.csv", "rates.svg", "cooccurrence.csv", "network.svg", "records.csv",
    "errors.csv",
)  # fmt: skip


@dataclass(frozen=True)
class Summary:
    cohort: Cohort
    groups: list[str]
    bad_rows: int


def load_pipeline(model: str, seeds: Path | None) -> Language:
    try:
        nlp = spacy.load(model, enable=[COMPONENT])
        if seeds:
            configure_depression(nlp, seeds=seeds)
    except ValueError as error:
        raise InputError(str(error)) from error
    nlp.max_length = 1 << 31  # the reader has its own limit
    return nlp


def analyse(
    nlp: Language, rows: Iterable[Record | BadRow], folder: Path, *, by: str | None = None
) -> Summary:
    """Group by the column `by`, or else by the severity that each text states.

    `folder` changes only once all is done.
    """
    pipe: Any = nlp.get_pipe(COMPONENT)
    cohort, bad_rows = Cohort(pipe.labels), 0
    with drafted(folder) as draft:
        draft.mkdir()
        with closing(CsvSink(lambda table: draft / f"{table}.csv")) as sink:
            for chunk in chunks(rows):
                records = [row for row in chunk if isinstance(row, Record)]
                lines = list(_record_lines(nlp, records, cohort, by))
                sink.append("records", _records_schema(cohort.classes), lines)
                sink.append(*errors_table([row for row in chunk if isinstance(row, BadRow)]))
                bad_rows += len(chunk) - len(records)
            if not cohort.sizes:
                raise InputError("The input holds no record with a text.")
            summary = Summary(cohort, _in_order(cohort.sizes, by), bad_rows)
            rates = [rate for group in summary.groups for rate in cohort.rates(group)]
            sink.append("rates", pa.schema(arrow_fields(Rate)), _rounded(rates))
            sink.append("cooccurrence", pa.schema(arrow_fields(Pair)), _rounded(cohort.pairs()))
        _write_charts(summary, by or "stated severity", draft)
    return summary


def _record_lines(
    nlp: Language, records: list[Record], cohort: Cohort, by: str | None
) -> Iterator[list[Any]]:
    """Count each record, and give its row: under each class, the phrases that affirm it."""
    groups = [(cell_of(record, by) or BLANK) if by else None for record in records]
    with nlp.memory_zone():
        docs = nlp.pipe(record.text for record in records)
        results: list[Depression] = [DEPRESSION.read(doc) for doc in docs]
    for record, cell, result in zip(records, groups, results, strict=True):
        group = cell or result.stated_diagnosis or NOT_STATED
        cohort.add(group, result.affirmed)
        affirmed = [symptom for symptom in result.symptoms if symptom.is_affirmed]
        phrases = [
            "、".join(dict.fromkeys(s.text for s in affirmed if s.category == category))
            for category in cohort.classes
        ]
        yield [record.id, group, result.screen_score, result.self_harm_mentioned, *phrases]


def _in_order(groups: Iterable[str], by: str | None) -> list[str]:
    if not by:
        return [group for group in (*SEVERITIES, NOT_STATED) if group in groups]

    def natural(group: str) -> tuple[bool, list[Any]]:
        parts = re.split(r"([0-9]{1,18})", group)
        return group == BLANK, [int(part) if i % 2 else part for i, part in enumerate(parts)]

    return sorted(groups, key=natural)


def _records_schema(classes: Sequence[str]) -> pa.Schema:
    own = {"id": str, "group": str, "screen_score": float, "self_harm_mentioned": bool}
    return pa.schema([*arrow_fields(own), *arrow_fields(dict.fromkeys(classes, str))])


def _rounded(rows: Iterable[Sequence[Any]]) -> list[list[Any]]:
    return [[round(x, 4) if isinstance(x, float) else x for x in row] for row in rows]


def _write_charts(summary: Summary, by: str, folder: Path) -> None:
    cohort = summary.cohort
    rates, network = rates_chart(cohort, summary.groups), network_chart(cohort)
    page = render(
        "cohort/cohort.html",
        by=by,
        records=cohort.sizes.total(),
        bad_rows=summary.bad_rows,
        classes=cohort.classes,
        series=[cohort.rates(group) for group in summary.groups],
        rates_chart=rates,
        network_chart=network,
    )
    for name, content in {"rates.svg": rates, "network.svg": network, "cohort.html": page}.items():
        (folder / name).write_text(content, "utf-8")

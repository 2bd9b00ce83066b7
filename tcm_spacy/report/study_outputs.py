"""The files of `tcm-spacy mine`. They are checked, locked and published as those of `extract`."""

from collections.abc import Iterable, Sequence
from contextlib import closing
from itertools import chain
from pathlib import Path

from tcm_spacy.io.outputs import FILE_TYPES, OutputOptions, Outputs
from tcm_spacy.io.readers import InputError
from tcm_spacy.io.run import Summary
from tcm_spacy.io.tables import Batch, errors_table
from tcm_spacy.io.writers.base import Sink, Writer
from tcm_spacy.io.writers.tables import CsvSink
from tcm_spacy.io.writers.workbook import WorkbookSink
from tcm_spacy.mining import tables
from tcm_spacy.mining.collector import Collector
from tcm_spacy.report import figures
from tcm_spacy.report.page import ReportWriter

REPORT, WORKBOOK, GRAPH = "report.html", "mining.xlsx", "herb_network.graphml"
_FILES = (
    *(REPORT, WORKBOOK, GRAPH),
    *(f"{name}.csv" for name in tables.TABLE_NAMES),
    *(f"{name}.svg" for name in figures.NAMES),
)


class StudyOutputs(Outputs):
    """A folder gets everything, an .xlsx file the tables, and an .html file the report."""

    def __init__(
        self,
        paths: Sequence[Path],
        collector: Collector,
        *,
        overwrite: bool,
        report_records: int,
        inputs: Sequence[Path],
    ) -> None:
        for path in paths:
            if path == Path("-") or path.suffix.lower() in set(FILE_TYPES) - {".xlsx", ".html"}:
                raise InputError(f"{path}: name a folder, or a .xlsx or .html file.")
        self._collector = collector
        self._report_records = report_records
        super().__init__(paths, OutputOptions(overwrite), inputs=inputs)

    def _files(self, path: Path) -> list[Path]:
        return [path] if path.suffix.lower() in FILE_TYPES else [path / name for name in _FILES]

    def _writer(self, path: Path, draft: Path) -> Writer:
        return _StudyWriter(draft, self._collector, self._report_records)

    def forget_journal(self) -> None:
        """It holds patients' text, and a run that has nothing to mine will not be resumed."""
        with self.claimed():
            pass  # a claim that ends well deletes the journal

    def write_all(self, batches: Iterable[Batch]) -> Summary:
        """For batches that come from no worker."""
        summary = Summary()
        with self.claimed(), self.writing(summary.notes) as write:
            for batch in batches:
                write(batch)
                summary.add(batch, resumed=False)
        return summary


class _StudyWriter:
    def __init__(self, draft: Path, collector: Collector, report_records: int) -> None:
        self._draft = draft
        self._collector = collector
        self._kind = draft.suffix.lower()
        self._is_folder = self._kind not in FILE_TYPES
        self._report: ReportWriter | None = None
        if self._is_folder:
            draft.mkdir()
        if self._kind != ".xlsx":
            page = draft / REPORT if self._is_folder else draft
            self._report = ReportWriter(page, report_records, collector)

    def write(self, batch: Batch) -> None:
        self._collector.add(batch)
        if self._report:
            self._report.write(batch)

    def finish(self) -> list[str]:
        study, draft = self._collector.study, self._draft
        study.check()
        notes = self._report.finish() if self._report else []
        if self._kind == ".html":
            return notes
        results = [*tables.result_tables(study), errors_table(self._collector.bad_rows)]
        everything = chain(results, tables.visit_table(study))
        if not self._is_folder:
            return _write(everything, WorkbookSink(draft))
        # A row for each visit would make the workbook slow to write, and the folder has the CSV.
        notes += _write(results, WorkbookSink(draft / WORKBOOK))
        notes += _write(everything, CsvSink(lambda table: draft / f"{table}.csv"))
        for name, svg in figures.drawn(study):
            (draft / f"{name}.svg").write_text(svg, "utf-8")
        figures.write_graphml(study, draft / GRAPH)
        return notes

    def close(self) -> None:
        if self._report:
            self._report.close()


def _write(named: Iterable[tables.NamedTable], sink: Sink) -> list[str]:
    with closing(sink):
        for table in named:
            sink.append(*table)
        return sink.finish()

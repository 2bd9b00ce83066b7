"""Where results go. Each output is drafted in a hidden folder and moved into place whole."""

import os
import shutil
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import mkdtemp

from tcm_spacy.io import defaults
from tcm_spacy.io.matrix import Matrix
from tcm_spacy.io.readers import InputError
from tcm_spacy.io.tables import Batch, table_schemas
from tcm_spacy.io.writers.base import Writer
from tcm_spacy.io.writers.docbin import DocBinWriter
from tcm_spacy.io.writers.records import JsonlWriter, ParquetRecordWriter
from tcm_spacy.io.writers.tables import CsvSink, ErrorsWriter, ParquetSink, TableWriter
from tcm_spacy.io.writers.workbook import WorkbookSink

FILE_TYPES = (".jsonl", ".xlsx", ".html", ".csv", ".parquet", ".spacy")
# These would otherwise become folders with a misleading name.
_NOT_WRITTEN = (".xls", ".json", ".tsv", ".txt", ".htm", ".pdf", ".doc", ".docx", ".zip", ".gz")
_STDOUT = Path("-")


@dataclass(frozen=True)
class OutputOptions:
    overwrite: bool = False
    table: str = "entities"  # for a .csv file
    table_format: str = "csv"  # for a folder
    matrix_terms: int = defaults.MATRIX_TERMS
    matrix_by: str = "record"  # or visit
    report_writer: Callable[[Path], Writer] | None = None  # for an .html file


def table_names() -> list[str]:
    return [*table_schemas(), "frequencies", "matrix"]


def _kind(path: Path) -> str:
    suffix = path.suffix.lower()
    return "stdout" if path == _STDOUT else suffix if suffix in FILE_TYPES else "folder"


def _work_folder(path: Path) -> Path:
    """On the same disk as the output, so that a move is atomic."""
    if path.is_dir():
        return path / ".tcm-spacy.partial"
    return path.with_name(f".{path.name}.partial")


class Outputs:
    """Checked when made, so that a run is refused before any work."""

    def __init__(
        self, paths: Sequence[Path], options: OutputOptions, *, inputs: Sequence[Path] = ()
    ) -> None:
        self._options = options
        self._paths = list({path.resolve(): path for path in paths}.values())
        self._on_disk = [path for path in self._paths if path != _STDOUT]
        self.needs_docs = any(_kind(path) == ".spacy" for path in self._paths)
        self.is_resumable = bool(self._on_disk)
        self.errors_at: Path | None = None
        self._errors_file: Path | None = None
        if holder := next((p for p in self._on_disk if _kind(p) in ("folder", ".xlsx")), None):
            self.errors_at = holder
            if _kind(holder) == "folder":
                self.errors_at /= f"errors.{options.table_format}"
        elif self._on_disk:
            first = self._on_disk[0]
            self.errors_at = self._errors_file = first.with_name(f"{first.name}.errors.csv")
        self._check(inputs)

    def _files(self, path: Path) -> list[Path]:
        if _kind(path) != "folder":
            return [path]
        return [path / f"{table}.{self._options.table_format}" for table in table_names()]

    def _check(self, inputs: Sequence[Path]) -> None:
        if self._options.table not in table_names():
            tables = ", ".join(table_names())
            raise InputError(f"There is no table {self._options.table!r}. Choose from: {tables}.")
        for path in self._on_disk:
            if path.suffix.lower() in _NOT_WRITTEN:
                raise InputError(f"{path}: name a folder, or a {', '.join(FILE_TYPES)} file.")
            if path.exists() and path.is_dir() != (_kind(path) == "folder"):
                raise InputError(f"{path} is {'a' if path.is_dir() else 'not a'} folder.")
        files = [file for path in self._on_disk for file in self._files(path)]
        for file in filter(Path.exists, [*files, *filter(None, [self._errors_file])]):
            if any(map(file.samefile, inputs)):
                raise InputError(f"{file} is also an input. Write the results somewhere else.")
            if not self._options.overwrite:
                raise InputError(f"{file} exists. Add --overwrite to replace it.")

    def make_work_folder(self) -> Path:
        """For the journal, which holds the records' text and so is private to the user."""
        if not self._on_disk:
            return Path(mkdtemp())
        return self._made(_work_folder(self._on_disk[0]))

    @staticmethod
    def _made(folder: Path) -> Path:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        return folder

    @contextmanager
    def writing(self, notes: list[str]) -> Iterator[Callable[[Batch], None]]:
        """A function to call with each batch. Nothing appears unless the block ends well."""
        with ExitStack() as cleanup:
            drafts = {path: cleanup.enter_context(self._draft(path)) for path in self._on_disk}
            writers = [self._writer(path, drafts.get(path, path)) for path in self._paths]
            if self._errors_file:
                draft = drafts[self._on_disk[0]].with_name(self._errors_file.name)
                drafts[self._errors_file] = draft
                writers.append(ErrorsWriter(draft))
            for writer in writers:
                cleanup.enter_context(closing(writer))

            def write(batch: Batch) -> None:
                for writer in writers:
                    writer.write(batch)

            yield write
            notes += dict.fromkeys(note for writer in writers for note in writer.finish())
            for writer in writers:
                writer.close()
            self._check(())  # a long run leaves time for a file to appear
            for path, draft in drafts.items():
                _publish(draft, path)

    @contextmanager
    def _draft(self, path: Path) -> Iterator[Path]:
        work = self._made(_work_folder(path))
        folder = work / "draft"
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        try:
            yield folder / ("tables" if _kind(path) == "folder" else path.name)
        finally:
            shutil.rmtree(folder, ignore_errors=True)
            with suppress(OSError):
                work.rmdir()  # unless it holds the journal

    def _writer(self, path: Path, draft: Path) -> Writer:
        options = self._options
        matrix = partial(Matrix, options.matrix_terms, draft.parent, by=options.matrix_by)
        match _kind(path):
            case "stdout":
                return JsonlWriter(sys.stdout.buffer, owned=False)
            case ".jsonl":
                return JsonlWriter(draft.open("wb"))
            case ".parquet":
                return ParquetRecordWriter(draft)
            case ".spacy":
                return DocBinWriter(draft)
            case ".html" if options.report_writer:
                return options.report_writer(draft)
            case ".xlsx":
                return TableWriter(WorkbookSink(draft), matrix())
            case ".csv":
                sink = CsvSink(lambda table: draft)
                return TableWriter(sink, matrix(), only=options.table)
        draft.mkdir()
        make_sink = CsvSink if options.table_format == "csv" else ParquetSink
        files = make_sink(lambda table: draft / f"{table}.{options.table_format}")
        return TableWriter(files, matrix())


def _publish(draft: Path, path: Path) -> None:
    if not draft.exists():  # no errors this time, so those of an earlier run must go
        path.unlink(missing_ok=True)
        return
    files = sorted(draft.iterdir()) if draft.is_dir() else [draft]
    for file in files:
        with file.open("rb+") as written:
            os.fsync(written.fileno())
        # A private file stays private when it is replaced.
        if (replaced := path / file.name if draft.is_dir() else path).exists():
            shutil.copymode(replaced, file)
    if path.is_dir():  # other files in it are the user's
        for file in files:
            file.replace(path / file.name)
    else:
        draft.replace(path)

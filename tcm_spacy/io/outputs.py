"""Where results go. Each output is checked, locked, drafted and then moved into place."""

import shutil
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from tcm_spacy.io import defaults, drafts
from tcm_spacy.io.matrix import Matrix
from tcm_spacy.io.no_text import NoText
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
_SYSTEM_FILES = ("desktop.ini", "Thumbs.db")
_STDOUT = Path("-")


@dataclass(frozen=True)
class OutputOptions:
    overwrite: bool = False
    table: str = "entities"  # for a .csv file
    table_format: str = "csv"  # for a folder
    matrix_terms: int = defaults.MATRIX_TERMS
    matrix_by: str = "record"  # or visit
    report_writer: Callable[[Path], Writer] | None = None  # for an .html file
    no_text: NoText | None = None
    key_file: Path | None = None  # for `no_text`


def table_names() -> list[str]:
    return [*table_schemas(), "frequencies", "matrix"]


def _kind(path: Path) -> str:
    suffix = path.suffix.lower()
    return "stdout" if path == _STDOUT else suffix if suffix in FILE_TYPES else "folder"


class Outputs:
    """The outputs of one run. A bad one is refused here, before any work is done."""

    def __init__(
        self, paths: Sequence[Path], options: OutputOptions, *, inputs: Sequence[Path] = ()
    ) -> None:
        self._options = options
        self._paths = list({path.resolve(): path for path in paths}.values())
        self._on_disk = [path for path in self._paths if path != _STDOUT]
        self.needs_docs = any(_kind(path) == ".spacy" for path in self._paths)
        self._work: dict[Path, Path] = {}
        self.key_file = self._key_path() if options.no_text else None
        self.errors_at: Path | None = None
        self._errors_file: Path | None = None
        if holder := next((p for p in self._on_disk if _kind(p) in ("folder", ".xlsx")), None):
            self.errors_at = holder
            if _kind(holder) == "folder":
                self.errors_at /= f"errors.{options.table_format}"
        elif self._on_disk:
            first = self._on_disk[0]
            self.errors_at = self._errors_file = first.with_name(f"{first.name}.errors.csv")
        if options.no_text:
            self._check_no_text()
        self._check(inputs)

    def _files(self, path: Path) -> list[Path]:
        if _kind(path) != "folder":
            return [path]
        return [path / f"{table}.{self._options.table_format}" for table in table_names()]

    def _all_files(self) -> list[Path]:
        files = [file for path in self._on_disk for file in self._files(path)]
        return [*files, *filter(None, [self._errors_file, self.key_file])]

    def _check(self, inputs: Sequence[Path]) -> None:
        if self._options.table not in table_names():
            tables = ", ".join(table_names())
            raise InputError(f"There is no table {self._options.table!r}. Choose from: {tables}.")
        for path in self._on_disk:
            if path.suffix.lower() in _NOT_WRITTEN:
                raise InputError(f"{path}: name a folder, or a {', '.join(FILE_TYPES)} file.")
            if path.exists() and path.is_dir() != (_kind(path) == "folder"):
                raise InputError(f"{path} is {'a' if path.is_dir() else 'not a'} folder.")
        files = self._all_files()
        for file, count in Counter(map(Path.resolve, files)).items():
            if count > 1:
                raise InputError(f"Two of the outputs would write {file}.")
        for file in filter(Path.exists, files):
            if any(map(file.samefile, inputs)):
                raise InputError(f"{file} is also an input. Write the results somewhere else.")
            if not self._options.overwrite:
                raise InputError(f"{file} exists. Add --overwrite to replace it.")
            drafts.check_replaceable(file)

    def _check_no_text(self) -> None:
        for path in self._paths:
            if _kind(path) not in ("folder", ".xlsx", ".csv"):
                raise InputError(f"--no-text writes tables: a folder, .xlsx or .csv, not {path}.")
        own = {file.resolve() for file in self._all_files()}
        for folder in filter(Path.is_dir, self._paths):
            for file in folder.iterdir():
                is_systems = file.name.startswith((".", "~$")) or file.name in _SYSTEM_FILES
                if not is_systems and file.resolve() not in own:
                    raise InputError(f"{file} may hold text. Give --no-text a folder of its own.")

    def _key_path(self) -> Path:
        """Where the key to the new ids goes: by default beside the first output, or its folder."""
        folders = [path.resolve() for path in self._paths if _kind(path) == "folder"]
        first = self._paths[0].resolve()
        outermost = min([first, *filter(first.is_relative_to, folders)])
        key = self._options.key_file or outermost.parent / f"{outermost.name}.key.csv"
        if any(map(key.resolve().is_relative_to, folders)):
            raise InputError(f"The key {key} must lie outside the output that is handed over.")
        return key

    @contextmanager
    def claimed(self) -> Iterator[Path | None]:
        """Lock every output against other runs. Gives the folder for the journal, if any."""
        # Beside the key, the journal's text stays out of a folder that will be handed over.
        paths = [*filter(None, [self.key_file]), *self._on_disk]
        self._work = {path: drafts.work_folder(path) for path in paths}
        with ExitStack() as locks:
            for path, work in self._work.items():
                locks.enter_context(drafts.claimed(work, path))
            journals = [work / drafts.JOURNAL for work in self._work.values()]
            # The stopped run may have named its outputs in another order.
            chosen = next(filter(Path.exists, journals), next(iter(journals), None))
            chosen = journals[0] if self.key_file else chosen
            yield chosen
            for journal in journals:
                shutil.rmtree(journal, ignore_errors=True)

    @contextmanager
    def writing(self, notes: list[str]) -> Iterator[Callable[[Batch], None]]:
        """Give a function that writes each batch. No output appears if the block fails."""
        no_text = self._options.no_text
        drafted = {}
        for path, work in self._work.items():
            (work / "draft").mkdir()
            drafted[path] = work / "draft" / (path.name if path.suffix else "tables")
        with ExitStack() as cleanup:
            writers = [
                cleanup.enter_context(closing(self._writer(path, drafted.get(path, path))))
                for path in self._paths
            ]
            if self._errors_file:
                draft = drafted[self._on_disk[0]].with_name(self._errors_file.name)
                drafted[self._errors_file] = draft
                writers.append(cleanup.enter_context(closing(ErrorsWriter(draft))))
            if no_text and self.key_file:
                cleanup.enter_context(closing(no_text)).write_key_to(drafted[self.key_file])

            def write(batch: Batch) -> None:
                batch = no_text(batch) if no_text else batch
                for writer in writers:
                    writer.write(batch)

            yield write
            notes += dict.fromkeys(note for writer in writers for note in writer.finish())
            notes += no_text.notes() if no_text else []
        self._check(())  # a long run leaves time for a file to appear
        drafts.publish(drafted)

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

"""Find the records in any mix of files and folders."""

import glob
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from tcm_spacy.io.readers import columns
from tcm_spacy.io.readers.books import split_text
from tcm_spacy.io.readers.cells import has_lost_digits
from tcm_spacy.io.readers.names import as_names
from tcm_spacy.io.readers.records import (
    MAX_LENGTH,
    BadRow,
    Record,
    printable,
    row_record,
    table_records,
)
from tcm_spacy.io.readers.table import InputError, Row, RunningText, Table
from tcm_spacy.io.readers.tables import FORMATS, open_file
from tcm_spacy.text.headings import name_key


@dataclass(frozen=True)
class ReadOptions:
    text_columns: str | Sequence[str] = ()
    id_column: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    format: str | None = None  # csv, jsonl, excel, word, parquet or text; by default, detected
    split: str | None = None  # for text files: see `split_text`
    max_length: int = MAX_LENGTH


class RecordSource:
    """Iterate for records and bad rows, in order, as often as needed.

    Tables are opened when this is made, so that a wrong column is refused before any work.
    """

    def __init__(
        self,
        paths: Iterable[str | Path | Table],
        options: ReadOptions | None = None,
        *,
        names: Mapping[Path, str] | None = None,
    ) -> None:
        self.options = options or ReadOptions()
        self.notes: list[str] = []  # what was chosen or left out on the user's behalf
        self.left_out: list[str] = []  # those of the notes that name something that is not read
        self.warnings: dict[str, str] = {}  # by source: what was found amiss while reading
        self.files: list[Path] = []
        self._other_columns: dict[str, str] = {}  # the first spelling of each, by its key
        self._readers: list[partial[Iterator[Record | BadRow]]] = []
        given: list[Path] = []
        for one in paths:
            if isinstance(one, Table):
                self._add_table(one)
            else:
                given += _matching(Path(one))
        given = list(dict.fromkeys(given))
        for path in given:
            if not path.is_dir():
                self._add(path, (names or {}).get(path, str(path) if given[1:] else path.name))
                continue
            for file in self._files_in(path):
                name = (file if given[1:] else file.relative_to(path)).as_posix()
                try:
                    self._add(file, name)
                except InputError as error:
                    if FORMATS.get(file.suffix.lower(), "") not in (None, "word"):
                        raise
                    # A file of running text is one row among many.
                    self._readers.append(partial(iter, [BadRow(name, str(error), name, 1)]))

    @property
    def has_many_sources(self) -> bool:
        return len(self._readers) > 1

    @property
    def other_columns(self) -> tuple[str, ...]:
        """The columns of all the tables that hold neither the text nor the id."""
        return tuple(self._other_columns.values())

    def __iter__(self) -> Iterator[Record | BadRow]:
        for reader in self._readers:
            yield from reader()

    def _files_in(self, folder: Path) -> list[Path]:
        found, others = [], 0
        for path in sorted(folder.rglob("*")):
            hidden = any(p.startswith((".", "~$")) for p in path.relative_to(folder).parts)
            if hidden or not path.is_file():
                continue
            if self.options.format or (path.suffix and path.suffix.lower() in FORMATS):
                found.append(path)
            else:
                others += 1
        if others:
            self._leave_out(f"{folder}: left out {others} file(s) of other types")
        if not found:
            raise InputError(f"{folder} holds no file of these types: {' '.join(FORMATS)}")
        return found

    def _add(self, path: Path, name: str) -> None:
        options = self.options
        name = printable(name)
        self.files.append(path)
        opened = open_file(
            path,
            name,
            format=options.format,
            encoding=options.encoding,
            sheet=options.sheet,
            expected=[*as_names(options.text_columns), *filter(None, [options.id_column])],
        )
        texts = [part for part in opened if isinstance(part, RunningText)]
        self._readers += [partial(self._text_records, text) for text in texts]
        tables = [part for part in opened if isinstance(part, Table)]
        tables = [table for table in tables if table.columns or any(table)]
        if not tables and not texts:
            self._leave_out(f"Left out {name}, which is empty.")
        refusals = []
        for table in tables:
            try:
                self._add_table(table)
            except InputError as error:
                # A cover or a key beside the data is no reason to stop.
                if not isinstance(error, columns.NoTextColumn) and not options.text_columns:
                    raise
                refusals.append(error)
                self._leave_out(f"Left out {table.name}. {table.listing()}")
        if refusals and len(refusals) == len(tables) and not texts:
            raise refusals[0]

    def _leave_out(self, note: str) -> None:
        self.notes.append(note)
        self.left_out.append(note)

    def _add_table(self, table: Table) -> None:
        texts = columns.text_columns(table, self.options.text_columns)
        key = columns.id_column(table, self.options.id_column)
        note = f"{table.name}: text from {', '.join(texts)}; ids from {key or 'the row order'}"
        if unread := [column for column in table.columns if column not in (*texts, key)]:
            note += f"; not read: {', '.join(unread)}"
        (self._leave_out if unread and not self.options.text_columns else self.notes.append)(note)
        others: dict[str, str] = {}
        for column in unread:
            if table.has_header and column == "column 1":  # the row numbers that pandas writes
                continue
            is_twin = self._other_columns.get(name_key(column)) in others.values()
            spelling = column if is_twin else name_key(column)
            others[column] = self._other_columns.setdefault(spelling, printable(column))
        self._readers.append(partial(self._table_records, table, texts, key, others))

    def _table_records(
        self, table: Table, texts: list[str], key: str | None, others: dict[str, str]
    ) -> Iterator[Record | BadRow]:
        prefix = f"{table.name}:" if self.has_many_sources else ""
        is_chosen = not self.options.text_columns
        limit = self.options.max_length
        for record in table_records(
            table, texts, key, limit, prefix, others, with_stray_texts=is_chosen
        ):
            if "#" in record.id and has_lost_digits(record.id.rpartition("#")[0], by_zeros=True):
                self.warnings[table.name] = (
                    f"{table.name}: long ids were stored as numbers, and Excel has lost their last "
                    "digits. Each got its position after a #. Export them again as text."
                )
            yield record

    def _text_records(self, file: RunningText) -> Iterator[Record | BadRow]:
        split, name = self.options.split, os.path.splitext(file.name)[0]
        position = 0
        for position, (line, text) in enumerate(split_text(file.lines(), split), 1):
            row = Row(line, {"": text})
            key = f"{name}:{position}" if split else name
            record = row_record(key, row, [""], file.name, self.options.max_length)
            if isinstance(record, BadRow) and len(text) > self.options.max_length:
                record = replace(record, reason=f"{record.reason} (see --split)")
            yield record
        if position == 1 and split not in (None, "lines", "paragraphs", "cases"):
            self.warnings[file.name] = f"{file.name} is one record: {split!r} cuts it nowhere."
        if not position:
            yield BadRow(name, "the file is empty", file.name, 1)


def _matching(path: Path) -> list[Path]:
    """The files that a name with * or ? stands for. Windows' shells leave that to the program."""
    if path.exists() or not {"*", "?"} & set(str(path)):
        return [path]
    found = map(Path, sorted(glob.glob(str(path).replace("[", "[[]"))))
    return [file for file in found if not file.name.startswith("~$")] or [path]


def read_records(*paths: str | Path, **options: Any) -> RecordSource:
    """The records in files and folders. The keywords are the fields of ReadOptions."""
    return RecordSource(paths, ReadOptions(**options))

"""Read a user's code table, add it to a pipeline, and search it."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path
from typing import Self

from spacy.language import Language

from tcm_spacy.components.codes.component import Coder
from tcm_spacy.components.codes.ranking import CodeMatch
from tcm_spacy.core.pipes import own_copy
from tcm_spacy.io.readers import InputError, Table, as_typed
from tcm_spacy.io.readers.tables import FORMATS, open_file
from tcm_spacy.text.folding import HAN, fold

Rows = tuple[tuple[str, str], ...]

_CODE = re.compile(r"(?=.*\d)[a-z\d][a-z\d.+*†/ -]*")
_NAME = re.compile(f"[{HAN}]")
_CODE_HEADING = re.compile(r"(?<!助记)(?<!拼音)(?<!五笔)码|code|icd")
_NAME_HEADING = re.compile(r"名|name")
_CODE_THEN_NAME = re.compile(r"([!-+\--:<-{]+)[\s,;|，]+(.+)")


@dataclass(frozen=True)
class UserTable:
    """The rows of one coding system. Calling it adds them to a pipeline."""

    system: str
    rows: Rows

    @classmethod
    def read(cls, system: str, table: str | Path | Iterable[Sequence[str]]) -> Self:
        if not isinstance(system, str) or not system.strip():
            raise InputError("A code table needs a name, such as icd10.")
        if isinstance(table, str | Path):
            rows = [row for grid in _grids(Path(table)) for row in _codes_and_names(grid)]
        else:
            rows = list(map(_code_and_name, table))
        if not rows:
            place = table if isinstance(table, str | Path) else "The table"
            raise InputError(f"{place} has no column of codes beside a column of Chinese names.")
        return cls(system, tuple(dict.fromkeys(rows)))

    @classmethod
    def from_option(cls, option: str) -> Self:
        """Read the table that the command line gives as NAME=FILE."""
        system, _, file = option.partition("=")
        if not system or not file:
            raise InputError("Give --codes as NAME=FILE, such as --codes icd10=our_table.xlsx.")
        return cls.read(system, file)

    def __call__(self, nlp: Language) -> None:
        names = [name for name, pipe in nlp.components if isinstance(pipe, Coder)]
        coders = [own_copy(nlp, name) for name in names] or [nlp.add_pipe("tcm_codes")]
        for coder in coders:
            coder.set_state({**coder.state, self.system: self.rows})


def add_codes(nlp: Language, system: str, table: str | Path | Iterable[Sequence[str]]) -> None:
    """Give `tcm_codes` a table of your own. It is saved with the pipeline.

    Args:
        nlp: The pipeline to change. It gets a `tcm_codes` if it has none.
        system: The name under which entities get these codes, such as "icd10". The table takes
            the place of any other of that name, a built-in one too.
        table: An Excel, CSV or text file of codes and names, with or without a header; or rows
            of (code, name).
    """
    UserTable.read(system, table)(nlp)


def find_codes(nlp: Language, text: str, system: str, *, limit: int = 10) -> list[CodeMatch]:
    """Return the likeliest codes for a diagnosis, best first, each with its name and score.

    Args:
        nlp: The pipeline that holds the table.
        text: One diagnosis as typed, of at most 200 characters.
        system: A name that was given to `add_codes`, or the built-in "icd10" or "gbt15657".
        limit: The most codes to return.
    """
    coders = (pipe for _, pipe in nlp.components if isinstance(pipe, Coder))
    return next(coders, Coder("tcm_codes")).table(system).ranked(text)[:limit]


def _code_and_name(row: Sequence[str]) -> tuple[str, str]:
    cells = [] if isinstance(row, str) else [as_typed(cell).strip() for cell in row]
    if len(cells) != 2 or not all(cells):
        raise InputError("Each row of a code table is (code, name).")
    return cells[0], cells[1]


def _grids(path: Path) -> Iterator[list[list[str]]]:
    """The cells of each sheet. What the readers take for a header may be the first code."""
    format = FORMATS.get(path.suffix.lower()) or "text"
    for part in open_file(path, str(path), format=format):
        if isinstance(part, Table):
            yield _cells(part)
        else:
            yield _cells_of_lines([line.strip(" \r\n") for line in part.lines() if line.strip()])


def _cells(table: Table) -> list[list[str]]:
    grid = [table.columns]
    for row in table:
        if row.problem:
            raise InputError(f"{table.name}, row {row.number}: {row.problem}.")
        grid.append([as_typed(cell).strip() for cell in row.cells.values()])
    return grid


def _cells_of_lines(lines: list[str]) -> list[list[str]]:
    """A name may hold commas and spaces, so in uneven lines only the code is split off."""
    for separator in "\t,":
        grid = [[cell.strip() for cell in row] for row in csv.reader(lines, delimiter=separator)]
        widths = set(map(len, grid))
        if max(widths, default=0) > 1 and (len(widths) == 1 or separator == "\t"):
            return grid
    pairs = map(_CODE_THEN_NAME.fullmatch, lines)
    return [list(p.groups()) if p else line.split() for p, line in zip(pairs, lines, strict=True)]


def _codes_and_names(grid: list[list[str]]) -> list[tuple[str, str]]:
    """The rows that have a code and a name, from the two columns that look most like those."""
    columns = list(zip_longest(*grid, fillvalue=""))
    if len(columns) < 2:
        return []
    codes = max(columns, key=_likeness_to_codes)
    names = max((column for column in columns if column is not codes), key=_likeness_to_names)
    if not any(map(_NAME.search, names)):
        return []
    pairs = zip(codes, names, strict=True)
    return [(code, name) for code, name in pairs if name and _is_code(code)]


def _is_code(cell: str) -> bool:
    cell = fold(cell)
    return bool(_CODE.fullmatch(cell)) and not _CODE_HEADING.search(cell)


def _likeness_to_codes(column: Sequence[str]) -> float:
    """Row numbers count for little, and a heading such as 编码 (code) for much."""
    weight = sum(0.3 if cell.isdigit() else 1 for cell in set(column) if _is_code(cell))
    return weight * (4 if _CODE_HEADING.search(fold(column[0])) else 1)


def _likeness_to_names(column: Sequence[str]) -> float:
    weight = sum(bool(_NAME.search(cell)) for cell in set(column))
    return weight * (2 if _NAME_HEADING.search(fold(column[0])) else 1)

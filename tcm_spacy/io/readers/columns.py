"""Which columns hold the text and the id."""

import re
from collections.abc import Sequence
from functools import cache
from itertools import islice
from pathlib import Path

from tcm_spacy.io.readers.cells import as_typed
from tcm_spacy.io.readers.table import HEAD, InputError, Table
from tcm_spacy.text.folding import HAN
from tcm_spacy.text.headings import column_key, name_key
from tcm_spacy.text.tables import DATA, data_rows

_COLUMN_NAMES = Path(__file__).with_name("data") / "column_names.tsv"
_HAN = re.compile(f"[{HAN}]")
_SENTENCE_MARK = re.compile("[，。！？；]")
_LONGEST_NAME = 40
_PROSE = 8  # Chinese characters a cell, on average: more than a name or a department has


class NoTextColumn(InputError):
    """Nothing in the table looks like clinical text."""


@cache
def known_names(role: str) -> tuple[str, ...]:
    """The keys of the usual names for a `text`, `id` or `section` column."""
    if role == "section":
        cells = [headings for _, headings, *_ in data_rows(DATA / "sections.tsv")]
    else:
        cells = [names for kind, names in data_rows(_COLUMN_NAMES) if kind == role]
    return tuple(name_key(name) for cell in cells for name in cell.split("|"))


def is_known_name(key: str) -> bool:
    return any(key in known_names(role) for role in ("text", "id", "section"))


def could_be_name(cell: str) -> bool:
    return len(cell) <= _LONGEST_NAME and not _SENTENCE_MARK.search(cell)


def text_columns(table: Table, asked: Sequence[str] = ()) -> list[str]:
    """Those asked for; else the sections, the one usual name, or the one column of prose."""
    if asked:
        names = [part for name in asked for part in _listed(table, name)]
        return list(dict.fromkeys(map(table.column, names)))
    named, sections = _having(table, "text"), _having(table, "section")
    prose = prose_columns(table)
    if sections and not named and set(prose) <= set(sections):
        return sorted(sections, key=lambda column: known_names("section").index(column_key(column)))
    # Beside a column of whole records, a short 诊断 or 证型 is a label and not more text.
    candidates = [*named, *(c for c in sections if c in prose)] if named else [*sections, *prose]
    if len(candidates) == 1 and could_be_name(candidates[0]):
        return candidates
    if len(candidates) == 1:
        raise InputError(f"{table.name} seems to have no header. Add a row of column names.")
    raise (InputError if candidates else NoTextColumn)(
        f"Which column of {table.name} holds the text? {table.listing()} "
        "Name it with --text-column; repeat the option for several."
    )


def id_column(table: Table, asked: str | None = None) -> str | None:
    if asked is not None:
        return table.column(asked)
    by_key = {name_key(column): column for column in reversed(table.columns)}
    return next((by_key[key] for key in known_names("id") if key in by_key), None)


def prose_columns(table: Table) -> list[str]:
    head = list(islice(table, HEAD))
    found = []
    for column in table.columns:
        cells = [cell[:200] for row in head if (cell := as_typed(row.cells.get(column)))]
        if cells and len(_HAN.findall("".join(cells))) >= _PROSE * len(cells):
            found.append(column)
    return found


def split_names(names: str) -> list[str]:
    return [name for name in re.split("[,，、]", names) if name.strip()]


def _listed(table: Table, name: str) -> list[str]:
    is_one = any(name_key(column) == name_key(name) for column in table.columns)
    return [name] if is_one else split_names(name) or [name]


def _having(table: Table, role: str) -> list[str]:
    return [column for column in table.columns if column_key(column) in known_names(role)]

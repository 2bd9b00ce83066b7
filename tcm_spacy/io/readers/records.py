"""The record of text in a row, or the reason why there is none."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from tcm_spacy.core.tables import Part
from tcm_spacy.io.readers.cells import as_typed
from tcm_spacy.io.readers.table import InputError, Row, Table
from tcm_spacy.text.headings import section_of

MAX_LENGTH = 1_000_000

_SURROGATE = re.compile("[\ud800-\udfff]")
_NUMBER = re.compile(r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?")
# What pandas, R, databases and Excel write where there is no value.
_MISSING = re.compile(r"(?i)nan|n/?a|<na>|null|none|\\N|#(?:N/A|[A-Z]+[!?]|DIV/0!)")


@dataclass(frozen=True)
class Record:
    id: str
    text: str
    source: str = ""
    row: int = 0
    parts: tuple[Part, ...] = ()
    cells: Mapping[str, Any] = field(default_factory=dict, repr=False)  # its whole row
    other_cells: Mapping[str, str] = field(default_factory=dict, repr=False)  # not text or id


@dataclass(frozen=True)
class BadRow:
    id: str
    reason: str  # never quotes the text
    source: str = ""
    row: int = 0


def table_records(
    table: Table,
    texts: Sequence[str],
    key: str | None,
    max_length: int,
    prefix: str = "",
    others: Mapping[str, str] | None = None,
) -> Iterator[Record | BadRow]:
    """A row without an id is known by its position, which must not pass for a user's id.

    `others` maps the columns that are passed through to their names in the output.
    """
    prefix = prefix or ("#" if key else "")
    for position, row in enumerate(table, 1):
        typed = as_typed(row.cells.get(key)).strip() if key else ""
        name = typed or f"{prefix}{position}"
        yield row_record(name, row, texts, table.name, max_length, others)


def row_record(
    key: str,
    row: Row,
    texts: Sequence[str],
    source: str = "",
    max_length: int = MAX_LENGTH,
    others: Mapping[str, str] | None = None,
) -> Record | BadRow:
    """The record in the `texts` columns of a row, or the reason why there is none."""
    values = [row.cells.get(column) for column in texts]
    typed = {c: as_typed(value) for c, value in zip(texts, values, strict=True)}
    filled = {c: v for c, v in typed.items() if v.strip() and not _MISSING.fullmatch(v.strip())}
    text, parts = _joined(filled) if len(texts) > 1 else (typed[texts[0]], ())
    if len(texts) == 1 and section_of(texts[0]):
        parts = (Part(texts[0], 0, len(text)),)
    if row.problem:
        reason = row.problem
    elif any(isinstance(value, list | dict) for value in values):
        reason = "the text is a list or an object"
    elif not filled:
        reason = "the text is empty or NaN"
    elif len(text) > max_length:
        reason = f"{len(text):,} characters, over the limit of {max_length:,}"
    elif all(_NUMBER.fullmatch(value.strip()) for value in filled.values()):
        reason = "the text is a number"
    elif not any(isinstance(value, str | bytes) for value in values):
        reason = "the text is a date or a truth value"
    elif _SURROGATE.search(text) or _SURROGATE.search(key):
        reason = "a lone surrogate, or bytes of another encoding (see --encoding)"
    else:
        passed = {n: printable(as_typed(row.cells.get(c))) for c, n in (others or {}).items()}
        return Record(key, text, source, row.number, parts, row.cells, passed)
    return BadRow(printable(key), reason, source, row.number)


def _joined(cells: Mapping[str, str]) -> tuple[str, tuple[Part, ...]]:
    """A Chinese column name becomes a heading. A blank line cannot be taken for a hard wrap."""
    pieces, parts, start = [], [], 0
    for column, value in cells.items():
        heading = column.rstrip(":：") + "："
        has_heading = column.isascii() or value.lstrip().replace(":", "：").startswith(heading)
        pieces.append(value if has_heading else heading + value)
        parts.append(Part(column, start, start + len(pieces[-1])))
        start = parts[-1].end + 2
    return "\n\n".join(pieces), tuple(parts)


def printable(name: str) -> str:
    return _SURROGATE.sub("\ufffd", name)


def cell_of(record: Record, column: str) -> str:
    """As typed, whatever the case, width and spacing of the column's name."""
    if "" in record.cells and len(record.cells) == 1:
        raise InputError(f"{record.source} is running text, so it has no column {column!r}.")
    names = Table(record.source, list(record.cells), lambda: iter(()))
    return as_typed(record.cells[names.column(column)]).strip()

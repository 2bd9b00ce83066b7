"""The record of text in a row, or the reason why there is none."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from tcm_spacy.core.tables import Part
from tcm_spacy.io.readers.cells import (
    Uncalculated,
    as_typed,
    end_in_zeros,
    has_lost_digits,
    is_blank,
)
from tcm_spacy.io.readers.columns import is_text
from tcm_spacy.io.readers.names import UNNAMED
from tcm_spacy.io.readers.table import HEAD, InputError, Row, Table
from tcm_spacy.text.headings import section_of

MAX_LENGTH = 1_000_000

_SURROGATE = re.compile("[\ud800-\udfff]")
_NUMBER = re.compile(r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?")
# What pandas, R, databases and Excel write where there is no value.
_MISSING = re.compile(r"(?i)nan|n/?a|<na>|null|none|\\N|#(?:N/A|[A-Z]+[!?]|DIV/0!)")
_LOST_TEXT = re.compile(r"\?{2}[!-~\s]*")
_UNCALCULATED = "a formula has no saved result: open the workbook in Excel and save it"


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
    *,
    with_stray_texts: bool = False,
) -> Iterator[Record | BadRow]:
    """Yield the record of each row, or the reason why it has none.

    A row without an id is known by its position, which is marked so that it cannot pass for a
    user's id. `others` maps the columns that are passed through to their names in the output.
    """
    prefix = prefix or ("#" if key else "")
    top = islice(table, HEAD) if key else ()
    by_zeros = end_in_zeros(as_typed(row.cells.get(key or "")).strip() for row in top)
    rows = (row for row in table if not _continues_a_record(row, texts, key))
    for position, row in enumerate(rows, 1):
        typed = as_typed(row.cells.get(key)).strip() if key else ""
        if has_lost_digits(typed, by_zeros=by_zeros):
            typed += f"#{position}"  # or two patients whose ids differed at the end would be one
        elif key and isinstance(row.cells.get(key), Uncalculated):
            row = row._replace(problem=_UNCALCULATED)
        read = [*texts, *_stray_texts(row, table)] if with_stray_texts else texts
        yield row_record(typed or f"{prefix}{position}", row, read, table.name, max_length, others)


def _continues_a_record(row: Row, texts: Sequence[str], key: str | None) -> bool:
    """Whether its text and id are only the lower part of merged cells."""
    if row.problem or row.repeated.isdisjoint(texts):
        return False
    return all(c in row.repeated or is_blank(row.cells.get(c)) for c in (*texts, key or texts[0]))


def _stray_texts(row: Row, table: Table) -> list[str]:
    """Columns without a header that are empty at the top of the table, and hold text here."""
    if len(row.cells) == len(table.columns):
        return []
    stray = [c for c in row.cells if c not in table.columns and UNNAMED.fullmatch(c)]
    return [column for column in stray if is_text([as_typed(row.cells[column])])]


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
    elif any(isinstance(value, Uncalculated) for value in values):
        reason = _UNCALCULATED
    elif any(isinstance(value, list | dict) for value in values):
        reason = "the text is a list or an object"
    elif not filled:
        reason = "the text is empty or NaN"
    elif len(text) > max_length:
        reason = f"{len(text):,} characters, over the limit of {max_length:,}"
    elif all(_NUMBER.fullmatch(value.strip()) for value in filled.values()):
        reason = "the text is a number"
    elif all(_LOST_TEXT.fullmatch(value.strip()) for value in filled.values()):
        reason = "question marks in place of Chinese: it was saved or piped in a Western encoding"
    elif not any(isinstance(value, str | bytes) for value in values):
        reason = "the text is a date or a truth value"
    elif _SURROGATE.search(text) or _SURROGATE.search(key):
        reason = "a lone surrogate, or bytes of another encoding (see --encoding)"
    else:
        passed = {n: printable(as_typed(row.cells.get(c))) for c, n in (others or {}).items()}
        return Record(key, text, source, row.number, parts, row.cells, passed)
    return BadRow(printable(key), reason, source, row.number)


def _joined(cells: Mapping[str, str]) -> tuple[str, tuple[Part, ...]]:
    """Join several cells into one text, and say which part came from which column.

    A Chinese column name becomes a heading. A blank line parts the cells, since a single line break
    could be taken for a hard wrap.
    """
    pieces, parts, start = [], [], 0
    for column, value in cells.items():
        heading = re.sub(r" \(.*\)$", "", column).rstrip(":：") + "："
        has_heading = column.isascii() or value.lstrip().replace(":", "：").startswith(heading)
        pieces.append(value if has_heading else heading + value)
        parts.append(Part(column, start, start + len(pieces[-1])))
        start = parts[-1].end + 2
    return "\n\n".join(pieces), tuple(parts)


def printable(name: str) -> str:
    return _SURROGATE.sub("\ufffd", name)


def cell_of(record: Record, column: str) -> str:
    """A record's cell in a column, whatever the case, width and spacing of the column's name."""
    if "" in record.cells and len(record.cells) == 1:
        raise InputError(f"{record.source} is running text, so it has no column {column!r}.")
    names = Table(record.source, list(record.cells), lambda: iter(()))
    return as_typed(record.cells[names.column(column)]).strip()

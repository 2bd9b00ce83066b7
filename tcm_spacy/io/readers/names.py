"""The usual names of columns."""

import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from tcm_spacy.text.headings import column_key, name_key
from tcm_spacy.text.tables import DATA, data_rows

UNNAMED = re.compile(r"column \d+")  # what a column without a name is called

_COLUMN_NAMES = Path(__file__).with_name("data") / "column_names.tsv"
_SENTENCE_MARK = re.compile("[，。！？；]")
_LONGEST_NAME = 40


@cache
def known_names(role: str) -> tuple[str, ...]:
    """The folded column names for a role of column_names.tsv, or for `section` every heading."""
    if role != "section":
        cells = [names for kind, names in data_rows(_COLUMN_NAMES) if kind == role]
        return tuple(name_key(name) for cell in cells for name in cell.split("|"))
    return tuple(
        key
        for section, headings, *_ in data_rows(DATA / "sections.tsv")
        for key in (*known_names(section), *map(name_key, headings.split("|")))
    )


def role_of(column: str) -> str | None:
    """Whether a column has a usual name for the `text`, the `id` or a `section`."""
    key = column_key(column)
    return next((role for role in ("text", "id", "section") if key in known_names(role)), None)


def could_be_name(cell: str) -> bool:
    return len(cell) <= _LONGEST_NAME and not _SENTENCE_MARK.search(cell)


def is_known_name(cell: str) -> bool:
    return could_be_name(cell) and role_of(cell) is not None


def split_names(names: str) -> list[str]:
    return [name for name in re.split("[,，、]", names) if name.strip()]


def as_names(names: str | Sequence[str]) -> Sequence[str]:
    """A caller may give one name in place of a list."""
    return [names] if isinstance(names, str) else names

"""A table of any format: named columns, and rows that are read as they are needed."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from tcm_spacy.text.headings import name_key

# How many rows are looked at to find the header and the columns.
HEAD = 200


class InputError(ValueError):
    """A file that cannot be read as asked. The message names the cause and the fix."""


class Row(NamedTuple):
    number: int  # as a spreadsheet or an editor shows it
    cells: dict[str, Any]  # by column name; `as_typed` makes a string of a value
    problem: str | None = None  # why the cells cannot be trusted


@dataclass(frozen=True)
class Table:
    """Iterate for the rows that are not empty, as often as needed."""

    name: str
    columns: list[str]
    rows: Callable[[], Iterator[Row]]

    def __iter__(self) -> Iterator[Row]:
        return self.rows()

    def column(self, name: str) -> str:
        """The column that a user means by `name`, whatever its case, width and spacing."""
        if name in self.columns:
            return name
        found = [column for column in self.columns if name_key(column) == name_key(name)]
        if len(found) != 1:
            raise InputError(f"{self.name} has no column {name!r}. {self.listing()}")
        return found[0]

    def listing(self) -> str:
        shown = (c if len(c) <= 30 else f"{c[:10]}…" for c in self.columns)
        return f"Its columns are: {', '.join(shown) or '(none)'}."

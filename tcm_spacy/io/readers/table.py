"""A table of any format: named columns, and rows that are read as they are needed."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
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
    repeated: frozenset[str] = frozenset()  # the columns whose cell is merged with the one above


class RunningText(NamedTuple):
    """Text that is not in a table. Each of its lines ends with \\n, but perhaps the last."""

    name: str
    lines: Callable[[], Iterator[str]]


@dataclass(frozen=True)
class Table:
    """Iterate for the rows that are not empty, as often as needed."""

    name: str
    columns: list[str]
    rows: Callable[[], Iterator[Row]]
    has_header: bool = True  # False if the row that gave the names looks like a record

    def __iter__(self) -> Iterator[Row]:
        return self.rows()

    def column(self, name: str) -> str:
        """The column that a user means by `name`, whatever its case, width and spacing."""
        if name in self.columns:
            return name
        found = [column for column in self.columns if name_key(column) == name_key(name)]
        # Under a header of two rows, 望 is called "四诊 (望)".
        found = found or [column for column in self.columns if column.endswith(f" ({name})")]
        if len(found) != 1:
            raise InputError(f"{self.name} has no column {name!r}. {self.listing()}")
        return found[0]

    def listing(self) -> str:
        shown = (c if len(c) <= 30 else f"{c[:10]}…" for c in self.columns)
        return f"Its columns are: {', '.join(shown) or '(none)'}."


def chosen_sheets(visible: Mapping[str, bool], asked: str | None, name: str) -> list[str]:
    """The title of the sheet that was asked for, or those of all the visible ones."""
    if asked is None:
        return [title for title in visible if visible[title]]
    titles = [title for title in visible if title.strip().casefold() == asked.strip().casefold()]
    if not titles:
        raise InputError(f"{name} has no sheet {asked!r}. Its sheets are: {', '.join(visible)}.")
    return titles


@contextmanager
def readable(name: str, kind: str) -> Iterator[None]:
    """Turn a parser's error into a message. The XML, zip and binary parsers each have their own."""
    try:
        yield
    except (InputError, PermissionError):
        raise
    except Exception as error:
        raise InputError(
            f"{name} is damaged, has a password, or is not {kind}. Open it and save it again "
            "as .xlsx or .docx, without a password."
        ) from error

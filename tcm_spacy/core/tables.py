"""How a feature, ours or a user's, declares its output tables. `io` writes whatever is here."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from operator import itemgetter
from typing import Any, NamedTuple, TypeVar

Cells = dict[str, Any]
# Columns are given as a dataclass, or as a mapping from names to types.
Columns = type | Mapping[str, Any]
F = TypeVar("F", bound=Callable[..., Any])


class Part(NamedTuple):
    """The stretch of a record's text that one input column gave, where columns are sections."""

    column: str
    start: int
    end: int


@dataclass(frozen=True)
class Extracted:
    """One processed record, with what is known of where it came from."""

    number: int  # its place in the output, from 1; unlike an id, it is never repeated
    id: str
    found: dict[str, Any]  # the result of `to_record`
    source: str | None = None
    parts: Sequence[Part] = ()
    other_cells: Mapping[str, str] = field(default_factory=dict)  # of its row in the input

    def span_at(self, key: str, offset: int) -> Cells:
        """The item of `found[key]`, a list of spans in order, that covers an offset; or {}."""
        spans = self.found[key]
        at = bisect_right(spans, offset, key=itemgetter("start")) - 1
        return spans[at] if at >= 0 and offset < spans[at]["end"] else {}

    def part_at(self, offset: int) -> Part | None:
        return next((part for part in self.parts if offset < part.end), None)


# Gives each term with an offset that lies in the visit for which the term counts.
FindTerms = Callable[[Extracted], Iterable[tuple[str, int]]]


@dataclass(frozen=True, eq=False)
class Table:
    columns: Sequence[Columns]
    rows: Callable[[Extracted], Iterable[Cells]]
    placed: bool
    without: Sequence[str]
    position: int
    passes_columns: bool


@dataclass(frozen=True)
class Safe:
    """What `declare_safe` was told about one table."""

    choices: tuple[str, ...] = ()
    terms: tuple[str, ...] = ()
    amounts: tuple[str, ...] = ()


@dataclass
class Declared:
    """All that the features have declared, each under its name."""

    tables: dict[str, Table] = field(default_factory=dict)
    # Columns that say where an offset lies, such as its visit: the type, and how to find it.
    places: dict[str, tuple[type, Callable[[Extracted, int], Any]]] = field(default_factory=dict)
    # Further columns of the `records` table, likewise.
    summaries: dict[str, tuple[Any, Callable[[Extracted], Any]]] = field(default_factory=dict)
    # The kinds of term that the matrix counts, each with its position among them.
    terms: dict[str, tuple[int, FindTerms]] = field(default_factory=dict)
    # Ways to cut running text into records: each gives the offsets at which records begin.
    splitters: dict[str, Callable[[str], list[int]]] = field(default_factory=dict)

    # What each table may show under --no-text.
    safe: dict[str, Safe] = field(default_factory=dict)
    # Besides the lexicon: each gives the standard spelling of a word in a fixed list, or None.
    standard_forms: list[Callable[[str], str | None]] = field(default_factory=list)

    @property
    def term_kinds(self) -> list[str]:
        return sorted(self.terms, key=lambda kind: self.terms[kind][0])


DECLARED = Declared()


def table(
    name: str,
    *columns: Columns,
    placed: bool = True,
    without: Sequence[str] = (),
    position: int = 100,
    passes_columns: bool = False,
) -> Callable[[F], F]:
    """Declare an output table, by decorating the function that gives one record's rows.

    The function takes an `Extracted` and returns a dictionary of cells for each row.

    Args:
        name: The name of the table, and so of its CSV file or sheet.
        columns: Dataclasses, or mappings from column names to types. `record` and `id` come first.
        placed: Whether a row is a span with a `start` and an `end`. If so, the table also gets
            the span's text, context, visit and section.
        without: Fields of those dataclasses that are not to be columns.
        position: Tables are written in the order of this number.
        passes_columns: Whether each row also gets the input's other columns, as text. One that
            is named like a column of the table gets the prefix `input_`.
    """

    def declare(rows: F) -> F:
        DECLARED.tables[name] = Table(columns, rows, placed, without, position, passes_columns)
        return rows

    return declare


def declare_safe(
    name: str,
    *,
    choices: Sequence[str] = (),
    terms: Sequence[str] = (),
    amounts: Sequence[str] = (),
) -> None:
    """Say which columns of text a table keeps under `--no-text`. It loses all the others.

    A column whose name ends in `date` needs no declaration, and becomes a number of days.

    Args:
        name: The name of the table. Several features may each declare their own columns of it.
        choices: Columns whose values come from the program or a code table, never from a record.
        terms: Columns whose values are kept only if they are standard terms or units of ours.
            `normal` and `section` are always such columns.
        amounts: Numbers that could be anything, such as a bed number. They are kept only in a
            row that has a standard term or unit.
    """
    old = DECLARED.safe.get(name, Safe())
    DECLARED.safe[name] = Safe(
        (*old.choices, *choices), (*old.terms, *terms), (*old.amounts, *amounts)
    )

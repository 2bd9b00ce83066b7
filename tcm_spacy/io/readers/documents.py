"""A Word file or web page holds paragraphs and tables. Either may be the records."""

from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial

from tcm_spacy.io.readers.columns import is_text
from tcm_spacy.io.readers.grid import grid_table
from tcm_spacy.io.readers.headers import find_header, header_lines, is_header
from tcm_spacy.io.readers.lines import Line, Merge, head_of, merged_lines
from tcm_spacy.io.readers.names import is_known_name, role_of
from tcm_spacy.io.readers.table import HEAD, InputError, RunningText, Table


@dataclass
class Grid:
    """The cells of a table. A merged cell has its text at its top left."""

    rows: list[list[str]] = field(default_factory=list)
    merges: list[Merge] = field(default_factory=list)

    @property
    def width(self) -> int:
        return max(map(len, self.rows[:HEAD]), default=0)

    def add_cell(self, text: str, *, is_merged_upwards: bool = False) -> None:
        """Add a cell to the last row."""
        row, column = len(self.rows) - 1, len(self.rows[-1])
        self.rows[-1].append(text)
        if is_merged_upwards and row and not text.strip():
            self.merges.append(Merge(column, row - 1, row))

    def lines(self) -> Iterator[Line]:
        return merged_lines(map(list, self.rows), self.merges)

    def as_text(self) -> str:
        """One line a row. In a form, a label such as 主诉 becomes the heading of the next cell."""
        return "\n".join(
            "".join(
                cell + ("：" if is_known_name(cell) and cell[-1] not in ":：" else "\t")
                for cell in map(str.strip, row)
                if cell
            ).rstrip("\t")
            for row in self.rows
        )


Block = str | Grid  # a paragraph or a table
ReadBlocks = Callable[[], list[Block]]


def document_parts(
    name: str, read: ReadBlocks, expected: Sequence[str], *, is_sheet: bool = False
) -> list[Table | RunningText]:
    """The tables of records in a document, and whatever text there is besides.

    Args:
        name: What the document is called in messages and ids.
        read: Parses the document. It is called again for the rows, so that none wait in memory.
        expected: The names of columns that the user has asked for.
        is_sheet: Whether the file is named like a workbook, so that any table is one of records.
    """
    read = partial(_joined_tables, read, expected)
    blocks = read()
    grids = {at: block for at, block in enumerate(blocks) if isinstance(block, Grid)}
    sentences = [block for block in blocks if isinstance(block, str) and "。" in block]
    has_prose = not is_sheet and is_text(sentences)
    places = [
        at for at, grid in grids.items() if is_sheet or _lists_records(grid, expected, has_prose)
    ]
    if is_sheet and not any(grid.rows for grid in grids.values()):
        raise InputError(f"{name} is a web page without a table. Export it again.")
    if not places:
        return [RunningText(name, partial(_text_lines, read, ()))]
    parts: list[Table | RunningText] = []
    for number, at in enumerate(places, 1):
        title = f"{name}[{number}]" if places[1:] else name
        # With several tables, parsing the document again for each would take quadratic time.
        lines = grids[at].lines if places[1:] else partial(_grid_lines, read, at)
        parts.append(grid_table(title, lines, expected))
    others = [grid.as_text() for at, grid in grids.items() if at not in places]
    if has_prose or any(is_text([text]) and "。" in text for text in others):
        parts.append(RunningText(name, partial(_text_lines, read, set(places))))
    return parts


def _joined_tables(read: ReadBlocks, expected: Sequence[str]) -> list[Block]:
    """A table without a header goes on from the one just above it, if that is as wide."""
    blocks: list[Block] = []
    above: Grid | None = None
    for block in read():
        if isinstance(block, str):
            above = None if block.strip() else above
        elif above and above.width == block.width > 1 and not _has_header(block, expected):
            down = len(above.rows)
            above.merges += [Merge(at, top + down, end + down) for at, top, end in block.merges]
            above.rows += block.rows
            continue
        else:
            above = block
        blocks.append(block)
    return blocks


def _has_header(grid: Grid, expected: Sequence[str]) -> bool:
    head = head_of(grid.lines())
    header = find_header(head, expected)
    return header is not None and is_header(header, head)


def _lists_records(grid: Grid, expected: Sequence[str], has_prose: bool) -> bool:
    """Whether a table has a record a row, and is not a form or a part of one patient's case."""
    head = head_of(grid.lines())
    header = find_header(head, expected)
    if header is None or header.line is head[-1] or not is_header(header, head):
        return False
    if header.asked:
        return True
    top = header_lines(header, head)
    names = [name for line in top for name in line.own.values()]
    body = [line.own for line in head if line.number > top[-1].number]
    body = [row for row in body if row not in [line.own for line in top]]
    if any(role_of(row.get(0, "")[:40]) == "section" for row in body):
        return False  # a form has labels down its first column
    roles = set(map(role_of, names))
    if "text" in roles or {"id", "section"} <= roles:
        return True
    cells = ["".join(row.values()) for row in body]
    return not has_prose and header.line.filled > 1 and ("section" in roles or is_text(cells))


def _grid_lines(read: ReadBlocks, at: int) -> Iterator[Line]:
    grid = read()[at]
    assert isinstance(grid, Grid)
    return grid.lines()


def _text_lines(read: ReadBlocks, without: Container[int]) -> Iterator[str]:
    for at, block in enumerate(read()):
        if at not in without:
            text = block if isinstance(block, str) else block.as_text()
            yield from (f"{line}\n" for line in text.split("\n"))


def cell_text(blocks: Sequence[Block]) -> str:
    """The content of a cell, which may hold paragraphs and a further table."""
    return "\n".join(block if isinstance(block, str) else block.as_text() for block in blocks)

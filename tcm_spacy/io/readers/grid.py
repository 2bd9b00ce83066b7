"""Find the header in rows of cells, under any title, and name the cells below it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice, zip_longest
from statistics import median_high
from typing import Any, NamedTuple

from tcm_spacy.io.readers.cells import as_typed, is_blank
from tcm_spacy.io.readers.columns import could_be_name, is_known_name, split_names
from tcm_spacy.io.readers.table import HEAD, Row, Table
from tcm_spacy.text.headings import name_key

_LONGEST_TITLE = 30  # rows


class Line(NamedTuple):
    number: int
    cells: Sequence[Any]
    problem: str | None = None

    @property
    def filled(self) -> int:
        return sum(not is_blank(cell) for cell in self.cells)


class Header(NamedTuple):
    asked: int  # how many of its cells the user named
    known: int  # and how many have a usual name
    line: Line


def head_of(lines: Iterable[Line]) -> list[Line]:
    return list(islice((line for line in lines if line.filled), HEAD))


def find_header(head: Sequence[Line], expected: Sequence[str]) -> Header | None:
    """The likeliest of the rows down to the first that is as full as the data."""
    if not head:
        return None
    wanted = {name_key(part) for name in expected for part in (name, *split_names(name))}
    usual = median_high(line.filled for line in head[len(head) // 2 :])
    candidates = []
    for line in head[:_LONGEST_TITLE]:
        keys = [name_key(as_typed(cell)) for cell in line.cells if could_be_name(as_typed(cell))]
        known = sum(map(is_known_name, keys)) if line.filled > 1 or usual == 1 else 0
        candidates.append(Header(len(wanted.intersection(keys)), known, line))
        if line.filled >= usual > 1 and not _is_caption(line):
            break
    if not any(header.asked or header.known for header in candidates):
        wide = [header for header in candidates if header.line.filled * 2 > usual] or candidates
        return next((header for header in wide if not _is_caption(header.line)), wide[0])
    return max(candidates, key=lambda h: (h.asked, h.known, h.line.filled))


def _is_caption(line: Line) -> bool:
    """Labels with their values, such as "导出日期：, 2024-01-01"."""
    cells = [as_typed(cell).strip().replace("：", ":") for cell in line.cells if not is_blank(cell)]
    return any(":" in cell for cell in cells) and not all(cell.endswith(":") for cell in cells)


def grid_table(name: str, lines: Callable[[], Iterator[Line]], expected: Sequence[str]) -> Table:
    header = find_header(head_of(lines()), expected)
    if header is None:
        return Table(name, [], lambda: iter(()))
    top = header.line
    columns = _unique_names(top.cells)

    def rows() -> Iterator[Row]:
        for line in lines():
            # Paged exports repeat the header.
            if line.number <= top.number or line.cells == top.cells:
                continue
            if line.problem or line.filled:
                pairs = zip_longest(columns, line.cells[: len(columns)])
                yield Row(line.number, dict(pairs), line.problem)

    return Table(name, columns, rows)


def _unique_names(cells: Sequence[Any]) -> list[str]:
    last = max(at for at, cell in enumerate(cells) if not is_blank(cell))
    names: dict[str, None] = {}
    for position, cell in enumerate(cells[: last + 1], 1):
        name = " ".join(as_typed(cell).split()) or f"column {position}"
        names[f"{name} ({position})" if name in names else name] = None
    return list(names)

"""Rows of cells before a header has named them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import islice
from typing import Any, NamedTuple

from tcm_spacy.io.readers.cells import as_typed, is_blank
from tcm_spacy.io.readers.names import known_names
from tcm_spacy.io.readers.table import HEAD

_FIGURE = r"[共计]?[-—/\d.,:%¥￥\s]*(?:[例条人份次行项剂元岁]|人次|条记录)?"
_ONLY_A_FIGURE = re.compile(_FIGURE)


class Line(NamedTuple):
    number: int
    cells: Sequence[Any]
    problem: str | None = None
    repeated: frozenset[int] = frozenset()  # the places of cells that are merged with one above

    @property
    def filled(self) -> int:
        return sum(not is_blank(cell) for cell in self.cells)

    @property
    def own(self) -> dict[int, str]:
        """The cells that were typed in this row, by their places."""
        return {
            at: text
            for at, cell in enumerate(self.cells)
            if (text := (cell if type(cell) is str else as_typed(cell)).strip())
            or not is_blank(cell)
            if at not in self.repeated
        }


class Merge(NamedTuple):
    """A cell that spans several rows, counted from 0. The last row is included."""

    column: int
    first_row: int
    last_row: int


def merged_lines(rows: Iterable[list[Any]], merges: Iterable[Merge]) -> Iterator[Line]:
    """Number the rows, and give a merged cell's value to every row that it spans."""
    starting = defaultdict(list)
    for merge in merges:
        starting[merge.first_row].append(merge)
    spanning: dict[int, tuple[int, Any]] = {}  # by column: the last row, and the value
    for row, cells in enumerate(rows):
        spanning = {column: span for column, span in spanning.items() if span[0] >= row}
        for column, (_, value) in spanning.items():
            cells += [None] * (column + 1 - len(cells))
            cells[column] = value
        yield Line(row + 1, cells, repeated=frozenset(spanning))
        for column, _, last_row in starting.pop(row, ()):
            if column < len(cells) and not is_blank(cells[column]):
                spanning[column] = last_row, cells[column]


@cache
def _total() -> re.Pattern[str]:
    words = "|".join(r"\s*".join(word) for word in known_names("total"))
    # As in 本页合计金额 (this page's total amount) and 小计（一月） (subtotal for January).
    label = rf"(?:本.)?(?:{words})(?:金额|费用|[人例]数|[(（].{{1,8}}[)）])?"
    signed = r"\s*[:：]\s*\w{1,4}"
    page = r"第\s*\d+\s*页(?:\W*共\s*\d+\s*页)?"
    return re.compile(rf"(?i){label}(?:{signed}|[:：]?{_FIGURE})|共\s*\d{_FIGURE}|{page}")


def is_total(cells: Iterable[str]) -> bool:
    """Whether a row holds only a word such as 合计 (total) and figures."""
    has_word = False
    for cell in cells:
        if len(cell) > 40:
            return False
        if _total().fullmatch(cell):
            has_word = True
        elif not _ONLY_A_FIGURE.fullmatch(cell):
            return False
    return has_word


def head_of(lines: Iterable[Line]) -> list[Line]:
    kept = (line for line in lines if line.filled and not is_total(line.own.values()))
    return list(islice(kept, HEAD))

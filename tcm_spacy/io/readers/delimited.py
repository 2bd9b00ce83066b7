"""CSV, TSV and their relatives."""

import csv
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import count, islice

from tcm_spacy.io.readers.cells import is_blank
from tcm_spacy.io.readers.columns import could_be_name
from tcm_spacy.io.readers.decoding import TextFile
from tcm_spacy.io.readers.grid import Header, Line, find_header, grid_table, head_of
from tcm_spacy.io.readers.table import Table

_SEPARATORS = ",\t;|，；"
_NO_SEPARATOR = "\x1f"  # for a single column, whose commas are part of the text
_LONGEST_CELL = 1 << 25
_HEAD_LINES = 2000


def delimited_table(file: TextFile, expected: Sequence[str]) -> Table:
    separator, header = find_layout(file, expected)
    width = len(header.line.cells) if header else 0
    # Spaces after a separator are padding if the header has them too, and otherwise text.
    unskipped = islice(_parse(file.lines(), separator, padded=False), _HEAD_LINES)
    padded = header is not None and header.line not in unskipped

    def lines() -> Iterator[Line]:
        for line in _parse(file.lines(), separator, padded=padded):
            if header and not all(map(is_blank, line.cells[width:])):
                problem = f"{len(line.cells)} cells under {width} columns: a cell needs quotes"
                line = line._replace(problem=problem)
            yield line

    return grid_table(file.name, lines, expected)


def find_layout(file: TextFile, expected: Sequence[str]) -> tuple[str, Header | None]:
    """The separator under which the top of the file is most like a table, and its header.

    csv.Sniffer is misled by a title, and by the commas inside clinical text.
    """
    top = list(islice(file.lines(), _HEAD_LINES))
    best: tuple[tuple[float, ...], str, Header | None] = ((), ",", None)
    for separator in _NO_SEPARATOR + _SEPARATORS:
        head = head_of(_parse(top, separator))
        header = find_header(head, expected)
        if header is None or (len(header.line.cells) == 1 and separator != _NO_SEPARATOR):
            continue
        names = header.line.cells
        below = [len(line.cells) for line in head if line.number > header.line.number]
        regular = below.count(len(names)) / len(below) if below else 1
        is_wide = len(names) > 1 and all(map(could_be_name, names))
        # Full-width marks separate clauses far more often than columns.
        is_table = is_wide and (header.known > 0 or (regular > 0.8 and separator.isascii()))
        score = (header.asked, is_table, header.known, regular if is_table else 0)
        if score > best[0]:
            best = (score, separator, header)
    return best[1:]


def _parse(lines: Iterable[str], separator: str, *, padded: bool = True) -> Iterator[Line]:
    """A quote that is never closed fails its own row, and swallows no other."""
    csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_CELL))
    source = iter(lines)
    again: deque[str] = deque()
    taken: list[str] = []

    def feed() -> Iterator[str]:
        while (text := again.popleft() if again else next(source, None)) is not None:
            taken.append(text)
            yield text

    for number in count(1):
        taken.clear()
        reader = csv.reader(feed(), delimiter=separator, strict=True, skipinitialspace=padded)
        try:
            yield Line(number, next(reader))
        except StopIteration:
            return
        except csv.Error:
            again.extendleft(reversed(taken[1:]))
            yield Line(number, [], "unbalanced quotation marks")

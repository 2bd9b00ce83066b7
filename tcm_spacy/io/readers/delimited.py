"""CSV, TSV and their relatives."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import count, islice, zip_longest

from tcm_spacy.io.readers.cells import is_blank, without_escapes
from tcm_spacy.io.readers.decoding import TextFile
from tcm_spacy.io.readers.grid import grid_table
from tcm_spacy.io.readers.headers import Header, find_header, shape
from tcm_spacy.io.readers.lines import Line, head_of
from tcm_spacy.io.readers.names import could_be_name, is_known_name
from tcm_spacy.io.readers.table import Table

_SEPARATORS = ",\t;|，；"
_NO_SEPARATOR = "\x1f"  # for a single column, whose commas are part of the text
_LONGEST_CELL = 1 << 25
_HEAD_LINES = 2000
_AS_TEXT = re.compile(r'\A="([^"]*)"\Z')  # how exports keep the zeros of 00123 in Excel


def delimited_table(file: TextFile, expected: Sequence[str]) -> Table:
    separator, header = find_layout(file, expected)
    width = len(header.line.cells) if header else 0
    # Spaces after a separator are padding if the header has them too, and otherwise text.
    unskipped = islice(_parse(file.lines(), separator, padded=False), _HEAD_LINES)
    padded = header is not None and header.line not in unskipped

    def lines() -> Iterator[Line]:
        most = width
        for line in _parse(file.lines(), separator, padded=padded, width=width):
            if header and not all(map(is_blank, line.cells[most:])):
                if sum(map(is_known_name, line.cells)) > 1:  # a wider table is joined to this one
                    most = len(line.cells)
                else:
                    problem = f"{len(line.cells)} cells under {most} columns: a cell needs quotes"
                    line = line._replace(problem=problem)
            whole = "".join(line.cells)
            if '="' in whole or without_escapes(whole) != whole:
                cells = [without_escapes(_AS_TEXT.sub(r"\1", cell)) for cell in line.cells]
                line = line._replace(cells=cells)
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


def _parse(
    lines: Iterable[str], separator: str, *, padded: bool = True, width: int = 0
) -> Iterator[Line]:
    """Split lines into cells, so that a stray quotation mark swallows no other row.

    `width` is the number of cells in the header, if that is known.
    """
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
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error:
            cells = None
        if cells is not None and not _are_rows(taken, separator, width):
            yield Line(number, cells)
            continue
        again.extendleft(reversed(taken[1:]))
        # Many programs write tab-separated text without quoting, so its marks are plain text.
        plain = taken[0].removesuffix("\n").split(separator)
        if cells is not None or (separator == "\t" and len(plain) == width):
            yield Line(number, plain)
        else:
            yield Line(number, [], "unbalanced quotation marks")


def _are_rows(lines: Sequence[str], separator: str, width: int) -> bool:
    """Whether what reads as one cell of several lines is whole rows between two stray marks."""
    if len(lines) < 2 or width < 2:
        return False
    rows = [line.removesuffix("\n").split(separator) for line in lines if line.strip()]
    fewest = 2 if separator == "\t" else width  # empty cells at the end may be left out
    if len(rows) < 2 or not all(fewest <= len(row) <= width for row in rows):
        return False
    columns = list(zip_longest(*rows, fillvalue=""))
    quoted = next(c for c in reversed(columns) if c[0].lstrip().startswith('"'))
    if any("字" in shape(quoted[0]) and cell and "字" not in shape(cell) for cell in quoted):
        return False
    return any(_are_keys(column, separator) for column in columns if column is not quoted)


def _are_keys(cells: Sequence[str], separator: str) -> bool:
    """Whether the cells could be the ids, or the names, of consecutive patients."""
    first, second = cells[:2]
    shapes = {shape(cell).replace("A", "") for cell in cells}
    if not first or len(shapes) > 1:
        return False
    if "0" not in shape(first):
        return separator == "\t" and not any(map(is_known_name, cells))
    # A numbered list inside a cell begins at 1, and is not filled up with zeros.
    return second != "1" and (len(second) == len(first) or not first.startswith("0"))

"""CSV, TSV and their relatives."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import count, islice

from tcm_spacy.io.readers.cells import is_blank, without_escapes
from tcm_spacy.io.readers.decoding import TextFile
from tcm_spacy.io.readers.grid import grid_table
from tcm_spacy.io.readers.headers import Header, find_header
from tcm_spacy.io.readers.line_breaks import are_rows, may_be_rows, rejoined
from tcm_spacy.io.readers.lines import Line, head_of
from tcm_spacy.io.readers.names import could_be_name, is_known_name
from tcm_spacy.io.readers.table import Table

_SEPARATORS = ",\t;|，；"
_NO_SEPARATOR = "\x1f"  # for a single column, whose commas are part of the text
_LONGEST_CELL = 1 << 25
_HEAD_LINES = 2000
_AS_TEXT = re.compile(r'\A="([^"]*)"\Z')  # how exports keep the zeros of 00123 in Excel
_UNCLEAR = "quotation marks join lines that read like several patients: remove them, or add ids"


def delimited_table(file: TextFile, expected: Sequence[str]) -> Table:
    separator, header = find_layout(file, expected)
    width = len(header.line.cells) if header else 0
    # Spaces after a separator are padding if the header has them too, and otherwise text.
    unskipped = islice(_parse(file.lines(), separator, padded=False), _HEAD_LINES)
    padded = header is not None and header.line not in unskipped

    # Excel ends a row with CR LF, and a line within a cell with LF, so its marks need no doubt.
    is_quoted = width == 1 and file.has_both_line_ends()

    def lines() -> Iterator[Line]:
        most = width
        source = _without_glued_headers(file.lines(), separator)
        parsed = _parse(source, separator, padded=padded, width=0 if is_quoted else width)
        for line in rejoined(parsed, header.line) if header else parsed:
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

    `width` is the number of cells in the header. With 0, any marks that pair up are believed.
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
        if (first := again.popleft() if again else next(source, None)) is None:
            return
        if '"' not in first and not padded and first != "\n":  # most rows, and quicker so
            yield Line(number, first.removesuffix("\n").split(separator))
            continue
        again.appendleft(first)
        taken.clear()
        reader = csv.reader(feed(), delimiter=separator, strict=True, skipinitialspace=padded)
        try:
            cells = next(reader)
        except csv.Error:
            cells = None
        is_doubted = cells is not None and len(taken) > 1 and width > 0
        if cells is not None and not (is_doubted and are_rows(taken, separator, width)):
            is_unclear = is_doubted and width == 1 and may_be_rows(taken)
            yield Line(number, cells, _UNCLEAR if is_unclear else None)
            continue
        again.extendleft(reversed(taken[1:]))
        # Many programs write tab-separated text without quoting, so its marks are plain text.
        plain = taken[0].removesuffix("\n").split(separator)
        is_plain = separator in ("\t", _NO_SEPARATOR) or taken[0].count('"') % 2 == 0
        if cells is not None or (is_plain and len(plain) == width):
            yield Line(number, plain)
        else:
            yield Line(number, [], "unbalanced quotation marks")


def _without_glued_headers(lines: Iterator[str], separator: str) -> Iterator[str]:
    """Where files were joined and one lacked its last line end, the next header shares a line."""
    header = next(lines, "")
    yield header
    glued = header if separator in header else f"\ufeff{header}"
    for line in lines:
        if line.endswith(glued) and line != header:
            yield line.removesuffix(header).removesuffix("\ufeff") + "\n"
            line = header
        yield line

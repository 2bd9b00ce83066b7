"""In delimited text, tell a line break within a cell from one that ends a row.

Quotation marks should decide, but many exports write cells as they are. A mark that a doctor typed
then seems to open a cell, and a line break that a doctor typed seems to end a row.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, zip_longest

from tcm_spacy.io.readers.columns import is_clinical
from tcm_spacy.io.readers.headers import shape
from tcm_spacy.io.readers.lines import Line, is_total
from tcm_spacy.io.readers.names import is_known_name, role_of
from tcm_spacy.text.analysis import Analysis

_RECORD_NUMBER = re.compile(r"[A-Za-z]+[-_]?\d+|\d{5,}")
_PERSON = re.compile("[男女]|.某某?")  # a sex, or a masked name
_PATIENT = re.compile(r".{0,12}?([男女]).{0,6}?(\d+)\s*[岁歲]")  # 王某，男，50岁: Wang, male, 50
_CHIEF_COMPLAINT = re.compile("主[诉訴]")
_DENIAL = re.compile("[无無不未伴]")  # "no" or "with": these go on from an earlier complaint
_CLAUSE_MARK = re.compile(r"[，。；：、:\d]")
_ANY = 0.01  # as a share of clinical terms


def are_rows(lines: Sequence[str], separator: str, width: int) -> bool:
    """Whether what reads as one cell of several lines is whole rows between two stray marks."""
    rows = [line.removesuffix("\n").split(separator) for line in lines if line.strip()]
    if width == 1:
        return len(rows) > 1 and _count_patients(lines) == len(rows)
    fewest = 2 if separator == "\t" else width  # empty cells at the end may be left out
    if len(rows) < 2 or not all(fewest <= len(row) <= width for row in rows):
        return False
    columns = list(zip_longest(*rows, fillvalue=""))
    quoted = next(c for c in reversed(columns) if c[0].lstrip().startswith('"'))
    if any("字" in shape(quoted[0]) and cell and "字" not in shape(cell) for cell in quoted):
        return False
    return any(_are_keys(column, separator) for column in columns if column is not quoted)


def _are_keys(cells: Sequence[str], separator: str) -> bool:
    """Whether the cells could be the ids, the names or the sexes of consecutive patients."""
    filled = [cell.strip() for cell in cells if cell.strip()]
    if len(filled) < (2 if separator == "\t" else len(cells)):
        return False
    if all(map(_RECORD_NUMBER.fullmatch, filled)) or all(map(_PERSON.fullmatch, filled)):
        return True
    first, second = filled[:2]
    if len({shape(cell).replace("A", "") for cell in filled}) > 1:
        return False
    if "0" not in shape(first):
        return separator == "\t" and not any(map(is_known_name, filled))
    # A numbered list inside a cell begins at 1, and is not filled up with zeros.
    return second != "1" and (len(second) == len(first) or not first.startswith("0"))


def _count_patients(lines: Sequence[str]) -> int:
    """How many lines begin with another sex and age, or else with 主诉 (chief complaint)."""
    patients = {found.groups() for found in map(_PATIENT.match, lines) if found}
    return max(len(patients), sum(bool(_CHIEF_COMPLAINT.match(line.lstrip('"'))) for line in lines))


def may_be_rows(lines: Sequence[str]) -> bool:
    """Whether the lines of a cell, in a file of one column, read like several patients."""
    if len(lines) < 2 or not all(line.strip() for line in lines):
        return False
    if 2 * _count_patients(lines) > max(len(lines), 2):
        return True
    if not all(map(_opens_with_complaint, lines)):
        return False
    return len(lines) > 2 or all("舌" in line for line in lines)  # each has its own tongue


def _opens_with_complaint(line: str) -> bool:
    first = next(iter(Analysis(line[:16]).terms), None)
    if first is None or first.start > 6 or _DENIAL.search(line, 0, first.start):
        return False
    return first.label in ("SYMPTOM", "DISEASE")


def rejoined(lines: Iterable[Line], header: Line) -> Iterator[Line]:
    """Join the pieces of each row whose text has line breaks, and no quotation marks around it."""
    texts = {at for at, name in header.own.items() if role_of(name) in ("text", "section")}
    # In the first column, a piece could not be told from a row that has only its first cell.
    if not texts or min(header.own) in texts:
        yield from lines
        return
    source = iter(lines)
    yield from islice(source, header.number)
    row, breaks, is_joined = next(source, None), "\n", False
    if row is None:
        return
    for line in source:
        if not line.cells and not line.problem:
            breaks += "\n"
            continue
        is_open = len(row.cells) - 1 in texts
        is_joined = is_open and _goes_on(row.cells, line.cells, len(header.cells), is_joined)
        if is_joined:
            cut = row.cells[-1] + breaks + line.cells[0]
            row = row._replace(cells=[*row.cells[:-1], cut, *line.cells[1:]])
        else:
            yield row
            row = line
        breaks = "\n"
    yield row


def _goes_on(row: Sequence[str], piece: Sequence[str], width: int, is_joined: bool) -> bool:
    """Whether a line is more of the row above it, which ends in a column of text."""
    if not piece or len(row) + len(piece) - 1 > width or is_total(piece):
        return False
    start = piece[0]
    if is_known_name(start.strip()) and start[-1] not in ":：":  # the header again
        return False
    # A lone word is a title, or a cell of the first column.
    is_clause = _CLAUSE_MARK.search(start) and not is_clinical(row[:1], share=_ANY)
    if is_clause and is_clinical([start], share=_ANY):
        return True
    # Under an id, Chinese begins no new row. After a whole row it may be a note on the table.
    is_unfinished = is_joined or len(row) < width
    return is_unfinished and "字" in shape(start) and "字" not in shape(row[0])

"""In RTF and in .doc files, a table is a run of paragraphs that are marked as its parts."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

from tcm_spacy.io.readers.documents import Block, Grid


class CellPlace(NamedTuple):
    right_edge: int
    is_merged_upwards: bool


class Paragraph(NamedTuple):
    text: str
    in_table: bool = False
    ends_cell: bool = False
    ends_row: Sequence[CellPlace] | None = None  # the places of its cells, if it ends a row


class _Row(NamedTuple):
    cells: list[str]
    places: Sequence[CellPlace]


def paragraph_blocks(paragraphs: Iterable[Paragraph]) -> list[Block]:
    parts: list[str | _Row] = []
    row: list[str] = []
    cell: list[str] = []
    for paragraph in paragraphs:
        if paragraph.ends_row is not None:
            parts.append(_Row(row, paragraph.ends_row))
            row = []
        elif paragraph.ends_cell:
            row.append("\n".join([*cell, paragraph.text]))
            cell = []
        elif paragraph.in_table or row or cell:
            cell.append(paragraph.text)
        else:
            parts.append(paragraph.text)
    blocks: list[Block] = []
    for _, group in groupby([*parts, *row, *cell], type):
        alike = list(group)
        rows = [part for part in alike if isinstance(part, _Row)]
        blocks += [_grid(rows)] if rows else map(str, alike)
    return blocks


def _grid(rows: Sequence[_Row]) -> Grid:
    """Lay rows out as a grid. Where cells span columns, their right edges say where they belong."""
    grid = Grid()
    edges = [place.right_edge for place in max((row.places for row in rows), key=len)]
    for cells, places in rows:
        grid.rows.append([])
        for at, text in enumerate(cells):
            grid.add_cell(text, is_merged_upwards=at < len(places) and places[at][1])
            if at < len(places) < len(edges):
                distances = [abs(edge - places[at].right_edge) for edge in edges]
                grid.rows[-1] += [""] * (distances.index(min(distances)) + 1 - len(grid.rows[-1]))
    return grid


def paired(text: str) -> str:
    """Both formats store a rare character as two halves (surrogates), which this joins."""
    return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")

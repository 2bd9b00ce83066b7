"""Make a table of rows of cells: name the cells, and leave out the rows that are no records."""

from collections.abc import Callable, Iterator, Sequence

from tcm_spacy.io.readers.columns import is_clinical
from tcm_spacy.io.readers.headers import (
    column_names,
    explains_columns,
    find_header,
    header_lines,
    is_header,
    is_record,
    shape,
    unique_names,
)
from tcm_spacy.io.readers.lines import Line, head_of, is_total
from tcm_spacy.io.readers.names import UNNAMED, could_be_name, known_names, role_of
from tcm_spacy.io.readers.table import Row, Table
from tcm_spacy.text.headings import name_key


def grid_table(name: str, lines: Callable[[], Iterator[Line]], expected: Sequence[str]) -> Table:
    """The table in some lines. Column names that are `expected` help to find its header."""
    head = head_of(lines())
    header = find_header(head, expected)
    if header is None:
        return Table(name, [], lambda: iter(()))
    top = header_lines(header, head)
    has_header = len(top) > 1 or is_header(header, head)
    names = column_names(top)
    if not has_header and expected and all(map(UNNAMED.fullmatch, expected)):
        names, last = [], 0
    else:
        last = top[-1].number
        under = next((line for line in head if line.number > last), None)
        last = under.number if under and explains_columns(under, names) else last
    sound = [line for line in head if line.number >= min(last, top[0].number) and not line.problem]
    used = {at for line in (*top, *sound) for at in line.own}
    names = unique_names([*names, *[""] * (max(used) + 1 - len(names))])
    columns = [names[at] for at in sorted(used)]
    # Paged exports repeat the title and the header.
    furniture = [line.own for line in head if line.number <= last]
    by_key = _by_key(columns)
    title_shapes = {shape(line.own.get(0, "")) for line in head if line.number < top[0].number}

    def rows() -> Iterator[Row]:
        order = names
        held: list[Row] = []  # lone short cells, which are titles if a header follows them
        for line in lines():
            if line.number <= last:
                if line.number < top[0].number and is_record(line):
                    yield Row(line.number, dict.fromkeys(columns), "it stands above the header")
                continue
            own = line.own
            if not own and not line.problem:
                continue
            if own in furniture:
                order, held = names, []
            elif has_header and (again := _header_again(own, by_key)):
                order, held = again, []
            elif not is_total(own.values()):
                held.append(_row(line, order, columns))
                if len(own) > 1 or len(columns) == 1 or not _could_be_title(line, title_shapes):
                    yield from held
                    held = []
        yield from held

    return Table(name, columns, rows, has_header)


def _could_be_title(line: Line, shapes: set[str]) -> bool:
    """Whether a row's only cell is formed like a title at the top of the table."""
    title = line.own.get(0)
    if not title or line.problem or line.repeated or not could_be_name(title):
        return False
    return shape(title) in shapes and not is_clinical([title])


def _row(line: Line, order: Sequence[str], columns: Sequence[str]) -> Row:
    def name(at: int) -> str:
        return order[at] if at < len(order) else f"column {at + 1}"

    if order == columns and len(line.cells) == len(columns) and not line.repeated:  # most rows
        return Row(line.number, dict(zip(columns, line.cells, strict=True)), line.problem)
    cells = dict.fromkeys(columns)
    for at, value in enumerate(line.cells):
        if name(at) in cells or value:
            cells[name(at)] = value
    return Row(line.number, cells, line.problem, frozenset(map(name, line.repeated)))


def _header_again(cells: dict[int, str], by_key: dict[str, str]) -> list[str] | None:
    """The column at each place, if this row is the header of a second table joined to the first.

    It may spell the names differently, and have them in another order.
    """
    if not cells or cells[min(cells)].isdecimal():  # most rows begin with a number
        return None
    if not all(map(could_be_name, cells.values())):
        return None
    meant = {at: by_key.get(name_key(cell)) for at, cell in cells.items()}
    matched = len(set(meant.values()) - {None})
    if matched < min(2, len(set(by_key.values()))) or 2 * matched < len(cells):
        return None
    return unique_names([meant.get(at) or cells.get(at) for at in range(max(cells) + 1)])


def _by_key(columns: Sequence[str]) -> dict[str, str]:
    """Map each folded name to its column. The text and id also get their usual names."""
    roles = {role_of(column): column for column in reversed(columns)}
    usual = {key: roles[r] for r in ("text", "id") if r in roles for key in known_names(r)}
    return usual | {name_key(column): column for column in columns}

"""A record's cell in a column that the user names."""

from tcm_spacy.files.cells import as_typed
from tcm_spacy.files.records import Record
from tcm_spacy.files.table import InputError, Table


def cell_of(record: Record, column: str) -> str:
    """As typed, whatever the case, width and spacing of the column's name."""
    if "" in record.cells and len(record.cells) == 1:
        raise InputError(f"{record.source} is running text, so it has no column {column!r}.")
    names = Table(record.source, list(record.cells), lambda: iter(()))
    return as_typed(record.cells[names.column(column)]).strip()

"""Read the files that users bring: as tables of named cells, or as records of text."""

from tcm_spacy.io.readers.cells import as_typed
from tcm_spacy.io.readers.records import BadRow, Part, Record
from tcm_spacy.io.readers.sources import ReadOptions, RecordSource, read_records
from tcm_spacy.io.readers.table import InputError, Row, Table
from tcm_spacy.io.readers.tables import read_table

__all__ = [
    "BadRow",
    "InputError",
    "Part",
    "ReadOptions",
    "Record",
    "RecordSource",
    "Row",
    "Table",
    "as_typed",
    "read_records",
    "read_table",
]

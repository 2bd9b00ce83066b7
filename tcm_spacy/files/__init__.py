"""Read the files that users bring: as tables of named cells, or as records of text."""

from tcm_spacy.files.cells import as_typed
from tcm_spacy.files.records import BadRow, Part, Record
from tcm_spacy.files.sources import ReadOptions, RecordSource, read_records
from tcm_spacy.files.table import InputError, Row, Table
from tcm_spacy.files.tables import read_table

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

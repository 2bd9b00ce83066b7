"""Decide whether the inputs are text to extract, or tables that already list the herbs."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from tcm_spacy.io.readers import InputError, ReadOptions, RecordSource, Table
from tcm_spacy.mining.herb_tables import InputTables
from tcm_spacy.mining.table_records import TableRecords
from tcm_spacy.mining.visits import BUILT_IN_GROUPS
from tcm_spacy.text.headings import name_key
from tcm_spacy.text.lexicon import Term
from tcm_spacy.text.weights import WEIGHT_STANDARDS


@dataclass(frozen=True)
class Inputs:
    records: RecordSource | TableRecords
    files: list[Path]
    notes: list[str]  # what was chosen on the user's behalf
    warnings: list[str]  # what was left out or found amiss


def open_inputs(
    paths: Iterable[str | Path | Table],
    options: ReadOptions,
    *,
    herbs_column: str | None,
    by: str | None,
    weights: str | None,
    terms: Sequence[Term] = (),
    names: Mapping[Path, str] | None = None,
) -> Inputs:
    """Open the inputs, and refuse a column that none has before any text is extracted."""
    if herbs_column and options.text_columns:
        raise InputError("Give either --herbs-column or --text-column.")
    if weights and weights not in WEIGHT_STANDARDS:
        raise InputError(f"The weights are one of {', '.join(WEIGHT_STANDARDS)}, not {weights!r}.")
    paths = list(paths)
    opened = InputTables(paths, options, names or {})
    columns = {name_key(column) for table in opened.tables for column in table.columns}
    if by and name_key(by) not in {*columns, *BUILT_IN_GROUPS}:
        listings = [table.listing() for table in opened.tables[:3]]
        built_in = f"Without a column, compare by {', '.join(BUILT_IN_GROUPS)}."
        raise InputError(" ".join([f"The input has no column {by!r}.", *listings, built_in]))
    if tables := [] if options.text_columns else opened.herb_tables(herbs_column):
        records = TableRecords(
            [replace(t, standard=weights or t.standard) for t in tables], by, terms
        )
        return Inputs(records, opened.files, records.notes, [*opened.left_out, *records.warnings])
    source = RecordSource(paths, options, names=names)
    notes = [note for note in source.notes if note not in source.left_out]
    return Inputs(source, source.files, notes, source.left_out)

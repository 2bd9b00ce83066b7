"""Turn a table of records and syndrome names, or the public corpora, into training cases.

python -m tcm_spacy.components.syndrome.training.convert INPUT... OUT [--syndrome-column NAME] ...
"""

import csv
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated

import typer

from tcm_spacy.components.syndrome.elements import ElementTable
from tcm_spacy.components.syndrome.training.cases import SPLITS, Case, named_case, write_cases
from tcm_spacy.components.syndrome.training.public import public_corpus
from tcm_spacy.io.readers import BadRow, InputError, Table, as_typed, read_table
from tcm_spacy.io.readers.cells import FORMULA
from tcm_spacy.io.readers.columns import text_columns
from tcm_spacy.io.readers.names import split_names
from tcm_spacy.io.readers.records import MAX_LENGTH, table_records
from tcm_spacy.text.headings import name_key
from tcm_spacy.training.command import run

_SYNDROME_COLUMNS = (
    "norm_syndrome",
    "syndrome",
    "证型",
    "证候",
    "辨证",
    "证名",
    "中医证型",
    "中医证候",
)
# TCM-SD's releases name the history and the four examinations in two ways.
_TCM_SD_COLUMNS = ("chief_complaint", "description", "medical_history", "detection", "FDMR")
_SPLIT_OF_TENTH = ("dev", "test", *["train"] * 8)


def _label_columns(table: Table, asked: str) -> list[str]:
    if asked:
        return [
            table.column(name)
            for name in ([asked] if asked in table.columns else split_names(asked))
        ]
    by_key = {name_key(column): column for column in table.columns}
    for name in map(name_key, _SYNDROME_COLUMNS):
        if name in by_key:
            return [by_key[name]]
    raise InputError(
        f"Which column of {table.name} holds the syndrome? {table.listing()} "
        "Name it with --syndrome-column."
    )


def _text_columns(table: Table, asked: str, labels: Sequence[str]) -> list[str]:
    if not asked and "chief_complaint" in table.columns:
        return [column for column in _TCM_SD_COLUMNS if column in table.columns]
    unlabelled = Table(table.name, [c for c in table.columns if c not in labels], table.rows)
    found = text_columns(table, [asked]) if asked else text_columns(unlabelled)
    if both := set(found) & set(labels):
        raise InputError(f"The column {both.pop()!r} cannot be both the text and its label.")
    return found


class TableReader:
    """Reads tables as cases, and counts what it has to leave out."""

    def __init__(self, elements: ElementTable, *, open_locations: bool) -> None:
        self.elements, self.open_locations = elements, open_locations
        self.left_out: Counter[str] = Counter()
        self.names: Counter[str] = Counter()

    def cases(self, table: Table, text: str, syndrome: str, group: str) -> Iterator[Case]:
        labels = _label_columns(table, syndrome)
        by = table.column(group) if group else None
        others = [*labels, *filter(None, [by])]
        for record in table_records(table, _text_columns(table, text, others), None, MAX_LENGTH):
            if isinstance(record, BadRow):
                self.left_out[record.reason] += 1
                continue
            name = "，".join(filter(None, (as_typed(record.cells.get(c)).strip() for c in labels)))
            self.names[name] += 1
            case = named_case(record.text, name, self.elements, open_locations=self.open_locations)
            case.group = as_typed(record.cells.get(by)).strip() or None if by else None
            if case.elements:
                yield case
            else:
                self.left_out["the syndrome is empty, or names no element (see names.csv)"] += 1

    def write_names(self, path: Path) -> None:
        """Every name with its elements, for the researcher to check."""
        with path.open("w", encoding="utf-8-sig", newline="") as file:
            rows = csv.writer(file)
            rows.writerow(["name", "records", "elements", "left open"])
            for name, count in self.names.most_common():
                cell = f"'{name}" if FORMULA.match(name) else name
                rows.writerow([cell, count, *map(" ".join, self.elements.split(name))])


def _split(cases: Sequence[Case]) -> dict[str, list[Case]]:
    """8:1:1 by text, so that a repeated record is never held out from itself."""
    splits: dict[str, list[Case]] = {split: [] for split in SPLITS}
    for case in cases:
        splits[_SPLIT_OF_TENTH[case.bucket(10)]].append(case)
    if not splits["train"] or not splits["dev"]:
        raise InputError(f"{len(cases)} usable record(s) are too few to train on and to hold out.")
    return splits


def main(
    inputs: Annotated[list[Path], typer.Argument(help="Tables, or the folder of public corpora.")],
    output: Path,
    text_column: Annotated[str, typer.Option(help="One name, or several between commas.")] = "",
    syndrome_column: Annotated[str, typer.Option(help="Likewise, as in 证型,病位.")] = "",
    group_column: Annotated[str, typer.Option(help="A doctor or disease: one book each.")] = "",
    only: Annotated[str, typer.Option(help="Keep the records of this group alone.")] = "",
    sheet: str | None = None,
    encoding: str | None = None,
    elements: Annotated[Path | None, typer.Option(help="Your rows for the element table.")] = None,
    open_locations: Annotated[
        bool, typer.Option(help="A name without a location leaves all locations unknown.")
    ] = False,
    labels: Annotated[Path, typer.Option(help="With the public corpora.")] = Path("assets/labels"),
    unlabelled: Annotated[Path | None, typer.Option(help="Likewise: cases to mine.")] = None,
) -> None:
    if (inputs[0] / "syndrome").is_dir():
        splits = public_corpus(inputs[0] / "syndrome", labels, unlabelled)
    else:
        reader = TableReader(ElementTable.load(elements), open_locations=open_locations)
        asked = [*split_names(text_column), *split_names(syndrome_column)]
        tables = [read_table(p, encoding=encoding, sheet=sheet, expected=asked) for p in inputs]
        columns = text_column, syndrome_column, group_column
        cases = [case for table in tables for case in reader.cases(table, *columns)]
        output.mkdir(parents=True, exist_ok=True)
        reader.write_names(output / "names.csv")
        for reason, count in reader.left_out.items():
            print(f"Left out {count} row(s): {reason}.")
        if only and not (cases := [case for case in cases if case.group == only]):
            raise InputError(f"No record has {only!r} in the column given by --group-column.")
        splits = _split(cases)
    for split, rows in splits.items():
        write_cases(output / f"{split}.jsonl", rows)
    print(", ".join(f"{len(rows)} {split}" for split, rows in splits.items()))


if __name__ == "__main__":
    run(main)

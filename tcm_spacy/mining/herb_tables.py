"""Tell tables of herbs from tables of text, and find what each of their columns holds."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import islice
from pathlib import Path
from statistics import median

from tcm_spacy.components.prescriptions.doses import grams
from tcm_spacy.io.readers import InputError, ReadOptions, RecordSource, Table, as_typed, columns
from tcm_spacy.io.readers.names import role_of
from tcm_spacy.io.readers.table import HEAD
from tcm_spacy.mining.herb_cells import lists_herbs, read_herbs
from tcm_spacy.mining.visits import FINDING_KINDS, LASTING_KINDS
from tcm_spacy.text.folding import fold
from tcm_spacy.text.headings import column_key, name_key
from tcm_spacy.text.lexicon import builtin_lexicon
from tcm_spacy.text.tables import data_rows
from tcm_spacy.text.weights import WEIGHT_STANDARDS

_STANDARD = "pharmacy"  # 1 钱 is 3 g, as in the default pipeline
_VISIT_HERBS = "visit_herbs"
_COMPANIONS = ("records", "cases", "visits", "entities")
_TERM_SEPARATOR = re.compile(r"[,，、;；。|\n]+")
_SPREAD = 3  # columns of single herbs; two may be a typed name beside its standard name
_KNOWN_TERMS = 0.8  # the share of known terms above which a column is a list and not prose


@dataclass
class HerbTable:
    table: Table
    columns: dict[str, str]  # by the roles of data/column_names.tsv, and "id"
    one_herb_a_row: bool
    standard: str = _STANDARD
    companions: dict[str, Table] = field(default_factory=dict)  # other tables of the same run


class InputTables(RecordSource):
    """The tables in the inputs, opened as for `extract`, whether or not they have text."""

    def __init__(
        self, paths: Iterable[str | Path | Table], options: ReadOptions, names: Mapping[Path, str]
    ) -> None:
        self.tables: list[Table] = []
        super().__init__(paths, options, names=names)

    def _add_table(self, table: Table) -> None:
        self.tables.append(table)

    def herb_tables(self, herbs_column: str | None) -> list[HerbTable]:
        """The tables to read without extraction, or none if there is text to extract."""
        key = self.options.id_column
        if herbs_column is None and (ours := list(filter(_is_visit_herbs, self.tables))):
            return [self._with_companions(table) for table in ours]
        for table in self.tables:
            if {"record", "normal"} <= set(table.columns) and herbs_column is None:
                raise InputError(
                    f"{table.name} does not hold the whole prescription of each visit. "
                    "Give the table visit_herbs."
                )
        has_text, found = bool(self._readers), []
        for table in self.tables:
            if layout := _layout(table, key, herbs_column):
                found.append(layout)
            else:
                has_text |= _has_text(table)
                self._leave_out(f"Left out {table.name}. {table.listing()}")
        if herbs_column and not found:
            listing = " ".join(table.listing() for table in self.tables[:3])
            raise InputError(f"No table has a column {herbs_column!r}. {listing}")
        if herbs_column and self._readers:
            self._leave_out("Left out the running text, since --herbs-column was given.")
        return [] if has_text and herbs_column is None else found

    def _with_companions(self, table: Table) -> HerbTable:
        # A table too long for one sheet goes on in visit_herbs_2.
        name = re.sub(rf"{_VISIT_HERBS}_\d+", _VISIT_HERBS, table.name)
        companions = {
            kind: _joined(pieces)
            for kind in _COMPANIONS
            for pattern in [re.escape(name).replace(_VISIT_HERBS, rf"{kind}(?:_\d+)?")]
            if _VISIT_HERBS in name
            and (pieces := [t for t in self.tables if re.fullmatch(pattern, t.name)])
        }
        if "entities" not in companions:
            self._leave_out(
                f"{table.name} has no findings. To compare herbs with them, give the whole "
                "folder or workbook that extract wrote."
            )
        named = _named_columns(table, self.options.id_column)
        return HerbTable(replace(table, name=name), named, True, _standard_of(table), companions)


def terms_in(cell: str) -> list[str]:
    return [term for piece in _TERM_SEPARATOR.split(cell) if (term := piece.strip())]


def _joined(pieces: list[Table]) -> Table:
    return replace(pieces[0], rows=lambda: (row for piece in pieces for row in piece))


def _is_visit_herbs(table: Table) -> bool:
    """Other tables of `extract` have these two columns too, beside others that this one lacks."""
    names = set(table.columns)
    return {"visit", "normal"} <= names and not names & {"change", "label", "route", "kind"}


@cache
def _usual_names() -> dict[str, list[str]]:
    rows = data_rows(Path(__file__).with_name("data") / "column_names.tsv")
    return {role: [name_key(name) for name in names.split("|")] for role, names in rows}


def _columns_for(role: str, table: Table) -> list[str]:
    return [c for key in _usual_names()[role] for c in table.columns if column_key(c) == key]


def _named_columns(table: Table, id_column: str | None) -> dict[str, str]:
    named = {role: found[0] for role in _usual_names() if (found := _columns_for(role, table))}
    if key := columns.id_column(table, id_column):
        named["id"] = key
    return named


def _layout(table: Table, id_column: str | None, herbs_column: str | None) -> HerbTable | None:
    head = list(islice(table, HEAD))
    cells = {
        column: [cell for row in head if (cell := as_typed(row.cells.get(column)).strip())]
        for column in table.columns
    }
    if herbs_column:
        lists = [column for column in cells if name_key(column) == name_key(herbs_column)]
    else:
        candidates = dict.fromkeys([*_columns_for("herb", table), *cells])
        lists = [c for c in candidates if lists_herbs([x[:500] for x in cells[c][:50]], _STANDARD)]
    if not lists:
        return None
    herb = lists[0]
    named = {role: c for role, c in _named_columns(table, id_column).items() if c != herb}
    kinds = {column: role for role, column in named.items() if role in FINDING_KINDS}
    others = (column for column in cells if column != herb)
    if not herbs_column and any(_is_prose(c, cells[c], kinds.get(c)) for c in others):
        return None
    sizes = [len({h["text"] for h in read_herbs(cell, _STANDARD).herbs}) for cell in cells[herb]]
    if median(sizes or [0]) == 1 and len(lists) >= _SPREAD:
        raise InputError(
            f"{table.name} seems to have one herb a column. Join each row's herbs in one cell, "
            "for example with Excel's TEXTJOIN, and name that column with --herbs-column."
        )
    if not table.has_header and not herbs_column:
        raise InputError(f"{table.name} seems to have no header. Add a row of column names.")
    one_a_row = median(sizes or [0]) == 1 and bool({"id", "prescription"} & set(named))
    if len(lists) > 1 and not herbs_column and not _columns_for("herb", table):
        raise InputError(
            f"Which column of {table.name} lists the whole prescription? {table.listing()} "
            "Name it with --herbs-column."
        )
    return HerbTable(table, named | {"herb": herb}, one_a_row)


def _is_prose(column: str, cells: list[str], kind: str | None) -> bool:
    """Whether a column has findings that only extraction can read, such as a chief complaint."""
    if kind in LASTING_KINDS or role_of(column) not in ("text", "section"):
        return False
    terms = [term for cell in cells for term in terms_in(fold(cell))]
    known = sum(term in builtin_lexicon().terms for term in terms)
    return known < _KNOWN_TERMS * len(terms) and columns.is_text(cells)


def _has_text(table: Table) -> bool:
    try:
        columns.text_columns(table)
    except InputError as error:
        return not isinstance(error, columns.NoTextColumn)
    return True


def _standard_of(table: Table) -> str:
    """The weights that the table's own grams follow, so that a corrected dose follows them too."""
    votes = Counter({_STANDARD: 0})
    for row in islice(table, 10 * HEAD):
        dose, unit, given = (as_typed(row.cells.get(c)) for c in ("dose", "unit", "grams"))
        if unit in ("钱", "两") and dose.replace(".", "", 1).isdecimal():
            votes.update(
                name
                for name in WEIGHT_STANDARDS
                if as_typed(grams(float(dose), unit, name)) == given
            )
    return votes.most_common(1)[0][0]

"""Which columns hold the text and the id."""

import re
from collections.abc import Mapping, Sequence
from itertools import islice

from tcm_spacy.io.readers.cells import as_typed
from tcm_spacy.io.readers.names import (
    UNNAMED,
    as_names,
    could_be_name,
    known_names,
    role_of,
    split_names,
)
from tcm_spacy.io.readers.table import HEAD, InputError, Table
from tcm_spacy.text.analysis import Analysis
from tcm_spacy.text.folding import HAN
from tcm_spacy.text.headings import column_key, name_key, section_of

_HAN = re.compile(f"[{HAN}]")
_PROSE = 8  # Chinese characters a cell, on average: more than a name or a department has
# A column of diseases or syndromes alone is more often the user's own grouping than text.
_CLINICAL_LABELS = ("SYMPTOM", "TONGUE", "PULSE", "PRINCIPLE", "FORMULA", "HERB")


class NoTextColumn(InputError):
    """Nothing in the table looks like clinical text."""


def text_columns(table: Table, asked: str | Sequence[str] = ()) -> list[str]:
    """The columns that were asked for, or else those that hold the records' text."""
    if asked:
        names = [part for name in as_names(asked) for part in _listed(table, name)]
        return list(dict.fromkeys(map(table.column, names)))
    head = list(islice(table, HEAD))
    samples = {
        column: [cell[:200] for row in head if (cell := as_typed(row.cells.get(column)).strip())]
        for column in table.columns
    }
    chosen, is_clear = _likely_text_columns(samples)
    if not table.has_header and (chosen or not all(map(could_be_name, table.columns))):
        longest = max(samples, key=lambda name: (is_text(samples[name]), _size(samples[name])))
        position = table.columns.index(longest) + 1
        raise (InputError if chosen else NoTextColumn)(
            f"{table.name} seems to have no header. Add a row of column names, or give "
            f'--text-column "column {position}". If its first row is a header, give the '
            "column's name."
        )
    if not is_clear:
        raise (InputError if chosen else NoTextColumn)(
            f"Which column of {table.name} holds the text? {table.listing()} "
            "Name it with --text-column; repeat the option for several."
        )
    return chosen


def _likely_text_columns(samples: Mapping[str, list[str]]) -> tuple[list[str], bool]:
    """The candidates, and whether it is clear that they make one record together."""
    named = [column for column in samples if role_of(column) == "text"]
    sections = [column for column in samples if role_of(column) == "section"]
    unnamed = [c for c in samples if UNNAMED.fullmatch(c) and is_text(samples[c])]
    prose = [c for c in samples if _is_prose(samples[c]) and c not in unnamed]
    others = [c for c in samples if not role_of(c) and c not in unnamed]
    if named:
        # Beside a column of whole records, a short 诊断 (diagnosis) is a label and not more text.
        rivals = [*named, *(c for c in sections if c in prose)]
        signs = [c for c in sections if column_key(c) in known_names("舌脉") or _is_sign(c)]
        return list(dict.fromkeys([*rivals, *unnamed, *signs])), len(rivals) == 1
    if sections and set(prose) <= set(sections):
        clinical = [c for c in others if is_clinical(samples[c])]
        return _in_reading_order([c for c in samples if c in sections + unnamed + clinical]), True
    rivals = list(dict.fromkeys(sections + prose))
    if not rivals and not unnamed:
        rivals = [column for column in others if is_clinical(samples[column])]
    return rivals + unnamed, len(rivals) <= 1 and bool(rivals + unnamed)


def _is_sign(column: str) -> bool:
    return section_of(column) == "舌脉"


def _in_reading_order(columns: list[str]) -> list[str]:
    """Sections come in their usual order. Any other column follows the one on its left."""
    order, ranks, rank = known_names("section"), {}, -1
    for column in columns:
        rank = order.index(column_key(column)) if role_of(column) == "section" else rank
        ranks[column] = rank
    return sorted(columns, key=ranks.__getitem__)


def id_column(table: Table, asked: str | None = None) -> str | None:
    if asked is not None:
        return table.column(asked)
    by_key = {name_key(column): column for column in reversed(table.columns)}
    return next((by_key[key] for key in known_names("id") if key in by_key), None)


def is_text(cells: Sequence[str]) -> bool:
    """Whether cells hold Chinese prose, or short clinical notes such as 舌红 (red tongue)."""
    return _is_prose(cells) or is_clinical(cells)


def _size(cells: Sequence[str]) -> int:
    return len(_HAN.findall("".join(cells)))


def _is_prose(cells: Sequence[str]) -> bool:
    return bool(cells) and _size(cells) >= _PROSE * len(cells)


def is_clinical(cells: Sequence[str], *, share: float = 0.5) -> bool:
    """Whether at least this share of the Chinese in these cells is findings or treatment."""
    if not (characters := _size(cells)):
        return False
    terms = [term for term in Analysis("。".join(cells)).terms if term.label in _CLINICAL_LABELS]
    return sum(term.end - term.start for term in terms) >= share * characters


def _listed(table: Table, name: str) -> list[str]:
    is_one = any(name_key(column) == name_key(name) for column in table.columns)
    return [name] if is_one else split_names(name) or [name]

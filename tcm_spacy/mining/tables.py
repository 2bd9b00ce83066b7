"""A study's tables, for files and for pandas."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import islice
from typing import Any, NamedTuple, get_args, get_type_hints

import pyarrow as pa

from tcm_spacy.io.columns import arrow_type
from tcm_spacy.io.tables import Rows
from tcm_spacy.mining.comparisons import Comparison
from tcm_spacy.mining.frequencies import DoseSummary, Frequency, GroupFrequency, Profile
from tcm_spacy.mining.network import Clustered, CoreHerb, Pair
from tcm_spacy.mining.rules import HerbSet, Rule
from tcm_spacy.mining.study import Study
from tcm_spacy.mining.visits import FINDING_KINDS, Herb

LIST_SEPARATOR = "、"
VISIT_TABLE = "mined_visits"
_ROWS_AT_ONCE = 2000


class Figure(NamedTuple):
    name: str
    value: float | None


class MinedVisit(NamedTuple):
    """The source of every number: one visit as it was counted. `mine` can read it again."""

    record: int
    id: str
    visit: int
    status: str
    group: str
    herbs: str
    syndrome: tuple[str, ...]
    symptom: tuple[str, ...]
    tongue: tuple[str, ...]
    pulse: tuple[str, ...]
    disease: tuple[str, ...]
    absent: tuple[str, ...]


# Each table's type of row, and the attribute of a Study that holds the rows.
RESULT_TABLES: dict[str, tuple[type, str]] = {
    "herb_frequencies": (Frequency, "frequencies"),
    "herb_doses": (DoseSummary, "dose_summaries"),
    "herb_properties": (Profile, "profiles"),
    "herb_sets": (HerbSet, "sets"),
    "herb_rules": (Rule, "rules"),
    "herb_pairs": (Pair, "pairs"),
    "core_prescription": (CoreHerb, "core"),
    "herb_clusters": (Clustered, "clusters"),
    "herbs_by_finding": (Comparison, "by_finding"),
    "herb_changes": (Comparison, "by_change"),
    "group_frequencies": (GroupFrequency, "group_frequencies"),
    "herbs_by_group": (Comparison, "by_group"),
}
TABLE_NAMES = ("summary", *RESULT_TABLES, VISIT_TABLE, "errors")

NamedTable = tuple[str, pa.Schema, Rows]


def result_tables(study: Study) -> Iterator[NamedTable]:
    """Each table ends with the column `visits`, which says what its denominators count."""
    chosen = study.settings.visits
    tested = "first" if chosen == "first" else "first counted of each case"
    visits = {"by_finding": tested, "by_group": tested, "by_change": "follow-ups"}
    yield _table("summary", Figure, study.summary.items(), visits=chosen)
    for name, (row_type, attribute) in RESULT_TABLES.items():
        rows = getattr(study, attribute)
        yield _table(name, row_type, rows, visits=visits.get(attribute, chosen))


def visit_table(study: Study) -> Iterator[NamedTable]:
    """The table in pieces, since it has a row for every visit."""
    rows = (
        (
            *(visit.record, visit.id, visit.number, status.value, visit.group),
            LIST_SEPARATOR.join(map(_written, visit.herbs)),
            *(tuple(visit.stated(kind)) for kind in FINDING_KINDS),
            tuple(visit.absent),
        )
        for visit, status, *_ in study.visits()
    )
    while some := list(islice(rows, _ROWS_AT_ONCE)):
        yield _table(VISIT_TABLE, MinedVisit, some)


@lru_cache(maxsize=1 << 16)
def _written(herb: Herb) -> str:
    return herb.name if herb.dose is None else f"{herb.name}{herb.dose:.10g}{herb.unit}"


def _table(name: str, row_type: type, rows: Iterable[tuple[Any, ...]], **same: str) -> NamedTable:
    """`same` gives further columns, each with one value for all rows."""
    # The first argument of `float | None` or of `tuple[str, ...]` is the type of the cell.
    hints = get_type_hints(row_type) | dict.fromkeys(same, str)
    types = {column: arrow_type((*get_args(hint), hint)[0]) for column, hint in hints.items()}
    cells = [
        [LIST_SEPARATOR.join(v) if type(v) is tuple else v for v in (*row, *same.values())]
        for row in rows
    ]
    return name, pa.schema(types), cells

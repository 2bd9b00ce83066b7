"""Keep a run's visits on disk, and give them back case by case."""

import sqlite3
import weakref
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter

from pydantic_core import from_json, to_json

from tcm_spacy.io.tables import Term
from tcm_spacy.mining.incidence import Numbering
from tcm_spacy.mining.visits import Herb, Visit

_BY_CASE = """
    SELECT min(rowid) OVER (PARTITION BY case_key) AS first_row, cells FROM visits
    ORDER BY first_row, rowid
"""


class VisitStore:
    """A patient's rows may lie anywhere in the input, so a database brings them together.

    Herbs and findings are stored as numbers, and only the distinct ones stay in memory.
    """

    def __init__(self) -> None:
        # Without a name, SQLite uses a private file, which it deletes however the program ends.
        self._database = sqlite3.connect("", check_same_thread=False)
        weakref.finalize(self, self._database.close)
        self._database.execute("CREATE TABLE visits (case_key TEXT, cells BLOB)")
        self._herbs: Numbering[Herb] = Numbering()
        self._findings: Numbering[Term] = Numbering()

    def add(self, visits: Iterable[Visit]) -> None:
        rows = ((repr(visit.case), self._packed(visit)) for visit in visits)
        self._database.executemany("INSERT INTO visits VALUES (?, ?)", rows)

    def _packed(self, visit: Visit) -> bytes:
        numbered = [self._herbs.of(visit.herbs), self._findings.of(visit.findings)]
        keys = [visit.record, visit.id, visit.number]
        return to_json([keys, *numbered, visit.absent, visit.group, visit.doubtful])

    def __iter__(self) -> Iterator[list[Visit]]:
        """The visits of each case. Cases and their visits come in the order of the input."""
        herb, finding = list(self._herbs).__getitem__, list(self._findings).__getitem__
        for case, rows in groupby(self._database.execute(_BY_CASE), itemgetter(0)):
            stored = (from_json(cells) for _, cells in rows)
            yield [
                Visit(record, key, number, case, [*map(herb, herbs)], [*map(finding, found)], *rest)
                for (record, key, number), herbs, found, *rest in stored
            ]

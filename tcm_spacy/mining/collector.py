"""Gather the visits of a run, batch by batch, into one study."""

from functools import cached_property

from tcm_spacy.io.readers import BadRow
from tcm_spacy.io.tables import Batch
from tcm_spacy.mining.settings import Settings
from tcm_spacy.mining.study import Study
from tcm_spacy.mining.visit_store import VisitStore
from tcm_spacy.mining.visits import visits_of


class Collector:
    """Several outputs may share one, so that the study is worked out only once."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._visits = VisitStore()
        self.bad_rows: list[BadRow] = []
        self._last: Batch | None = None

    def add(self, batch: Batch) -> None:
        """Each of the outputs brings the same batch, and it counts once."""
        if batch is not self._last:
            self._last = batch
            self.bad_rows += batch.bad_rows
            for record in batch.records:
                self._visits.add(visits_of(record, self._settings.by))

    @cached_property
    def study(self) -> Study:
        """Ask for this only after the last batch."""
        return Study(self._visits, self._settings)

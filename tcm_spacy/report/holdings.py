"""The records that a report holds: a random sample if they are too many, and all with doubts."""

import random
from array import array
from collections.abc import Iterator
from pathlib import Path

from tcm_spacy.core.tables import Cells, Extracted
from tcm_spacy.io.spool import Spool
from tcm_spacy.io.tables import Term


class Holdings:
    """Which records stay is known only at the end, so those that might wait on disk.

    Args:
        most: The size of the sample. With 0, no record is held at all.
        folder: Where they wait.
    """

    def __init__(self, most: int, folder: Path) -> None:
        self._most = most
        self._sample: list[int] = []
        self._doubtful = array("l")
        self._random = random.Random(0)  # the same input gives the same report
        self._spool = Spool(folder)

    def offer(self, record: Extracted, terms: set[Term], *, has_doubts: bool) -> None:
        if not self._most:
            return
        # Reservoir sampling: every record is as likely to be in the sample as any other.
        is_full = len(self._sample) == self._most
        slot = self._random.randrange(record.number) if is_full else len(self._sample)
        if slot < self._most:
            self._sample[slot : slot + 1] = [record.number]
        if has_doubts:
            self._doubtful.append(record.number)
        if slot < self._most or has_doubts:
            self._spool.append([record.number, record.id, sorted(terms), record.found])

    @property
    def numbers(self) -> set[int]:
        return {*self._sample, *self._doubtful}

    def __iter__(self) -> Iterator[tuple[int, str, list[Term], Cells]]:
        """The number, id, terms and results of each record that is held, in order."""
        held = self.numbers
        return (record for record in self._spool if record[0] in held)

    def close(self) -> None:
        self._spool.close()

"""The report: one file, whose size does not grow with the number of records."""

import random
from pathlib import Path
from typing import NamedTuple

from markupsafe import Markup

from tcm_spacy.io.matrix import commonest
from tcm_spacy.io.tables import Batch
from tcm_spacy.report.charts import histogram, network
from tcm_spacy.report.corpus import Corpus
from tcm_spacy.report.record import record_html
from tcm_spacy.report.templates import render

_TOP_TERMS = 15
_HISTOGRAMS = 12
_NETWORK_HERBS = 24
_NETWORK_PAIRS = 60


class _Shown(NamedTuple):
    number: int
    id: str
    opening: str
    html: Markup


class ReportWriter:
    def __init__(self, path: Path, most_records: int) -> None:
        self._path = path
        self._most = most_records
        self._corpus = Corpus(path.parent)
        self._sample: list[_Shown] = []
        self._random = random.Random(0)  # the same input gives the same report

    def write(self, batch: Batch) -> None:
        self._corpus.add(batch)
        for record in batch.records:
            # Reservoir sampling: every record is as likely to be shown as any other.
            is_full = len(self._sample) == self._most
            slot = self._random.randrange(record.number) if is_full else len(self._sample)
            if slot < self._most:
                html = Markup(record_html(record.found, title=record.id))
                opening = record.found["text"].strip()[:30]
                self._sample[slot : slot + 1] = [_Shown(record.number, record.id, opening, html)]

    def finish(self) -> list[str]:
        corpus = self._corpus
        pairs = commonest(corpus.herb_pairs(_NETWORK_HERBS))[:_NETWORK_PAIRS]
        nodes, edges = network(pairs, corpus.terms["herb"])
        dosed = sorted(corpus.doses, key=lambda key: (-corpus.doses[key].total(), key))
        page = render(
            "report.html",
            corpus=corpus,
            tops={kind: commonest(counts)[:_TOP_TERMS] for kind, counts in corpus.terms.items()},
            histograms=[histogram(*key, corpus.doses[key]) for key in dosed[:_HISTOGRAMS]],
            network_herbs=_NETWORK_HERBS,
            nodes=nodes,
            edges=edges,
            sample=sorted(self._sample),
            shown={record.number for record in self._sample},
        )
        self._path.write_text(page, "utf-8")
        return []

    def close(self) -> None:
        self._corpus.close()

"""The report: one offline file with the study, the records behind it, and what needs checking."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from markupsafe import Markup

from tcm_spacy.components.context.results import is_affirmed
from tcm_spacy.core.tables import DECLARED, Extracted
from tcm_spacy.io.matrix import commonest
from tcm_spacy.io.spool import Spool
from tcm_spacy.io.tables import Batch, Term
from tcm_spacy.mining.collector import Collector
from tcm_spacy.mining.settings import Settings
from tcm_spacy.report import figures, packing
from tcm_spacy.report.addresses import DoseLabels, address, label
from tcm_spacy.report.charts import histogram
from tcm_spacy.report.doubts import doubts_of
from tcm_spacy.report.holdings import Holdings
from tcm_spacy.report.templates import chinese, stream
from tcm_spacy.text.labels import labels_with

_TOP_TERMS = 15
_HISTOGRAMS = 12
_KINDS = (
    "symptom", "tongue", "pulse", "syndrome", "disease", "herb", "medication", "code", "element",
    "depression",
)  # fmt: skip
_DIAGNOSES = ("SYNDROME", "DISEASE")


def _terms(record: Extracted) -> set[Term]:
    """The terms of the matrix, and some kinds more."""
    found = record.found
    phrases = filter(is_affirmed, found["depression"]["symptoms"])
    entities = list(filter(is_affirmed, found["entities"]))
    return {
        *((kind, name) for kind, (_, find) in DECLARED.terms.items() for name, _ in find(record)),
        *((e["label"].lower(), e["normal"]) for e in entities if e["label"] in _DIAGNOSES),
        *(("code", code) for entity in entities for code in entity.get("codes", {}).values()),
        *(("medication", m["normal"]) for m in found["medications"] if _is_taken(m)),
        *(("depression", phrase["category"]) for phrase in phrases),
    }


def _is_taken(medication: dict[str, Any]) -> bool:
    return medication["status"] == "current" and medication["subject"] == "patient"


class ReportWriter:
    """Counts every record, and keeps those that the page will hold.

    Args:
        path: The file to write.
        most_records: Above this number, the page holds a sample and the records with doubts.
        collector: For a page that opens on the study. Without one, it opens on the records.
    """

    def __init__(self, path: Path, most_records: int, collector: Collector | None = None) -> None:
        self._path = path
        self._most = most_records
        self._first_view = "study" if collector else "records"
        self._collector = collector or Collector(Settings())
        self._holdings = Holdings(most_records, path.parent)
        self._records = 0
        self._terms: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self._coded: dict[str, str] = {}  # a name for each code, to show beside it
        self._doubts = Spool(path.parent)
        self._kinds_of_doubt: Counter[str] = Counter()
        self._unknown_herbs: set[str] = set()

    def write(self, batch: Batch) -> None:
        self._collector.add(batch)
        for record in batch.records:
            self._records += 1
            terms = _terms(record)
            for kind, name in terms:
                self._terms[kind][name] += 1
            self._coded |= {row["code"]: row["name"] for row in record.found["codes"]}
            doubts = list(doubts_of(record.found, self._unknown_herbs))
            for doubt in doubts:
                self._doubts.append([record.number, record.id, chinese(doubt.kind), *doubt[1:]])
                self._kinds_of_doubt[chinese(doubt.kind)] += 1
            self._holdings.offer(record, terms, has_doubts=bool(doubts))

    def _top_terms(self, kind: str) -> list[tuple[str, int, str]]:
        named = ((packing.term_name(kind, name), n) for name, n in commonest(self._terms[kind]))
        top = list(named)[:_TOP_TERMS]
        glosses = self._coded if kind == "code" else {}
        return [
            (
                f"{name} {glosses.get(name, '')}".strip(),
                n,
                address("records", n, [label(kind, name)]),
            )
            for name, n in top
        ]

    def finish(self) -> list[str]:
        study = self._collector.study
        dosed = list(study.doses.items())[:_HISTOGRAMS]
        histograms = [histogram(herb, unit, doses) for (herb, unit), doses in dosed]
        dose_labels: DoseLabels = {
            (chart.herb, chart.unit, dose): bar.label
            for chart in histograms
            for bar in chart.bars
            for dose in bar.doses
        }
        bad_rows = [[r.source, r.row, r.id, chinese(r.reason)] for r in self._collector.bad_rows]
        lists: dict[str, Iterable[Any]] = {"doubts": self._doubts, "badRows": bad_rows}
        held = len(self._holdings.numbers)
        stream(
            "report.html",
            self._path,
            first_view=self._first_view,
            records=self._records,
            held=held,
            sampled=self._most,
            doubts=self._kinds_of_doubt,
            bad_rows=len(bad_rows),
            kinds=dict.fromkeys([*_KINDS, *sorted(self._terms)]),
            entity_labels=labels_with("entity"),
            terms=self._terms,
            tops={kind: self._top_terms(kind) for kind in self._terms},
            study=study,
            summary=study.summary,
            histograms=histograms,
            figures={name: Markup(svg) for name, svg in figures.drawn(study, linked=True)},
            parts=packing.parts(self._holdings, study, dose_labels, lists, self._path.parent),
            block=packing.BLOCK,
            **figures.HELPERS,
        )
        if held < self._records and self._most:
            return [
                f"The report counts all {self._records:,} records and holds {held:,}: a random "
                "sample, and all that need checking. --report-records sets the sample's size."
            ]
        return []

    def close(self) -> None:
        self._holdings.close()
        self._doubts.close()

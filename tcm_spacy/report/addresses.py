"""The addresses of lists in the report, and the labels by which a list finds its members.

Every record and every visit in the page has labels, such as 中药：黄芪 (herb: astragalus). A number
in a chart links to the list of all that have certain labels, and the page shows these as they are.
"""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from urllib.parse import urlencode

from tcm_spacy.mining.selection import Selected, Status
from tcm_spacy.mining.visits import COMPARED_KINDS
from tcm_spacy.report.templates import chinese

# The label of the dose bar that counts each herb, unit and dose.
DoseLabels = Mapping[tuple[str, str, float | None], str]


@lru_cache(maxsize=1 << 14)
def label(kind: str, name: str | None = None) -> str:
    """A label without a name says which visits are meant, such as the counted ones."""
    return chinese(kind) if name is None else f"{chinese(kind)}：{name}"


def property_name(name: str) -> str:
    """The code `nature` alone is taken: it is a kind of syndrome element."""
    return "four_natures" if name == "nature" else name


def address(unit: str, total: int, labels: Iterable[str], **more: str) -> str:
    """Where the list of the `total` records, visits or uses with all these labels is."""
    query = {"view": "records", "unit": unit, "with": list(labels), "total": total, **more}
    return "#" + urlencode(query, doseq=True)


def with_herbs(total: int, herbs: Iterable[str], *labels: str, among: str = "counted") -> str:
    """The address of the prescriptions that have all these herbs."""
    return address("visits", total, [label(among), *labels, *(label("herb", h) for h in herbs)])


def visit_labels(selected: Selected, doses: DoseLabels) -> list[str]:
    visit, status, is_tested, is_tested_by_group, follow_up = selected
    labels = [
        label("doubtful_visit" if status is Status.doubtful else status),
        *[label("tested")] * is_tested,
        *[label("tested_by_group")] * is_tested_by_group,
        *[label("group", visit.group)] * bool(visit.group),
        *(label(kind, name) for kind in COMPARED_KINDS for name in visit.stated(kind)),
        *(label("herb", herb.name) for herb in visit.herbs),
        *(label("grams", herb.name) for herb in visit.herbs if herb.unit == "g"),
        *filter(None, (doses.get((herb.name, herb.unit, herb.dose)) for herb in visit.herbs)),
    ]
    for kind in ("appeared", "gone", "added", "removed") if follow_up else ():
        labels += [label(kind, name) for name in sorted(getattr(follow_up, kind))]
    return labels

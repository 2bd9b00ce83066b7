"""The addresses of lists in the report, and the labels by which a list finds its members.

Every record and every visit in the page has labels, such as 中药：黄芪 (herb: astragalus). A number
in a chart links to the list of all that have certain labels, and the page shows these as they are.
"""

from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from urllib.parse import urlencode

from tcm_spacy.mining.selection import Selection, Status
from tcm_spacy.mining.visits import COMPARED_KINDS, Visit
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


def labelled_visits(
    selection: Selection, records: Iterable[int], doses: DoseLabels
) -> Iterator[tuple[Visit, list[str]]]:
    """The visits of some records, each with its labels."""
    wanted = set(records)
    tested = set(map(id, selection.one_a_case))
    tested_by_group = set(map(id, selection.one_a_case_and_group))
    follow_ups = {id(follow_up.visit): follow_up for follow_up in selection.follow_ups}
    for visit, status in selection.visits:
        if visit.record not in wanted:
            continue
        labels = [
            label("doubtful_visit" if status is Status.doubtful else status),
            *[label("tested")] * (id(visit) in tested),
            *[label("tested_by_group")] * (id(visit) in tested_by_group),
            *[label("group", visit.group)] * bool(visit.group),
            *(label(kind, name) for kind in COMPARED_KINDS for name in visit.stated(kind)),
            *(label("herb", herb.name) for herb in visit.herbs),
            *(label("grams", herb.name) for herb in visit.herbs if herb.unit == "g"),
            *filter(None, (doses.get((herb.name, herb.unit, herb.dose)) for herb in visit.herbs)),
        ]
        if follow_up := follow_ups.get(id(visit)):
            for kind in ("appeared", "gone", "added", "removed"):
                labels += [label(kind, name) for name in sorted(getattr(follow_up, kind))]
        yield visit, labels

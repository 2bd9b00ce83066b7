"""How often each herb is given, at what dose, and with what nature, flavour and meridians."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tcm_spacy.io.matrix import commonest
from tcm_spacy.mining.tallies import Tallies
from tcm_spacy.mining.visits import Herb
from tcm_spacy.text.tables import data_rows

# Every value of each property, in the order in which the textbooks list them.
PROPERTIES = {
    "nature": ("寒", "凉", "平", "温", "热"),
    "flavour": ("辛", "甘", "淡", "酸", "涩", "苦", "咸"),
    "meridian": (
        "肺", "大肠", "胃", "脾", "心", "小肠", "膀胱", "肾", "心包", "三焦", "胆", "肝",
    ),
}  # fmt: skip

Doses = dict[tuple[str, str], Counter[float]]  # by herb and unit


class Frequency(NamedTuple):
    herb: str
    prescriptions: int
    share: float
    out_of: int
    cases: int
    nature: str | None
    flavours: str | None
    meridians: str | None
    processing: str | None
    in_lexicon: bool


class DoseSummary(NamedTuple):
    herb: str
    unit: str
    doses: int
    out_of: int  # prescriptions with the herb
    converted: int
    mean: float
    sd: float | None
    min: float
    q1: float
    median: float
    q3: float
    max: float
    mode: float


class Profile(NamedTuple):
    property: str
    value: str
    uses: int  # one use is one herb in one prescription
    share: float
    out_of: int  # the uses of all values of the property
    herbs: int


class GroupFrequency(NamedTuple):
    group: str
    herb: str
    prescriptions: int
    share: float
    out_of: int


@cache
def _property_rows() -> dict[str, list[str]]:
    rows = data_rows(Path(__file__).with_name("data") / "herb_properties.tsv")
    return {name: cells for name, *cells in rows}


def properties_of(herb: str) -> list[tuple[str, str]]:
    """Each property of a herb with its value, without degree: 微寒 (slightly cold) is 寒 (cold)."""
    return [
        (name, value if name == "meridian" else value[-1])
        for name, cell in zip(PROPERTIES, _property_rows().get(herb, ()), strict=False)
        for value in cell.split("|")
    ]


def frequencies(tallies: Tallies) -> Iterator[Frequency]:
    uses, total = tallies.uses, len(tallies.herbs)
    counts: Counter[str] = Counter()
    forms: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for herb, count in uses.items():
        counts[herb.name] += count
        if herb.processing:
            forms[herb.name][herb.processing] += count
    unknown = {herb.name for herb in uses if not herb.in_lexicon}
    for name, count in commonest(counts):
        cells = [cell.replace("|", "、") for cell in _property_rows().get(name, ())]
        nature, flavours, meridians = cells or (None, None, None)
        processing = "; ".join(f"{form} {n}" for form, n in commonest(forms[name])) or None
        yield Frequency(
            name, count, count / total, total, tallies.cases_by_herb[name],
            nature, flavours, meridians, processing, name not in unknown,
        )  # fmt: skip


def doses_of(uses: Counter[Herb]) -> Doses:
    """The doses of each herb in each unit, the most often dosed first."""
    doses: Doses = defaultdict(Counter)
    for herb, count in uses.items():
        if herb.dose is not None:
            doses[herb.name, herb.unit][herb.dose] += count
    return dict(sorted(doses.items(), key=lambda item: (-item[1].total(), item[0])))


def dose_summaries(doses: Doses, uses: Counter[Herb]) -> Iterator[DoseSummary]:
    given: Counter[str] = Counter()
    converted: Counter[tuple[str, str]] = Counter()
    for herb, count in uses.items():
        given[herb.name] += count
        converted[herb.name, herb.unit] += count * herb.converted
    for (name, unit), counts in doses.items():
        values = np.repeat(list(counts), list(counts.values()))
        low, q1, median, q3, high = np.percentile(values, [0, 25, 50, 75, 100]).tolist()
        deviation = float(values.std(ddof=1)) if len(values) > 1 else None
        yield DoseSummary(
            name, unit, len(values), given[name], converted[name, unit], float(values.mean()),
            deviation, low, q1, median, q3, high, commonest(counts)[0][0],
        )  # fmt: skip


def profiles(herbs: Sequence[Frequency]) -> Iterator[Profile]:
    """A herb with two flavours counts for both, as in published studies."""
    uses: Counter[tuple[str, str]] = Counter()
    kinds: Counter[tuple[str, str]] = Counter()
    for row in herbs:
        uses.update(dict.fromkeys(properties_of(row.herb), row.prescriptions))
        kinds.update(properties_of(row.herb))
    for name, values in PROPERTIES.items():
        total = sum(uses[name, value] for value in values)
        for value in values if total else ():
            count = uses[name, value]
            yield Profile(name, value, count, count / total, total, kinds[name, value])


def group_frequencies(tallies: Tallies) -> Iterator[GroupFrequency]:
    for group, size in sorted(tallies.groups.items()):
        for name, count in commonest(tallies.herbs_by_group[group]):
            yield GroupFrequency(group, name, count, count / size, size)

"""A visit as a study sees it, whether it came from a text or from a table."""

import re
from bisect import bisect_right
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, starmap
from operator import attrgetter, itemgetter
from typing import NamedTuple

from tcm_spacy.components.context.results import is_affirmed
from tcm_spacy.components.syndrome.results import elements_named
from tcm_spacy.core.tables import Cells, Extracted
from tcm_spacy.io.tables import Term
from tcm_spacy.text.headings import name_key

FINDING_KINDS = ("syndrome", "symptom", "tongue", "pulse", "disease")
# A diagnosis holds until another is stated. A symptom must be stated again at each visit.
LASTING_KINDS = ("syndrome", "disease")
# Doctors word a syndrome in many ways, so its elements (脾, 气虚) recur where its name does not.
ELEMENTS = "stated_element"
COMPARED_KINDS = (FINDING_KINDS[0], ELEMENTS, *FINDING_KINDS[1:])
# What can be compared without a column of that name.
BUILT_IN_GROUPS = ("source", "sex", "year")

_HERB_CELLS = itemgetter(
    "normal", "dose", "dose_max", "unit", "grams", "processing", "doubtful", "in_lexicon"
)
_NAME = attrgetter("name")
_DATE = re.compile(r"((?:19|20)\d\d)[-/.年]\d\d?[-/.月]\d\d?(?:日|[ T]\d.*)?")


class Herb(NamedTuple):
    name: str
    dose: float | None = None
    unit: str = ""  # "g" wherever the grams are known, and empty beside a bare number
    processing: str | None = None
    converted: bool = False  # from an older unit, such as 钱
    doubtful: bool = False
    in_lexicon: bool = True


@dataclass(slots=True)
class Visit:
    record: int
    id: str
    number: int
    case: Hashable  # equal for the visits of one patient
    herbs: Sequence[Herb]  # each name once
    findings: Sequence[Term] = ()
    absent: Sequence[str] = ()  # symptoms that are denied, or said to have gone
    group: str = ""
    doubtful: bool = False

    @property
    def names(self) -> list[str]:
        return [*map(_NAME, self.herbs)]

    def stated(self, kind: str) -> list[str]:
        """The findings of one of FINDING_KINDS, or the ELEMENTS of the stated syndromes."""
        if kind == ELEMENTS:
            return list(dict.fromkeys(chain(*map(_elements_of, self.stated("syndrome")))))
        return [name for its_kind, name in self.findings if its_kind == kind]


@lru_cache(maxsize=1 << 14)
def _elements_of(syndrome: str) -> list[str]:
    return elements_named(syndrome, "SYNDROME")


@lru_cache(maxsize=1 << 14)
def _herb(
    normal: str,
    dose: float | None,
    dose_max: float | None,
    unit: str | None,
    grams: float | None,
    processing: str | None,
    doubtful: bool,
    in_lexicon: bool,
) -> Herb:
    """The herb in the cells of an item of `visits[].herbs`."""
    if doubtful or dose_max or not dose:  # a range is no dose to count either
        return Herb(normal, None, "", processing, False, doubtful, in_lexicon)
    if grams is None:
        return Herb(normal, dose, unit or "", processing, False, False, in_lexicon)
    return Herb(normal, grams, "g", processing, grams != dose, False, in_lexicon)


def distinct(herbs: tuple[Herb, ...]) -> tuple[Herb, ...]:
    """Each herb once. One that is listed in two forms, such as raw and fried, has no one dose."""
    if len({*map(_NAME, herbs)}) == len(herbs):
        return herbs
    by_name: dict[str, Herb] = {}
    for herb in herbs:
        first = by_name.setdefault(herb.name, herb)
        if first is not herb and first != herb:
            doubtful = first.doubtful or herb.doubtful
            by_name[herb.name] = Herb(herb.name, doubtful=doubtful, in_lexicon=herb.in_lexicon)
    return tuple(by_name.values())


def findings_of(entities: Iterable[Cells]) -> tuple[list[Term], list[str]]:
    """The patient's own current findings under their parent terms, and the absent symptoms."""
    present: dict[Term, None] = {}
    absent: dict[str, None] = {}
    for entity in entities:
        kind = entity["label"].lower()
        if kind not in FINDING_KINDS or entity["time"] == "past":
            continue
        names = entity["parents"] or [entity["normal"]]
        if is_affirmed(entity):
            for name in names:
                present[kind, name] = None
        elif (kind, entity["status"], entity["subject"]) == ("symptom", "absent", "patient"):
            absent |= dict.fromkeys(names)
    return list(present), [name for name in absent if ("symptom", name) not in present]


def by_visit(visits: Sequence[Cells], spans: Iterable[Cells]) -> list[list[Cells]]:
    """For each visit of a record, the spans that start in it."""
    starts = [visit["start"] for visit in visits]
    sorted_out: list[list[Cells]] = [[] for _ in visits]
    for span in spans if visits else ():
        sorted_out[max(bisect_right(starts, span["start"]) - 1, 0)].append(span)
    return sorted_out


def group_name(cell: str) -> str:
    """A cell as the name of a group. Whole dates are grouped by their year."""
    date = _DATE.fullmatch(cell.strip())
    return date[1] if date else cell.strip()


def _cell_named(record: Extracted, column: str) -> str | None:
    """A cell of the record's row in the input, even one that was read as part of its text."""
    cells = dict(record.other_cells)
    for part in record.parts:
        cell = record.found["text"][part.start : part.end]
        cells[part.column] = cell.removeprefix(f"{part.column}：")
    return next((cell for name, cell in cells.items() if name_key(name) == name_key(column)), None)


def _group_of(record: Extracted, visit: Cells, by: str) -> str:
    """The input's own column comes before a built-in group of the same name."""
    cell = visit.get("group", _cell_named(record, by))
    built_in = {
        "source": (record.source or "").removesuffix(".txt"),
        "sex": record.found["patient"]["sex"],
        "year": (visit["date"] or "").partition("-")[0],
    }
    return group_name(built_in.get(name_key(by)) or "" if cell is None else cell)


def visits_of(record: Extracted, by: str | None = None) -> Iterator[Visit]:
    """The visits of a record. Records of one file that have one id are one patient's."""
    visits = record.found["visits"]
    for visit, entities in zip(visits, by_visit(visits, record.found["entities"]), strict=True):
        yield Visit(
            record.number,
            record.id,
            visit["number"],
            (record.source, record.id),
            distinct((*starmap(_herb, map(_HERB_CELLS, visit["herbs"])),)),
            *findings_of(entities),
            group=_group_of(record, visit, by) if by else "",
            doubtful=visit["doubtful"],
        )

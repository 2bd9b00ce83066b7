"""Work out the whole prescription at each visit, by applying its changes to the one it names."""

import re
from collections import defaultdict
from dataclasses import replace
from functools import cache

from tcm_spacy.components.cases.results import HerbInForce, Visit
from tcm_spacy.components.prescriptions.doses import grams
from tcm_spacy.components.prescriptions.results import PrescribedHerb
from tcm_spacy.components.prescriptions.written import Treatment, Written
from tcm_spacy.text.dates import find_dates
from tcm_spacy.text.folding import fold
from tcm_spacy.text.lexicon import builtin_lexicon
from tcm_spacy.text.numerals import read_numeral

# 初诊方 is the first visit's prescription, and 二诊方 or 第二方 the second's.
_NUMBERED = re.compile(r"[初首][诊方]|第?([一二三四五六七八九十\d]{1,2})(?:次?诊|方)")
_FEW = 3  # so few herbs beside "go on with the last prescription" are an addition to it
_MOST_HERBS = 200  # more than this is a catalogue of herbs, and no prescription


class History:
    """The visits so far that prescribed something."""

    def __init__(self, weights: str) -> None:
        self.weights = weights
        self.last: Visit | None = None
        self.by_key: dict[int | str, Visit] = {}

    def add(self, visit: Visit, treatment: Treatment) -> Visit:
        """The visit with its formula and the herbs in force after it."""
        if not (treatment.herbs or treatment.formulas or treatment.reference):
            return visit
        listed = [row for row in treatment.herbs if row.herb.change is None]
        base = self._referred_to(treatment)
        formula = "合".join(treatment.formulas) or None
        is_addition = (
            treatment.reference and base and len(listed) <= min(_FEW, len(base.herbs) // 3)
        )
        if listed and not is_addition:
            # Changes that are announced before a whole list are already in it.
            herbs: list[HerbInForce] = []
            rows = treatment.herbs[treatment.herbs.index(listed[0]) :]
            doubtful = False
        elif base and base.herbs and not treatment.joined:
            herbs = [replace(herb, inherited=True) for herb in base.herbs]
            rows, doubtful, formula = treatment.herbs, base.doubtful, base.formula or formula
        else:  # its herbs are not in the text, and the changes alone would pass for the whole
            herbs, rows, doubtful = [], [], True
        if len(herbs) + len(rows) > _MOST_HERBS:
            herbs, rows, doubtful = [], [], True
        for row in rows:
            doubtful |= not _apply(herbs, row, self.weights)
        visit = replace(visit, formula=formula, doubtful=doubtful, herbs=herbs)
        self.last = self.by_key[visit.number] = visit
        if visit.date:
            self.by_key[visit.date[-5:]] = visit
        return visit

    def _referred_to(self, treatment: Treatment) -> Visit | None:
        """The visit whose prescription goes on: the latest, unless another is named."""
        if treatment.reference is None:
            goes_on = self.last and set(treatment.formulas) <= set(
                (self.last.formula or "").split("合")
            )
            return self.last if goes_on or treatment.joined else None
        if dates := find_dates(treatment.reference):
            return self.by_key.get(dates[0][2].iso[-5:])
        if numbered := _NUMBERED.search(treatment.reference):
            return self.by_key.get(int(read_numeral(numbered[1] or "1") or 0))
        return self.last


def _in_force(herb: PrescribedHerb, weights: str) -> HerbInForce:
    return HerbInForce(
        herb.text, herb.start, herb.end, herb.normal, herb.dose, herb.unit,
        grams(herb.dose, herb.unit, weights), herb.dose_max, herb.processing, herb.note,
        doubtful=herb.doubtful or herb.shared_dose is not None, in_lexicon=herb.in_lexicon,
    )  # fmt: skip


def _apply(herbs: list[HerbInForce], row: Written, weights: str) -> bool:
    """Apply one written herb to the list, and say whether it could be done."""
    herb = row.herb
    if herb.change is None:
        herbs.append(_in_force(herb, weights))
        return True
    if herb.change == "added":
        same = [at for at, old in enumerate(herbs) if old.normal == herb.normal and old.inherited]
        if not same:
            herbs.append(_in_force(herb, weights))
        elif herb.dose or herb.doubtful:
            herbs[same[0]] = _in_force(herb, weights)
        return True
    places = _places(herbs, herb)
    if herb.change == "removed":
        herbs[:] = [old for at, old in enumerate(herbs) if at not in places]
    elif not places and herb.change == "adjusted" and herb.dose and herb.in_lexicon:
        herbs.append(_in_force(herb, weights))
        return True
    else:
        for at in places:
            herbs[at] = _with_new_dose(herbs[at], row, weights)
    return bool(places)


def _with_new_dose(old: HerbInForce, row: Written, weights: str) -> HerbInForce:
    herb, dose, unit = row.herb, row.herb.dose, row.herb.unit or old.unit
    if row.factor:
        dose = old.dose and old.dose * row.factor
    elif herb.change == "reduced":
        # Any one standard will do, since only the ratio of the two weights counts.
        before, less = grams(old.dose, old.unit, "pharmacy"), grams(dose, unit, "pharmacy")
        left = 1 - less / before if before and less else 0
        dose, unit = round(old.dose * left, 6) if old.dose and left > 0 else None, old.unit
    had_dose = old.dose is not None or old.doubtful or herb.doubtful
    return replace(
        old, text=herb.text, start=herb.start, end=herb.end, inherited=False,
        dose=dose, unit=unit, dose_max=herb.dose_max, doubtful=dose is None and had_dose,
        grams=grams(dose, unit, weights),
    )  # fmt: skip


def _places(herbs: list[HerbInForce], herb: PrescribedHerb) -> list[int]:
    """Where the herb that a change names stands in the list. Its name may be cut short."""
    same = [at for at, old in enumerate(herbs) if old.normal == herb.normal]
    if same:
        alike = [at for at in same if herbs[at].processing == herb.processing]
        return (alike or same)[:1]
    name = fold(herb.text)
    if (found := _short_for(herbs, name)) or herb.in_lexicon:
        return found
    # One character may stand for each of several herbs, as in 去升柴.
    each = [_short_for(herbs, char) for char in name]
    return [at for found in each for at in found] if all(each) else []


def _short_for(herbs: list[HerbInForce], name: str) -> list[int]:
    """The one herb of the list whose name holds this one; none if two do."""
    written = [[herb.normal, fold(herb.text)] for herb in herbs]
    for names in (written, [_spellings().get(herb.normal, []) for herb in herbs]):
        if found := [at for at, some in enumerate(names) if any(name in one for one in some)]:
            return found if len(found) == 1 else []
    return []


@cache
def _spellings() -> dict[str, list[str]]:
    spellings = defaultdict(list)
    for spelling, term in builtin_lexicon().terms.items():
        if term.label == "HERB":
            spellings[term.normal].append(spelling)
    return spellings

"""The formulas and herbs that a visit writes down, with what it says to do with each herb."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from tcm_spacy.components.cases.results import LISTS, Mark
from tcm_spacy.components.prescriptions.herb_lists import Item, Span, read_list
from tcm_spacy.components.prescriptions.herb_names import Herb, herbs_named, is_processing
from tcm_spacy.components.prescriptions.results import PrescribedHerb
from tcm_spacy.text.analysis import Analysis
from tcm_spacy.text.terms import builtin_finder

_CHANGES = {"PRESCRIBED": None, "ADDED": "added", "REMOVED": "removed", "ADJUSTED": "adjusted"}
# 黄连减为3g gives the new dose. 石膏减五钱 takes that much away, and 黄芪加15g could be either.
_TO_A_DOSE = re.compile("[至到为成→>改用]")
_HALVED, _DOUBLED = re.compile("减半|减[去少]?一半"), re.compile("倍")
_ADJOINS = re.compile(r"(?:[\d.一二两三四五六七八九十半]{1,4} ?[g克钱两分])?[,、 ]?")
_JOINED_WITHIN = 6  # characters, as in 加减合用
_LEADS_TO_LIST = re.compile(r"(?:加减|加味|化裁)?[:(]\s?")
_CERTAIN = 0.95
_FORMULA_ENDS = tuple("汤散丸饮煎丹膏方")


class Written(NamedTuple):
    herb: PrescribedHerb
    factor: float | None = None  # 0.5 for 减半 (halve it), 2 for 倍 (double it)


class Treatment(NamedTuple):
    """All that one visit says about its oral prescription. Offsets are into the input."""

    herbs: list[Written]
    formulas: list[str]
    joined: bool  # a formula is added whose herbs are not written out
    reference: str | None  # the folded words that refer to an earlier prescription
    span: Span | None


def read_treatment(
    known: Analysis, marks: list[Mark], visit: Span, own_names: Mapping[Span, str]
) -> Treatment:
    """`marks`, `visit` and a user's `own_names` count in `known.reading.chars`."""
    chars = known.reading.chars
    lists = [mark for mark in marks if mark.label in LISTS]
    floors = [visit[0], *(mark.end for mark in lists)]
    ceilings = [*(mark.start for mark in lists[1:]), visit[1]]
    herbs: list[Written] = []
    named = (mark for mark in marks if mark.label == "FORMULA")
    found_names = [span for mark in named for span in _formula_spans(known, mark)]
    found_names = found_names or [span for mark in lists for span in _formula_before(known, mark)]
    formulas = dict.fromkeys(_heading_lists(found_names, lists) or found_names)
    spans, joined, has_whole = list(formulas), False, False
    for mark, floor, ceiling in zip(lists, floors, ceilings, strict=False):
        if mark.label not in _CHANGES:
            continue
        span = _over_own_names(chars, mark, (floor, ceiling), own_names)
        items = read_list(chars, span, (floor, ceiling), own_names)
        found = [herbs_named(chars[item.start : item.end])[0] for item in items]
        if mark.label == "PRESCRIBED" and not (own_names or any(h.in_lexicon for h in found)):
            continue  # without one known herb, it is a list of other drugs or of foods
        doses = sum(item.dose is not None for item in items)
        if has_whole and not doses and mark.label != "REMOVED" and mark.score < _CERTAIN:
            continue  # herbs that are named after a dosed list mostly explain it
        has_whole |= mark.label == "PRESCRIBED" and doses > 3
        for item in items:
            name = chars[item.start : item.end]
            if mark.label == "ADDED" and not item.dose and _is_formula(name):
                formulas[item.start, item.end] = None
                joined = True
            else:
                herbs += _rows(known, mark, item, own_names.get((item.start, item.end)))
        spans += [(items[0].start, max(item.stop for item in items))] if items else []
    references = [mark for mark in marks if mark.label == "REFERENCE"]
    return Treatment(
        herbs,
        list(dict.fromkeys(_formula(chars, span, own_names) for span in sorted(formulas))),
        joined,
        ",".join(chars[mark.start : mark.end + 1] for mark in references) or None,
        known.reading.span(min(spans)[0], max(end for _, end in spans)) if spans else None,
    )


def _over_own_names(chars: str, mark: Mark, limits: Span, own_names: Iterable[Span]) -> Span:
    """The tagger does not know a user's herbs, so a list takes in those that adjoin it."""
    start, end = mark.start, mark.end
    near = [span for span in own_names if limits[0] <= span[0] and span[1] <= limits[1]]
    for first, last in reversed(near):
        if first < start and _ADJOINS.fullmatch(chars[last:start]):
            start = first
    for first, last in near:
        if last > end and _ADJOINS.fullmatch(chars[end:first]):
            end = last
    return start, end


def _is_formula(name: str) -> bool:
    herb = herbs_named(name)[0]
    return herb.is_formula or (not herb.in_lexicon and name.endswith(_FORMULA_ENDS))


def _heading_lists(formulas: list[Span], lists: list[Mark]) -> list[Span]:
    """The formulas that written-out lists stand for: the last before each, and those joined to it.

    Others that the visit names were only considered, or were given later.
    """
    kept = set()
    for mark in lists:
        at = bisect_left(formulas, (mark.start,)) - 1 if mark.label == "PRESCRIBED" else -1
        while at >= 0 and formulas[at] not in kept:
            kept.add(formulas[at])
            at = at - 1 if formulas[at][0] - formulas[at - 1][1] <= _JOINED_WITHIN else -1
    return sorted(kept)


def _formula_before(known: Analysis, mark: Mark) -> list[Span]:
    """A known formula directly before a list names it, even if the tagger has not marked it."""
    terms = known.terms_in_reading
    at = bisect_right(terms, mark.start, key=lambda term: term.end)
    return [
        term[:2]
        for term in terms[max(at - 1, 0) : at]
        if (term.label, mark.label) == ("FORMULA", "PRESCRIBED")
        and _LEADS_TO_LIST.fullmatch(known.reading.chars, term.end, mark.start)
    ]


def _formula_spans(known: Analysis, mark: Mark) -> Iterator[Span]:
    """The names in a marked stretch. Where the lexicon knows a name's edge, that edge holds."""
    terms = known.terms_in_reading
    first = bisect_right(terms, mark.start, key=lambda term: term.end)
    last = bisect_left(terms, mark.end, key=lambda term: term.start)
    listed = [term[:2] for term in terms[first:last] if term.label == "FORMULA"]
    if len(listed) == 1 and known.reading.chars[mark.start : listed[0][0]].isalpha():
        listed = [(mark.start, listed[0][1])]  # a longer name that ends in a known one
    names = re.compile(r"(?:百合|[^\W合]){2,}").finditer(known.reading.chars, mark.start, mark.end)
    yield from listed or (name.span() for name in names)


def _formula(chars: str, span: Span, own_names: Mapping[Span, str]) -> str:
    return own_names.get(span) or builtin_finder().normal_form(chars[slice(*span)], "FORMULA")


def _typed(known: Analysis, start: int, end: int) -> str:
    return "".join(known.reading.typed(known.text, start, end).split())


def _change(chars: str, mark: Mark, item: Item) -> tuple[str | None, float | None, bool]:
    """What is done with the herb, by what factor its dose changes, and whether that is unclear."""
    change = _CHANGES[mark.label]
    if change is None:
        return None, None, False
    before = chars[max(item.start - 2, 0) : item.start]
    between = chars[item.end : item.dose_start] if item.dose and not item.each else ""
    if _TO_A_DOSE.search(between):
        return "adjusted", None, False
    if item.dose:
        if "减" in between or (change != "added" and before.endswith("减")):
            return "reduced", None, False
        return ("adjusted", None, True) if re.search("[加增]", between) else (change, None, False)
    if _HALVED.match(chars[item.end : item.end + 8].lstrip("之的用剂分药量")):
        return "adjusted", 0.5, False
    if change == "adjusted":
        words = chars[max(mark.start - 2, 0) : mark.end + 2]
        return (
            change,
            2 if _DOUBLED.search(words) else 0.5 if _HALVED.search(words) else None,
            False,
        )
    return change, None, False


def _rows(known: Analysis, mark: Mark, item: Item, own_normal: str | None) -> Iterator[Written]:
    chars, dose = known.reading.chars, item.dose
    herbs = herbs_named(chars[item.start : item.end], item.each == 1)
    if own_normal:
        herbs = (Herb(own_normal, herbs[0].processing),)
    steps = [chars[a:b] for a, b in item.remarks if is_processing(chars[a:b])]
    notes = [_typed(known, a, b) for a, b in item.remarks if chars[a:b] not in steps]
    change, factor, unclear = _change(chars, mark, item)
    value = dose.value if dose and not unclear else None
    shared = len(herbs) > 1 and not item.each
    start, end = known.reading.span(item.start, item.end)
    for herb in herbs:
        row = PrescribedHerb(
            text=_typed(known, item.start, item.end),
            normal=herb.normal,
            dose=None if shared else value,
            unit=dose.unit if dose else None,
            processing="、".join([herb.processing, *steps] if herb.processing else steps) or None,
            note="，".join(notes) or None,
            change=change,
            dose_max=dose.value_max if dose and not shared else None,
            shared_dose=value if shared else None,
            doubtful=dose is not None and value is None,
            in_lexicon=herb.in_lexicon,
            start=start,
            end=end,
        )
        yield Written(row, factor)

"""One prescription a visit, from its lists of herbs and its formula."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence

from tcm_spacy.components.cases.results import layout_of
from tcm_spacy.components.prescriptions.herb_lists import Item, list_items, read_lists
from tcm_spacy.components.prescriptions.herb_names import (
    Herb,
    find_fused,
    herbs_named,
    is_processing,
)
from tcm_spacy.components.prescriptions.prescribing import (
    commentary,
    formulas_given,
    is_set_out,
    prescribed_lists,
)
from tcm_spacy.components.prescriptions.results import PrescribedHerb, Prescription
from tcm_spacy.components.quantities.mentions import merge_mentions
from tcm_spacy.components.quantities.names import words
from tcm_spacy.components.quantities.results import Measurement
from tcm_spacy.components.quantities.rows import typed
from tcm_spacy.text.analysis import Analysis
from tcm_spacy.text.lexicon import Match
from tcm_spacy.text.reading import Span

_HERBAL = ("HERB", "FORMULA", "SUBSTANCE")
_DISTANT = ("gatm", "nearest")
# Past these words a dose is of the whole remedy, not of the herb: 甘草,共为细末,每服三钱.
_OF_THE_WHOLE = re.compile("[每服共末丸。]|.{13}")
_DAILY = re.compile("(?:[日天]|每周)服?$")
_PACKETS_WITHIN = 30


def find_prescriptions(
    known: Analysis, measurements: Sequence[Measurement], own_terms: Sequence[Match] = ()
) -> list[Prescription]:
    """`own_terms` are a user's herbs and formulas, in the offsets of the input."""
    terms, own = _terms(known, own_terms)
    if not terms:
        return []
    chars, index = known.reading.chars, known.reading.index
    names = [(term.start, term.end, term.normal if term in own else None) for term in terms]
    items = list_items(chars, list(_doses(known, measurements)), names)
    comments = ((index(s.start), index(s.end)) for s in layout_of(known)[0] if s.name == "按语")
    explained = commentary(chars, comments)
    lists = [
        run
        for run in read_lists(chars, items)
        if not explained[run[0].start] or is_set_out(chars, run)
    ]
    runs = prescribed_lists(chars, lists)
    pills = {chars[item.start : item.end] for item in items}
    formulas = [term for term in terms if term.label == "FORMULA" and not explained[term.start]]
    formulas = [term for term in formulas if chars[term.start : term.end] not in pills]
    courses = [row for row in measurements if row.unit_code == "{dose}"]
    run_starts, formula_starts = [run[0].start for run in runs], [term.start for term in formulas]
    found = []
    for visit in layout_of(known)[1] if runs or formulas else ():
        start, end = index(visit.start), index(visit.end)
        ours = runs[bisect_left(run_starts, start) : bisect_left(run_starts, end)]
        named = formulas[bisect_left(formula_starts, start) : bisect_left(formula_starts, end)]
        given = formulas_given(chars, named, ours[0][0].start if ours else None)
        if spans := sorted([(run[0].start, run[-1].stop) for run in ours] + [t[:2] for t in given]):
            found.append(
                Prescription(
                    visit.number,
                    "合".join(term.normal for term in given) or None,
                    [herb for run in ours for item in run for herb in _rows(known, item)],
                    _packets(known, courses, spans, visit.end),
                    *known.reading.span(spans[0][0], max(last for _, last in spans)),
                )
            )
    return found


def _terms(known: Analysis, own_terms: Sequence[Match]) -> tuple[list[Match], set[Match]]:
    """Herbs and formulas in the offsets of the reading, and those of them that are a user's."""
    index = known.reading.index
    terms = [term for term in known.terms_in_reading if term.label in ("HERB", "FORMULA")]
    own = [term._replace(start=index(term.start), end=index(term.end)) for term in own_terms]
    fused = [Match(start, end, "HERB", "") for start, end in find_fused(known.reading.chars)]
    if not own and not fused:
        return terms, set()
    # A fused name replaces the terms inside it, but yields to one that reaches out of it.
    bound = {at for term in known.terms_in_reading for at in range(term.start + 1, term.end)}
    fused = [term for term in fused if term.start not in bound and term.end not in bound]
    return merge_mentions(own, fused, terms), set(own)


def _doses(
    known: Analysis, rows: Sequence[Measurement]
) -> Iterator[tuple[Span, Span, Measurement]]:
    index, no_herbs = known.reading.index, words("no herb")
    for row in rows:
        if row.kind != "measure" or row.entity_start is None or row.entity_end is None:
            continue
        if row.link in _DISTANT and _OF_THE_WHOLE.search(known.folded, row.entity_end, row.start):
            continue
        if row.entity_type in _HERBAL and row.entity not in no_herbs:
            name, dose = (row.entity_start, row.entity_end), (row.start, row.end)
            if known.reading.moves_offsets:
                name, dose = ((index(start), index(end)) for start, end in (name, dose))
            yield name, dose, row


def _packets(
    known: Analysis, courses: list[Measurement], spans: list[Span], limit: int
) -> float | None:
    """The first count of 剂 that closely follows the herbs or the formula, other than 每日1剂."""
    for _, end in spans:
        offset = known.reading.span(end - 1, end)[1]
        at = bisect_left(courses, offset, key=lambda row: row.start)
        for row in courses[at : at + 3]:
            daily = _DAILY.search(known.folded, max(0, row.start - 3), row.start)
            if row.start < min(limit, offset + _PACKETS_WITHIN) and not daily:
                return row.value if isinstance(row.value, float) and row.value_max is None else None
    return None


def _rows(known: Analysis, item: Item) -> Iterator[PrescribedHerb]:
    reading, row = known.reading, item.dose
    chars, (start, end) = reading.chars, reading.span(item.start, item.end)
    each = row is not None and (row.link == "each" or chars.endswith("(各)", 0, item.stop))
    herbs = herbs_named(chars[item.start : item.end], each)
    if item.normal:
        herbs = (Herb(item.normal, herbs[0].processing),)
    steps, notes = [], []
    for first, last in item.remarks:
        if is_processing(chars[first:last]):
            steps.append(chars[first:last])
        else:
            notes.append(typed(known.text, reading, first, last))
    dose = row.value if row and isinstance(row.value, float) and not item.doubtful else None
    shared = len(herbs) > 1 and not each
    for herb in herbs:
        yield PrescribedHerb(
            text=typed(known.text, reading, item.start, item.end),
            normal=herb.normal,
            dose=None if shared else dose,
            unit=row.unit if row else None,
            processing="、".join([herb.processing, *steps] if herb.processing else steps) or None,
            note="，".join(notes) or None,
            change=item.change,
            dose_max=row.value_max if row and not shared else None,
            shared_dose=dose if shared else None,
            doubtful=item.doubtful or bool(row and row.doubtful),
            in_lexicon=herb.in_lexicon,
            start=start,
            end=end,
        )

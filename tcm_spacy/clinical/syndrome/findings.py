"""The words of a record that count as the patient's four examinations."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from tcm_spacy.clinical.analysis import Analysis
from tcm_spacy.clinical.context import ContextEngine
from tcm_spacy.clinical.cues import builtin_cues
from tcm_spacy.text.folding import HAN
from tcm_spacy.text.lexicon import Match
from tcm_spacy.text.segmentation import word_cuts
from tcm_spacy.text.tables import data_rows

FINDING_LABELS = frozenset({"SYMPTOM", "TONGUE", "PULSE"})
_READ_LABELS = FINDING_LABELS | {"DISEASE", "POPULATION", "ACUPOINT", "VITAL_SIGN"}
# These hold the answer, or are about someone else.
_UNREAD_SECTIONS = frozenset({"诊断", "辨证", "治法", "处方", "医嘱", "按语", "家族史"})

_CLAUSE = re.compile(r"[^,;。!?|\n]+")
_HAN_RUN = re.compile(f"[{HAN}]+")
_COUNTING = "一二两三四五六七八九十百半数余多年月周天日个次岁时钱克剂某"
_STOP_WORDS = frozenset(w for (line,) in data_rows("syndrome_stop_words.tsv") for w in line.split())
# The context engine judges terms. This covers the other words of their clause.
_DENIAL = re.compile("无(?![力华神味苔汗法度根定休光泽])|未(?![解行净愈尽退止消婚])|否认|没有|不伴")


class Word(NamedTuple):
    form: str  # folded; a term's normal form
    start: int  # offsets into the text
    end: int


Clause = list[Word]


@cache
def _engine() -> ContextEngine:
    return ContextEngine(builtin_cues())


def examination_clauses(known: Analysis) -> list[Clause]:
    """What is affirmed of the patient, each clause once; nothing if that holds no finding."""
    reading, terms = known.reading, known.terms_in_reading
    if not any(term.label in FINDING_LABELS for term in terms):
        return []
    affirmed = _affirmed(known)
    chars = reading.chars
    cuts = word_cuts(chars, terms) if reading.moves_offsets else known.cuts
    starts = [term.start for term in terms]
    clauses: dict[tuple[str, ...], Clause] = {}
    has_finding = False
    for start, end in _clause_spans(known):
        inside = range(bisect_left(starts, start), bisect_left(starts, end))
        kept = [terms[at] for at in inside if affirmed[at]]
        has_finding = has_finding or any(term.label in FINDING_LABELS for term in kept)
        # Beside a herb or a denied term, the other words are doses or part of the denial.
        plain_end = end if len(kept) == len(inside) else start
        if words := _words(chars, cuts, start, plain_end, kept):
            clauses.setdefault(tuple(word.form for word in words), words)
    if not has_finding:
        return []
    if reading.moves_offsets:
        return [[Word(w.form, *reading.span(w.start, w.end)) for w in c] for c in clauses.values()]
    return list(clauses.values())


def _affirmed(known: Analysis) -> list[bool]:
    terms = known.terms
    apart = {at for at, term in enumerate(terms) if term.label not in ("SYMPTOM", "DISEASE")}
    assertions = _engine().assess(known.text, [term[:2] for term in terms], apart)
    return [
        term.label in _READ_LABELS and said.status == "present" and said.subject == "patient"
        for term, said in zip(terms, assertions, strict=True)
    ]


def _clause_spans(known: Analysis) -> Iterator[tuple[int, int]]:
    """Clauses of the reading, outside the sections that are not read."""
    reading = known.reading
    unread = (section for section in known.sections if section.name in _UNREAD_SECTIONS)
    bounds = [
        0,
        *(reading.index(at) for s in unread for at in (s.start, s.end)),
        len(reading.chars),
    ]
    for start, end in zip(bounds[::2], bounds[1::2], strict=True):
        yield from (clause.span() for clause in _CLAUSE.finditer(reading.chars, start, end))


def _words(chars: str, cuts: bytes, start: int, plain_end: int, terms: list[Match]) -> Clause:
    """The terms, and the words between them up to `plain_end` or the first denial."""
    words: Clause = []
    for term in (*terms, None):
        end = plain_end if term is None else min(term.start, plain_end)
        if start < end:
            if denial := _DENIAL.search(chars, start, end):
                end = plain_end = denial.start()
            _add_plain_words(words, chars, cuts, start, end)
        if term is not None:
            words.append(Word(term.normal, term.start, term.end))
            start = term.end
    return words


def _add_plain_words(words: Clause, chars: str, cuts: bytes, start: int, end: int) -> None:
    for run in _HAN_RUN.finditer(chars, start, end):
        at, stop = run.span()
        while at < stop:
            cut = cuts.find(1, at + 1, stop)
            # 不 joins the next word: 不渴 is not 渴.
            while cut > 0 and chars[cut - 1] in "不无未":
                cut = cuts.find(1, cut + 1, stop)
            form = chars[at : stop if cut < 0 else cut]
            if form not in _STOP_WORDS and (form in ("多", "数") or form.strip(_COUNTING)):
                words.append(Word(form, at, at + len(form)))
            at += len(form)

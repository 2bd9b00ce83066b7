"""Read the patient's sex and age, the stated diagnoses and the last outcome of a case."""

import re
from functools import cache
from pathlib import Path

from tcm_spacy.components.cases.marks import DETAILS, OUTCOMES, Mark
from tcm_spacy.components.cases.results import Case, Evidence, Patient
from tcm_spacy.text.analysis import Analysis
from tcm_spacy.text.lexicon import builtin_lexicon
from tcm_spacy.text.numerals import read_numeral
from tcm_spacy.text.tables import data_rows

_DIGIT = "[一二两三四五六七八九]"
_NUMBER = r"\d+(?:\.\d+)?|[一二两三四五六七八九十廿卅百〇○零]+|半"
# 旬 is a decade of life, and 有 joins the years after it: 五旬有二 is 52.
_AGE = re.compile(
    rf"(?P<number>{_NUMBER})\s?(?P<decades>[旬秩])?(?:[有又](?P<more>{_DIGIT}))?[余多]?\s?"
    rf"(?:(?P<months>个半?多?月|月)|(?P<days>[天日])|周?岁\s?(?:(?P<half>半)|零?(?P<extra>{_NUMBER})个?月))?"
)
_TYPED_DIGITS = re.compile(r"[0-9a-z]")
_OLDEST = 120
_CERTAIN = 0.85


def read_case(known: Analysis, marks: list[list[Mark]]) -> tuple[Patient, Case]:
    """`marks` are those of each visit, with offsets into `known.reading.chars`."""
    chars = known.reading.chars
    first = marks[0] if marks else []
    # A relative may be named too, so the most certain mark decides, and of equals the first.
    by_score = sorted(first, key=lambda mark: -round(mark.score, 1))
    sex = next((mark.label.lower() for mark in by_score if mark.label in ("MALE", "FEMALE")), None)
    ages = (read_age(chars, mark.start, mark.end) for mark in by_score if mark.label == "AGE")
    evidence = [
        Evidence(mark.label, known.text[start:end], start, end)
        for ours in marks
        for mark in ours
        if mark.label in DETAILS and not _is_fragment(chars, mark)
        for start, end in [known.reading.span(mark.start, mark.end)]
    ]
    outcomes = [one.label.lower() for one in evidence if one.label in OUTCOMES]
    return Patient(sex, next((age for age in ages if age is not None), None)), Case(
        _diagnoses(known, evidence, "TCM_DIAGNOSIS"),
        _diagnoses(known, evidence, "WESTERN_DIAGNOSIS"),
        outcomes[-1] if outcomes else None,
        evidence,
    )


def _is_fragment(chars: str, mark: Mark) -> bool:
    """An uncertain diagnosis that the lexicon lacks is mostly a piece of a title."""
    is_uncertain = mark.label.endswith("DIAGNOSIS") and mark.score < _CERTAIN
    return is_uncertain and chars[mark.start : mark.end] not in builtin_lexicon().terms


def _diagnoses(known: Analysis, evidence: list[Evidence], label: str) -> list[str]:
    typed = (known.typed(one.start, one.end) for one in evidence if one.label == label)
    names = ("".join(name.split()) for name in typed)
    return list(dict.fromkeys(name for name in names if len(name) > 1))


@cache
def _age_words() -> dict[str, float]:
    rows = data_rows(Path(__file__).with_name("data") / "ages.tsv")
    return {word: float(years) for years, words in rows for word in words.split("|")}


def read_age(chars: str, start: int, end: int) -> float | None:
    """The age in years that chars[start:end] gives: 45岁, 四十有二 (42), 8个月, or 花甲 (60)."""
    while start and _TYPED_DIGITS.match(chars, start - 1) and chars[start].isdigit():
        start -= 1
    found = _AGE.search(chars, start, end + 6)
    if found is None or found.start() >= end or chars.startswith("半百", found.start()):
        words = chars[max(start - 1, 0) : end + 1]
        return next((years for word, years in _age_words().items() if word in words), None)
    # Scanned books have letters for digits, as in z9岁.
    if chars[start].isascii() and chars[start].isalpha():
        return None
    years = _number(found["number"])
    if years is None:
        return None
    years *= 10 if found["decades"] else 1
    years += (_number(found["more"] or "0") or 0) + (_number(found["extra"] or "0") or 0) / 12
    years += 0.5 * bool(found["half"] or "半" in (found["months"] or ""))
    years /= 12 if found["months"] else 365 if found["days"] else 1
    return round(years, 2) if years <= _OLDEST else None


def _number(numeral: str) -> float | None:
    """The old books also write an age digit by digit: 二四 is 24."""
    numeral = numeral.replace("○", "〇")
    if re.fullmatch(f"{_DIGIT}(?:{_DIGIT}|〇)", numeral):
        numeral = f"{numeral[0]}十{numeral[1]}"
    return read_numeral(numeral.rstrip("〇"))

"""What the network reads of a visit: whole findings, or their words as in the paper."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from tcm_spacy.components.syndrome.findings import Finding, Kind, stop_words
from tcm_spacy.text.folding import HAN
from tcm_spacy.text.parents import parent_terms
from tcm_spacy.text.segmentation import word_cuts
from tcm_spacy.text.word_lists import WordLists

_NOT_CHINESE = re.compile(f"[^{HAN}]+")
# Chinese, and more than a count of days or doses. Alone, 多 (much) and 数 (rapid) are qualities.
_IS_WORD = re.compile(
    f"[多数]|(?![一二两三四五六七八九十百半数余多年月周天日个次岁时钱克剂某]+$)[{HAN}]+"
).fullmatch


class Unit(NamedTuple):
    """One input of the network, to which it can attend."""

    form: str  # read by its characters and their pairs; empty for a denied finding
    facts: tuple[str, ...]  # read whole; those of an affirmed finding can be a rule's conditions
    finding: Finding


@lru_cache(maxsize=16384)
def _facts(normal: str, label: str, is_denied: bool) -> tuple[str, ...]:
    """A term's normal form and what that falls under. A denied one has only the latter, marked."""
    parents = parent_terms(normal, label)
    if is_denied:
        return tuple(f"-{parent}" for parent in parents)
    return (normal, *(parent for parent in parents if parent != normal))


def finding_units(findings: Iterable[Finding]) -> list[Unit]:
    """One unit for each finding. A denied one shares nothing with the same finding affirmed."""
    units, denied = [], Kind.DENIED
    for finding in findings:
        kind, chars, term = finding[:3]
        facts = _facts(term.normal, term.label, kind is denied) if term else ()
        if kind is denied:
            units.append(Unit("", facts, finding))
        elif form := _NOT_CHINESE.sub("", chars):
            units.append(Unit(form, facts, finding))
    return units


def word_units(findings: Iterable[Finding], lists: WordLists) -> list[Unit]:
    """One unit for each affirmed term, as its normal form, and for each word beside it."""
    return [
        Unit(word, (word,), finding)
        for finding in findings
        if finding.kind != Kind.DENIED
        for word in _words(finding, lists)
    ]


def _words(finding: Finding, lists: WordLists) -> Iterator[str]:
    chars, term = finding.chars, finding.term
    cuts = word_cuts(chars, [term] if term else [], lists)
    # 不 (not) joins the next word, since 不渴 (no thirst) is not 渴 (thirst).
    bounds = {at for at in range(1, len(chars)) if cuts[at] and chars[at - 1] not in "不无未"}
    if term:
        bounds = {at for at in bounds if not term.start < at < term.end} | {term.start, term.end}
    for start, end in pairwise(sorted({0, len(chars), *bounds})):
        word = chars[start:end]
        if term and start == term.start:
            yield term.normal
        elif _IS_WORD(word) and word not in stop_words(lists):
            yield word

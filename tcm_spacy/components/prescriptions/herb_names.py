"""What a written herb name stands for: its herbs, their normal forms and their processing."""

import re
from functools import cache, lru_cache
from typing import NamedTuple

from ahocorasick_rs import AhoCorasick, MatchKind

from tcm_spacy.components.quantities.names import any_of, fused_herbs, words
from tcm_spacy.text.herbs import parse_herb
from tcm_spacy.text.lexicon import builtin_lexicon

_LONGEST_NAME = 16
_WORKED = re.compile("(?!同).{0,4}[炒炙煅制]半?[黄黑焦枯香炭]?|.{2,3}拌")


class Herb(NamedTuple):
    normal: str
    processing: str | None
    in_lexicon: bool = True


@cache
def _fused_finder() -> AhoCorasick:
    return AhoCorasick(list(fused_herbs()), matchkind=MatchKind.LeftmostLongest)


def find_fused(chars: str) -> list[tuple[int, int]]:
    return [(start, end) for _, start, end in _fused_finder().find_matches_as_indexes(chars)]


@lru_cache(maxsize=16384)
def herbs_named(name: str, each: bool = False) -> tuple[Herb, ...]:
    """One herb, or several for a fused name. After 各 (`each`), unlisted fusions are split too."""
    name = name.replace("、", "")
    for cut in range(min(len(name) - 1, 4)):
        prefix, parts = name[:cut], fused_herbs().get(name[cut:])
        if parts and (each or not cut or not _exact(name)):
            return tuple(_prefixed(prefix, part) for part in parts)
    if each and not (len(name) <= 4 and name in builtin_lexicon().terms):
        for cut in range(min(len(name) - 2, 3)):
            if parts := _unfused(name[cut:]):
                return tuple(_prefixed(name[:cut], part) for part in parts)
    return (_herb(name),)


def _exact(name: str) -> Herb | None:
    lexicon = builtin_lexicon()
    if parsed := parse_herb(name, lexicon):
        return Herb(*parsed)
    if normal := dict(word.split("=") for word in words("short name")).get(name):
        return Herb(normal, None)
    term = lexicon.terms.get(name)
    return Herb(term.normal, None) if term and term.label == "FORMULA" else None


def _herb(name: str) -> Herb:
    """The whole name if it is known, or else the longest known name behind other prefixes."""
    if found := _exact(name):
        return found
    for cut in range(1, min(len(name) - 1, _LONGEST_NAME)):
        if _prefixes().fullmatch(name, 0, cut) and (found := _exact(name[cut:])):
            processing = _processing_in(name[:cut]) + (found.processing or "")
            return Herb(found.normal, processing or None)
    lead = _processing().match(name)
    return Herb(name, lead[0] if lead and len(name) - lead.end() > 1 else None, False)


def _prefixed(prefix: str, part: str) -> Herb:
    herb = _herb(part)
    return herb._replace(processing=herb.processing or _processing_in(prefix) or None)


def _unfused(name: str) -> list[str] | None:
    """川浙贝 shares its end and 竹叶茹 its beginning."""
    terms = builtin_lexicon().terms
    for parts in ([name[0] + name[2:], name[1:]], [name[:-1], name[:-2] + name[-1]]):
        known = [terms.get(part) for part in parts]
        if all(term and term.label == "HERB" for term in known) and known[0] != known[1]:
            return parts
    return None


@cache
def _processing() -> re.Pattern[str]:
    return re.compile(any_of(words("processing")))


@cache
def _prefixes() -> re.Pattern[str]:
    return re.compile(
        f"{any_of([*words('processing'), *words('before HERB')])}{{1,4}}|.{{1,3}}[炒拌炙制]"
    )


def _processing_in(prefix: str) -> str:
    return prefix if prefix[-1:] in tuple("炒拌") else "".join(_processing().findall(prefix))


@lru_cache(maxsize=4096)
def is_processing(remark: str) -> bool:
    """Whether a remark on a herb says how it is prepared (酒炒), not how it is cooked (先煎)."""
    return bool(_processing().fullmatch(remark) or _WORKED.fullmatch(remark))

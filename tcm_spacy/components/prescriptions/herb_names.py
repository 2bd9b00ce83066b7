"""What a written herb name stands for. A standard name always rests on the whole of it."""

import re
from functools import cache, lru_cache
from typing import NamedTuple

from tcm_spacy.components.prescriptions.words import words
from tcm_spacy.text.herbs import parse_herb
from tcm_spacy.text.lexicon import builtin_lexicon
from tcm_spacy.text.patterns import any_of
from tcm_spacy.text.tables import DATA, data_rows

_LONGEST_PREFIX = 8
_WORKED = re.compile("(?!同).{0,4}[炒炙煅制]半?[黄黑焦枯香炭]?|.{2,3}拌")


class Herb(NamedTuple):
    normal: str
    processing: str | None
    in_lexicon: bool = True
    is_formula: bool = False


@cache
def fused_herbs() -> dict[str, list[str]]:
    """One name for several herbs, such as 赤白芍 for red and white peony."""
    return {name: herbs.split("|") for name, herbs in data_rows(DATA / "fused_herbs.tsv")}


@cache
def short_names() -> dict[str, str]:
    return dict(pair.split("=") for pair in words("short name"))


@lru_cache(maxsize=16384)
def herbs_named(name: str, alone_before_each: bool = False) -> tuple[Herb, ...]:
    """One herb, or several for a fused name.

    A name that stands alone before 各 (each) must be several herbs, so it is split even if the
    table of fused names lacks it, provided that both halves are known herbs.
    """
    name = re.sub(r"[、\s|()]", "", name)
    whole = _herb(name)
    for cut in range(min(len(name) - 1, 4)):
        parts = fused_herbs().get(name[cut:])
        if parts and (not cut or not whole.in_lexicon or alone_before_each):
            return tuple(_prefixed(name[:cut], part) for part in parts)
    for cut in range(min(len(name) - 2, 3) if alone_before_each else 0):
        parts = _halves(name[cut:])
        normals = {_herb(part).normal for part in parts}
        if parts and (not whole.in_lexicon or normals == {whole.normal}):
            return tuple(_prefixed(name[:cut], part) for part in parts)
    return (whole,)


def _exact(name: str) -> Herb | None:
    lexicon = builtin_lexicon()
    if parsed := parse_herb(name, lexicon):
        return Herb(*parsed)
    if normal := short_names().get(name):
        return Herb(normal, None)
    term = lexicon.terms.get(name)
    return Herb(term.normal, None, True, True) if term and term.label == "FORMULA" else None


@lru_cache(maxsize=16384)
def _herb(name: str) -> Herb:
    """The name if it is known, with or without words for its processing and origin."""
    if found := _exact(name):
        return found
    for cut in range(1, min(len(name), _LONGEST_PREFIX)):
        if _prefixes().fullmatch(name, 0, cut) and (found := _exact(name[cut:])):
            processing = _processing_in(name[:cut]) + (found.processing or "")
            return found._replace(processing=processing or None)
    lead = _processing().match(name)
    return Herb(name, lead[0] if lead and len(name) - lead.end() > 1 else None, False)


def _prefixed(prefix: str, part: str) -> Herb:
    herb = _herb(part)
    return herb._replace(processing=herb.processing or _processing_in(prefix) or None)


def _halves(name: str) -> list[str]:
    """The two herbs of 川浙贝 share their end, and those of 竹叶茹 their beginning."""
    for parts in ([name[0] + name[2:], name[1:]], [name[:-1], name[:-2] + name[-1]]):
        herbs = [_exact(part) for part in parts]
        if all(herb and not herb.is_formula for herb in herbs) and parts[0] != parts[1]:
            return parts
    return []


@cache
def _processing() -> re.Pattern[str]:
    return re.compile(any_of(words("processing")))


@cache
def affixes(side: str) -> frozenset[str]:
    """The words for processing and origin that may stand before ("prefix") or after a name."""
    rows = data_rows(DATA / "herb_affixes.tsv")
    shared = (affix for row_side, *_, cell in rows if row_side == side for affix in cell.split("|"))
    return frozenset([*shared, *(words("origin") if side == "prefix" else ())])


@cache
def _prefixes() -> re.Pattern[str]:
    return re.compile(
        f"{any_of([*words('processing'), *affixes('prefix')])}{{1,4}}|.{{1,3}}[炒拌炙制]"
    )


def _processing_in(prefix: str) -> str:
    return prefix if prefix[-1:] in tuple("炒拌") else "".join(_processing().findall(prefix))


@lru_cache(maxsize=4096)
def is_processing(remark: str) -> bool:
    """Whether a remark on a herb says how it is prepared (酒炒), not how it is cooked (先煎)."""
    return bool(_processing().fullmatch(remark) or _WORKED.fullmatch(remark))

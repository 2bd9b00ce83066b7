"""Read a cell that lists herbs, with the same grammar as a prescription in a record."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from tcm_spacy.components.prescriptions.doses import Dose, find_doses, grams
from tcm_spacy.components.prescriptions.herb_lists import read_list
from tcm_spacy.components.prescriptions.herb_names import herbs_named
from tcm_spacy.core.tables import Cells
from tcm_spacy.text.folding import HAN, fold

# A list is cut where no dose can be shared, so that each piece is read only once in a whole table.
_AFTER_A_DOSE = re.compile(
    rf"(?<=\d[g克])(?=[{HAN}])(?=.{{2,6}}\d)|(?<=[\dg克钱两)])[\s,、;|]+(?=[{HAN}])"
)
_PLAIN_LIST = re.compile(rf"(?:[{HAN}]+[\d.]+[g克](?:[ ,、]|\Z))+")  # the usual case
_BETWEEN_NAMES = re.compile(r"[\s,、;|/+]+")
_NEEDS_ITS_NEIGHBOURS = re.compile(rf"[\d各钱两分(]|(?<![{HAN}])[{HAN}][\s、]")
# 上方去黄芩 is "the last prescription without 黄芩", which is no whole prescription.
_REFERENCE = re.compile(r"[上原前守]方|同[上前]|效不更方")
_CHANGE = re.compile(rf"(?<![{HAN}])去(?![心皮核白节芦毛壳足油尖])")
_HEADING = re.compile(rf"^[{HAN} ]{{1,24}}:")  # 桂枝汤加减: names the formula and is no herb
_NO_NAME = re.compile(rf"\(.*?\)|[一二三四五六七八九十半]+[钱两分片枚]|[各克片枚]|[^{HAN}]")
_WEIGHED = re.compile(rf"(?<![{HAN}])(?![每共各日])([{HAN}]{{2,8}}) ?([\d.]+ ?[g克])")
_LISTED = 0.7  # the share of a column's Chinese that must be herbs' names


class HerbList(NamedTuple):
    herbs: list[Cells]  # as in `visits[].herbs`, but shared between lists and without offsets
    doubtful: bool


def read_herbs(cell: str, standard: str) -> HerbList:
    """The herbs in a cell, with 钱 and 两 converted by the weight `standard`."""
    chars = _HEADING.sub("", fold(cell).strip())
    if _PLAIN_LIST.fullmatch(chars):
        pieces = chars.replace("、", " ").replace(",", " ").split()
    else:
        pieces = [chars] if chars[:1].isdigit() else _AFTER_A_DOSE.split(chars)
    herbs = [herb for piece in pieces for herb in _read_piece(piece, standard)]
    is_partial = _REFERENCE.search(chars) or ("去" in chars and _CHANGE.search(chars))
    return HerbList(herbs, bool(is_partial or (chars and not herbs)))


@lru_cache(maxsize=1 << 16)
def _read_piece(piece: str, standard: str) -> Sequence[Cells]:
    if _NEEDS_ITS_NEIGHBOURS.search(piece):
        return _read_list(piece, standard)
    return [herb for name in _BETWEEN_NAMES.split(piece) for herb in _read_list(name, standard)]


@lru_cache(maxsize=1 << 16)
def _read_list(chars: str, standard: str) -> Sequence[Cells]:
    # The grammar takes an unknown name for a herb only where it stands among others.
    padded = f"甘草1g、{chars}"
    whole = (0, len(padded))
    herbs = [
        herb
        for item in read_list(padded, whole, whole)[1:]
        for herb in _herbs(padded[item.start : item.end], item.dose, item.each, standard)
    ]
    # In a column of herbs, a name with a weight is a herb even if it reads like prose.
    weighed = None if any(herb["unit"] for herb in herbs) else _WEIGHED.search(chars)
    if weighed and not any(herb["text"] in weighed[1] for herb in herbs):
        herbs += read_herb(weighed[1], weighed[2], "", standard)
    return herbs


@lru_cache(maxsize=1 << 16)
def read_herb(name: str, dose: str, unit: str, standard: str) -> Sequence[Cells]:
    """The herb of a row that has its name, dose and unit in cells of their own."""
    typed = fold(dose if dose.endswith(unit) else dose + unit).strip()
    readings = (found for start, end, found in find_doses(typed) if (start, end) == (0, len(typed)))
    found = next(readings, Dose(None, None)) if dose else None
    return list(_herbs(fold(name), found, 0, standard))


def _herbs(name: str, dose: Dose | None, each: int, standard: str) -> Iterator[Cells]:
    named = herbs_named(name, each == 1)
    is_shared = len(named) > 1 and not each
    value, unit, most = dose if dose and not is_shared else (None, None, None)
    for herb in named:
        yield {
            **{"text": name, "start": 0, "end": 0, "normal": herb.normal},
            **{"dose": value, "dose_max": most, "unit": unit},
            "grams": grams(value, unit, standard),
            "processing": herb.processing,
            "doubtful": dose is not None and dose.value is None,
            "in_lexicon": herb.in_lexicon,
        }


def lists_herbs(cells: Sequence[str], standard: str) -> bool:
    """Whether a column holds little but herbs, as opposed to prose that mentions them."""
    characters = names = 0
    for cell in cells:
        known = {h["text"] for h in read_herbs(cell, standard).herbs if h["in_lexicon"]}
        names += sum(map(len, known))
        characters += len(_NO_NAME.sub("", _HEADING.sub("", fold(cell))))
    return names >= _LISTED * characters > 0

"""Choose the mentions that get a row, and give each its whole name."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from tcm_spacy.text.drugs import has_dosage_form, standard_name, whole_name
from tcm_spacy.text.lexicon import builtin_lexicon

_ONE_DOSE = re.compile(r" ?(?:[0-9]|[一两半][片粒])")
_COUNT_AT_END = re.compile("(?<=..)[半一两二三四五六][片粒]$")
_BRAND_MARK = re.compile(r" ?\((?:商品名:?)?")


class Name(NamedTuple):
    start: int
    end: int
    normal: str
    after: int  # the end, or the end of another name for it in brackets


def is_medication(label: str, name: str) -> bool:
    """A formula counts where it is a manufactured product, such as 连花清瘟胶囊 (a capsule)."""
    return label == "DRUG" or (label == "FORMULA" and has_dosage_form(name))


def whole_names(chars: str, mentions: Iterable[tuple[int, int, str]]) -> list[Name]:
    """Join the pieces of one product, from the start, end and normal form of each mention."""
    found = sorted(mentions)
    ceilings = [start for start, *_ in found[1:]] + [len(chars)]
    names: list[Name] = []
    for (start, end, normal), ceiling in zip(found, ceilings, strict=False):
        last = names[-1] if names else None
        # The recogniser may take a dose for a dosage form: 美托洛尔半片 (half a tablet).
        name = _COUNT_AT_END.sub("", chars[start:end])
        if len(name) < end - start and name in builtin_lexicon().terms:
            end, normal = start + len(name), standard_name(name, builtin_lexicon())
        start, end = whole_name(chars, start, end, last.after if last else 0, ceiling)
        if last and _BRAND_MARK.fullmatch(chars, last.end, start) and chars.startswith(")", end):
            known = builtin_lexicon().terms
            better = normal if last.normal not in known and normal in known else last.normal
            names[-1] = last._replace(normal=better, after=end + 1)
        elif last and last.end == start and _is_compound(chars, last.start, start, end):
            whole = standard_name(chars[last.start : end], builtin_lexicon())
            names[-1] = Name(last.start, end, whole, end)
        else:
            names.append(Name(start, end, normal, end))
    return names


def _is_compound(chars: str, start: int, middle: int, end: int) -> bool:
    """Two names in a row are one product if they share a dosage form or a dose."""
    shares = has_dosage_form(chars[middle:end]) or _ONE_DOSE.match(chars, end)
    return bool(shares) and not has_dosage_form(chars[start:middle])

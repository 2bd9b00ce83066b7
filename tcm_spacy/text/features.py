"""Split a tongue or pulse finding into its features, and put them in a fixed order."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from tcm_spacy.text.tables import DATA, data_rows, expand_choices

FEATURED_LABELS = ("TONGUE", "PULSE")
_BODY, _COATING, _PULSE = "舌苔脉"
# 微 is both "slightly" and a faint pulse. Only a strong quality can be slight.
_DEGREE = "略带|略显|[略稍偏较甚颇]|微(?=[^细弱沉涩欲无缓迟小软])"


class _Feature(NamedTuple):
    rank: int
    name: str
    start: int
    end: int


@cache
def _table() -> tuple[re.Pattern[str], dict[tuple[str, str], list[tuple[int, str]]]]:
    """A pattern for all spellings, and the ranked features of each spelling under each part."""
    meanings = defaultdict(list)
    for rank, (name, spellings) in enumerate(data_rows(DATA / "tongue_pulse_features.tsv")):
        part = name[0] if name[0] in (_BODY, _PULSE) else _COATING
        for spelling in expand_choices(spellings):
            meanings[part, spelling].append((rank, name))
    words = "|".join(sorted({word for _, word in meanings}, key=len, reverse=True))
    denied = f"[不无未非欠][见甚]?(?:{words})"
    pattern = f"(?:{_DEGREE})?[有见起]??(?P<word>{words})|(?P<denied>{denied})|[苔质舌]"
    return re.compile(pattern), dict(meanings)


def _features(chars: str, label: str) -> Iterator[_Feature]:
    pattern, meanings = _table()
    is_coating = chars.endswith("苔") and not chars.startswith("舌")  # as in 黄腻苔
    part = _PULSE if label == "PULSE" else _COATING if is_coating else _BODY
    for found in pattern.finditer(chars):
        if word := found["word"]:
            # The old books write 舌黄 (the tongue is yellow) of the coating.
            other = {_BODY: _COATING, _COATING: _BODY}.get(part, part)
            for rank, name in meanings.get((part, word)) or meanings.get((other, word), []):
                yield _Feature(rank, name, *found.span())
        elif not found["denied"] and part != _PULSE:
            part = _COATING if found[0] == "苔" else _BODY


def features_of(normal: str, label: str) -> tuple[str, ...]:
    """Return the features of a TONGUE or PULSE finding: 脉细弦 has 脉弦 (wiry) and 脉细 (thin)."""
    return tuple(dict.fromkeys(feature.name for feature in sorted(_features(normal, label))))


@lru_cache(maxsize=4096)
def in_fixed_order(normal: str, label: str) -> str:
    """Return a finding with its features in order, so that 脉细弦数 and 脉弦细数 are one.

    A finding that says more, such as which wrist has which pulse, is returned as it is.
    """
    features = sorted(_features(normal, label))
    spans = list(dict.fromkeys(feature[2:] for feature in features))
    words = [normal[start:end] for start, end in spans]
    is_plain = (
        normal.startswith((_BODY, _COATING, _PULSE)) and len("".join(words)) == len(normal) - 1
    )
    is_mixed = len({feature.name.startswith(_BODY) for feature in features}) > 1
    if not is_plain or is_mixed or any(word[0] in "尖边" for word in words):
        return normal
    ordered = normal[0] + "".join(words)
    # Two features may spell a third once they touch: 淡 (pale) and 红 (red) make 淡红 (normal).
    return ordered if features_of(ordered, label) == features_of(normal, label) else normal

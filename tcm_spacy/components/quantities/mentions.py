"""Find, by lexicon and position, the names that quantities may belong to."""

import re
from collections.abc import Iterator
from functools import cache
from typing import TypeVar

from tcm_spacy.components.quantities.gaps import MAX_GAP, is_aside
from tcm_spacy.components.quantities.names import (
    any_of,
    find_names,
    head_noun,
    words,
    worked_pattern,
)
from tcm_spacy.components.quantities.naming import LONGEST_NAME, names_before, widen
from tcm_spacy.components.quantities.quantity import DOSED, Mention, Quantity, style_of
from tcm_spacy.text.lexicon import Match
from tcm_spacy.text.sentences import SENTENCE_ENDS

LOOK_BACK = 120
_Named = TypeVar("_Named", Mention, Match)
_SENTENCE_END = re.compile(f".*[{SENTENCE_ENDS}]", re.DOTALL)


def find_mentions(chars: str, quantities: list[Quantity]) -> list[Mention]:
    """Every candidate for these quantities, in order and without overlaps."""
    beside: list[Mention] = []
    farther: list[Mention] = []
    gaps: set[int] = set()
    # No name reaches back past `boundary`. A list of doses may be `run_together`, unpunctuated.
    boundary, searched, in_list, run_together = 0, 0, False, False
    for quantity in quantities:
        start, style = quantity.start, style_of(quantity)
        left = max(boundary, start - (LOOK_BACK if "各" in chars[start - 3 : start] else MAX_GAP))
        if run_together and left == boundary and chars[left] == ",":
            left = _past_note(chars, left, start)
        names = names_before(chars[left:start], style) if left < start else ()
        if not (names and names[-1].sure):
            listed = in_list and bool(names) and left + names[0].start - boundary <= 4
            names = _believable(chars[left:start], names, quantity, chars, listed)
        if style == "time" and is_aside(chars, quantity):
            continue
        for first, last, label, sure in names:
            if not beside or beside[-1].end <= left + first:
                beside.append(Mention(left + first, left + last, label, sure))
        if names and names[-1].sure:
            gaps.update(range(left + names[-1].end, start))
        if style == "dose" and names:
            touches = left + names[0].start == boundary
            run_together = in_list and (touches or (left > boundary and run_together))
        if (names or not quantity.needs_entity) and not is_aside(chars, quantity):
            boundary, in_list = quantity.end, style == "dose" and bool(names)
        settled = style in ("time", "result") or quantity.needs_entity or (names and names[-1].sure)
        if style == "dose" and quantity.needs_entity and not names:  # 两片布洛芬
            after = _names_around(chars, quantity.end, quantity, style)
            farther += [m for m in after if m.start == quantity.end and m.label in DOSED]
        elif style == "size" or not settled:
            first = max(sentence_start(chars, start), searched - LONGEST_NAME)
            farther += _names_around(chars, first, quantity, style)
            searched = start
    # A name in the gap, as in 总胆固醇(TC)6.5, must not part the other from its quantity.
    farther = [name for name in farther if name.start not in gaps]
    return merge_mentions(beside, farther) if farther else beside


def _believable(
    before: str, guesses: tuple[Mention, ...], quantity: Quantity, chars: str, listed: bool
) -> tuple[Mention, ...]:
    """A guess needs a firm quantity, or else a place in a list of doses."""
    counts = chars[quantity.unit_start : quantity.end] in ("个", "枚")
    if counts and quantity.value != 1:  # 淋巴结19枚
        lesions = tuple(name for name in names_before(before, "size") if name.label == "LESION")
        if lesions:
            return lesions
    if not guesses:
        return ()
    if style_of(quantity) == "dose":
        return guesses if listed or not (counts or quantity.needs_entity) else ()
    is_code = before[guesses[-1].start : guesses[-1].end].isascii() and quantity.needs_entity
    return () if is_code and chars[quantity.start : quantity.end].isdigit() else guesses  # IM 50


def _past_note(chars: str, comma: int, limit: int) -> int:
    """Where herbs run together, a comma brings a note on the last one: 三钱,酒炒白芍二钱."""
    match = _note_on_last().match(chars, comma + 1, limit - 2)
    return match.end() if match else comma


@cache
def _note_on_last() -> re.Pattern[str]:
    notes = any_of([*(word for word in words("processing") if len(word) > 1), *words("note")])
    return re.compile(f"(?:{worked_pattern()}(?![芪芩连柏精])|{notes}|[炒炙煅](?=[炒炙煅生焦]))+")


def merge_mentions(*groups: list[_Named]) -> list[_Named]:
    """All mentions in order; where two overlap, the one from the earlier group stays."""
    taken: set[int] = set()
    kept = []
    for mention in (mention for group in groups for mention in group):
        offsets = range(mention.start, mention.end)
        if taken.isdisjoint(offsets):
            taken.update(offsets)
            kept.append(mention)
    return sorted(kept)


def sentence_start(chars: str, offset: int) -> int:
    """Where the sentence around `offset` begins, at most LOOK_BACK characters before it."""
    first = max(0, offset - LOOK_BACK)
    match = _SENTENCE_END.match(chars, first, offset)
    return match.end() if match else first


def _names_around(chars: str, first: int, quantity: Quantity, style: str) -> Iterator[Mention]:
    if style == "size":
        for head in head_noun().finditer(chars, first, quantity.end + 2 * LONGEST_NAME):
            if head.start() <= quantity.end + LONGEST_NAME:
                yield Mention(*head.span(), head.lastgroup or "")
        return
    stretch = chars[first : quantity.end + LONGEST_NAME]
    for start, end, label in find_names(stretch):
        if first + start >= quantity.end and (form := _form(label).match(stretch, end)):
            end = form.end()  # 0.4mg的叶酸片
        if label != "ACUPOINT":
            yield Mention(first + widen(stretch[:start], label), first + end, label)


@cache
def _form(label: str) -> re.Pattern[str]:
    return re.compile(any_of(words("after DRUG")) if label in ("DRUG", "TEST") else "[炭片末粉]")

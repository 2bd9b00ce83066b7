"""Find, by lexicon and position, the names that quantities may belong to."""

import re
from functools import cache, lru_cache
from typing import NamedTuple

from tcm_spacy.clinical.quantities.gaps import MAX_GAP, in_note, open_bracket, step_back
from tcm_spacy.clinical.quantities.grammar import Quantity
from tcm_spacy.clinical.quantities.names import (
    any_of,
    find_names,
    fused_herbs,
    known_names,
    words,
    worked_pattern,
)
from tcm_spacy.text.folding import HAN


class Mention(NamedTuple):
    """A name. One that is not `sure` was guessed from its place, and the tagger may overrule it."""

    start: int
    end: int
    label: str
    sure: bool = True


LOOK_BACK = 120
DOSED = ("HERB", "DRUG", "FORMULA", "SUBSTANCE")
_LONGEST_NAME = 16
_NAME_RUN = re.compile(rf"[{HAN}a-z0-9α-ω%/.■\-]*")
_LATIN_RUN = re.compile(r"[a-z0-9α-ω/\-]*")
_STRENGTH = re.compile(r"[0-9]{1,2}(?:\.[0-9]{1,2})? ?% ?的?$")
_HOURS = re.compile(r"(?:[早午晚]?[餐饭]后)?(?:[1-3一二两半]|24)个?(?:小时|h) ?$")
_LIST_GAP = re.compile(r"(?:\([^()]{0,20}\))?\s?(?:[、,和及与/.]|以及)?\s?$")
_SENTENCE_END = re.compile(r".*[。!?|]", re.DOTALL)
_NOT_A_NAME = re.compile(r"[0-9./+%-]*$|[a-z]?[0-9]|(?:iv|po|q[dn0-9]|[bt]id|d[0-9])")


def style_of(quantity: Quantity) -> str:
    """What sort of name the quantity wants: a dose, size, time, result, value or bare number."""
    dimension = quantity.dimension
    if quantity.kind != "measure":
        if quantity.kind == "qualitative":
            return "result"
        return "value" if quantity.unit_code in ("s", "ms") else "time"
    if dimension in ("length", "area") or quantity.unit_code in ("cm3", "mm3"):
        return "size"
    if dimension is None:
        sides = quantity.value if isinstance(quantity.value, list) else []
        return "size" if sides and (len(sides) > 2 or sides[0] < 60) else "bare"
    return "dose" if dimension in ("mass", "weight", "count", "volume", "dosage") else "value"


def find_mentions(chars: str, quantities: list[Quantity]) -> list[Mention]:
    """Every candidate for these quantities, in order and without overlaps."""
    beside: list[Mention] = []
    farther: list[Mention] = []
    boundary, searched, in_list, run_together = 0, 0, False, False
    for quantity in quantities:
        start, style = quantity.start, style_of(quantity)
        left = max(boundary, start - (LOOK_BACK if "各" in chars[start - 3 : start] else MAX_GAP))
        if run_together and left == boundary and chars[left] == ",":
            left = _past_note(chars, left, start)
        names = names_before(chars[left:start], style) if left < start else ()
        if not names and quantity.dimension == "count" and not quantity.needs_entity:
            names = tuple(m for m in names_before(chars[left:start], "size") if m.label == "LESION")
        if style == "dose" and names:
            run_together = in_list and (
                left + names[0].start == boundary or (left > boundary and run_together)
            )
        in_list = in_list and start - boundary <= 12
        counted = quantity.needs_entity or chars[quantity.unit_start : quantity.end] in ("个", "枚")
        if names and counted and not names[-1].sure and style == "dose" and not in_list:
            names = ()
        if style == "time" and in_note(chars, start):
            continue
        beside += [Mention(left + s, left + e, label, sure) for s, e, label, sure in names]
        if names or not quantity.needs_entity:
            boundary = quantity.end
            in_list = style == "dose" and bool(names)
        if style == "time" or (names and names[-1].sure and style != "size"):
            continue
        if style == "size" or (not quantity.needs_entity and style != "result"):
            first = max(sentence_start(chars, start), searched - _LONGEST_NAME)
            farther += _names_around(chars, first, quantity, style)
            searched = start
    return merge_mentions(beside, farther)


def _past_note(chars: str, comma: int, limit: int) -> int:
    """Where herbs run together, a comma brings a note on the last one: 三钱,酒炒白芍二钱."""
    match = _note_on_last().match(chars, comma + 1, limit - 2)
    return match.end() if match else comma


@cache
def _note_on_last() -> re.Pattern[str]:
    steps = [word for word in words("processing") if len(word) > 1]
    return re.compile(
        f"(?:{worked_pattern()}(?![芪芩连柏精])|{any_of([*steps, *words('note')])}|([炒炙煅])(?=[炒炙煅生焦]))+"
    )


def merge_mentions(*groups: list[Mention]) -> list[Mention]:
    """All mentions in order; where two overlap, the one from the earlier group stays."""
    filled = [group for group in groups if group]
    if len(filled) == 1 and filled[0] is groups[0]:
        return filled[0]
    taken: set[int] = set()
    kept = []
    for mention in (mention for group in filled for mention in group):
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


def _names_around(chars: str, first: int, quantity: Quantity, style: str) -> list[Mention]:
    last = quantity.end + _LONGEST_NAME
    if style == "size":
        return [
            Mention(*m.span(), m.lastgroup or "") for m in _head_noun().finditer(chars, first, last)
        ]
    found = []
    for start, end, label in find_names(chars[first:last]):
        if label != "ACUPOINT":
            start = _widen(chars[first : first + start], label)
            if first + start >= quantity.end and (form := _form(label).match(chars, first + end)):
                end = form.end() - first  # 0.4mg的叶酸片
            found.append(Mention(first + start, first + end, label))
    return found


@cache
def _form(label: str) -> re.Pattern[str]:
    return re.compile(any_of(words("after DRUG")) if label in ("DRUG", "TEST") else "[炭片末粉]")


@cache
def _head_noun() -> re.Pattern[str]:
    endings = any_of(words("ending"))
    nouns = [word for word in words("LESION") if not _needs_ending(word)]
    looks = [word for word in words("LESION") if _needs_ending(word)]
    return re.compile(
        rf"(?P<LESION>{any_of(nouns)}(?![状样性型]){endings}?|(?:密度|代谢|放射性)?{any_of(looks)}{endings}(?!块)"
        rf"|(?:[低高强无等]回声|异常信号)(?![结肿包团光占病])|(?<=[状样性型])[影灶])"
        rf"|(?P<ORGAN>(?:[左右双两]侧?)?(?<![乙丙]){any_of(words('ORGAN'))}(?![功炎硬病癌]))"
    )


def _needs_ending(word: str) -> bool:
    """低密度 and 强化 describe a lesion; 低密度灶 names one."""
    return word.endswith(("密度", "密", "回声", "信号", "玻璃", "组织", "性", "状", "片")) or word in (
        "钙化", "透亮", "透光", "实变", "强化", "浓聚", "增高", "减低",
    )  # fmt: skip


@lru_cache(maxsize=32768)
def names_before(text: str, style: str) -> tuple[Mention, ...]:
    """The name that ends this text, fillers aside; before 各 or 分别, the whole list of names."""
    last = _last_name(text, style)
    bracket = open_bracket(text)
    if bracket >= 0 and style != "time" and not (last and last.sure):
        outer = _last_name(text[:bracket], style)
        if outer and style == "dose" and last and outer.label == "TEST":
            outer = None  # TP(顺铂30mg) is a regimen
        if outer and (outer.sure or not last or (style == "dose" and "," in text[bracket:])):
            last = outer
    if last is None:
        return ()
    names = [last]
    if re.search("各|分别|均|依次", text[last.end :]):
        while earlier := _listed_before(text, names[0], style):
            joined = text[earlier.start : names[0].end].replace("、", "")
            first, second = (text[name.start : name.end] for name in (earlier, names[0]))
            halves = (len(first) == 1) != (len(second) == 1) and (
                first in words("before HERB") or second in words("after HERB")
            )
            if halves or (
                joined in fused_herbs()
                and min(len(first), len(second)) < 3
                and first not in known_names()
            ):  # 赤、白芍
                names[0] = names[0]._replace(start=earlier.start)
            else:
                names.insert(0, earlier)
    return tuple(names)


def _listed_before(text: str, name: Mention, style: str) -> Mention | None:
    gap = _LIST_GAP.search(text, max(0, name.start - 24), name.start)
    end = gap.start() if gap else name.start
    listed = text[end : name.start].strip()[-1:] in ("、", "和", "及")
    found = _known_name(text, end, style)
    if found and (found.label == name.label or (found.label in DOSED and name.label in DOSED)):
        return found if listed or found.end - found.start > 1 else None
    if not listed and not (text[end : name.start] in (",", " ") and style == "dose"):
        return None
    found = _guessed_name(text, end, style, shortest=1 if listed else 2)
    whole_item = found and (found.start == 0 or not text[found.start - 1].isalnum())
    return found if found and (listed or (whole_item and end - found.start <= 3)) else None


def _last_name(text: str, style: str) -> Mention | None:
    ends = [len(text)]
    while True:
        if found := _known_name(text, ends[-1], style):
            return found
        start = step_back(text, ends[-1])
        if start == ends[-1]:
            break
        if style in ("time", "result") and text[start] in ",+-":
            return None
        ends.append(start)
    if style in ("time", "size"):
        return None
    end = ends[-1]
    if "," in text[end:] and (style != "dose" or text[end] == ","):
        return None
    if style == "dose" and text[max(0, end - 2) : end - 1] == "、" and "各" in text[end:]:
        return Mention(end - 1, end, "SUBSTANCE", False)  # 参、术各
    if style == "dose":
        # A drug's last character may look like a filler (维康达), so only plain ones are dropped.
        plain = [e for e in ends if not _is_single_filler(text, e, ends)]
        end = plain[0] if plain and _guessed_name(text, end, style) else end
    return _guessed_name(text, end, style)


def _is_single_filler(text: str, end: int, ends: list[int]) -> bool:
    """Whether the step back from `end` passes something that surely is no part of a name."""
    index = ends.index(end)
    return index + 1 < len(ends) and (
        index + 2 < len(ends) or text[ends[index + 1] : end] not in "达大多生姜炭酒蜜盐醋高重长包"
    )


@cache
def _affix(side: str, label: str) -> re.Pattern[str]:
    options = words(f"{side} {label}") + (
        words("processing") if (side, label) == ("before", "HERB") else ()
    )
    return re.compile(any_of(word[::-1] for word in options) if options else "(?!)")


def _known_name(text: str, end: int, style: str) -> Mention | None:
    if style == "size":
        heads = [
            m
            for m in _head_noun().finditer(text, max(0, end - _LONGEST_NAME), end)
            if m.end() == end
        ]
        if heads and (found := Mention(*heads[0].span(), heads[0].lastgroup or "")):
            return found
    names, best = known_names(), None
    for stem_end in range(end, max(0, end - 7), -1):
        for start in range(max(0, stem_end - _LONGEST_NAME), stem_end):
            label = names.get(text[start:stem_end])
            if (
                label
                and (best is None or start < best.start)
                and _fits(text, start, stem_end, end, label, style)
            ):
                best = Mention(start, end, label)
                break
    if best is None:
        return None
    start = _widen(text[: best.start], best.label)
    if best.label in ("HERB", "FORMULA", "DRUG") and style != "time":
        return _take_item(text, best._replace(start=start))
    if best.label == "TEST" and (guess := _guessed_name(text, end, style)) and guess.start < start:
        generic = text[best.start : end] in words("generic test")
        return Mention(guess.start if generic else start, end, "TEST", sure=False)
    return best._replace(start=start)


def _fits(text: str, start: int, stem_end: int, end: int, label: str, style: str) -> bool:
    if label == "ACUPOINT" and style != "dose":
        return False
    if (style == "bare" and label in ("FINDING", "FORMULA")) or (
        style == "size" and label != "TEST" and label != "HERB"
    ):
        return False
    if label == "HERB" and style in ("value", "result"):
        return False
    if start and text[start].isascii() and "a" <= text[start - 1] <= "z":
        return False
    if stem_end - start == 1 and (
        style == "time"
        or (label == "HERB" and (style != "dose" or text[end : end + 1] not in "( 各、"))
    ):
        return False
    if stem_end - start == 1 and stem_end < end:
        return False
    suffix, tail = _affix("after", label), text[stem_end:end][::-1]
    while tail and (match := suffix.match(tail)):
        tail = tail[match.end() :]
    return not tail


def _widen(before: str, label: str) -> int:
    """Where a name begins, once the prefixes that end the text before it are counted in."""
    start = len(before)
    numbered = _HOURS if label == "TEST" else _STRENGTH
    if label in ("TEST", "DRUG") and (match := numbered.search(before, max(0, start - 10))):
        start = match.start()
    prefix, names = _affix("before", label), known_names()
    for _ in range(3):
        match = prefix.match(before[max(0, start - 6) : start][::-1])
        if not match or any(
            before[max(0, start - size) : start] in names
            for size in (2, 3, 4)
            if start >= size > match.end()
        ):
            break
        start -= match.end()
    return start


def _take_item(text: str, name: Mention) -> Mention:
    """In a list, a character or two left over before a known name belong to it."""
    start = _item_start(text, name.start)
    left_over = text[start : name.start]
    if not left_over:
        return name
    names = known_names()
    if len(left_over) <= 3 and text[name.start] in "炒拌制炙" and start == 0:  # 红糖炒山楂
        return name._replace(start=start, sure=False)
    if any(left_over[-size:] in names for size in range(2, len(left_over) + 1)):
        return name
    whole = start == 0 or not text[start - 1].isalnum() or len(left_over) == 1
    short = name.end - name.start == 1
    if len(left_over) <= 2 + short and (whole or short) and not left_over.isascii():
        return name._replace(start=start, sure=len(left_over) == 1 and not short and whole)
    return name._replace(sure=not short)


@cache
def _last_lead() -> re.Pattern[str]:
    return re.compile(f".*{any_of(words('lead'))}")


@cache
def _leading_notes() -> re.Pattern[str]:
    return re.compile(f"{any_of(words('note'))}*")


def _item_start(text: str, end: int, keep: int = 0) -> int:
    """Where the item that reaches `end` begins: after punctuation, a lead-in word and old notes."""
    start = end - len(_NAME_RUN.match(text[:end][::-1])[0])  # type: ignore[index]
    if lead := _last_lead().match(text, start, max(start, end - keep)):
        start = lead.end()
    start = _leading_notes().match(text, start, max(start, end - keep)).end()  # type: ignore[union-attr]
    while (
        start < end and text[start] in "0123456789+./-%" and not _HOURS.match(text[start:end][:4])
    ):
        start += 1
    return start


def _guessed_name(text: str, end: int, style: str, shortest: int = 2) -> Mention | None:
    start = _item_start(text, end, keep=shortest)
    name = text[start:end]
    if name[-1:].isascii() and style != "dose":
        latin = _LATIN_RUN.match(name[::-1])[0][::-1].lstrip("0123456789/-")  # type: ignore[index]
        if len(latin) < 2 or (style == "bare" and (end == len(text) or text[end] == "-")):
            return None
        start, name = end - len(latin), latin
        return (
            None
            if _NOT_A_NAME.match(name) and style != "result"
            else Mention(start, end, "TEST", False)
        )
    if len(name) < shortest or _NOT_A_NAME.match(name) or name in words("lead"):
        return None
    if style == "dose":
        prose = len(name) > 7 or any(word in name for word in words("not in a name"))
        return None if prose else Mention(start, end, "SUBSTANCE", False)
    if name.endswith(words("test ending")) and len(name) <= _LONGEST_NAME:
        return Mention(start, end, "TEST", False)
    return None

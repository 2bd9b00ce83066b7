"""Find the lists of herbs in a text, with the remarks that stand among them."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache

from tcm_spacy.components.prescriptions.herb_names import herbs_named
from tcm_spacy.components.quantities.gaps import open_bracket
from tcm_spacy.components.quantities.names import any_of, known_names, words, worked_pattern
from tcm_spacy.components.quantities.results import Measurement
from tcm_spacy.text.folding import HAN
from tcm_spacy.text.reading import Span


@dataclass(slots=True)
class Item:
    """A name in a list, in the offsets of the reading. `stop` is past its dose and remarks."""

    start: int
    end: int
    stop: int
    dose: Measurement | None = None
    dose_start: int = 0
    normal: str | None = None  # from a user's term
    remarks: list[Span] = field(default_factory=list)
    change: str | None = None
    doubtful: bool = False  # its dose has two readings


_SEPARATORS = " \n,、。;.|/:"
_BRACKET = re.compile(r"\s?\(([^()《]{1,30})\)")
_CLOSING = re.compile(r"([^()]{0,30})\)")
_WORD = re.compile(f"[{HAN}]+")
_GAP_WORD = re.compile(f"[{HAN}0-9]+")
_LINE_START = re.compile(rf"[|\n]([{HAN}]{{2,4}})$")
_LINE_END = re.compile(rf"([{HAN}]{{2,4}})(?:[|\n/])")
_PIECE = re.compile(r"[^\s,、;()]+")
_JOINS = re.compile("[和及与另再并又加入各]{1,2}|以及|加用|另加")
_LEADS_TO_DOSE = re.compile(
    "^(?:各|仅用|重用|剂量|调整|[用量由改为至到成]|[加增减]+量?[为至到成]|[加减]量|每[次日剂服])+|各$"
)
_MAX_GAP = 16


@cache
def _remark() -> re.Pattern[str]:
    steps = any_of([*words("note"), *words("processing")])
    return re.compile(
        rf"(?:{worked_pattern()}|{steps}|[尺寸钱两少]许|适量|去[{HAN}]|分[0-9一二两三四]{{1,2}}次[冲吞送兑调]?[服入]?|[{HAN}]{{1,3}}?(?:同[打炒捣煎]|[炒拌包])){{1,4}}"
    )


def read_lists(chars: str, items: list[Item]) -> Iterator[list[Item]]:
    """Group items that are in order into lists, giving each its remarks."""
    run: list[Item] = []
    done = 0
    for item, following in zip(items, [*items[1:], None], strict=False):
        limit = max(following.start, item.stop) if following else len(chars)
        _read_brackets(chars, item, limit)
        run.append(item)
        if following is None or not _bridge(chars, run, following):
            _read_last_remark(chars, run[-1], limit)
            _take_line_ends(chars, run, done, limit)
            yield run
            run, done = [], run[-1].stop


def _read_brackets(chars: str, item: Item, limit: int) -> None:
    """Remarks between name and dose, and in brackets after them."""
    if item.dose and item.dose_start > item.end and item.dose.link != "each":
        _add_pieces(chars, item, item.end, item.dose_start)
        between = chars[item.end : item.dose_start]
        if between.count("(") > between.count(")") and (
            rest := _CLOSING.match(chars, item.stop, limit)
        ):
            _add_pieces(chars, item, *rest.span(1))
            item.stop = rest.end()
    elif item.dose and chars[item.stop : item.stop + 1] == ")" and item.stop < limit:
        item.stop += 1
    while item.stop < limit and (bracket := _BRACKET.match(chars, item.stop, limit)):
        _add_pieces(chars, item, *bracket.span(1))
        item.stop = bracket.end()


def _add_pieces(chars: str, item: Item, start: int, end: int) -> None:
    for piece in _PIECE.finditer(chars, start, end):
        text = piece[0].strip(":=-_")
        rest = _LEADS_TO_DOSE.sub("", text)
        if _WORD.search(rest):
            first = chars.index(rest, piece.start())
            item.remarks.append((first, first + len(rest)))


def _read_last_remark(chars: str, item: Item, limit: int) -> None:
    start = item.stop + chars.startswith(",", item.stop)
    remark = _remark().match(chars, start, min(limit, start + _MAX_GAP))
    if remark and not chars[remark.end() : remark.end() + 1].isalpha():
        item.remarks.append(remark.span())
        item.stop = remark.end()


def _bridge(chars: str, run: list[Item], following: Item) -> bool:
    """Whether the list goes on. What lies between becomes remarks, a prefix or an unlisted herb."""
    last = run[-1]
    if following.start - last.stop > _MAX_GAP:
        return False
    gap = chars[last.stop : following.start]
    if not gap.strip(_SEPARATORS):
        # A full stop parts doses in some books, but it ends a list that has none.
        return bool(last.dose and following.dose) or not any(mark in gap for mark in "。;|:")
    if ":" in gap or ("。" in gap and not (last.dose and following.dose)):
        return False
    together = len(run) > 1 and run[-2].stop == last.start
    parts = _gap_parts(gap, together, bool(last.dose), bool(following.dose))
    if parts is None:
        return False
    offset = last.stop
    for start, end, role in parts:
        span = (offset + start, offset + end)
        if role == "remark":
            run[-1].remarks.append(span)
        elif role == "next remark":
            following.remarks.append(span)
        elif role == "prefix":
            following.start = span[0]
        elif role == "suffix":
            last.end = last.stop = span[1]
        else:
            run.append(Item(*span, span[1]))
    return True


@lru_cache(maxsize=8192)
def _gap_parts(
    gap: str, together: bool, after_dose: bool, before_dose: bool
) -> tuple[tuple[int, int, str], ...] | None:
    """The role of each word in a gap, or None if it reads as prose."""
    if _WORD.sub("", gap).strip(_SEPARATORS + "0123456789()■"):
        return None
    parts = []
    for word in _GAP_WORD.finditer(gap):
        start, end = word.span()
        at_last, at_next = start == 0, end == len(gap)
        after_comma = "," in gap[max(0, start - 2) : start]
        if at_last and not after_dose and end != 2 and _is_suffix(gap[0]):
            parts.append((0, 1, "suffix"))
            start = 1
        remark = _remark().match(gap, start, end)
        if remark and (remark.end() == end or (after_comma and together)):
            if at_next and end - start == 1 and not before_dose and not (after_comma and together):
                role = "prefix"
            elif at_last or (after_comma and (together or not at_next)):
                role = "remark"
            else:
                role = "next remark"
            parts.append((start, remark.end(), role))
            start = remark.end()
        text = gap[start:end]
        if not text or _JOINS.fullmatch(text):
            continue
        # In 白蔻宣畅胸膈,砂仁 the word touches one herb only, and says what that herb does.
        explains = len(text) > 1 and ((at_last and not at_next) or (after_dose and before_dose))
        if explains or not _may_be_a_herb(text):
            return None
        if len(text) > 1 or not (at_next or at_last):
            parts.append((start, end, "herb"))
        elif at_next and not before_dose:
            parts.append((start, end, "prefix"))
    return tuple(parts)


def _is_suffix(char: str) -> bool:
    return char in words("after HERB") and char not in "汤丸散丹"


def _take_line_ends(chars: str, run: list[Item], floor: int, limit: int) -> None:
    """An unlisted herb may open or close a line of herbs that run together without doses."""
    if len(run) < 4 or run[0].dose or run[-1].dose or run[0].stop != run[1].start:
        return
    first, last = run[0].start, run[-1].stop
    opening = _LINE_START.search(chars, max(floor, first - 6), first)
    if opening and _may_be_a_herb(opening[1]):
        run.insert(0, Item(*opening.span(1), first))
    closing = _LINE_END.match(chars, last, limit)
    if closing and _may_be_a_herb(closing[1]):
        run.append(Item(last, closing.end(1), closing.end(1)))


@cache
def _prose() -> re.Pattern[str]:
    return re.compile(any_of([*words("not in a name"), *words("prose")]))


def _may_be_a_herb(text: str) -> bool:
    return len(text) <= 5 and bool(_WORD.fullmatch(text)) and not _prose().search(text)


def list_items(
    chars: str,
    doses: Sequence[tuple[Span, Span, Measurement]],
    terms: Sequence[tuple[int, int, str | None]],
) -> list[Item]:
    """Dosed names, each (name, dose, row), and the herb terms that none of them covers."""
    items: list[Item] = []
    for (start, end), (dose_start, dose_end), row in doses:
        if items and items[-1].start == start:  # 一两(30g) restates a dose; 10g增至15g changes it
            if row.unit == (items[-1].dose and items[-1].dose.unit):
                items[-1].dose, items[-1].stop, items[-1].change = row, dose_end, "adjusted"
            continue
        if (
            items and items[-1].dose_start == dose_start
        ):  # 各: only the last name runs on to the dose
            items[-1].stop = items[-1].end
        items.append(Item(start, end, max(end, dose_end), row, dose_start))
    starts = [item.start for item in items]
    undosed = []
    for start, end, normal in terms:
        at = bisect_right(starts, end - 1) - 1
        if at < 0 or items[at].stop <= start:
            undosed.append(Item(start, end, end, normal=normal))
        elif normal and end == items[at].end:
            items[at].normal = normal
    return _tidied(chars, sorted(items + undosed, key=lambda item: item.start))


def _tidied(chars: str, items: list[Item]) -> list[Item]:
    """Mend what the lexicon makes of undosed names that run together."""
    kept: list[Item] = []
    for item, following in zip(items, [*items[1:], None], strict=False):
        if not item.dose:
            name, after = chars[item.start : item.end], chars[item.end : item.end + 1]
            after_herb = bool(kept) and item.start - kept[-1].stop <= 1
            before_herb = following is not None and following.start == item.end
            since = (
                chars[kept[-1].end : item.start] if kept and item.start - kept[-1].end < 30 else ""
            )
            if kept and kept[-1].dose and open_bracket(since) >= 0 and "加" not in since:
                continue  # a name inside a remark
            if known_names().get(name) == "FORMULA":  # a pill counts only inside a list
                if not (
                    after_herb and name[-1] in "丸散丹膏" and chars[item.start - 1] not in ",。"
                ):
                    continue
            elif after in tuple("汤丸散饮") and not after_herb:
                continue
            elif name in words("adjuvant") and after in tuple("炒拌制炙") and after_herb:
                if before_herb and following and not following.dose:
                    following.start += 1
                continue
            elif (
                name[-1] == "粉"
                and before_herb
                and following
                and not following.dose
                and name not in known_names()
            ):
                item.end = item.stop = following.start = item.end - 1  # 槟榔粉萆薢
        kept.append(item)
    return kept


def is_listed(chars: str, item: Item) -> bool:
    return bool(item.normal) or herbs_named(chars[item.start : item.end])[0].in_lexicon

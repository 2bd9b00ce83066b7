"""One prescription a visit: which lists of herbs are prescribed, added or removed."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from tcm_spacy.clinical.quantities.herb_lists import Item, Span, is_listed, list_items, read_lists
from tcm_spacy.clinical.quantities.herb_names import Herb, find_fused, herbs_named, is_processing
from tcm_spacy.clinical.quantities.mentions import merge_mentions
from tcm_spacy.clinical.quantities.rows import typed
from tcm_spacy.schema.quantities import Measurement, PrescribedHerb, Prescription
from tcm_spacy.text.lexicon import Match

if TYPE_CHECKING:
    from tcm_spacy.clinical.analysis import Analysis

_HERBAL = ("HERB", "FORMULA", "SUBSTANCE")
_SOLVENTS = (
    "水",
    "甘澜水",
    "凡士林",
    "水果",
    "蔬菜",
    "牛奶",
    "瘦肉",
    "盐",
    "食盐",
    "米",
    "酒",
    "白酒",
)
_LOOK_BACK = 14

_REMOVES = re.compile(
    r"(?:去掉|减去|除去|去除|撤去|停用|(?<![过失死散辞离回出退消])去|(?<![加大渐稍略已锐递])减|(?<![消解切清排祛])除)[了:]?\s?$"
)
_ADDS = re.compile(
    r"(?:加入|加用|加上|增入|增加|(?<![参更愈])加|增|(?<=[方内再,])入|添|加[^,。;]{2,7}之)[了以:]?[\s|]?$"
)
_ADJUSTS = re.compile(r"(?:重用|加重|倍用?|改)$")
_NEW_DOSE = re.compile("[改加增减]+[为至到]|改用?$|重用|减量|加量")
_SWAPS = re.compile(",?(?:改为|改用|换成|换为|换|改|易)")
_PRESCRIBES = re.compile(
    r"(?:[方用予与投拟药以服]|如下|组成|加减|加味|主之|[汤散丸饮煎])[:;,。]?[\s|(]{0,2}$"
)
_WITHHOLDS = re.compile(
    r"(?:[忌禁勿误]|不宜|不可|不能|不用|未用|未服|慎用|避免|前医|他医|曾[服用予]|屡[服用进]|对(?=$))[^,。;:|]{0,5}$"
)
_LIST_ENDS = re.compile(
    r"$|[\s。;|/)]|,?[0-9一二两三四五六七八九十]{1,3}[剂帖付]|,?(?:水煎|煎服|为引|治之|而愈)|等(?:[味药]|[,。])|,"
)
_EXPLAINS = re.compile("方中|方解|[按评][语:]|[\\[【]按")
_COMMENT_ENDS = re.compile("处方|方药|[|\n]")
_FORMULA_GIVEN = re.compile(r"(?:[予用拟投服以与进宜仿宗取方选:]|治|继|改)[\s“\"]?$")
_FORMULA_GOES_ON = re.compile(
    r"[”\"]?(?:加减|加味|化裁|出入|主之|治之|,?[加去]|[合:(]|[0-9一二两三四五六七八九十]{1,3}[剂帖付])"
)
_COMBINES = re.compile("(?:加减|加味)?合(?:用)?")
_DAILY = re.compile("(?:每日|每天|日|每周|隔日|间日|一日|1日)服?$")
_PACKETS_WITHIN = 30


def find_prescriptions(
    known: "Analysis", measurements: Sequence[Measurement], own_terms: Sequence[Match] = ()
) -> list[Prescription]:
    """`own_terms` are a user's herbs and formulas, in the offsets of the input."""
    chars, index = known.reading.chars, known.reading.index
    terms, own = _terms(known, own_terms)
    if not terms:
        return []
    herbs = [(term.start, term.end, term.normal if term in own else None) for term in terms]
    items = list_items(chars, list(_doses(known, measurements)), herbs)
    comments = _comments(known)
    runs = [run for run in read_lists(chars, items) if not _is_inside(comments, run[0].start)]
    runs = [
        run
        for i, run in enumerate(runs)
        if _judge(chars, run, runs[i - 1] if i else None, runs[i + 1 : i + 2])
    ]
    pills = {chars[item.start : item.end] for item in items}
    formulas = [
        t
        for t in terms
        if t.label == "FORMULA"
        and chars[t.start : t.end] not in pills
        and not _is_inside(comments, t.start)
    ]
    courses = [row for row in measurements if row.unit_code in ("{dose}",) and row.kind == "course"]
    run_starts, formula_starts = [run[0].start for run in runs], [term.start for term in formulas]
    found = []
    for visit in known.visits if runs or formulas else ():
        start, end = index(visit.start), index(visit.end)
        ours = runs[bisect_left(run_starts, start) : bisect_left(run_starts, end)]
        named = formulas[bisect_left(formula_starts, start) : bisect_left(formula_starts, end)]
        given = _formulas_given(chars, named, ours[0][0].start if ours else None)
        if not ours and not given:
            continue
        spans = [(run[0].start, run[-1].stop) for run in ours] + [term[:2] for term in given]
        first, last = known.reading.span(min(s for s, _ in spans), max(e for _, e in spans))
        found.append(
            Prescription(
                visit.number,
                "合".join(term.normal for term in given) or None,
                [herb for run in ours for item in run for herb in _rows(known, item)],
                _packets(known, courses, sorted(spans), visit.end),
                first,
                last,
            )
        )
    return found


def _terms(known: "Analysis", own_terms: Sequence[Match]) -> tuple[list[Match], set[Match]]:
    """Herbs and formulas in the offsets of the reading, and those of them that are a user's."""
    index = known.reading.index
    terms = [term for term in known.terms_in_reading if term.label in ("HERB", "FORMULA")]
    own = [
        Match(index(start), index(end), label, normal) for start, end, label, normal in own_terms
    ]
    fused = [Match(start, end, "HERB", "") for start, end in find_fused(known.reading.chars)]
    if not own and not fused:
        return terms, set()
    # A fused name replaces the terms inside it, but yields to one that reaches out of it.
    bound = {at for term in known.terms_in_reading for at in range(term.start + 1, term.end)}
    fused = [term for term in fused if term.start not in bound and term.end not in bound]
    return merge_mentions(own, fused, terms), set(own)


def _doses(
    known: "Analysis", rows: Sequence[Measurement]
) -> Iterator[tuple[Span, Span, Measurement]]:
    index = known.reading.index if known.reading.moves_offsets else int
    for row in rows:
        herbal = (
            row.kind == "measure" and row.entity_type in _HERBAL and row.entity not in _SOLVENTS
        )
        # A name further off is as often the whole powder as the herb: 共为细末,每服三钱.
        if (
            herbal
            and row.link not in ("gatm", "nearest")
            and row.entity_start is not None
            and row.entity_end
        ):
            yield (
                (index(row.entity_start), index(row.entity_end)),
                (index(row.start), index(row.end)),
                row,
            )


def _comments(known: "Analysis") -> list[Span]:
    """Where the author explains a prescription: 按语 sections, and sentences after 方中."""
    chars, index = known.reading.chars, known.reading.index
    spans = [(index(s.start), index(s.end)) for s in known.sections if s.name == "按语"]
    for mark in _EXPLAINS.finditer(chars):
        if not re.match(
            "方中[加去减再]|(?<=[上原前于])方中", chars[mark.start() : mark.end() + 1]
        ) and chars[mark.start() - 1 : mark.start()] not in ("上", "原", "前", "于", "处"):
            end = chars.find("。", mark.end(), mark.end() + 200)
            spans.append((mark.start(), end if end >= 0 else mark.end() + 20))
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            start, end = merged[-1][0], max(end, merged.pop()[1])
        merged.append((start, end))
    return merged


def _is_inside(spans: list[Span], offset: int) -> bool:
    at = bisect_right(spans, (offset, float("inf"))) - 1
    return at >= 0 and offset < spans[at][1]


def _judge(
    chars: str, run: list[Item], previous: list[Item] | None, following: list[list[Item]]
) -> bool:
    """Whether a list is part of a prescription. Sets the change on its items."""
    start = run[0].start
    before = chars[max(0, start - _LOOK_BACK) : start]
    listed = sum(is_listed(chars, item) for item in run)
    if not listed or _WITHHOLDS.search(before):
        return False
    change = _change_before(before)
    if following and _SWAPS.fullmatch(chars, run[-1].stop, following[0][0].start):
        # 生地改熟地 drops the first, but 以熟地易生地 the second.
        change = (
            "added" if chars[run[-1].stop] == "易" and before.endswith(("以", "用")) else "removed"
        )
    elif previous and _SWAPS.fullmatch(chars, previous[-1].stop, start):
        change = "removed" if previous[-1].change == "added" else "added"
    _mark(chars, run, change)
    if change or any(item.dose for item in run):
        return True
    ends = _LIST_ENDS.match(chars, run[-1].stop)
    if _PRESCRIBES.search(before):
        return listed >= 4 or (listed >= 2 and ends is not None)
    together = len(run) >= 4 and run[0].stop == run[1].start
    closed = listed >= 5 or together or (ends is not None and ends[0] != ",")
    return listed >= 3 and closed and 2 * listed > len(run)


def _change_before(before: str) -> str | None:
    if _REMOVES.search(before):
        return "removed"
    if _ADJUSTS.search(before):
        return "adjusted"
    return "added" if _ADDS.search(before) else None


def _mark(chars: str, run: list[Item], change: str | None) -> None:
    for last, item in zip([None, *run], run, strict=False):
        if last and last.stop < item.start and "加" in chars[last.stop : item.start]:
            # After a full list, 加 only brings the closing herbs; after 去 it is an addition.
            change = "added" if change else None
        if change == "removed" and item.dose:
            # 减石膏五钱 takes some away. Once doses follow removed herbs, they are prescribed.
            item.change = "reduced" if last is None or last.change == "reduced" else item.change
        else:
            item.change = item.change or change
        if (
            item.dose
            and item.end < item.dose_start
            and _NEW_DOSE.search(chars, item.end, item.dose_start)
        ):
            item.change = "adjusted"


def _formulas_given(chars: str, named: list[Match], first_herb: int | None) -> list[Match]:
    """The formula that is prescribed, and those combined with it by 合."""
    given: list[Match] = []
    for term in named:
        if given and _COMBINES.fullmatch(chars, given[-1].end, term.start):
            given.append(term)
            continue
        late = first_herb is not None and term.start > first_herb
        if given and (late or first_herb is None):
            break
        if late and not chars.startswith(("加减", "加味", "化裁", "主之"), term.end):
            continue
        before = chars[max(0, term.start - _LOOK_BACK) : term.start]
        leads = (
            first_herb is not None
            and 0 <= first_herb - term.end <= 8
            and chars[term.end : first_herb].strip() != ""
        )
        cued = leads or _FORMULA_GIVEN.search(before) or _FORMULA_GOES_ON.match(chars, term.end)
        failed = re.match(
            "[^,。;]{0,6},?[^,。;]{0,3}(?:不效|无效|未效|不应|罔效)",
            chars[term.end : term.end + 14],
        )
        if cued and not failed and not _WITHHOLDS.search(before):
            given = [term]
    return given


def _packets(
    known: "Analysis", courses: list[Measurement], spans: list[Span], limit: int
) -> float | None:
    """The first count of 剂 that closely follows the herbs or the formula, other than 每日1剂."""
    for _, end in spans:
        offset = known.reading.span(end - 1, end)[1]
        at = bisect_left(courses, offset, key=lambda row: row.start)
        for row in courses[at : at + 3]:
            daily = _DAILY.search(known.folded, max(0, row.start - 3), row.start)
            if row.start < min(limit, offset + _PACKETS_WITHIN) and not daily:
                return row.value if isinstance(row.value, float) and row.value_max is None else None
    return None


def _rows(known: "Analysis", item: Item) -> Iterator[PrescribedHerb]:
    reading, row = known.reading, item.dose
    chars, (start, end) = reading.chars, reading.span(item.start, item.end)
    each = row is not None and (row.link == "each" or chars.startswith("(各)", item.stop - 3))
    herbs = herbs_named(chars[item.start : item.end], each)
    if item.normal:
        herbs = (Herb(item.normal, herbs[0].processing),)
    steps, notes = [], []
    for span in item.remarks:
        remark = chars[span[0] : span[1]]
        if is_processing(remark):
            steps.append(remark)
        else:
            notes.append(typed(known.text, reading, *span))
    dose = row.value if row and isinstance(row.value, float) else None
    shared = len(herbs) > 1 and not each
    for herb in herbs:
        yield PrescribedHerb(
            typed(known.text, reading, item.start, item.end),
            herb.normal,
            None if shared else dose,
            row.unit if row else None,
            "、".join(filter(None, [herb.processing, *steps])) or None
            if steps
            else herb.processing,
            "，".join(notes) or None,
            item.change,
            row.value_max if row and not shared else None,
            dose if shared else None,
            bool(row and row.doubtful),
            herb.in_lexicon,
            start,
            end,
        )

"""Whether a list of herbs or a formula is prescribed, added or removed, or only talked about."""

import re
from collections.abc import Iterable
from itertools import pairwise

from tcm_spacy.components.prescriptions.herb_lists import Item, is_listed
from tcm_spacy.text.lexicon import Match
from tcm_spacy.text.reading import Span

_LOOK_BACK = 14
_PACKETS = "[0-9一二两三四五六七八九十]{1,3}[剂帖付]"

_REMOVES = re.compile(
    "(?:去掉|除去|去除|撤去|停用|(?<=[上原前]方)不用|(?<![过失死散辞离回出退消])去|(?<![消解切清排祛])除"
    r"|(?<![加大渐稍略已锐递])(?P<less>减)[去少]?)[了:]?\s?$"
)
_ADDS = re.compile(
    "(?:加入|加用|加上|增入|增加|(?<![参更愈])加|增|(?<=[方内再,])入|添|加[^,。;]{2,7}之)"
    r"[了以:]?[\s|]?$"
)
_ADJUSTS = re.compile("(?:重用|加重|倍用?|改)$")
_NEW_DOSE = re.compile("[改加增减]+[为至到成]|改用?$|重用|减量|加量|调整|用[至到]")
# After a verb, 至 or 为 brings the new dose: 减黄连为3g, 加黄芪至50g.
_TO_DOSE = re.compile("(?:[用剂]?量)?[至到为]")
# 石膏减五钱 takes that much away. 黄芪加15g may be the increase or the new total.
_BY_OR_TO = {
    "减": "reduced",
    "减去": "reduced",
    "加": "adjusted",
    "增": "adjusted",
    "增加": "adjusted",
}
_RESIZED = re.compile("(?:[用剂]?量)?(?:减半|加倍|[加减]量)(?=$|[,。;\\s])")
_SWAPS = re.compile(",?(?:改为|改用|换成|换为|改成|换用|换|改|易|代替|替代|代)")
_PRESCRIBES = re.compile(
    r"(?:[方用予与投拟药以服]|如下|组成|加减|加味|主之|[汤散丸饮煎])[:;,。]?[\s|(]{0,2}$"
)
_WITHHOLDS = re.compile(
    "(?:[忌禁勿误]|不[宜可能]|(?<![上原前]方)不用|未用|[不未][服加去]|既往[服用予]|慎用|避免|[前他]医|曾[服用予]|屡[服用进]|对$)"
    r"[^,。;:|\s]{0,5}$"
)
_LIST_ENDS = re.compile(
    rf"$|[\s。;|/)]|,?(?:{_PACKETS}|水煎|煎服|为引|治之|而愈)|等[味药,。]|各?等[分份]|,"
)
_EXPLAINS = re.compile(
    r"(?:(?<![上原前于处])方中(?![加去减再])|方解|[按评][语:]|[\[【]按)[^。]{0,200}"
)
_FORMULA_GIVEN = re.compile(r"[予用拟投服以与进宜仿宗取方选治继改:][\s“\"]?$")
_FORMULA_GOES_ON = re.compile(rf"[”\"]?(?:加减|加味|化裁|出入|[主治]之|,?[加去]|[合:(]|{_PACKETS})")
_FAILED = re.compile("[^,。;]{0,6},?[^,。;]{0,3}(?:[不无未罔]效|不应)")
_COMBINES = re.compile("(?:加减|加味)?合用?")


def commentary(chars: str, sections: Iterable[Span]) -> bytearray:
    """For each character, whether it is in one of these sections or a sentence after 方中."""
    marks = bytearray(len(chars))
    for start, end in (*sections, *(match.span() for match in _EXPLAINS.finditer(chars))):
        marks[start:end] = b"\1" * (end - start)
    return marks


def is_set_out(chars: str, run: list[Item]) -> bool:
    """Whether a list has a line of its own, as a prescription that follows a comment does."""
    return (
        len(run) >= 3
        and chars.endswith(("|", "\n", "方:"), 0, run[0].start)
        and all(item.dose or item.stop == following.start for item, following in pairwise(run))
    )


def prescribed_lists(chars: str, runs: list[list[Item]]) -> list[list[Item]]:
    """The lists that are part of a prescription, with the change set on their items."""
    kept = []
    for index, run in enumerate(runs):
        before = chars[max(0, run[0].start - _LOOK_BACK) : run[0].start]
        if _WITHHOLDS.search(before) or not any(is_listed(chars, item) for item in run):
            continue
        swap = _swap(chars, runs, index, before)
        change = swap or _change(before, run[0])
        # In 减石膏五钱,白术改苍术 the swap is of the last herb alone.
        if swap and len(run) > 1 and run[-2].dose and not run[-1].dose:
            _mark(chars, run[:-1], _change(before, run[0]))
            _mark(chars, run[-1:], swap)
        else:
            _mark(chars, run, change)
        stated = any(item.dose or item.change for item in run)
        if stated or _reads_as_a_list(chars, run, before):
            kept.append(run)
    return kept


def _swap(chars: str, runs: list[list[Item]], index: int, before: str) -> str | None:
    """生地改熟地 drops the first, but 以熟地易生地 the second."""
    run = runs[index]
    if index + 1 < len(runs) and _are_swapped(chars, run, runs[index + 1][0]):
        verb = chars[run[-1].stop]
        replaces = verb in "代替" or (verb == "易" and before[-1:] in tuple("以用"))
        return "added" if replaces else "removed"
    if index and _are_swapped(chars, runs[index - 1], run[0]):
        return "removed" if runs[index - 1][-1].change == "added" else "added"
    return None


def _are_swapped(chars: str, run: list[Item], following: Item) -> bool:
    if not _SWAPS.fullmatch(chars, run[-1].stop, following.start):
        return False
    # In 加黄芪30g,改白术15g the second clause gives another herb a new dose.
    return chars[run[-1].stop] != "," or not (run[-1].dose and following.dose)


def _change(before: str, first: Item) -> str | None:
    if removal := _REMOVES.search(before):
        return "reduced" if removal["less"] and first.dose else "removed"  # 减石膏五钱
    if _ADJUSTS.search(before):
        return "adjusted"
    return "added" if _ADDS.search(before) else None


def _mark(chars: str, run: list[Item], change: str | None) -> None:
    for last, item in zip([None, *run], run, strict=False):
        if last and last.stop < item.start and "加" in chars[last.stop : item.start]:
            # After a full list, 加 only brings the closing herbs; after 去 it is an addition.
            change = "added" if change or last.change else None
        elif change == "removed" and last and item.dose and not last.dose:
            change = None  # 去黄连,黄芪30g
        if item.dose:
            gap = chars[item.end : item.dose_start]
            if gap in _BY_OR_TO:
                item.change, item.doubtful = _BY_OR_TO[gap], _BY_OR_TO[gap] == "adjusted"
                continue
            restated = _NEW_DOSE.search(gap) or (change and _TO_DOSE.fullmatch(gap))
        else:
            restated = _RESIZED.match(chars, item.end)
        item.change = "adjusted" if restated else item.change or change


def _reads_as_a_list(chars: str, run: list[Item], before: str) -> bool:
    """Whether herbs without doses are a prescription and not prose."""
    listed, ends = (
        sum(is_listed(chars, item) for item in run),
        _LIST_ENDS.match(chars, run[-1].stop),
    )
    if _PRESCRIBES.search(before):
        return listed >= 4 or (listed >= 2 and ends is not None)
    together = len(run) >= 4 and run[0].stop == run[1].start
    closed = listed >= 5 or together or (ends is not None and ends[0] != ",")
    return listed >= 3 and closed and 2 * listed > len(run)


def formulas_given(chars: str, named: list[Match], first_herb: int | None) -> list[Match]:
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
        leads = first_herb is not None and 0 < first_herb - term.end <= 8
        cued = leads or _FORMULA_GIVEN.search(before) or _FORMULA_GOES_ON.match(chars, term.end)
        if cued and not _FAILED.match(chars, term.end) and not _WITHHOLDS.search(before):
            given = [term]
    return given

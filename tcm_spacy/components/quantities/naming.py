"""Read backwards from a quantity to the name, or the list of names, that stands before it."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache

from tcm_spacy.components.quantities.gaps import LIST_GAP, open_bracket, step_back
from tcm_spacy.components.quantities.names import any_of, fused_herbs, head_noun, known_names, words
from tcm_spacy.components.quantities.quantity import DOSED, Mention
from tcm_spacy.text.folding import HAN

LONGEST_NAME = 16
_LONGEST_GUESS = 7
_NAME_RUN = re.compile(rf"[{HAN}a-z0-9α-ω%/.■\-]+")
_LATIN_RUN = re.compile(r"[a-z0-9α-ω/\-]+")
_STRENGTH = re.compile(r"[0-9]{1,2}(?:\.[0-9]{1,2})? ?% ?的?$")
_HOURS = re.compile(r"(?:[早午晚]?[餐饭]后)?(?:[1-3一二两半]|24)个?(?:小时|h) ?$")
_LAST_LIST_GAP = re.compile(f"{LIST_GAP}$")
_DISTRIBUTES = re.compile("各|分别|均|依次")
_NOT_A_NAME = re.compile(r"[0-9./+%-]*$|[a-z]?[0-9]|(?:iv|po|q[dn0-9]|[bt]id|d[0-9])")
# Fillers that also end the names of drugs and herbs: 维康达, 里葆多.
_MAY_END_A_NAME = tuple("达大多生姜炭酒蜜盐醋高重长包")
_UNFIT = {
    "dose": (),
    "time": ("ACUPOINT",),
    "value": ("ACUPOINT", "HERB"),
    "result": ("ACUPOINT", "HERB"),
    "bare": ("ACUPOINT", "FINDING", "FORMULA"),
    "size": ("ACUPOINT", "FINDING", "FORMULA", "DRUG"),
}


@lru_cache(maxsize=32768)
def names_before(text: str, style: str) -> tuple[Mention, ...]:
    """The name that ends this text, fillers aside; before 各 or 分别, the whole list of names."""
    last = _last_name(text, style)
    bracket = open_bracket(text)
    if bracket >= 0 and style != "time" and not (last and last.sure):
        outer = _last_name(text[:bracket], style)
        is_regimen = outer and last and style == "dose" and outer.label == "TEST"  # TP(顺铂30mg)
        is_note = not last or (style == "dose" and "," in text[bracket:])
        if outer and not is_regimen and (outer.sure or is_note):
            last = outer
    if last is None:
        return ()
    names = [last]
    if _DISTRIBUTES.search(text, last.end):
        while earlier := _listed_before(text, names[0], style):
            if _are_halves(text[earlier.start : earlier.end], text[names[0].start : names[0].end]):
                names[0] = names[0]._replace(start=earlier.start)
            else:
                names.insert(0, earlier)
    return tuple(names)


def _are_halves(first: str, second: str) -> bool:
    """Whether two items of a list are one fused name: 赤、白芍, 车前子、草, 炒谷、麦芽."""
    if (len(first) == 1) != (len(second) == 1) and (
        first in words("before HERB") or second in words("after HERB")
    ):
        return True
    return first + second in fused_herbs() and first not in known_names()


def _listed_before(text: str, name: Mention, style: str) -> Mention | None:
    gap = _LAST_LIST_GAP.search(text, max(0, name.start - 24), name.start)
    end = gap.start() if gap else name.start
    listed = text[end : name.start].strip()[-1:] in ("、", "和", "及")
    found = _known_name(text, end, style)
    if found and (found.label == name.label or (found.label in DOSED and name.label in DOSED)):
        return found if listed or found.end - found.start > 1 else None
    if not listed and not (text[end : name.start] in (",", " ") and style == "dose"):
        return None
    found = _guessed_name(text, end, style, shortest=1 if listed else 2)
    if found is None or listed:
        return found
    return found if _begins_item(text, found.start) and end - found.start <= 3 else None


def _last_name(text: str, style: str) -> Mention | None:
    end = passed = len(text)
    while not (found := _known_name(text, end, style)) and (start := step_back(text, end)) < end:
        if style in ("time", "result") and text[start] in ",+-":
            return None
        end, passed = start, end
    if found or style in ("time", "size"):
        return found
    if "," in text[end:] and (style != "dose" or text[end] == ","):
        return None
    if style != "dose":
        return _guessed_name(text, end, style)
    if text[max(0, end - 2) : end - 1] == "、" and "各" in text[end:]:  # 参、术各
        return Mention(end - 1, end, "SUBSTANCE", False)
    # Scanned books leave a blank for a rare character: 黄 (三钱).
    guess = _guessed_name(text, end, style, shortest=1 if text[end:] in (" ", " (") else 2)
    if guess and text[end:passed] in _MAY_END_A_NAME:
        return _guessed_name(text, passed, style)
    return guess


@cache
def _affix(role: str) -> re.Pattern[str]:
    """Matches reversed text, since re cannot search backwards."""
    options = words(role) + (words("processing") if role == "before HERB" else ())
    return re.compile(any_of(word[::-1] for word in options) if options else "(?!)")


@cache
def _suffixes() -> dict[str, frozenset[str]]:
    """The labels of the names that each suffix may follow."""
    labels: dict[str, frozenset[str]] = {}
    for label in ("HERB", "DRUG", "TEST", "FINDING"):
        for suffix in words(f"after {label}"):
            labels[suffix] = labels.get(suffix, frozenset()) | {label}
    return labels


def _stems(text: str, end: int) -> Iterator[tuple[int, frozenset[str] | None]]:
    """Where a listed name may end, with the labels that the suffixes after it allow."""
    suffixes = _suffixes()
    stems: list[tuple[int, frozenset[str] | None]] = [(end, None)]
    for stem_end, allowed in stems:
        yield stem_end, allowed
        for start in range(max(0, stem_end - 4, end - 8), stem_end):
            labels = suffixes.get(text[start:stem_end])
            if labels and (labels := labels & (allowed or labels)):
                stems.append((start, labels))


def _known_name(text: str, end: int, style: str) -> Mention | None:
    if style == "size":
        for head in head_noun().finditer(text, max(0, end - LONGEST_NAME), end):
            if head.end() == end:
                return Mention(*head.span(), head.lastgroup or "")
    names, best = known_names(), None
    for stem_end, allowed in _stems(text, end):
        for start in range(max(0, stem_end - LONGEST_NAME), best.start if best else stem_end):
            label = names.get(text[start:stem_end])
            if not label or (allowed and (label not in allowed or stem_end - start == 1)):
                continue
            if _fits(text, Mention(start, end, label), style):
                best = Mention(start, end, label)
                break
    if best is None:
        return None
    start = widen(text[: best.start], best.label)
    if best.label in DOSED and style != "time":
        return _take_item(text, Mention(start, end, best.label))
    guess = _guessed_name(text, end, style) if best.label == "TEST" else None
    if guess and guess.start < start:
        generic = text[best.start : end] in words("generic test") or text[start - 1] == "/"
        return Mention(guess.start if generic else start, end, "TEST", sure=not generic)
    return Mention(start, end, best.label)


def _fits(text: str, name: Mention, style: str) -> bool:
    start, end, label, _ = name
    if label in _UNFIT[style] or (
        start and text[start].isascii() and "a" <= text[start - 1] <= "z"
    ):
        return False
    if (
        style == "dose"
        and label == "FINDING"
        and text.endswith(("结节", "囊肿", "结石", "息肉"), 0, end)
    ):
        return False  # left for the size that follows
    if text[start - 1 : start + 3] == "最高血压":
        return False
    if end - start > 1:
        adjuvant = text[start:end] in words("adjuvant") or text[start - 1 : start] == "("
        return not (adjuvant and text.startswith(tuple("炒拌制炙"), end))
    if label == "HERB":  # 酒 is a name in 酒半斤, not in 酒炒
        return style == "dose" and text[end : end + 1] in "( 各、量切"
    return style != "time"


def widen(before: str, label: str) -> int:
    """Where a name begins, once the prefixes that end the text before it are counted in."""
    start = len(before)
    numbered = _HOURS if label == "TEST" else _STRENGTH
    if label in ("TEST", "DRUG") and (match := numbered.search(before, max(0, start - 10))):
        start = match.start()
    for _ in range(3):
        match = _affix(f"before {label}").match(before[max(0, start - 6) : start][::-1])
        if not match or _ends_in_name(before[:start], match.end() + 1, 4):
            break
        if match.end() == 1 and start > 1 and before[start - 2 : start] in words("lead"):
            break  # 原方黄芪
        start -= match.end()
    return start


def _ends_in_name(text: str, shortest: int, longest: int) -> bool:
    names = known_names()
    return any(text[-size:] in names for size in range(shortest, min(longest, len(text)) + 1))


def _begins_item(text: str, start: int) -> bool:
    return start == 0 or not text[start - 1].isalnum()


def _take_item(text: str, name: Mention) -> Mention:
    """In a list, a character or two left over before a known name belong to it."""
    start = _item_start(text, name.start)
    left_over = text[start : name.start]
    if not left_over:
        return name
    adjuvant = left_over in words("adjuvant") or left_over not in known_names()
    worked = adjuvant and len(left_over) <= 3 and text[name.start] in "炒拌制炙"
    if worked and _begins_item(text, start):
        return name._replace(start=start, sure=False)  # 红糖炒山楂
    if _ends_in_name(left_over, 2, LONGEST_NAME):
        return name
    whole = _begins_item(text, start) or len(left_over) == 1
    short = name.end - name.start == 1
    if len(left_over) <= 2 + short and (whole or short) and not left_over.isascii():
        return name._replace(start=start, sure=len(left_over) == 1 and not short)
    return name._replace(sure=not short)


@cache
def _lead_in() -> re.Pattern[str]:
    lead = f"(?:{any_of(words('lead'))}|[一二两三四五][块个枚条只])"
    in_a_note = "(?<!后(?=[下入煎]))(?<!去(?=[毛尖心皮核节油壳刺渣]))"
    return re.compile(f"(?:.*{lead}{in_a_note})?{any_of(words('note'))}*")


@cache
def _only_lead_in() -> re.Pattern[str]:
    return re.compile(f"{any_of(words('lead'))}{{1,3}}|.*[入予用输给加取注出]")


def _item_start(text: str, end: int, keep: int = 0) -> int:
    """Where the item that reaches `end` begins: after punctuation, a lead-in word and old notes."""
    run = _NAME_RUN.match(text[:end][::-1])
    if run is None:
        return end
    start = end - run.end()
    if lead := _lead_in().match(text, start, max(start, end - keep)):
        start = lead.end()
    while start < end and text[start] in "0123456789+./-%":
        start += 1
    return start


@cache
def _prose() -> re.Pattern[str]:
    return re.compile(any_of(words("not in a name")))


def is_prose(name: str) -> bool:
    """Whether a would-be name holds a word such as 服 or 患者."""
    return bool(_prose().search(name))


def _guessed_name(text: str, end: int, style: str, shortest: int = 2) -> Mention | None:
    start = _item_start(text, end, keep=shortest)
    name = text[start:end]
    if style != "dose" and (latin := _LATIN_RUN.match(name[::-1])):
        name = latin[0][::-1].lstrip("0123456789/-")
        glued = style == "bare" and text[end : end + 1] in ("", "-")  # part of a code, as in MSH6
        if len(name) < 2 or glued or (_NOT_A_NAME.match(name) and style != "result"):
            return None
        return Mention(end - len(name), end, "TEST", False)
    if len(name) < shortest or _NOT_A_NAME.match(name) or _only_lead_in().fullmatch(name):
        return None
    if style == "dose":
        return (
            None
            if len(name) > _LONGEST_GUESS or is_prose(name)
            else Mention(start, end, "SUBSTANCE", False)
        )
    if name.endswith(words("test ending")) and len(name) <= LONGEST_NAME:
        return Mention(start, end, "TEST", False)
    return Mention(start, end, "DRUG", False) if name.endswith(("注射液", "因子")) else None

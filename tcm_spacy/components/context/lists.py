"""How far a denial runs on past a comma or a line's end, where a list may or may not go on."""

import re

from tcm_spacy.components.context.cues import Found, words
from tcm_spacy.components.context.linear import says_yes
from tcm_spacy.components.context.passage import CLAUSE_END, DURATION, ITEM, NEW_LINE
from tcm_spacy.text.sentences import CLAUSE_ENDS

_LONGEST_LIST = 80
_ITEMS = rf"{ITEM}[{ITEM}、及和与或/]*+"
# 等 (and so on) and 史 (history of) close a list, however it is punctuated.
_CLOSED_LIST = re.compile(
    rf",[{ITEM},、及和或与\s“”\"]++"
    rf"(?:等{words('list_closer')}*+(?:病?史)?|病?史)(?=$|[,;。\s{NEW_LINE}])"
)
# After 否认 (denies), bare names up to the end of the sentence are one list.
_DENIED_NAMES = re.compile(rf"(?:,\s?{_ITEMS})++(?=$|[;。{NEW_LINE}]|,\s?(?:否认|无))")
_NEXT_ITEMS = re.compile(rf",\s?({_ITEMS})([^{CLAUSE_ENDS}{NEW_LINE}]{{0,12}})(.?)")
_OWN_STATEMENT = re.compile(rf"{ITEM}++ ?(?:病?史)?(?:{DURATION}|{words('own_predicate')})")
_AFTER_BLANK = re.compile(f"(?<=[{ITEM}史]) (?={ITEM})")
_OFTEN_LISTED = re.compile(words("often_denied"))
_USUAL_PAIR = re.compile(words("usual_pair"))

_MARKER = r"(?:\d{1,2}[.、)]|\(\d{1,2}\)|[①-⒛•·*-]|[一二三四五六七八九十]、)"
_ANNOUNCES_LIST = re.compile(
    rf"(?:{words('following')}[^{ITEM}:{NEW_LINE}。]{{0,8}}[:{NEW_LINE}]|[^{ITEM}\W]{{0,4}}:)"
    rf"(?=[\s{NEW_LINE}]*+(?:{_MARKER}|{ITEM}))"
)
# A numbered entry may be any short name. Without a number, it must be spans alone.
_ENTRY = re.compile(
    rf"[\s{NEW_LINE};,、]*+(?:{_MARKER} ?[^\d\s:{NEW_LINE}{CLAUSE_ENDS}(①-⒛]{{1,16}}+|{_ITEMS}史?)"
    rf"(?=$|[\s{NEW_LINE};,。]|{_MARKER})(?:。(?={NEW_LINE}?{_MARKER}))?"
)


def announced_list_end(masked: str, found: Found, limit: int) -> int | None:
    """The end of a list that a cue announces, as in 否认下列疾病:①… (denies the following)."""
    announced = _ANNOUNCES_LIST.match(masked, found.end, limit)
    end = None
    while announced and (entry := _ENTRY.match(masked, end or announced.end())):
        if entry.end() > limit + 1:
            break
        end = entry.end()
    return end


def end_at_blank(masked: str, start: int, end: int) -> int:
    """Cut a scope at a blank that stands for a comma: 否认冠心病 高血压12年 affirms the second."""
    for blank in _AFTER_BLANK.finditer(masked, start, end):
        if _OWN_STATEMENT.match(masked, blank.end()):
            return blank.start()
    return end


def list_end(chars: str, masked: str, found: Found, end: int, limit: int) -> int:
    """Extend a scope that has reached `end` over the commas of a list."""
    if not masked.startswith(",", end) or ITEM not in masked[end - 1 : end + 3]:
        return end
    reach = end + _LONGEST_LIST
    if masked[end - 1] in (ITEM, "史"):
        rest = _CLOSED_LIST.match(masked, end, min(limit, reach))
        if not rest and found.cue.text.startswith("否认"):
            rest = _DENIED_NAMES.match(masked, end, reach)
        if rest:
            return rest.end()
    if found.cue.text.startswith("否认"):
        return end
    while found.cue.kind == "denied" and end < min(limit, reach) and masked[end - 1] == ITEM:
        items = _NEXT_ITEMS.match(masked, end)
        if not items or _OWN_STATEMENT.match(masked, items.start(1)):
            break
        if not says_yes("list", list_features(chars, masked, found, end)):
            break
        end = items.end(1)
    return min(end, limit)


def list_features(chars: str, masked: str, found: Found, comma: int) -> list[str]:
    """What tells 无恶心,呕吐 (no nausea or vomiting) from 无恶心,纳差 (no nausea; eats little)."""
    items = _NEXT_ITEMS.match(masked, comma)
    if not items:
        return []
    before = re.split("[,、及和与或]", chars[found.end : comma])
    earlier, later = before[-1][-2:], chars[slice(*items.span(1))]
    rest = re.sub(DURATION, "<duration>", items[2])
    closer = "end" if CLAUSE_END.match(items[3]) and items[3] != "," else items[3] or "end"
    denial_follows = closer == "," and masked.startswith(found.cue.text[0], items.end())
    has_list_mark = "、" in masked[found.end : comma]
    denial_precedes = found.cue.text in masked[max(found.start - 14, 0) : found.start]
    is_pair = bool(_USUAL_PAIR.match(earlier + later))
    is_bare = not rest
    features = [
        f"rest={rest[:1]}",
        f"rest holds 等={'等' in rest}",
        f"bare={is_bare} closer={closer}",
        f"bare={is_bare} denial follows={denial_follows}",
        f"bare={is_bare} denial precedes={denial_precedes}",
        f"bare={is_bare} among denials={denial_follows or denial_precedes} usual pair={is_pair}",
        f"bare={is_bare} list mark before={has_list_mark} after={'、' in later}",
        f"bare={is_bare} shares a character={not set(earlier).isdisjoint(later[:2])}",
        f"bare={is_bare} often listed={bool(_OFTEN_LISTED.match(later))}",
        f"bare={is_bare} usual pair={is_pair}",
        f"earlier length={min(len(before[-1]), 5)}",
        f"later length={min(len(later.split('、')[0]), 5)}",
        f"later starts={later[:1]}",
        f"later={later[:2]}",
        f"later ends={later[-1:]}",
    ]
    return [name.replace(ITEM, "<span>") for name in features]

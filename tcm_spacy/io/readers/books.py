"""Cut running text into records."""

import re
from collections.abc import Callable, Iterable, Iterator

from tcm_spacy.io.readers.names import is_known_name
from tcm_spacy.io.readers.table import InputError
from tcm_spacy.text.folding import HAN, fold
from tcm_spacy.text.headings import name_key

_NUMBER = r"[\d一二三四五六七八九十百〇○廿]{1,5}"
_AGE = rf"(?:{_NUMBER} ?(?:岁|个?月)|成年?)"
_TITLE = re.compile(
    rf"<(?:篇名|目录)>|[【\[(]?(?:病例|病案|医案|案例|验案|案|例) ?{_NUMBER}(?![{HAN}])"
    rf"|第{_NUMBER}[案例]"
)
_PATIENT = re.compile(
    rf"(?:属性:|\d+[.、] ?)?(?:[{HAN}×x*某]{{1,5}}[ ,、]*[男女]性?[ ,、]+{_AGE}"
    rf"|(?<=[.、])[{HAN}×x*]{{0,4}},?[男女][,。]"
    rf"|[{HAN}]{{1,2}}(?:[左右某氏姓翁妪童幼]|[×x*]{{1,2}})[ ,(]"
    rf"|[{HAN}]\((?:{_NUMBER}岁?|[左右氏妪])\))"
)
# A few words alone after a finished paragraph, which are no dose, visit or heading of a section.
_BARE_TITLE = re.compile(rf"(?!.*[诊方剂钱两克分按])[{HAN}][{HAN} ]{{1,14}}")
_CLOSING_TITLE = re.compile(
    r"(?!.*[方剂付帖钱两克g分按加愈舌苔脉汤丸散])(?:\w{1,3}、)?\w{1,12}(?: ?\([^()]{1,16}\))?"
)
_CLOSED = ("。", "!", "?", ")", "”")
_LONGEST_TITLE = 40  # characters


def split_text(lines: Iterable[str], how: str | None) -> Iterator[tuple[int, str]]:
    """Each record with the number of its first line. Only blanks are dropped.

    `how` is None for the whole text, `lines`, `paragraphs`, `cases`, or a regular expression
    for the first line of a record.
    """
    begins = _rule(how)
    held: list[str] = []
    first = 1
    for number, line in enumerate(lines, 1):
        if not line.strip():
            held += [line] if held else []
            continue
        if held and begins(line, held):
            cut = _closing_title(held) if how == "cases" else len(held)
            yield first, "".join(held[:cut]).rstrip()
            first, held = first + cut, held[cut:]
        first = first if held else number
        held.append(line)
    if held:
        yield first, "".join(held).rstrip()


def _closing_title(held: list[str]) -> int:
    """Where a last line such as 风温(肺炎) is, which names the next case and not this one."""
    filled = [at for at, line in enumerate(held) if line.strip()][-2:]
    if len(filled) < 2:
        return len(held)
    before, last = (fold(held[at].strip()) for at in filled)
    is_title = before.endswith(_CLOSED) and _CLOSING_TITLE.fullmatch(last)
    return filled[1] if is_title else len(held)


def _rule(how: str | None) -> Callable[[str, list[str]], object]:
    match how:
        case None:
            return lambda line, held: False
        case "lines":
            return lambda line, held: True
        case "paragraphs":
            return lambda line, held: not held[-1].strip()
        case "cases":
            return _begins_case
    try:
        pattern = re.compile(how)
    except re.error as error:
        raise InputError(f"--split-at {how!r} is not a regular expression: {error}") from None
    return lambda line, held: pattern.match(line.strip())


def _begins_case(line: str, held: list[str]) -> bool:
    opening = fold(line.strip()[:40])
    is_patient = _PATIENT.match(opening)
    stands_alone = len(held) > 1 and not held[-1].strip() and held[-2].rstrip().endswith("。")
    is_bare_title = stands_alone and _BARE_TITLE.fullmatch(opening)
    is_title = _TITLE.match(opening) or (is_bare_title and not is_known_name(name_key(opening)))
    if not is_patient and not is_title:
        return False
    # A title stays with the case under it.
    if len(held) < 8 and len("".join(held).strip()) <= _LONGEST_TITLE and "。" not in "".join(held):
        return False
    # In wrapped text, a line may begin with 脉左 or 胁右 in the middle of a sentence.
    previous = fold(held[-1].strip())
    wrapped = len(previous) >= _LONGEST_TITLE and not previous.endswith(_CLOSED)
    return not (is_patient and (opening[0] in "脉诊舌" or (wrapped and "岁" not in opening)))

"""The names of things that are measured, and the words that stand around them."""

import re
from collections.abc import Iterable, Iterator
from functools import cache, partial
from pathlib import Path

from ahocorasick_rs import AhoCorasick, MatchKind

from tcm_spacy.text.folding import fold
from tcm_spacy.text.lexicon import lexicon_from
from tcm_spacy.text.numerals import CHINESE_NUMERALS
from tcm_spacy.text.tables import DATA
from tcm_spacy.text.word_lists import WORD_FILES, WordLists, installed

NAME_FILES = (
    *WORD_FILES,
    DATA / "fused_herbs.tsv",
    Path(__file__).parent / "data/quantity_words.tsv",
)
_installed = partial(installed, NAME_FILES)

# The lexicon's labels, as they are grouped here.
_LABELS = {
    "DISEASE": "FINDING", "SYMPTOM": "FINDING", "ACUPOINT": "ACUPOINT", "FORMULA": "FORMULA",
    "DRUG": "DRUG", "LAB_TEST": "TEST", "VITAL_SIGN": "TEST", "HERB": "HERB",
}  # fmt: skip
_HAS_NUMERAL = re.compile(f"[0-9半{CHINESE_NUMERALS}]")
# A strength or a time that is part of a name: 5%葡萄糖, 24小时尿蛋白, 餐后2h血糖.
_NUMBERED_NAME = re.compile(
    r"(?=[0-9一二两半])(?<![0-9.])(?:[0-9]{1,2}(?:\.[0-9]{1,2})? ?% ?"
    r"(?=的?(?:葡萄糖|氯化|生理盐|盐水|糖盐|[gn]n?[sw](?![a-z])|酒精|乙醇|甘露醇|碳酸氢|利多卡"
    r"|普鲁卡|硫酸镁|高渗|脂肪乳|碘|双氧水|硼酸|苏打|人血|甘油"
    r"|[^\W0-9a-z]{1,5}(?:溶液|注射液|软膏|乳膏|眼液)))"
    r"|(?:[1-3一二两半]|24)个?(?:小时|h)(?= ?(?:血糖|尿蛋白|尿量|尿微|尿钾|尿钠|胰岛素|c肽))"
    r"|(?<=[餐饭]后)[1-3一二两半]个?(?:小时|h)(?=[ :为约]?[0-9])"
    r"|(?:(?<=抗原)|(?<=抗原-))(?:125|19-?9|15-?3|72[-.]?4|242|50)(?![0-9]?\.?[0-9]? ?[uikn]))"
)
_INSULIN_UNITS = re.compile(" ?(?:i?u(?![a-z])|个?单位)")
_GOES_ON = re.compile(r"\.[0-9]|[0-9]{1,6}(?P<decimal>\.[0-9]| ?(?:[unpmμik][a-z]{0,3}/|[mμu]g))?")
_TEMPERATURE = re.compile(r"t[34][0-9](?:\.[0-9])? ?[℃°度]")


@cache
def words(role: str, lists: WordLists | None = None) -> tuple[str, ...]:
    """The words of one role in data/quantity_words.tsv, longest first."""
    found = {word for name, cell in _word_rows(lists) if name == role for word in cell.split("|")}
    return tuple(sorted(found, key=lambda word: (-len(word), word)))


@cache
def _word_rows(lists: WordLists | None) -> list[list[str]]:
    roles = {"prefix": "before HERB", "suffix": "after HERB"}
    rows = (lists or _installed()).rows("quantity_words.tsv")
    for side, _, _, affixes in (lists or _installed()).rows("herb_affixes.tsv"):
        rows.append([roles[side], affixes])
    return rows


def any_of(options: Iterable[str]) -> str:
    """A regular expression for the longest of some words."""
    return f"(?:{'|'.join(map(re.escape, sorted(options, key=len, reverse=True)))})"


@cache
def worked_pattern() -> str:
    """A regular expression for processing with an adjuvant or to a colour: 姜汁制, 炙黄."""
    adjuvant, colour = any_of(words("adjuvant")), "[黄黑焦枯香透]"
    return f"(?:{adjuvant}[炒拌制炙浸]{colour}?|[酒醋盐蜜]?[炒炙煅煨焙]半?{colour})"


@cache
def head_noun() -> re.Pattern[str]:
    """Matches what a size can belong to. The group that matches is the label."""
    ending = any_of(words("ending"))
    return re.compile(
        f"(?P<LESION>{any_of(words('LESION'))}(?![状样性型m]){ending}?"
        f"|(?:密度|代谢|放射性)?{any_of(words('look'))}{ending}(?!块)"
        "|(?:(?:[低高强无等]|异常|囊性|混合性?)回声|异常信号)(?![结肿包团光占病])|(?:结节|团块|斑片|条索|[片囊])[状样][影灶])"
        f"|(?P<ORGAN>(?:[左右双两]侧?)?(?<![乙丙]){any_of(words('ORGAN'))}(?![功炎硬病癌]))"
    )


@cache
def fused_herbs(lists: WordLists | None = None) -> dict[str, list[str]]:
    """赤白芍 and the like, each with the herbs that it stands for."""
    return {
        fold(name): herbs.split("|")
        for name, herbs in (lists or _installed()).rows("fused_herbs.tsv")
    }


@cache
def known_names(lists: WordLists | None = None) -> dict[str, str]:
    """Each folded name with its label."""
    terms = lexicon_from((lists or _installed()).only("lexicon/")).terms.items()
    names = {spelling: _LABELS[term.label] for spelling, term in terms if term.label in _LABELS}
    names.update(dict.fromkeys(fused_herbs(lists), "HERB"))
    for label in ("FINDING", "HERB", "DRUG", "TEST"):
        names.update(dict.fromkeys(words(label, lists), label))
    for phrase in words("no name", lists):
        names.pop(phrase, None)
    return names


@cache
def _finder(lists: WordLists | None) -> AhoCorasick:
    names = [name for name in known_names(lists) if len(name) > 1]
    return AhoCorasick(names, matchkind=MatchKind.LeftmostLongest)


def find_names(chars: str, lists: WordLists | None = None) -> Iterator[tuple[int, int, str]]:
    """The start, end and label of each known name of two characters or more."""
    names = known_names(lists)
    for _, start, end in _finder(lists).find_matches_as_indexes(chars):
        in_word = (start and chars[start - 1 : start + 1].encode().isalpha()) or (
            end < len(chars) and chars[end - 1 : end + 1].encode().isalpha()
        )
        if not in_word:
            yield start, end, names[chars[start:end]]


@cache
def _numeral_finder() -> AhoCorasick:
    names = [name for name in (*known_names(), *words("no quantity")) if _HAS_NUMERAL.search(name)]
    return AhoCorasick(names, matchkind=MatchKind.LeftmostLongest)


def hide_numerals_in_names(chars: str) -> str:
    """Text of the same length in which 三七, 足三里 and 维生素B12 are blanked out."""
    if "%" in chars or "小时" in chars or "h" in chars or "抗原" in chars:
        chars = _NUMBERED_NAME.sub(lambda match: "某" * len(match[0]), chars)
    pieces, position = [], 0
    for _, start, end in _numeral_finder().find_matches_as_indexes(chars):
        if not _runs_into_number(chars, start, end):
            pieces += [chars[position:start], "某" * (end - start)]
            position = end
    return "".join([*pieces, chars[position:]]) if pieces else chars


def _runs_into_number(chars: str, start: int, end: int) -> bool:
    """Whether the name is an accident of its neighbours: T3 in T38.5℃, 半夏 in 钱半夏枯草."""
    if chars[end - 1].isdigit():
        if _INSULIN_UNITS.match(chars, end) and known_names().get(chars[start:end]) == "DRUG":
            return True  # 诺和锐30U is a dose of 诺和锐, not the premix 诺和锐30
        number = _GOES_ON.match(chars, end)
        # FT34.5 is FT3 at 4.5, but CD34 is no CD3.
        return bool(number and (not number["decimal"] or _TEMPERATURE.match(chars, start)))
    if chars[start].isdigit():  # 13C in 13cm
        return chars[start - 1 : start].isdigit() or chars[end - 1 : end + 1] == "cm"
    return chars.startswith("半夏枯", start)

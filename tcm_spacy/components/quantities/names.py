"""The names that the word lists know, with their types and standard forms."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache, partial
from pathlib import Path

from ahocorasick_rs import AhoCorasick, MatchKind

from tcm_spacy.components.quantities.quantity import Mention
from tcm_spacy.text.folding import fold
from tcm_spacy.text.herbs import parse_herb
from tcm_spacy.text.lexicon import builtin_lexicon, lexicon_from
from tcm_spacy.text.numerals import CHINESE_NUMERALS
from tcm_spacy.text.patterns import any_of
from tcm_spacy.text.tables import DATA
from tcm_spacy.text.word_lists import TERM_FILES, WordLists, installed

NAME_FILES = (
    *TERM_FILES,
    DATA / "fused_herbs.tsv",
    Path(__file__).parent / "data/quantity_words.tsv",
)
_installed = partial(installed, NAME_FILES)

# The type of a name, by its label in the lexicon.
TYPES = {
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
    r"|(?:[1-3一二两半]|24) ?个?(?:小时|h)(?= ?(?:血糖|尿蛋白|尿量|尿微|尿钾|尿钠|胰岛素|c肽))"
    r"|(?<=[餐饭]后)[1-3一二两半] ?个?(?:小时|h)(?=[ :为约]?[0-9])"
    r"|(?:(?<=抗原)|(?<=抗原-))(?:125|19-?9|15-?3|72[-.]?4|242|50)(?![0-9]?\.?[0-9]? ?[uikn]))"
)
_INSULIN_UNITS = re.compile(" ?(?:i?u(?![a-z])|个?单位)")
_GOES_ON = re.compile(r"\.[0-9]|[0-9]{1,6}(?P<decimal>\.[0-9]| ?(?:[unpmμik][a-z]{0,3}/|[mμu]g))?")
_TEMPERATURE = re.compile(r"t[34][0-9](?:\.[0-9])? ?[℃°度]")


@cache
def words(role: str, lists: WordLists | None = None) -> tuple[str, ...]:
    """The words that data/quantity_words.tsv lists under one role, such as "fall"."""
    rows = (lists or _installed()).rows("quantity_words.tsv")
    return tuple(word for name, cell in rows if name == role for word in cell.split("|"))


@cache
def known_names(lists: WordLists | None = None) -> dict[str, str]:
    """Each folded name with its type."""
    lists = lists or _installed()
    terms = lexicon_from(lists.only("lexicon/")).terms.items()
    names = {spelling: TYPES[term.label] for spelling, term in terms if term.label in TYPES}
    names.update({fold(name): "HERB" for name, *_ in lists.rows("fused_herbs.tsv")})
    for label in ("FINDING", "HERB", "DRUG", "TEST"):
        names.update(dict.fromkeys(words(label, lists), label))
    for phrase in words("no name", lists):
        names.pop(phrase, None)
    return names


@lru_cache(maxsize=16384)
def look_up(name: str) -> tuple[str, str | None]:
    """The type and standard form of a whole folded name, or ("", None) if it is not listed.

    A herb may have its processing, and a drug its salt and dosage form. Nothing else is
    stripped, so non-HDL cholesterol never gets the standard name of HDL cholesterol.
    """
    terms = builtin_lexicon().terms
    if label := known_names().get(name):
        term = terms.get(name)
        return label, term.normal if term and TYPES.get(term.label) == label else None
    if herb := parse_herb(name, builtin_lexicon()):
        return "HERB", herb.normal
    drug = _drug_with_affixes().fullmatch(name)
    if drug and known_names().get(drug[1]) == "DRUG":
        return look_up(drug[1])
    noun = _sized_noun().fullmatch(name)
    return (noun and noun.lastgroup) or "", None


@cache
def _drug_with_affixes() -> re.Pattern[str]:
    return re.compile(f"{any_of(words('salt'))}{{0,2}}(.{{2,16}}?){any_of(words('form'))}{{0,3}}")


@cache
def _sized_noun() -> re.Pattern[str]:
    ending = any_of(words("ending"))
    return re.compile(
        f"(?P<LESION>{any_of(words('LESION'))}(?![状样性型m]){ending}?"
        f"|(?:密度|代谢|放射性)?{any_of(words('look'))}{ending}(?!块)"
        "|(?:(?:[低高强无等]|异常|囊性|混合性?)回声|异常信号)(?![结肿包团光占病])"
        "|(?:结节|团块|斑片|条索|[片囊])[状样][影灶])"
        f"|(?P<ORGAN>(?:[左右双两]侧?)?(?<![乙丙]){any_of(words('ORGAN'))}(?![功炎硬病癌]))"
    )


def whole_name(chars: str, name: Mention) -> Mention:
    """Mend the bounds of a name: a test takes modifiers such as 非 (non-), and a drug its salt,
    strength and dosage form. An owner such as 母亲 (mother) is dropped."""
    start, end = name.start, name.end
    first = max(0, start - 8)
    if owner := _owner().match(chars, start, end - 2):
        start = owner.end()
    elif chars[start - 1 : start + 1] == "最高" and chars[start + 1 : end] in known_names():
        start += 1  # 最高血压 is the highest blood pressure, and not hypertension
    elif name.label == "TEST" and not chars[start].isascii():
        modifiers = _modifiers().search(chars, first, start)
        start = modifiers.start() if modifiers else start
    elif name.label == "DRUG":
        before, after = _drug_affixes()
        salt, form = before.search(chars, first, start), after.match(chars, end)
        return name._replace(start=salt.start() if salt else start, end=form.end() if form else end)
    if start == name.start:
        return name
    label, normal = look_up(chars[start:end])
    return Mention(start, end, label or name.label, normal)


@cache
def _drug_affixes() -> tuple[re.Pattern[str], re.Pattern[str]]:
    strength = r"(?<![0-9.])[0-9]{1,2}(?:\. ?[0-9]{1,2})? ?% ?的?"  # 5%葡萄糖
    salts, forms = any_of(words("salt")), any_of(words("form"))
    return re.compile(f"(?:{strength}|{salts}{{1,2}})$"), re.compile(f"{forms}{{1,3}}(?![对刺灸])")


def without_note(chars: str, name: Mention) -> Mention:
    """Drop a note on the herb before, such as 酒炒 (wine-fried) in 白芍二钱,酒炒茯苓三钱."""
    note = _note().match(chars, name.start, name.end - 2)
    if note is None or (chars[name.start : name.end] in known_names() and len(note[0]) == 1):
        return name
    return Mention(note.end(), name.end, *look_up(chars[note.end() : name.end]))


@cache
def _note() -> re.Pattern[str]:
    notes = any_of(word for word in words("note") if word not in "炒炙煅")
    return re.compile(f"(?:{notes}|[炒炙煅](?=[炒炙煅生焦]))+")


def is_prose(name: str) -> bool:
    """Whether a would-be name holds a word like 服 (take), or has no letter at all."""
    return bool(_prose().search(name))


@cache
def _prose() -> re.Pattern[str]:
    return re.compile(rf"{any_of(words('prose'))}|^[\W\d]*$|[,。;]")


@cache
def _owner() -> re.Pattern[str]:
    return re.compile(f"(?!他[汀克莫巴唑达]){any_of(words('owner'))}的?")


@cache
def _modifiers() -> re.Pattern[str]:
    return re.compile(f"(?<![目术之以此提抽验查])(?:{any_of(words('modifier'))}){{1,3}}$")


def sized_nouns(chars: str, start: int, end: int) -> list[Mention]:
    """The lesions in a stretch, such as 结节 (nodule); or its organs, if it has no lesion."""
    matches = _sized_noun().finditer(chars, start, end)
    nouns = [Mention(*noun.span(), noun.lastgroup or "") for noun in matches]
    return [noun for noun in nouns if noun.label == "LESION"] or nouns


@cache
def _finder(lists: WordLists | None) -> AhoCorasick:
    names = [name for name in known_names(lists) if len(name) > 1]
    return AhoCorasick(names, matchkind=MatchKind.LeftmostLongest)


def find_names(chars: str, lists: WordLists | None = None) -> Iterator[tuple[int, int, str]]:
    """The start, end and type of each listed name of two characters or more."""
    names = known_names(lists)
    for _, start, end in _finder(lists).find_matches_as_indexes(chars):
        in_latin_word = (start and "a" <= chars[start] <= "z" >= chars[start - 1] >= "a") or (
            "a" <= chars[end - 1] <= "z" >= chars[end : end + 1] >= "a"
        )
        if not in_latin_word:
            yield start, end, names[chars[start:end]]


@cache
def _numeral_finder() -> AhoCorasick:
    names = [name for name in (*known_names(), *words("no quantity")) if _HAS_NUMERAL.search(name)]
    return AhoCorasick(names, matchkind=MatchKind.LeftmostLongest)


def hide_numerals_in_names(chars: str) -> str:
    """Blank out names that hold a numeral, such as the herb 三七 ("three seven") or vitamin B12.

    The text keeps its length.
    """
    if "%" in chars or "小时" in chars or "h" in chars or "抗原" in chars:
        chars = _NUMBERED_NAME.sub(lambda match: "某" * len(match[0]), chars)
    pieces, position = [], 0
    for _, start, end in _numeral_finder().find_matches_as_indexes(chars):
        if not _runs_into_number(chars, start, end):
            pieces += [chars[position:start], "某" * (end - start)]
            position = end
    return "".join([*pieces, chars[position:]]) if pieces else chars


def _runs_into_number(chars: str, start: int, end: int) -> bool:
    """Whether a name is only a chance run of characters, as T3 is in T38.5℃ (a temperature)."""
    if chars[end - 1].isdigit():
        if _INSULIN_UNITS.match(chars, end) and known_names().get(chars[start:end]) == "DRUG":
            return True  # 诺和锐30U is a dose of 诺和锐, not the premix 诺和锐30
        number = _GOES_ON.match(chars, end)
        # FT34.5 is FT3 at 4.5, but CD34 is no CD3.
        return bool(number and (not number["decimal"] or _TEMPERATURE.match(chars, start)))
    if chars[start].isdigit():  # 13C in 13cm
        return chars[start - 1 : start].isdigit() or chars[end - 1 : end + 1] == "cm"
    return chars.startswith("半夏枯", start)

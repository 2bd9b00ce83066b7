"""Bring a diagnosis as typed, and the names in a code table, to one wording."""

import re

from tcm_spacy.components.codes.builtin import DATA, without_qualifiers
from tcm_spacy.text.folding import fold
from tcm_spacy.text.patterns import any_of
from tcm_spacy.text.tables import data_rows

_ROWS = [(kind, words.split()) for kind, words in data_rows(DATA / "wording.tsv")]
_REWRITTEN = {
    word: words[0] if kind == "same" else ""
    for kind, words in _ROWS
    if kind != "implies"
    for word in words
}
_REWRITABLE = re.compile(any_of(_REWRITTEN))
_IMPLIED = [(words[0], re.compile("|".join(words[1:]))) for k, words in _ROWS if k == "implies"]
_SIGNS = re.compile(r"[\W_]+")
_OTHER_NAMES = re.compile(r"(.{2,}?)\[([^\[\]]+)\]")


def spelling(name: str) -> str:
    """The letters and digits of a name, folded. Two names that agree in these are the same."""
    return _SIGNS.sub("", fold(name))


def reworded(name: str) -> str:
    """The spelling with one word for each group of synonyms, and without fillers."""
    return _REWRITABLE.sub(lambda word: _REWRITTEN[word[0]], spelling(name))


def formal_wording(diagnosis: str) -> str:
    """The wording that ICD tables would give a diagnosis: 右肺癌IV期 becomes 肺恶性肿瘤."""
    wording = reworded(without_qualifiers(diagnosis))
    return re.sub("转移$", "继发恶性肿瘤", re.sub("癌$", "恶性肿瘤", wording))


def sides_in(name: str) -> frozenset[str]:
    """The sides that a name gives and its wording drops: 左 (left), 右 (right), 双 (both)."""
    return frozenset(re.findall("[左右双](?=侧)", name))


def implied_words(wording: str) -> list[str]:
    return [word for word, pattern in _IMPLIED if pattern.search(wording)]


def names_in(name: str) -> list[str]:
    """A table's name and the others that it gives at its end: 银屑病[牛皮癣] is two names."""
    parts = _OTHER_NAMES.fullmatch(name)
    return [parts[1], *parts[2].split("/")] if parts else [name]


def grams(wording: str) -> set[str]:
    """Each character, and each pair of neighbours."""
    return {*wording, *map(str.__add__, wording, wording[1:])}

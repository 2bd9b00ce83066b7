"""The standard codes of the lexicon's own terms."""

import re
from functools import cache
from pathlib import Path

from tcm_spacy.text.folding import fold
from tcm_spacy.text.lexicon import builtin_lexicon
from tcm_spacy.text.tables import data_rows

DATA = Path(__file__).with_name("data")
SYSTEMS = ("icd10", "gbt15657")

# A side, a grade or a stage leaves the code as it is: 右肺癌IV期 (right lung cancer, stage IV).
_SIDE = re.compile("^[左右双两]侧?")
_GRADE = re.compile(r"(?:[1-5ivⅠⅡⅢⅣ]{1,3}[abc]?[级期度]|[很极]?[高中低]危组?|[ ,()]){1,8}$")


@cache
def builtin_codes(system: str) -> dict[tuple[str, str], str]:
    """The code of each label and term."""
    rows = data_rows(DATA / f"{system}.tsv")
    return {(label, term): code for code, label, terms in rows for term in terms.split("|")}


def without_qualifiers(diagnosis: str) -> str:
    """A diagnosis, folded, without its side, grade or stage."""
    return _GRADE.sub("", _SIDE.sub("", fold(diagnosis)))


@cache
def coded_labels() -> set[str]:
    return {label for system in SYSTEMS for label, _ in builtin_codes(system)}


def builtin_code(system: str, label: str, text: str, normal: str) -> tuple[str, str] | None:
    """The code and the term, if an entity is one of our terms as typed or in its normal form."""
    codes = builtin_codes(system)
    bare = without_qualifiers(text)
    term = builtin_lexicon().terms.get(bare)
    for name in (text, normal, bare, term.normal if term else bare):
        if code := codes.get((label, name)):
            return code, name
    return None


def categories_named_in(diagnosis: str) -> set[str]:
    """The ICD-10 categories of the known diseases in a diagnosis, but for those inside others."""
    codes = builtin_codes("icd10")
    found, done = set(), 0
    terms = builtin_lexicon().occurrences(fold(diagnosis))
    for _, end, label, normal in sorted(terms, key=lambda term: (term[0], -term[1])):
        if end > done and (label, normal) in codes:
            found.add(codes[label, normal])
            done = end
    return found

"""The parts of a drug's name: 盐酸二甲双胍缓释片 is a salt, metformin and a dosage form."""

import re

from tcm_spacy.text.lexicon import Lexicon
from tcm_spacy.text.tables import DATA, data_rows, expand_choices

_AFFIXES = {
    kind: "|".join(sorted(expand_choices(spellings), key=len, reverse=True))
    for kind, spellings in data_rows(DATA / "drug_affixes.tsv")
}
_PREFIX = re.compile(rf"(?:[\d.]+% ?)?(?:{_AFFIXES['prefix']}){{0,2}}")
_PREFIX_BEFORE = re.compile(f"(?:{_AFFIXES['prefix']}){{1,2}}$")
# 针 is also a needle (针灸, acupuncture), and 钙 may begin the next drug (钙剂).
_ENDING = re.compile(rf"(?:(?:{_AFFIXES['salt']})(?!剂))?(?:(?:{_AFFIXES['form']})(?![灸刺对塞]))?")
_FORM = re.compile(f"(?<=..)(?:{_AFFIXES['form']})$")
# The figure of a premixed insulin, as in 诺和灵30R, is dropped like a salt.
_SALT = re.compile(rf"(?<=..)(?:{_AFFIXES['salt']}|[2357][05]r?|[rn])$")
_LONGEST_PREFIX = 8


def has_dosage_form(name: str) -> bool:
    return bool(_FORM.search(name))


def whole_name(chars: str, start: int, end: int, floor: int, ceiling: int) -> tuple[int, int]:
    """Widen a drug's name in folded text by its salt and dosage form, within two bounds."""
    prefix = _PREFIX_BEFORE.search(chars, max(floor, start - _LONGEST_PREFIX), start)
    ending = None if has_dosage_form(chars[start:end]) else _ENDING.match(chars, end, ceiling)
    return prefix.start() if prefix else start, ending.end() if ending else end


def standard_name(name: str, lexicon: Lexicon) -> str:
    """The lexicon's name for a folded drug, or else the name without its dosage form."""
    formless = _FORM.sub("", name)
    for ended in (name, formless, _SALT.sub("", formless)):
        for spelling in (ended, ended.lstrip("0123456789.% "), _PREFIX.sub("", ended, 1)):
            if (term := lexicon.terms.get(spelling)) and term.label == "DRUG":
                return term.normal
    return formless

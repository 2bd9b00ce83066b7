"""The symptom classes, and the few example phrases (seeds) that define each."""

import re
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path

from tcm_spacy.text.folding import fold
from tcm_spacy.text.tables import data_rows, read_text

Seeds = dict[str, list[str]]

BUILTIN_SEEDS = Path(__file__).parent / "data/seeds.tsv"
SELF_HARM = "self_harm"
# Seeds too grave to leave to the encoder, outside the idioms that they stand in.
EXPLICIT_SELF_HARM = re.compile(
    "自杀(?!率|式|干预|热线)|自残|轻生(?![地活])|割腕|死了算了|想跳楼|不想活(?![在得的成动出泼跃])"
    "|(?<![笑尬][得的到])想死(?![你我您他她里记心磕宝这那])"
)

# A spreadsheet saves tabs or commas; a person types whichever separator comes to hand.
_SEPARATOR = re.compile(r"[\t,，|｜、;；]")


def load_seeds(source: str | Path | Mapping[str, Iterable[str]] = BUILTIN_SEEDS) -> Seeds:
    """Seeds by class, from a mapping or from a file of `class<TAB>seed|seed` lines."""
    rows = source.items() if isinstance(source, Mapping) else _rows(Path(source))
    seeds: Seeds = {}
    class_of: dict[str, str] = {}
    for category, phrases in rows:
        if isinstance(phrases, str):
            raise ValueError(f"The seeds of {category} must be a list of phrases, not one string.")
        kept = seeds.setdefault(category, [])
        for phrase in filter(None, map(str.strip, phrases)):
            other = class_of.get(fold(phrase))
            if other is None:
                class_of[fold(phrase)] = category
                kept.append(phrase)
            elif other != category:
                raise ValueError(f"The seed {phrase} stands under both {other} and {category}.")
    if not seeds:
        raise ValueError("There are no seeds. Give at least one class with one phrase.")
    if empty := [category for category, phrases in seeds.items() if not phrases]:
        raise ValueError(f"No seeds for {empty[0]!r}. A line is a class, a tab, then its seeds.")
    return seeds


@cache
def self_harm_words() -> re.Pattern[str]:
    """Finds the words of death and harm, one of which a doubtful match of self-harm must hold."""
    lines = data_rows(BUILTIN_SEEDS.with_name("self_harm_words.tsv"))
    return re.compile("|".join(line for (line,) in lines))


def _rows(path: Path) -> Iterable[tuple[str, list[str]]]:
    for line in read_text(path).splitlines():
        cells = [cell.strip().strip('"') for cell in _SEPARATOR.split(line)]
        if any(cells) and not cells[0].startswith("#"):
            if not cells[0]:
                raise ValueError(f"{path}: a line of seeds does not begin with its class.")
            yield cells[0], cells[1:]

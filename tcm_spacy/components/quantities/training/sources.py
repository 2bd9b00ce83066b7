"""Read the public corpora: the texts that labels point into, and words to vary sentences with."""

import re
from pathlib import Path

from python_calamine import CalamineWorkbook

from tcm_spacy.components.quantities.names import find_names
from tcm_spacy.text.folding import HAN
from tcm_spacy.text.tables import read_text
from tcm_spacy.training.held_out import is_test_text
from tcm_spacy.training.rows import read_rows

_ROLES = {"药物": "drug", "实验室检验": "test"}
_PLAIN_CLAUSE = re.compile(f"(?<=[，。])[{HAN}]{{5,16}}(?=[，。])")
_NUMERAL = re.compile("[一二两三四五六七八九十百千半]")


def read_texts(path: Path) -> list[str]:
    """The texts of one corpus file."""
    if path.suffix == ".xlsx":
        sheet = CalamineWorkbook.from_path(path).get_sheet_by_index(0).to_python()
        return [str(row[0]) for row in sheet[1:]]
    if path.suffix == ".csv":
        return [f"{row['ask']}\n\n{row['answer']}" for row in read_rows(path)]
    if path.suffix == ".json":
        return [row["input"] if "input" in row else row["text"] for row in read_rows(path)]
    text = read_text(path)
    return text.split("\n") if path.parent.name == "ckcest_cases" else [text]


def corpus_words(corpora: Path) -> dict[str, list[str]]:
    """The drugs and tests that people labelled in Yidu-S4K, and clauses that hold no name."""
    found: dict[str, set[str]] = {"drug": set(), "test": set(), "aside": set()}
    notes = read_rows(corpora / "quantity/yidu_s4k/train.json")
    notes = [note for note in notes if not is_test_text(note["text"])]
    for entity in (entity for note in notes for entity in note["entity_list"]):
        if entity["entity_type"] in _ROLES and re.fullmatch(r"[\w-]{2,14}", entity["entity"]):
            found[_ROLES[entity["entity_type"]]].add(entity["entity"])
    advice = [
        text
        for path in sorted(corpora.glob("depression/internal_medicine/*.csv"))
        for text in read_texts(path)[::4]
        if not is_test_text(text)
    ]
    for text in advice + [note["text"] for note in notes]:
        for clause in _PLAIN_CLAUSE.findall(text):
            is_drug = any(label == "DRUG" for *_, label in find_names(clause))
            if not is_drug and not _NUMERAL.search(clause):
                found["aside"].add(clause)
    return {role: sorted(words) for role, words in found.items()}

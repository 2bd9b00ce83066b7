"""The public NER corpora, mapped to our labels.

A label that a corpus lacks, or leaves out too often, is unknown there and not "outside".
"""

import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from tcm_spacy.components.entities.training.formats import parse_bio, parse_brat
from tcm_spacy.components.entities.training.labelled import Labelled, checked
from tcm_spacy.text.analysis import Analysis
from tcm_spacy.training.held_out import is_test_text
from tcm_spacy.training.rows import read_rows

_FINDING = "SYMPTOM|TONGUE|PULSE"
_ACTION = "PRINCIPLE|EFFICACY"


def _relabel(items: Iterable[Labelled], labels: dict[str, str], unknown: str) -> Iterator[Labelled]:
    for item in items:
        if is_test_text(item.text):
            continue
        spans, done = [], 0
        # Of nested spans, the outer one stays.
        for start, end, label in sorted(item.spans, key=lambda span: (span[0], -span[1])):
            if label in labels and start >= done and item.text[start:end].strip():
                spans.append((start, end, _finding(item.text[start:end], labels[label])))
                done = end
        yield checked(Labelled(item.text, spans, tuple(unknown.split())))


def _finding(mention: str, label: str) -> str:
    """These corpora file tongue and pulse under symptoms or causes."""
    if mention.startswith(("舌", "苔", "脉")) and ("SYMPTOM" in label or "SYNDROME" in label):
        return "PULSE|SYNDROME" if mention[0] == "脉" else "TONGUE|SYMPTOM"
    return label


def is_corpora_folder(path: Path) -> bool:
    return (path / "ner/tcm_bio").is_dir()


def tcm_bio(corpora: Path, part: str) -> Iterator[Labelled]:
    """With its own ten labels."""
    return parse_bio((corpora / f"ner/tcm_bio/medical.{part}").read_text("utf-8"))


def _tcm_bio(corpora: Path) -> Iterator[Labelled]:
    labels = {
        "临床表现": _FINDING,
        "西医诊断": "DISEASE",
        "中医诊断": "DISEASE|SYMPTOM",
        "方剂": "FORMULA",
        "中药": "HERB",
        "中医证候": "SYNDROME",
        "中医治则": _ACTION,
    }
    unknown = "SYMPTOM TONGUE PULSE DISEASE SYNDROME PRINCIPLE FORMULA HERB EFFICACY POPULATION"
    return _relabel(tcm_bio(corpora, "train"), labels, unknown)


def _mc_tcmner(corpora: Path) -> Iterator[Labelled]:
    labels = {"SYM": _FINDING, "CAU": "SYNDROME", "PRE": "FORMULA", "HER": "HERB", "EFF": _ACTION}
    for part in ("train", "test"):
        items = parse_bio((corpora / f"ner/mc_tcmner/{part}.txt").read_text("utf-8"))
        yield from _relabel(items, labels, "SYMPTOM SYNDROME DISEASE POPULATION PRINCIPLE")


def _tianchi_inserts(corpora: Path) -> Iterator[Labelled]:
    labels = {
        "DRUG_EFFICACY": "EFFICACY",
        "SYMPTOM": f"{_FINDING}|DISEASE",
        "PERSON_GROUP": "POPULATION",
        "DRUG_INGREDIENT": "HERB",
        "DISEASE": "DISEASE",
        "DISEASE_GROUP": "DISEASE",
        "SYNDROME": "SYNDROME",
    }
    with zipfile.ZipFile(corpora / "ner/tianchi_inserts/round1_train.zip") as archive:
        items = [
            parse_brat(archive.read(name[:-4] + ".txt").decode(), archive.read(name).decode())
            for name in archive.namelist()
            if name.endswith(".ann")
        ]
    # Its groups include anyone with a condition (过敏者), which is no population of ours.
    items = [
        item._replace(
            spans=[s for s in item.spans if not item.text[s[0] : s[1]].endswith(("者", "体质"))]
        )
        for item in items
    ]
    return _relabel(items, labels, "FORMULA HERB SYNDROME DISEASE SYMPTOM")


def _formula_commentary(corpora: Path) -> Iterator[Labelled]:
    labels = {
        "主治": f"{_FINDING}|SYNDROME|DISEASE",
        "功用": _ACTION,
        "方剂名": "FORMULA",
        "组成": "HERB",
    }
    rows = read_rows(corpora / "ner/formula_commentary/dataset1.json")
    items = (
        Labelled(
            row["text"], [(s["start"], s["end"], s["labels"][0]) for s in row.get("label", ())]
        )
        for row in rows
    )
    unknown = "SYMPTOM SYNDROME DISEASE POPULATION HERB FORMULA EFFICACY PRINCIPLE"
    return _relabel(items, labels, unknown)


def yidu_notes(corpora: Path) -> Iterator[Labelled]:
    """Yidu-S4K's hospital notes, without the last 150, which are a test set.

    It files patent medicines under drugs, and we file them under formulas.
    """
    labels = {
        "疾病和诊断": "DISEASE",
        "手术": "PROCEDURE",
        "药物": "DRUG",
        "实验室检验": "LAB_TEST",
        "影像检查": "IMAGING",
    }
    folder = corpora / "quantity/yidu_s4k"
    items = (
        Labelled(
            row["text"],
            [
                (span["entity_index"]["begin"], span["entity_index"]["end"], span["entity_type"])
                for span in row["entity_list"]
            ],
        )
        for row in [*read_rows(folder / "train.json"), *read_rows(folder / "dev.json")[:-150]]
    )
    for note in _relabel(items, labels, ""):
        formulas = {term.start for term in Analysis(note.text).terms if term.label == "FORMULA"}
        spans = [
            (start, end, "FORMULA" if label == "DRUG" and start in formulas else label)
            for start, end, label in note.spans
        ]
        yield note._replace(spans=spans)


PUBLIC_CORPORA = {
    "tcm_bio": _tcm_bio,
    "mc_tcmner": _mc_tcmner,
    "tianchi_inserts": _tianchi_inserts,
    "formula_commentary": _formula_commentary,
}

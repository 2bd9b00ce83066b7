"""Make the data that teaches a trained `tcm_ner` drugs, operations, lab tests and imaging.

Yidu-S4K labels those, and diseases, but no symptoms; the case records label the opposite. The
recogniser that is to be fine-tuned supplies the labels that it already knows, so that it keeps
them. The lexicon adds the drugs and tests that it is sure of, and the rest is left unknown.
"""

import random
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import spacy
import typer
from spacy.language import Language

from tcm_spacy.components.entities.training.distil import (
    NOTES,
    everyday_texts,
    teacher_labels,
    usable_passages,
)
from tcm_spacy.components.entities.training.labelled import (
    Labelled,
    in_passages,
    overlaps,
    write_docbin,
    write_jsonl,
)
from tcm_spacy.components.entities.training.mixture import DOSAGE_FORMS
from tcm_spacy.components.entities.training.passages import labelled_passages, source_texts
from tcm_spacy.components.entities.training.public import yidu_notes
from tcm_spacy.text.analysis import Analysis
from tcm_spacy.text.labels import labels_with
from tcm_spacy.text.patterns import any_of
from tcm_spacy.training.command import run
from tcm_spacy.training.held_out import letters
from tcm_spacy.training.rows import row_texts

HOSPITAL_LABELS = labels_with("hospital")
CASES = 8000
DEV_EVERY = 10

# What the recogniser says of these in a hospital note is mostly right. Its herbs and syndromes
# there are mostly pieces of drugs and diagnoses.
_TRUSTED_IN_NOTES = (*labels_with("finding"), "POPULATION")
_DOSAGE_FORM = re.compile(any_of(DOSAGE_FORMS))
_RESULT = re.compile(r"[ :为(]*(?:[\d<>+-]|[阴阳]性|正常|[偏升增]高|[偏降]低)")
_WESTERN_SIGN = re.compile(
    r"[a-z]{2}|[手切除补合]术|术后|[电影]图|[b彩]超|透视|造影|[胸摄拍]片|x[线光]", re.I
)
# This copy of Yidu-S4K has 上 (up) where its writers had 下 (down), and 两 for 双 (both).
_AS_WRITTEN = re.compile("(?<=[镜麻助导])上|上(?=[降肢])|两(?=[侧附肺肾下上])")
_NAME_ENDINGS = {"PROCEDURE": "(?<!技)术", "DISEASE": "炎|癌|瘤|综合征|骨折|结石|畸形|损伤"}


def with_lexicon_names(item: Labelled) -> Labelled:
    """Add the drugs and tests whose bounds the lexicon is sure of. Other ones are unknown."""
    known = Analysis(item.text)
    text = known.folded
    named = [
        (start, end, label) for start, end, label, _ in known.terms if label in HOSPITAL_LABELS
    ]
    # A herb that overlaps a drug is a piece of its name: 门冬 in 门冬胰岛素 (insulin aspart).
    drugs = [span for span in named if span[2] == "DRUG"]
    spans = [s for s in item.spans if s[2] not in ("HERB", "FORMULA") or not overlaps(s, drugs)]
    for start, end, label in named:
        before = text[start - 1 : start]
        if label == "DRUG":
            end = form.end() if (form := _DOSAGE_FORM.match(text, end)) else end
            is_whole = (not before.isalpha() or before in "服用予以加及和滴注") and (
                not text[end : end + 1].isalpha() or text[end] in "等及和治后口静"
            )
        else:
            is_whole = (not before.isalpha() or before in "查示测") and bool(
                _RESULT.match(text, end)
            )
        if is_whole and not overlaps((start, end, label), spans):
            spans.append((start, end, label))
    is_western = named or _WESTERN_SIGN.search(text)
    return Labelled(item.text, sorted(spans), HOSPITAL_LABELS if is_western else ())


def _with_findings(notes: Sequence[Labelled], base: Language) -> Iterator[Labelled]:
    """Add the symptoms, which Yidu-S4K does not label."""
    for note, taught in zip(notes, teacher_labels([base], (n.text for n in notes)), strict=True):
        findings = [
            span
            for span in taught.spans
            if span[2] in _TRUSTED_IN_NOTES and not overlaps(span, note.spans)
        ]
        yield Labelled(note.text, sorted([*note.spans, *findings]))


def _as_written(note: Labelled) -> Labelled:
    text = _AS_WRITTEN.sub(lambda found: {"上": "下", "两": "双"}[found[0]], note.text)
    return note._replace(text=text)


def _taught(texts: Iterable[str], base: Language, dev: Sequence[Labelled]) -> list[Labelled]:
    usable = usable_passages(texts, (item.text for item in dev))
    return list(teacher_labels([base], usable))


def _write_names(corpora: Path, path: Path) -> None:
    """THUOCL's medical words have no types, but a name's ending tells some of them."""
    lines = (corpora / "terms/thuocl/THUOCL_medical.txt").read_text("utf-8").splitlines()
    words = [line.split("\t")[0] for line in lines]
    with path.open("w", encoding="utf-8") as file:
        for label, ending in _NAME_ENDINGS.items():
            names = [word for word in words if re.fullmatch(f".{{3,}}(?:{ending})", word)]
            print(label, "|".join(names), sep="\t", file=file)


def main(
    corpora: Path = typer.Argument(exists=True, help="The folder of public corpora."),
    cases: Path = typer.Argument(exists=True, help="Unlabelled case records, as JSON Lines."),
    output: Path = typer.Argument(help="The folder to write."),
    base: str = typer.Option(help="The pipeline whose labels of case records are kept."),
    note_reader: str = typer.Option(help="The pipeline that labels unlabelled hospital notes."),
    labels: Path = Path("assets/labels/entities.jsonl"),
) -> None:
    nlp, reader = (spacy.load(name, enable="tcm_ner") for name in (base, note_reader))
    notes = list(yidu_notes(corpora))
    held_notes = [note._replace(unknown=_TRUSTED_IN_NOTES) for note in notes[::DEV_EVERY]]
    del notes[::DEV_EVERY]
    held_cases = [
        item._replace(unknown=HOSPITAL_LABELS) for item in labelled_passages(corpora, labels, "dev")
    ]
    notes = list(_with_findings([part for note in notes for part in in_passages(note)], nlp))
    # Some of the labelled passages are from Yidu-S4K, whose own labels take their place.
    yidu_text = letters("".join(note.text for note in yidu_notes(corpora)))
    labelled = [
        item
        for item in labelled_passages(corpora, labels, "train")
        if letters(item.text) not in yidu_text
    ]
    case_texts = row_texts(cases)
    random.Random(0).shuffle(case_texts)
    case_texts = case_texts[:CASES]
    other_notes = [
        text
        for name, count in NOTES.items()
        if "yidu" not in name
        for text in source_texts(corpora, name)[:count]
    ]
    sets = {
        "yidu": [*notes, *map(_as_written, notes)],
        "labelled": list(map(with_lexicon_names, labelled)),
        "cases": list(map(with_lexicon_names, _taught(case_texts, nlp, held_cases))),
        "notes": [
            with_lexicon_names(item)._replace(unknown=HOSPITAL_LABELS)
            for item in _taught(other_notes, reader, held_cases)
        ],
        "everyday": _taught(everyday_texts(corpora), nlp, held_cases),
    }
    for name, items in sets.items():
        write_jsonl(items, output / f"{name}.jsonl")
        print(f"{name}: {len(items)} texts, {sum(len(item.text) for item in items)} characters")
    write_docbin(held_notes, output / "dev/notes.spacy")
    write_docbin(held_cases, output / "dev/cases.spacy")
    _write_names(corpora, output / "names.tsv")


if __name__ == "__main__":
    run(main)

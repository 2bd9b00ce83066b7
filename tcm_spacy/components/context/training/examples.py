"""Labelled examples for the classifiers. Labels point at public texts by their digests."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import pandas

from tcm_spacy.components.context.engine import engine_for
from tcm_spacy.components.context.lists import list_features
from tcm_spacy.components.context.passage import mask, passage_of
from tcm_spacy.text.analysis import Analysis
from tcm_spacy.text.labels import labels_with
from tcm_spacy.training.held_out import digest, is_test_text, letters
from tcm_spacy.training.rows import read_rows

_MARKED = re.compile(r"\[(?P<other>.+?)\]|\{(?P<patient>.+?)\}")
_SUBJECT_OF_MENTION = {"affirmed": "patient", "other": "other"}


class Labelled(NamedTuple):
    text: str
    subjects: list[tuple[int, int, str]]  # start, end, and patient or other
    commas: list[tuple[int, bool]]  # the offset of a comma, and whether a denial runs past it
    split: str = "train"


class Example(NamedTuple):
    features: list[str]
    answer: bool
    text: str  # its opening: cross-validation keeps the examples of one text together


def written(path: Path) -> list[Labelled]:
    """Read lines such as 我妈[失眠]，我也{头痛}, in the form that the head of the file explains."""
    rows = []
    for line in path.read_text("utf-8-sig").splitlines():
        if line.startswith(("+", "-")):
            rows.append(Labelled(line[1:], [], [(line.index("，") - 1, line[0] == "+")]))
        elif line and not line.startswith("#"):
            # Each earlier span has lost two brackets.
            subjects = [
                (found.start() - 2 * n, found.end() - 2 * n - 2, str(found.lastgroup))
                for n, found in enumerate(_MARKED.finditer(line))
            ]
            rows.append(Labelled(_MARKED.sub(lambda found: found[0][1:-1], line), subjects, []))
    return rows


def public(corpora: Path, labels: Path) -> list[Labelled]:
    """The labelled public texts. The labels of depression phrases also say whose they are."""
    texts = {digest(text): text for text in _public_texts(corpora)}
    rows = [
        Labelled(texts[row["digest"]], row.get("subjects", []), row.get("commas", []))
        for row in read_rows(labels / "context.jsonl")
        if row["digest"] in texts
    ]
    for row in read_rows(labels / "depression.jsonl"):
        if row["digest"] in texts and row["split"] in ("train", "dev"):
            subjects = [
                (start, end, _SUBJECT_OF_MENTION[mention])
                for start, end, _, mention in row["spans"]
                if mention in _SUBJECT_OF_MENTION
            ]
            rows.append(Labelled(texts[row["digest"]], subjects, [], row["split"]))
    dev = {opening(row.text) for row in rows if row.split == "dev"}
    return [
        row
        for row in rows
        if not is_test_text(row.text) and (row.split == "dev" or opening(row.text) not in dev)
    ]


def opening(text: str) -> str:
    """What the copies of a post share. The forum holds many twice, with other punctuation."""
    return letters(text)[:30]


def _public_texts(corpora: Path) -> Iterator[str]:
    forum = corpora / "depression/counselling_forum/question_data_deduplicated.xlsx"
    posts = pandas.read_excel(forum, dtype=str, engine="calamine", na_filter=False)
    yield from (*posts["title"], *posts["content"])
    for name, column in (
        ("depression/internal_medicine/样例_内科5000-6000.csv", "ask"),
        ("depression/psysuicide/valid.json", "text"),
        ("ner/chip_cdee/CHIP-CDEE_train.json", "text"),
        ("quantity/yidu_s4k/train.json", "text"),
        ("quantity/yidu_s4k/dev.json", "text"),
        ("syndrome/tcm_sd_500/medical_case.json", "input"),
    ):
        yield from (row[column] for row in read_rows(corpora / name))
    yield from (corpora / "corpus/ckcest_cases/train.txt").read_text("utf-8").split("\n")
    for book in (corpora / "corpus/yian_modern").iterdir():
        yield from book.read_text("gb18030", errors="ignore").split("\n")


def subject_examples(row: Labelled) -> Iterator[Example]:
    """One example for each labelled span of a post that comes after a mention of someone else."""
    known = Analysis(row.text)
    post = engine_for(known).setting(known).post if row.subjects else None
    places = passage_of(known).spans_of((start, end) for start, end, _ in row.subjects)
    for (start, end), (_, _, subject) in zip(places, row.subjects, strict=True):
        if post and post.other_before(start):
            yield Example(post.features(start, end), subject == "other", opening(row.text))


def list_examples(row: Labelled) -> Iterator[Example]:
    """One example for each labelled comma, with the lexicon's symptoms as the spans."""
    if not row.commas:
        return
    known = Analysis(row.text)
    passage = passage_of(known)
    complaints = labels_with("complaint")
    masked = mask(passage.chars, (span for span, label in passage.terms if label in complaints))
    denials = [f for f in engine_for(known).clinical_cues(masked) if f.cue.kind == "denied"]
    for offset, runs_on in row.commas:
        ((comma, _),) = passage.spans_of([(offset, offset + 1)])
        earlier = [found for found in denials if found.end <= comma]
        if earlier and (features := list_features(passage.chars, masked, earlier[-1], comma)):
            yield Example(features, runs_on, opening(row.text))

"""The public corpora behind the default `tcm_depression`, without their test passages."""

from pathlib import Path
from typing import NamedTuple

import pandas

from tcm_spacy.training.held_out import is_test_text, letters
from tcm_spacy.training.rows import read_rows

# PsySUICIDE's labels for the writer's own suicidal or self-injuring thoughts and acts.
_SELF_HARM = {
    "主动自杀意图", "被动自杀意图", "自杀计划", "自杀未遂", "自杀准备行为", "自伤行为", "自伤意图",
}  # fmt: skip
_AMBIGUOUS = "关于自杀的探索"


class Post(NamedTuple):
    title: str
    body: str


class RiskText(NamedTuple):
    text: str
    is_self_harm: bool
    is_scored: bool  # neither synthetic nor ambiguous


def forum_posts(corpora: Path) -> list[Post]:
    path = corpora / "depression/counselling_forum/question_data_deduplicated.xlsx"
    table = pandas.read_excel(path, dtype=str, engine="calamine", na_filter=False)
    # Some test rows are forum titles, too short for is_test_text to know.
    tested = {letters(row.text) for row in psysuicide(corpora, test=True)}
    posts = map(Post, table["title"], table["content"])
    return [
        p for p in posts if not is_test_text(p.title + p.body) and letters(p.title) not in tested
    ]


def psysuicide(corpora: Path, *, test: bool = False) -> list[RiskText]:
    """Rows with an even `idx` are for training, and those with an odd one for testing."""
    rows = read_rows(corpora / "depression/psysuicide/valid.json")
    return [
        RiskText(
            row["text"],
            not _SELF_HARM.isdisjoint(row["labels"]),
            row["data_source"] != "synthetic" and _AMBIGUOUS not in row["labels"],
        )
        for row in rows
        if row["idx"] % 2 == test and (test or not is_test_text(row["text"]))
    ]


def consultations(corpora: Path) -> list[str]:
    path = corpora / "depression/internal_medicine/样例_内科5000-6000.csv"
    questions = (row["ask"] for row in read_rows(path))
    return [text for text in dict.fromkeys(questions) if not is_test_text(text)]


def hospital_notes(corpora: Path) -> list[str]:
    notes = (row["text"] for row in read_rows(corpora / "quantity/yidu_s4k/train.json"))
    return [text for text in notes if not is_test_text(text)]

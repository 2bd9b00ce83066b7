"""Gather labelled texts, unlabelled clauses and mined phrases for `tcm_depression`."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple

import typer

from tcm_spacy.components.depression.candidates import LONGEST_PHRASE, mine_candidates
from tcm_spacy.components.depression.results import LabelledText, PhraseLabel
from tcm_spacy.components.depression.training import corpora
from tcm_spacy.components.depression.training.texts import ROW_FORM, clauses_in, parse_text
from tcm_spacy.components.depression.training.wording import MESSAGES, WRITTEN, read_messages
from tcm_spacy.text.jieba import jieba
from tcm_spacy.training.command import run
from tcm_spacy.training.held_out import digest
from tcm_spacy.training.rows import parse_rows, read_rows, row_texts, write_rows

# How many clauses of each source, and how many single words, the teacher is asked about.
_TAUGHT = {
    "forum": 30_000,
    "consultations": 6_000,
    "case_records": 8_000,
    "hospital_notes": 3_000,
    "own": 50_000,
}
_TAUGHT_WORDS = 8_000
_BACKGROUND = 6_000  # texts of each source that the gate is fitted on
_SPLICES_A_MESSAGE = 8  # tries, of which about half give a new clause


class Data(NamedTuple):
    train: list[LabelledText]
    dev: list[LabelledText]
    unlabelled: dict[str, list[str]]  # by source; phrases are mined from the first


def from_corpora(folder: Path, pointers: Path, case_records: Path | None) -> Data:
    posts = corpora.forum_posts(folder)
    cases = row_texts(case_records) if case_records else []
    sources = {
        "forum": [text for post in posts for text in post],
        "consultations": corpora.consultations(folder),
        "case_records": cases,
        "hospital_notes": corpora.hospital_notes(folder),
    }
    whole = [*sources["forum"], *(row.text for row in corpora.psysuicide(folder))]
    clauses = {clause for texts in sources.values() for clause in clauses_in(texts)}
    by_digest = {digest(text): text for text in [*whole, *clauses]}
    # The "check" rows are for benchmarks/self_harm.py alone.
    rows = [row for row in read_rows(pointers) if row["split"] != "check"]
    data = Data([], [], {})
    for row in rows:
        if text := by_digest.get(row["digest"]):
            labels = [PhraseLabel(*span) for span in row["spans"]]
            part = data.dev if row["split"] == "dev" else data.train
            part.append(LabelledText(text, labels, row["source"]))
    print(f"Found the text of {len(data.train) + len(data.dev)} of {len(rows)} labelled rows.")
    data.train.extend(read_messages(MESSAGES))
    dev = {item.text for item in data.dev}
    sources["forum"] = [text for post in posts if post.body not in dev for text in post]
    return data._replace(unlabelled=sources)


def from_own_file(path: Path) -> Data:
    """Rows with a `labels` key are labelled, and every fifth of them is for dev."""
    labelled, unlabelled = [], []
    for item, has_labels in parse_rows(path, lambda r: (parse_text(r), "labels" in r), ROW_FORM):
        if has_labels:
            labelled.append(item)
        else:
            unlabelled.append(item.text)
    if len(labelled) < 5:
        raise ValueError(f"{path} has {len(labelled)} rows with labels; at least 5 are needed.")
    if not any(item.affirmed for item in labelled[::5]):
        raise ValueError(
            f"Every fifth labelled row of {path} is kept for calibration, and none of those has "
            'a label with "mention": "affirmed".'
        )
    train = [item for index, item in enumerate(labelled) if index % 5]
    return Data(train, labelled[::5], {"own": unlabelled + [item.text for item in train]})


def _to_teach(data: Data) -> list[str]:
    """The unlabelled short clauses and frequent words that the teacher is to judge."""
    rng = random.Random(0)
    labelled = set(clauses_in(item.text for item in [*data.train, *data.dev]))
    chosen: list[str] = []
    words: Counter[str] = Counter()
    for source, texts in data.unlabelled.items():
        counts = Counter(c for c in clauses_in(texts) if 2 <= len(c) <= LONGEST_PHRASE)
        fresh = [clause for clause in counts if clause not in labelled]
        fresh.sort(key=lambda clause: -counts[clause] * rng.random())
        chosen += fresh[: _TAUGHT[source]]
        words.update(word for word in jieba().cut(" ".join(fresh[:200_000])) if len(word) > 1)
    chosen += [word for word, _ in words.most_common(_TAUGHT_WORDS)]
    written = clauses_in(item.text for item in data.train if item.source == WRITTEN)
    chosen += [clause for clause in _spliced(written, rng) if clause not in labelled]
    return list(dict.fromkeys(chosen))


def _background(data: Data) -> Iterator[str]:
    """Texts of every source but the first, which are the medical ones."""
    rng = random.Random(0)
    for texts in list(data.unlabelled.values())[1:]:
        yield from rng.sample(texts, min(len(texts), _BACKGROUND))


def _spliced(clauses: list[str], rng: random.Random) -> Iterator[str]:
    """Join the start of one clause to the end of another, at a word that both have.

    Few unlabelled clauses come near self-harm, so these show where the teacher draws that line.
    """
    heads, tails = [], defaultdict(list)
    for clause in clauses:
        words = jieba().cut(clause, False)
        for index, word in enumerate(words):
            heads.append(("".join(words[:index]), word))
            tails[word].append("".join(words[index:]))
    for head, word in rng.choices(heads, k=_SPLICES_A_MESSAGE * len(clauses)):
        if head and len(clause := head + rng.choice(tails[word])) <= LONGEST_PHRASE:
            yield clause


def main(
    source: Path = typer.Argument(help="The corpora folder, or your own JSONL file."),
    output: Path = typer.Argument(),
    labels: Path = typer.Option(Path("assets/labels/depression.jsonl"), help="For the corpora."),
    case_records: Path | None = typer.Option(None, help="Unlabelled JSONL, for the corpora."),
) -> None:
    data = from_corpora(source, labels, case_records) if source.is_dir() else from_own_file(source)
    write_rows(output / "train.jsonl", map(asdict, data.train))
    write_rows(output / "dev.jsonl", map(asdict, data.dev))
    write_rows(output / "background.jsonl", ({"text": text} for text in _background(data)))
    phrases = mine_candidates(next(iter(data.unlabelled.values())))
    (output / "phrases.txt").write_text("\n".join(phrases), "utf-8")
    (output / "unlabelled.txt").write_text("\n".join(_to_teach(data)), "utf-8")
    print(f"{len(data.train)} train and {len(data.dev)} dev texts; {len(phrases)} mined phrases.")


if __name__ == "__main__":
    run(main)

"""Measure how many findings share a term with another case, by normal form and by parent term."""

from collections import Counter
from pathlib import Path

import spacy
import typer

from tcm_spacy import to_record
from tcm_spacy.training.held_out import is_test_text

# Each case is a list of mentions, and each mention is the terms that it is counted under.
Cases = list[list[list[str]]]


def shared_mentions(cases: Cases) -> int:
    """The number of mentions that have a term in common with another of these cases."""
    counts = Counter(term for case in cases for term in {t for mention in case for t in mention})
    return sum(any(counts[term] > 1 for term in mention) for case in cases for mention in case)


def main(corpora: Path, study_size: int = 27, studies: int = 10) -> None:
    """Read CKCEST's validation cases as several small studies, and pool their counts."""
    lines = (corpora / "corpus/ckcest_cases/val.txt").read_text("utf-8").splitlines()
    texts = [line.partition("\t")[2] for line in lines if not is_test_text(line)]
    nlp = spacy.load("tcm_spacy", enable=["tcm_ner", "tcm_terms"])
    found = [to_record(doc)["entities"] for doc in nlp.pipe(texts[: study_size * studies])]
    for label in ("SYMPTOM", "TONGUE", "PULSE"):
        rows = [[row for row in case if row["label"] == label] for case in found]
        mentions = sum(map(len, rows))
        normals = [[[row["normal"]] for row in case] for case in rows]
        parents = [[row["parents"] for row in case] for case in rows]
        for name, cases in (("normal", normals), ("parents", parents)):
            starts = range(0, len(cases), study_size)
            shared = sum(shared_mentions(cases[at : at + study_size]) for at in starts)
            terms = {term for case in cases for mention in case for term in mention}
            print(f"{label} by {name}: {shared / mentions:.3f} of {mentions}; {len(terms)} terms")


if __name__ == "__main__":
    typer.run(main)

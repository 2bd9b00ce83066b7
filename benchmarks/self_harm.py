"""Mentions of self-harm in forum clauses that are kept from training, and in medical text.

python benchmarks/self_harm.py assets/corpora
"""

import re
from pathlib import Path

import spacy
import typer

from tcm_spacy.components.depression.seeds import SELF_HARM, load_seeds
from tcm_spacy.components.depression.training import corpora
from tcm_spacy.components.depression.training.texts import clauses_in
from tcm_spacy.training.held_out import digest, is_test_text
from tcm_spacy.training.rows import read_rows


def kept_clauses(folder: Path) -> dict[str, bool]:
    """Whether each clause mentions self-harm. Those labelled as unsure are left out."""
    posts = (text for post in corpora.forum_posts(folder) for text in post)
    clauses = {digest(clause): clause for clause in clauses_in(posts)}
    truth = {}
    for row in read_rows(Path("assets/labels/depression.jsonl")):
        mentions = {mention for *_, category, mention in row["spans"] if category == SELF_HARM}
        if row["split"] == "check" and row["digest"] in clauses and mentions != {"unsure"}:
            truth[clauses[row["digest"]]] = bool(mentions)
    return truth


def medical_texts(folder: Path) -> dict[str, list[str]]:
    notes = list(read_rows(folder / "quantity/yidu_s4k/dev.json"))[:250]
    cases = (folder / "corpus/ckcest_cases/test.txt").read_text("utf-8").splitlines()[:500]
    queries = read_rows(folder / "intent/kuake_qic/KUAKE-QIC_train.json")
    return {
        "hospital notes": [row["text"] for row in notes],
        "case records": [line.split("\t", 1)[1] for line in cases],
        "internal-medicine questions": corpora.consultations(folder),
        "short queries": [row["query"] for row in queries],
    }


def main(folder: Path, model: str = "tcm_spacy") -> None:
    nlp = spacy.load(model, enable=["tcm_depression"])
    truth = kept_clauses(folder)
    seeds = re.compile("|".join(load_seeds()[SELF_HARM]))
    phrases = {doc.text: doc._.depression.symptoms for doc in nlp.pipe(truth)}
    for name, found in {
        "ours": [text for text in truth if SELF_HARM in (one.category for one in phrases[text])],
        "literal seeds": list(filter(seeds.search, truth)),
    }.items():
        hits, wanted = sum(truth[text] for text in found), sum(truth.values())
        print(f"{name}: {hits} of {wanted} found, {len(found) - hits} false, in {len(truth)}")
    for kind, every in medical_texts(folder).items():
        texts = [text for text in every if not is_test_text(text)]
        flagged = [doc._.depression for doc in nlp.pipe(texts)]
        flagged = [result for result in flagged if result.self_harm_mentioned]
        print(f"{kind}: {len(flagged)} of {len(texts)} flagged")
        print([s.text for result in flagged for s in result.symptoms if s.category == SELF_HARM])


if __name__ == "__main__":
    typer.run(main)

"""Choose the characters and pairs of characters without which a clause is not worth encoding.

Most clauses of a case record are herbs, doses and theory. Skipping them saves time, and spares
the small encoder wording that it knows too little of to judge.
"""

import json
from collections import Counter
from collections.abc import Iterable
from operator import add
from pathlib import Path
from typing import Any

import spacy
import typer
from ahocorasick_rs import AhoCorasick

from tcm_spacy.clinical.depression.candidates import CLAUSE
from tcm_spacy.text.folding import fold
from tcm_spacy.training.depression.calibrate import COMPONENT, save
from tcm_spacy.training.depression.texts import clauses_of, json_lines, read_texts
from tcm_spacy.training.depression.wording import read_paraphrases

# How many distinct phrases must have it, and how many background clauses may for each of them.
_NEEDED = {1: (4, 6), 2: (1, 12)}


def _grams(texts: Iterable[str]) -> Counter[str]:
    return Counter(gram for text in texts for gram in {*text, *map(add, text, text[1:])})


def choose_triggers(phrases: set[str], background: Iterable[str]) -> list[str]:
    """What is common in symptom phrases and rare elsewhere; a phrase with none stands for itself."""
    known = AhoCorasick([phrase for phrase in phrases if len(phrase) > 1])
    clauses = {clause for text in background for clause in CLAUSE.findall(fold(text))}
    elsewhere = _grams(clause for clause in clauses if not known.find_matches_as_indexes(clause))
    chosen = {
        gram
        for gram, count in _grams(phrases).items()
        if count >= _NEEDED[len(gram)][0] and elsewhere[gram] <= count * _NEEDED[len(gram)][1]
    }
    bare = (text for text in phrases if len(text) > 1 and chosen.isdisjoint(_grams([text])))
    return sorted({*bare, *(gram for gram in chosen if len(gram) == 1 or gram[0] not in chosen)})


def main(
    corpus: Path = typer.Argument(help="The folder that `convert` wrote."),
    pipeline: Path = typer.Argument(help="The trained student."),
    output: Path = typer.Argument(),
    case_records: Path | None = typer.Option(None, help="Unlabelled JSONL, mostly not symptoms."),
    paraphrases: Path = Path("assets/labels/depression_phrases.tsv"),
) -> None:
    nlp = spacy.load(pipeline)
    pipe: Any = nlp.get_pipe(COMPONENT)
    seeds = pipe.cfg["seeds"]
    phrases = {text for text, name in read_paraphrases(paraphrases, seeds).items() if name in seeds}
    phrases |= {
        clause.text[label.start : label.end]
        for clause in clauses_of(read_texts(corpus / "train.jsonl"))
        for label in clause.labels
        if label.mention != "unsure"
    }
    lines = json_lines(case_records) if case_records else ()
    triggers = choose_triggers(phrases, (json.loads(line)["text"] for _, line in lines))
    pipe.reconfigure(triggers=triggers)
    save(nlp, output)
    print(f"{len(triggers)} triggers from {len(phrases)} phrases.")


if __name__ == "__main__":
    typer.run(main)

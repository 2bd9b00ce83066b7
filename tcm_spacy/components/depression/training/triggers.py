"""Choose the characters and pairs of characters without which a clause is not worth encoding.

Most clauses of a case record are herbs, doses and theory. Skipping them saves time, and spares
the small encoder wording that it knows too little of to judge.
"""

from collections import Counter
from collections.abc import Iterable
from operator import add
from pathlib import Path
from typing import Any

import spacy
import typer
from ahocorasick_rs import AhoCorasick

from tcm_spacy.components.depression.candidates import CLAUSE
from tcm_spacy.components.depression.seeds import SELF_HARM
from tcm_spacy.components.depression.training.calibrate import COMPONENT
from tcm_spacy.components.depression.training.texts import clauses_of, read_texts
from tcm_spacy.components.depression.training.wording import PARAPHRASES, read_paraphrases
from tcm_spacy.text.folding import fold
from tcm_spacy.training.command import run
from tcm_spacy.training.rows import row_texts
from tcm_spacy.training.saving import save_pipeline

_FEWEST_PHRASES = {1: 4, 2: 1}  # that must hold a character, and a pair
# How many background clauses may hold a character, and a pair, for each phrase that does.
_FOR_ANY_CLASS, _FOR_SELF_HARM = {1: 6, 2: 12}, {1: 2, 2: 2}


def _grams(texts: Iterable[str]) -> Counter[str]:
    return Counter(gram for text in texts for gram in {*text, *map(add, text, text[1:])})


def choose_triggers(
    phrases: set[str], background: Iterable[str], allowed: dict[int, int]
) -> list[str]:
    """Choose the characters and pairs that are common in symptom phrases and rare elsewhere.

    A phrase that holds none of them becomes a trigger itself.
    """
    longer = [phrase for phrase in phrases if len(phrase) > 1]
    known = AhoCorasick(longer)
    clauses = {clause for text in background for clause in CLAUSE.findall(fold(text))}
    elsewhere = _grams(clause for clause in clauses if not known.find_matches_as_indexes(clause))
    chosen = {
        gram
        for gram, count in _grams(phrases).items()
        if count >= _FEWEST_PHRASES[len(gram)] and elsewhere[gram] <= count * allowed[len(gram)]
    }
    # Numbers and units stand in overdoses, but far more often in any hospital note.
    chosen = {gram for gram in chosen if not any(map(str.isascii, gram))}
    bare = (phrase for phrase in longer if chosen.isdisjoint(_grams([phrase])))
    return sorted({*bare, *(gram for gram in chosen if len(gram) == 1 or gram[0] not in chosen)})


def main(
    corpus: Path = typer.Argument(help="The folder that `convert` wrote."),
    pipeline: Path = typer.Argument(help="The trained student."),
    output: Path = typer.Argument(),
    paraphrases: Path = PARAPHRASES,
) -> None:
    nlp = spacy.load(pipeline)
    pipe: Any = nlp.get_pipe(COMPONENT)
    seeds = pipe.cfg["seeds"]
    clauses = clauses_of(read_texts(corpus / "train.jsonl"))
    wording = {pair for pair in read_paraphrases(paraphrases, seeds).items() if pair[1] in seeds}
    wording |= {
        (clause.text[label.start : label.end], label.category)
        for clause in clauses
        for label in clause.labels
        if label.mention != "unsure"
    }
    records = row_texts(corpus / "background.jsonl")
    triggers = choose_triggers({text for text, _ in wording}, records, _FOR_ANY_CLASS)
    # Its lower ε would let in everyday wishes (想靠自己), so self-harm needs a word of its own.
    class_triggers = {}
    if harm := {text for text, category in wording if category == SELF_HARM}:
        everyday = [(corpus / "unlabelled.txt").read_text("utf-8"), *(c.text for c in clauses)]
        class_triggers[SELF_HARM] = choose_triggers(harm, everyday, _FOR_SELF_HARM)
    pipe.reconfigure(triggers=triggers, class_triggers=class_triggers)
    save_pipeline(nlp, output)
    print(f"{len(triggers)} triggers from {len(wording)} phrases.")


if __name__ == "__main__":
    run(main)

"""Examples for `spacy train`: batches of clauses to learn from, and whole texts to score on."""

import random
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from tcm_spacy.components.depression.results import GOLD_PHRASES, LESSON, Lesson
from tcm_spacy.components.depression.seeds import BUILTIN_SEEDS, load_seeds
from tcm_spacy.components.depression.training.teach import read_taught
from tcm_spacy.components.depression.training.texts import clauses_of, read_texts
from tcm_spacy.components.depression.training.wording import (
    Composer,
    hard_negatives,
    read_frames,
    read_paraphrases,
)
from tcm_spacy.text.folding import fold
from tcm_spacy.training.sampling import endless

_SHARE_WITH_PHRASES = 0.4


def _given(path: Path | None, setting: str) -> Path:
    if path is None:
        raise ValueError(f"Give --paths.{setting}: a JSONL file that `convert` wrote.")
    return Path(path)


def lessons(
    nlp: Language,
    path: Path | None,
    taught_path: Path | None,
    seeds_path: Path | None,
    paraphrases: Path,
    frames: Path,
    sizes: tuple[int, int, int],
) -> Iterator[Example]:
    rng = random.Random(0)
    seeds = load_seeds(seeds_path or BUILTIN_SEEDS)
    clauses = clauses_of(read_texts(_given(path, "train")))
    if strangers := {x.category for clause in clauses for x in clause.labels} - set(seeds):
        raise ValueError(f"{path} has labels of classes without seeds: {sorted(strangers)}.")
    wording = list((hard_negatives(clauses) | read_paraphrases(Path(paraphrases), seeds)).items())
    wording += [
        (clause.text[label.start : label.end], label.category)
        for clause in clauses
        for label in clause.labels
        # A shorter phrase may be a symptom only where it stood.
        if label.mention != "unsure" and label.end - label.start > 3
    ]
    compose = Composer(wording, read_frames(Path(frames)), seeds, rng)
    # A clause with a seed in it is no lesson in what a symptom is not, whatever the teacher says.
    folded = [fold(seed) for group in seeds.values() for seed in group]
    labelled_texts = {clause.text for clause in clauses}
    taught = [
        item
        for item in (read_taught(Path(taught_path)) if taught_path else ())
        if item.text not in labelled_texts
        and (item.probability > 0.5 or not any(seed in item.text for seed in folded))
    ]
    with_phrases = endless([clause for clause in clauses if clause.labels], rng)
    without = endless([clause for clause in clauses if not clause.labels], rng)
    unlabelled = endless(taught, rng)
    n_labelled, n_composed, n_taught = sizes
    n_with = round(_SHARE_WITH_PHRASES * n_labelled)
    while True:
        labelled = [*islice(with_phrases, n_with), *islice(without, n_labelled - n_with)]
        labelled += [compose() for _ in range(n_composed)]
        # A Doc for each clause would cost more than the update itself.
        doc = Doc(nlp.vocab, words=["lesson"])
        LESSON.write(doc, Lesson(labelled, list(islice(unlabelled, n_taught))))
        yield Example(doc, doc)


def gold_examples(nlp: Language, path: Path | None) -> Iterator[Example]:
    for item in read_texts(_given(path, "dev")):
        reference = nlp.make_doc(item.text)
        GOLD_PHRASES.write(reference, item)
        yield Example(nlp.make_doc(item.text), reference)

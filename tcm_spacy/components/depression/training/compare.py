"""Compare encoders in one component: the same seeds and context, each at its own best ε."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import spacy
import typer
from spacy.language import Language

from tcm_spacy.components.depression.matching import Encode
from tcm_spacy.components.depression.results import (
    DEPRESSION,
    Depression,
    LabelledText,
    PhraseLabel,
)
from tcm_spacy.components.depression.scoring import Scores, class_scores
from tcm_spacy.components.depression.seeds import SELF_HARM, Seeds
from tcm_spacy.components.depression.training import baselines, corpora
from tcm_spacy.components.depression.training.calibrate import COMPONENT, choose, scores_of, sweep
from tcm_spacy.components.depression.training.texts import read_texts
from tcm_spacy.components.depression.training.wording import PARAPHRASES, read_paraphrases
from tcm_spacy.core.encoders.sentence_encoder import SentenceEncoder
from tcm_spacy.text.folding import fold
from tcm_spacy.text.jieba import jieba
from tcm_spacy.training.command import run
from tcm_spacy.training.rows import read_rows

UNTUNED = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_SHOWN = (0.51, 0.6, 0.7, 0.75, 0.8, 0.85, 0.9, 0.95)


def _by_class(text: str, affirmed: Sequence[str], unsure: Sequence[str] = ()) -> LabelledText:
    labels = [PhraseLabel(0, len(text), category, "affirmed") for category in affirmed]
    return LabelledText(text, labels + [PhraseLabel(0, len(text), c, "unsure") for c in unsure])


def _results(nlp: Language, gold: Sequence[LabelledText]) -> list[Depression]:
    return [DEPRESSION.read(doc) for doc in nlp.pipe(item.text for item in gold)]


def _shown(scores: Scores) -> dict[str, float]:
    return {
        "p": round(scores.precision, 3),
        "r": round(scores.recall, 3),
        "f": round(scores.f(), 3),
    }


def _phrase_recall(
    gold: Sequence[LabelledText], results: Sequence[Depression], counts: Callable[[str], bool]
) -> dict[str, float]:
    """Of the labelled phrases that count, the share overlapped by a match of their class."""
    found = [
        any(
            s.category == x.category and s.start < x.end and x.start < s.end
            for s in result.symptoms
        )
        for item, result in zip(gold, results, strict=True)
        for x in item.labels
        if x.mention != "unsure" and counts(fold(item.text[x.start : x.end]))
    ]
    return {"n": len(found), "r": round(sum(found) / max(len(found), 1), 3)}


def _unlike_seeds(seeds: Seeds) -> Callable[[str], bool]:
    """Whether a phrase holds no seed, and shares no word with one, not even 不 (not)."""
    phrases = [fold(seed) for group in seeds.values() for seed in group]
    words = {word for seed in phrases for word in jieba().cut(seed)}
    return lambda phrase: (
        words.isdisjoint(jieba().cut(phrase)) and not any(seed in phrase for seed in phrases)
    )


def measure(
    nlp: Language,
    dev: list[LabelledText],
    tests: dict[str, list[LabelledText]],
    trained_on: set[str],
) -> dict[str, Any]:
    pipe: Any = nlp.get_pipe(COMPONENT)
    results = sweep(nlp, [item.text for item in dev])
    settings = choose(dev, results)
    pipe.reconfigure(**settings)
    found = results[settings["epsilon"]]
    mentioned = ({symptom.category for symptom in result.symptoms} for result in found)
    is_unlike = _unlike_seeds(pipe.cfg["seeds"])
    figures = {
        **settings,
        "dev": _shown(scores_of(dev, found)),
        "dev_without_context": _shown(class_scores(zip(dev, mentioned, strict=True))),
        "dev_f_by_epsilon": {e: round(scores_of(dev, results[e]).f(), 3) for e in _SHOWN},
        "no_seed_word": _phrase_recall(dev, found, is_unlike),
        "no_seed_word_nor_trained": _phrase_recall(
            dev, found, lambda phrase: is_unlike(phrase) and phrase not in trained_on
        ),
    }
    for name, gold in tests.items():
        only = SELF_HARM if name == "psysuicide" else None
        figures[name] = _shown(scores_of(gold, _results(nlp, gold), only))
    return figures


def main(
    corpus: Path = typer.Argument(help="The folder that `convert` wrote."),
    methods: list[str] = typer.Argument(
        help="literal, word2vec, doc2vec, untuned, student, or an encoder's name or folder."
    ),
    pipeline: str = typer.Option("tcm_spacy", help="Holds the student, the seeds and the phrases."),
    corpora_folder: Path | None = typer.Option(
        None, "--corpora", help="Adds PsySUICIDE's test rows, and text for the word vectors."
    ),
    test: Path | None = typer.Option(None, help='JSONL of {"text", "classes", "unsure"}.'),
    paraphrases: Path = PARAPHRASES,
) -> None:
    nlp = spacy.load(pipeline, enable=[COMPONENT])
    pipe: Any = nlp.get_pipe(COMPONENT)
    dev, train = read_texts(corpus / "dev.jsonl"), read_texts(corpus / "train.jsonl")
    trained_on = {fold(item.text[x.start : x.end]) for item in train for x in item.labels}
    trained_on |= set(read_paraphrases(paraphrases, pipe.cfg["seeds"]))
    texts, tests = [item.text for item in train], {}
    if test:
        rows = read_rows(test)
        tests["test"] = [_by_class(r["text"], r["classes"], r.get("unsure", ())) for r in rows]
    if corpora_folder:
        risks = [row for row in corpora.psysuicide(corpora_folder, test=True) if row.is_scored]
        tests["psysuicide"] = [_by_class(row.text, [SELF_HARM] * row.is_self_harm) for row in risks]
        texts = [post.body for post in corpora.forum_posts(corpora_folder)]
    known: dict[str, Callable[[], Encode | None]] = {
        "literal": lambda: baselines.LiteralEncoder(pipe.cfg["seeds"]),
        "word2vec": lambda: baselines.Word2VecEncoder(texts),
        "doc2vec": lambda: baselines.Doc2VecEncoder(texts),
        "untuned": lambda: SentenceEncoder(UNTUNED),
        "student": lambda: None,
    }
    for method in methods:
        pipe.sentence_encoder = known[method]() if method in known else SentenceEncoder(method)
        if isinstance(pipe.sentence_encoder, SentenceEncoder):
            pipe.sentence_encoder.use_fastest_hardware()
        print(json.dumps({"method": method, **measure(nlp, dev, tests, trained_on)}), flush=True)


if __name__ == "__main__":
    run(main)

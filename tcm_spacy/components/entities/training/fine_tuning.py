"""`tcm-spacy train ner`: teach a trained recogniser a user's labels, without forgetting its own.

Two things keep the old knowledge. In the user's texts, the recogniser first marks the labels that
the user did not annotate. And at each update it also rehearses: on invented text, its scores are
pulled back to what they were before the training.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path

from spacy.language import Language
from spacy.util import minibatch

from tcm_spacy.components.entities.ner import EntityRecognizer
from tcm_spacy.components.entities.scoring import score_entities
from tcm_spacy.components.entities.training.formats import read_labels
from tcm_spacy.components.entities.training.labelled import (
    Labelled,
    in_passages,
    overlaps,
    write_docbin,
    write_jsonl,
)
from tcm_spacy.components.entities.training.mixture import (
    DATA,
    as_example,
)
from tcm_spacy.training.fine_tuning import (
    FineTuning,
    Scores,
    check_enough,
    held_out,
    steps_for,
)

_CHARACTERS_A_STEP = 1000  # of the user's text; rehearsal adds twice as many
_FEWEST_STEPS = 200
# The transitions between tags are shared by every text, and rehearsal does not hold them.
_LAYER_RATES = {"crf": 0.0}


def _predicted(ner: EntityRecognizer, nlp: Language, texts: Iterable[str]) -> Iterator[Labelled]:
    for batch in minibatch(texts, 256):
        yield from map(Labelled, batch, ner.predict(map(nlp.make_doc, batch)))


def _completed(items: Sequence[Labelled], ner: EntityRecognizer, nlp: Language) -> list[Labelled]:
    """Each text with the recogniser's own spans for the labels that are unknown in it."""
    completed = []
    for item, found in zip(items, _predicted(ner, nlp, (x.text for x in items)), strict=True):
        added = [s for s in found.spans if s[2] in item.unknown and not overlaps(s, item.spans)]
        unknown = tuple(label for label in item.unknown if label not in ner.labels)
        completed.append(Labelled(item.text, sorted([*item.spans, *added]), unknown))
    return completed


def _scores(nlp: Language, dev: Sequence[Labelled]) -> Scores:
    """F1 of the whole pipeline's entities, over the labels that the texts annotate."""
    examples = [as_example(item, nlp.vocab) for item in dev]
    for example, doc in zip(examples, nlp.pipe(item.text for item in dev), strict=True):
        example.predicted = doc
    scores = score_entities(examples)
    by_label = sorted(scores["ents_per_type"].items())
    return {"F1 of all labels": scores["ents_f"], **{f"F1 of {k}": v["f"] for k, v in by_label}}


def fine_tune_ner(run: FineTuning, data: Path, annotated: Collection[str] = ()) -> None:
    """Fine-tune `tcm_ner` on a file or folder of labels.

    Args:
        run: The pipeline and the user's settings.
        data: Labels in any format that `read_labels` knows.
        annotated: Labels that the texts were annotated for, beside those that occur in them.
    """
    nlp, ner = run.nlp, run.component("tcm_ner")
    items = list({item.text: item for item in read_labels(data) if item.text.strip()}.values())
    check_enough(len(items), data)
    counts = Counter(name for x in items for *_, label in x.spans for name in label.split("|"))
    if not counts:
        raise ValueError(f"{data} has no entities.")
    if strangers := sorted(set(annotated) - {*ner.labels, *counts}):
        raise ValueError(f"Neither the model nor {data} has the label {', '.join(strangers)}.")
    new = sorted(set(counts) - set(ner.labels))
    print(f"{len(items)} texts:", ", ".join(f"{n} {label}" for label, n in counts.most_common()))
    print(f"New labels: {', '.join(new) or 'none'}.")
    unknown = tuple(label for label in ner.labels if label not in {*counts, *annotated})
    items = [item._replace(unknown=(*item.unknown, *unknown)) for item in items]
    items, dev = held_out(items, lambda item: bool(item.spans))
    passages = [passage for item in items for passage in in_passages(item)]
    characters = sum(len(item.text) for item in items)
    steps = run.steps or max(steps_for(characters, batch=_CHARACTERS_A_STEP), _FEWEST_STEPS)
    write_jsonl(_completed(passages, ner, nlp), run.work / "train.jsonl")
    write_docbin(dev, run.work / "dev.spacy")
    with run.scored(lambda: _scores(nlp, dev), len(dev)):
        nlp.resume_training()
        for label in new:
            ner.add_label(label)
        ner.model.shims[0].layer_scales = _LAYER_RATES
        run.train("tcm_ner", DATA / "fine_tune.cfg", steps)

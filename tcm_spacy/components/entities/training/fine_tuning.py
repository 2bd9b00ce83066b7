"""`tcm-spacy train ner`: teach a trained recogniser a user's labels, without forgetting its own.

Two things keep the old knowledge. In the user's texts, the recogniser first marks the labels that
the user did not annotate. And two thirds of each batch is invented text that it has labelled
before any update, which is called rehearsal.
"""

import random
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
    names_by_label,
    with_swapped_names,
)
from tcm_spacy.text.tables import data_rows
from tcm_spacy.training.fine_tuning import FineTuning, Scores, check_enough

_HELD_OUT_EVERY = 10
_CHARACTERS_A_STEP = 1000  # of the user's text; rehearsal adds twice as many
_EPOCHS = 15
_STEP_LIMITS = 200, 3000
_REHEARSED_A_STEP, _MOST_REHEARSED = 8, 4000  # passages
_SWAP_CHANCE = 0.5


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


def _rehearsal(ner: EntityRecognizer, nlp: Language, count: int) -> Iterator[Labelled]:
    """Invented passages with other names swapped in, as the recogniser labels them now."""
    rng = random.Random(0)
    rows = data_rows(DATA / "rehearsal.tsv")
    findings, others = (
        list(_predicted(ner, nlp, (text for kind, text in rows if kind == wanted)))
        for wanted in ("findings", "other")
    )
    notes = list(read_labels(DATA / "written_notes.jsonl"))
    names = names_by_label()

    def passage() -> str:
        kinds = rng.choice([(findings, others), (others, others), (findings, notes, notes)])
        pieces = (with_swapped_names(rng.choice(kind), names, _SWAP_CHANCE, rng) for kind in kinds)
        return "".join(piece.text for piece in pieces)

    return _predicted(ner, nlp, (passage() for _ in range(count)))


def _scores(nlp: Language, held_out: Sequence[Labelled]) -> Scores:
    """F1 of the whole pipeline's entities, over the labels that the texts annotate."""
    examples = [as_example(item, nlp.vocab) for item in held_out]
    for example, doc in zip(examples, nlp.pipe(item.text for item in held_out), strict=True):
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
    random.Random(0).shuffle(items)
    # Texts without entities come first, so that those which are held out have some.
    items.sort(key=lambda item: bool(item.spans))
    held_out = items[::-_HELD_OUT_EVERY]
    del items[::-_HELD_OUT_EVERY]
    passages = [passage for item in items for passage in in_passages(item)]
    wanted = _EPOCHS * sum(len(item.text) for item in items) // _CHARACTERS_A_STEP
    steps = run.steps or min(max(wanted, _STEP_LIMITS[0]), _STEP_LIMITS[1])
    rehearsal = _rehearsal(ner, nlp, min(steps * _REHEARSED_A_STEP, _MOST_REHEARSED))
    write_jsonl(_completed(passages, ner, nlp), run.work / "train.jsonl")
    write_jsonl((x._replace(unknown=tuple(new)) for x in rehearsal), run.work / "rehearsal.jsonl")
    write_docbin(held_out, run.work / "dev.spacy")
    with run.scored(lambda: _scores(nlp, held_out), len(held_out)):
        for label in new:
            ner.add_label(label)
        run.train("tcm_ner", DATA / "fine_tune.cfg", steps)

"""Score a pipeline's entities by character offsets."""

from pathlib import Path
from typing import Any

import spacy
import srsly
from spacy.language import Language
from spacy.training import Corpus

from tcm_spacy.components.entities.merging import entities
from tcm_spacy.components.entities.training.formats import read_labels
from tcm_spacy.training.command import run


def evaluate(nlp: Language, test: Path, train: Path | None = None) -> dict[str, Any]:
    """With `train`, also the recall of mentions whose wording training never labelled."""
    examples = list(Corpus(test)(nlp))
    for example, doc in zip(examples, nlp.pipe(e.predicted for e in examples), strict=True):
        example.predicted = doc
    ner: Any = nlp.get_pipe("tcm_ner")
    scores = ner.score(examples)
    if train:
        seen = {item.text[start:end] for item in read_labels(train) for start, end, _ in item.spans}
        found = [
            (ent.start_char, ent.end_char, ent.label_)
            in {e[:3] for e in entities(example.predicted)}
            for example in examples
            for ent in example.reference.ents
            if ent.text not in seen
        ]
        scores["unseen_mentions"] = len(found)
        scores["unseen_recall"] = sum(found) / len(found) if found else None
    return scores


def main(model: str, test: Path, train: Path | None = None, output: Path | None = None) -> None:
    scores = evaluate(spacy.load(model), test, train)
    if output:
        output.parent.mkdir(parents=True, exist_ok=True)
        srsly.write_json(output, scores)
    for label, score in sorted(scores.pop("ents_per_type").items()):
        print(f"{label:12} P {score['p']:.3f}  R {score['r']:.3f}  F {score['f']:.3f}")
    print({name: value and round(value, 3) for name, value in scores.items()})


if __name__ == "__main__":
    run(main)

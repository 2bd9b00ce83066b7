"""Score entities by their character offsets, so that no tokenizer can hide a miss."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from spacy.scorer import PRFScore
from spacy.training import Example

from tcm_spacy.components.entities.merging import entities
from tcm_spacy.components.entities.results import UNKNOWN_LABELS
from tcm_spacy.core.splitting import token_bounds
from tcm_spacy.core.tagger import Gold


def gold_entities(example: Example) -> Gold:
    reference = example.reference
    starts, ends = token_bounds(reference)
    missing = reference.to_array("ENT_IOB") == 0
    return Gold(
        [(ent.start_char, ent.end_char, ent.label_) for ent in reference.ents],
        UNKNOWN_LABELS.read(reference),
        list(zip(starts[missing].tolist(), ends[missing].tolist(), strict=True)),
    )


def score_entities(examples: Iterable[Example], **settings: Any) -> dict[str, Any]:
    """Precision, recall and F1 of exact matches, overall and for each label."""
    by_label: defaultdict[str, PRFScore] = defaultdict(PRFScore)
    for example in examples:
        gold = gold_entities(example)
        wanted = {(start, end): label.split("|") for start, end, label in gold.spans}
        unannotated = {at for start, end in gold.unannotated for at in range(start, end)}
        for entity in entities(example.predicted):
            if entity.label in wanted.get(entity[:2], ()):
                by_label[entity.label].tp += 1
                del wanted[entity[:2]]
            elif entity.label not in gold.unknown_labels and entity.start not in unannotated:
                by_label[entity.label].fp += 1
        for choices in wanted.values():
            by_label[choices[0]].fn += 1
    total = sum(by_label.values(), PRFScore())
    return {
        "ents_p": total.precision,
        "ents_r": total.recall,
        "ents_f": total.fscore,
        "ents_per_type": {label: score.to_dict() for label, score in by_label.items()},
    }

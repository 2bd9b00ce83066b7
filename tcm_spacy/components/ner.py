"""`tcm_ner`: entities by character encoder, BiLSTM and CRF."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import islice
from typing import Any

from spacy.language import Language
from spacy.scorer import PRFScore
from spacy.tokens import Doc
from spacy.training import Example

from tcm_spacy.architectures.tagger import Gold, LabelledSpan, SpanTagger
from tcm_spacy.clinical.terms import builtin_finder
from tcm_spacy.results.analyses import analysis
from tcm_spacy.results.entities import entities, propose
from tcm_spacy.results.gold import UNKNOWN_LABELS
from tcm_spacy.results.splitting import token_bounds

# These name a kind of finding. Left outside its span, 无 would deny it.
_KINDS_WITHOUT = ("无痛性", "无菌性", "无症状性", "无排卵性")
# The model takes half of these for a word of TCM, which would hide the cue: 感染风|险.
_CUES = ("警惕", "风险")


class EntityRecognizer(SpanTagger):
    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        labels: list[str] | None = None,
    ) -> None:
        if not labels:
            spans = (span for example in get_examples() for span in self.gold(example).spans)
            labels = sorted({name for *_, label in spans for name in label.split("|")})
        if not labels:
            raise ValueError(f"The training data for {self.name} has no entities.")
        width = self.initialize_encoder([e.predicted for e in islice(get_examples(), 4)])
        self.build({"labels": list(labels), "width": width})

    @property
    def label_data(self) -> tuple[str, ...]:
        return self.labels

    def gold(self, example: Example) -> Gold:
        reference = example.reference
        starts, ends = token_bounds(reference)
        missing = reference.to_array("ENT_IOB") == 0
        return Gold(
            [(ent.start_char, ent.end_char, ent.label_) for ent in reference.ents],
            UNKNOWN_LABELS.read(reference),
            list(zip(starts[missing].tolist(), ends[missing].tolist(), strict=True)),
        )

    def set_annotations(self, docs: Iterable[Doc], found: list[list[LabelledSpan]]) -> None:
        normal_form = builtin_finder().normal_form
        for doc, spans in zip(docs, found, strict=True):
            known = analysis(doc)
            chars, index = known.reading.chars, known.reading.index
            proposals = [
                (start, end, label, normal_form(chars[index(start) : index(end)], label))
                for start, end, label in (_mended(known.folded, *span) for span in spans)
            ]
            propose(doc, model=proposals)

    def score(self, examples: Iterable[Example], **settings: Any) -> dict[str, Any]:
        """Exact matches by character offsets, so that no tokenizer can hide a miss."""
        by_label: defaultdict[str, PRFScore] = defaultdict(PRFScore)
        for example in examples:
            gold = self.gold(example)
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


def _mended(folded: str, start: int, end: int, label: str) -> LabelledSpan:
    """Move an edge that cuts a word or a pair of brackets: 赭(石 becomes 赭(石)."""
    if start and folded.startswith(_KINDS_WITHOUT, start - 1):
        start -= 1
    elif start and end - start > 2 and folded.startswith(_CUES, start - 1):
        start += 1
    if end - start > 2 and folded.startswith(_CUES, end - 1):
        end -= 1
    unclosed = folded.count("(", start, end) - folded.count(")", start, end)
    if unclosed > 0 and folded[end : end + 1] == ")":
        end += 1
    elif unclosed < 0 and folded[start - 1 : start] == "(":
        start -= 1
    return start, end, label

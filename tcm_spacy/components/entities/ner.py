"""`tcm_ner`: entities by character encoder, BiLSTM and CRF."""

import unicodedata
from collections.abc import Callable, Iterable
from itertools import islice
from typing import Any

import torch
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from thinc.api import Model, Optimizer, xp2torch
from torch import Tensor

from tcm_spacy.components.entities.merging import propose
from tcm_spacy.components.entities.scoring import gold_entities
from tcm_spacy.core.analyses import analysis
from tcm_spacy.core.nn.batching import padded_rows
from tcm_spacy.core.nn.tagging import score_drift
from tcm_spacy.core.tagger import Gold, LabelledSpan, SpanTagger, training_batches
from tcm_spacy.text.terms import builtin_finder

# These name a kind of finding. Left outside its span, 无 would deny it.
_KINDS_WITHOUT = ("无痛性", "无菌性", "无症状性", "无排卵性")
# The model takes half of these for a word of TCM, which would hide the cue: 感染风|险.
_CUES = ("警惕", "风险")


class EntityRecognizer(SpanTagger):
    """Tags each character, and proposes the spans that it finds for `doc.ents`."""

    # `nlp.resume_training()` puts a copy of the model here, for `rehearse` to keep close to.
    _rehearsal_model: Model | None = None

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        labels: list[str] | None = None,
    ) -> None:
        """Make a new network for `labels`, or else for the labels that the examples have."""
        if not labels:
            spans = (span for example in get_examples() for span in self.gold(example).spans)
            labels = sorted({name for *_, label in spans for name in label.split("|")})
        if not labels:
            raise ValueError(f"The training data for {self.name} has no entities.")
        width = self.initialize_encoder([e.predicted for e in islice(get_examples(), 4)])
        self.build({"labels": list(labels), "width": width})

    def add_label(self, label: str) -> int:
        """Let a trained recogniser learn one more label, and keep all that it knows.

        Returns 1 if the label is new and 0 if it is not, as spaCy's components do.
        """
        if not isinstance(label, str) or not label or "|" in label:
            raise ValueError(f"A label is a non-empty string without |, and {label!r} is not.")
        if label in self.labels:
            return 0
        self.network.add_label()
        self.cfg = {**self.cfg, "labels": [*self.labels, label]}
        return 1

    def rehearse(
        self,
        examples: Iterable[Example],
        *,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
        **config: Any,
    ) -> dict[str, float]:
        """Learn to score unlabelled texts as the model did at `nlp.resume_training()`.

        Between ordinary updates, this keeps new labels from pushing out the old ones.
        """
        if self._rehearsal_model is None:
            raise ValueError("Call nlp.resume_training() before rehearsing.")
        return self._learn(self._drift, examples, 0.0, sgd, losses)

    def _drift(self, examples: list[Example]) -> Tensor:
        """How far the tag scores have moved from the old model's, for each character."""
        old: Any = self._rehearsal_model
        docs = [example.predicted for example in examples]
        self.network.dropout.eval()  # its noise would count as drift
        rows, sizes = self.encode(docs)
        old_rows = xp2torch(old.ops.xp.concatenate(old.layers[0].predict(docs)))
        total = rows.new_zeros(())
        for starts, lengths in training_batches(sizes, rows.device):
            scores = self.network(padded_rows(rows, starts, lengths), lengths)
            with torch.no_grad():
                wanted = old.shims[0].network(padded_rows(old_rows, starts, lengths), lengths)
            total = total + score_drift(scores, wanted, lengths)
        return total / max(len(rows), 1)

    @property
    def label_data(self) -> tuple[str, ...]:
        return self.labels

    def gold(self, example: Example) -> Gold:
        return gold_entities(example)

    def set_annotations(self, docs: Iterable[Doc], found: list[list[LabelledSpan]]) -> None:
        normal_form = builtin_finder().normal_form
        source = "model" if self.name == "tcm_ner" else f"model:{self.name}"
        for doc, spans in zip(docs, found, strict=True):
            known = analysis(doc)
            chars, index = known.reading.chars, known.reading.index
            proposals = [
                (start, end, label, normal_form(chars[index(start) : index(end)], label))
                for start, end, label in (_mended(known.folded, *span) for span in spans)
            ]
            propose(doc, **{source: proposals})


def _mended(folded: str, start: int, end: int, label: str) -> LabelledSpan:
    """Move an edge that cuts a word or a pair of brackets: 赭(石 becomes 赭(石)."""
    if end - start > 1 and unicodedata.category(folded[start]) == "So":  # such as a tick box
        start += 1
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

"""`tcm_quantities`: numbers and units by grammar, and what they may measure by RPA-GRU."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
import torch
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.vocab import Vocab
from thinc.api import Model
from torch import Tensor

from tcm_spacy.components.quantities.candidates import (
    KEPT_STARTS,
    MENTIONS,
    found_so_far,
    mentions_in,
    quantities_in,
    unnamed_in,
)
from tcm_spacy.components.quantities.doubts import label_for, stretches_around, with_tagged_names
from tcm_spacy.components.quantities.links import Link
from tcm_spacy.components.quantities.names import NAME_FILES
from tcm_spacy.components.quantities.networks.characters import N_FEATURES, character_ids
from tcm_spacy.components.quantities.networks.scoring import precision_recall_f
from tcm_spacy.components.quantities.networks.vectors import Vectors, copy_vectors
from tcm_spacy.components.quantities.quantity import Mention
from tcm_spacy.components.quantities.results import GOLD_QUANTITIES, MEASUREMENTS, UNANNOTATED
from tcm_spacy.components.quantities.rows import measurement_rows
from tcm_spacy.core.analyses import analysis
from tcm_spacy.core.encoders.char_embed import char_and_bigram_ids
from tcm_spacy.core.tagger import Gold, LabelledSpan, SpanTagger


class QuantityTagger(SpanTagger):
    word_list_files = NAME_FILES
    window = 128
    margin = 24

    def __init__(self, vocab: Vocab, model: Model, name: str, *, use_rules: bool = True) -> None:
        super().__init__(vocab, model, name)
        self.use_rules = use_rules

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        vectors: Vectors | None = None,
    ) -> None:
        self.build({"labels": ["ENTITY", "NUM", "UNIT"]})
        if vectors:
            texts = [list(analysis(e.predicted).reading.chars) for e in get_examples()]
            table = self.network.embed.tables[0]
            copy_vectors(
                table, vectors, texts, lambda char: int(char_and_bigram_ids(char, 1)[0][0])
            )

    def gold(self, example: Example) -> Gold:
        spans = set()
        for row in GOLD_QUANTITIES.read(example.reference):
            start, end = row.span
            # A unit inside a compound (一两二钱), or shared by a series, is not tagged.
            if row.unit and start < row.unit[0] and row.unit[1] == end:
                spans |= {(start, row.unit[0], "NUM"), (*row.unit, "UNIT")}
            else:
                spans.add((start, end, "NUM"))
            spans |= {(*entity, "ENTITY") for entity in row.entities}
        return Gold(sorted(spans), unannotated=UNANNOTATED.read(example.reference))

    def regions(self, doc: Doc) -> Iterable[tuple[int, int]]:
        known = analysis(doc)
        if self.use_rules and not self.network.training:
            return stretches_around(known.reading.chars, unnamed_in(known))
        return super().regions(doc)

    def inputs(self, docs: Sequence[Doc]) -> tuple[Tensor, list[int]]:
        sizes = [len(analysis(doc).reading.chars) for doc in docs]
        rows = np.zeros((sum(sizes), N_FEATURES), dtype=np.int32)
        bigram_rows = len(self.network.embed.tables[1])
        dropout = self.model.attrs["name_dropout"] if self.network.training else 0.0
        offset = 0
        for doc, size in zip(docs, sizes, strict=True):
            known = analysis(doc)
            starts = [quantity.start for quantity in quantities_in(known)]
            for start, end in self.regions(doc) if size else ():
                inside = quantities_in(known)[bisect_left(starts, start) : bisect_left(starts, end)]
                numbers = [(q.start - start, q.end - start) for q in inside]
                chars = known.reading.chars[start:end]
                rows[offset + start : offset + end] = character_ids(
                    chars, numbers, bigram_rows, dropout, self.word_lists
                )
            offset += size
        return torch.from_numpy(rows).to(self.device), sizes

    def set_annotations(self, docs: Iterable[Doc], found: list[list[LabelledSpan]]) -> None:
        for doc, spans in zip(docs, found, strict=True):
            known = analysis(doc)
            index = known.reading.index
            spans = [(index(start), index(end), label) for start, end, label in spans]
            names = [(start, end) for start, end, label in spans if label == "ENTITY"]
            if not self.use_rules:
                _keep_tagged_only(doc, spans)
            elif names:
                chars, doubts = known.reading.chars, unnamed_in(known)
                MENTIONS.write(doc, with_tagged_names(chars, doubts, mentions_in(known), names))
            quantities = quantities_in(known) if self.use_rules else found_so_far(doc)[0]
            unlinked = [Link()] * len(quantities)
            MEASUREMENTS.write(
                doc, measurement_rows(known.text, known.reading, quantities, unlinked)
            )

    def score(self, examples: Iterable[Example], **settings: Any) -> dict[str, Any]:
        """The tagger on its own: exact spans of entities, numbers and units."""
        examples = list(examples)
        alone = QuantityTagger(self.vocab, self.model, self.name, use_rules=False)
        alone.cfg, alone.word_lists = self.cfg, self.word_lists
        found = alone.predict(example.predicted for example in examples)
        gold = (Counter(self.gold(example).spans) for example in examples)
        return precision_recall_f("quantity_spans", zip(gold, map(Counter, found), strict=True))


def _keep_tagged_only(doc: Doc, spans: list[LabelledSpan]) -> None:
    """The tagger decides which measures and names there are. The grammar only reads values."""
    in_numbers = {at for start, end, label in spans if label == "NUM" for at in range(start, end)}
    kept = [
        quantity
        for quantity in quantities_in(analysis(doc))
        if quantity.kind != "measure"
        or in_numbers.intersection(range(quantity.start, quantity.end))
    ]
    measures = [quantity for quantity in kept if quantity.kind == "measure"]
    starts = [quantity.start for quantity in measures]
    names = [
        Mention(start, end, label_for(measures[min(bisect_left(starts, end), len(starts) - 1)]))
        for start, end, label in spans
        if label == "ENTITY" and measures
    ]
    KEPT_STARTS.write(doc, [quantity.start for quantity in kept])
    MENTIONS.write(doc, names)

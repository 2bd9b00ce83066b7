"""`tcm_quantities`: numbers and units by grammar, and their names and kinds by RPA-GRU."""

import re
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

from tcm_spacy.components.quantities.candidates import TAGS, quantities_in, with_kinds
from tcm_spacy.components.quantities.names import NAME_FILES, find_names
from tcm_spacy.components.quantities.networks.characters import N_FEATURES, character_ids
from tcm_spacy.components.quantities.networks.scoring import gold_of, precision_recall_f
from tcm_spacy.components.quantities.networks.vectors import Vectors, copy_vectors
from tcm_spacy.components.quantities.results import GOLD_NAMES, MEASUREMENTS, UNANNOTATED
from tcm_spacy.components.quantities.rows import unlinked_rows
from tcm_spacy.components.quantities.stretches import stretches_in
from tcm_spacy.core.analyses import analysis
from tcm_spacy.core.encoders.char_embed import char_and_bigram_ids
from tcm_spacy.core.tagger import Gold, LabelledSpan, SpanTagger

# The tagger's label for a quantity of each kind.
_LABELS = {"measure": "NUM"} | {k: k.upper() for k in ("change", "target", "pack", "reference")}
_KINDS = {label: kind for kind, label in _LABELS.items()}
_LAST_CLAUSE = re.compile("[^,、。;]{0,16}$")


class QuantityTagger(SpanTagger):
    """Tags names, and gives each number its kind. `make_quantities` explains the settings."""

    word_list_files = NAME_FILES
    window = 160
    margin = 32
    cuts_at_pauses = False  # its regions are short already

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
        """Make a new network. `vectors` learns its first character vectors from the examples."""
        self.build({"labels": ["ENTITY", *_LABELS.values()]})
        if vectors:
            texts = [list(analysis(e.predicted).reading.chars) for e in get_examples()]
            table = self.network.embed.tables[0]
            copy_vectors(
                table, vectors, texts, lambda char: int(char_and_bigram_ids(char, 1)[0][0])
            )

    def gold(self, example: Example) -> Gold:
        known, labelled = analysis(example.predicted), gold_of(example)
        chars, span = known.reading.chars, known.reading.span
        spans = {(start, end, "ENTITY") for start, end in GOLD_NAMES.read(example.reference)}
        unannotated = list(UNANNOTATED.read(example.reference))
        for quantity in quantities_in(known):
            if row := labelled.get(quantity.start):
                label = _LABELS[row.kind] if _LABELS[row.kind] in self.labels else "NUM"
                spans.add((*span(quantity.start, quantity.end), label))
                spans |= {(start, end, "ENTITY") for start, end in row.entities}
            elif quantity.kind == "qualitative":  # labels need not cover these
                clause = _LAST_CLAUSE.search(chars, max(0, quantity.start - 16), quantity.start)
                unannotated.append(span(clause.start() if clause else quantity.start, quantity.end))
        # Labels mark what is measured, so a drug without a dose may or may not be tagged.
        taken = {at for start, end, _ in spans for at in range(start, end)}
        unannotated += [span(a, b) for a, b, label in find_names(chars) if label == "DRUG"]
        free = [(a, b) for a, b in unannotated if taken.isdisjoint(range(a, b))]
        return Gold(_flat(spans), unannotated=free)

    def regions(self, doc: Doc) -> Iterable[tuple[int, int]]:
        known = analysis(doc)
        if self.use_rules and not self.network.training:
            return stretches_in(known)
        return super().regions(doc) if self.network.training or quantities_in(known) else ()

    def inputs(self, docs: Sequence[Doc]) -> tuple[Tensor, list[int]]:
        sizes = [len(analysis(doc).reading.chars) for doc in docs]
        stretches, places = [], []
        offset = 0
        for doc, size in zip(docs, sizes, strict=True):
            known = analysis(doc)
            numbers = [(q.start, q.end) for q in quantities_in(known) if not q.is_time]
            for start, end in self.regions(doc) if size else ():
                inside = numbers[bisect_left(numbers, (start,)) : bisect_left(numbers, (end,))]
                shifted = [(a - start, b - start) for a, b in inside]
                stretches.append((known.reading.chars[start:end], shifted))
                places.append(np.arange(offset + start, offset + end))
            offset += size
        rows = np.zeros((offset, N_FEATURES), dtype=np.int64)
        if stretches:
            bigram_rows = len(self.network.embed.tables[1])
            dropout = self.model.attrs["name_dropout"] if self.network.training else 0.0
            ids = character_ids(stretches, bigram_rows, dropout, self.word_lists)
            rows[np.concatenate(places)] = ids
        return torch.from_numpy(rows).to(self.device), sizes

    def set_annotations(self, docs: Iterable[Doc], found: list[list[LabelledSpan]]) -> None:
        for doc, spans in zip(docs, found, strict=True):
            known = analysis(doc)
            index, quantities = known.reading.index, quantities_in(known)
            spans = [(index(start), index(end), label) for start, end, label in spans]
            kind_at = {
                at: _KINDS[label]
                for start, end, label in spans
                if label in _KINDS
                for at in range(start, end)
            }
            middles = ((q.start, (q.start + q.end - 1) // 2) for q in quantities if kind_at)
            kinds = [(start, kind_at[middle]) for start, middle in middles if middle in kind_at]
            names = [(start, end) for start, end, label in spans if label == "ENTITY"]
            if names:
                firm = {
                    at for q in quantities if not q.needs_entity for at in range(q.start, q.end)
                }
                names = [name for name in names if firm.isdisjoint(range(*name))]
            if quantities:
                TAGS.write_plain(doc, (names, kinds, self.use_rules))
                quantities = with_kinds(quantities, dict(kinds))
            MEASUREMENTS.write_plain(doc, unlinked_rows(known, quantities))

    def score(self, examples: Iterable[Example], **settings: Any) -> dict[str, Any]:
        """Score the tagger alone, by exact spans of names, and of numbers with their kinds."""
        examples = list(examples)
        alone = QuantityTagger(self.vocab, self.model, self.name, use_rules=False)
        alone.cfg, alone.word_lists = self.cfg, self.word_lists
        pairs = []
        for example, spans in zip(
            examples, alone.predict(e.predicted for e in examples), strict=True
        ):
            gold = self.gold(example)
            judged = [
                s for s in spans if not any(s[0] < b and a < s[1] for a, b in gold.unannotated)
            ]
            pairs.append((Counter(gold.spans), Counter(judged)))
        return precision_recall_f("quantity_spans", pairs)


def _flat(spans: set[LabelledSpan]) -> list[LabelledSpan]:
    """The spans in order, less any that overlaps an earlier one."""
    kept: list[LabelledSpan] = []
    for span in sorted(spans):
        if not kept or kept[-1][1] <= span[0]:
            kept.append(span)
    return kept

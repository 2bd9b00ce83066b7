"""`tcm_syndrome`: syndrome elements and the words that show them, by sparse label attention."""

import itertools
import random
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import torch
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import load_model
from spacy.vocab import Vocab
from thinc.api import Model
from torch import Tensor

from tcm_spacy.components.syndrome.attention import ATTENTION, Attention
from tcm_spacy.components.syndrome.elements import ElementTable
from tcm_spacy.components.syndrome.embedding import copy_weights, embed_words, load_vectors
from tcm_spacy.components.syndrome.findings import FINDING_FILES, Clause, Word, examination_clauses
from tcm_spacy.components.syndrome.model import focal_loss
from tcm_spacy.components.syndrome.results import SYNDROME_ELEMENTS
from tcm_spacy.components.syndrome.scoring import element_scores
from tcm_spacy.core.analyses import analysis
from tcm_spacy.core.nn.batching import length_buckets, padded_rows, windows
from tcm_spacy.core.pipes import TorchPipe

_BATCH_WORDS = 768
_WINDOW, _MARGIN = 1024, 32  # words

# Training reads each Doc once, however many epochs it takes.
_training_clauses: WeakKeyDictionary[Doc, list[list[str]]] = WeakKeyDictionary()


class SyndromeClassifier(TorchPipe):
    """Gold labels are the reference's `cats`; an element that is not there is unknown."""

    word_list_files = FINDING_FILES

    def __init__(
        self,
        vocab: Vocab,
        model: Model,
        name: str,
        *,
        threshold: float,
        gamma: float,
        alpha: float,
        clause_dropout: float,
        shuffle: float,
    ) -> None:
        super().__init__(vocab, model, name)
        self.threshold = threshold
        self.gamma, self.alpha = gamma, alpha
        self.clause_dropout, self.shuffle = clause_dropout, shuffle

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        vectors: str | None = None,
        base: str | None = None,
        elements: str | None = None,
        min_count: int = 1,
    ) -> None:
        """Start from a Word2Vec file of `vectors`, or from the component in a `base` pipeline.

        `elements` is a file of a user's additions to the element table.
        """
        kinds = ElementTable.load(elements).kinds
        counts: Counter[str] = Counter()
        known: Counter[str] = Counter()
        for example in get_examples():
            counts.update(name for name, value in example.reference.cats.items() if value >= 0.5)
            known.update(example.reference.cats.keys())
        if strangers := sorted(set(counts) - set(kinds)):
            raise ValueError(
                f"The labels {strangers} are not in the element table. Put them in a file of "
                f"your own, and name it in initialize.components.{self.name}.elements."
            )
        labels = [name for name in kinds if counts[name] >= min_count]
        if not labels:
            raise ValueError(f"No element is in {min_count} or more records of the training data.")
        cfg: dict[str, Any] = {"labels": labels, "kinds": {name: kinds[name] for name in labels}}
        if self.model.layers:
            cfg["width"] = self.initialize_encoder([Doc(self.vocab, words=["咳嗽"])])
        self.build(cfg)
        self.network.start_from([counts[name] / (known[name] + 1) for name in labels])
        if base:
            trained: Any = load_model(base, enable="tcm_syndrome").get_pipe("tcm_syndrome")
            copy_weights(self.network, labels, trained.network, trained.labels)
        elif vectors:
            load_vectors(self.network, vectors)

    def _vectors(self, records: Sequence[Sequence[str]]) -> Tensor:
        """[word, width] for the words of all records in a row."""
        forms = list(itertools.chain.from_iterable(records))
        if not self.model.layers:
            return embed_words(self.network, forms)
        # The encoder gets the words that are read and no others, or it would see the diagnosis.
        forms = ["".join(form.split()) for form in forms]
        vocab = Vocab()
        docs = [Doc(vocab, ["".join("".join(r).split())], [False]) for r in records]
        lengths = torch.tensor(list(map(len, forms)), device=self.device)
        return torch.segment_reduce(self.encode(docs)[0], "mean", lengths=lengths)

    def _states(
        self, records: Sequence[Sequence[str]]
    ) -> Iterable[tuple[list[int], Tensor, Tensor]]:
        """Indices of records of like length, their states [record, word, width] and lengths."""
        vectors = self._vectors(records)
        lengths = torch.tensor(list(map(len, records)), device=self.device)
        starts = lengths.cumsum(0) - lengths
        for batch in length_buckets(lengths.tolist(), _BATCH_WORDS):
            padded = padded_rows(vectors, starts[batch], lengths[batch])
            yield batch, self.network.states(padded, lengths[batch]), lengths[batch]

    def loss(self, examples: list[Example]) -> Tensor:
        varied = [(self._varied(e.predicted), e.reference.cats) for e in examples]
        varied = [(forms, cats) for forms, cats in varied if forms]
        total = torch.zeros((), device=self.device)
        if not varied:
            return total
        labels = self.labels
        gold = np.array([[cats.get(name, np.nan) for name in labels] for _, cats in varied], "f")
        targets = torch.from_numpy(gold).to(self.device)
        for batch, states, lengths in self._states([forms for forms, _ in varied]):
            pooled, _ = self.network.attend(states, lengths)
            logits = self.network.logits(pooled, states.sum(1), lengths)
            total = total + focal_loss(logits, targets[batch], gamma=self.gamma, alpha=self.alpha)
        return total / len(varied)

    def _varied(self, doc: Doc) -> list[str]:
        """The record's words with some clauses left out, and perhaps in another order."""
        clauses = _training_clauses.get(doc)
        if clauses is None:
            read = examination_clauses(analysis(doc), self.word_lists)
            clauses = _training_clauses[doc] = [[word.form for word in c] for c in read]
        kept = [c for c in clauses if random.random() >= self.clause_dropout] or list(clauses)
        if random.random() < self.shuffle:
            random.shuffle(kept)
        return list(itertools.chain.from_iterable(kept))

    def predict(self, docs: Iterable[Doc]) -> list[Attention | None]:
        return self.attend([examination_clauses(analysis(doc), self.word_lists) for doc in docs])

    @torch.inference_mode()
    def attend(self, records: Sequence[Sequence[Clause]]) -> list[Attention | None]:
        """Every element's score and weights for each record; None for one without words."""
        network = self.network
        words = [list(itertools.chain.from_iterable(clauses)) for clauses in records]
        found = [self._attend_long(w) if len(w) > _WINDOW else None for w in words]
        short = [at for at, w in enumerate(words) if 0 < len(w) <= _WINDOW]
        forms = [[word.form for word in words[at]] for at in short]
        for batch, states, lengths in self._states(forms) if forms else ():
            pooled, weights = network.attend(states, lengths)
            logits = network.logits(pooled, states.sum(1), lengths)
            arrays = zip(batch, logits.sigmoid().cpu().numpy(), weights.cpu().numpy(), strict=True)
            for at, scores, rows in arrays:
                own = words[short[at]]
                found[short[at]] = Attention(
                    self.cfg["kinds"], frozenset(forms[at]), own, scores, rows[:, : len(own)]
                )
        return found

    def _attend_long(self, words: list[Word]) -> Attention:
        """A window at a time, keeping the words that any label attends to.

        More words only raise entmax's cut-off, so a word at zero would have stayed there.
        """
        kept: list[Word] = []
        states = torch.empty(0, self.network.width, device=self.device)
        total = states.sum(0)
        for start, end, own_start, own_end in windows(0, len(words), _WINDOW, _MARGIN):
            [(_, fresh, _)] = self._states([[word.form for word in words[start:end]]])
            own = fresh[0, own_start - start : own_end - start]
            states, total = torch.cat([states, own]), total + own.sum(0)
            kept += words[own_start:own_end]
            length = torch.tensor([len(kept)], device=self.device)
            pooled, weights = self.network.attend(states[None], length)
            attended = weights[0].any(0)
            states, kept = states[attended], list(itertools.compress(kept, attended.tolist()))
        logits = self.network.logits(pooled, total[None], length.new_tensor([len(words)]))
        scores, rows = logits[0].sigmoid().cpu().numpy(), weights[0, :, attended].cpu().numpy()
        return Attention(self.cfg["kinds"], frozenset(w.form for w in words), kept, scores, rows)

    def set_annotations(self, docs: Iterable[Doc], found: list[Attention | None]) -> None:
        for doc, attention in zip(docs, found, strict=True):
            elements = []
            if attention is not None:
                ATTENTION[doc] = attention
                elements = attention.elements(analysis(doc).text, attention.scores, self.threshold)
            SYNDROME_ELEMENTS.write(doc, elements)

    def score(self, examples: Iterable[Example], **settings: Any) -> dict[str, Any]:
        return element_scores(
            (e.reference.cats, [element.name for element in SYNDROME_ELEMENTS.read(e.predicted)])
            for e in examples
        )

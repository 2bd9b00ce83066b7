"""The trainable half of `tcm_intent`: it turns queries into vectors, and learns from examples."""

from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate
from pathlib import Path
from typing import Any

import torch
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.vocab import Vocab
from thinc.api import Model, Optimizer
from torch import Tensor
from torch.nn import functional as F

from tcm_spacy.components.intent import losses
from tcm_spacy.components.intent.model import Vectors
from tcm_spacy.components.intent.question import QUERY_CHARS, find_candidate, plain
from tcm_spacy.components.intent.results import GOLD_INTENTS, PARAPHRASE
from tcm_spacy.core.analyses import analysis, remember
from tcm_spacy.core.nn.batching import length_buckets, padded_rows
from tcm_spacy.core.pipes import TorchPipe
from tcm_spacy.text.analysis import Analysis
from tcm_spacy.text.word_lists import TERM_FILES

_BATCH_CHARS = 4096


def gold_intents(example: Example) -> dict[str, float]:
    """The true intents of an example, from our own reader or else from the reference's `cats`."""
    reference = example.reference
    return GOLD_INTENTS.read(reference) if GOLD_INTENTS.is_set(reference) else reference.cats


def training_query(text: str) -> str:
    """The part of a labelled text that the network learns from, even if it asks nothing."""
    candidate = find_candidate(text)
    return candidate.query if candidate else plain(text)[-QUERY_CHARS:]


class QueryEmbedder(TorchPipe):
    """The base of `IntentMatcher`. `make_intent` explains the arguments."""

    word_list_files = TERM_FILES

    def __init__(
        self, vocab: Vocab, model: Model, name: str, *, stage: int, consistency: float
    ) -> None:
        if stage not in (1, 2):
            raise ValueError(f"stage is 1 (query pairs) or 2 (query and name), not {stage}.")
        super().__init__(vocab, model, name)
        self.stage, self.consistency = stage, consistency

    @property
    def trained_labels(self) -> tuple[str, ...]:
        return tuple(self.cfg.get("labels", ()))

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        start_from: str | None = None,
    ) -> None:
        """Make a new network, or load the one in `start_from`, such as stage 1's for stage 2."""
        labels = sorted({label for example in get_examples() for label in gold_intents(example)})
        if len(labels) < 2:
            raise ValueError(
                f"{self.name} needs two intents or more, and the training data has {labels}."
            )
        if not all(map(plain, labels)):
            raise ValueError("An intent in the training data has a blank name.")
        if start_from:
            self.from_disk(Path(start_from, self.name))
            self.check_labels(labels)
        else:
            width = self.initialize_encoder([self._doc(plain(label)) for label in labels])
            self.build({"labels": labels, "width": width})

    def build(self, cfg: dict[str, Any]) -> None:
        super().build(cfg)
        self.weights_changed()

    def finish_update(self, sgd: Optimizer) -> None:
        super().finish_update(sgd)
        self.weights_changed()

    def weights_changed(self) -> None:
        """Mark whatever was computed from the old weights as out of date."""
        # The mark is on the network, which a copy of this component in another pipeline shares.
        self.network.weights_version = object()

    def check_labels(self, labels: Iterable[str]) -> None:
        if unknown := sorted(set(labels) - set(self.trained_labels)):
            raise ValueError(
                f"Unknown intent labels {unknown}: {self.name} was set up with "
                f"{list(self.trained_labels)}. Train it anew, or use add_intent."
            )

    def _doc(self, query: str) -> Doc:
        # Encoders read the analysis. A token would put the query in the vocabulary.
        doc = Doc(self.vocab)
        remember(doc, Analysis(query))
        return doc

    def _vectors(self, queries: Sequence[str], wording: bool = True) -> Vectors:
        rows, lengths = self.encode([self._doc(query) for query in queries])
        starts, sizes = torch.tensor([[0, *accumulate(lengths[:-1])], lengths], device=self.device)
        return self.network(padded_rows(rows, starts, sizes), sizes, wording=wording)

    @torch.inference_mode()
    def embed(self, queries: Sequence[str], *, wording: bool = True) -> Vectors:
        """The vectors of folded queries, in their order. `wording` is for added intents."""
        batches = list(length_buckets([len(query) for query in queries], _BATCH_CHARS))
        if len(batches) == 1:
            return self._vectors(queries, wording)
        parts = [self._vectors([queries[index] for index in batch], wording) for batch in batches]
        order = torch.tensor([index for batch in batches for index in batch]).argsort()
        return Vectors(*(torch.cat(part)[order] for part in zip(*parts, strict=True)))

    def loss(self, examples: list[Example]) -> Tensor:
        queries: list[str] = []
        golds, paraphrases = [], {}
        for example in examples:
            cats, query = gold_intents(example), training_query(analysis(example.predicted).text)
            self.check_labels(cats)
            if query and (total := sum(cats.values())):
                if PARAPHRASE.is_set(example.reference):
                    paraphrases[len(queries)] = PARAPHRASE.read(example.reference)
                queries.append(query)
                golds.append([cats.get(label, 0) / total for label in self.trained_labels])
        if not queries:
            return torch.zeros(())
        passes = 2 if self.consistency and self.stage == 2 else 1
        groups = [queries * passes, [*paraphrases.values()], [*map(plain, self.trained_labels)]]
        targets = torch.tensor(golds * passes, device=self.device)
        vectors = self._vectors([text for group in groups for text in group])
        sizes = [len(group) for group in groups]
        asked, _, names = vectors.intent.split(sizes)
        if self.stage == 1:
            loss = losses.query_pair_loss(F.normalize(asked), targets)
        else:
            logits = self.network.logits(asked, names)
            loss = F.cross_entropy(logits, targets)
            if passes == 2:
                loss = loss + self.consistency * losses.disagreement(*logits.chunk(2))
        if paraphrases:
            wordings, reworded, _ = vectors.wording.split(sizes)
            loss = loss + losses.paraphrase_loss(wordings[list(paraphrases)], reworded)
        return loss

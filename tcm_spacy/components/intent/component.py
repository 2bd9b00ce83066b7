"""`tcm_intent`: the intent of a medical query, by the nearest intent name or example."""

from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import safetensors.numpy
import torch
from numpy.typing import NDArray
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.vocab import Vocab
from thinc.api import Model, Optimizer
from torch import Tensor
from torch.nn import functional as F

from tcm_spacy.components.intent import losses
from tcm_spacy.components.intent.examples import (
    DEFAULT_WEIGHTS,
    AddedIntents,
    evidence,
    joined,
    with_added,
)
from tcm_spacy.components.intent.gate import is_query
from tcm_spacy.components.intent.keywords import keyword_vectors
from tcm_spacy.components.intent.linear import LinearSettings, lead, linear_scores
from tcm_spacy.components.intent.model import Vectors
from tcm_spacy.components.intent.question import QUERY_CHARS, Candidate, find_candidate, plain
from tcm_spacy.components.intent.results import (
    GOLD_INTENTS,
    INTENT,
    PARAPHRASE,
    Alternative,
    Intent,
)
from tcm_spacy.core.analyses import analysis, remember
from tcm_spacy.core.nn.batching import length_buckets, padded_rows
from tcm_spacy.core.pipes import TorchPipe, not_trained
from tcm_spacy.text.analysis import Analysis
from tcm_spacy.text.word_lists import TERM_FILES

_BATCH_CHARS = 4096
_TABLES_FILE = "tables.safetensors"


def _gold(example: Example) -> dict[str, float]:
    """The true intents of an example, from our own reader or else from the reference's `cats`."""
    reference = example.reference
    return GOLD_INTENTS.read(reference) if GOLD_INTENTS.is_set(reference) else reference.cats


class _Known(NamedTuple):
    """The vectors of the trained intents' names, and of the added intents."""

    weights_version: object
    names: Tensor
    added: AddedIntents | None


class IntentMatcher(TorchPipe):
    """Finds a query's intent and writes `doc._.intent`. It never writes `doc.cats`."""

    word_list_files = TERM_FILES

    def __init__(
        self,
        vocab: Vocab,
        model: Model,
        name: str,
        *,
        stage: int,
        consistency: float,
        alternatives: int,
    ) -> None:
        if stage not in (1, 2):
            raise ValueError(f"stage is 1 (query pairs) or 2 (query and name), not {stage}.")
        if alternatives < 0:
            raise ValueError(f"alternatives cannot be negative, and is {alternatives}.")
        super().__init__(vocab, model, name)
        self.stage, self.consistency, self.alternatives = stage, consistency, alternatives
        # Fitted after training: "gate" tells queries from statements, "linear" scores intents by
        # n-grams, "rarity" weighs keywords, and "usual_values" at "usual_columns" are the centres
        # of clusters of training queries.
        self.tables: dict[str, NDArray[Any]] = {}
        self._known: _Known | None = None

    @property
    def trained_labels(self) -> tuple[str, ...]:
        return tuple(self.cfg.get("labels", ()))

    @property
    def added(self) -> dict[str, list[str]]:
        """The folded examples of each intent added since training."""
        return self.cfg.get("added", {})

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys([*self.trained_labels, *self.added]))

    def set_added(self, added: dict[str, list[str]]) -> None:
        self.cfg = {**self.cfg, "added": added}
        self._known = None

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        start_from: str | None = None,
    ) -> None:
        """Make a new network, or load the one in `start_from`, such as stage 1's for stage 2."""
        labels = sorted({label for example in get_examples() for label in _gold(example)})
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
        self.tables = {}
        self._weights_changed()

    def finish_update(self, sgd: Optimizer) -> None:
        super().finish_update(sgd)
        # The linear path was fitted to agree with the old weights, and with their intents.
        self.tables = {name: table for name, table in self.tables.items() if name != "linear"}
        self._weights_changed()

    def _weights_changed(self) -> None:
        # On the network, which a copy of this component in another pipeline shares.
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

    def comparable(self, queries: Sequence[str], vectors: Vectors | None = None) -> Tensor:
        """The unit vectors by which folded queries are compared with an added intent."""
        rarity = self.tables.get("rarity")
        keywords = torch.from_numpy(keyword_vectors(queries, rarity, self.word_lists))
        return joined(vectors or self.embed(queries), keywords.to(self.device))

    def describe(self, intents: Iterable[tuple[str, Sequence[str]]]) -> AddedIntents:
        """Compute the vectors of added intents, each given as its name and its folded examples.

        A Chinese name counts as one more example.
        """
        examples = [
            self.comparable([*queries, named.query] if (named := find_candidate(name)) else queries)
            for name, queries in intents
        ]
        values = self.tables.get("usual_values", np.zeros((1, 1)))
        columns = self.tables.get("usual_columns", values)
        usual = np.zeros((len(values), examples[0].shape[1]), dtype=np.float32)
        np.put_along_axis(usual, columns.astype(int), values, axis=1)
        return AddedIntents(examples, F.normalize(torch.from_numpy(usual)).to(self.device))

    def loss(self, examples: list[Example]) -> Tensor:
        queries: list[str] = []
        golds, paraphrases = [], {}
        for example in examples:
            cats, text = _gold(example), analysis(example.predicted).text
            self.check_labels(cats)
            candidate = find_candidate(text)
            query = candidate.query if candidate else plain(text)[-QUERY_CHARS:]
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

    def _known_intents(self) -> _Known:
        version = self.network.weights_version
        if self._known is None or self._known.weights_version is not version:
            self._known = _Known(
                version,
                self.embed([plain(label) for label in self.trained_labels]).intent,
                self.describe(self.added.items()) if self.added else None,
            )
        return self._known

    @property
    def _linear_settings(self) -> LinearSettings | None:
        return LinearSettings(*self.cfg["linear"]) if "linear" in self.tables else None

    def _linear(self, settings: LinearSettings, queries: Sequence[str]) -> NDArray[np.float64]:
        return np.array([linear_scores(self.tables["linear"], settings.step, q) for q in queries])

    def _quick_probabilities(self, queries: Sequence[str]) -> NDArray[np.float64]:
        """Probabilities [query, label]. The network runs only where the linear model is unsure."""
        settings = self._linear_settings
        # Only the network's vectors can tell whether a query belongs to an added intent.
        if settings is None or self.added:
            return self.probabilities(queries).numpy(force=True).astype(float)
        scores = self._linear(settings, queries)
        shares = np.exp(settings.scale * scores)
        shares /= shares.sum(axis=1, keepdims=True)
        if doubtful := np.flatnonzero(lead(scores) < settings.margin).tolist():
            shares[doubtful] = self.probabilities([queries[i] for i in doubtful]).numpy(force=True)
        return shares

    @torch.inference_mode()
    def probabilities(self, queries: Sequence[str]) -> Tensor:
        """Probabilities [query, label] for folded queries, in the order of `labels`."""
        known, vectors = self._known_intents(), self.embed(queries, wording=bool(self.added))
        logits = self.network.logits(vectors.intent, known.names)
        if settings := self._linear_settings:
            logits = logits + settings.weight * logits.new_tensor(self._linear(settings, queries))
        trained = (logits / self.cfg.get("temperature", 1.0)).softmax(-1)
        if known.added is None:
            return trained
        weights = logits.new_tensor(self.cfg.get("added_weights", DEFAULT_WEIGHTS))
        found = evidence(self.comparable(queries, vectors), known.added)
        shares = with_added(trained, found @ weights)
        # Examples given for a trained intent add to that intent's share.
        labels = self.labels
        columns = [labels.index(label) for label in (*self.trained_labels, *self.added)]
        merged = shares.new_zeros(len(queries), len(labels))
        return merged.index_add(1, torch.tensor(columns, device=self.device), shares)

    def predict(self, docs: Sequence[Doc]) -> list[Intent | None]:
        if not self.cfg:
            raise not_trained(self.name)
        gate = self.tables.get("gate")
        wanted: list[tuple[int, Candidate, bool]] = []
        for index, doc in enumerate(docs):
            if candidate := find_candidate(analysis(doc).clean.text):
                asks = gate is None or is_query(gate, candidate)
                # A user's intent need not be a question, so it may overrule the gate.
                if asks or (self.added and candidate.is_whole_text):
                    wanted.append((index, candidate, asks))
        intents: list[Intent | None] = [None] * len(docs)
        if wanted:
            scores = self._quick_probabilities([candidate.query for _, candidate, _ in wanted])
            labels = self.labels
            best = np.argsort(-scores, axis=1, kind="stable")[:, : self.alternatives + 1]
            shares = np.take_along_axis(scores, best, axis=1)
            rows = zip(wanted, best.tolist(), shares.tolist(), strict=True)
            for (index, candidate, asks), columns, values in rows:
                first, *rest = (
                    Alternative(labels[column], round(value, 4))
                    for column, value in zip(columns, values, strict=True)
                )
                if asks or (first.label in self.added and first.score > 0.5):
                    bounds = analysis(docs[index]).from_clean(candidate.start, candidate.end)
                    intents[index] = Intent(first.label, first.score, *bounds, rest)
        return intents

    def set_annotations(self, docs: Sequence[Doc], intents: Sequence[Intent | None]) -> None:
        for doc, intent in zip(docs, intents, strict=True):
            INTENT.write(doc, intent)

    def score(self, examples: Iterable[Example], **settings: Any) -> dict[str, Any]:
        """Accuracy on the examples that have an intent. A null counts as wrong."""
        right = []
        for example in examples:
            cats = _gold(example)
            if not GOLD_INTENTS.is_set(
                example.reference
            ):  # `cats` may hold other components' labels
                cats = {label: cats[label] for label in self.labels if label in cats}
            if any(cats.values()):
                gold = max(cats, key=cats.__getitem__)
                if gold not in self.labels:
                    self.check_labels([gold])
                intent = INTENT.read(example.predicted)
                right.append(intent is not None and intent.label == gold)
        return {"intent_accuracy": sum(right) / len(right) if right else None}

    def files(self) -> dict[str, bytes]:
        files = super().files()
        if self.tables:
            files[_TABLES_FILE] = safetensors.numpy.save(self.tables)
        return files

    def restore(self, files: dict[str, bytes]) -> None:
        super().restore(files)
        if _TABLES_FILE in files:
            self.tables = safetensors.numpy.load(files[_TABLES_FILE])


def trained_matcher(nlp: Language, component: str = "tcm_intent") -> IntentMatcher:
    pipe = dict(nlp.components).get(component)
    if not isinstance(pipe, IntentMatcher) or not pipe.trained_labels:
        raise ValueError(
            f"This pipeline has no trained intent matcher named {component!r}. Take the default "
            "one with nlp.add_pipe('tcm_intent', source=spacy.load('tcm_spacy'))."
        )
    return pipe

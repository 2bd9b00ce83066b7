"""`tcm_intent`: the intent of a medical query, by the nearest intent name or example."""

from collections.abc import Iterable, Sequence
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

from tcm_spacy.components.intent.early_exit import sure_probabilities
from tcm_spacy.components.intent.embedding import QueryEmbedder, gold_intents
from tcm_spacy.components.intent.examples import (
    DEFAULT_WEIGHTS,
    AddedIntents,
    evidence,
    joined,
    with_added,
)
from tcm_spacy.components.intent.gate import are_queries
from tcm_spacy.components.intent.keywords import keyword_vectors
from tcm_spacy.components.intent.light import LightCapsules
from tcm_spacy.components.intent.model import COSINE_SCALE, Vectors
from tcm_spacy.components.intent.ngrams import Ngrams
from tcm_spacy.components.intent.question import Candidate, find_candidate, plain
from tcm_spacy.components.intent.quick import QuickScorer
from tcm_spacy.components.intent.results import GOLD_INTENTS, INTENT
from tcm_spacy.core.analyses import analysis
from tcm_spacy.core.pipes import not_trained
from tcm_spacy.text.analysis import Analysis

_TABLES_FILE = "tables.safetensors"
PlainIntent = dict[str, Any]  # the fields of an `Intent`


class _Known(NamedTuple):
    """What is computed once for a set of weights, a temperature and the added intents."""

    version: tuple[object, float]
    names: Tensor  # the vectors of the trained intents' names
    added: AddedIntents | None
    quick: QuickScorer | None


class IntentMatcher(QueryEmbedder):
    """Finds a query's intent and writes `doc._.intent`. It never writes `doc.cats`."""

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
        if alternatives < 0:
            raise ValueError(f"alternatives cannot be negative, and is {alternatives}.")
        super().__init__(vocab, model, name, stage=stage, consistency=consistency)
        self.alternatives = alternatives
        # Fitted after training: "gate" tells queries from statements, "early_exit" scores the plain
        # ones, "rarity" weighs keywords, and "usual_values" at "usual_columns" are the centres of
        # clusters of training queries.
        self.tables: dict[str, NDArray[Any]] = {}
        self._known: _Known | None = None

    def build(self, cfg: dict[str, Any]) -> None:
        super().build(cfg)
        self.tables = {}

    def finish_update(self, sgd: Optimizer) -> None:
        super().finish_update(sgd)
        # The early exit was fitted to agree with the old weights, and with their intents.
        self.tables = {name: table for name, table in self.tables.items() if name != "early_exit"}

    @property
    def added(self) -> dict[str, list[str]]:
        """The folded examples of each intent added since training."""
        return self.cfg.get("added", {})

    @property
    def labels(self) -> tuple[str, ...]:
        trained = self.trained_labels
        return (*trained, *[label for label in self.added if label not in trained])

    def set_added(self, added: dict[str, list[str]]) -> None:
        self.cfg = {**self.cfg, "added": added}
        self._known = None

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

    def _known_intents(self) -> _Known:
        temperature = self.cfg.get("temperature", 1.0)
        version = self.network.weights_version, temperature
        if self._known is None or self._known.version != version:
            names = self.embed([plain(label) for label in self.trained_labels]).intent
            added = self.describe(self.added.items()) if self.added else None
            quick = None
            is_light = isinstance(self.network, LightCapsules) and self.encoder.name == "char_embed"
            if is_light and names.is_cpu and not added:
                matrix = (COSINE_SCALE / temperature * names.T).contiguous().numpy()
                quick = QuickScorer(self.encoder, self.network, matrix)
            self._known = _Known(version, names, added, quick)
        return self._known

    @torch.inference_mode()
    def probabilities(self, queries: Sequence[str]) -> Tensor:
        """Probabilities [query, label] for folded queries, in the order of `labels`."""
        known, vectors = self._known_intents(), self.embed(queries, wording=bool(self.added))
        logits = self.network.logits(vectors.intent, known.names)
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

    def predict(self, docs: Sequence[Doc]) -> list[PlainIntent | None]:
        if not self.cfg:
            raise not_trained(self.name)
        texts = [analysis(doc) for doc in docs]
        found = [find_candidate(text.clean.text) for text in texts]
        pairs = [(text, one) for text, one in zip(texts, found, strict=True) if one]
        intents = iter(self._intents(pairs) if pairs else ())
        return [next(intents) if one else None for one in found]

    def _intents(self, pairs: list[tuple[Analysis, Candidate]]) -> list[PlainIntent | None]:
        """Put candidates through the gate, then the early exit, and then the network."""
        candidates, added = [candidate for _, candidate in pairs], self.added
        ngrams = Ngrams([candidate.asking for candidate in candidates])
        asks = are_queries(self.tables.get("gate"), candidates, ngrams)
        # Only the network's vectors can tell whether a query belongs to an added intent.
        weights = None if added else self.tables.get("early_exit")
        sure = None if weights is None else sure_probabilities(weights, ngrams)
        scores, doubtful = {}, []
        for index, candidate in enumerate(candidates):
            # A user's intent need not be a question, so it may overrule the gate.
            if asks[index] or (added and candidate.is_whole_text):
                if sure and (row := sure[index]) and candidate.asking == candidate.query:
                    scores[index] = row
                else:
                    doubtful.append(index)
        if doubtful:
            rows = self._network_scores([pairs[index] for index in doubtful])
            scores.update(zip(doubtful, rows, strict=True))
        intents: list[PlainIntent | None] = [None] * len(pairs)
        labels = self.labels
        for index, row in scores.items():
            ranked = sorted(range(len(row)), key=row.__getitem__, reverse=True)
            best, *rest = [
                {"label": labels[column], "score": round(row[column], 4)}
                for column in ranked[: self.alternatives + 1]
            ]
            if asks[index] or (best["label"] in added and row[ranked[0]] > 0.5):
                text, candidate = pairs[index]
                start, end = text.from_clean(candidate.start, candidate.end)
                intents[index] = {**best, "start": start, "end": end, "alternatives": rest}
        return intents

    def _network_scores(self, pairs: list[tuple[Analysis, Candidate]]) -> list[list[float]]:
        if quick := self._known_intents().quick:
            return quick([self._analysed(candidate, text) for text, candidate in pairs])
        return self.probabilities([candidate.query for _, candidate in pairs]).tolist()

    def _analysed(self, candidate: Candidate, text: Analysis) -> Analysis:
        """A query that is the whole text shares the terms that other components have found."""
        own = text if candidate.query == text.reading.chars else Analysis(candidate.query)
        return own.under(self.word_lists)

    def set_annotations(self, docs: Sequence[Doc], intents: Sequence[PlainIntent | None]) -> None:
        for doc, intent in zip(docs, intents, strict=True):
            INTENT.write_plain(doc, intent)

    def score(self, examples: Iterable[Example], **settings: Any) -> dict[str, Any]:
        """Accuracy on the examples that have an intent. A null counts as wrong."""
        right = []
        for example in examples:
            cats = gold_intents(example)
            # `cats` may hold other components' labels.
            if not GOLD_INTENTS.is_set(example.reference):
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

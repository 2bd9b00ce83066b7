"""`tcm_syndrome`: the syndrome elements of each visit, and the findings that show them."""

import random
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, groupby
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
import torch
from numpy.typing import NDArray
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import load_model
from spacy.vocab import Vocab
from thinc.api import Model
from torch import Tensor

from tcm_spacy.components.syndrome import embedding
from tcm_spacy.components.syndrome.attention import ATTENTION, Attention
from tcm_spacy.components.syndrome.elements import ElementTable
from tcm_spacy.components.syndrome.findings import FINDING_FILES, VisitFindings, visit_findings
from tcm_spacy.components.syndrome.linear import Features, LinearPath, features_of
from tcm_spacy.components.syndrome.model import focal_loss
from tcm_spacy.components.syndrome.plain_network import plain_outputs
from tcm_spacy.components.syndrome.results import SYNDROME_ELEMENTS, write_elements
from tcm_spacy.components.syndrome.scoring import element_scores
from tcm_spacy.components.syndrome.units import Unit, finding_units, word_units
from tcm_spacy.core.analyses import analysis
from tcm_spacy.core.nn.batching import length_buckets, padded_rows
from tcm_spacy.core.pipes import TorchPipe, not_trained
from tcm_spacy.text.analysis import Analysis

_BATCH_UNITS, _PREDICTION_UNITS = 768, 512
_WINDOW = 512  # units; a longer visit is scored in parts, so that time and memory stay linear
_LINEAR_FILE = "linear.safetensors"
# The weights of the network's log odds and of the linear path's, and a bias, until calibration.
UNCALIBRATED = (0.4, 0.6, 0.3)

# Training reads each Doc once, however many epochs it takes.
_training_units: WeakKeyDictionary[Doc, list[Unit]] = WeakKeyDictionary()


class Outputs(NamedTuple):
    """What the model makes of one record, before its two paths are weighed."""

    network: NDArray[np.float32]  # [element]: log odds
    linear: NDArray[np.float32]  # [element]: log odds; 0 without a linear path
    support: NDArray[np.float32]  # [element, unit]


class SyndromeClassifier(TorchPipe):
    """Gold labels are the reference's `cats`; an element that is not there is unknown."""

    word_list_files = FINDING_FILES
    linear: LinearPath | None = None

    def __init__(
        self,
        vocab: Vocab,
        model: Model,
        name: str,
        *,
        threshold: float,
        min_findings: int,
        gamma: float,
        alpha: float,
        clause_dropout: float,
        shuffle: float,
    ) -> None:
        super().__init__(vocab, model, name)
        self.threshold, self.min_findings = threshold, min_findings
        self.gamma, self.alpha = gamma, alpha
        self.clause_dropout, self.shuffle = clause_dropout, shuffle
        # spaCy makes new Docs after `initialize`, and these spare reading their text again.
        self._initial_units: dict[str, list[Unit]] = {}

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
        """Choose the elements, make the network, and fit the linear path, which needs no updates.

        Args:
            get_examples: Gives the training records.
            nlp: Not used.
            vectors: A Word2Vec text file to start the table from.
            base: A pipeline whose `tcm_syndrome` to start from instead.
            elements: A file of your additions to the element table.
            min_count: How many records must have an element for it to be learnt.
        """
        kinds = ElementTable.load(elements).kinds
        examples = list(get_examples())
        counts: Counter[str] = Counter()
        known: Counter[str] = Counter()
        for example in examples:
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
        trained: Any = base and load_model(base, enable="tcm_syndrome").get_pipe("tcm_syndrome")
        if trained:
            embedding.copy_weights(self.network, labels, trained.network, trained.labels)
        elif vectors:
            embedding.load_vectors(self.network, vectors)
        if self._reads_findings:
            self.fit_linear_path(examples, *((trained.linear, trained.labels) if trained else ()))
            self.cfg["calibration"] = UNCALIBRATED

    def fit_linear_path(
        self, examples: list[Example], base: LinearPath | None = None, theirs: Sequence[str] = ()
    ) -> None:
        """Fit the linear path to the examples, starting from a `base` with the labels `theirs`."""
        from tcm_spacy.components.syndrome.training.linear import fit_linear_path

        # A reader repeats a record by giving the same example again.
        repeats = Counter(map(id, examples))
        read = {id(e): e for e in examples if self._units_to_learn(e.predicted)}
        if not read:
            raise ValueError("No training record holds a symptom, tongue or pulse of the lexicon.")
        self.linear = fit_linear_path(
            features_of([self._units_to_learn(e.predicted)[:_WINDOW] for e in read.values()]),
            self._targets(read.values()),
            np.array([repeats[key] for key in read]),
            base,
            [theirs.index(name) if name in theirs else -1 for name in self.labels],
        )
        self._initial_units = {
            e.predicted.text: self._units_to_learn(e.predicted) for e in examples
        }

    @property
    def _reads_findings(self) -> bool:
        return self.model.name == embedding.ON_FINDINGS

    def visits(self, known: Analysis, fewest: int = 1) -> list[tuple[VisitFindings, list[Unit]]]:
        """Each visit that affirms `fewest` findings or more, with what the model reads of it."""
        lists: Any = self.word_lists
        found = []
        for visit in visit_findings(known, lists, fewest):
            if self._reads_findings:
                found.append((visit, finding_units(visit.findings)))
            else:
                found.append((visit, word_units(visit.findings, lists)))
        return found

    def _units_to_learn(self, doc: Doc) -> list[Unit]:
        """A record's labels are those of the first visit with findings."""
        if doc not in _training_units:
            text = doc.text
            if text not in self._initial_units:
                visits = self.visits(Analysis(text))
                self._initial_units[text] = visits[0][1] if visits else []
            _training_units[doc] = self._initial_units.pop(text)
        return _training_units[doc]

    def _targets(self, examples: Iterable[Example]) -> NDArray[np.float32]:
        labels, rows = self.labels, (example.reference.cats for example in examples)
        return np.array([[cats.get(name, np.nan) for name in labels] for cats in rows], "f")

    def _word_vectors(self, records: Sequence[Sequence[Unit]]) -> Tensor:
        """[word, width] for the words of all records in a row."""
        forms = [unit.form for units in records for unit in units]
        if not self.model.layers:
            return embedding.embed_words(self.network, forms)
        # The encoder gets the words that are read and no others, or it would see the diagnosis.
        vocab = Vocab()
        texts = ("".join("".join(unit.form for unit in units).split()) for units in records)
        docs = [Doc(vocab, [text], [False]) for text in texts]
        lengths = torch.tensor([len("".join(form.split())) for form in forms], device=self.device)
        return torch.segment_reduce(self.encode(docs)[0], "mean", lengths=lengths)

    def _features(self, records: Sequence[Sequence[Unit]]) -> Features | None:
        return features_of(records) if self._reads_findings else None

    def _forward(
        self, records: Sequence[Sequence[Unit]], features: Features | None
    ) -> tuple[Tensor, Tensor]:
        """Log odds [record, element] and attention [record, element, unit]."""
        network = self.network
        if features:
            vectors = embedding.embed_findings(network, features)
        else:
            vectors = self._word_vectors(records)
        lengths = torch.tensor(list(map(len, records)), device=self.device)
        states = network.states(padded_rows(vectors, lengths.cumsum(0) - lengths, lengths), lengths)
        pooled, weights = network.attend(states, lengths)
        return network.logits(pooled, states.sum(1), lengths), weights

    def loss(self, examples: list[Example]) -> Tensor:
        read = [example for example in examples if self._units_to_learn(example.predicted)]
        records = [self._varied(self._units_to_learn(example.predicted)) for example in read]
        targets = torch.from_numpy(self._targets(read)).to(self.device)
        total = torch.zeros((), device=self.device)
        for batch in length_buckets(list(map(len, records)), _BATCH_UNITS):
            own = [records[at] for at in batch]
            logits, _ = self._forward(own, self._features(own))
            total = total + focal_loss(logits, targets[batch], gamma=self.gamma, alpha=self.alpha)
        return total / max(len(read), 1)

    def _varied(self, units: list[Unit]) -> list[Unit]:
        """The record with some findings left out, and perhaps in another order."""
        findings = [list(group) for _, group in groupby(units, key=lambda unit: unit.finding)]
        kept = [group for group in findings if random.random() >= self.clause_dropout] or findings
        if random.random() < self.shuffle:
            random.shuffle(kept)
        return list(chain.from_iterable(kept))

    def _network_outputs(
        self, records: Sequence[Sequence[Unit]], features: Features | None
    ) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        """Log odds [record, element] and attention [record, element, unit], without gradients."""
        network = self.network
        if features and not network.lstm and self.device.type == "cpu":
            return plain_outputs(network, features)
        with torch.inference_mode():
            logits, weights = self._forward(records, features)
        return logits.numpy(force=True), weights.numpy(force=True)

    def outputs(self, records: Sequence[Sequence[Unit]]) -> list[Outputs]:
        """The two paths' answers for records that each have at least one unit."""
        found: dict[int, Outputs] = {}
        for batch in length_buckets(list(map(len, records)), _PREDICTION_UNITS):
            own = [records[at] for at in batch]
            features = self._features(own)
            network, attention = self._network_outputs(own, features)
            if self.linear and features:
                votes = features.padded(self.linear.votes(features))
                linear, support = votes.sum(1) + self.linear.bias, attention + votes.swapaxes(1, 2)
            else:
                linear, support = np.zeros_like(network), attention
            for row, at in enumerate(batch):
                found[at] = Outputs(network[row], linear[row], support[row, :, : len(own[row])])
        return [found[at] for at in range(len(records))]

    def attend(self, records: Sequence[list[Unit]]) -> list[Attention]:
        """Every element's score and support, for records that each have at least one unit."""
        parts = [list(_parts(units)) for units in records]
        outputs = self.outputs(list(chain.from_iterable(parts)))
        of_network, of_linear, bias = self.cfg.get("calibration", (1.0, 0.0, 0.0))
        network, linear = (np.array([one[path] for one in outputs]) for path in (0, 1))
        # This is the logistic function, in a form that cannot overflow.
        scores = (1 + np.tanh((of_network * network + of_linear * linear + bias) / 2)) / 2
        found, first = [], 0
        for units, own in zip(records, parts, strict=True):
            last = first + len(own)
            best, support = scores[first], outputs[first].support
            if len(own) > 1:
                # The part that speaks most for an element gives its score and its evidence.
                best, owner = scores[first:last].max(0), scores[first:last].argmax(0)[:, None]
                answers = enumerate(outputs[first:last])
                support = np.hstack([one.support * (owner == at) for at, one in answers])
            found.append(Attention(self.cfg["kinds"], units, best, support))
            first = last
        return found

    def predict(self, docs: Iterable[Doc]) -> list[list[tuple[VisitFindings, Attention]]]:
        if not self.cfg:
            raise not_trained(self.name)
        read = [self.visits(analysis(doc), self.min_findings) for doc in docs]
        records = [units for visits in read for _, units in visits]
        attended = iter(self.attend(records) if records else ())
        return [[(visit, next(attended)) for visit, _ in visits] for visits in read]

    def set_annotations(
        self, docs: Iterable[Doc], found: list[list[tuple[VisitFindings, Attention]]]
    ) -> None:
        for doc, visits in zip(docs, found, strict=True):
            ATTENTION[doc] = {visit.number: attention for visit, attention in visits}
            text = analysis(doc).text
            rows = [
                {"visit": number, "start": start, "end": end}
                | {"elements": seen.elements(text, seen.scores, self.threshold)}
                for (number, start, end, _), seen in visits
            ]
            write_elements(doc, rows)

    def files(self) -> dict[str, bytes]:
        return super().files() | ({_LINEAR_FILE: self.linear.to_bytes()} if self.linear else {})

    def restore(self, files: dict[str, bytes]) -> None:
        super().restore(files)
        self.linear = LinearPath.from_bytes(files[_LINEAR_FILE]) if _LINEAR_FILE in files else None

    def score(self, examples: Iterable[Example], **settings: Any) -> dict[str, Any]:
        return element_scores(
            (e.reference.cats, [element.name for element in SYNDROME_ELEMENTS.read(e.predicted)])
            for e in examples
        )


def _parts(units: list[Unit]) -> Iterator[list[Unit]]:
    """Parts of about equal length, none longer than the window."""
    count = -(-len(units) // _WINDOW)
    size = -(-len(units) // count)
    return (units[start : start + size] for start in range(0, len(units), size))

"""`tcm_quantity_linker`: tie each quantity to its entity, by rule and, in doubt, by GATM."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from typing import Any

import torch
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import minibatch
from spacy.vocab import Vocab
from thinc.api import Model
from torch import Tensor

from tcm_spacy.components.quantities.candidates import found_so_far
from tcm_spacy.components.quantities.links import link_by_rule, open_links, settle
from tcm_spacy.components.quantities.networks.pairs import (
    Pair,
    Sentence,
    collate,
    encode_pair,
    word_ids,
)
from tcm_spacy.components.quantities.networks.parsing import (
    cut_words,
    export_parser,
    host_tree,
    own_trees,
)
from tcm_spacy.components.quantities.networks.questions import Question, gold_questions
from tcm_spacy.components.quantities.networks.scoring import (
    gold_rows,
    precision_recall_f,
    score_rows,
)
from tcm_spacy.components.quantities.networks.vectors import Vectors, copy_vectors
from tcm_spacy.components.quantities.results import MEASUREMENTS, Measurement
from tcm_spacy.components.quantities.rows import measurement_rows
from tcm_spacy.core.analyses import analysis
from tcm_spacy.core.nn.batching import length_buckets
from tcm_spacy.core.pipes import TorchPipe
from tcm_spacy.text.boundaries import WEIGHTS

_QUESTIONS_AT_ONCE = 256
_BATCH_WORDS = 2048
_REMEMBERED_EXAMPLES = 50_000


class QuantityLinker(TorchPipe):
    """Its cfg holds the config of its own parser, or None if it reads the host's parse."""

    word_list_files = (WEIGHTS,)

    def __init__(self, vocab: Vocab, model: Model, name: str, *, use_rules: bool = True) -> None:
        super().__init__(vocab, model, name)
        self.use_rules = use_rules
        self._parser_weights = b""
        # Trees and graphs of training examples, which would otherwise be rebuilt every epoch.
        self._training_pairs: dict[tuple, list[tuple[Pair, bool]]] = {}

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        parser: str | None = None,
        vectors: Vectors | None = None,
    ) -> None:
        """`parser` is a pipeline whose parser to carry. Without one, the host's trees are used."""
        config, self._parser_weights = export_parser(parser) if parser else (None, b"")
        self._training_pairs = {}
        self.build({"parser": config})
        if vectors:
            table = self.network.embed.tables[0]
            analyses = [analysis(example.predicted) for example in get_examples()]
            texts = [[known.folded[a:b] for a, b in known.words] for known in analyses]
            copy_vectors(table, vectors, texts, lambda word: word_ids(word, len(table))[0])

    def files(self) -> dict[str, bytes]:
        return super().files() | ({"parser": self._parser_weights} if self._parser_weights else {})

    def restore(self, files: dict[str, bytes]) -> None:
        super().restore(files)
        self._parser_weights = files.get("parser", b"")

    def loss(self, examples: list[Example]) -> Tensor:
        known = self._training_pairs
        if len(known) > _REMEMBERED_EXAMPLES:
            known.clear()
        keys = [(analysis(e.reference).text, str(e.reference.user_data)) for e in examples]
        new = {
            key: gold_questions(e, every=not self.use_rules)
            for key, e in zip(keys, examples, strict=True)
            if key not in known
        }
        pairs = iter(self._encode([question for asked in new.values() for question, _ in asked]))
        for key, asked in new.items():
            known[key] = [
                item for _, answers in asked for item in zip(next(pairs), answers, strict=True)
            ]
        labelled = [item for key in keys for item in known[key]]
        if not labelled:
            return torch.zeros(())
        scores = self._scores([pair for pair, _ in labelled])
        answers = torch.tensor([int(answer) for _, answer in labelled], device=self.device)
        return torch.nn.functional.cross_entropy(scores, answers)

    def predict(self, docs: Iterable[Doc]) -> list[list[Measurement]]:
        self.network  # noqa: B018 - an untrained linker must fail on every text alike
        linked, doubts = [], []
        for doc in docs:
            known = analysis(doc)
            quantities, names = found_so_far(doc)
            start = link_by_rule if self.use_rules else open_links
            links = start(known.reading.chars, quantities, names)
            linked.append((known, quantities, links))
            doubts += [
                (Question(doc, quantity, link.candidates, quantities, names), link)
                for quantity, link in zip(quantities, links, strict=True)
                if link.candidates
            ]
        for batch in minibatch(doubts, _QUESTIONS_AT_ONCE):
            answers = self.probabilities([question for question, _ in batch])
            for (_, link), probabilities in zip(batch, answers, strict=True):
                settle(link, probabilities, several=not self.use_rules)
        return [measurement_rows(k.text, k.reading, found, links) for k, found, links in linked]

    def set_annotations(self, docs: Iterable[Doc], rows: list[list[Measurement]]) -> None:
        for doc, found in zip(docs, rows, strict=True):
            MEASUREMENTS.write(doc, found)

    def score(self, examples: Iterable[Example], **settings: Any) -> dict[str, Any]:
        examples = list(examples)
        return score_rows(examples) | self.score_links(examples)

    def score_links(self, examples: list[Example]) -> dict[str, float]:
        """GATM alone, on gold spans. A gold link that was never a candidate counts as missed."""
        asked = [item for example in examples for item in gold_questions(example, every=True)]
        found = self.probabilities([question for question, _ in asked])
        answers = [answer for _, row in asked for answer in row]
        accepted = Counter(i for i, p in enumerate(chain.from_iterable(found)) if p >= 0.5)
        gold = Counter(i for i, answer in enumerate(answers) if answer)
        gold[-1] = sum(gold_rows(e.reference).total() for e in examples) - gold.total()
        return precision_recall_f("links", [(+gold, accepted)])

    @torch.inference_mode()
    def probabilities(self, questions: Sequence[Question]) -> list[list[float]]:
        """For each question, how likely each of its candidates is what the quantity measures."""
        groups = self._encode(questions)
        pairs = [pair for group in groups for pair in group]
        flat = iter(self._scores(pairs).softmax(-1)[:, 1].tolist() if pairs else ())
        return [[next(flat) for _ in group] for group in groups]

    def _scores(self, pairs: Sequence[Pair]) -> Tensor:
        batches = list(length_buckets([len(pair.ids) for pair in pairs], _BATCH_WORDS))
        scores = [
            self.network(*collate([pairs[i] for i in batch], self.device)) for batch in batches
        ]
        order = torch.tensor([index for batch in batches for index in batch], device=self.device)
        return torch.cat(scores)[order.argsort()]

    def _encode(self, questions: Sequence[Question]) -> list[list[Pair]]:
        if not questions:
            return []
        rows, prune = len(self.network.embed.tables[0]), self.model.attrs["prune"]
        return [
            [
                encode_pair(sentence, name, question.quantity, rows, prune=prune)
                for name in question.candidates
            ]
            for question, sentence in zip(questions, self._parse(questions), strict=True)
        ]

    def _parse(self, questions: Sequence[Question]) -> list[Sentence]:
        contexts = [question.context() for question in questions]
        if self.cfg["parser"] is None:
            pairs = zip(questions, contexts, strict=True)
            trees = [host_tree(question.doc, (c.start, c.end)) for question, c in pairs]
        else:
            words = [
                (c.chars, cut_words(c.chars, c.start, c.end, c.wholes(), self.word_lists))
                for c in contexts
            ]
            trees = own_trees(self.cfg["parser"], self._parser_weights, words)
        return [
            Sentence(c.chars, tree, c.names, c.quantities)
            for c, tree in zip(contexts, trees, strict=True)
        ]

"""`tcm_quantity_linker`: tie each quantity to its name, by grammar where exact, else by GATM."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from typing import Any

import numpy as np
import torch
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import minibatch
from spacy.vocab import Vocab
from thinc.api import Model
from torch import Tensor

from tcm_spacy.components.quantities.candidates import Findings, findings
from tcm_spacy.components.quantities.links import Link, link_by_grammar, open_links
from tcm_spacy.components.quantities.networks.pairs import (
    WORD_TYPES,
    Pair,
    collate,
    encode_pairs,
    word_ids,
)
from tcm_spacy.components.quantities.networks.parsing import (
    Tree,
    cut_words,
    export_parser,
    host_tree,
    own_trees,
)
from tcm_spacy.components.quantities.networks.questions import Question, ask, gold_questions
from tcm_spacy.components.quantities.networks.scoring import precision_recall_f, score_rows
from tcm_spacy.components.quantities.networks.vectors import Vectors, copy_vectors
from tcm_spacy.components.quantities.results import GOLD_QUANTITIES, MEASUREMENTS
from tcm_spacy.components.quantities.rows import Row, measurement_rows
from tcm_spacy.core.analyses import analysis
from tcm_spacy.core.nn.batching import length_buckets
from tcm_spacy.core.pipes import TorchPipe

_QUESTIONS_AT_ONCE = 128
_BATCH_WORDS = 2048
_REMEMBERED_EXAMPLES = 50_000
# Both in log odds. RPA-GRU tags the names that look measured, so its vote counts as well.
TAGGED_BONUS, ACCEPTED = 1.0, -1.0


class QuantityLinker(TorchPipe):
    """Ties each quantity to what it measures.

    `cfg` holds the config of its own parser, or None if it reads the parse of the host pipeline.
    """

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
        """Make a new network, and copy the parser of the pipeline that `parser` names.

        Without one, the linker uses the parse that a Doc already has.
        """
        config, self._parser_weights = export_parser(parser) if parser else (None, b"")
        self._training_pairs = {}
        self.build({"parser": config, "types": WORD_TYPES})
        if vectors:
            table = self.network.embed.tables[0]
            read = [analysis(example.predicted).reading.chars for example in get_examples()]
            texts = [[chars[a:b] for a, b in cut_words(chars, 0, len(chars))] for chars in read]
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

    def predict(self, docs: Iterable[Doc]) -> list[list[Row]]:
        self.network  # noqa: B018 - an untrained linker must fail on every text alike
        linked, undecided = [], []
        for doc in docs:
            found = findings(doc)
            links = (link_by_grammar if self.use_rules else open_links)(found)
            linked.append((doc, found.quantities, links))
            undecided += [
                (doc, found, quantity, link)
                for quantity, link in zip(found.quantities, links, strict=True)
                if link.candidates
            ]
        for batch in minibatch(undecided, _QUESTIONS_AT_ONCE):
            answers = self.log_odds([ask(*item) for item in batch])
            for (_, found, _, link), odds in zip(batch, answers, strict=True):
                self._settle(link, odds, found)
        return [measurement_rows(*item) for item in linked]

    def _settle(self, link: Link, odds: list[float], found: Findings) -> None:
        """Close an open link with its best candidate, if the model accepts that.

        With `use_rules` off, no grammar reads 各 (each), so there every accepted name is taken.
        """
        odds = [
            score + TAGGED_BONUS * found.vouches_for(name)
            for name, score in zip(link.candidates, odds, strict=True)
        ]
        is_shared = (
            not self.use_rules and "各" in found.chars[link.near[0].start : link.near[-1].end + 3]
        )
        floor = ACCEPTED if is_shared else max(*odds, ACCEPTED)
        link.names[:] = [
            n for n, score in zip(link.candidates, odds, strict=True) if score >= floor
        ]
        link.how = "gatm"

    def set_annotations(self, docs: Iterable[Doc], rows: list[list[Row]]) -> None:
        for doc, found in zip(docs, rows, strict=True):
            MEASUREMENTS.write_plain(doc, found)

    def score(self, examples: Iterable[Example], **settings: Any) -> dict[str, Any]:
        examples = list(examples)
        return score_rows(examples) | self.score_links(examples)

    def score_links(self, examples: list[Example]) -> dict[str, float]:
        """Score GATM alone, on gold spans. A gold link that was no candidate counts as missed."""
        asked = [item for example in examples for item in gold_questions(example, every=True)]
        found = self.log_odds([question for question, _ in asked])
        answers = [answer for _, row in asked for answer in row]
        accepted = Counter(i for i, odds in enumerate(chain.from_iterable(found)) if odds >= 0)
        gold = Counter(i for i, answer in enumerate(answers) if answer)
        rows = [row for example in examples for row in GOLD_QUANTITIES.read(example.reference)]
        gold[-1] = sum(len(row.entities) for row in rows) - gold.total()
        return precision_recall_f("links", [(+gold, accepted)])

    def log_odds(self, questions: Sequence[Question]) -> list[list[float]]:
        """For each question, the log odds that each candidate is what the quantity measures."""
        groups = self._encode(questions)
        pairs = [pair for group in groups for pair in group]
        flat = iter(np.diff(self.network.predict(collate(pairs)))[:, 0].tolist() if pairs else ())
        return [[next(flat) for _ in group] for group in groups]

    def _scores(self, pairs: Sequence[Pair]) -> Tensor:
        batches = list(length_buckets([len(pair.ids) for pair in pairs], _BATCH_WORDS))
        scores = [self.network(collate([pairs[i] for i in batch])) for batch in batches]
        order = torch.tensor([index for batch in batches for index in batch], device=self.device)
        return torch.cat(scores)[order.argsort()]

    def _encode(self, questions: Sequence[Question]) -> list[list[Pair]]:
        if not questions:
            return []
        rows, prune = len(self.network.embed.tables[0]), self.model.attrs["prune"]
        return [
            encode_pairs(question, tree, rows, prune=prune)
            for question, tree in zip(questions, self._parse(questions), strict=True)
        ]

    def _parse(self, questions: Sequence[Question]) -> list[Tree]:
        if self.cfg["parser"] is None:
            return [host_tree(q.doc, (q.start, q.end), q.wholes()) for q in questions]
        words = [(q.chars, cut_words(q.chars, q.start, q.end, q.wholes())) for q in questions]
        return own_trees(self.cfg["parser"], self._parser_weights, words)

"""`tcm_cases`: the trained tagger that finds cases, visits, commentary and lists of herbs."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import accumulate, compress, pairwise
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.vocab import Vocab
from torch import Tensor
from torch.nn.functional import cross_entropy

from tcm_spacy.components.cases import make_case_network
from tcm_spacy.components.cases.decoding import decode, probabilities_of
from tcm_spacy.components.cases.marks import GROUPS, Mark
from tcm_spacy.components.cases.model import GROUP_SIZES, features
from tcm_spacy.components.cases.results import GOLD_MARKS, UNLABELLED, write_case
from tcm_spacy.core.analyses import analysis
from tcm_spacy.core.nn.batching import padded_rows, windows
from tcm_spacy.core.nn.pretrained import has_fast_bf16
from tcm_spacy.core.window_pipe import WindowPipe
from tcm_spacy.text.analysis import Analysis
from tcm_spacy.text.word_lists import TERM_FILES

_WINDOW, _MARGIN = 1024, 96
_TERM_LABELS = (
    *("SYMPTOM", "TONGUE", "PULSE", "DISEASE", "SYNDROME", "PRINCIPLE"),
    *("FORMULA", "HERB", "POPULATION", "DRUG"),
)
_SHORT = 48
_CUE = re.compile(
    r"\d|[诊方剂帖钱某男女氏妇翁妪妻岁龄旬]|[左右][ ,。(]|先生|太太|儿子|父|母"
    r"|年[^,。]?[一二三四五六七八九十廿]"
)
_IGNORED = -100  # torch's class for a character that gives no loss
_GROUP_WEIGHTS = (8.0, 1.0, 1.0)  # a start is one character, where a list is dozens
_CLASSES = {label: (g, c) for g, group in enumerate(GROUPS) for c, label in enumerate(group, 1)}


class CaseTagger(WindowPipe):
    word_list_files = TERM_FILES

    def initialize(
        self, get_examples: Callable[[], Iterable[Example]], *, nlp: Language | None = None
    ) -> None:
        sizes = self.model.attrs["sizes"]
        self.build({"labels": list(_CLASSES), "sizes": {**sizes, "term_labels": _TERM_LABELS}})

    def _ids(self, texts: Sequence[Analysis], term_dropout: float = 0.0) -> NDArray[np.int64]:
        seen, sizes = [known.under(self.word_lists) for known in texts], self.cfg["sizes"]
        return features(seen, sizes["bigram_rows"], sizes["term_labels"], term_dropout)

    def loss(self, examples: list[Example]) -> Tensor:
        texts = [analysis(example.predicted) for example in examples]
        ids = torch.from_numpy(self._ids(texts, term_dropout=0.15)).to(self.device)
        # With some characters and more bigrams hidden, no one name or phrase can decide alone.
        chance = torch.rand(len(ids), device=self.device)
        ids[chance < 0.03, 0] = 0
        ids[chance < 0.25, 1] = 0
        classes = torch.from_numpy(np.concatenate([_classes(e) for e in examples])).to(self.device)
        lengths = torch.tensor([len(known.reading.chars) for known in texts], device=self.device)
        starts = lengths.cumsum(0) - lengths
        with torch.autocast(self.device.type, torch.bfloat16, has_fast_bf16(self.device)):
            scores = self.network(padded_rows(ids, starts, lengths), lengths).float()
        real = torch.arange(scores.shape[1], device=self.device) < lengths[:, None]
        groups = zip(scores[real].split(GROUP_SIZES, -1), classes.T, _GROUP_WEIGHTS, strict=True)
        losses = [weight * cross_entropy(s, gold, reduction="sum") for s, gold, weight in groups]
        return torch.stack(losses).sum() / len(ids)

    def begin(self, docs: Sequence[Doc]) -> Callable[[], list[list[Mark]]]:
        return self._begin([analysis(doc) for doc in docs])

    def mark(self, texts: Sequence[Analysis]) -> list[list[Mark]]:
        """The marks of each text in order, with offsets into its `reading.chars`."""
        return self._begin(texts)()

    def _begin(self, texts: Sequence[Analysis]) -> Callable[[], list[list[Mark]]]:
        self.network  # noqa: B018 - an untrained tagger must fail on every text alike
        sizes = [len(known.reading.chars) * _may_have_marks(known) for known in texts]
        if not any(sizes):
            return lambda: [[] for _ in texts]
        bounds = list(pairwise(accumulate(sizes, initial=0)))
        ids = torch.from_numpy(self._ids(list(compress(texts, sizes)))).to(self.device)
        read = [window for start, end in bounds for window in windows(start, end, _WINDOW, _MARGIN)]
        scored = self.scored(ids, read)

        def finish() -> list[list[Mark]]:
            owned = []
            for group, scores in scored:
                found, done = probabilities_of(scores), 0
                for start, end, first, last in group:
                    owned.append(found[done + first - start : done + last - start])
                    done += end - start
            return decode(np.concatenate(owned), bounds)

        return finish

    def set_annotations(self, docs: Iterable[Doc], found: list[list[Mark]]) -> None:
        for doc, marks in zip(docs, found, strict=True):
            analysis(doc).reading_memo[Mark] = marks
            write_case(doc)


def _may_have_marks(known: Analysis) -> bool:
    """A short text without a herb, a number or a word for a visit or a person is not read."""
    chars = known.reading.chars
    return bool(len(chars) > _SHORT or _CUE.search(chars)) or any(
        term.label in ("HERB", "FORMULA") for term in known.terms_in_reading
    )


def _classes(example: Example) -> NDArray[np.int64]:
    """The right class [character, group] of each character that the tagger reads."""
    reading = analysis(example.predicted).reading
    classes = np.zeros((len(reading.chars), len(GROUPS)), dtype=np.int64)
    for start, end, label in GOLD_MARKS.read(example.reference):
        first, last = reading.index(start), reading.index(end)
        if label == UNLABELLED:
            classes[first:last] = _IGNORED
        elif label in _CLASSES:
            group, number = _CLASSES[label]
            classes[first : max(last, first + 1), group] = number
        else:
            raise ValueError(f"{label} is none of the labels of tcm_cases: {', '.join(_CLASSES)}.")
    return classes


@cache
def default_tagger() -> Any:
    """The packaged tagger, for a pipeline without `tcm_cases` and for cutting books into cases."""
    folder = Path(__file__).parents[2] / "pipeline/tcm_cases"
    return CaseTagger(Vocab(), make_case_network(), "tcm_cases").from_disk(folder)

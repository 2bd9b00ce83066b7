"""Masked sentence pairs, drawn from a corpus that stays on disk."""

import json
import random
import re
from array import array
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterable
from itertools import groupby
from pathlib import Path

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence
from torch.utils.data import Dataset

from tcm_spacy.core.extras import needs
from tcm_spacy.text.folding import fold

with needs("transformers"):
    from transformers import PreTrainedTokenizerBase

UNMASKED = -100
FindTerms = Callable[[str], Iterable[tuple[int, int]]]
# A wordpiece's id, and the start of the term (or of the piece itself) with which it is masked.
Piece = tuple[int, int]

_SENTENCE_END = re.compile(r"[。?!;\n]+")
_CLAUSE_END = re.compile(r"[,、: ]+")


class Cases:
    """A JSON Lines file of cases that stays on disk. Memory holds only where each case starts."""

    def __init__(self, path: Path) -> None:
        if not path.is_file():
            raise ValueError(f"{path} does not exist. Build the corpus first.")
        self.path = path
        self.counts: Counter[str] = Counter()
        self._offsets = array("q")
        self._ends = array("q")
        offset = characters = 0
        with path.open("rb") as lines:
            for number, line in enumerate(lines, 1):
                try:
                    text = fold(json.loads(line)["text"]).strip() if line.strip() else ""
                except (ValueError, KeyError, TypeError, AttributeError):
                    raise ValueError(
                        f'{path}, line {number}: no JSON object with "text".'
                    ) from None
                if text:
                    characters += len(text)
                    self.counts.update(text)
                    self._offsets.append(offset)
                    self._ends.append(characters)
                offset += len(line)
        if not characters:
            raise ValueError(f"The corpus is empty: {path} holds no text.")
        self.characters = characters

    def draw(self, rng: random.Random) -> str:
        """Return a random case in its folded form. A longer case is drawn more often."""
        with self.path.open("rb") as lines:
            lines.seek(self._offsets[bisect_right(self._ends, rng.randrange(self.characters))])
            return fold(json.loads(lines.readline())["text"]).strip()


class Batches(Dataset[dict[str, Tensor]]):
    """Batches of masked pairs of passages.

    A batch depends only on the seed and its number, so a resumed run can start at any batch.
    """

    def __init__(
        self,
        cases: Cases,
        tokenizer: PreTrainedTokenizerBase,
        *,
        batch_size: int,
        length: int,
        mask_rate: float,
        seed: int,
        find_terms: FindTerms | None = None,
    ) -> None:
        self.cases = cases
        self.tokenizer = tokenizer
        self.batch_size = batch_size
        self.room = length - 3  # [CLS] first [SEP] second [SEP]
        self.mask_rate = mask_rate
        self.seed = seed
        self.find_terms = find_terms
        self._vocabulary_size = len(tokenizer)
        self._cls, self._sep = tokenizer.cls_token_id, tokenizer.sep_token_id
        self._mask, self._unknown = tokenizer.mask_token_id, tokenizer.unk_token_id

    def __getitem__(self, index: int) -> dict[str, Tensor]:
        rng = random.Random(f"{self.seed}/{index}")
        ids, types, labels, unrelated = zip(
            *(self._example(rng) for _ in range(self.batch_size)), strict=True
        )

        def padded(rows: Iterable[list[int]], value: int) -> Tensor:
            return pad_sequence([torch.tensor(row) for row in rows], True, value)

        return {
            "input_ids": padded(ids, self.tokenizer.pad_token_id),
            "token_type_ids": padded(types, 0),
            "attention_mask": padded(([1] * len(row) for row in ids), 0),
            "labels": padded(labels, UNMASKED),
            "unrelated": torch.tensor(unrelated),
        }

    def _example(self, rng: random.Random) -> tuple[list[int], list[int], list[int], int]:
        passage = self._passage(rng, self.room)
        cuts = _cuts(passage, _SENTENCE_END) or _cuts(passage, _CLAUSE_END)
        cut = rng.choice(cuts) if cuts else (len(passage) + 1) // 2
        first, second = passage[:cut], passage[cut:]
        unrelated = rng.random() < 0.5
        if unrelated:  # as long as the true sequel, so that length gives nothing away
            second = self._passage(rng, len(second))
        one = self._pieces(first)[: self.room]
        two = self._pieces(second)[: self.room - len(one)]
        ids_one, labels_one = self._masked(one, rng)
        ids_two, labels_two = self._masked(two, rng)
        return (
            [self._cls, *ids_one, self._sep, *ids_two, self._sep],
            [0] * (len(one) + 2) + [1] * (len(two) + 1),
            [UNMASKED, *labels_one, UNMASKED, *labels_two, UNMASKED],
            int(unrelated),
        )

    def _passage(self, rng: random.Random, length: int) -> str:
        """At most `length` characters of a case, from the start of a sentence."""
        case = self.cases.draw(rng)
        starts = [0, *_cuts(case, _SENTENCE_END)]
        # One start past the last that fills the length, so that the case's end is seen too.
        start = rng.choice(starts[: bisect_right(starts, len(case) - length) + 1])
        return case[start : start + length]

    def _pieces(self, text: str) -> list[Piece]:
        encoding = self.tokenizer.backend_tokenizer.encode(text, add_special_tokens=False)
        unit = list(range(len(text)))
        for start, end in self.find_terms(text) if self.find_terms else ():
            unit[start:end] = [start] * (end - start)
        return [(id_, unit[s]) for id_, (s, _) in zip(encoding.ids, encoding.offsets, strict=True)]

    def _masked(self, pieces: list[Piece], rng: random.Random) -> tuple[list[int], list[int]]:
        """BERT's rule: of the chosen units 80% are masked, 10% replaced and 10% left."""
        ids, labels = [], []
        for _, unit in groupby(pieces, key=lambda piece: piece[1]):
            chosen, way = rng.random() < self.mask_rate, rng.random()
            for id_, _ in unit:
                scored = chosen and id_ != self._unknown
                labels.append(id_ if scored else UNMASKED)
                if scored and way < 0.9:
                    ids.append(self._mask if way < 0.8 else rng.randrange(self._vocabulary_size))
                else:
                    ids.append(id_)
        return ids, labels


def _cuts(text: str, boundary: re.Pattern[str]) -> list[int]:
    return [match.end() for match in boundary.finditer(text) if match.end() < len(text)]

"""`tcm_spacy.IntentCorpus.v1`: labelled queries, mixed with those that a teacher labelled."""

import random
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path

from spacy.language import Language
from spacy.training import Example
from spacy.util import minibatch

from tcm_spacy.components.intent.results import GOLD_INTENTS, PARAPHRASE
from tcm_spacy.components.intent.training.rows import read_labelled
from tcm_spacy.training.rows import Row, read_rows


class IntentCorpus:
    """Each call is one shuffled epoch, so train with `max_epochs = -1`.

    `path` has {"text", "label"} rows. `distilled` has {"text", "cats"} rows, some with a
    "paraphrase"; beside them the labelled rows are repeated to make up `labelled_share`.
    """

    def __init__(self, path: Path | None, distilled: Path | None, labelled_share: float) -> None:
        if not 0 < labelled_share < 1:
            raise ValueError(f"labelled_share must be between 0 and 1, not {labelled_share}.")
        self.path, self.distilled, self.labelled_share = path, distilled, labelled_share

    @cached_property
    def rows(self) -> list[Row]:
        if self.path is None:
            raise ValueError("No intent file is set: give --paths.train and --paths.dev.")
        labelled = read_labelled(Path(self.path))
        # Every row names every intent: spaCy sets a component up from the first hundred.
        zeros = dict.fromkeys((row["label"] for row in labelled), 0.0)
        rows = [{"text": row["text"], "cats": {**zeros, row["label"]: 1.0}} for row in labelled]
        if not self.distilled:
            return rows
        distilled = read_rows(Path(self.distilled))
        wanted = len(distilled) * self.labelled_share / (1 - self.labelled_share)
        return rows * max(1, round(wanted / len(rows))) + distilled

    def __call__(self, nlp: Language) -> Iterator[Example]:
        for row in random.sample(self.rows, len(self.rows)):
            doc = nlp.make_doc(row["text"])
            GOLD_INTENTS.write(doc, row["cats"])
            if row.get("paraphrase"):
                PARAPHRASE.write(doc, row["paraphrase"])
            yield Example(doc, doc)  # spaCy copies the first before it predicts


def even_batches(examples: Iterable[Example], *, size: int, buffer: int) -> Iterator[list[Example]]:
    """Batches of `size` queries of like length, drawn from `buffer` batches at a time.

    spaCy's padded batcher would leave a long query almost alone, with no pairs to learn from.
    """
    for chunk in minibatch(examples, size * buffer):
        batches = list(minibatch(sorted(chunk, key=len), size))
        yield from random.sample(batches, len(batches))

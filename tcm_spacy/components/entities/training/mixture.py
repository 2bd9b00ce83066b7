"""An endless stream of training examples for `tcm_ner`, mixed from several files of labels.

A corpus has few distinct names: Yidu-S4K's drugs are nearly all for cancer. So the stream swaps
some mentions for other names with the same label, and the model learns both the name and its place.
"""

import random
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.vocab import Vocab

from tcm_spacy.components.entities.results import UNKNOWN_LABELS
from tcm_spacy.components.entities.training.formats import read_labels
from tcm_spacy.components.entities.training.labelled import Labelled
from tcm_spacy.core.ent_arrays import set_entities
from tcm_spacy.text.lexicon import builtin_lexicon
from tcm_spacy.text.tables import data_rows
from tcm_spacy.training.sampling import endless

DATA = Path(__file__).with_name("data")
# A drug is as often written with its dosage form: tablets, capsules, an injection and so on.
DOSAGE_FORMS = tuple(form for (form,) in data_rows(DATA / "dosage_forms.tsv"))
_DOSAGE_FORM_CHANCE = 0.25


class Source(NamedTuple):
    """A file of labels, its share of the stream's characters, and the chance to swap a mention."""

    path: str
    share: float
    swap: float = 0.0


def names_by_label(extra: str | None = None) -> dict[str, list[str]]:
    """The names of the lexicon, of data/names.tsv, and of a file like it."""
    names = defaultdict(list)
    for term in builtin_lexicon().terms.values():
        names[term.label].append(term.text)
    for path in [DATA / "names.tsv", *([Path(extra)] if extra else [])]:
        for label, joined in data_rows(path):
            names[label] += joined.split("|")
    return dict(names)


def with_swapped_names(
    item: Labelled, names: Mapping[str, Sequence[str]], chance: float, rng: random.Random
) -> Labelled:
    """The same text, with each mention replaced by another name of its label at this chance."""
    text, spans, done = "", [], 0
    for start, end, label in item.spans:
        mention = item.text[start:end]
        if label in names and rng.random() < chance:
            mention = rng.choice(names[label])
            is_bare_drug = label == "DRUG" and not mention.endswith(DOSAGE_FORMS)
            if is_bare_drug and rng.random() < _DOSAGE_FORM_CHANCE:
                mention += rng.choice(DOSAGE_FORMS)
        text += item.text[done:start] + mention
        spans.append((len(text) - len(mention), len(text), label))
        done = end
    return Labelled(text + item.text[done:], spans, item.unknown)


def as_example(item: Labelled, vocab: Vocab) -> Example:
    """An example with a token for each character, so that spaCy's batchers count characters."""
    predicted = Doc(vocab, list(item.text), [False] * len(item.text))
    reference = predicted.copy()
    set_entities(reference, item.spans)
    UNKNOWN_LABELS.write(reference, list(item.unknown))
    return Example(predicted, reference)


def _mentions(items: Sequence[Labelled]) -> dict[str, list[str]]:
    found = defaultdict(set)
    for item in items:
        for start, end, label in item.spans:
            found[label].add(item.text[start:end])
    return {label: sorted(mentions) for label, mentions in found.items()}


def mixed_examples(
    nlp: Language, *, sources: Sequence[Source], names: str | None = None
) -> Iterator[Example]:
    """Draw each next example from the source that is furthest behind its share."""
    rng = random.Random(random.random())  # spaCy has seeded the global generator
    pool = names_by_label(names)
    streams, pools = [], []
    for source in sources:
        items = [item for item in read_labels(Path(source.path)) if item.text]
        if not items:
            raise ValueError(f"{source.path} holds no training examples.")
        streams.append(endless(items, rng))
        pools.append([pool, _mentions(items)])
    progress = [0.0] * len(sources)
    while True:
        turn = progress.index(min(progress))
        # Half the time the names come from the source itself, which teaches its own bounds.
        swapped_in = rng.choice(pools[turn])
        item = with_swapped_names(next(streams[turn]), swapped_in, sources[turn].swap, rng)
        progress[turn] += len(item.text) / sources[turn].share
        yield as_example(item, nlp.vocab)

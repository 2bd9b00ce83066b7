"""A text with entity labels: how to check it, cut it into passages, and write it for training."""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import spacy
from spacy.tokens import DocBin

from tcm_spacy.components.entities.results import UNKNOWN_LABELS
from tcm_spacy.core.ent_arrays import set_entities
from tcm_spacy.core.tagger import LabelledSpan
from tcm_spacy.io.readers import InputError
from tcm_spacy.text.sentences import TYPED_FULL_STOPS
from tcm_spacy.training.rows import write_rows

PASSAGE_LENGTH = 220
_STOPS = [re.compile(rf"(?s).*[{TYPED_FULL_STOPS}\n]"), re.compile(r"(?s).*[，、；,; ]")]


class Labelled(NamedTuple):
    """A text and its entities. The label "A or B" is written with a vertical bar between them.

    The labels in `unknown` were not annotated in this text, so they may stand anywhere in it.
    """

    text: str
    spans: list[LabelledSpan]
    unknown: tuple[str, ...] = ()


def overlaps(span: LabelledSpan, others: Iterable[LabelledSpan]) -> bool:
    return any(span[0] < end and start < span[1] for start, end, _ in others)


def checked(item: Labelled) -> Labelled:
    """Sort the spans and trim their blank edges. Raise an error for one that cannot be learnt."""
    spans, done = [], 0
    for start, end, label in sorted(set(item.spans)):
        mention = item.text[start:end]
        if not 0 <= start < end <= len(item.text) or mention.isspace():
            raise InputError(f"the {label} span {start}-{end} is blank or outside its text")
        if start < done:
            raise InputError(f"the {label} span {start}-{end} overlaps another; spans are flat")
        done = start + len(mention.rstrip())
        spans.append((end - len(mention.lstrip()), done, label))
    return item._replace(spans=spans)


def in_passages(item: Labelled) -> Iterator[Labelled]:
    """Cut a text into pieces of about PASSAGE_LENGTH, after a sentence or else after a clause.

    No span is cut, and blank pieces are left out.
    """
    start, ahead = 0, deque(item.spans)
    while start < len(item.text):
        end = start + PASSAGE_LENGTH
        if end < len(item.text):
            stops = (stop.match(item.text, start + PASSAGE_LENGTH // 4, end) for stop in _STOPS)
            end = next((match.end() for match in stops if match), end)
        spans = []
        while ahead and ahead[0][0] < end:
            first, last, label = ahead.popleft()
            spans.append((first - start, last - start, label))
            end = max(end, last)
        if item.text[start:end].strip():
            yield Labelled(item.text[start:end], spans, item.unknown)
        start = end


def write_jsonl(items: Iterable[Labelled], path: Path) -> None:
    write_rows(path, (item._asdict() for item in items))


def write_docbin(items: Iterable[Labelled], path: Path) -> int:
    """Write reference Docs whose tokens fit the spans, and return how many."""
    tokenizer = spacy.registry.tokenizers.get("tcm_spacy.Tokenizer.v1")()(spacy.blank("zh"))
    docs = DocBin(attrs=["ENT_IOB", "ENT_TYPE"], store_user_data=True)
    for item in items:
        doc = tokenizer(item.text)
        set_entities(doc, item.spans)
        UNKNOWN_LABELS.write(doc, list(item.unknown))
        docs.add(doc)
    path.parent.mkdir(parents=True, exist_ok=True)
    docs.to_disk(path)
    return len(docs)

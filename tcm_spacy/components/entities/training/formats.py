"""Read entity labels from BIO, brat, JSONL and DocBin files, and write them as a DocBin."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import spacy
from spacy.tokens import DocBin

from tcm_spacy.components.entities.results import UNKNOWN_LABELS
from tcm_spacy.core.ent_arrays import set_entities
from tcm_spacy.core.tagger import LabelledSpan
from tcm_spacy.io.readers import InputError
from tcm_spacy.text.tables import read_text
from tcm_spacy.training.rows import parse_rows

_TAG_HEADERS = ("tag", "label", "bio", "标签", "标注")
_QUOTED = {'","': ",", '""""': '"'}


class Labelled(NamedTuple):
    """A span's label may be a choice, "A|B". `unknown` labels are not annotated in the text."""

    text: str
    spans: list[LabelledSpan]
    unknown: tuple[str, ...] = ()


def parse_bio(content: str) -> Iterator[Labelled]:
    """`token tag` or `token,tag` lines in BIO, BIOES or BMES; a blank line ends a text."""
    text, spans, is_open = "", list[LabelledSpan](), False
    for number, line in enumerate([*content.replace("\r\n", "\n").split("\n"), ""], 1):
        line = line.rstrip(" \t,")  # a spreadsheet pads its rows, and saves an empty one as ","
        if not line:
            if text:
                yield Labelled(text, spans)
            text, spans, is_open = "", [], False
            continue
        cut = max(line.rfind(separator) for separator in " \t,")
        token, (place, _, label) = line[:cut].strip() or " ", line[cut + 1 :].partition("-")
        token = _QUOTED.get(token, token)
        if number == 1 and cut >= 0 and place.lower() in _TAG_HEADERS:
            continue
        if cut < 0 or not (place == "O" or (place in tuple("BIMELSU") and label)):
            raise ValueError(f"line {number}: expected a token and a tag such as B-HERB or O")
        end = len(text) + len(token)
        if place in "IMEL" and is_open and spans[-1][2] == label:
            spans[-1] = (spans[-1][0], end, label)
        elif place != "O":
            spans.append((len(text), end, label))
        text, is_open = text + token, place in "BIM"


def parse_brat(text: str, annotations: str) -> Labelled:
    spans = []
    for line in annotations.splitlines():
        if line.startswith("T"):
            name, where, mention = line.split("\t", 2)
            label, *offsets = where.replace(";", " ").split()
            start, end = int(offsets[0]), int(offsets[-1])
            if "".join(text[start:end].split()) != "".join(mention.split()):
                raise ValueError(f"{name}: the text at {start}-{end} is not the one annotated")
            spans.append((start, end, label))
    return Labelled(text, spans)


def parse_row(row: dict[str, Any]) -> Labelled:
    """{"text", "spans"}, where a span is [start, end, label] or an object with those keys."""
    key = next((key for key in ("entities", "label") if key in row and "spans" not in row), "spans")
    spans = [(s["start"], s["end"], s["label"]) if isinstance(s, dict) else s for s in row[key]]
    unknown = tuple(row.get("unknown", ()))
    return checked(Labelled(row["text"], [(s[0], s[1], s[2]) for s in spans], unknown))


def read_labels(path: Path) -> Iterator[Labelled]:
    """A JSON, DocBin, brat or BIO file, or a folder of them."""
    if path.is_dir():
        for file in sorted(path.iterdir()):
            is_brat_text = file.suffix == ".txt" and file.with_suffix(".ann").exists()
            if not is_brat_text and file.suffix != ".conf" and not file.name.startswith("."):
                yield from read_labels(file)
    elif path.suffix in (".jsonl", ".json"):
        yield from parse_rows(path, parse_row, '{"text": ..., "spans": [[start, end, label]]}')
    else:
        try:
            yield from map(checked, _read_file(path))
        except ValueError as error:
            raise InputError(f"{path}: {error}") from None


def _read_file(path: Path) -> Iterator[Labelled]:
    if path.suffix == ".spacy":
        for doc in DocBin().from_disk(path).get_docs(spacy.blank("zh").vocab):
            spans = [(ent.start_char, ent.end_char, ent.label_) for ent in doc.ents]
            yield Labelled(doc.text, spans, tuple(UNKNOWN_LABELS.read(doc)))
    elif path.suffix in (".ann", ".txt") and path.with_suffix(".ann").exists():
        yield parse_brat(*(read_text(path.with_suffix(suffix)) for suffix in (".txt", ".ann")))
    elif path.suffix in (".xlsx", ".xls"):
        import pandas

        sheets = pandas.read_excel(path, sheet_name=None, header=None, dtype=str, na_filter=False)
        for sheet in sheets.values():
            yield from parse_bio("\n".join(map("\t".join, sheet.to_numpy().tolist())))
    else:
        yield from parse_bio(read_text(path))


def checked(item: Labelled) -> Labelled:
    """Spans in order and without blank edges. One that cannot be learnt is an error."""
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

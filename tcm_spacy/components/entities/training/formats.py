"""Read entity labels: columns of tags (BIO, CoNLL), brat, DocBin, and several kinds of JSON.

The JSON may be our own, or an export from doccano or Label Studio.
"""

import zipfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import spacy
from spacy.tokens import DocBin

from tcm_spacy.components.entities.results import UNKNOWN_LABELS
from tcm_spacy.components.entities.training.labelled import Labelled, checked
from tcm_spacy.core.tagger import LabelledSpan
from tcm_spacy.io.readers import InputError
from tcm_spacy.text.tables import read_text
from tcm_spacy.training.rows import Row, parse_rows

_TAG_HEADERS = ("tag", "label", "bio", "ner", "标签", "标注")
_QUOTED = {'","': ",", '""""': '"'}
_ROW_FORM = '{"text": ..., "spans": [[start, end, label]]}, or a doccano or Label Studio export'
# The names that different tools give to the same thing.
_SPAN_LISTS = ("spans", "entities", "label", "labels")
_STARTS = ("start", "start_offset")
_ENDS = ("end", "end_offset")
_LABELS = ("label", "labels", "type")
_QUOTES = ("text", "entity", "mention", "word")


def _columns(line: str) -> list[str]:
    """The cells of a line. The first may itself be a space or a comma."""
    cut = max(line.rfind(separator) for separator in " \t,")
    if cut <= 0:
        return [" ", line[1:]] if cut == 0 else [line]
    quoted = next((typed for typed in _QUOTED if line.startswith(typed)), None)
    first, *rest = line[len(quoted or line[0]) :].split(line[cut])
    token = _QUOTED[quoted] if quoted else (line[0] + first).strip() or " "
    return [token, *filter(None, map(str.strip, rest))]


def parse_bio(content: str) -> Iterator[Labelled]:
    """Lines with a token first and its BIO, BIOES or BMES tag last. A blank line ends a text.

    Columns between the two, as in CoNLL, are ignored, and so is a first one of running numbers.
    """
    # A spreadsheet pads its rows, and saves an empty one as ",".
    lines = [line.rstrip(" \t,\r") for line in content.split("\n")]
    rows = [_columns(x) if x and not x.startswith("-DOCSTART-") else [] for x in [*lines, ""]]
    if len(rows[0]) > 1 and rows[0][-1].lower() in _TAG_HEADERS:
        rows[0] = []
    widths = Counter(len(cells) for cells in rows if cells)
    width = max(widths, key=widths.__getitem__, default=0)
    token_column = int(width > 2 and all(cells[0].isdecimal() for cells in rows if cells))
    text, spans, is_open = "", list[LabelledSpan](), False
    for number, cells in enumerate(rows, 1):
        if not cells:
            if text:
                yield Labelled(text, spans)
            text, spans, is_open = "", [], False
            continue
        place, _, label = cells[-1].partition("-")
        if len(cells) < 2 or not (place == "O" or (place in tuple("BIMELSU") and label)):
            raise ValueError(f"line {number}: expected a token and a tag such as B-HERB or O")
        if len(cells) != width:
            raise ValueError(f"line {number} has {len(cells)} columns, and most lines have {width}")
        token = cells[token_column]
        end = len(text) + len(token)
        if place in "IMEL" and is_open and spans[-1][2] == label:
            spans[-1] = (spans[-1][0], end, label)
        elif place != "O":
            spans.append((len(text), end, label))
        text, is_open = text + token, place in "BIM"


def _check_quote(text: str, start: int, end: int, quote: str) -> None:
    """Tools differ in the white space that they quote, so it is not compared."""
    if "".join(text[start:end].split()) != "".join(quote.replace("\\n", "").split()):
        raise InputError(
            f"the text at {start}-{end} is not the one that the span quotes. Offsets count "
            "characters from 0, and the end is not included"
        )


def parse_brat(text: str, annotations: str) -> Labelled:
    spans = []
    for number, line in enumerate(annotations.splitlines(), 1):
        if line.startswith("T"):
            try:
                _, where, quote = line.split("\t", 2)
                label, *offsets = where.replace(";", " ").split()
                start, end = int(offsets[0]), int(offsets[-1])
                _check_quote(text, start, end, quote)
            except InputError as error:
                raise InputError(f"line {number}: {error}") from None
            except (ValueError, IndexError):
                raise InputError(f"line {number}: expected T1, LABEL START END, TEXT") from None
            spans.append((start, end, label))
    return Labelled(text, spans)


def _first(row: Row, keys: tuple[str, ...]) -> Any:
    return row[next((key for key in keys if key in row), keys[0])]


def _span(span: Any, text: str) -> LabelledSpan:
    """From [start, end, label], with or without the quoted text after them, or from an object."""
    if isinstance(span, dict):
        start, end, label = (_first(span, keys) for keys in (_STARTS, _ENDS, _LABELS))
        quotes = [span[key] for key in _QUOTES if span.get(key) is not None]
    else:
        start, end, label, *quotes = span
    if isinstance(label, list):  # Label Studio lets a span have several
        label = "|".join(label)
    if not (type(start) is type(end) is int and isinstance(label, str) and all(label.split("|"))):
        raise InputError("a span needs whole numbers as its offsets, and a name as its label")
    for quote in quotes[:1]:
        _check_quote(text, start, end, str(quote))
    return start, end, label


def parse_row(row: Row) -> Labelled | None:
    """One labelled text, or None for a Label Studio task that nobody has annotated."""
    if isinstance(row.get("data"), dict):
        text = row["data"]["text"]
        done = [one for one in row.get("annotations", ()) if not one.get("was_cancelled")]
        if not done:
            return None
        latest = max(reversed(done), key=lambda one: one.get("updated_at") or "")
        spans = [part["value"] for part in latest["result"] if "labels" in part.get("value", ())]
    else:
        text = _first(row, ("text", "data"))
        # Label Studio's JSON-MIN leaves the list out where it is empty.
        spans = row.get("label", []) if "annotation_id" in row else _first(row, _SPAN_LISTS)
    if not isinstance(text, str):
        raise InputError("the text is not a string")
    unknown = tuple(row.get("unknown", ()))
    return checked(Labelled(text, [_span(span, text) for span in spans], unknown))


def read_labels(path: Path) -> Iterator[Labelled]:
    """A file in any of these formats, or a folder or zip archive of them."""
    suffix = path.suffix.lower()
    if path.is_dir():
        for file in sorted(path.iterdir()):
            is_brat_text = file.suffix == ".txt" and file.with_suffix(".ann").exists()
            is_hidden = file.name.startswith((".", "__"))
            if not is_brat_text and file.suffix != ".conf" and not is_hidden:
                yield from read_labels(file)
    elif suffix == ".zip" and zipfile.is_zipfile(path):  # doccano exports one
        with zipfile.ZipFile(path) as archive, TemporaryDirectory() as folder:
            archive.extractall(folder)
            try:
                yield from read_labels(Path(folder))
            except InputError as error:
                raise InputError(str(error).replace(folder, str(path))) from None
    elif suffix in (".jsonl", ".json"):
        rows = parse_rows(path, parse_row, _ROW_FORM)
        if rows and not any(rows):
            raise InputError(f"{path} has no annotations. Submit each task, then export again.")
        yield from filter(None, rows)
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

        sheets = pandas.read_excel(
            path, sheet_name=None, engine="calamine", header=None, dtype=str, na_filter=False
        )
        for sheet in sheets.values():
            yield from parse_bio("\n".join(map("\t".join, sheet.to_numpy().tolist())))
    else:
        yield from parse_bio(read_text(path))

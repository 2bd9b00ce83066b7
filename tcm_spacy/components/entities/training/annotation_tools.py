"""Write predicted entities as doccano and Label Studio import them. formats.py reads them back."""

import json
from collections.abc import Sequence
from pathlib import Path
from xml.sax.saxutils import quoteattr

from spacy.language import Language

from tcm_spacy.components.entities.merging import entities
from tcm_spacy.components.entities.training.labelled import Labelled
from tcm_spacy.io.readers import Record
from tcm_spacy.training.rows import Row, write_rows

Predicted = Sequence[tuple[str, Labelled]]  # each record's id, and its text with its entities


def predictions(nlp: Language, records: Sequence[Record]) -> Predicted:
    # A browser counts \r\n as one character, which would move every later offset.
    texts = [record.text.replace("\r\n", "\n") for record in records]
    return [
        (record.id, Labelled(text, [entity[:3] for entity in entities(doc)]))
        for record, text, doc in zip(records, texts, nlp.pipe(texts), strict=True)
    ]


def write_doccano(predicted: Predicted, path: Path) -> None:
    """JSON Lines for a sequence labelling project, which keeps `record` as metadata."""
    write_rows(path, ({"text": x.text, "label": x.spans, "record": key} for key, x in predicted))


def write_label_studio(predicted: Predicted, path: Path) -> None:
    """A JSON list of tasks with predictions, for the setup that `label_studio_setup` gives."""
    tasks = [
        {
            "data": {"text": item.text, "record": key},
            "predictions": [{"model_version": "tcm_spacy", "result": _regions(item)}],
        }
        for key, item in predicted
    ]
    path.write_text(json.dumps(tasks, ensure_ascii=False, indent=1), "utf-8")


def _regions(item: Labelled) -> list[Row]:
    return [
        {
            "id": f"entity{number}",
            "from_name": "label",
            "to_name": "text",
            "type": "labels",
            "value": {"start": start, "end": end, "text": item.text[start:end], "labels": [label]},
        }
        for number, (start, end, label) in enumerate(item.spans)
    ]


def label_studio_setup(nlp: Language, predicted: Predicted) -> str:
    """The labelling interface, with the model's labels and any others that were found."""
    found = {label for _, item in predicted for *_, label in item.spans}
    labels = sorted({*nlp.pipe_labels.get("tcm_ner", ()), *found})
    choices = "".join(f"    <Label value={quoteattr(label)}/>\n" for label in labels)
    return (
        f'<View>\n  <Labels name="label" toName="text">\n{choices}  </Labels>\n'
        '  <Text name="text" value="$text"/>\n</View>\n'
    )

"""The record view in Jupyter."""

from dataclasses import dataclass
from typing import Any

from markupsafe import Markup
from spacy.tokens import Doc

from tcm_spacy.core.record import to_record
from tcm_spacy.report.record import record_html
from tcm_spacy.report.templates import render


@dataclass(frozen=True, repr=False)
class RecordView:
    """Jupyter draws it. Elsewhere, put `html` in a page."""

    html: str

    def _repr_html_(self) -> str:
        return self.html


def show(doc: Doc | dict[str, Any]) -> RecordView:
    """The view of a processed Doc, or of a line of a .jsonl output."""
    found = to_record(doc) if isinstance(doc, Doc) else doc
    record = Markup(record_html(found, title=found.get("id")))
    return RecordView(render("notebook.html", record=record))

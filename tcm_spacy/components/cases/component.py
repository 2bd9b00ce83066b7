"""`tcm_sections`: sentences, sections and visits."""

from typing import Any

import numpy as np
from spacy.tokens import Doc

from tcm_spacy.components.cases.results import SECTIONS, layout_of, write_case
from tcm_spacy.core.analyses import analysis
from tcm_spacy.core.pipes import RulePipe
from tcm_spacy.core.splitting import token_bounds


class Sectionizer(RulePipe):
    def __call__(self, doc: Doc) -> Doc:
        known = analysis(doc)
        write_case(doc)
        SECTIONS.write(doc, layout_of(known)[0])
        if not doc.has_annotation("SENT_START"):
            starts, _ = token_bounds(doc)
            flags = np.full(len(known.text), -1)
            flags[[start for start, _ in known.sentences]] = 1
            column: Any = flags[starts].view(np.uint64)
            doc.from_array(["SENT_START"], column)
        return doc

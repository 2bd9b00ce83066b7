"""`tcm_sections`: sentences, sections and visits."""

from typing import Any

import numpy as np
from spacy.tokens import Doc

from tcm_spacy.components.cases.results import SECTIONS, VISITS, layout_of
from tcm_spacy.core.analyses import analysis
from tcm_spacy.core.pipes import RulePipe
from tcm_spacy.core.splitting import token_bounds


class Sectionizer(RulePipe):
    def __call__(self, doc: Doc) -> Doc:
        known = analysis(doc)
        sections, visits = layout_of(known)
        SECTIONS.write(doc, sections)
        VISITS.write(doc, visits)
        if not doc.has_annotation("SENT_START"):
            starts, _ = token_bounds(doc)
            flags = np.full(len(known.text), -1)
            flags[[start for start, _ in known.sentences]] = 1
            column: Any = flags[starts].view(np.uint64)
            doc.from_array(["SENT_START"], column)
        return doc

"""`tcm_sections`: sentences, sections and visits."""

from typing import Any

import numpy as np
from spacy.tokens import Doc

from tcm_spacy.architectures.pipes import RulePipe
from tcm_spacy.results.analyses import analysis
from tcm_spacy.results.fields import SECTIONS, VISITS
from tcm_spacy.results.splitting import token_bounds


class Sectionizer(RulePipe):
    def __call__(self, doc: Doc) -> Doc:
        known = analysis(doc)
        SECTIONS.write(doc, known.sections)
        VISITS.write(doc, known.visits)
        if not doc.has_annotation("SENT_START"):
            starts, _ = token_bounds(doc)
            flags = np.full(len(known.text), -1)
            flags[[start for start, _ in known.sentences]] = 1
            column: Any = flags[starts].view(np.uint64)
            doc.from_array(["SENT_START"], column)
        return doc

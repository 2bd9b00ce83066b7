"""`tcm_sections`: sentences, sections and visits."""

from typing import Any

import numpy as np
from spacy.attrs import IDX
from spacy.tokens import Doc

from tcm_spacy.components.cases.results import SECTIONS, layout_of, write_case
from tcm_spacy.core.analyses import analysis
from tcm_spacy.core.pipes import RulePipe


class Sectionizer(RulePipe):
    def __call__(self, doc: Doc) -> Doc:
        known = analysis(doc)
        write_case(doc)
        SECTIONS.write(doc, layout_of(known)[0])
        if not doc.has_annotation("SENT_START"):
            firsts = {start for start, _ in known.sentences}
            flags = [1 if start in firsts else -1 for start in doc.to_array(IDX).tolist()]
            column: Any = np.array(flags, dtype=np.int64).view(np.uint64)
            doc.from_array(["SENT_START"], column)
        return doc

"""Train the Word2Vec vectors that `tcm_syndrome` starts from.

python -m tcm_spacy.components.syndrome.training.vectors TEXTS.jsonl... OUT
"""

import sys
from pathlib import Path

from tcm_spacy.components.syndrome.findings import FINDING_FILES, visit_findings
from tcm_spacy.components.syndrome.units import word_units
from tcm_spacy.text.analysis import Analysis
from tcm_spacy.text.word_lists import installed
from tcm_spacy.training.command import run
from tcm_spacy.training.rows import row_texts
from tcm_spacy.training.word2vec import word2vec


def main(
    texts: list[Path], output: Path, width: int = 64, epochs: int = 8, min_count: int = 4
) -> None:
    """Each line of TEXTS has a `text`. Only the words that the component reads are learnt."""
    lists = installed(FINDING_FILES)
    records = [
        [sys.intern(unit.form) for unit in word_units(visit.findings, lists)]
        for path in texts
        for text in dict.fromkeys(row_texts(path))
        for visit in visit_findings(Analysis(text))
    ]
    vectors = word2vec(records, width, sg=1, window=6, min_count=min_count, epochs=epochs)
    if not len(vectors):
        raise ValueError(
            f"No word of a finding occurs {min_count} times. Is the text column the right one?"
        )
    output.parent.mkdir(parents=True, exist_ok=True)
    vectors.save_word2vec_format(output)
    print(f"{len(vectors)} vectors from {sum(map(len, records))} words")


if __name__ == "__main__":
    run(main)

"""Train the Word2Vec vectors that `tcm_syndrome` starts from.

python -m tcm_spacy.training.syndrome.vectors TEXTS.jsonl... OUT
"""

import sys
from collections import Counter
from itertools import chain
from pathlib import Path

from tcm_spacy.clinical.analysis import Analysis
from tcm_spacy.clinical.syndrome.findings import examination_clauses
from tcm_spacy.extras import needs
from tcm_spacy.training.command import run
from tcm_spacy.training.rows import row_texts


def main(
    texts: list[Path], output: Path, width: int = 64, epochs: int = 8, min_count: int = 4
) -> None:
    """Each line of TEXTS has a `text`. Only the words that the component reads are learnt."""
    with needs("train"):
        from gensim.models import Word2Vec

    records = [
        [sys.intern(word.form) for clause in examination_clauses(Analysis(text)) for word in clause]
        for path in texts
        for text in dict.fromkeys(row_texts(path))
    ]
    if max(Counter(chain.from_iterable(records)).values(), default=0) < min_count:
        raise ValueError(
            f"No word of a finding occurs {min_count} times. Is the text column the right one?"
        )
    # One worker, so that a run can be repeated.
    model = Word2Vec(
        records, vector_size=width, sg=1, window=6, min_count=min_count, epochs=epochs, workers=1
    )
    output.parent.mkdir(parents=True, exist_ok=True)
    model.wv.save_word2vec_format(output)
    print(f"{len(model.wv)} vectors from {model.corpus_total_words} words")


if __name__ == "__main__":
    run(main)

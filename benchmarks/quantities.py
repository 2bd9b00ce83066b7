"""Time the pipeline up to tcm_prescriptions beside zh_core_web_sm, on case records.

python benchmarks/quantities.py CORPORA
"""

import time
from pathlib import Path

import spacy
import torch
import typer
from spacy.language import Language

from tcm_spacy.training.assemble import ORDER


def _seconds(nlp: Language, texts: list[str]) -> float:
    start = time.process_time()
    list(nlp.pipe(texts))
    return time.process_time() - start


def main(corpora: Path, rounds: int = 5, cases: int = 80) -> None:
    torch.set_num_threads(1)
    ours = spacy.load("tcm_spacy", exclude=ORDER[ORDER.index("tcm_prescriptions") + 1 :])
    peer = spacy.load("zh_core_web_sm")
    lines = (corpora / "corpus/ckcest_cases/test.txt").read_text("utf-8").splitlines()
    texts = [line.split("\t", 1)[1] for line in lines]
    # Each round has new text. The first only warms up.
    for number in range(rounds + 1):
        batch = texts[number * cases : (number + 1) * cases]
        ratio = _seconds(peer, batch) / _seconds(ours, batch)
        if number:
            print(f"{sum(map(len, batch)):,} characters: {ratio:.1f} times as fast")


if __name__ == "__main__":
    typer.run(main)

"""Build the corpus of measurement links.

python -m tcm_spacy.components.quantities.training.convert SOURCE OUT
"""

from collections import Counter
from pathlib import Path
from random import Random

from tcm_spacy.components.quantities.training.generated import Generator
from tcm_spacy.components.quantities.training.labels import (
    Labelled,
    follow_pointers,
    read_labelled,
)
from tcm_spacy.components.quantities.training.sources import read_passages
from tcm_spacy.components.quantities.training.weak import weak_labels
from tcm_spacy.training.command import run
from tcm_spacy.training.rows import write_rows

SPLITS = ("train", "dev", "test")
WEAK_PASSAGES = {"notes": 1400, "reports": 1100, "modern": 900, "classical": 1100, "online": 500}
_SHORT_PASSAGE = 130


def weak_passages(corpora: Path, splits: dict[str, list[Labelled]]) -> list[Labelled]:
    """Weakly labelled passages, none from a record or a stretch of a book that is held out."""
    held = {
        (p["file"], p["row"], p["start"] // 2000) for split in SPLITS[1:] for p in splits[split]
    }
    labelled = {p["text"] for passages in splits.values() for p in passages}
    passages = list(read_passages(corpora))
    Random(0).shuffle(passages)
    counts: Counter[tuple[str, bool]] = Counter()
    found = []
    for passage in passages:
        genre, text = passage.genre, passage.text
        apart = (
            passage.file,
            passage.row,
            passage.start // 2000,
        ) not in held and text not in labelled
        if apart and len(text) <= _SHORT_PASSAGE and counts[genre, True] < WEAK_PASSAGES[genre]:
            weak = weak_labels(text)
            has_measures = bool(weak["quantities"])
            # A few passages with only dates and codes teach what is no quantity.
            if has_measures or counts[genre, False] < WEAK_PASSAGES[genre] // 12:
                counts[genre, has_measures] += 1
                found.append(weak)
    return found


def main(
    source: Path,
    out: Path,
    labels: Path = Path("assets/labels"),
    generated: int = 3000,
    repeat: int = 4,
) -> None:
    """SOURCE is the folder of public corpora, or a JSON lines file of labelled passages."""
    generator = Generator()
    weak: list[Labelled] = []
    if source.is_dir():
        splits = {
            s: list(follow_pointers(labels / f"quantities_{s}.jsonl", source)) for s in SPLITS
        }
        weak = weak_passages(source, splits)
    else:
        own = read_labelled(source)
        if len(own) < 3:
            raise ValueError(f"{source} needs at least 3 passages: to train, tune and test.")
        splits = {"dev": own[::10], "test": own[1::10]}
        splits["train"] = [p for i, p in enumerate(own) if i % 10 > 1]
    print({split: len(passages) for split, passages in splits.items()}, "weak:", len(weak))
    train = splits["train"] * repeat + list(generator.passages(generated))
    train += [generator.with_unlisted_names(p) if i % 2 else p for i, p in enumerate(weak)]
    Random(0).shuffle(train)
    for split, passages in {**splits, "train": train}.items():
        write_rows(out / f"{split}.jsonl", passages)


if __name__ == "__main__":
    run(main)

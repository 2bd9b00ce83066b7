"""Build the corpus of names, links and kinds.

python -m tcm_spacy.components.quantities.training.convert SOURCE OUT
"""

from pathlib import Path

from tcm_spacy.components.quantities.training.labels import (
    Labelled,
    follow_pointers,
    read_labelled,
)
from tcm_spacy.components.quantities.training.sources import corpus_words
from tcm_spacy.components.quantities.training.variants import with_other_names, with_pdf_noise
from tcm_spacy.components.quantities.training.written import Writer, parse_written
from tcm_spacy.text.tables import data_rows
from tcm_spacy.training.command import run
from tcm_spacy.training.held_out import is_test_text
from tcm_spacy.training.rows import write_rows

SPLITS = ("train", "dev", "test")


def read_written(path: Path) -> list[Labelled]:
    """The sentences of a file in the notation of written.py, one a line."""
    return [parse_written(sentence) for (sentence,) in data_rows(path)]


def main(
    source: Path,
    out: Path,
    labels: Path = Path("assets/labels"),
    generated: int = 13000,
    repeat: int = 4,
) -> None:
    """SOURCE is the folder of public corpora, or a JSON lines file of labelled passages.

    Each training passage is used REPEAT times, all but the first with other names in it.
    GENERATED sentences are made from written patterns.
    """
    if source.is_dir():
        writer = Writer(corpus_words(source))
        splits = {
            s: list(follow_pointers(labels / f"quantities_{s}.jsonl", source)) for s in SPLITS
        }
        splits["train"] = [p for p in splits["train"] if not is_test_text(p["text"])]
        for split in SPLITS[1:]:
            splits[split] += read_written(labels / f"quantities_written_{split}.txt")
    else:
        writer, own = Writer(), read_labelled(source)
        if len(own) < 3:
            raise ValueError(f"{source} needs at least 3 passages: to train, tune and test.")
        splits = {"dev": own[::10], "test": own[1::10]}
        splits["train"] = [p for i, p in enumerate(own) if i % 10 > 1]
    print({split: len(passages) for split, passages in splits.items()})
    train = splits["train"] + [with_other_names(p, writer) for p in splits["train"] * (repeat - 1)]
    train += [
        with_pdf_noise(passage, writer.random) if number % 3 else passage
        for number, passage in enumerate(writer.passages(generated))
    ]
    writer.random.shuffle(train)
    for split, passages in {**splits, "train": train}.items():
        write_rows(out / f"{split}.jsonl", passages)


if __name__ == "__main__":
    run(main)

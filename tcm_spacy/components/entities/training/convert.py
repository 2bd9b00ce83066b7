"""Make train/ and dev.spacy for `tcm_ner`, from the public corpora or from your own labels."""

import random
import shutil
from pathlib import Path

import typer

from tcm_spacy.components.entities.training.formats import read_labels
from tcm_spacy.components.entities.training.labelled import Labelled, checked, write_docbin
from tcm_spacy.components.entities.training.passages import labelled_passages, weak_passages
from tcm_spacy.components.entities.training.public import PUBLIC_CORPORA, is_corpora_folder, tcm_bio
from tcm_spacy.training.rows import row_texts

WEAK_SENTENCES = 3000
DEV_SHARE = 0.1


def _public_sets(corpora: Path, labels: Path, unlabelled: Path) -> dict[str, list[Labelled]]:
    dev = list(labelled_passages(corpora, labels, "dev"))
    dev_text = "".join("".join(item.text.split()) for item in dev)
    weak = weak_passages(row_texts(unlabelled), WEAK_SENTENCES)
    return {
        **{f"train/{name}": list(read(corpora)) for name, read in PUBLIC_CORPORA.items()},
        "train/labelled": list(labelled_passages(corpora, labels, "train")),
        "train/weak": [item for item in weak if "".join(item.text.split()) not in dev_text],
        "dev": dev,
        **{
            f"tcm_bio/{part}": list(map(checked, tcm_bio(corpora, part)))
            for part in ("train", "dev", "test")
        },
    }


def _own_sets(source: Path) -> dict[str, list[Labelled]]:
    items = list(read_labels(source))
    if len(items) < 2:
        raise ValueError(f"{source} has {len(items)} labelled texts; train and dev need one each.")
    random.Random(0).shuffle(items)
    held = max(int(len(items) * DEV_SHARE), 1)
    return {"train/labelled": items[held:], "dev": items[:held]}


def main(
    source: Path = typer.Argument(exists=True, help="The corpora folder, or your own labels."),
    output: Path = typer.Argument(),
    labels: Path = Path("assets/labels/entities.jsonl"),
    unlabelled: Path = Path("runs/corpus/yian/train.jsonl"),
) -> None:
    sets = (
        _public_sets(source, labels, unlabelled) if is_corpora_folder(source) else _own_sets(source)
    )
    # Training reads the whole folder, so an earlier source must not linger there.
    shutil.rmtree(output / "train", ignore_errors=True)
    for name, items in sets.items():
        write_docbin(items, output / f"{name}.spacy")
        print(f"{name}: {len(items)} texts, {sum(len(item.text) for item in items)} characters")

"""Carry a CoNLL-U treebank over to jieba's words, for the linker's parser.

python -m tcm_spacy.components.quantities.training.treebank TREEBANK OUT
"""

from itertools import accumulate
from pathlib import Path

from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

from tcm_spacy.components.quantities.networks.parsing import cut_words
from tcm_spacy.text.folding import fold
from tcm_spacy.training.command import run
from tcm_spacy.training.conllu import Word, read_conllu
from tcm_spacy.training.held_out import is_test_text


def resegment(sentence: list[Word]) -> list[Word]:
    """The same tree over jieba's words. Each takes the arc of the highest word that ends in it."""
    folded = fold("".join(form for form, _, _ in sentence))
    pieces = [folded[start:end] for start, end in cut_words(folded, 0, len(folded))]
    piece_at = [index for index, piece in enumerate(pieces) for _ in piece]
    homes = [piece_at[end - 1] for end in accumulate(len(form) for form, _, _ in sentence)]
    # A piece in which no word ends is the first part of the next one.
    words = [(piece, index + 1, "compound") for index, piece in enumerate(pieces)]
    for index in sorted(range(len(sentence)), key=lambda i: -_depth(sentence, i)):
        _, head, relation = sentence[index]
        home = homes[index]
        words[home] = (
            pieces[home],
            homes[head],
            "ROOT" if head == index else relation.split(":")[0],
        )
    return words


def _depth(sentence: list[Word], index: int) -> int:
    for depth in range(len(sentence)):
        if sentence[index][1] == index:
            return depth
        index = sentence[index][1]
    raise ValueError("A sentence of the treebank has a cycle in place of a root.")


def main(treebank: Path, out: Path) -> None:
    """TREEBANK is a folder with *train.conllu and *dev.conllu, or one file to split 9:1."""
    if treebank.is_dir():
        splits = {
            split: [
                s for path in sorted(treebank.glob(f"*{split}.conllu")) for s in read_conllu(path)
            ]
            for split in ("train", "dev")
        }
    else:
        sentences = list(read_conllu(treebank))
        splits = {"train": [s for i, s in enumerate(sentences) if i % 10], "dev": sentences[::10]}
    out.mkdir(parents=True, exist_ok=True)
    vocab = Vocab()
    for split, sentences in splits.items():
        docs = DocBin(attrs=["ORTH", "HEAD", "DEP"])
        for sentence in sentences:
            if not is_test_text("".join(form for form, _, _ in sentence)):
                words, heads, deps = map(list, zip(*resegment(sentence), strict=True))
                docs.add(Doc(vocab, words, [False] * len(words), heads=heads, deps=deps))
        if not len(docs):
            raise ValueError(f"{treebank} has no CoNLL-U sentences for {split}.")
        docs.to_disk(out / f"trees_{split}.spacy")
        print(f"{split}: {len(docs)} trees")


if __name__ == "__main__":
    run(main)

"""How many of the mentions in each NER corpus the lexicon and its grammars know."""

from pathlib import Path

import typer

from tcm_spacy.components.entities.training.formats import read_labels
from tcm_spacy.text.analysis import Analysis
from tcm_spacy.text.lexicon import builtin_lexicon
from tcm_spacy.training.command import run


def _is_known(mention: str) -> bool:
    return [term[:2] for term in Analysis(mention).terms] == [(0, len(mention))]


def main(
    converted: Path = typer.Argument(exists=True, help="The train folder from convert."),
) -> None:
    print(f"{len(builtin_lexicon())} terms")
    for file in sorted(converted.glob("*.spacy")):
        mentions = [
            item.text[start:end] for item in read_labels(file) for start, end, _ in item.spans
        ]
        known = set(filter(_is_known, set(mentions)))
        share = sum(mention in known for mention in mentions) / len(mentions)
        print(
            f"{file.stem:20} {len(mentions):6} mentions, {share:.1%} known; "
            f"{len(set(mentions)):6} distinct, {len(known) / len(set(mentions)):.1%} known"
        )


if __name__ == "__main__":
    run(main)

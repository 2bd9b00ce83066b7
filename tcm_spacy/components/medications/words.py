"""The words of data/words.tsv, as patterns."""

from pathlib import Path

from tcm_spacy.text.tables import data_rows, expand_choices

DATA = Path(__file__).with_name("data")
WORDS = {kind: list(expand_choices(words)) for kind, words in data_rows(DATA / "words.tsv")}
ROUTES = {
    word: kind.removeprefix("route ")
    for kind, words in WORDS.items()
    if kind.startswith("route ")
    for word in words
}

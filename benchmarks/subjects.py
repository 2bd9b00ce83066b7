"""How often a symptom phrase in the dev posts goes to the wrong person.

python benchmarks/subjects.py assets/corpora
"""

import sys
from collections import Counter
from pathlib import Path
from unittest.mock import patch

import spacy
from spacy.language import Language

from tcm_spacy.components.context import posts
from tcm_spacy.components.context.training.examples import Labelled, public


def count_errors(nlp: Language, labelled: list[Labelled]) -> None:
    found, wrong = Counter[str](), Counter[str]()
    for post in labelled:
        if post.split != "dev" or not post.subjects:
            continue
        phrases = nlp(post.text)._.depression.symptoms
        for start, end, subject in post.subjects:
            given = [one.subject for one in phrases if one.start < end and start < one.end]
            if given:
                found[subject] += 1
                wrong[subject] += (given[0] == "patient") != (subject == "patient")
    print(f"Other people's symptoms given to the writer: {wrong['other']} of {found['other']}")
    print(f"The writer's symptoms given to others: {wrong['patient']} of {found['patient']}")


def main(corpora: Path) -> None:
    nlp = spacy.load("tcm_spacy", enable=["tcm_depression"])
    labelled = public(corpora, Path("assets/labels"))
    count_errors(nlp, labelled)
    print("The rules alone, without the classifier:")
    with patch.object(posts, "says_yes", return_value=False):
        count_errors(nlp, labelled)


if __name__ == "__main__":
    main(Path(sys.argv[1]))

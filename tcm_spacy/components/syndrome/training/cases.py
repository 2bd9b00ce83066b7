"""Labelled cases as JSON lines, and as spaCy examples."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.vocab import Vocab

from tcm_spacy.components.syndrome.elements import ElementTable, builtin_table
from tcm_spacy.text.folding import fold
from tcm_spacy.training.held_out import digest, letters
from tcm_spacy.training.rows import read_rows, write_rows

SPLITS = ("train", "dev", "test")


@dataclass
class Case:
    """An element that is in neither `elements` nor `unknown` is absent."""

    text: str
    elements: list[str]
    unknown: list[str] = field(default_factory=list)
    source: str = ""
    group: str | None = None  # a doctor or a disease
    repeat: int = 1  # how often an epoch holds it
    scores: dict[str, float] = field(default_factory=dict)  # a teacher's, in place of `elements`
    likely: dict[str, float] = field(default_factory=dict)  # targets for some of the `unknown`

    def cats(self, labels: Iterable[str]) -> dict[str, float]:
        scores = self.scores or dict.fromkeys(self.elements, 1.0)
        return {name: scores.get(name, 0.0) for name in labels if name not in self.unknown}

    def bucket(self, count: int, salt: str = "") -> int:
        """The same for a repeated record, so that no split or fold holds another's text."""
        return int(digest(salt + letters(fold(self.text))), 16) % count


def named_case(
    text: str,
    name: str,
    table: ElementTable,
    *,
    source: str = "",
    open_locations: bool = False,
    possible: str = "",
) -> Case:
    """A case labelled by its syndrome name. What `possible` names besides is unknown.

    With `open_locations`, a name without a location leaves every location unknown.
    """
    elements, unknown = table.split(name)
    unknown += [element for part in table.split(possible) for element in part]
    locations = [element for element, kind in table.kinds.items() if kind == "location"]
    if open_locations and set(elements).isdisjoint(locations):
        unknown += locations
    return Case(text, elements, [e for e in dict.fromkeys(unknown) if e not in elements], source)


def write_cases(path: Path, cases: Iterable[Case]) -> None:
    write_rows(path, map(asdict, cases))


def read_cases(path: Path) -> list[Case]:
    return [Case(**row) for row in read_rows(path)]


def label_names(cases: Sequence[Case]) -> list[str]:
    """The built-in elements, then any others that the cases have."""
    return list(dict.fromkeys([*builtin_table().kinds, *(e for c in cases for e in c.elements)]))


def read_examples(path: Path | None, nlp: Language) -> Iterator[Example]:
    """Each Doc is one token: the component cuts words itself, and tokens would fill the memory."""
    if path is None:
        raise ValueError("Give the cases with --paths.train and --paths.dev.")
    cases = read_cases(Path(path))
    labels = label_names(cases)
    vocab = Vocab()  # not the pipeline's, which would be saved with every record in it
    for case in cases:
        example = Example(Doc(vocab, [case.text], [False]), Doc(vocab, [case.text], [False]))
        example.reference.cats = case.cats(labels) | case.likely
        yield from [example] * case.repeat

"""The corpus of the default model, from the public data and the project's own labels."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import pairwise
from pathlib import Path

from tcm_spacy.components.syndrome.elements import builtin_table
from tcm_spacy.components.syndrome.training import sources
from tcm_spacy.components.syndrome.training.cases import SPLITS, Case, named_case
from tcm_spacy.text.folding import fold
from tcm_spacy.text.tables import read_text, tab_rows
from tcm_spacy.training.held_out import digest, is_test_text, letters
from tcm_spacy.training.pretraining.case_corpus import SeenText
from tcm_spacy.training.pretraining.cleaning import unwrapped
from tcm_spacy.training.rows import read_rows

# A text is a near-duplicate when this share of the shorter one's character pairs is in both.
NEAR_DUPLICATE = 0.6
# Twentieths of each source for dev, and as many for test. The other sources repeat one
# another's wording, so held-out rows of theirs would flatter a model.
_HELD_OUT = {"vignettes": 2, "tcm_sd_500": 2, "best4sdt": 3, "tcwmsdt": 3, "tcmeval_sdt": 3}
_HELD_OUT |= {"labelled_books": 2}
_REPEAT = {"exams": 4, "vignettes": 3, "best4sdt": 4, "labelled_books": 2}
# Physicians name more locations than a syndrome's name does. So a location that a label leaves
# open is taught as likely, unless the label leaves nearly all of them open.
_OPEN_LOCATION, _MOST_OPEN = 0.6, 5


def _with(case: Case, names: Iterable[str]) -> Case:
    """The case with more elements; one written ?element is left open."""
    names = list(names)
    case.elements = list(dict.fromkeys([*case.elements, *(n for n in names if n[0] != "?")]))
    unknown = dict.fromkeys([*case.unknown, *(name[1:] for name in names if name[0] == "?")])
    case.unknown = [name for name in unknown if name not in case.elements]
    return case


def _labelled_books(corpora: Path, labels: Path) -> Iterator[Case]:
    """Join our labels, which hold no text, to the passages that they point at."""
    book = cache(lambda source: read_text(corpora / source))
    for row in read_rows(labels):
        text = book(row["source"])[row["start"] : row["end"]]
        if digest(text) != row["digest"]:
            raise ValueError(f"{row['source']} is not the file that was labelled.")
        names = [*row["add"], *(f"?{name}" for name in row["open"])]
        yield _with(Case(unwrapped(text), [], source="labelled_books"), names)


def labelled_cases(folder: Path, labels: Path, unlabelled: Path | None) -> Iterator[Case]:
    table = builtin_table()
    for source in ("vignettes", "outpatients", "exams"):
        for names, text in tab_rows(read_text(labels / f"syndrome_{source}.tsv")):
            yield _with(Case(text, [], source=source), names.replace("-", "").split())
    if unlabelled:
        yield from _labelled_books(folder.parent, labels / "syndrome_cases.jsonl")
    located = tab_rows(read_text(labels / "syndrome_diseases.tsv"))
    diseases = [(names.split(), words.split()) for names, words in located]
    streams = {
        "best4sdt": sources.best4sdt(folder),
        "tcwmsdt": sources.tcwmsdt(folder),
        "tcmeval_sdt": sources.tcmeval_sdt(folder),
        "tcm_sd_500": sources.tcm_sd_500(folder),
        "tcm_sd_knowledge": sources.tcm_sd_knowledge(folder),
        "gbt_16751_text": sources.gbt_16751_text(folder),
        "books": sources.stated_cases(unlabelled) if unlabelled else (),
    }
    for source, stream in streams.items():
        for text, name, possible, disease in stream:
            lies_in = next((n for n, words in diseases if any(w in disease for w in words)), [])
            case = named_case(
                text, name, table, source=source, open_locations=not lies_in, possible=possible
            )
            if any(table.kinds[element] == "nature" for element in case.elements):
                yield _with(case, lies_in)


def _char_pairs(text: str) -> set[tuple[str, str]]:
    return set(pairwise(letters(fold(text))))


def public_corpus(folder: Path, labels: Path, unlabelled: Path | None) -> dict[str, list[Case]]:
    """The three splits, without anything like a test text. It prints counts and never a text."""
    tests = read_rows(folder / "mtcmb/TCM-Diagnosis.jsonl")
    test_pairs = [_char_pairs(row["question"]) for row in tests]
    splits: dict[str, list[Case]] = {split: [] for split in SPLITS}
    counts: Counter[tuple[str, str]] = Counter()
    held_out = SeenText()
    found = list(labelled_cases(folder, labels, unlabelled))
    # Held-out cases come first, so that a copy of one is known when training rows are chosen.
    for split, case in sorted(((_split(c), c) for c in found), key=lambda p: p[0] == "train"):
        pairs = _char_pairs(case.text)
        if not pairs:
            continue
        if is_test_text(case.text) or any(
            len(pairs & test) >= NEAR_DUPLICATE * min(len(pairs), len(test)) for test in test_pairs
        ):
            split = "like a test text"
        elif not held_out.add(case.text) and case.source in ("books", "tcmeval_sdt"):
            split = "duplicate"
        else:
            if split == "train":
                case.repeat, case.likely = _REPEAT.get(case.source, 1), _likely_locations(case)
            splits[split].append(case)
        counts[case.source, split] += 1
    for (source, fate), count in sorted(counts.items()):
        print(f"{source:20} {fate:18} {count}")
    return splits


def _likely_locations(case: Case) -> dict[str, float]:
    names = [name for name in case.unknown if builtin_table().kinds[name] == "location"]
    return dict.fromkeys(names, _OPEN_LOCATION) if len(names) <= _MOST_OPEN else {}


def _split(case: Case) -> str:
    share, bucket = _HELD_OUT.get(case.source, 0), case.bucket(20)
    return "dev" if bucket < share else "test" if bucket < 2 * share else "train"

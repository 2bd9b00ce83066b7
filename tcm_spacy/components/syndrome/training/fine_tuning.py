"""`tcm-spacy train syndrome`: fine-tune the classifier on a table, and learn that table's rules."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from tcm_spacy.components.syndrome.elements import ElementTable
from tcm_spacy.components.syndrome.embedding import copy_weights
from tcm_spacy.components.syndrome.results import SYNDROME_ELEMENTS
from tcm_spacy.components.syndrome.training.cases import Case, read_examples, write_cases
from tcm_spacy.components.syndrome.training.convert import TableReader
from tcm_spacy.components.syndrome.training.extraction import RuleSettings
from tcm_spacy.components.syndrome.training.growing import ForestSettings
from tcm_spacy.components.syndrome.training.observations import (
    Observation,
    network_scores,
    observe,
    scored,
)
from tcm_spacy.components.syndrome.training.rules import add_rules
from tcm_spacy.core.extras import needs
from tcm_spacy.io.readers import read_table
from tcm_spacy.io.readers.columns import split_names
from tcm_spacy.training.fine_tuning import (
    FineTuning,
    Scores,
    check_enough,
    invented_texts,
    steps_for,
)

_CONFIG = Path(__file__).with_name("data") / "fine_tune.cfg"
_NAME, _RULES = "tcm_syndrome", "tcm_syndrome_rules"
_FEWEST_RECORDS = 20  # each of two folds, and the held-out tenth, must have some
_FEWEST_FOR_NEW_ELEMENT = 5


@dataclass(frozen=True)
class TableOptions:
    """How to read the user's table. `tcm-spacy train syndrome --help` explains each field."""

    text_column: str = ""
    syndrome_column: str = ""
    group_column: str = ""
    only: str = ""
    sheet: str | None = None
    encoding: str | None = None
    elements: Path | None = None
    open_locations: bool = False


def _read(run: FineTuning, data: Path, options: TableOptions, table: ElementTable) -> list[Case]:
    reader = TableReader(table, open_locations=options.open_locations)
    asked = [*split_names(options.text_column), *split_names(options.syndrome_column)]
    rows = read_table(data, encoding=options.encoding, sheet=options.sheet, expected=asked)
    columns = options.text_column, options.syndrome_column, options.group_column
    cases = list(reader.cases(rows, *columns))
    reader.write_names(run.beside_model / "names.csv")
    for reason, count in reader.left_out.items():
        print(f"Left out {count} row(s): {reason}.")
    if options.only and not (cases := [case for case in cases if case.group == options.only]):
        raise ValueError(f"No record has {options.only!r} in the column given by --group-column.")
    check_enough(len({case.text for case in cases}), data, _FEWEST_RECORDS)
    if len({frozenset(case.elements) for case in cases}) < 2:
        raise ValueError(f"{data} has only one syndrome. Training needs two or more.")
    return cases


def _add_elements(pipe: Any, kinds: dict[str, str]) -> None:
    """Rebuild the network with rows for more elements, and keep every weight that it had."""
    old_network, old_labels, lists = pipe.network, pipe.labels, pipe.word_lists
    kinds = pipe.cfg["kinds"] | kinds
    pipe.build(pipe.cfg | {"labels": list(kinds), "kinds": kinds})
    copy_weights(pipe.network, pipe.labels, old_network, old_labels)
    pipe.use_word_lists(lists)


def _rehearsal(run: FineTuning, unknown: list[str]) -> list[Case]:
    """Invented records with the scores that the model gives them now."""
    labels = run.component(_NAME).labels
    cases = [Case(text, [], unknown) for text in invented_texts("findings")]
    rows = network_scores(run.nlp, labels, cases).tolist()
    return [
        replace(case, scores=dict(zip(labels, row, strict=True)))
        for case, row in zip(cases, rows, strict=True)
    ]


def fine_tune_syndrome(run: FineTuning, data: Path, options: TableOptions) -> None:
    """Fine-tune `tcm_syndrome` on a table of records, and replace `tcm_syndrome_rules`."""
    with needs("train"):
        import sklearn  # noqa: F401  It is needed after the training, which would be too late.

    nlp, pipe = run.nlp, run.component(_NAME)
    forest = run.take_settings("forest", ForestSettings)
    rules = run.take_settings("rules", RuleSettings)
    table = ElementTable.load(options.elements)
    cases = _read(run, data, options, table)
    # By text, so that a repeated record is never held out from itself.
    texts = sorted({case.bucket(2**40) for case in cases})
    dev_texts, first_fold = set(texts[::10]), set(texts[: len(texts) // 2])
    dev = [case for case in cases if case.bucket(2**40) in dev_texts]
    train = [case for case in cases if case.bucket(2**40) not in dev_texts]
    folds = [
        [c for c in train if (c.bucket(2**40) in first_fold) == side] for side in (True, False)
    ]
    counts = Counter(element for case in train for element in case.elements)
    new = [e for e, n in counts.items() if n >= _FEWEST_FOR_NEW_ELEMENT and e not in pipe.labels]
    if rare := sorted(set(counts) - {*new, *pipe.labels}):
        print(f"Not learnt, with under {_FEWEST_FOR_NEW_ELEMENT} records each: {' '.join(rare)}")
    rehearsal = _rehearsal(run, new)
    write_cases(run.work / "dev.jsonl", dev)
    base = pipe.linear, pipe.labels

    def learn(own: Sequence[Case], *, quiet: bool) -> None:
        # A small table is repeated, so that it makes up about half of an epoch.
        repeat = max(len(rehearsal) // len(own), 1)
        write_cases(
            run.work / "train.jsonl", [*(replace(c, repeat=repeat) for c in own), *rehearsal]
        )
        if pipe.linear:
            pipe.fit_linear_path(list(read_examples(run.work / "train.jsonl", nlp)), *base)
        run.train(_NAME, _CONFIG, steps_for(len(own), batch=16), quiet=quiet)

    def score() -> Scores:
        found = map(SYNDROME_ELEMENTS.read, nlp.pipe(case.text for case in dev))
        predicted = [[element.name for element in elements] for elements in found]
        return {"F1 of elements": scored(dev, predicted)["elements_f"]}

    with run.scored(score, len(dev)):
        if new:
            _add_elements(pipe, {element: table.kinds[element] for element in new})
        # The forests must see each record as a model that was not trained on it does.
        untouched, seen = pipe.to_bytes(), list[Observation]()
        for number, (own, other) in enumerate([folds, folds[::-1]], 1):
            print(f"Training on half {number} of 2, for the rules.", flush=True)
            learn(own, quiet=True)
            seen += observe(nlp, other)
            pipe.from_bytes(untouched)
        learn(train, quiet=False)
        if _RULES in nlp.component_names:
            nlp.remove_pipe(_RULES)
        # The forests know only this table's elements, so they must not overrule the network.
        add_rules(nlp, train, dev, forest=forest, rules=rules, seen=seen, decide=False)
    for book in nlp.get_pipe(_RULES).books:  # type: ignore[attr-defined]
        print(f"{book.group or 'All records'}: {len(book.rules)} rules from {book.records} records")

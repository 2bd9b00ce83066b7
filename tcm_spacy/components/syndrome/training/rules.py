"""Calibrate a trained `tcm_syndrome` on the dev split, and add `tcm_syndrome_rules` to it.

python -m tcm_spacy.components.syndrome.training.rules MODEL CORPUS OUT
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import spacy
import typer
from spacy.language import Language

from tcm_spacy.components.syndrome.rulebook import RuleBook
from tcm_spacy.components.syndrome.training.calibrate import calibrate
from tcm_spacy.components.syndrome.training.cases import Case, read_cases
from tcm_spacy.components.syndrome.training.extraction import RuleSettings, rule_book
from tcm_spacy.components.syndrome.training.growing import ForestSettings, grow
from tcm_spacy.components.syndrome.training.observations import (
    Observation,
    chosen,
    observe,
    out_of_fold,
    scored,
)
from tcm_spacy.training.command import run
from tcm_spacy.training.saving import save_pipeline


def add_rules(
    nlp: Language,
    train: Sequence[Case],
    dev: Sequence[Case],
    *,
    forest: ForestSettings,
    rules: RuleSettings,
    folds: int = 2,
    min_group: int = 30,
    teacher: Language | None = None,
    seen: Sequence[Observation] = (),
    decide: bool | None = None,
) -> Any:
    """Grow the forests, measure them against SAML on `dev`, and write the rule books.

    A distilled model cannot be trained without a fold, so its folds are trained like its `teacher`.
    A caller that has trained the folds itself gives their observations as `seen`.
    """
    seen, held_out = seen or out_of_fold(teacher or nlp, train, folds), list(observe(nlp, dev))
    if unread := sum(one.attention is None for one in seen):
        print(f"{unread} of {len(seen)} training records hold too few findings, and teach nothing.")
    elements = nlp.get_pipe("tcm_syndrome").labels  # type: ignore[attr-defined]
    grown = grow(seen, elements, forest)
    threshold = grown.threshold(held_out)
    measured = {
        "saml": scored(dev, [one.predicted for one in held_out]),
        "forest": scored(dev, chosen(grown.scores(held_out, threshold), elements, threshold)),
    }
    books = [rule_book(grown, seen, held_out, rules)]
    fresh = _by_group(held_out)
    for group, own in _by_group(seen).items():
        if len(own) >= min_group:
            books.append(_group_book(group, own, fresh[group], forest, rules))
    pipe: Any = nlp.add_pipe("tcm_syndrome_rules", after="tcm_syndrome", config={"decide": decide})
    pipe.set_learnt(books, grown.forests, grown.layout, threshold=threshold, measured=measured)
    return pipe


def _by_group(seen: Sequence[Observation]) -> defaultdict[str, list[Observation]]:
    groups = defaultdict(list)
    for one in seen:
        if one.case.group:
            groups[one.case.group].append(one)
    return groups


def _group_book(
    group: str,
    seen: Sequence[Observation],
    held_out: Sequence[Observation],
    forest: ForestSettings,
    rules: RuleSettings,
) -> RuleBook:
    """Stage 1 is shared, but the forests and every figure come from this group alone."""
    counts = Counter(name for one in seen for name in one.case.elements).most_common()
    elements = [name for name, count in counts if count >= rules.min_records] or [counts[0][0]]
    return rule_book(grow(seen, elements, forest), seen, held_out, rules, group)


def main(
    model: Path,
    corpus: Annotated[Path, typer.Argument(help="The folder of train.jsonl and dev.jsonl.")],
    output: Path,
    folds: Annotated[int, typer.Option(min=2, help="Stage 1 is trained once for each.")] = 2,
    trees: Annotated[int, typer.Option(min=1)] = ForestSettings.trees,
    leaves: Annotated[int, typer.Option(min=0, help="A tree; 0 for no limit.")] = 48,
    words: Annotated[int, typer.Option(min=1, help="Features an element.")] = ForestSettings.words,
    weighted: Annotated[bool, typer.Option(help="Attention weights, not one-hot.")] = False,
    labels: Annotated[bool, typer.Option(help="Other elements as features.")] = True,
    min_records: Annotated[int, typer.Option(min=1)] = RuleSettings.min_records,
    max_error: Annotated[float, typer.Option(min=0, max=1)] = RuleSettings.max_error,
    max_conditions: Annotated[int, typer.Option(min=1)] = RuleSettings.max_conditions,
    per_element: Annotated[int, typer.Option(min=1)] = RuleSettings.per_element,
    min_group: Annotated[int, typer.Option(min=1, help="Records for a book of its own.")] = 30,
    teacher: Annotated[Path | None, typer.Option(help="What MODEL was distilled from.")] = None,
) -> None:
    nlp = spacy.load(model, exclude=["tcm_syndrome_rules"])
    train, dev = (read_cases(corpus / f"{split}.jsonl") for split in ("train", "dev"))
    calibrate(nlp, dev)
    pipe = add_rules(
        nlp,
        train,
        dev,
        forest=ForestSettings(trees, leaves or None, words, weighted, labels),
        rules=RuleSettings(min_records, max_error, max_conditions, per_element),
        folds=folds,
        min_group=min_group,
        teacher=spacy.load(teacher) if teacher else None,
    )
    save_pipeline(nlp, output)
    for name, scores in pipe.measured.items():
        print(f"{name:7} held-out F1 {scores['elements_f']:.3f}")
    print(f"{'The forest' if pipe.forest_decides else 'SAML'} decides the elements.")
    for book in pipe.books:
        print(f"{book.group or 'All records'}: {len(book.rules)} rules from {book.records} records")
    if small := {case.group for case in train if case.group} - {b.group for b in pipe.books}:
        print(f"{len(small)} group(s) of under {min_group} records have no book of their own.")


if __name__ == "__main__":
    run(main)

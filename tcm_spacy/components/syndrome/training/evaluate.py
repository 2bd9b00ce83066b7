"""The figures of the syndrome components.

python -m tcm_spacy.components.syndrome.training.evaluate COMMAND ...

The commands are table, cross-validate, calibration, evidence and coverage.
"""

import itertools
import random
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import spacy
import typer
from numpy.typing import NDArray
from spacy.language import Language
from spacy.util import load_config

from tcm_spacy.components.syndrome.attention import affirmed_facts
from tcm_spacy.components.syndrome.elements import builtin_table
from tcm_spacy.components.syndrome.training import sources
from tcm_spacy.components.syndrome.training.baselines import textcat_scores, tfidf_scores
from tcm_spacy.components.syndrome.training.cases import SPLITS, Case, read_cases
from tcm_spacy.components.syndrome.training.fitting import fit
from tcm_spacy.components.syndrome.training.growing import ForestSettings, grow
from tcm_spacy.components.syndrome.training.observations import (
    best_threshold,
    chosen,
    gold_matrix,
    network_scores,
    observe,
    out_of_fold,
    scored,
)
from tcm_spacy.io.readers import read_table
from tcm_spacy.training.command import run
from tcm_spacy.training.held_out import is_test_text

_PIPE = "components.tcm_syndrome"
# The paper's networks, at the default's sizes. Each row leaves out one more of their parts.
_UNTIED = {f"{_PIPE}.model.tied": False, f"{_PIPE}.model.hidden": 24}
_SOFTMAX = {**_UNTIED, f"{_PIPE}.model.sparse": False}
_NETWORKS: dict[str, dict[str, Any]] = {
    "attentionxml": {**_SOFTMAX, f"{_PIPE}.gamma": 0.0, f"{_PIPE}.alpha": 0.5},
    "focal": _SOFTMAX,
    "saml": _UNTIED,
}
_USUAL_ROWS = ("tfidf", "default")
_LEAST_SCORES = (0.35, 0.5, 0.6, 0.7, 0.8, 0.9)


def _print_row(name: str, figures: dict[str, float]) -> None:
    hamming, *others = figures.values()
    print(f"| {name} | {hamming:.4f} | {' | '.join(f'{x:.3f}' for x in others)} |", flush=True)


def table(
    model: Path,
    teacher: Path,
    corpus: Path,
    rows: list[str] = typer.Option(
        _USUAL_ROWS,
        "--row",
        help="Repeat for several. Also: textcat, attentionxml, focal, saml, teacher, forests.",
    ),
    textcat_epochs: int = 3,
) -> None:
    """Hamming loss, P, R and F1 on the test split, at each model's best threshold on dev.

    The F1 of each source follows. The paper's networks are trained by TEACHER's config, on words.
    """
    nlp, tied = spacy.load(model, exclude=["tcm_syndrome_rules"]), spacy.load(teacher)
    train, dev, test = (read_cases(corpus / f"{split}.jsonl") for split in SPLITS)
    elements = nlp.get_pipe("tcm_syndrome").labels  # type: ignore[attr-defined]
    both = [*dev, *test]
    texts = [case.text for case in both]

    def report(name: str, scores: NDArray) -> None:
        threshold = best_threshold(scores[: len(dev)], elements, dev)
        predicted = chosen(scores[len(dev) :], elements, threshold)
        _print_row(f"{name} at {threshold}", scored(test, predicted))
        for source in sorted({case.source for case in test}):
            own = [case.source == source for case in test]
            figures = scored(*(list(itertools.compress(x, own)) for x in (test, predicted)))  # type: ignore[arg-type]
            print(f"    {source}: {sum(own)} texts, F1 {figures['elements_f']:.3f}")

    for row in rows:
        if row == "tfidf":
            report(row, tfidf_scores(train, elements, texts))
        elif row == "textcat":
            report(row, textcat_scores(train, elements, texts, epochs=textcat_epochs))
        elif row == "forests":
            for name, predicted in _forest_variants(nlp, tied, elements, train, dev, test):
                _print_row(name, scored(test, predicted))
        elif row in _NETWORKS:
            config = tied.config.copy()
            config["components"]["tcm_syndrome"]["model"]["@architectures"] = "tcm_spacy.SAML.v1"
            report(row, network_scores(fit(config, train, _NETWORKS[row]), elements, both))
        else:
            report(row, network_scores({"teacher": tied, "default": nlp}[row], elements, both))


def _forest_variants(
    nlp: Language, teacher: Language, elements: Sequence[str], *splits: Sequence[Case]
) -> Iterator[tuple[str, list[list[str]]]]:
    seen = out_of_fold(teacher, splits[0], 2)
    dev, test = (list(observe(nlp, cases)) for cases in splits[1:])
    for labels, weighted in itertools.product((False, True), repeat=2):
        grown = grow(seen, elements, ForestSettings(weighted=weighted, labels=labels))
        threshold = grown.threshold(dev)
        name = f"forest, {'weights' if weighted else 'one-hot'}{' + labels' * labels}"
        yield name, chosen(grown.scores(test, threshold), elements, threshold)


def cross_validate(config: Path, corpora: Path, folds: int = 5, steps: int = 300) -> None:
    """SAML and TF-IDF on the TCM-SD sample alone, labelled by splitting its syndrome names.

    Each is scored at its usual threshold, and then at the one that is best for the other folds.
    """
    split = builtin_table().split
    records = sources.tcm_sd_500(corpora / "syndrome")
    cases = [Case(r.text, split(r.name).elements) for r in records if not is_test_text(r.text)]
    elements = sorted({name for case in cases for name in case.elements})
    fold_of = np.array([case.bucket(folds) for case in cases])
    overrides = {"training.max_steps": steps, "training.batcher.size": 16}
    scores = {name: np.zeros((len(cases), len(elements))) for name in ("tfidf", "default")}

    def among(mask: NDArray) -> list[Case]:
        return list(itertools.compress(cases, mask))

    for held in (fold_of == fold for fold in range(folds)):
        nlp = fit(load_config(config), among(~held), overrides)
        scores["default"][held] = network_scores(nlp, elements, among(held))
        scores["tfidf"][held] = tfidf_scores(among(~held), elements, [c.text for c in among(held)])
    print(f"{len(cases)} records, {len(elements)} elements")
    usual = {"tfidf": 0.5, "default": nlp.get_pipe("tcm_syndrome").threshold}  # type: ignore[attr-defined]
    for name, values in scores.items():
        _print_row(f"{name} at {usual[name]}", scored(cases, chosen(values, elements, usual[name])))
        limits = [
            best_threshold(values[fold_of != f], elements, among(fold_of != f))
            for f in range(folds)
        ]
        _print_row(
            name, scored(cases, chosen(values - np.take(limits, fold_of)[:, None], elements, 0))
        )


def calibration(model: Path, corpus: Path) -> None:
    """On the test split: how often an element is right, from each score upwards."""
    nlp, cases = spacy.load(model), read_cases(corpus / "test.jsonl")
    elements = nlp.get_pipe("tcm_syndrome").labels  # type: ignore[attr-defined]
    gold, scores = gold_matrix(cases, elements), network_scores(nlp, elements, cases)
    print("| Least score | Mean score | Precision | Recall | Texts with an element |")
    for least in _LEAST_SCORES:
        kept = (scores >= least) & ~np.isnan(gold)
        right = gold[kept]
        figures = (
            scores[kept].mean(),
            right.mean(),
            right.sum() / np.nansum(gold),
            kept.any(1).mean(),
        )
        print(f"| {least} | {' | '.join(f'{figure:.2f}' for figure in figures)} |")


def evidence(model: Path, corpus: Path) -> None:
    """On the test split: how far a score falls without its evidence, and how the rules hold."""
    nlp = spacy.load(model)
    pipe: Any = nlp.get_pipe("tcm_syndrome")
    rules: Any = nlp.get_pipe("tcm_syndrome_rules")
    cases = read_cases(corpus / "test.jsonl")
    chance = random.Random(0)
    trials, labels, ruled = [], [], []
    for case, seen, _ in (one for one in observe(nlp, cases) if one.attention):
        assert seen
        for element in seen.elements(case.text, seen.scores, pipe.threshold):
            if element["name"] not in case.unknown:
                has_rule = rules.rule_for(element, affirmed_facts(seen.units)) is not None
                ruled.append((case.source, has_rule, element["name"] in case.elements))
            starts = {finding["start"] for finding in element["evidence"]}
            if rest := [unit for unit in seen.units if unit.finding.start not in starts]:
                trials += [seen.units, rest, chance.sample(seen.units, len(rest))]
                labels += [pipe.labels.index(element["name"])] * 3
    scores = [seen.scores[at] for seen, at in zip(pipe.attend(trials), labels, strict=True)]
    whole, without_evidence, without_random = np.reshape(scores, (-1, 3)).mean(axis=0)
    print(
        f"{len(scores) // 3} elements: score {whole:.3f}; less the evidence {without_evidence:.3f}"
    )
    print(f"less as many random findings {without_random:.3f}")
    for source in ("", *sorted({case.source for case in cases})):
        named, right = np.array([row[1:] for row in ruled if source in ("", row[0])]).T
        print(
            f"{source or 'all'}: {len(named)} elements, {named.mean():.3f} with a rule; precision "
            f"{right[named].mean():.3f} with one, {right[~named].mean():.3f} without"
        )


def coverage(corpora: Path) -> None:
    """The share of the standard syndrome names that give an element, and that give a nature."""
    sheet = read_table(corpora / "terms/gbt_tables/中医证候对照表.xlsx", sheet="中医证候映射表")
    elements = builtin_table()
    for column in ("中医证候名（修订版）", "中医证候名（原）"):
        names = {name for row in sheet if (name := row.cells.get(column))}
        kinds = [{elements.kinds[e] for e in elements.split(name).elements} for name in names]
        covered, natures = np.mean([(bool(found), "nature" in found) for found in kinds], axis=0)
        print(
            f"{column}: {len(names)} names, {covered:.3f} with an element, {natures:.3f} a nature"
        )


if __name__ == "__main__":
    run(table, cross_validate, calibration, evidence, coverage)

"""The syndrome element classifier, its rules, and their corpus reader."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from spacy import registry
from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.training import Example
from thinc.api import Model

from tcm_spacy.components.syndrome import results as results


@Language.factory(
    "tcm_syndrome",
    assigns=["doc._.syndrome_elements"],
    default_config={
        "model": {"@architectures": "tcm_spacy.SAML.v1"},
        "threshold": 0.45,
        "gamma": 1.0,
        "alpha": 0.65,
        "clause_dropout": 0.15,
        "shuffle": 0.5,
    },
    default_score_weights={
        "elements_f": 1.0,
        "elements_p": 0.0,
        "elements_r": 0.0,
        "elements_hamming": None,
    },
)
def make_syndrome(
    nlp: Language,
    name: str,
    model: Model,
    threshold: float,
    gamma: float,
    alpha: float,
    clause_dropout: float,
    shuffle: float,
) -> Pipe:
    from tcm_spacy.components.syndrome.component import SyndromeClassifier

    return SyndromeClassifier(
        nlp.vocab,
        model,
        name,
        threshold=threshold,
        gamma=gamma,
        alpha=alpha,
        clause_dropout=clause_dropout,
        shuffle=shuffle,
    )


@Language.factory(
    "tcm_syndrome_rules",
    requires=["doc._.syndrome_elements"],
    assigns=["doc._.syndrome_elements"],
    default_config={"decide": None},
)
def make_syndrome_rules(nlp: Language, name: str, decide: bool | None) -> Pipe:
    from tcm_spacy.components.syndrome.rules_component import SyndromeRules

    return SyndromeRules(name, decide)


@registry.architectures("tcm_spacy.SAML.v1")
def make_saml(
    width: int = 64,
    hidden: int = 24,
    buckets: int = 24_576,
    sparse: bool = True,
    tied: bool = True,
    dropout: float = 0.2,
    row_dropout: float = 0.4,
    encoder: Model | None = None,
    learn_rate_scale: float = 1.0,
) -> Model:
    from tcm_spacy.components.syndrome.embedding import saml_model

    return saml_model(
        width=width,
        hidden=hidden,
        buckets=buckets,
        sparse=sparse,
        tied=tied,
        dropout=dropout,
        row_dropout=row_dropout,
        encoder=encoder,
        learn_rate_scale=learn_rate_scale,
    )


@registry.readers("tcm_spacy.SyndromeCorpus.v1")
def make_syndrome_corpus(path: Path | None) -> Callable[[Language], Iterable[Example]]:
    from tcm_spacy.components.syndrome.training.cases import read_examples

    return partial(read_examples, path)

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
        "model": {"@architectures": "tcm_spacy.SAML.v2"},
        "threshold": 0.35,
        "min_findings": 3,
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
    min_findings: int,
    gamma: float,
    alpha: float,
    clause_dropout: float,
    shuffle: float,
) -> Pipe:
    """Make the component that predicts the syndrome elements of each visit.

    Args:
        model: `tcm_spacy.SAML.v2`, which reads findings, or `tcm_spacy.SAML.v1`, which reads words.
        threshold: The least score of an element that is reported.
        min_findings: How many of the patient's findings a visit must affirm to get any element.
        gamma: The focusing power of the focal loss.
        alpha: The weight of a present element in that loss.
        clause_dropout: In training, the share of findings that are left out.
        shuffle: In training, the share of records whose findings are reordered.
    """
    from tcm_spacy.components.syndrome.component import SyndromeClassifier

    return SyndromeClassifier(
        nlp.vocab,
        model,
        name,
        threshold=threshold,
        min_findings=min_findings,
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
    """Make the component that names the rule behind each predicted element.

    Args:
        decide: Whether the forests choose the elements. None lets them if they measured better.
    """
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
    """The paper's model, which reads words through a BiLSTM.

    Args:
        width: The width of a word's vector.
        hidden: The size of the BiLSTM in each direction.
        buckets: The rows of the table for hashed words and pairs of characters.
        sparse: Whether attention is 1.5-entmax, and not softmax.
        tied: Whether a word's attention score is also its vote for the element.
        dropout: The dropout of vectors and states.
        row_dropout: The dropout of the table rows that make up a word.
        encoder: A character encoder, such as a transformer, in place of the table.
        learn_rate_scale: How much faster than the encoder the rest learns.
    """
    from tcm_spacy.components.syndrome.embedding import saml_model

    return saml_model(
        reads_findings=False,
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


@registry.architectures("tcm_spacy.SAML.v2")
def make_saml_on_findings(
    width: int = 64,
    hidden: int = 0,
    buckets: int = 8192,
    sparse: bool = True,
    tied: bool = True,
    dropout: float = 0.2,
    row_dropout: float = 0.3,
) -> Model:
    """The default model: attention over whole findings, beside a sparse linear path.

    The arguments are those of `tcm_spacy.SAML.v1`. With `hidden` at 0 there is no BiLSTM.
    """
    from tcm_spacy.components.syndrome.embedding import saml_model

    return saml_model(
        reads_findings=True,
        width=width,
        hidden=hidden,
        buckets=buckets,
        sparse=sparse,
        tied=tied,
        dropout=dropout,
        row_dropout=row_dropout,
        encoder=None,
        learn_rate_scale=1.0,
    )


@registry.readers("tcm_spacy.SyndromeCorpus.v1")
def make_syndrome_corpus(path: Path | None) -> Callable[[Language], Iterable[Example]]:
    from tcm_spacy.components.syndrome.training.cases import read_examples

    return partial(read_examples, path)

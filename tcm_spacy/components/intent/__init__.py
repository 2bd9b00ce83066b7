"""The intent matcher, its networks and its corpus reader."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from spacy import registry
from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.training import Example
from thinc.api import Model

from tcm_spacy.components.intent import results as results

_SMALL_MODEL = {
    "@architectures": "tcm_spacy.LightCapsules.v1",
    "encoder": {"@architectures": "tcm_spacy.CharEmbed.v1"},
}


@Language.factory(
    "tcm_intent",
    assigns=["doc._.intent"],
    default_config={"model": _SMALL_MODEL, "stage": 2, "consistency": 0.0, "alternatives": 3},
    default_score_weights={"intent_accuracy": 1.0},
)
def make_intent(
    nlp: Language, name: str, model: Model, stage: int, consistency: float, alternatives: int
) -> Pipe:
    """Make the component that finds what a medical query asks for.

    Args:
        nlp: The pipeline.
        name: The component's name.
        model: The network, such as `tcm_spacy.LightCapsules.v1`.
        stage: What training compares: pairs of queries (1), or a query and each intent's name (2).
        consistency: The weight of a loss that makes two passes with different dropout agree.
        alternatives: How many further intents to report beside the best.
    """
    from tcm_spacy.components.intent.component import IntentMatcher

    return IntentMatcher(
        nlp.vocab, model, name, stage=stage, consistency=consistency, alternatives=alternatives
    )


@registry.architectures("tcm_spacy.SiameseCapsules.v1")
def make_siamese_capsules(
    encoder: Model,
    hidden: int = 0,
    filters: int = 32,
    window: int = 3,
    primary_capsules: int = 32,
    routed_capsules: int = 16,
    capsule_dim: int = 16,
    iterations: int = 3,
    wording_width: int = 128,
    dropout: float = 0.1,
    learn_rate_scale: float = 1.0,
) -> Model:
    """Build S-BCN, the siamese capsule network. The defaults are the paper's sizes.

    Args:
        encoder: Gives a vector for each character.
        hidden: The state size of a BiLSTM over those vectors; 0 leaves it out.
        filters: The number of convolution filters.
        window: How many characters a filter covers.
        primary_capsules: The number of capsules in the first layer.
        routed_capsules: The number of capsules that they are routed to.
        capsule_dim: The size of a capsule's vector.
        iterations: The number of rounds of routing.
        wording_width: The size of a second vector, which serves intents added from examples.
        dropout: The dropout rate in training.
        learn_rate_scale: The network's learning rate over the encoder's.
    """
    from tcm_spacy.core.networks import network_model

    build = partial(
        _build_siamese_capsules,
        hidden=hidden,
        filters=filters,
        window=window,
        primary_capsules=primary_capsules,
        routed_capsules=routed_capsules,
        capsule_dim=capsule_dim,
        iterations=iterations,
        wording_width=wording_width,
        dropout=dropout,
    )
    return network_model(
        "siamese_capsules", build, encoder=encoder, learn_rate_scale=learn_rate_scale
    )


def _build_siamese_capsules(cfg: dict[str, Any], **sizes: Any) -> Any:
    from tcm_spacy.components.intent.model import SiameseCapsules

    return SiameseCapsules(width=cfg["width"], **sizes)


@registry.architectures("tcm_spacy.LightCapsules.v1")
def make_light_capsules(
    encoder: Model,
    filters: int = 160,
    depth: int = 2,
    primary_capsules: int = 8,
    routed_capsules: int = 8,
    capsule_dim: int = 16,
    iterations: int = 2,
    wording_width: int = 128,
    dropout: float = 0.05,
) -> Model:
    """Build the default network: S-BCN that pools a query's characters before it routes capsules.

    Args:
        encoder: Gives a vector for each character.
        filters: The number of filters in each convolution, which covers three characters.
        depth: The number of convolutions.
        primary_capsules: The number of capsules in the first layer.
        routed_capsules: The number of capsules that they are routed to.
        capsule_dim: The size of a capsule's vector.
        iterations: The number of rounds of routing.
        wording_width: The size of a second vector, which serves intents added from examples.
        dropout: The dropout rate in training.
    """
    from tcm_spacy.core.networks import network_model

    build = partial(
        _build_light_capsules,
        filters=filters,
        depth=depth,
        primary_capsules=primary_capsules,
        routed_capsules=routed_capsules,
        capsule_dim=capsule_dim,
        iterations=iterations,
        wording_width=wording_width,
        dropout=dropout,
    )
    return network_model("light_capsules", build, encoder=encoder)


def _build_light_capsules(cfg: dict[str, Any], **sizes: Any) -> Any:
    from tcm_spacy.components.intent.light import LightCapsules

    return LightCapsules(width=cfg["width"], **sizes)


@registry.architectures("tcm_spacy.PooledClassifier.v1")
def make_pooled_classifier(
    encoder: Model, dropout: float = 0.1, learn_rate_scale: float = 1.0
) -> Model:
    """Build the baseline: the mean of the character vectors, and a linear layer.

    Args:
        encoder: Gives a vector for each character.
        dropout: The dropout rate in training.
        learn_rate_scale: The layer's learning rate over the encoder's.
    """
    from tcm_spacy.core.networks import network_model

    build = partial(_build_pooled_classifier, dropout=dropout)
    return network_model(
        "pooled_classifier", build, encoder=encoder, learn_rate_scale=learn_rate_scale
    )


def _build_pooled_classifier(cfg: dict[str, Any], dropout: float) -> Any:
    from tcm_spacy.components.intent.model import PooledClassifier

    return PooledClassifier(width=cfg["width"], n_labels=len(cfg["labels"]), dropout=dropout)


@registry.readers("tcm_spacy.IntentCorpus.v1")
def make_intent_corpus(
    path: Path | None, distilled: Path | None = None, labelled_share: float = 0.25
) -> Callable[[Language], Iterator[Example]]:
    """Make a reader of queries and their intents.

    Args:
        path: A file of labelled queries.
        distilled: A file of queries with a teacher model's probabilities, if there is one.
        labelled_share: The share of each epoch that is labelled queries, where both are given.
    """
    from tcm_spacy.components.intent.training.corpus import IntentCorpus

    return IntentCorpus(path, distilled, labelled_share)


@registry.batchers("tcm_spacy.EvenBatches.v1")
def make_even_batches(size: int, buffer: int = 4) -> Callable[..., Iterator[list[Example]]]:
    """Make a batcher of `size` queries of like length, sorted within `buffer` batches."""
    from tcm_spacy.components.intent.training.corpus import even_batches

    return partial(even_batches, size=size, buffer=buffer)


@registry.callbacks("tcm_spacy.CopyCharVectors.v1")
def make_copy_char_vectors(
    name: str | None, component: str = "tcm_intent"
) -> Callable[[Language], Language]:
    """Make a callback that starts `component` from the character vectors of the BERT `name`."""
    from tcm_spacy.components.intent.training.char_vectors import copy_char_vectors

    return partial(copy_char_vectors, name=name, component=component)

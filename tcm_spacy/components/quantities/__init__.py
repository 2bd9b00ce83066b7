"""The two components that find measurements: quantities first, and then what they measure."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from spacy import registry
from spacy.language import Language
from spacy.pipeline import Pipe
from thinc.api import Model, Optimizer

from tcm_spacy.components.quantities import results as results


@Language.factory(
    "tcm_quantities",
    assigns=["doc._.measurements"],
    default_config={"model": {"@architectures": "tcm_spacy.RPAGRU.v1"}, "use_rules": True},
    default_score_weights={
        "quantity_spans_f": 1.0,
        "quantity_spans_p": 0.0,
        "quantity_spans_r": 0.0,
    },
)
def make_quantities(nlp: Language, name: str, model: Model, use_rules: bool) -> Pipe:
    """Make the component that finds quantities, their kinds and the names near them.

    Args:
        model: The tagger, by default RPA-GRU.
        use_rules: Whether plain items such as 黄芪30g are read without the tagger. If it is
            false, the tagger reads the whole text and finds every name.
    """
    from tcm_spacy.components.quantities.tagger import QuantityTagger

    return QuantityTagger(nlp.vocab, model, name, use_rules=use_rules)


@Language.factory(
    "tcm_quantity_linker",
    assigns=["doc._.measurements"],
    default_config={"model": {"@architectures": "tcm_spacy.GATM.v1"}, "use_rules": True},
    # The rules alone score well on whole rows, so those could not tell a trained model from none.
    default_score_weights={"links_f": 1.0, "measurements_f": 0.0},
)
def make_quantity_linker(nlp: Language, name: str, model: Model, use_rules: bool) -> Pipe:
    """Make the component that ties each quantity to what it measures.

    Args:
        model: The model that judges one pair, by default GATM.
        use_rules: Whether grammar makes the links that the wording settles. If it is false, the
            model judges every pair, and durations and frequencies get no name.
    """
    from tcm_spacy.components.quantities.linker import QuantityLinker

    return QuantityLinker(nlp.vocab, model, name, use_rules=use_rules)


@registry.architectures("tcm_spacy.RPAGRU.v1")
def make_rpa_gru(
    char_width: int = 48,
    bigram_width: int = 16,
    bigram_rows: int = 20_000,
    tag_width: int = 8,
    name_width: int = 8,
    hidden: int = 64,
    key_width: int = 32,
    dropout: float = 0.2,
    name_dropout: float = 0.3,
) -> Model:
    """Build RPA-GRU, the tagger of names and numbers.

    Args:
        char_width: The width of a character's vector.
        bigram_width: The width of the vector of a character with the next one.
        bigram_rows: How many vectors those pairs share, by hashing.
        tag_width: The width of the vector for a character's place in its word.
        name_width: The width of the vector for its place in a listed name.
        hidden: The width of the GRU in each direction.
        key_width: The width of the attention's queries and keys.
        dropout: The share of features that are dropped in training.
        name_dropout: The share of listed names that are hidden in training.
    """
    from tcm_spacy.components.quantities.networks.characters import build_rpa_gru
    from tcm_spacy.core.networks import network_model

    build = partial(
        build_rpa_gru,
        char_width=char_width,
        bigram_width=bigram_width,
        bigram_rows=bigram_rows,
        tag_width=tag_width,
        name_width=name_width,
        hidden=hidden,
        key_width=key_width,
        dropout=dropout,
    )
    model = network_model("rpa_gru", build)
    model.attrs["name_dropout"] = name_dropout
    return model


@registry.architectures("tcm_spacy.GATM.v1")
def make_gatm(
    word_width: int = 32,
    word_rows: int = 10_000,
    char_width: int = 12,
    tag_width: int = 8,
    hidden: int = 48,
    heads: int = 2,
    depth: int = 2,
    dropout: float = 0.25,
    prune: bool = True,
) -> Model:
    """Build GATM, which says whether a quantity measures a name.

    Args:
        word_width: The width of a word's vector.
        word_rows: How many vectors the words share, by hashing.
        char_width: The width of the vectors of a word's first and last characters.
        tag_width: The width of the vectors for its role, its type and its two distances.
        hidden: The width of the LSTM in each direction.
        heads: How many heads each layer of graph attention has.
        depth: How many such layers there are.
        dropout: The share of features that are dropped in training.
        prune: Whether to keep only the arcs that touch the name or the quantity.
    """
    from tcm_spacy.components.quantities.networks.pairs import build_gatm
    from tcm_spacy.core.networks import network_model

    build = partial(
        build_gatm,
        word_width=word_width,
        word_rows=word_rows,
        char_width=char_width,
        tag_width=tag_width,
        hidden=hidden,
        heads=heads,
        depth=depth,
        dropout=dropout,
    )
    model = network_model("gatm", build)
    model.attrs["prune"] = prune
    return model


@registry.readers("tcm_spacy.QuantityCorpus.v1")
def make_quantity_corpus(path: Path, host: str | None = None) -> Callable[[Language], Any]:
    from tcm_spacy.components.quantities.training.labels import read_examples

    return partial(read_examples, path, host=host)


@registry.misc("tcm_spacy.QuantityWord2Vec.v1")
def make_quantity_word2vec(epochs: int = 3, window: int = 4) -> Any:
    from tcm_spacy.components.quantities.training.learning import start_vectors

    return partial(start_vectors, epochs=epochs, window=window)


@registry.optimizers("tcm_spacy.AdaGrad.v1")
def make_adagrad(learn_rate: float = 0.05) -> Optimizer:
    from tcm_spacy.components.quantities.training.learning import AdaGrad

    return AdaGrad(learn_rate)

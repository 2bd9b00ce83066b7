"""Transformer encoders. They need the `transformers` extra, which loads only when one is built."""

from spacy.util import registry
from thinc.api import Model


@registry.architectures("tcm_spacy.CharTransformer.v1")
def char_transformer(
    name: str, layers: int | None = None, window: int = 256, margin: int = 32
) -> Model:
    from tcm_spacy.architectures.transformer import build_transformer

    return build_transformer(name, layers=layers, window=window, margin=margin)


@registry.architectures("tcm_spacy.SharedTransformer.v1")
def shared_transformer(encoder: Model) -> Model:
    from tcm_spacy.architectures.transformer import build_shared

    return build_shared(encoder)


@registry.architectures("tcm_spacy.CharTransformerListener.v1")
def char_transformer_listener(upstream: str = "*") -> Model:
    from tcm_spacy.architectures.transformer import build_listener

    return build_listener(upstream)


@registry.architectures("tcm_spacy.SideBySide.v1")
def side_by_side(left: Model, right: Model) -> Model:
    from tcm_spacy.architectures.side_by_side import side_by_side

    return side_by_side(left, right)

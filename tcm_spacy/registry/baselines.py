"""Architectures that serve only to be compared with."""

from functools import partial
from typing import Any

from spacy.util import registry
from thinc.api import Model


@registry.architectures("tcm_spacy.BiLSTMSoftmax.v1")
def make_bilstm_softmax(
    encoder: Model, hidden: int = 128, depth: int = 1, dropout: float = 0.3
) -> Model:
    from tcm_spacy.architectures.networks import network_model

    build = partial(_build_bilstm_softmax, hidden=hidden, depth=depth, dropout=dropout)
    return network_model("bilstm_softmax", build, encoder=encoder)


def _build_bilstm_softmax(cfg: dict[str, Any], **sizes: Any) -> Any:
    from tcm_spacy.nn.softmax_tags import SoftmaxTags
    from tcm_spacy.nn.tagging import BiLSTMCRF

    network = BiLSTMCRF(width=cfg["width"], n_labels=len(cfg["labels"]), **sizes)
    network.crf = SoftmaxTags(n_labels=len(cfg["labels"]))
    return network

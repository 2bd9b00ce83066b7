"""Character encoders on spacy-transformers: one that a component owns, and one that many share.

spacy-transformers counts its windows in tokens and cuts off the wordpieces that do not fit. Here
windows are counted in wordpieces, and the output has one row for each character that is read.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Any, cast

import torch
from spacy.tokens import Doc
from thinc.api import Model, Optimizer, get_torch_default_device, torch2xp, xp2torch
from thinc.types import Floats2d, Floats3d

from tcm_spacy.core.analyses import analysis
from tcm_spacy.core.extras import needs
from tcm_spacy.core.nn.pretrained import explaining_missing_model, has_fast_bf16, load_tokenizer
from tcm_spacy.core.nn.wordpieces import encode_characters, frame

with needs("transformers"):
    from spacy_transformers.data_classes import HFObjects, TransformerData
    from spacy_transformers.layers import TransformerListener
    from spacy_transformers.layers.hf_shim import HFShim
    from transformers import AutoConfig, AutoModel
    from transformers.utils import ModelOutput

Encoder = Model[list[Doc], list[Floats2d]]
Backprop = Callable[[Any], list[Doc]]

_NO_UPSTREAM = (
    "This component listens to a shared encoder, and none has run. Put a `transformer` component "
    "whose model is tcm_spacy.SharedTransformer.v1 before it."
)


class FineTuningShim(HFShim):
    """Updates a transformer with torch's fused AdamW, at the settings of spaCy's optimizer.

    Thinc updates one tensor at a time, which for a BERT takes longer than the backward pass.
    """

    def __init__(self) -> None:
        super().__init__(HFObjects(None, None, None))
        self._adam: torch.optim.AdamW | None = None

    @property
    def parts(self) -> HFObjects:
        return self._hfmodel

    def hold(self, tokenizer: Any, transformer: Any) -> None:
        # tokenizer.json holds the vocabulary; given this path, HFShim would want that file too.
        vars(tokenizer).pop("vocab_file", None)
        self._hfmodel, self._model = HFObjects(tokenizer, transformer, None), transformer

    def from_bytes(self, bytes_data: bytes) -> "FineTuningShim":
        self._adam = None  # it would go on updating the weights that are being replaced
        return super().from_bytes(bytes_data)

    def finish_update(self, optimizer: Optimizer) -> None:
        if self._adam is None:
            self._adam = torch.optim.AdamW(self._model.parameters(), fused=True)
        self._adam.param_groups[0].update(
            lr=optimizer.learn_rate,
            betas=(optimizer.b1, optimizer.b2),
            eps=optimizer.eps,
            weight_decay=optimizer.L2,
        )
        if optimizer.grad_clip:
            torch.nn.utils.clip_grad_norm_(self._model.parameters(), optimizer.grad_clip)
        self._adam.step()
        self._adam.zero_grad()


def build_transformer(name: str, *, layers: int | None, window: int, margin: int) -> Encoder:
    """Build a transformer encoder that belongs to one component.

    Args:
        name: A Hugging Face model or folder. It is read when training starts, never at load.
        layers: How many of its first layers to keep, or None for all.
        window: The most wordpieces that are encoded at once.
        margin: The least context, in wordpieces, that each piece has on either side.
    """
    return Model(
        "tcm-transformer",
        _encode,
        init=_load_pretrained,
        dims={"nO": None},
        attrs={"name": name, "depth": layers, "window": window, "margin": margin},
        shims=[FineTuningShim()],
    )


def _shim(model: Encoder) -> FineTuningShim:
    shim = model.shims[0]
    assert isinstance(shim, FineTuningShim)
    return shim


def _load_pretrained(model: Encoder, X: Any = None, Y: Any = None) -> None:
    if _shim(model).parts.transformer is not None:
        return
    name, layers = model.attrs["name"], model.attrs["depth"]
    with explaining_missing_model(name):
        config = AutoConfig.from_pretrained(name)
        tokenizer = load_tokenizer(name)
    if layers is not None:
        if not 1 <= layers <= config.num_hidden_layers:
            raise ValueError(f"layers must be from 1 to {config.num_hidden_layers} for {name!r}.")
        config.num_hidden_layers = layers
    window, margin = model.attrs["window"], model.attrs["margin"]
    longest = min(getattr(config, "max_position_embeddings", window), tokenizer.model_max_length)
    if window > longest:
        raise ValueError(f"window must be at most {longest} wordpieces for {name!r}.")
    if not 0 <= 2 * margin < window - sum(map(len, frame(tokenizer))):
        raise ValueError(f"A window of {window} wordpieces has no room for margins of {margin}.")
    with explaining_missing_model(name):
        transformer = AutoModel.from_pretrained(name, config=config, dtype=torch.float32)
    _shim(model).hold(tokenizer, transformer.to(get_torch_default_device()))
    model.set_dim("nO", config.hidden_size)


def _encode(model: Encoder, docs: list[Doc], is_train: bool) -> tuple[list[Floats2d], Backprop]:
    parts = _shim(model).parts
    if parts.transformer is None:
        raise ValueError("The transformer has no weights yet. Initialize or load the pipeline.")
    texts = [analysis(doc).reading.chars for doc in docs]
    device = parts.transformer.device
    # On a CPU, prediction keeps full precision, so that an answer does not depend on its batch.
    half = (is_train or device.type == "cuda") and has_fast_bf16(device)
    with torch.set_grad_enabled(is_train), torch.autocast(device.type, torch.bfloat16, half):
        rows = encode_characters(
            parts.transformer.train(is_train),
            parts.tokenizer,
            texts,
            window=model.attrs["window"],
            margin=model.attrs["margin"],
        )

    def backprop(gradients: list[Floats2d]) -> list[Doc]:
        if rows.requires_grad:
            rows.backward(xp2torch(model.ops.xp.concatenate(gradients), device=device))
        return docs

    array = cast(Floats2d, torch2xp(rows.detach()))
    bounds = [0, *accumulate(map(len, texts))]
    return [array[start:end] for start, end in pairwise(bounds)], backprop


@dataclass
class SharedBatch:
    """A batch as the `transformer` component expects it: rows for each Doc, and a backprop."""

    doc_data: list[TransformerData]

    def unsplit_by_doc(self, gradients: list[list[Floats3d]]) -> list[Floats2d]:
        return [tensors[0][0] for tensors in gradients]


def build_shared(encoder: Encoder) -> Model[list[Doc], SharedBatch]:
    """Wrap an encoder as the model of a `transformer` component, which others can listen to."""
    return Model("tcm-shared", _share, init=_adopt_width, layers=[encoder], dims={"nO": None})


def _adopt_width(model: Model, X: Any = None, Y: Any = None) -> None:
    inner = model.layers[0].initialize(X=X)
    if not inner.has_dim("nO"):
        raise ValueError(_NO_UPSTREAM)
    model.set_dim("nO", inner.get_dim("nO"))


def _share(model: Model, docs: list[Doc], is_train: bool) -> tuple[SharedBatch, Backprop]:
    arrays, backprop = model.layers[0](docs, is_train)
    return SharedBatch([_data(rows) for rows in arrays]), backprop


def _data(rows: Floats2d) -> TransformerData:
    data = TransformerData.empty()
    data.model_output = ModelOutput(last_hidden_state=rows.reshape((1, *rows.shape)))
    return data


def build_listener(upstream: str) -> Encoder:
    """An encoder that reads the rows of a `transformer` component earlier in the pipeline."""
    listener = TransformerListener(upstream_name=upstream)
    return Model("tcm-listener", _listen, init=_adopt_width, layers=[listener], dims={"nO": None})


def _listen(model: Encoder, docs: list[Doc], is_train: bool) -> tuple[list[Floats2d], Backprop]:
    # The stock listener would answer with zeros, and the component with confident nonsense.
    if not is_train and any(getattr(doc._, "trf_data", None) is None for doc in docs):
        raise ValueError(_NO_UPSTREAM)
    shared, backprop = model.layers[0](docs, is_train)
    arrays = [
        data.tensors[0][0] if data.tensors else model.ops.alloc2f(0, model.get_dim("nO"))
        for data in shared
    ]
    if any(len(a) != len(analysis(d).reading.chars) for a, d in zip(arrays, docs, strict=True)):
        raise ValueError(_NO_UPSTREAM)
    return arrays, lambda gradients: backprop([_data(rows) for rows in gradients])

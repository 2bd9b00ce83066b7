"""Base classes for rule components and for trained ones."""

import copy
import json
import os
from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import torch
from spacy.language import Language
from spacy.pipeline import Pipe, TrainablePipe
from spacy.tokens import Doc
from spacy.training import Example, validate_examples
from spacy.vocab import Vocab
from thinc.api import Model, Optimizer, set_dropout_rate, torch2xp, xp2torch
from thinc.util import get_torch_default_device
from torch import Tensor

from tcm_spacy.core.saving import Saved, json_bytes
from tcm_spacy.text.word_lists import WordLists, from_zip, installed

_WORD_LISTS = "word_lists.zip"
# Format 1 saved no word lists, so the package keeps those that its models were trained on.
_FORMAT_1_WORD_LISTS = Path(__file__).with_name("data") / "format_1_word_lists.zip"

# A child that is forked after torch's threads have run, as by n_process, hangs on them.
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=lambda: torch.set_num_threads(1))


def not_trained(name: str) -> ValueError:
    return ValueError(
        f"The component {name} is not trained. Take the default one with "
        f"nlp.add_pipe({name!r}, source=spacy.load('tcm_spacy')), or train it."
    )


class RulePipe(Saved, Pipe):
    """A component without weights. `state` is JSON, saved with the pipeline."""

    def __init__(self, name: str, state: Any = None) -> None:
        self.name = name
        self.set_state(state)

    def set_state(self, state: Any) -> None:
        """Store the state. A subclass overrides this to build whatever depends on it."""
        self.state = state

    def files(self) -> dict[str, bytes]:
        return {"state.json": json_bytes(self.state)}

    def restore(self, files: dict[str, bytes]) -> None:
        self.set_state(json.loads(files["state.json"]))


class TorchPipe(Saved, TrainablePipe):
    """The base of a trained component, whose model comes from `network_model`.

    A subclass implements four methods. `initialize` reads the data and calls `build`. `loss`
    returns a tensor to minimise. `predict` runs under `torch.inference_mode`, and `set_annotations`
    writes its results on the Docs.
    """

    # The data files that the subclass computes features from. A copy is saved with the weights.
    word_list_files: tuple[Path, ...] = ()

    def __init__(
        self, vocab: Vocab, model: Model, name: str, scorer: Callable[..., dict] | None = None
    ) -> None:
        self.vocab = vocab
        self.model = model
        self.name = name
        self.cfg: dict[str, Any] = {}
        self.scorer = scorer
        self.word_lists: WordLists | None = None
        self._encoder_backprops: list[Callable[[], None]] = []

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(self.cfg.get("labels", ()))

    @property
    def _shim(self) -> Any:
        return self.model.shims[0]

    @property
    def network(self) -> Any:
        network = self._shim.network
        if network is None:
            raise not_trained(self.name)
        return network

    @property
    def encoder(self) -> Model:
        return self.model.layers[0]

    @property
    def device(self) -> torch.device:
        return self._shim.device

    def build(self, cfg: dict[str, Any]) -> None:
        """Make a new network from JSON settings, which are saved beside the weights."""
        self.cfg = cfg
        network = self.model.attrs["build"](cfg)
        self._shim.network = network.to(get_torch_default_device()).eval()
        self.use_installed_word_lists()

    def use_installed_word_lists(self) -> None:
        """Read text through today's word lists. Call it only before training, or fine-tuning."""
        self.use_word_lists(self._installed_word_lists())

    def _installed_word_lists(self) -> WordLists:
        of_encoders = (node.attrs.get("word_list_files", ()) for node in self.model.walk())
        return installed(tuple(chain(self.word_list_files, *of_encoders)))

    def use_word_lists(self, lists: WordLists) -> None:
        """Compute this component's features from these word lists."""
        self.word_lists = lists
        for node in self.model.walk():
            if "word_list_files" in node.attrs:
                node.attrs["word_lists"] = lists

    def initialize_encoder(self, docs: Sequence[Doc]) -> int:
        """Set the encoder up on a few docs, and return its width."""
        self.encoder.initialize(X=list(docs))
        return self.encoder.get_dim("nO")

    def encode(self, docs: Sequence[Doc]) -> tuple[Tensor, list[int]]:
        """Return the encoder's vectors for all docs, [character, width], and each doc's count."""
        training = self.network.training
        arrays, backprop = self.encoder(list(docs), is_train=training)
        lengths = [len(array) for array in arrays]
        joined = arrays[0] if len(arrays) == 1 else self.encoder.ops.xp.concatenate(arrays)
        if not training and isinstance(joined, np.ndarray) and self.device.type == "cpu":
            return torch.from_numpy(joined), lengths  # Thinc's conversion is slow for a short text
        vectors = xp2torch(joined, requires_grad=training, device=self.device)

        def pass_gradient_on() -> None:
            if vectors.grad is not None:
                backprop([torch2xp(part) for part in vectors.grad.split(lengths)])

        if training:
            self._encoder_backprops.append(pass_gradient_on)
        return vectors, lengths

    def loss(self, examples: list[Example]) -> Tensor:
        raise NotImplementedError

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        """Add the gradient of `loss` on these examples, and apply it if there is an optimizer."""
        return self._learn(self.loss, examples, drop, sgd, losses)

    def _learn(
        self,
        loss_of: Callable[[list[Example]], Tensor],
        examples: Iterable[Example],
        drop: float,
        sgd: Optimizer | None,
        losses: dict[str, float] | None,
    ) -> dict[str, float]:
        losses = {} if losses is None else losses
        losses.setdefault(self.name, 0.0)
        examples = list(examples)
        validate_examples(examples, f"{type(self).__name__}.update")
        examples = [example for example in examples if len(example.predicted)]
        if not examples:
            return losses
        set_dropout_rate(self.model, drop)
        self.network.train()
        try:
            loss = loss_of(examples)
            if loss.requires_grad:
                loss.backward()
            for backprop in self._encoder_backprops:
                backprop()
        finally:
            self._encoder_backprops.clear()
            self.network.eval()
        if sgd:
            self.finish_update(sgd)
        losses[self.name] += loss.item()
        return losses

    def files(self) -> dict[str, bytes]:
        if self._shim.network is None:
            return {}
        files = {"cfg.json": json_bytes(self.cfg), "model": self.model.to_bytes()}
        if self.word_lists and self.word_lists.files:
            files[_WORD_LISTS] = self.word_lists.to_zip()
        return files

    def restore(self, files: dict[str, bytes]) -> None:
        if "cfg.json" in files:
            self.build(json.loads(files["cfg.json"]))
            self.model.from_bytes(files["model"])
            if _WORD_LISTS in files:
                self.use_word_lists(from_zip(files[_WORD_LISTS]))
            else:
                names = self._installed_word_lists().files
                self.use_word_lists(from_zip(_FORMAT_1_WORD_LISTS.read_bytes()).only(*names))


def own_copy(nlp: Language, name: str) -> Any:
    """Replace a component with a shallow copy of itself, and return the copy.

    `source=` puts one object in two pipelines, so call this before a change that must stay in one.
    The copy still shares its attributes: assign new values to them, and never edit them.
    """
    pipe = copy.copy(nlp.get_pipe(name))
    # replace_pipe would build the component anew, without its weights.
    nlp._components[nlp.component_names.index(name)] = (name, pipe)
    return pipe

"""Torch networks inside Thinc models, saved as safetensors and never as a pickle."""

from collections.abc import Callable
from typing import Any

import safetensors.torch
import torch
from thinc.api import Model, Optimizer, PyTorchShim, torch2xp
from torch import nn


def _to_bytes(network: nn.Module | None) -> bytes:
    state = {} if network is None else network.state_dict()
    return safetensors.torch.save({name: _compact(value.cpu()) for name, value in state.items()})


def _compact(value: torch.Tensor) -> torch.Tensor:
    """Return the tensor in half precision if that loses nothing, as after `round_to_half`."""
    if value.dtype == torch.float32 and torch.equal(value.half().float(), value):
        return value.half().contiguous()
    return value.contiguous()


def _from_bytes(network: nn.Module | None, saved: bytes, device: torch.device) -> nn.Module | None:
    if network is not None:
        network.load_state_dict(safetensors.torch.load(saved))
        network.to(device)
    return network


class NetworkShim(PyTorchShim):
    """Holds a torch network for Thinc, and applies the optimizer to its weights.

    `learn_rate_scale` multiplies the learning rate, so that new layers can learn faster than a
    pretrained encoder under them.
    """

    def __init__(self, network: nn.Module | None, learn_rate_scale: float = 1.0) -> None:
        super().__init__(network, serialize_model=_to_bytes, deserialize_model=_from_bytes)
        self.learn_rate_scale = learn_rate_scale
        # Further factors for single layers, by their attribute names in the network.
        self.layer_scales: dict[str, float] = {}
        self._anchor: tuple[nn.Module, nn.Parameter] | None = None

    @property
    def network(self) -> Any:
        return self._model

    @network.setter
    def network(self, network: nn.Module) -> None:
        self._model = network

    @property
    def device(self) -> torch.device:
        # Thinc's own walks the modules at every call, which a short text would notice.
        if self._anchor is None or self._anchor[0] is not self._model:
            self._anchor = self._model, next(self._model.parameters())
        return self._anchor[1].device

    def finish_update(self, optimizer: Optimizer) -> None:
        # Thinc's own version wraps each tensor anew at every step, and memory grows with the steps.
        for name, parameter in self._model.named_parameters():
            if parameter.grad is not None:
                weights: Any = torch2xp(parameter.data)
                gradient: Any = torch2xp(parameter.grad)
                key = (self.id, name)
                scale = self.learn_rate_scale * self.layer_scales.get(name.partition(".")[0], 1)
                updated, _ = optimizer(key, weights, gradient, lr_scale=scale)
                if updated is not weights:
                    weights[...] = updated
                parameter.grad = None


def network_model(
    name: str,
    build: Callable[[dict[str, Any]], nn.Module],
    *,
    encoder: Model | None = None,
    learn_rate_scale: float = 1.0,
) -> Model:
    """Build the Thinc model of a `TorchPipe`. It has no network until the data gives the sizes.

    Args:
        name: The model's name.
        build: Makes the network from the component's `cfg`. It must be a module-level function, or
            a partial of one, so that it can be sent to other processes.
        encoder: The encoder whose vectors the network reads, if it has one.
        learn_rate_scale: The network's learning rate, as a multiple of the optimizer's.
    """
    return Model(
        name,
        _driven_by_pipe,
        attrs={"build": build},
        shims=[NetworkShim(None, learn_rate_scale)],
        layers=[] if encoder is None else [encoder],
    )


def _driven_by_pipe(model: Model, inputs: Any, is_train: bool) -> Any:
    raise TypeError(f"The model {model.name} is run by its component: call that instead.")


def round_to_half(model: Model) -> None:
    """Round every weight to half precision, which halves the saved size."""
    for shim in (shim for node in model.walk() for shim in node.shims):
        if isinstance(shim, NetworkShim) and shim.network is not None:
            for value in shim.network.state_dict().values():
                if value.dtype == torch.float32:
                    value.copy_(value.half())
            shim.network.eval()  # drops what was derived from the old weights

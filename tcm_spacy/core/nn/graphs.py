"""Build ONNX graphs from the weights of torch modules, and run them in ONNX Runtime.

ONNX Runtime spends far less than torch on each operation, which is most of the cost of a short
text. A graph is built in memory when it is first needed, so nothing more is saved with a pipeline.
"""

import struct
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from torch import Tensor, nn

# The name of an input or of an earlier result, or else a constant.
Operand = str | Tensor | NDArray[Any] | list[int]

TYPES = {"float32": 1, "int8": 3, "int64": 7, "float64": 11}  # ONNX's numbers for them
_OPERATOR_SETS = {"": 17, "com.microsoft": 1}
_FORMAT_VERSION = 8


class Graph:
    """Collects operations, in the order in which they are to run."""

    def __init__(self, **inputs: str) -> None:
        """Each keyword names an input, and gives its type as one of TYPES."""
        self._parts = [_field(11, _declared(name, kind)) for name, kind in inputs.items()]

    def add(self, operator: str, *operands: Operand, **attributes: float | str | list[int]) -> str:
        """Add an operation, such as "Add" or "com.microsoft.Gelu", and name its result."""
        inputs = [_field(1, self._name(operand)) for operand in operands]
        domain, _, kind = operator.rpartition(".")
        result = f"result{len(self._parts)}"
        node = [*inputs, _field(2, result), _field(4, kind), _field(7, domain)]
        node += [_field(5, _attribute(name, value)) for name, value in attributes.items()]
        self._parts.append(_field(1, b"".join(node)))
        return result

    def linear(self, rows: str, layer: Any) -> str:
        """Apply an `nn.Linear` to the last axis."""
        product = self.add("MatMul", rows, layer.weight.T)
        return product if layer.bias is None else self.add("Add", product, layer.bias)

    def part(self, rows: str, start: int, end: int | None, axis: int) -> str:
        """The slice start:end along an axis."""
        return self.add("Slice", rows, [start], [2**62 if end is None else end], [axis])

    def windows(self, rows: str, size: int, axis: int) -> str:
        """Put each row beside its neighbours along `axis`, which is the last axis but one."""
        before, after = [0] * axis + [size // 2, 0], [0] * axis + [(size - 1) // 2, 0]
        padded = self.add("Pad", rows, before + after)
        shifted = [self.part(padded, at, at + 1 - size or None, axis) for at in range(size)]
        return self.add("Concat", *shifted, axis=axis + 1)

    def session(self, output: str) -> Any:
        """An ONNX Runtime session whose one output is this result, of type float32."""
        import onnxruntime

        graph = b"".join([*self._parts, _field(12, _declared(output, "float32"))])
        sets = [_field(8, _field(1, name) + _field(2, n)) for name, n in _OPERATOR_SETS.items()]
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # it then starts no threads, and survives a fork
        options.enable_cpu_mem_arena = options.enable_mem_pattern = False
        onnxruntime.disable_telemetry_events()
        model = b"".join([_field(1, _FORMAT_VERSION), *sets, _field(7, graph)])
        return onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])

    def _name(self, operand: Operand) -> str:
        if isinstance(operand, str):
            return operand
        array = operand.numpy(force=True) if isinstance(operand, Tensor) else operand
        array = np.array(array, np.int64) if isinstance(array, list) else array
        name = f"constant{len(self._parts)}"
        tensor = [_field(1, size) for size in array.shape]
        tensor += [_field(2, TYPES[array.dtype.name]), _field(8, name), _field(9, array.tobytes())]
        self._parts.append(_field(5, b"".join(tensor)))
        return name


class GraphModule(nn.Module):
    """A module that can also predict through a graph, which a subclass builds in `export`."""

    def __init__(self) -> None:
        super().__init__()
        self._session: Any = None
        self.register_load_state_dict_post_hook(_forget_session)

    def export(self) -> tuple[Graph, str]:
        """The graph with the present weights, and the name of its output."""
        raise NotImplementedError

    def run(self, **inputs: NDArray[Any]) -> NDArray[np.float32]:
        if self._session is None:
            graph, output = self.export()
            self._session = graph.session(output)
        return self._session.run(None, inputs)[0]

    def train(self, mode: bool = True) -> Self:
        _forget_session(self)
        return super().train(mode)

    def __getstate__(self) -> dict[str, Any]:
        return {**super().__getstate__(), "_session": None}


def _forget_session(module: Any, *_: Any) -> None:
    """The weights may be about to change, or have just changed."""
    module._session = None


# A graph is a protocol buffer, with the field numbers of onnx.proto. The onnx package could write
# it, but importing that takes half a second.


def _declared(name: str, kind: str) -> bytes:
    return _field(1, name) + _field(2, _field(1, _field(1, TYPES[kind])))


def _attribute(name: str, value: float | str | list[int]) -> bytes:
    if isinstance(value, list):
        return _field(1, name) + b"".join(_field(8, item) for item in value) + _field(20, 7)
    kind = {float: 1, int: 2, str: 3}[type(value)]
    return _field(1, name) + _field(kind + 1, value) + _field(20, kind)


def _field(number: int, value: float | str | bytes) -> bytes:
    if isinstance(value, int):
        return _varint(number << 3) + _varint(value % 2**64)
    if isinstance(value, float):
        return _varint(number << 3 | 5) + struct.pack("<f", value)
    data = value.encode() if isinstance(value, str) else value
    return _varint(number << 3 | 2) + _varint(len(data)) + data


def _varint(value: int) -> bytes:
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + _varint(value >> 7)

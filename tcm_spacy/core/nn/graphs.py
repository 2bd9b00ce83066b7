"""Build ONNX graphs from the weights of torch modules, and run them in ONNX Runtime.

ONNX Runtime spends far less than torch on each operation, which is most of the cost of a short
text. A graph is built in memory when it is first needed, so nothing more is saved with a pipeline.
"""

from functools import cache
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from torch import Tensor, nn

# The name of an input or of an earlier result, or else a constant.
Operand = str | Tensor | NDArray[Any] | list[int]

_OPERATOR_SETS = {"": 17, "com.microsoft": 1}
_FORMAT_VERSION = 8
_ATTRIBUTES = {
    int: ("INT", "i"),
    float: ("FLOAT", "f"),
    str: ("STRING", "s"),
    list: ("INTS", "ints"),
    dict: ("GRAPH", "g"),
}


class Graph:
    """Collects operations, in the order in which they are to run."""

    def __init__(self, **inputs: str) -> None:
        """Each keyword names an input, and gives its NumPy type, such as "float32"."""
        self._inputs = [_declared(name, kind) for name, kind in inputs.items()]
        self._prefix = next(iter(inputs))  # keeps its names apart from an enclosing graph's
        self._nodes: list[Any] = []
        self._constants: list[Any] = []

    def add(self, operator: str, *operands: Operand, **attributes: Any) -> str:
        """Add an operation, such as "Add" or "com.microsoft.Gelu", and name its result."""
        inputs = [self._name(operand) for operand in operands]
        domain, _, kind = operator.rpartition(".")
        result = f"{self._prefix}_result{len(self._nodes)}"
        node = {"op_type": kind, "domain": domain, "input": inputs, "output": [result]}
        self._nodes.append(node | {"attribute": list(map(_attribute, attributes.items()))})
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

    def each_piece(self, rows: str, lengths: str, body: "Graph", output: str) -> str:
        """Cut rows into pieces of these lengths, run `body` on each, and join its outputs."""
        pieces = self.add("SplitToSequence", rows, lengths)
        results = self.add("SequenceMap", pieces, body=body._finished(output))
        return self.add("ConcatFromSequence", results, axis=0)

    def _finished(self, output: str) -> dict[str, Any]:
        parts = {"node": self._nodes, "input": self._inputs, "initializer": self._constants}
        return {"name": "graph", "output": [_declared(output, "float32")], **parts}

    def session(self, output: str) -> Any:
        """An ONNX Runtime session whose one output is this result, of type float32."""
        import onnxruntime

        model = (
            _messages()
            .ModelProto(
                graph=self._finished(output),
                opset_import=[{"domain": key, "version": v} for key, v in _OPERATOR_SETS.items()],
                ir_version=_FORMAT_VERSION,
            )
            .SerializeToString()
        )
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # it then starts no threads, and survives a fork
        options.enable_cpu_mem_arena = options.enable_mem_pattern = False
        onnxruntime.disable_telemetry_events()
        return onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])

    def _name(self, operand: Operand) -> str:
        if isinstance(operand, str):
            return operand
        array = operand.numpy(force=True) if isinstance(operand, Tensor) else operand
        array = np.array(array, np.int64) if isinstance(array, list) else array
        name = f"{self._prefix}_constant{len(self._constants)}"
        tensor = {"dims": array.shape, "data_type": type_number(array.dtype.name)}
        self._constants.append(tensor | {"name": name, "raw_data": array.tobytes()})
        return name


@cache
def _messages() -> Any:
    """ONNX's protobuf classes, without the rest of its package, whose import takes 0.6 seconds."""
    package: Any = find_spec("onnx")
    spec: Any = PathFinder.find_spec("onnx.onnx_ml_pb2", package.submodule_search_locations)
    module = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def type_number(kind: str) -> int:
    """ONNX's number for a NumPy type, such as "int64"."""
    return _messages().TensorProto.DataType.Value("FLOAT" if kind == "float32" else kind.upper())


def _declared(name: str, kind: str) -> dict[str, Any]:
    return {"name": name, "type": {"tensor_type": {"elem_type": type_number(kind)}}}


def _attribute(named: tuple[str, Any]) -> dict[str, Any]:
    name, value = named
    kind, field = _ATTRIBUTES[type(value)]
    return {"name": name, "type": kind, field: value.encode() if kind == "STRING" else value}


class GraphModule(nn.Module):
    """A module that can also predict through a graph, which a subclass builds in `export`."""

    def __init__(self) -> None:
        super().__init__()
        self._session: Any = None
        self.register_load_state_dict_post_hook(_forget_session)

    def export(self) -> tuple[Graph, str]:
        """The graph with the present weights, and the name of its output."""
        raise NotImplementedError

    @property
    def session(self) -> Any:
        if self._session is None:
            graph, output = self.export()
            self._session = graph.session(output)
        return self._session

    def run(self, **inputs: NDArray[Any]) -> NDArray[np.float32]:
        return self.session.run(None, inputs)[0]

    def train(self, mode: bool = True) -> Self:
        _forget_session(self)
        return super().train(mode)

    def __getstate__(self) -> dict[str, Any]:
        return {**super().__getstate__(), "_session": None}


def _forget_session(module: Any, *_: Any) -> None:
    """The weights may be about to change, or have just changed."""
    module._session = None

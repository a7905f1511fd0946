"""A random node in the making, and the table of the functions that finish it."""

from dataclasses import dataclass, field

import numpy as np
from onnx import defs
from onnxruntime.capi import onnxruntime_pybind11_state as runtime
from ops_testing import single_node

DRAWS = {}
NUMPY_TYPES = {"float": "float32", "double": "float64", "string": "object"} | {
    name: name for name in "float16 bool int8 int16 int32 int64 uint8 uint16 uint32 uint64".split()
}
WORDS = np.array(["", "a", "A", "b c", " d  e ", "ab,,c", "Straße", "ÉTÉ", "12", "a1_b"], object)
SCHEMAS = {}
for _schema in defs.get_all_schemas_with_history():
    if not _schema.deprecated:
        SCHEMAS.setdefault(_schema.name, {})[_schema.since_version] = _schema
# ONNX Runtime's own, as "com.microsoft:Gelu", or ":Affine" in the default domain.
RUNTIME_SCHEMAS = {
    f"{schema.domain}:{schema.name}": schema
    for schema in runtime.get_all_operator_schema()
    if schema.since_version == 1
}


@dataclass
class Draw:
    """One node in the making. The functions below fill in its attributes, and give its inputs."""

    op: str
    rng: np.random.Generator
    version: int
    attributes: dict = field(default_factory=dict)
    n_outputs: int = 1

    def __post_init__(self):
        self.schema = SCHEMAS[self.op][self.version]
        self.dtype = self.pick_type(0) if self.schema.inputs else None

    def pick(self, *choices):
        return choices[self.rng.integers(len(choices))]

    def int(self, low, high):
        return int(self.rng.integers(low, high + 1))

    def ints(self, count, low, high):
        return [self.int(low, high) for _ in range(count)]

    def floats(self, count, low=-1, high=1):
        return self.rng.uniform(low, high, count).tolist()

    def flag(self):
        return self.int(0, 1)

    def maybe(self, value):
        return value if self.flag() else None

    def pick_type(self, index):
        names = sorted(name[7:-1] for name in self.schema.inputs[index].types)
        usable = [NUMPY_TYPES[name] for name in names if name in NUMPY_TYPES]
        return np.dtype(self.pick(*usable, *["float32"] * 2 * ("float32" in usable)))

    def shape(self, least=0, most=4, empty=False):
        low = 0 if empty and self.int(0, 7) == 0 else 1
        dims = self.ints(self.int(least, most), low, 5)
        if dims and self.int(0, 3) == 0:
            dims[self.int(0, len(dims) - 1)] = self.int(8, 40)
        return dims

    def broadcastable(self, shape):
        return [self.pick(size, size, 1) for size in shape[self.int(0, len(shape)) :]]

    def axis(self, rank, since=11):
        return self.int(-rank if self.version >= since else 0, rank - 1)

    def axes(self, rank, least=1):
        chosen = self.rng.permutation(rank)[: self.int(min(least, rank), rank)]
        return [int(axis) - rank * self.flag() * (self.version >= 11) for axis in chosen]

    def values(self, shape, dtype=None, low=-3, high=3):
        dtype = np.dtype(dtype or self.dtype)
        if dtype.kind == "O":
            return np.asarray(self.rng.choice(WORDS, shape), object)
        if dtype.kind == "f":
            return self.rng.uniform(low, high, shape).astype(dtype)
        low, high = (0, 1) if dtype.kind == "b" else (int(np.ceil(low)), int(high))
        return self.rng.integers(max(low, 0) if dtype.kind == "u" else low, high + 1, shape).astype(
            dtype
        )

    def need(self, **attributes):
        self.attributes |= {
            name: value for name, value in attributes.items() if name in self.schema.attributes
        }

    def offer(self, **attributes):
        self.need(**{name: value for name, value in attributes.items() if self.int(0, 2)})

    def get(self, name, default=0):
        return self.attributes.get(name, default)

    def list_argument(self, name, values):
        """An attribute in old versions, and in new ones the input that is returned."""
        if values is not None and name in self.schema.attributes:
            self.need(**{name: values})
            return None
        return None if values is None else np.array(values, np.int64)

    def model(self, inputs, opset=None):
        inputs = inputs[: self.schema.max_input]
        return single_node(
            self.schema.name,
            opset or self.version,
            inputs,
            self.attributes,
            self.n_outputs,
            self.schema.domain,
        )


def draws(names):
    def register(function):
        DRAWS.update(dict.fromkeys(names.split(), function))
        SCHEMAS.update({name: {1: RUNTIME_SCHEMAS[name]} for name in names.split() if ":" in name})
        return function

    return register

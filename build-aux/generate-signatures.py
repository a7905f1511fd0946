"""Write src/ops/schema/burin-signature-table.inc from the schemas of onnx and onnxruntime.

Usage: build-aux/oracle-python build-aux/generate-signatures.py [--check]
"""

import json
import re
import sys
from pathlib import Path
from typing import Any

import onnx
import onnxruntime
from onnx import defs, helper
from onnxruntime.capi import onnxruntime_pybind11_state as runtime

TABLE = Path(__file__).resolve().parent.parent / "src/ops/schema/burin-signature-table.inc"
INT_MAX = 2**31 - 1
WRAPPERS = ["", "seq", "optional", "optional seq"]
MAP_SLOTS = {"int64": 0, "string": 1}


def is_runtime(schema: Any) -> bool:
    return not isinstance(schema, defs.OpSchema)


def identify(schema: Any) -> tuple[str, str, int]:
    return schema.domain, schema.name, schema.since_version


class Pool:
    """Rows of one C array, in which equal runs are stored once."""

    def __init__(self, c_type: str, name: str) -> None:
        self.c_type = c_type
        self.name = name
        self.runs: dict[tuple[str, ...], int] = {}
        self.size = 0

    def add(self, rows: list[str]) -> str:
        if not rows:
            return "NULL"
        key = tuple(rows)
        if key not in self.runs:
            self.runs[key] = self.size
            self.size += len(rows)
        return f"{self.name} + {self.runs[key]}"

    def text(self) -> str:
        lines = "".join(f"  {', '.join(run)},\n" for run in self.runs)
        return f"static const {self.c_type} {self.name}[] = {{\n{lines}}};\n"


class Table:
    def __init__(self) -> None:
        self.sets = Pool("BurinTypeSet", "sets")
        self.ints = Pool("gint64", "ints")
        self.strings = Pool("char *const", "strings")
        self.params = Pool("BurinParam", "params")
        self.attributes = Pool("BurinAttributeSpec", "attributes")
        self.signatures = Pool("BurinSignature", "signatures")
        self.runtime_signatures = Pool("BurinSignature", "runtime_signatures")

    def type_set(self, names: list[str]) -> str:
        tensors, maps, map_sequences = [0, 0, 0, 0], [0, 0], [0, 0]
        sparse = 0
        for name in names:
            *wrappers, element = re.findall(r"\w+", name)
            bit = 1 << onnx.TensorProto.DataType.Value(element.upper())
            if wrappers == ["sparse_tensor"]:
                sparse |= bit
            elif "map" in wrappers:
                (map_sequences if wrappers[0] == "seq" else maps)[MAP_SLOTS[wrappers[-1]]] |= bit
            else:
                tensors[WRAPPERS.index(" ".join(wrappers[:-1]))] |= bit
        tensor_text, map_text, sequence_text = (
            ", ".join(hex(mask) if mask else "0" for mask in masks)
            for masks in (tensors, maps, map_sequences)
        )
        fields = f"{tensor_text}, {{{map_text}}}, {{{sequence_text}}}"
        return self.sets.add([f"{{{fields}, {hex(sparse)}}}" if sparse else f"{{{fields}}}"])

    def param(self, schema: Any, param: Any) -> str:
        known = {c.type_param_str: list(c.allowed_type_strs) for c in schema.type_constraints}
        written = param.typeStr if is_runtime(schema) else param.type_str
        homogeneous = param.isHomogeneous if is_runtime(schema) else param.is_homogeneous
        variable = json.dumps(written) if written in known else "NULL"
        types = self.type_set(known.get(written, [written]))
        arity = param.option.name.upper()
        if arity == "VARIADIC" and not homogeneous:
            arity = "MIXED"
        return f'{{"{param.name}", {variable}, {types}, BURIN_PARAM_{arity}}}'

    def attribute(self, attribute: Any) -> str:
        fields = [f'"{attribute.name}"', str(int(attribute.type)), str(int(attribute.required))]
        default = onnx.AttributeProto.FromString(attribute._default_value)
        if default.type:
            value = helper.get_attribute_value(default)
            fields.append("1")
            if isinstance(value, bytes):
                fields.append(f".s = {json.dumps(value.decode())}")
            elif isinstance(value, float):
                fields.append(f".f = {value:#.9g}f")
            elif isinstance(value, int):
                fields.append(f".i = {value}")
            elif value and isinstance(value[0], bytes):
                pool = self.strings.add([json.dumps(item.decode()) for item in value])
                fields.append(f".n = {len(value)}, .strings = {pool}")
            else:
                fields.append(f".n = {len(value)}, .ints = {self.ints.add(list(map(str, value)))}")
        return f"{{{', '.join(fields)}}}"

    def add(self, schema: Any) -> None:
        fields = [f'"{schema.domain}"', f'"{schema.name}"', schema.since_version]
        fields.append(int(schema.deprecated))
        for params in (schema.inputs, schema.outputs):
            fields += [self.params.add([self.param(schema, p) for p in params]), len(params)]
        specs = [self.attribute(schema.attributes[name]) for name in sorted(schema.attributes)]
        fields += [self.attributes.add(specs), len(specs)]
        for count in (schema.min_input, schema.max_input, schema.min_output, schema.max_output):
            fields.append("G_MAXINT" if count == INT_MAX else count)
        if is_runtime(schema):
            fields.append(".is_runtime = TRUE")
        pool = self.runtime_signatures if is_runtime(schema) else self.signatures
        pool.add([f"{{{', '.join(map(str, fields))}}}"])

    def text(self) -> str:
        sources = f"onnx {onnx.__version__} and onnxruntime {onnxruntime.__version__}"
        head = f"/* Generated by build-aux/generate-signatures.py from {sources}. */\n"
        return "\n".join([head, *(pool.text() for pool in vars(self).values())])


def main() -> int:
    table = Table()
    # ONNX Runtime lists the standard's schemas beside its own, and there the standard counts.
    both = [*runtime.get_all_operator_schema(), *defs.get_all_schemas_with_history()]
    for schema in sorted({identify(s): s for s in both}.values(), key=identify):
        table.add(schema)
    if "--check" in sys.argv:
        return 0 if TABLE.read_text() == table.text() else 1
    TABLE.write_text(table.text())
    return 0


if __name__ == "__main__":
    sys.exit(main())

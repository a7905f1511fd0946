"""What the tests of devices share."""

from functools import cache

import onnx


def all_nodes(holder):
    """Of a model, a graph or a function, at any depth."""
    if isinstance(holder, onnx.ModelProto):
        for part in [holder.graph, *holder.functions]:
            yield from all_nodes(part)
        return
    for node in holder.node:
        yield node
        for attribute in node.attribute:
            if attribute.HasField("g"):
                yield from all_nodes(attribute.g)


def full_name(domain, op_type):
    return f"{domain}.{op_type}" if domain else op_type


def operators_in(model):
    return {full_name(node.domain, node.op_type) for node in all_nodes(model)}


@cache
def standard_operators():
    return frozenset(full_name(each.domain, each.name) for each in onnx.defs.get_all_schemas())


def write_list(path, operators):
    path.write_text("".join(f"{name}\n" for name in sorted(operators)), encoding="utf-8")
    return path


def lower(editor, model, listed, options=""):
    """The lowered model, which has passed the full checker."""
    path = write_list(editor.folder / "device.txt", listed)
    return editor.valid(model, f"pass lower:target={path}{options}")


def parse(text, opset=21):
    header = f'<ir_version: 10, opset_import: ["": {opset}, "com.microsoft": 1, "local": 1]>'
    return onnx.parser.parse_model(header + text)

"""Draws of ONNX Runtime's fused operators, and of those that only old models hold."""

from .node import draws


@draws("com.microsoft:Gelu")
def gelu(d):
    return [d.values(d.shape())]

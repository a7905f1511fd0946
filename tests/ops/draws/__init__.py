"""Random single-node models: shapes, attributes, element types and versions for each operator."""

from . import arrays, classical, fused, layers, packed, quantised, transformers
from .node import DRAWS, SCHEMAS, Draw

__all__ = [
    "DRAWS",
    "SCHEMAS",
    "Draw",
    "arrays",
    "classical",
    "fused",
    "layers",
    "packed",
    "quantised",
    "transformers",
]

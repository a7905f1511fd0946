"""The cases of the onnx package's backend suite, as test-data folders under the build folder."""

import fcntl
import json
import shutil
import warnings
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnx
from burin_testing import BUILD
from onnx import numpy_helper

PACKAGED = Path(onnx.__file__).parent / "backend" / "test" / "data"
CACHE = BUILD / f"backend-suite-{onnx.__version__}"


@dataclass(frozen=True)
class Case:
    name: str
    kind: str
    folder: Path
    rtol: float
    atol: float

    @property
    def path(self):
        return self.folder / "model.onnx"

    @property
    def data_sets(self):
        """Folders that hold input_N.pb and output_N.pb."""
        return sorted(self.folder.glob("test_data_set_*"))

    def model(self):
        return onnx.load(self.path)


def fed_inputs(model):
    weights = {tensor.name for tensor in model.graph.initializer}
    return [info for info in model.graph.input if info.name not in weights]


def encode(value, info):
    """The bytes of a test-data file for a value of the type that `info` declares."""
    if isinstance(value, (onnx.TensorProto, onnx.SequenceProto, onnx.OptionalProto)):
        return value.SerializeToString()
    convert = {
        "sequence_type": numpy_helper.from_list,
        "optional_type": numpy_helper.from_optional,
        "map_type": numpy_helper.from_dict,
    }.get(info.type.WhichOneof("value"))
    proto = convert(value) if convert else numpy_helper.from_array(np.asarray(value))
    proto.name = info.name
    return proto.SerializeToString()


def decode(path, info):
    kind, convert = {
        "sequence_type": (onnx.SequenceProto, numpy_helper.to_list),
        "optional_type": (onnx.OptionalProto, numpy_helper.to_optional),
        "map_type": (onnx.MapProto, numpy_helper.to_dict),
    }.get(info.type.WhichOneof("value"), (onnx.TensorProto, numpy_helper.to_array))
    return convert(kind.FromString(path.read_bytes()))


def write_values(folder, prefix, values, infos):
    folder.mkdir(parents=True, exist_ok=True)
    for index, (value, info) in enumerate(zip(values, infos, strict=False)):
        (folder / f"{prefix}_{index}.pb").write_bytes(encode(value, info))


def read_values(folder, prefix, infos):
    return [decode(folder / f"{prefix}_{index}.pb", info) for index, info in enumerate(infos)]


def _write_cache():
    from onnx.backend.test import loader

    shutil.rmtree(CACHE, ignore_errors=True)
    kinds = [
        "node",
        *sorted({path.name for path in PACKAGED.iterdir()} - {"node", "real", "light"}),
    ]
    index = []
    for kind in kinds:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            loaded = loader.load_model_tests(kind=kind)
        for case in loaded:
            folder = CACHE / kind / case.name
            index.append((case.name, kind, case.rtol, case.atol))
            if case.model_dir:
                shutil.copytree(case.model_dir, folder)
                continue
            for number, (inputs, outputs) in enumerate(case.data_sets):
                data = folder / f"test_data_set_{number}"
                write_values(data, "input", inputs, fed_inputs(case.model))
                write_values(data, "output", outputs, case.model.graph.output)
            onnx.save(case.model, folder / "model.onnx")
    (CACHE / "index.json").write_text(json.dumps(sorted(set(index))))


def cases():
    """Every case that has a model and data. The first call takes some seconds."""
    with open(BUILD / "backend-suite.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (CACHE / "index.json").exists():
            _write_cache()
    return [
        Case(name, kind, CACHE / kind / name, rtol, atol)
        for name, kind, rtol, atol in json.loads((CACHE / "index.json").read_text())
    ]


def light_models():
    """Real architectures whose weights are made by ConstantOfShape nodes."""
    return sorted((PACKAGED / "light").glob("*.onnx"))

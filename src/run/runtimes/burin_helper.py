"""Runs models for Burin in ONNX Runtime or onnx.reference, and tokenizers, in the user's Python.

Burin sends this file to the interpreter, here or over ssh, so nothing has to be installed beside
the runtime. It has to work in Python 3.8, which many devices have.

A message, in either direction, is a line of MARK and JSON, then the "size" bytes of its payload,
and then END. Whatever else appears on standard output or error is somebody's stray printing.
Burin sends one request at a time, whose "do" names a method of Server, and gets one answer. An
answer that has "fault" is a failure.
"""

from __future__ import annotations

import contextlib
import ctypes
import hashlib
import importlib
import json
import os
import platform
import re
import select
import shutil
import signal
import struct
import sys
import tempfile
import time
import traceback
import uuid
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import IO, Any, NoReturn

PROTOCOL = 1
MARK = b"\n@burin "
END = b"@end\n"
PULSE = b"\0"
CHUNK = 1 << 22
CPU = "CPUExecutionProvider"

KEPT_FOR_SECONDS = 30 * 24 * 3600
# A kept weight has this time of change, so any other means that something has written to it.
UNTOUCHED = 1_000_000_000

STRING = 8
# Element types by their numbers in ONNX: those that NumPy has, and those that it lacks.
NUMPY_TYPES = {
    1: "float32", 2: "uint8", 3: "int8", 4: "uint16", 5: "int16", 6: "int32", 7: "int64",
    9: "bool", 10: "float16", 11: "float64", 12: "uint32", 13: "uint64", 14: "complex64",
    15: "complex128",
}  # fmt: skip
OTHER_TYPES = {
    "bfloat16": 16, "float8e4m3fn": 17, "float8e4m3fnuz": 18, "float8e5m2": 19,
    "float8e5m2fnuz": 20, "uint4": 21, "int4": 22, "float4e2m1": 23, "float8e8m0": 24,
    "uint2": 25, "int2": 26,
}  # fmt: skip


class Fault(Exception):
    """A failure that Burin has a message of its own for."""

    def __init__(self, kind: str, text: str) -> None:
        super().__init__(text)
        self.kind = kind


def load_package(name: str) -> Any:
    try:
        return importlib.import_module(name)
    except ImportError as error:
        raise Fault("package", str(error)) from error


class Raw:
    """A tensor of a type that NumPy lacks, packed as in a model file."""

    def __init__(self, dtype: int, dims: Sequence[int], data: bytes) -> None:
        self.dtype, self.dims, self.data = dtype, list(dims), data


class Optional:
    """An optional value. The runtimes each spell one in a way of their own."""

    def __init__(self, content: Any) -> None:
        self.content = content


class Withheld:
    """In the place of a value that the runtime has no way to give out."""

    def __init__(self, reason: str) -> None:
        self.reason = reason


def encode(value: Any, parts: list[Any]) -> dict[str, Any]:
    """Describes a value, and adds the bytes of its tensors to the parts."""
    numpy = load_package("numpy")
    if isinstance(value, Optional):
        items = [] if value.content is None else [encode(value.content, parts)]
        return {"kind": "optional", "items": items}
    if isinstance(value, (list, tuple)):
        return {"kind": "sequence", "items": [encode(item, parts) for item in value]}
    if isinstance(value, dict):
        contents = numpy.array(list(value.values()))
        if contents.dtype == numpy.float64 and (contents.astype("float32") == contents).all():
            contents = contents.astype("float32")
        keys = numpy.array(list(value)) if value else numpy.zeros(0, "int64")
        return {"kind": "map", "items": [encode(keys, parts), encode(contents, parts)]}
    if isinstance(value, Raw):
        parts.append(value.data)
        return {"kind": "tensor", "dtype": value.dtype, "dims": value.dims}

    if not isinstance(value, (numpy.ndarray, numpy.generic, bool, int, float, str)):
        raise TypeError(f"the runtime gave a {type(value).__name__}, and not a tensor")
    array = numpy.asarray(value)
    numbers = {name: number for number, name in NUMPY_TYPES.items()}
    if array.dtype.kind in "OSU":
        dtype = STRING
        for item in array.flat:
            if not isinstance(item, (bytes, str)):
                raise TypeError(f"the runtime gave an array of {type(item).__name__}")
            text = item if isinstance(item, bytes) else item.encode("utf-8", "surrogateescape")
            parts.append(struct.pack("<Q", len(text)) + text)
    elif array.dtype.name in numbers:
        dtype = numbers[array.dtype.name]
        parts.append(numpy.ascontiguousarray(array).reshape(-1).view("uint8"))
    else:
        proto = load_package("onnx.numpy_helper").from_array(array)
        dtype = proto.data_type
        parts.append(proto.raw_data)
    return {"kind": "tensor", "dtype": dtype, "dims": list(array.shape)}


def decode(described: dict[str, Any], read: Callable[[int], bytes], engine: Engine) -> Any:
    """The reverse of encode(), to the form that the engine takes."""
    numpy = load_package("numpy")
    kind = described["kind"]
    if kind != "tensor":
        items = [decode(item, read, engine) for item in described["items"]]
        if kind == "map":
            contents = items[1] if isinstance(items[1], list) else items[1].tolist()
            return dict(zip(items[0].tolist(), contents))  # noqa: B905
        return engine.make_optional(items[0] if items else None) if kind == "optional" else items

    dtype, dims = described["dtype"], described["dims"]
    if dtype == STRING:
        array = numpy.empty(dims, object)
        for index in range(array.size):
            array.flat[index] = read(struct.unpack("<Q", read(8))[0]).decode("utf-8")
        return array
    data = read(described["size"])
    if dtype in NUMPY_TYPES:
        return numpy.frombuffer(data, NUMPY_TYPES[dtype]).reshape(dims).copy()
    return engine.make_tensor(Raw(dtype, dims, data))


class Engine:
    """What the server needs of a runtime."""

    def describe(self) -> dict[str, Any]:
        raise NotImplementedError

    def load(self, model: Path) -> None:
        raise NotImplementedError

    def run(self, feeds: dict[str, Any]) -> dict[str, Any]:
        raise NotImplementedError

    def make_call(self, feeds: dict[str, Any]) -> Callable[[], object]:
        """One evaluation and nothing else, for timing."""
        raise NotImplementedError

    def trace(self, feeds: dict[str, Any], count: int, optimized: Path) -> bytes:
        """A profile in ONNX Runtime's form. It also saves the optimised graph, if it can."""
        raise NotImplementedError

    def optimize(self, optimized: Path) -> None:
        raise NotImplementedError

    def make_tensor(self, raw: Raw) -> Any:
        raise NotImplementedError

    def make_optional(self, content: Any) -> Any:
        raise NotImplementedError

    def take_placement(self) -> dict[str, Any] | None:
        """After the first run of a model on a chosen provider: who ran how many of its nodes."""
        return None


class OnnxRuntime(Engine):
    def __init__(self, choice: dict[str, Any], prefix: str) -> None:
        self.ort = load_package("onnxruntime")
        self.choice = choice
        self.prefix = prefix
        self.providers = [self.find_provider(name) for name in choice["providers"]] or [CPU]
        # Its errors come as exceptions too. Only its warnings say why a provider gave up.
        self.ort.set_default_logger_severity(4 if self.providers == [CPU] else 2)
        self.make_options()
        self.model = Path()
        self.session: Any = None
        self.watches_placement = False
        self.placement: dict[str, Any] | None = None

    def find_provider(self, name: str) -> str:
        available: list[str] = self.ort.get_available_providers()
        for provider in available:
            if provider.lower() in (name.lower(), name.lower() + "executionprovider"):
                return provider
        raise Fault("provider", ", ".join(available))

    def describe(self) -> dict[str, Any]:
        return {"version": self.ort.__version__, "providers": self.providers}

    def make_options(self) -> Any:
        levels = self.ort.GraphOptimizationLevel
        options = self.ort.SessionOptions()
        options.log_severity_level = 4
        options.intra_op_num_threads = self.choice["threads"]
        options.graph_optimization_level = {
            "none": levels.ORT_DISABLE_ALL,
            "basic": levels.ORT_ENABLE_BASIC,
            "extended": levels.ORT_ENABLE_EXTENDED,
            "all": levels.ORT_ENABLE_ALL,
        }[self.choice["optimize"]]
        if self.choice["library"]:
            # A path in full, lest the loader search for it.
            library = Path(self.choice["library"]).expanduser().absolute()
            try:
                options.register_custom_ops_library(str(library))
            except Exception as error:
                raise Fault("library", str(error)) from error
        return options

    def make_session(self, profiles: bool, optimized: Path | None = None) -> Any:
        options = self.make_options()
        options.enable_profiling = profiles
        options.profile_file_prefix = self.prefix + "profile"
        if optimized is not None:
            options.optimized_model_filepath = str(optimized)
            options.add_session_config_entry(
                "session.optimized_model_external_initializers_file_name", optimized.name + ".data"
            )
        self.ort.set_seed(0)
        session = self.ort.InferenceSession(str(self.model), options, providers=self.providers)
        # Or a failed run would be done again on the CPU, and pass for a good one.
        session.disable_fallback()
        return session

    def load(self, model: Path) -> None:
        self.model = model
        self.session = None
        self.watches_placement = self.providers != [CPU]
        self.session = self.make_session(self.watches_placement)

    def make_tensor(self, raw: Raw) -> Any:
        value = self.ort.OrtValue.ortvalue_from_shape_and_type(raw.dims, raw.dtype)
        if raw.data:
            ctypes.memmove(value.data_ptr(), raw.data, len(raw.data))
        return value

    def make_optional(self, content: Any) -> Any:
        return content

    def evaluate(self, session: Any, feeds: dict[str, Any]) -> dict[str, Any]:
        types = {output.name: output.type for output in session.get_outputs()}
        packed = [name for name, text in types.items() if text[len("tensor(") : -1] in OTHER_TYPES]
        plain = [name for name in types if name not in packed]
        values = dict(zip(plain, session.run(plain, feeds))) if plain else {}  # noqa: B905
        for name in plain:
            if types[name].startswith("optional("):
                values[name] = Optional(values[name])
        if packed:
            try:
                wrapped = self.wrap_feeds(feeds)
            except (RuntimeError, TypeError, AttributeError) as error:
                # Only OrtValues can carry such a type, and they carry no strings or sequences in.
                return {**values, **dict.fromkeys(packed, Withheld(str(error)))}
            results = session.run_with_ort_values(packed, wrapped)
            for name, result in zip(packed, results):  # noqa: B905
                size = result.tensor_size_in_bytes()
                data = ctypes.string_at(result.data_ptr(), size) if size else b""
                values[name] = Raw(result.element_type(), result.shape(), data)
        return values

    def wrap_feeds(self, feeds: dict[str, Any]) -> dict[str, Any]:
        wrapper = self.ort.OrtValue
        return {
            name: feed if isinstance(feed, wrapper) else wrapper.ortvalue_from_numpy(feed)
            for name, feed in feeds.items()
        }

    def run(self, feeds: dict[str, Any]) -> dict[str, Any]:
        values = self.evaluate(self.session, feeds)
        if self.watches_placement:
            self.watches_placement = False
            nodes: dict[str, set[str]] = {}
            for event in json.loads(self.end_profile(self.session)):
                if event.get("cat") == "Node" and "provider" in event["args"]:
                    nodes.setdefault(event["args"]["provider"], set()).add(event["name"])
            self.placement = {
                "started": self.providers[0] in self.session.get_providers(),
                "nodes": {provider: len(names) for provider, names in nodes.items()},
            }
        return values

    def take_placement(self) -> dict[str, Any] | None:
        placement, self.placement = self.placement, None
        return placement

    def call_of(self, session: Any, feeds: dict[str, Any]) -> Callable[[], object]:
        if any(output.type[len("tensor(") : -1] in OTHER_TYPES for output in session.get_outputs()):
            wrapped = self.wrap_feeds(feeds)
            return lambda: session.run_with_ort_values(None, wrapped)
        return lambda: session.run(None, feeds)

    def make_call(self, feeds: dict[str, Any]) -> Callable[[], object]:
        if self.watches_placement:
            self.run(feeds)
        return self.call_of(self.session, feeds)

    @staticmethod
    def end_profile(session: Any) -> bytes:
        path = Path(session.end_profiling())
        profile = path.read_bytes()
        path.unlink()
        return profile

    def trace(self, feeds: dict[str, Any], count: int, optimized: Path) -> bytes:
        try:
            session = self.make_session(True, optimized)
        except Exception:
            # A graph with parts that a provider has compiled cannot be saved.
            optimized.unlink(missing_ok=True)
            session = self.make_session(True)
        call = self.call_of(session, feeds)
        for _ in range(count):
            call()
        return self.end_profile(session)

    def optimize(self, optimized: Path) -> None:
        self.make_session(False, optimized)


class Reference(Engine):
    def __init__(self) -> None:
        self.onnx = load_package("onnx")
        self.reference = load_package("onnx.reference")
        self.model: Any = None
        self.evaluator: Any = None
        # A NaN is a result like any other, and no reason to print.
        load_package("numpy").seterr(all="ignore")

    def describe(self) -> dict[str, Any]:
        return {"version": self.onnx.__version__, "providers": []}

    def load(self, model: Path) -> None:
        self.evaluator = None
        self.model = self.onnx.load(str(model))
        self.evaluator = self.reference.ReferenceEvaluator(self.model)

    def make_tensor(self, raw: Raw) -> Any:
        proto = self.onnx.TensorProto(data_type=raw.dtype, dims=raw.dims, raw_data=raw.data)
        return self.onnx.numpy_helper.to_array(proto)

    def make_optional(self, content: Any) -> Any:
        return [content]

    def run(self, feeds: dict[str, Any]) -> dict[str, Any]:
        load_package("numpy").random.seed(0)
        values = dict(zip(self.evaluator.output_names, self.evaluator.run(None, feeds)))  # noqa: B905
        optionals = {o.name for o in self.model.graph.output if o.type.HasField("optional_type")}
        optionals.update(n.output[0] for n in self.model.graph.node if n.op_type == "Optional")
        for name in optionals & values.keys():
            value = values[name]
            values[name] = Optional(value[0] if isinstance(value, list) and value else value)
        return values

    def make_call(self, feeds: dict[str, Any]) -> Callable[[], object]:
        return lambda: self.evaluator.run(None, feeds)

    def trace(self, feeds: dict[str, Any], count: int, optimized: Path) -> bytes:
        events: list[dict[str, Any]] = []
        origin = time.perf_counter()

        def timed(call: Callable[..., object], event: dict[str, Any]) -> Callable[..., object]:
            def call_timed(*args: Any, **keywords: Any) -> object:
                start = time.perf_counter()
                result = call(*args, **keywords)
                duration = time.perf_counter() - start
                events.append(dict(event, ph="X", ts=(start - origin) * 1e6, dur=duration * 1e6))
                return result

            return call_timed

        evaluator = self.reference.ReferenceEvaluator(self.model)
        for operation in evaluator.rt_nodes_:
            node = operation.onnx_node
            details = {"op_name": node.op_type, "provider": "reference"}
            event = {"cat": "Node", "name": node.name + "_kernel_time", "args": details}
            operation.run = timed(operation.run, event)
        run = timed(evaluator.run, {"cat": "Session", "name": "model_run", "args": {}})
        for _ in range(count):
            run(None, feeds)
        return json.dumps(events).encode()


def find_failed_node(error: BaseException) -> str | None:
    """The innermost node that onnx.reference was working on."""
    name = None
    for frame, _ in traceback.walk_tb(error.__traceback__):
        names = frame.f_locals
        node = getattr(names.get("self"), "onnx_node", names.get("node"))
        if type(node).__name__ == "NodeProto" and node is not None:
            name = node.name
    inner = error.__cause__
    return (find_failed_node(inner) if inner is not None else None) or name


def explain(error: BaseException) -> str:
    text = str(error) or type(error).__name__
    # The file is the helper's own, and its name would only mislead.
    text = re.sub(r"Load model from .*?-model\.onnx failed:", "", text)
    return text if error.__cause__ is None else f"{text} {explain(error.__cause__)}"


@contextlib.contextmanager
def panics_as_errors() -> Iterator[None]:
    """A panic in Rust arrives as an exception that is no Exception."""
    try:
        yield
    except BaseException as error:
        if type(error).__name__ != "PanicException":
            raise
        raise ValueError(str(error)) from None


def pack_entries(texts: dict[int, str]) -> bytes:
    """For each token its id, a space, a text and a NUL."""
    entries = (f"{number} {text}".replace("\0", "␀") + "\0" for number, text in texts.items())
    return "".join(entries).encode()


def make_byte_alphabet() -> dict[str, int]:
    """A byte-level token spells visible bytes as in Latin-1, and the others from U+0100 on."""
    visible = [byte for byte in range(256) if chr(byte).isprintable() and byte != ord(" ")]
    others = sorted(set(range(256)) - set(visible))
    return {
        **{chr(byte): byte for byte in visible},
        **{chr(256 + index): byte for index, byte in enumerate(others)},
    }


class Tokenizer:
    """The package `tokenizers`, whose versions 0.x and 1.x are called in different ways."""

    def __init__(self, text: str) -> None:
        loaded = load_package("tokenizers").Tokenizer.from_str(text)
        padding = loaded.padding
        self.padding = {"pad_id": -1, "pad_type_id": 0, "direction": "right"}
        for key in self.padding if padding is not None else ():
            self.padding[key] = padding[key] if isinstance(padding, dict) else getattr(padding, key)
        self.has_plain_tokens = type(loaded.decoder).__name__ in ("NoneType", "WordPiece")

        # Only the model's shape can tell whether to pad, and a text must never be cut unasked.
        if hasattr(loaded, "compile"):
            loaded.padding = loaded.truncation = None
            self.coder = loaded.compile()
        else:
            loaded.no_padding()
            loaded.no_truncation()
            self.coder = loaded
        self.tokens = {number: token for token, number in self.coder.get_vocab().items()}

    def spell(self, *ids: int) -> str:
        return str(self.coder.decode(list(ids), skip_special_tokens=False))

    def make_labels(self) -> dict[int, str]:
        """Each token as it reads in the middle of a text, with its spaces made visible."""
        if self.has_plain_tokens:
            return {number: token.replace(" ", "␣") for number, token in self.tokens.items()}
        alphabet = make_byte_alphabet()
        labels = {}
        for number, token in self.tokens.items():
            # Decoders drop the space before a text's first word, but not before its second.
            label = self.spell(number, number)[len(self.spell(number)) :] or token
            if "\ufffd" in label and "\ufffd" not in token:
                # It is a part of a character, which only its bytes can show.
                is_bytes = not token.startswith("<0x") and all(c in alphabet for c in token)
                data = bytes(alphabet[c] for c in token) if is_bytes else token.encode()
                label = data.decode("utf-8", "backslashreplace")
            labels[number] = label.replace(" ", "␣")
        return labels


class Server:
    """Answers Burin's requests. Each public method is one, and gives the answer's JSON."""

    def __init__(self, folder: Path, prefix: str, source: IO[bytes], sink: IO[bytes]) -> None:
        self._folder, self._prefix = folder, prefix
        self._source, self._sink = source, sink
        self._unread = 0
        self._parts: list[Any] = []
        self._engine = Engine()
        self._weights: list[str] = []
        self._model_digest = b""
        self._feeds: dict[str, Any] = {}
        self._values: dict[str, Any] = {}
        self._tokenizer: Tokenizer

    def _read(self, size: int) -> bytes:
        data = self._source.read(size)
        if len(data) < size:
            os._exit(1)
        self._unread -= size
        return data

    def _read_chunks(self) -> Iterator[bytes]:
        while self._unread > 0:
            yield self._read(min(self._unread, CHUNK))

    def _send(self, answer: dict[str, Any]) -> None:
        parts, self._parts = self._parts, []
        answer["size"] = sum(p.stat().st_size if isinstance(p, Path) else len(p) for p in parts)
        self._sink.write(MARK + json.dumps(answer).encode() + b"\n")
        for part in parts:
            if isinstance(part, Path):
                with part.open("rb") as file:
                    shutil.copyfileobj(file, self._sink, CHUNK)
            else:
                self._sink.write(part)
        self._sink.write(END)
        self._sink.flush()

    def _serve(self) -> None:
        self._send({"protocol": PROTOCOL, "python": sys.executable})
        while self._source.read(len(MARK)) == MARK:
            request = json.loads(self._source.readline())
            self._unread = request.pop("size")
            try:
                with panics_as_errors():
                    answer = getattr(self, request.pop("do"))(**request)
            except Fault as fault:
                answer, self._parts = {"fault": fault.kind, "text": str(fault)}, []
            except Exception as error:
                answer, self._parts = {"fault": "error", "text": explain(error)}, []
                answer["node"] = find_failed_node(error)
            for _ in self._read_chunks():
                pass
            self._read(len(END))
            self._send(answer)

    def survey(self) -> dict[str, Any]:
        found: dict[str, Any] = {"version": platform.python_version()}
        with contextlib.suppress(Fault):
            ort = load_package("onnxruntime")
            providers = ort.get_available_providers()
            found["onnxruntime"] = {"version": ort.__version__, "providers": providers}
        with contextlib.suppress(Fault):
            found["reference"] = Reference().describe()
        with contextlib.suppress(Fault):
            found["tokenizers"] = load_package("tokenizers").__version__
        return found

    def open(self, runtime: str, **choice: Any) -> dict[str, Any]:
        self._engine = Reference() if runtime == "reference" else OnnxRuntime(choice, self._prefix)
        return self._engine.describe()

    def find_missing(self, weights: list[str]) -> dict[str, Any]:
        """Which of the next model's weights have to be sent."""
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._weights = weights
        missing = []
        for index, name in enumerate(weights):
            path = self._folder / name
            if path.exists() and path.stat().st_mtime == UNTOUCHED:
                os.utime(path, (time.time(), UNTOUCHED))
            else:
                missing.append(index)
        return {"missing": missing}

    def store(self, name: str) -> dict[str, Any]:
        partial = Path(self._prefix + "partial")
        digest = hashlib.sha512()
        is_named_by_content = re.fullmatch("[0-9a-f]{64}", name) is not None
        with partial.open("wb") as file:
            for chunk in self._read_chunks():
                file.write(chunk)
                if is_named_by_content:
                    digest.update(chunk)
        if is_named_by_content and not digest.hexdigest().startswith(name):
            raise ValueError("a weight arrived damaged")
        os.utime(partial, (time.time(), UNTOUCHED))
        partial.replace(self._folder / name)
        return {}

    def load(self) -> dict[str, Any]:
        model = self._read(self._unread)
        digest = hashlib.sha256(model).digest()
        self._values = {}
        if digest != self._model_digest:
            self._model_digest = b""
            path = Path(self._prefix + "model.onnx")
            path.write_bytes(model)
            self._engine.load(path)
            self._model_digest = digest
        return {}

    def feed(self, inputs: list[dict[str, Any]]) -> dict[str, Any]:
        self._feeds = {given["name"]: decode(given, self._read, self._engine) for given in inputs}
        return {}

    def run(self) -> dict[str, Any]:
        self._values = {}
        self._values = self._engine.run(self._feeds)
        return {"placement": self._engine.take_placement()}

    def get(self, name: str) -> dict[str, Any]:
        value = self._values[name]
        if isinstance(value, Withheld):
            return {"withheld": value.reason}
        return encode(value, self._parts)

    def time(self, number: int) -> dict[str, Any]:
        call = self._engine.make_call(self._feeds)
        start = time.perf_counter()
        for _ in range(number):
            call()
        seconds = time.perf_counter() - start
        return {"seconds": seconds, "placement": self._engine.take_placement()}

    def trace(self, count: int) -> dict[str, Any]:
        """The payload is the profile, and then the optimised graph without its weights."""
        optimized = Path(self._prefix + "optimized.onnx")
        optimized.unlink(missing_ok=True)
        profile = self._engine.trace(self._feeds, count, optimized)
        Path(f"{optimized}.data").unlink(missing_ok=True)
        self._parts = [profile, optimized] if optimized.exists() else [profile]
        return {"profile_size": len(profile)}

    def optimize(self) -> dict[str, Any]:
        """The payload is the optimised graph, and then the files that its weights lie in."""
        optimized = Path(self._prefix + "optimized.onnx")
        self._engine.optimize(optimized)
        graph = optimized.read_bytes()
        names = [
            name for name in [optimized.name + ".data", *self._weights] if name.encode() in graph
        ]
        self._parts = [optimized, *(self._folder / name for name in names)]
        return {"files": [{"name": p.name, "size": p.stat().st_size} for p in self._parts]}

    def open_tokenizer(self) -> dict[str, Any]:
        """The request's payload is a tokenizer.json, and the answer's is its vocabulary."""
        self._tokenizer = Tokenizer(self._read(self._unread).decode())
        self._parts = [pack_entries(self._tokenizer.tokens)]
        return {"end": max(self._tokenizer.tokens, default=-1) + 1, **self._tokenizer.padding}

    def tokenize(self) -> dict[str, Any]:
        encoding = self._tokenizer.coder.encode(self._read(self._unread).decode())
        return {"ids": encoding.ids, "types": encoding.type_ids}

    def detokenize(self, ids: list[int], keeps_special: bool) -> dict[str, Any]:
        text = self._tokenizer.coder.decode(ids, skip_special_tokens=not keeps_special)
        self._parts = [text.encode()]
        return {}

    def label_tokens(self) -> dict[str, Any]:
        self._parts = [pack_entries(self._tokenizer.make_labels())]
        return {}


def work(folder: Path, prefix: str) -> NoReturn:
    # From here on, what a library prints cannot get into a message.
    sink = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    try:
        Server(folder, prefix, sys.stdin.buffer, sink)._serve()
    except BaseException:
        traceback.print_exc()
        os._exit(1)
    os._exit(0)


def read_activity(pid: int) -> object:
    """Something that changes for as long as the process computes, or waits for a disk."""
    try:
        fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    except OSError:
        return time.monotonic()
    state, user_time, system_time = fields[0], fields[11], fields[12]
    return time.monotonic() if state in "RD" else (user_time, system_time)


def supervise(worker: int, ended: int) -> int:
    """Waits for the worker's end, or kills it once Burin hangs up. Gives the exit status.

    The worker cannot see to that by itself, because it may be deep in a kernel, or stuck.
    """
    watched = select.poll()
    watched.register(0, getattr(select, "POLLRDHUP", 0))
    watched.register(ended, select.POLLIN)
    # A signal wakes the loop and raises nothing, so that it cannot cut the tidying short.
    signalled, wake = os.pipe()
    os.set_blocking(wake, False)
    signal.set_wakeup_fd(wake)
    watched.register(signalled, select.POLLIN)
    for number in (signal.SIGTERM, signal.SIGHUP, signal.SIGINT):
        signal.signal(number, lambda *_: None)
    activity = None
    with contextlib.suppress(OSError):
        while not watched.poll(250):
            before, activity = activity, read_activity(worker)
            if activity != before:
                os.write(2, PULSE)
    os.kill(worker, signal.SIGKILL)
    status = os.waitpid(worker, 0)[1]
    return 128 + os.WTERMSIG(status) if os.WIFSIGNALED(status) else os.WEXITSTATUS(status)


def tidy_kept_files(folder: Path, prefix: str) -> None:
    """Removes this helper's own files, and the weights that no model has used for long."""
    for path in folder.glob("*"):
        with contextlib.suppress(OSError):
            if (
                str(path).startswith(prefix)
                or path.stat().st_atime < time.time() - KEPT_FOR_SECONDS
            ):
                path.unlink()


def main(keeps_weights: bool) -> NoReturn:
    name = f"burin-{uuid.uuid4().hex}"
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    folder = cache / "burin" / "weights-1" if keeps_weights else Path(tempfile.gettempdir(), name)
    prefix = str(folder / name) + "-"
    ended, alive = os.pipe()
    worker = os.fork()
    if worker == 0:
        work(folder, prefix)
    os.close(alive)
    status = supervise(worker, ended)
    if keeps_weights:
        tidy_kept_files(folder, prefix)
    else:
        shutil.rmtree(folder, ignore_errors=True)
    os._exit(status)


if __name__ == "__main__":
    main(keeps_weights=sys.argv[1] == "keep")

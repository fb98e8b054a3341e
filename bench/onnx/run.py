#!/usr/bin/env python3
"""Optimises the `light` models of the onnx package, with random weights, and compares with ONNX Runtime.

It needs the Python packages onnx (one that ships those models, as conda-forge's does) and onnxruntime.
For each model it prints the number of nodes: as given, after ONNX Runtime's basic optimiser, and after hoist.
It fails if hoist leaves more, or if ONNX Runtime computes other outputs from hoist's model.
"""

import argparse
import importlib
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

# By name, so that the types can be checked where these are not installed.
numpy, onnx, onnxruntime = (importlib.import_module(name) for name in ("numpy", "onnx", "onnxruntime"))

ROOT = Path(__file__).resolve().parents[2]
TOLERANCE = 1e-3


def with_random_weights(model: Any, random: Any) -> Any:
    """The models make their weights with ConstantOfShape. A final Softmax would hide differences, and goes."""
    graph = model.graph
    shapes = {tensor.name: onnx.numpy_helper.to_array(tensor) for tensor in graph.initializer}
    for node in [node for node in graph.node if node.op_type == "ConstantOfShape"]:
        shape = [int(size) for size in shapes[node.input[0]]]
        values = random.random(shape, dtype=numpy.float32)
        fan_in = int(numpy.prod(shape[1:]))
        values = values + 0.5 if fan_in == 1 else (values - 0.5) * numpy.float32((12 / fan_in) ** 0.5)
        graph.initializer.append(onnx.numpy_helper.from_array(values, node.output[0]))
        graph.input.append(onnx.helper.make_tensor_value_info(node.output[0], onnx.TensorProto.FLOAT, shape))
        graph.node.remove(node)
    if graph.node[-1].op_type == "Softmax":
        graph.node[-1].op_type = "Neg"
        del graph.node[-1].attribute[:]
    return model


def session(path: Path, optimised: Path | None = None) -> Any:
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 3
    levels = onnxruntime.GraphOptimizationLevel
    options.graph_optimization_level = levels.ORT_ENABLE_BASIC if optimised else levels.ORT_DISABLE_ALL
    options.optimized_model_filepath = str(optimised or "")
    return onnxruntime.InferenceSession(str(path), options, providers=["CPUExecutionProvider"])


def compare(source: Path, command: Path, folder: Path) -> bool:
    random = numpy.random.default_rng(17)
    given, theirs, ours = (folder / name for name in ("given.onnx", "theirs.onnx", "ours.onnx"))
    onnx.save(with_random_weights(onnx.load(source), random), given)
    subprocess.run([command, "-p", "onnx", "-s", "optimiseOnnx", given, "-o", ours], check=True)
    session(given, theirs)
    original = session(given)
    inputs = {each.name: random.standard_normal(each.shape, dtype=numpy.float32) for each in original.get_inputs()}
    expected, found = original.run(None, inputs)[0], session(ours).run(None, inputs)[0]
    error = float(abs(expected - found).max() / abs(expected).max())
    counts = [len(onnx.load(path).graph.node) for path in (given, theirs, ours)]
    print(f"{source.stem.removeprefix('light_'):16} {counts[0]:6} {counts[1]:13} {counts[2]:6} {error:15.1e}", flush=True)
    return counts[2] <= counts[1] and error <= TOLERANCE


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--command", type=Path, default=ROOT / "build/hoist-onnx")
    parser.add_argument("models", nargs="*", help="such as resnet50; by default, all")
    arguments = parser.parse_args()
    light = Path(str(onnx.__file__)).parent / "backend/test/data/light"
    sources = [light / f"light_{name}.onnx" for name in arguments.models] or sorted(light.glob("*.onnx"))
    if not sources:
        sys.exit(f"this onnx package has no models in {light}")
    print(f"{'model':16} {'given':>6} {'ONNX Runtime':>13} {'hoist':>6} {'relative error':>15}")
    with tempfile.TemporaryDirectory() as folder:
        results = [compare(source, arguments.command, Path(folder)) for source in sources]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())

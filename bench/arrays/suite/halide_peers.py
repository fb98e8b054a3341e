"""The kernels in Halide, each under a schedule of ours and under the autoscheduler's, compiled ahead of time.

Halide is told the sizes, which hoist is not. Its first subscript is the innermost.
"""

import ctypes
import functools
import importlib
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import Any

from contenders import Array, Binder, Call, address, numpy

hl: Any = importlib.import_module("halide")

Func = Any
# The result, and what applies our schedule with vectors of so many floats.
Pipeline = tuple[Func, Callable[[int], object]]

SCHEDULES = ("Halide", "Halide's autoscheduler")
BINOMIAL = (1, 4, 6, 4, 1)
x, y, z, c, xi, yi, strip = (hl.Var(name) for name in ("x", "y", "z", "c", "xi", "yi", "strip"))


def stage(*variables: Any, value: Any) -> Func:
    function = hl.Func()
    function[variables] = value
    return function


def total(terms: Any) -> Any:
    return functools.reduce(lambda left, right: left + right, terms)


def with_line_buffers(out: Func, stages: list[Func], lanes: int) -> None:
    out.split(y, strip, y, 64).parallel(strip).vectorize(x, lanes)
    for one in stages:
        one.store_at(out, strip).compute_at(out, y).vectorize(x, lanes)


def harris(rgb: Func) -> Pipeline:
    grey = stage(x, y, value=total(hl.f32(w) * rgb[x, y, plane] for plane, w in enumerate((0.299, 0.587, 0.114))))
    weights = [(offset, hl.f32(weight / 12)) for offset, weight in enumerate((1, 2, 1))]
    across = total(w * (grey[x + 2, y + d] - grey[x, y + d]) for d, w in weights)
    down = total(w * (grey[x + d, y + 2] - grey[x + d, y]) for d, w in weights)
    slopes = stage(x, y, value=(across, down))
    a, d, b = (
        total(slopes[x + i, y + j][one] * slopes[x + i, y + j][other] for j in range(3) for i in range(3))
        for one, other in ((0, 0), (0, 1), (1, 1))
    )
    out = stage(x, y, value=a * b - d * d - hl.f32(0.04) * (a + b) * (a + b))
    return out, lambda lanes: with_line_buffers(out, [grey, slopes], lanes)


def unsharp(image: Func) -> Pipeline:
    edged = hl.BoundaryConditions.repeat_edge(image)
    columns = stage(x, y, value=total(hl.f32(w / 16) * edged[x, y + d - 2] for d, w in enumerate(BINOMIAL)))
    blurred = total(hl.f32(w / 16) * columns[x + d - 2, y] for d, w in enumerate(BINOMIAL))
    out = stage(x, y, value=2 * image[x, y] - blurred)
    return out, lambda lanes: with_line_buffers(out, [columns], lanes)


def blur_colour(image: Func) -> Pipeline:
    edged = hl.BoundaryConditions.repeat_edge(image)
    columns = stage(c, x, y, value=total(hl.f32(w / 16) * edged[c, x, y + d - 2] for d, w in enumerate(BINOMIAL)))
    out = stage(c, x, y, value=total(hl.f32(w / 16) * columns[c, x + d - 2, y] for d, w in enumerate(BINOMIAL)))

    def schedule(lanes: int) -> None:
        with_line_buffers(out.unroll(c), [columns.unroll(c)], lanes)

    return out, schedule


def blur_u8(image: Func) -> Pipeline:
    edged = hl.BoundaryConditions.repeat_edge(image)
    columns = stage(x, y, value=total(w * hl.u16(edged[x, y + d - 2]) for d, w in enumerate(BINOMIAL)))
    out = stage(x, y, value=hl.u8((total(w * columns[x + d - 2, y] for d, w in enumerate(BINOMIAL)) + 128) / 256))
    return out, lambda lanes: with_line_buffers(out, [columns], 4 * lanes)


def filter5(image: Func, weights: Func) -> Pipeline:
    edged = hl.BoundaryConditions.repeat_edge(image)
    rows = (total(weights[i, j] * edged[x + i - 2, y + j - 2] for i in range(5)) for j in range(5))
    out = stage(x, y, value=total(rows))
    return out, lambda lanes: out.tile(x, y, xi, yi, lanes, 4).vectorize(xi).unroll(yi).parallel(y, 8)


def stencil7(u: Func) -> Pipeline:
    around = ((0, 1, 1), (2, 1, 1), (1, 0, 1), (1, 2, 1), (1, 1, 0), (1, 1, 2))
    neighbours = total(u[x + i, y + j, z + k] for i, j, k in around)
    out = stage(x, y, z, value=hl.f32(0.4) * u[x + 1, y + 1, z + 1] + hl.f32(0.1) * neighbours)
    return out, lambda lanes: out.vectorize(x, lanes).parallel(z, 8)


def transpose(a: Func) -> Pipeline:
    block = stage(x, y, value=a[x, y])
    turned = stage(x, y, value=block[y, x])
    out = stage(x, y, value=turned[x, y])

    def schedule(lanes: int) -> None:
        out.tile(x, y, xi, yi, lanes, lanes).vectorize(xi).unroll(yi).parallel(y)
        for one in (block, turned):
            one.compute_at(out, x).vectorize(x).unroll(y)
        block.reorder_storage(y, x)

    return out, schedule


def max_pool(image: Func) -> Pipeline:
    window = (image[c, hl.max(2 * x + i - 1, 0), hl.max(2 * y + j - 1, 0)] for j in range(3) for i in range(3))
    out = stage(c, x, y, value=functools.reduce(hl.max, window))
    return out, lambda lanes: out.vectorize(c, lanes).unroll(c).parallel(y, 4)


def prefix_sum(xs: Func) -> Pipeline:
    out = stage(x, value=hl.undef(xs.type()))
    out[0] = xs[0]
    r = hl.RDom([(1, xs.dim(0).extent() - 1)])
    out[r.x] = out[r.x - 1] + xs[r.x]
    return out, lambda lanes: None


def histogram(xs: Func) -> Pipeline:
    parts = 16
    length = xs.dim(0).extent() / parts
    counts = stage(x, y, value=0)
    r = hl.RDom([(0, length)])
    counts[hl.i32(xs[y * length + r.x]), y] += 1
    out = stage(x, value=total(counts[x, part] for part in range(parts)))
    return out, lambda lanes: counts.compute_root().vectorize(x, lanes).update().parallel(y)


PIPELINES: dict[str, Callable[..., Pipeline]] = {
    make.__name__: make  # type: ignore[misc]
    for make in (harris, unsharp, blur_colour, blur_u8, filter5, stencil7, transpose, max_pool, prefix_sum, histogram)
}


def library_path(folder: Path, name: str, schedule: str, shapes: list[list[int]]) -> Path:
    return folder / f"halide{SCHEDULES.index(schedule)}-{name}-{'x'.join(map(str, shapes[0]))}.so"


@functools.cache
def load_autoscheduler() -> None:
    """Debian keeps the plug-in where Halide does not look."""
    found = sorted(Path("/usr/lib").glob("*/halide*/libautoschedule_adams2019.so"))
    hl.load_plugin(str(found[-1]) if found else "autoschedule_adams2019")


def fix_shape(buffer: Any, shape: list[int]) -> None:
    stride = 1
    for dimension, length in enumerate(reversed(shape)):
        buffer.dim(dimension).set_bounds(0, length).set_stride(stride).set_estimate(0, length)
        stride *= length


def build(folder: Path, name: str, shapes: list[list[int]], dtypes: list[str], threads: int) -> None:
    """The shapes and types are those of the output, and then of each input."""
    target = hl.get_host_target().with_feature(hl.TargetFeature.NoAsserts)
    for schedule in SCHEDULES if name in PIPELINES else ():
        library = library_path(folder, name, schedule, shapes)
        if library.exists():
            continue
        kinds = {"f": hl.Float, "i": hl.Int, "u": hl.UInt}
        types = [kinds[dtype.kind](8 * dtype.itemsize) for dtype in map(numpy.dtype, dtypes[1:])]
        inputs = [hl.ImageParam(kind, len(shape)) for kind, shape in zip(types, shapes[1:])]
        out, apply_ours = PIPELINES[name](*inputs)
        for buffer, shape in zip([out.output_buffer(), *inputs], shapes):
            fix_shape(buffer, shape)
        for variable, length in zip(out.args(), reversed(shapes[0])):
            out.bound(variable, 0, length).set_estimate(variable, 0, length)
        pipeline = hl.Pipeline(out)
        if schedule == SCHEDULES[0]:
            apply_ours(target.natural_vector_size(hl.Float(32)))
        else:
            load_autoscheduler()
            pipeline.auto_schedule("Adams2019", target, hl.MachineParams(threads, 16 << 20, 40))
        code = library.with_suffix(".o")
        pipeline.compile_to_object(str(code), inputs, "kernel", target)
        subprocess.run(["cc", "-shared", code, "-pthread", "-ldl", "-o", library], check=True)


class Buffer(ctypes.Structure):
    """Halide's `halide_buffer_t`."""

    _fields_ = [
        ("device", ctypes.c_uint64),
        ("device_interface", ctypes.c_void_p),
        ("host", ctypes.c_void_p),
        ("flags", ctypes.c_uint64),
        ("code", ctypes.c_uint8),
        ("bits", ctypes.c_uint8),
        ("lanes", ctypes.c_uint16),
        ("dimensions", ctypes.c_int32),
        ("dim", ctypes.POINTER(ctypes.c_int32)),
        ("padding", ctypes.c_void_p),
    ]


def buffer_of(array: Array) -> Any:
    sides = reversed(list(zip(array.shape, array.strides)))
    numbers = [number for length, stride in sides for number in (0, length, stride // array.itemsize, 0)]
    dimensions = (ctypes.c_int32 * len(numbers))(*numbers)
    code = "iuf".index(array.dtype.kind)
    return ctypes.pointer(Buffer(0, None, address(array), 0, code, 8 * array.itemsize, 1, array.ndim, dimensions))


def halide_peers(folder: Path, name: str, shapes: list[list[int]]) -> dict[str, Binder]:
    def bind(schedule: str, out: Array, inputs: list[Array]) -> Call:
        function = ctypes.CDLL(str(library_path(folder, name, schedule, shapes))).kernel
        return functools.partial(function, *map(buffer_of, [*inputs, out]))

    return {schedule: functools.partial(bind, schedule) for schedule in SCHEDULES if name in PIPELINES}

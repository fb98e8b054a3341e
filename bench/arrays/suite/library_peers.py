"""The kernels as calls of OpenBLAS, oneDNN and OpenCV. The last two are reached through library_peers.cpp."""

import ctypes
import ctypes.util
import functools
import os
from pathlib import Path

from contenders import Array, Binder, Call, address, aligned, numpy

ROW_MAJOR, AS_IS, TRANSPOSED = 101, 111, 112


@functools.cache
def openblas() -> ctypes.CDLL:
    """OpenBLAS 0.3.21 takes a processor that it does not know for an old one, so `kernels.py` names the kind."""
    library = ctypes.CDLL(ctypes.util.find_library("openblas"))
    library.openblas_get_corename.restype = ctypes.c_char_p
    library.cblas_sdot.restype = ctypes.c_float
    wanted = os.environ.get("OPENBLAS_CORETYPE")
    assert wanted in (None, library.openblas_get_corename().decode()), "OpenBLAS did not take its kernels"
    return library


def in_turn(*calls: Call) -> Call:
    return lambda: [call() for call in calls]


def blas_product(out: Array, a: Array, b: Array, scale: float = 1.0) -> Call:
    """Either factor may be a transposed view."""
    single = out.dtype == numpy.float32
    number = ctypes.c_float if single else ctypes.c_double
    turned = [AS_IS if factor.flags.c_contiguous else TRANSPOSED for factor in (a, b)]
    operands = [part for x in (a, b) for part in (address(x), max(x.strides) // x.itemsize)]
    gemm = openblas().cblas_sgemm if single else openblas().cblas_dgemm
    return functools.partial(
        gemm, ROW_MAJOR, *turned, *out.shape, len(b), number(scale), *operands, number(0), address(out), out.shape[1]
    )


def blas_matrix_vector(out: Array, inputs: list[Array]) -> Call:
    a, x = inputs
    one, zero = ctypes.c_float(1), ctypes.c_float(0)
    operands = (address(a), len(x), address(x), 1, zero, address(out), 1)
    return functools.partial(openblas().cblas_sgemv, ROW_MAJOR, AS_IS, *a.shape, one, *operands)


def blas_dot(out: Array, inputs: list[Array]) -> Call:
    dot = functools.partial(openblas().cblas_sdot, len(inputs[0]), address(inputs[0]), 1, address(inputs[1]), 1)
    return lambda: out.fill(dot())


def library_peers(module: Path) -> dict[str, dict[str, Binder]]:
    """For each kernel, its peers by name."""

    def prepared(name: str, out: Array, inputs: list[Array], *sizes: int) -> Call:
        library = ctypes.CDLL(str(module))
        prepare = getattr(library, name)
        prepare.restype = ctypes.c_void_p
        pointers = (ctypes.c_void_p * len(inputs))(*map(address, inputs))
        plan = ctypes.c_void_p(prepare(address(out), pointers, (ctypes.c_int * len(sizes))(*sizes)))
        return functools.partial(library.run_prepared, plan)

    def by_shape(name: str) -> Binder:
        return lambda out, inputs: prepared(name, out, inputs, *inputs[0].shape)

    def onednn_product(out: Array, inputs: list[Array], turned: bool = False) -> Call:
        batch = out.shape[0] if out.ndim == 3 else 1
        sizes = (batch, out.shape[-2], inputs[1].shape[-2], out.shape[-1], turned, len(inputs) == 3)
        return prepared("onednn_product", out, inputs, *sizes)

    def bias_relu(out: Array, inputs: list[Array]) -> Call:
        finish = prepared("add_bias_and_clamp", out, inputs[2:], *out.shape)
        return in_turn(blas_product(out, *inputs[:2]), finish)

    def attention(out: Array, inputs: list[Array]) -> Call:
        q, k, v = inputs
        scores = aligned([len(q), len(k)], "float32")
        softmax = prepared("onednn_softmax", scores, [scores], *scores.shape)
        return in_turn(blas_product(scores, q, k.T, 1 / 8), softmax, blas_product(out, scores, v))

    def convolution(depthwise: bool) -> Binder:
        return lambda out, inputs: prepared("onednn_convolution", out, inputs, *inputs[0].shape, depthwise)

    product: dict[str, Binder] = {"OpenBLAS": lambda out, xs: blas_product(out, *xs), "oneDNN": onednn_product}
    return {
        "product": product,
        "product_swapped": product,
        "product_f64": {"OpenBLAS": product["OpenBLAS"]},
        "product_transposed": {
            "OpenBLAS": lambda out, xs: blas_product(out, xs[0].T, xs[1]),
            "oneDNN": lambda out, xs: onednn_product(out, xs, turned=True),
        },
        "product_batched": {
            "OpenBLAS": lambda out, xs: in_turn(*map(blas_product, out, *xs)),
            "oneDNN": onednn_product,
        },
        "product_bias_relu": {"OpenBLAS and a pass": bias_relu, "oneDNN": onednn_product},
        "matrix_vector": {"OpenBLAS": blas_matrix_vector},
        "dot": {"OpenBLAS": blas_dot},
        "attention": {"OpenBLAS and oneDNN": attention},
        "conv_layer": {"oneDNN": convolution(False)},
        "depthwise": {"oneDNN": convolution(True)},
        "max_pool": {"oneDNN": by_shape("onednn_max_pool")},
        "softmax": {"oneDNN": by_shape("onednn_softmax")},
        "layer_norm": {"oneDNN": by_shape("onednn_layer_norm")},
        "blur_colour": {"OpenCV": by_shape("opencv_blur_colour")},
        "blur_u8": {"OpenCV": by_shape("opencv_blur_bytes")},
        "filter5": {"OpenCV": by_shape("opencv_filter")},
        "transpose": {"OpenCV": by_shape("opencv_transpose")},
        "histogram": {"OpenCV": by_shape("opencv_histogram")},
    }

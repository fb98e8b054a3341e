"""What all contenders have in common: a way to bind them to arrays, and a way to time and to check them."""

import ctypes
import importlib
import math
import time
from collections.abc import Callable
from typing import Any

numpy: Any = importlib.import_module("numpy")

Array = Any
Call = Callable[[], object]
# From the output and the inputs to a call that fills the output. What it does beforehand is not timed.
Binder = Callable[[Array, list[Array]], Call]

CACHE_LINE = 64
ROUNDS = 4
# The threads of a contender spin for a while when it has finished.
SETTLING_SECONDS = 0.012


def aligned(shape: list[int], dtype: str) -> Array:
    """Zeros that start on a cache line."""
    size = math.prod(shape) * numpy.dtype(dtype).itemsize
    memory = numpy.zeros(size + CACHE_LINE, "uint8")
    start = -memory.ctypes.data % CACHE_LINE
    return memory[start : start + size].view(dtype).reshape(shape)


def random_array(shape: list[int], dtype: str, generator: Any) -> Array:
    array = aligned(shape, dtype)
    array[...] = generator.uniform(-1, 1, shape) if array.dtype.kind == "f" else generator.integers(0, 256, shape)
    return array


def address(array: Array) -> ctypes.c_void_p:
    """It keeps the array alive."""
    pointer: ctypes.c_void_p = array.ctypes.data_as(ctypes.c_void_p)
    return pointer


def agrees(result: Array, expected: Array) -> bool:
    """Integers are equal. Floats may differ by what regrouping a sum does."""
    if expected.dtype.kind != "f":
        return bool(numpy.array_equal(result, expected))
    return bool(numpy.abs(result - expected).max() <= 2e-4 * numpy.abs(expected).max())


def best_times(calls: dict[str, Call], seconds: float) -> dict[str, float]:
    """The contenders take turns, and each runs for about `seconds` in all."""
    best = dict.fromkeys(calls, math.inf)
    for turn in range(ROUNDS):
        for name, call in calls.items():
            if turn > 1 and best[name] > 2 * min(best.values()) and best[name] > seconds / ROUNDS:
                continue
            time.sleep(SETTLING_SECONDS)
            end = time.perf_counter() + seconds / ROUNDS
            for count in range(1, 1 << 30):
                start = time.perf_counter()
                call()
                best[name] = min(best[name], time.perf_counter() - start)
                if count >= 2 and time.perf_counter() > end:
                    break
    return best

"""What each example should print, worked out with NumPy in double precision.

Usage: reference.py vibration|strokes PASSES
"""

import ast
import re
import sys
from pathlib import Path

import numpy as np
import numpy.typing as npt

Values = npt.NDArray[np.float64]


def constants(module: str) -> dict[str, Values]:
    """The constant arrays of a MotePy module."""
    text = (Path(__file__).parent / module).read_text(encoding="utf-8")
    found = re.findall(r"^(\w+): const float\S+ = (\[[^a-zA-Z]*\])$", text, re.MULTILINE)
    return {name: np.array(ast.literal_eval(literal), dtype=np.float64) for name, literal in found}


def random_words(seed: int, count: int) -> npt.NDArray[np.int64]:
    words = []
    for _ in range(count):
        seed = (seed * 1664525 + 1013904223) % 2**32
        words.append(seed)
    return np.array(words, dtype=np.int64)


def vibration(passes: int) -> None:
    motor = constants("vibration/sensor.py")
    model = constants("vibration/classifier.py")
    tick = np.arange(passes)
    state = tick // 128 % 3
    signal = motor["amplitude"][state] * np.sin(2 * np.pi * motor["frequency"][state] * (tick % 128))
    signal += 0.4 * ((random_words(1, passes) >> 8) / 2**24 - 0.5)
    smooth = np.convolve(signal, constants("vibration/lowpass.py")["taps"][::-1])
    for window in smooth[: passes // 64 * 64].reshape(-1, 64):
        centred = window - window.mean()
        powers = [abs(centred @ np.exp(2j * np.pi * tone * np.arange(64))) / 64 for tone in (0.03, 0.09)]
        summary = np.array([window.std(), *powers, abs(np.diff(window)).max()])
        scores = model["weights"] @ summary + model["bias"]
        if scores.argmax() == 2:
            print(f"rattling {summary[0]:.4f} {summary[3]:.4f}")
        else:
            print(f"{['idle', 'running'][scores.argmax()]} {scores.max():.4f}")


def strokes(passes: int) -> None:
    net = constants("strokes/weights.py")
    rows, columns = np.indices((6, 6))
    for frame, noise in enumerate((random_words(7, 36 * passes) >> 26).reshape(-1, 6, 6)):
        line = frame // 4 % 6
        stroke = [rows == line, columns == line, rows == columns, rows + columns == 5][frame % 4]
        first = np.maximum(net["w1"] @ ((noise + 190 * stroke).ravel() / 255) + net["b1"], 0)
        odds = np.exp(net["w3"] @ np.tanh(net["w2"] @ first + net["b2"]) + net["b3"])
        print("-|\\/"[odds.argmax()], f"{odds.max() / odds.sum():.4f}")


if __name__ == "__main__":
    {"vibration": vibration, "strokes": strokes}[sys.argv[1]](int(sys.argv[2]))

"""Trains the network of strokes/ on drawn pictures, and prints its weights.py."""

import numpy as np
import numpy.typing as npt

Matrix = npt.NDArray[np.float64]


def main() -> None:
    random = np.random.default_rng(0)
    labels = random.integers(0, 4, 2000)
    pictures = random.integers(0, 64, (len(labels), 6, 6)).astype(np.float64)
    rows, columns = np.indices((6, 6))
    for picture, label, line in zip(pictures, labels, random.integers(0, 6, len(labels))):
        picture[[rows == line, columns == line, rows == columns, rows + columns == 5][label]] += 190
    inputs = pictures.reshape(-1, 36) / 255

    weights: list[Matrix] = [random.normal(0, n**-0.5, (m, n)) for m, n in [(16, 36), (8, 16), (4, 8)]]
    biases: list[Matrix] = [np.zeros(len(matrix)) for matrix in weights]
    for _ in range(600):
        first = np.maximum(inputs @ weights[0].T + biases[0], 0)
        second = np.tanh(first @ weights[1].T + biases[1])
        odds = np.exp(second @ weights[2].T + biases[2])
        error3 = (odds / odds.sum(axis=1, keepdims=True) - np.eye(4)[labels]) / len(labels)
        error2 = error3 @ weights[2] * (1 - second**2)
        error1 = error2 @ weights[1] * (first > 0)
        for layer, (error, below) in enumerate([(error1, inputs), (error2, first), (error3, second)]):
            weights[layer] -= 0.2 * error.T @ below
            biases[layer] -= 0.2 * error.sum(axis=0)

    print("# Written by ../train_strokes.py.")
    for layer, (matrix, bias) in enumerate(zip(weights, biases), start=1):
        print(f"w{layer}: const float[{matrix.shape[0]}][{matrix.shape[1]}] = [")
        print("".join(f"    {np.round(row, 2).tolist()},\n" for row in matrix) + "]")
        print(f"b{layer}: const float[{len(bias)}] = {np.round(bias, 2).tolist()}")


if __name__ == "__main__":
    main()

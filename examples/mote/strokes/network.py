include weights

@flow
def infer(pixels: uint8_t[36]) -> void:
    first: float[16] = max(w1 * (float(pixels) / 255) + b1, 0)
    second: float[8] = tanh(w2 * first + b2)
    odds: float[4] = w3 * second + b3
    odds = exp(odds - max(odds))
    next(odds / sum(odds))

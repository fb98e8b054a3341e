RATTLING: const int = 2
weights: const float[3][4] = [[-4.0, -2.0, -2.0, -1.0],
                              [ 1.0,  8.0, -4.0, -1.0],
                              [ 1.0, -4.0,  8.0,  1.0]]
bias: const float[3] = [2.0, -1.0, -1.5]

@flow
def decide(summary: float[4]) -> void:
    scores: float[3] = weights * summary + bias
    state: int = argmax(scores)
    if state == RATTLING:
        next(summary, to=alarm)
    else:
        next(state, scores, to=journal)

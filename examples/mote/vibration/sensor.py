# Stands in for an accelerometer. The motor is idle, running and rattling by turns.
amplitude: const float[3] = [0.05, 1.0, 1.6]
frequency: const float[3] = [0.01, 0.03, 0.09]
seed: uint32_t = 1
tick: int

def noise() -> float:
    seed = seed * 1664525 + 1013904223
    return float(seed >> 8) / 16777216 - 0.5

@flow
def sample() -> void:
    state: int = tick / 128 % 3
    phase: float = 2 * M_PI * frequency[state] * (tick % 128)
    tick += 1
    next(amplitude[state] * sin(phase) + 0.4 * noise())

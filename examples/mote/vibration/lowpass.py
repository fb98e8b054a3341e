# A 7-tap filter. Every 64 samples, it hands on what it made of them.
WINDOW: const int = 64
taps: const float[7] = [0.03, 0.11, 0.22, 0.28, 0.22, 0.11, 0.03]
recent: float ring[7]
window: float[WINDOW]
filled: int

@flow
def smooth(sample: float) -> void:
    recent.push(sample)
    window[filled] = recent * taps
    filled += 1
    if filled == WINDOW:
        filled = 0
        next(window)

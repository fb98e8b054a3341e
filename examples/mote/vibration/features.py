include lowpass

def power_at(signal: float[WINDOW], frequency: float) -> float:
    angle: float[WINDOW]
    for i in range(WINDOW):
        angle[i] = 2 * M_PI * frequency * i
    return hypot(signal * cos(angle), signal * sin(angle)) / WINDOW

@flow
def extract(samples: float[WINDOW]) -> void:
    centred: float[WINDOW] = samples - sum(samples) / WINDOW
    summary: float[4]
    summary[0] = sqrt(centred * centred / WINDOW)
    summary[1] = power_at(centred, 0.03)
    summary[2] = power_at(centred, 0.09)
    slope: float[WINDOW - 1]
    for i in range(WINDOW - 1):
        slope[i] = centred[i + 1] - centred[i]
    summary[3] = max(abs(slope))
    next(summary)
